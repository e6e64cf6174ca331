"""Builds a notebook's view for display. Answers are hidden until the learner asks for them."""

from typing import Literal

from msgspec import Struct, structs

from citepack.core.markdown import fenced
from citepack.lessons.citations import LessonExcerpt
from citepack.lessons.model import (
    Author,
    Card,
    Cell,
    CellKind,
    CellRun,
    CellSuggestion,
    CheckKind,
    ExerciseVerdict,
    Hint,
    Intro,
    LessonMeta,
    Stage,
)
from citepack.lessons.notebook import Notebook
from citepack.lessons.progress import REPEATED, Progress, progress_of
from citepack.lessons.titles import cell_titles

CellState = Literal["new", "ran", "failed", "passed", "self_checked"]


class CellView(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    kind: CellKind
    state: CellState
    author: Author
    text: str = ""
    source: str = ""
    starter: str | None = None
    """Given once the source differs from it."""
    card: Card | None = None
    excerpt: LessonExcerpt | None = None
    stage: Stage | None = None
    check: CheckKind | None = None
    criteria: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    answer: str = ""
    explanation: str = ""
    hints: tuple[Hint, ...] = ()
    next_hint: str | None = None
    is_struggling: bool = False
    is_added: bool = False
    is_outdated: bool = False
    needs_approval: bool = False
    run: CellRun | None = None
    verdict: ExerciseVerdict | None = None
    suggestion: CellSuggestion | None = None


class NotebookView(Struct, frozen=True):
    id: str
    meta: LessonMeta
    intro: Intro
    path: str | None
    progress: Progress
    cells: list[CellView]
    proposal: str | None
    revision: int
    titles: dict[str, str]
    """What a page calls each cell, by its id."""


def view_cell(cell: Cell, excerpt: LessonExcerpt | None = None) -> CellView:
    work, exercise = cell.work, cell.exercise
    hints = exercise.hints if exercise else ()
    is_answered = work.has_passed if cell.is_graded else bool(work.answer or work.is_self_checked)
    return CellView(
        id=cell.id,
        kind=cell.kind,
        state=_state(cell),
        author=cell.author,
        text=cell.text,
        source=cell.source,
        starter=cell.original if cell.is_edited and cell.author != "learner" else None,
        card=cell.card,
        excerpt=excerpt,
        stage=exercise.stage if exercise else None,
        check="self" if cell.is_self_check else exercise.check.kind if exercise else None,
        criteria=exercise.check.prose if exercise else (),
        choices=tuple(choice.text for choice in cell.choices),
        answer=work.answer,
        explanation=cell.explanation if is_answered else "",
        hints=hints[: work.hints_shown],
        next_hint=next((hint.level for hint in hints[work.hints_shown :]), None),
        is_struggling=work.failures >= REPEATED,
        is_added=cell.is_added,
        is_outdated=work.is_outdated,
        needs_approval=cell.is_runnable and not cell.is_approved,
        run=work.run,
        verdict=work.verdict,
        suggestion=work.suggestion,
    )


def _state(cell: Cell) -> CellState:
    work = cell.work
    if work.has_passed or work.is_self_checked:
        return "passed" if work.has_passed else "self_checked"
    if cell.kind == "prediction":
        return "ran" if work.run else "new"
    has_failed = work.verdict and work.verdict.outcome == "failed"
    if has_failed or (work.run and work.run.status != "ok"):
        return "failed"
    return "ran" if work.run else "new"


def view_notebook(notebook: Notebook, excerpts: dict[str, LessonExcerpt]) -> NotebookView:
    return NotebookView(
        notebook.meta.id,
        notebook.meta,
        notebook.intro,
        notebook.place.shown if notebook.place else None,
        progress_of(notebook.meta, notebook.cells),
        [view_cell(cell, excerpts.get(cell.id)) for cell in notebook.cells],
        notebook.proposal,
        notebook.revision,
        cell_titles(notebook.cells),
    )


def without_pictures(cell: CellView) -> CellView:
    """Drop images and table cells for a model, which reads their plain text instead."""
    if cell.run is None:
        return cell
    outputs = tuple(structs.replace(one, image="", table=()) for one in cell.run.outputs)
    return structs.replace(cell, run=structs.replace(cell.run, outputs=outputs))


def intro_markdown(meta: LessonMeta, intro: Intro) -> str:
    steps, runtime = (
        [f"**{step.label}**" + (f": {step.detail}" if step.detail else "") for step in group]
        for group in (intro.steps, intro.runtime)
    )
    parts = [
        f"# {meta.title}",
        intro.direction,
        "\n".join(f"- {benefit}" for benefit in intro.benefits),
        "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1)),
        "\n".join(f"* {step}" for step in runtime),
    ]
    return "\n\n".join(filter(None, parts))


def cell_markdown(cell: CellView) -> str:
    """Render a cell as Markdown, without its code and results."""
    parts = [cell.text]
    if card := cell.card:
        lead = [f"*{card.subtitle}*"] if card.subtitle else []
        lead += (
            f"**{name}:** {text}" for name, text in (("Goal", card.goal), ("Why", card.why)) if text
        )
        parts = [f"## {card.title}", *lead, cell.text, *(f"> {tip}" for tip in card.tips)]
    if excerpt := cell.excerpt:
        state = ": ".join(filter(None, [excerpt.freshness, excerpt.reason]))
        body = fenced(excerpt.text) if excerpt.span else excerpt.text
        parts = [f"From `{excerpt.span or excerpt.target}` ({state})", body]
    parts.append("\n".join(f"{number}. {text}" for number, text in enumerate(cell.choices, 1)))
    if cell.check == "self":
        parts.append(" ".join(["**Self-check.**", *cell.criteria]))
    return "\n\n".join(filter(None, parts))
