"""Formats plans, lessons and results for a terminal."""

from itertools import groupby
from textwrap import indent

from citepack.cli.output import describe
from citepack.core.markdown import fenced
from citepack.core.text import one_line, pluralize
from citepack.lessons.operations.catalog import LessonList, Validation
from citepack.lessons.operations.tutor import TutorResult
from citepack.lessons.planning import LearningPlan
from citepack.lessons.progress import DONE, Progress
from citepack.lessons.views import CellView, NotebookView, cell_markdown, intro_markdown

_VERDICTS = {"passed": "Passed.", "failed": "Not yet.", "self_check": "Self-check."}


def plan_text(plan: LearningPlan) -> str:
    todo = [step for step in plan.steps if not step.done]
    size = f"{pluralize(len(todo), 'lesson')} to do, about {pluralize(plan.minutes, 'minute')}"
    lines = [one_line(f"{plan.goal}: {size}"), ""] if plan.steps else []
    width = max((len(step.lesson) for step in plan.steps), default=0)
    for number, step in enumerate(plan.steps, 1):
        when = "done" if step.done else f"day {step.day}" if step.day else f"{number}."
        about = f"{step.title} ({step.minutes} min; {step.reason})"
        lines.append(one_line(f"  {when:6} {step.lesson:{width}}  {about}"))
    remarks = [*(f"Gap: {gap.message}" for gap in plan.gaps), *plan.notes]
    remarks += [f"Begin with: citepack learn start {todo[0].lesson}"] if todo else []
    return "\n".join([*lines, *([""] if lines and remarks else []), *map(one_line, remarks)])


def tutor_text(result: TutorResult) -> str:
    """Format the tutor's result: what the tools did, then what the model said."""
    activity = result.activity
    facts = [f"{name}: {', '.join(ids)}" for name, ids in activity.cells.items() if ids]
    if facts:
        facts.append(f"See them with: citepack learn start {activity.notebook}")
    if activity.proposal:
        facts.append(f"To keep the lesson in the project: citepack apply {activity.proposal}")
    plan = plan_text(activity.plan) if activity.plan and not activity.made else ""
    return "\n\n".join(filter(None, ["\n".join(map(one_line, facts)), plan, result.answer]))


def list_text(found: LessonList) -> str:
    width = max((len(row.id) for row in found.lessons), default=0)
    groups = [
        "\n".join(
            one_line(f"{row.id:{width}}  {row.minutes:3} min  {row.title}")
            + (f" [{row.state}]" if row.state in DONE else "")
            + (f" [{row.passed} of {row.graded}]" if row.state == "started" else "")
            for row in rows
        )
        for _, rows in groupby(found.lessons, key=lambda row: row.category)
    ]
    problems = "\n".join(map(describe, found.diagnostics))
    return "\n\n".join(filter(None, [*(groups or ["No lesson matches."]), problems]))


def validation_text(report: Validation) -> str:
    found = [one for file in report.files for one in file.diagnostics]
    loaded = sum(file.lesson is not None for file in report.files)
    errors = sum(one.severity == "error" for one in found)
    totals = f"{pluralize(errors, 'error')}, {pluralize(len(found) - errors, 'warning')}"
    files = pluralize(len(report.files), "file")
    return "\n".join([*map(describe, found), f"{loaded} of {files} loaded; {totals}."])


def cell_text(cell: CellView) -> str:
    parts = [cell_markdown(cell), cell.source and fenced(cell.source, "python")]
    if cell.suggestion:
        source = cell.suggestion.source
        wish = "deleting this cell" if source is None else "this instead"
        parts.append(f"The model suggests {wish} (`citepack learn accept {cell.id} [--discard]`).")
        parts.append(fenced(source, "python") if source else "")
    if cell.kind not in ("card", "text", "source"):
        state = [cell.stage or "", "" if cell.state == "new" else cell.state.replace("_", "-")]
        parts.insert(0, f"[{', '.join(filter(None, [cell.id, *state]))}]")
    return "\n\n".join(filter(None, parts))


def lesson_text(view: NotebookView) -> str:
    parts = [intro_markdown(view.meta, view.intro), *map(cell_text, view.cells)]
    return "\n\n".join([*parts, progress_line(view.progress)])


def result_text(cell: CellView) -> str:
    run, verdict = cell.run, cell.verdict
    lines = [
        "(An image. The studio shows it.)" if output.image else output.text.rstrip("\n")
        for output in (run.outputs if run else ())
    ]
    lines += ["(The rest of the output was cut.)"] if run and run.is_cut else []
    if run and run.unfinished:
        lines.append(f"(It used values from {run.unfinished}, which didn't finish.)")
    if verdict:
        lead = _VERDICTS[verdict.outcome] if cell.kind == "exercise" else ""
        lines.append(f"{lead} {verdict.message}".strip())
        lines += [f"That cell is {verdict.unfinished}."] if verdict.unfinished else []
        for name, value in (("Expected", verdict.expected), ("Yours", verdict.observed)):
            lines += [] if value is None else [f"{name}:", indent(value or "(nothing)", "    ")]
    elif run and run.status not in ("ok", "error"):
        lines.append(run.message)
    return "\n".join(filter(None, [*lines, cell.explanation]))


def hints_text(cell: CellView) -> str:
    return "\n\n".join(
        "\n".join(
            filter(None, [f"Hint ({hint.level}): {hint.text}".strip(), indent(hint.code, "    ")])
        )
        for hint in cell.hints
    )


def progress_line(progress: Progress) -> str:
    parts: list[str] = [progress.state]
    if progress.graded:
        parts.append(f"{progress.passed} of {progress.graded} passed")
    if progress.self_checks:
        parts.append(f"{progress.self_checked} of {progress.self_checks} self-checked")
    if progress.passed:
        parts.append(f"mastery {progress.mastery:.0%}")
    if progress.struggling:
        parts.append(f"stuck on {', '.join(progress.struggling)}")
    return one_line(f"{progress.lesson}: {', '.join(parts)}")
