"""Writes lessons: new YAML for a gap, an outline from the wiki, and citation baselines."""

import re

import msgspec
from msgspec import Struct

from citepack.changes.edits import Create, JsonEdit, ProposalForm
from citepack.changes.transaction import FileWrite
from citepack.core.errors import Diagnostic, InputError, NotFoundError, RefusedError
from citepack.core.identity import sha256_hex
from citepack.core.text import pluralize, unify_newlines, well_formed
from citepack.knowledge.knowledge_base import KnowledgeBase
from citepack.knowledge.scaffold import slug
from citepack.lessons.catalog import LESSONS_FOLDER
from citepack.lessons.citations import LessonSources, baseline_path, take_baseline
from citepack.lessons.curriculum.parsing import read_lesson
from citepack.lessons.model import Lesson
from citepack.lessons.onboarding import outline_path
from citepack.lessons.operations.catalog import (
    GoalRequest,
    compose_plan,
    open_catalog,
    place_of_lesson,
)
from citepack.lessons.operations.notebooks import excerpts_of, load
from citepack.lessons.records import LessonRecords
from citepack.lessons.views import NotebookView, view_notebook
from citepack.operations.changes.proposal_view import ProposalView
from citepack.operations.changes.proposals import ProposeRequest, propose
from citepack.operations.open_knowledge import open_knowledge_base
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project
from citepack.operations.transactions import write_files


class WriteCurriculum(Struct, frozen=True):
    goal: str
    """What the lesson is for. Existing lessons must leave a gap in it."""
    yaml: str


class NewLesson(Struct, frozen=True):
    lesson: NotebookView
    diagnostics: list[Diagnostic]
    proposal: ProposalView | None
    """It would save the YAML in the project. None when no role is chosen."""


class OutlineOnboarding(Struct, frozen=True):
    concepts: tuple[str, ...] = ()
    """With none, every page of the project's wiki that has no lesson yet."""


class OnboardingOutline(Struct, frozen=True):
    lessons: list[str]
    proposal: ProposalView


class ConfirmLesson(Struct, frozen=True):
    lesson: str
    """An id or a file."""
    as_written: bool = False
    """Use each span's line numbers as written, instead of tracking moved lines."""


class Confirmed(Struct, frozen=True):
    lesson: str
    citations: int
    path: str


@operation(Effect.PROPOSES)
def write_curriculum(project: Project, request: WriteCurriculum) -> NewLesson:
    """Expand new YAML into the current lesson's cells, and propose its file. Nothing runs."""
    text = unify_newlines(well_formed(request.yaml)).rstrip("\n") + "\n"
    if fenced := re.fullmatch(r"\s*```\w*\n(.*\n)```\s*", text, re.DOTALL):  # as models write it
        text = fenced[1]
    parsed = read_lesson("The YAML", text.encode())
    lesson = parsed.required()
    if not lesson.cells:
        raise InputError("bad_lesson", "The YAML has no sections.", diagnostics=parsed.diagnostics)
    _require_gap(project, request.goal, lesson)
    load(project, lesson, text.encode(), None)
    name = "/".join(slug(part) or "lesson" for part in lesson.meta.id.split("/"))
    diagnostics, proposal = parsed.diagnostics, None
    try:
        with open_knowledge_base(project) as knowledge:
            edits = _files(knowledge, f"{LESSONS_FOLDER}/{name}.yaml", text)
        proposal = _propose(project, edits, f"Add the lesson “{lesson.meta.title}”")
    except (InputError, RefusedError) as error:
        diagnostics.append(
            Diagnostic(error.code, "warning", f"No file was proposed. {error.message}")
        )
    with LessonRecords(project.records).changing(lesson.meta.id) as notebook:
        notebook.proposal = proposal.id if proposal else None
    return NewLesson(view_notebook(notebook, excerpts_of(project, notebook)), diagnostics, proposal)


def _require_gap(project: Project, goal: str, lesson: Lesson) -> None:
    entries = open_catalog(project).entries
    if lesson.meta.id in entries:
        message = f"There is a lesson {lesson.meta.id} already."
        raise RefusedError("lesson_exists", message, hint="Recommend it, or choose another id.")
    plan = compose_plan(project, GoalRequest(goal))
    covering = [] if plan.gaps else [step.lesson for step in plan.steps]
    teachers = {outcome: id for id, entry in entries.items() for outcome in entry.meta.outcomes}
    if lesson.meta.outcomes and teachers.keys() >= set(lesson.meta.outcomes):
        covering = list(dict.fromkeys(teachers[outcome] for outcome in lesson.meta.outcomes))
    if covering or not plan.gaps:
        cause = (
            f"{', '.join(covering[:8])} already cover this" if covering else "it names no subject"
        )
        raise RefusedError(
            "no_gap",
            f"No lesson was written for that goal: {cause}.",
            hint="Recommend existing lessons, and add single cells where they lack something.",
            metadata={"lessons": covering},
        )


def _files(knowledge: KnowledgeBase, path: str, text: str) -> list[JsonEdit]:
    edits: list[JsonEdit] = [Create(path=path, content=text)]
    cells = read_lesson(path, text.encode()).required().cells
    if any(cell.citation for cell in cells):
        baseline = take_baseline(knowledge, cells, None).decode()
        edits.append(Create(path=baseline_path(path), content=baseline))
    return edits


def _propose(project: Project, edits: list[JsonEdit], summary: str) -> ProposalView:
    return propose(
        project, ProposeRequest(msgspec.json.encode(ProposalForm(edits)).decode(), summary)
    )


@operation(Effect.PROPOSES)
def outline_onboarding(project: Project, request: OutlineOnboarding) -> OnboardingOutline:
    """Propose an onboarding path: a lesson for each wiki page, citing the page and its code."""
    existing = open_catalog(project).entries
    with open_knowledge_base(project) as knowledge:
        every = [
            c for c in knowledge.concepts() if c.origin == "project" and c.status != "deprecated"
        ]
        concepts = [*{c.reference: c for c in map(knowledge.concept, request.concepts)}.values()]
        new = [
            one for one in outline_path(knowledge.tree, concepts or every) if one.id not in existing
        ]
        if not new:
            why = "Each has its lesson already." if concepts or every else "The wiki has no pages."
            hint = "`citepack knowledge new FILE...` drafts a page."
            raise NotFoundError("nothing_to_outline", f"No page needs a lesson. {why}", hint=hint)
        edits = [edit for one in new for edit in _files(knowledge, one.path, one.yaml)]
    summary = f"Outline {pluralize(len(new), 'onboarding lesson')} from the wiki"
    return OnboardingOutline([one.id for one in new], _propose(project, edits, summary))


@operation(Effect.PROPOSES, person_only="learn confirm")
def confirm_lesson(project: Project, request: ConfirmLesson) -> Confirmed:
    """Record that a lesson was checked against what it cites. The lesson itself doesn't change."""
    place = place_of_lesson(project, request.lesson, ())
    if place.origin != "project":
        raise InputError("not_in_project", f"Only lessons under {LESSONS_FOLDER}/ are tracked.")
    lesson = read_lesson(place.shown, place.read()).required()
    if not (count := sum(cell.citation is not None for cell in lesson.cells)):
        raise InputError(
            "no_source", f"{lesson.meta.id} cites nothing.", hint="Give a section `cites`."
        )
    with open_knowledge_base(project) as knowledge:
        sources = LessonSources(knowledge, place.relative, lesson.cells)
        if sources.problem and sources.problem.code == "newer_format":
            raise InputError("newer_format", sources.problem.message)
        data = take_baseline(
            knowledge, lesson.cells, None if request.as_written else sources.baseline
        )
    path, stored = baseline_path(place.relative), sources.stored
    if data != stored:
        write_files(
            project, [FileWrite(path, data, None if stored is None else sha256_hex(stored))]
        )
    return Confirmed(lesson.meta.id, count, path)
