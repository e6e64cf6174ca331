"""Draws a lesson's read-only parts: introduction, cards, sources, outputs and verdicts."""

from collections.abc import Sequence

from citepack.lessons.citations import LessonExcerpt
from citepack.lessons.model import Card, CellOutput, CellRun, ExerciseVerdict, Hint, Intro
from citepack.studio.code import code, excerpt, prose
from citepack.studio.components import Tone, box, freshness_badge, notice, sentence, table, text
from citepack.studio.page import Visit

_TONES: dict[str, Tone] = {"passed": "good", "failed": "warn", "self_check": "neutral"}


def show_intro(intro: Intro) -> None:
    if intro.direction:
        prose(intro.direction).classes("lesson-lead")
    if intro.steps:
        with box("lesson-steps", tag="ol"):
            for step in intro.steps:
                with box(tag="li"):
                    text(step.label, "strong")
                    text(step.detail, "muted small")
    if intro.benefits:
        with box("stack tight"):
            text("What you gain", "eyebrow")
            prose("\n".join(f"- {' '.join(benefit.split())}" for benefit in intro.benefits))
    if intro.runtime:
        parts = (f"{s.label} ({s.detail})" if s.detail else s.label for s in intro.runtime)
        text(f"Runs on: {' · '.join(parts)}", "muted small")


def show_card(card: Card, explanation: str) -> None:
    with box("stack tight"):
        text(card.title, "lesson-heading", tag="h3")
        if card.subtitle:
            sentence(card.subtitle, "muted")
    if card.goal or card.why:
        with box("lesson-aims"):
            for name, words in (("Goal", card.goal), ("Why", card.why)):
                if words:
                    text(name, "eyebrow")
                    prose(words)
    if explanation:
        prose(explanation)
    for tip in card.tips:
        with box("lesson-aims lesson-tip"):
            text("Tip", "eyebrow")
            prose(tip)


def show_source(visit: Visit, cited: LessonExcerpt) -> None:
    if cited.freshness not in ("fresh", "unknown"):
        advice = "Trust the code where the lesson disagrees with it."
        notice(f"`{cited.target}` is {cited.freshness}: {cited.reason}.", "warn", advice)
    if span := cited.span:
        with excerpt(visit, span.path, span.start_line, span.end_line, cited.text):
            freshness_badge(cited.freshness).props["title"] = cited.reason
    elif cited.text:
        with box("excerpt"):
            with box("excerpt-head"):
                text(f"Wiki: {cited.title or cited.target}", "strong")
                freshness_badge(cited.freshness).props["title"] = cited.reason
            prose(cited.text).classes("item")


def show_run(run: CellRun) -> None:
    for output in run.outputs:
        _show_output(output)
    if run.is_cut:
        text("The rest of the output was cut.", "muted small")
    if run.unfinished:
        with notice("This used values from a cell above that didn't finish.", "warn"):
            _link_to_cell(run.unfinished)


def show_running(outputs: Sequence[CellOutput]) -> None:
    for output in outputs:
        _show_output(output)
    text("Running…", "working small")


def _link_to_cell(id: str) -> None:
    text("Go to that cell", "cell-link", tag="a").props["href"] = f"#{id}"


def _show_output(output: CellOutput) -> None:
    if output.image:
        source = f"data:{output.media_type};base64,{output.image}"
        box("cell-image", tag="img", src=source, alt=output.text or "A plot")
    elif output.table:
        with box("cell-table"):
            table(output.table[0], output.table[1:])
    else:
        text(output.text.rstrip("\n"), f"cell-text cell-{output.kind}", tag="pre").props(
            "tabindex=0"
        )


def show_verdict(verdict: ExerciseVerdict, explanation: str = "") -> None:
    with notice(verdict.message, _TONES[verdict.outcome]).classes("cell-verdict"):
        if verdict.unfinished:
            _link_to_cell(verdict.unfinished)
        if verdict.expected is not None:
            with box("lesson-aims cell-comparison"):
                for name, value in (("Expected", verdict.expected), ("Yours", verdict.observed)):
                    text(name, "eyebrow")
                    text(value or "(nothing)", "cell-text", tag="pre")
        if explanation:
            prose(explanation)


def show_hints(hints: tuple[Hint, ...]) -> None:
    if hints:
        with box("lesson-aims lesson-tip"):
            for hint in hints:
                text(hint.level, "eyebrow")
                with box("stack tight"):
                    if hint.text:
                        prose(hint.text)
                    if hint.code:
                        code(hint.code, "answer.py")
