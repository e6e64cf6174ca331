"""Draws a plan, the tutor's activity, the learner's progress and the lesson list."""

from itertools import groupby

from citepack.core.text import pluralize
from citepack.lessons.operations.catalog import LessonList, LessonRow
from citepack.lessons.operations.learning import ProgressReport
from citepack.lessons.operations.tutor import Activity
from citepack.lessons.planning import LearningPlan
from citepack.lessons.progress import DONE, Achievement
from citepack.lessons.views import NotebookView
from citepack.studio.components import (
    Action,
    Tone,
    address,
    badge,
    box,
    button,
    diagnostics,
    folded,
    icon,
    link,
    listing,
    meter,
    moment,
    notice,
    panel,
    sentence,
    text,
)
from citepack.studio.wording import message_for

LESSON_PAGE = "/learn/lesson"
_OPEN_DOMAINS = 6
_MAX_CHIPS = 12
_MAX_ACHIEVEMENTS = 5
_STAGES = {
    "Fill in": "Complete working code, with three levels of hint to hand.",
    "Change it": "Make it do something else, and see the result at once.",
    "Write it": "Start from nothing. A real kernel runs it and checks it.",
}


def show_path(plan: LearningPlan, remove: Action | None = None) -> None:
    """Draw a plan's lessons. Their links carry the goal, so that "Next" stays on this path."""
    todo = [step for step in plan.steps if not step.done]
    size = f"{pluralize(len(todo), 'lesson')} to do, about {pluralize(plan.minutes, 'minute')}"
    note = size if todo else "You have done all of it."
    with panel(f"Your path: {plan.goal}", note, flush=True) as actions:
        with actions:
            if remove:
                button("Remove", remove, kind="quiet")
            if todo:
                label = "Begin" if len(todo) == len(plan.steps) else "Go on"
                classes = "button button-primary"
                link(label, LESSON_PAGE, classes=classes, id=todo[0].lesson, goal=plan.goal)
        day = None
        for step in plan.steps:
            href = address(LESSON_PAGE, id=step.lesson, goal=plan.goal)
            with box("lesson-row", tag="a", href=href):
                text(f"Day {step.day}" if step.day not in (None, day) else "", "eyebrow lesson-day")
                day = step.day or day
                _mark(step.done)
                with box("grows"):
                    text(step.title, "strong")
                    text(
                        f"{step.minutes} min · {message_for('reason', step.reason)}", "muted small"
                    )


def show_plan(plan: LearningPlan, *, has_model: bool, with_gaps: bool) -> None:
    if plan.steps:
        show_path(plan)
    for gap in plan.gaps if with_gaps else ():
        advice = (
            "Ask the tutor to write one."
            if has_model
            else "A YAML file in `.citepack/lessons/` would fill this gap."
        )
        notice(message_for(gap.kind, gap.message), "warn", advice if gap.kind != "cycle" else "")
    for note in plan.notes:
        sentence(note, "muted small")


def _mark(is_done: bool, is_started: bool = False) -> None:
    name = "check_circle" if is_done else "timelapse" if is_started else "radio_button_unchecked"
    state = "done" if is_done else "started" if is_started else ""
    icon(name).classes(f"lesson-mark {state}")
    if state:
        text(state, "lesson-mark-words", tag="span")


def show_activity(activity: Activity, notebook: NotebookView) -> None:
    """Draw the cells that the tools reported, not those that the model claims."""
    page = address(LESSON_PAGE, id=notebook.id)
    with panel("Cells", notebook.meta.title) as actions:
        with actions:
            link("Open", LESSON_PAGE, classes="button button-primary", id=notebook.id)
        for name, ids in activity.cells.items():
            if ids or ids is not activity.pending:
                tone: Tone = "warn" if ids is activity.pending else "neutral"
                with box("lesson-fact"):
                    text(f"{name}: {len(ids)}", "strong")
                    with box("cluster"):
                        for id in ids[:_MAX_CHIPS]:
                            with box(tag="a", href=f"{page}#{id}"):
                                badge(notebook.titles.get(id, "deleted since"), tone)
                        more = len(ids) - _MAX_CHIPS
                        text(f"and {more} more" if more > 0 else "", "muted small")


def show_overview(report: ProgressReport) -> None:
    """Draw the lesson to continue and recent achievements, or an introduction for a newcomer."""
    if going := next((one for one in report.lessons if one.state not in DONE), None):
        with panel(going.title, f"{going.passed} of {going.graded} passed") as actions:
            with actions:
                link("Continue", LESSON_PAGE, classes="button button-primary", id=going.lesson)
            meter("Tasks passed", [(going.passed, "good")], going.graded)
    if report.achievements:
        with panel("Lately"):
            for one in report.achievements[:_MAX_ACHIEVEMENTS]:
                with box("spread"):
                    _achievement(one)
                    moment(one.at)
    if not report.lessons:
        with box("lesson-steps", tag="ol"):
            for name, words in _STAGES.items():
                with box(tag="li"):
                    text(name, "strong")
                    text(words, "muted small")
    with box("muted small", tag="p"):
        text("To automate what you have learnt, make a recipe in the ", tag="span")
        link("Workshop", "/workshop", part="recipes")
        text(".", tag="span")


def _achievement(one: Achievement) -> None:
    if one.cell is None:
        text(one.text, "grows")
    else:
        words = message_for(one.kind, one.text.replace(one.cell, f"A task in {one.lesson}", 1))
        text(words, "grows", tag="a").props["href"] = (
            f"{address(LESSON_PAGE, id=one.lesson)}#{one.cell}"
        )


def show_lessons(found: LessonList) -> None:
    domains = [(name, [*rows]) for name, rows in groupby(found.lessons, lambda row: row.category)]
    # The project's own first, then each domain after those that it builds on.
    domains.sort(key=lambda d: (d[1][0].origin != "project", bool(d[1][0].prerequisites)))
    for name, rows in domains:
        done = f"{sum(row.state in DONE for row in rows)} of {len(rows)} done"
        title = name.replace("-", " ") or "other lessons"
        if len(domains) <= _OPEN_DOMAINS:
            with panel(title, done, flush=True):
                listing(rows, _row)
        else:
            with folded(f"{title} · {done}"), panel(flush=True):
                listing(rows, _row)
    if found.diagnostics:
        with folded(f"{pluralize(len(found.diagnostics), 'file')} left out"):
            diagnostics(found.diagnostics)


def _row(row: LessonRow) -> None:
    with box("lesson-row", tag="a", href=address(LESSON_PAGE, id=row.id)):
        _mark(row.state in DONE, row.state == "started")
        text(row.title, "grows")
        if row.state == "started" and row.graded:
            badge(f"{row.passed} of {row.graded}", "accent")
        elif row.state in DONE:
            badge(row.state, "good")
        else:
            text(f"{row.minutes} min", "muted small lesson-minutes")
