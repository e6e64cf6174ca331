"""`citepack learn`: list, plan, start and work through lessons."""

import sys

import click

from citepack.cli.groups import Group
from citepack.cli.options import current_project, read_input, read_words, wants_json
from citepack.cli.output import describe, emit, exit_if
from citepack.cli.prompts import can_ask, yes_option
from citepack.cli.views.tasks import terminal_control
from citepack.core import limits
from citepack.core.errors import InputError
from citepack.core.text import one_line
from citepack.lessons.cli import authoring, views
from citepack.lessons.cli.authoring import from_option
from citepack.lessons.cli.interactive import InteractiveLesson, install_approved, run_approved
from citepack.lessons.model import MAX_TIMEOUT
from citepack.lessons.operations import catalog, learning, notebooks, plans, runs
from citepack.lessons.operations.editing import ResolveSuggestion, resolve_suggestion
from citepack.lessons.operations.packages import CheckPackages, PackageReport, check_packages
from citepack.lessons.operations.tutor import TutorRequest, earlier_turns, tutor

_in = click.option("--lesson", metavar="ID", help="By default, the one that was started last.")


@click.group(
    "learn",
    cls=Group,
    commands=[authoring.validate, authoring.export, authoring.outline, authoring.confirm],
)
def command() -> None:
    """Runnable, checked lessons: plan a path, work through it, or write your team's own."""


@command.command("list")
@click.argument("query", nargs=-1)
@from_option
def list_(query: tuple[str, ...], folders: tuple[str, ...]) -> None:
    """List the lessons, or those that match QUERY."""
    project = current_project()
    if query:
        search = catalog.SearchLessons(read_words(query), 20, folders)
        emit(catalog.search_lessons(project, search), views.list_text)
    else:
        emit(catalog.list_lessons(project, catalog.ListLessons(folders)), views.list_text)


@command.command()
@click.argument("goal", nargs=-1, required=True)
@click.option("--save", is_flag=True, help="Keep it, for `learn plans` and the Learn page.")
@from_option
def plan(goal: tuple[str, ...], save: bool, folders: tuple[str, ...]) -> None:
    """Order existing lessons into a path to GOAL, such as "pandas in three days"."""
    compose = plans.save_plan if save else catalog.compose_plan
    emit(
        compose(current_project(), catalog.GoalRequest(read_words(goal), folders)), views.plan_text
    )


@command.command("plans")
@click.option("--remove", metavar="GOAL", help="Forget this goal's plan. Progress is kept.")
def list_plans(remove: str | None) -> None:
    """Show the saved plans, with the finished lessons ticked."""

    def render(saved: plans.PlanList) -> str:
        advice = "No plan is saved. `citepack learn plan GOAL --save` keeps one."
        return "\n\n".join(map(views.plan_text, saved.plans)) or advice

    if remove:
        emit(plans.remove_plan(current_project(), plans.RemovePlan(remove)), render)
    else:
        emit(plans.list_plans(current_project(), plans.ListPlans()), render)


@command.command()
@click.argument("lesson", required=False)
@click.option("--print", "only_print", is_flag=True, help="Print the lesson, and ask nothing.")
@from_option
def start(lesson: str | None, only_print: bool, folders: tuple[str, ...]) -> None:
    """Open LESSON (an id or a file), or go on with the last one. On a terminal, work through it."""
    project = current_project()
    started = notebooks.start_lesson(project, notebooks.StartLesson(lesson, folders))
    if not (lesson or started.lesson.cells):
        hint = "`citepack learn list` shows the lessons, and `learn plan GOAL` picks some."
        raise InputError("not_started", "No lesson has been started yet.", hint=hint)
    for found in () if wants_json() else started.diagnostics:
        project.notify(describe(found))
    if can_ask() and sys.stdout.isatty() and not (only_print or wants_json()):
        InteractiveLesson(project, started.lesson).go()
    else:
        emit(started, lambda started: views.lesson_text(started.lesson))


@command.command()
@click.argument("cell")
@click.argument("file", required=False)
@click.option("--predict", metavar="TEXT", help="What you expect a prediction's code to show.")
@click.option("--reactive", is_flag=True, help="Then run the cells that depend on this one.")
@click.option(
    "--timeout",
    type=click.IntRange(1, MAX_TIMEOUT),
    metavar="SECONDS",
    help="Stop the cell after this long.",
)
@_in
@yes_option
def run(
    cell: str,
    file: str | None,
    predict: str | None,
    reactive: bool,
    timeout: int | None,
    lesson: str | None,
    yes: bool,
) -> None:
    """Run and check CELL, with the code in FILE (or -) if one is given."""

    def render(ran: runs.Ran) -> str:
        others = [f"Also ran: {', '.join(one.id for one in ran.others)}"] if ran.others else []
        parts = [*others, views.result_text(ran.cell), views.progress_line(ran.progress)]
        return "\n".join(filter(None, parts))

    source = None if file is None else read_input(file, limits.MAX_FILE_BYTES).rstrip()
    request = runs.RunCell(cell, source, predict, reactive, timeout, notebook=lesson)
    ran = run_approved(current_project(), request, yes)
    emit(ran, render)
    has_failed = ran.cell.verdict is not None and ran.cell.verdict.outcome == "failed"
    exit_if(has_failed or ran.cell.state == "failed")


@command.command()
@click.argument("cell")
@_in
def hint(cell: str, lesson: str | None) -> None:
    """Show an exercise's next hint: the concept, then the structure, then the answer."""
    emit(
        learning.show_hint(current_project(), notebooks.InCell(cell, notebook=lesson)),
        views.hints_text,
    )


@command.command()
@click.argument("cell")
@click.argument("choice", type=int, required=False)
@_in
def answer(cell: str, choice: int | None, lesson: str | None) -> None:
    """Answer a quiz with CHOICE's number. With none, mark a self-check as looked over."""
    project = current_project()
    if choice is None:
        marked = learning.mark_self_check(project, learning.MarkSelfCheck(cell, notebook=lesson))
        emit(marked, lambda view: f"{view.id} is self-checked. {view.explanation}".strip())
    else:
        view = learning.answer_quiz(project, learning.AnswerQuiz(cell, choice, notebook=lesson))
        emit(view, views.result_text)
        exit_if(view.verdict is not None and view.verdict.outcome == "failed")


@command.command()
@click.argument("task", nargs=-1, required=True)
@click.option("--continue", "-c", "go_on", is_flag=True, help="Follow up what you last asked.")
def ask(task: tuple[str, ...], go_on: bool) -> None:
    """Ask the tutor, which needs a model. Its code runs only after you approve it."""
    project = current_project()
    turns = earlier_turns(project) if go_on else ()
    result = tutor(project, TutorRequest(read_words(task), turns, terminal_control()))
    emit(result, views.tutor_text)


@command.command()
@click.argument("cell")
@click.option("--discard", is_flag=True, help="Keep your own version instead.")
@_in
def accept(cell: str, discard: bool, lesson: str | None) -> None:
    """Accept the change that a model suggested to CELL. `learn start --print` shows it."""
    written = resolve_suggestion(
        current_project(), ResolveSuggestion(cell, not discard, notebook=lesson)
    )
    emit(written, lambda _: f"{'Discarded' if discard else 'Accepted'} the change to {cell}.")


@command.command()
def progress() -> None:
    """Show how far each started lesson has come."""

    def render(report: learning.ProgressReport) -> str:
        lines = [*map(views.progress_line, report.lessons)] or ["No lesson has been started yet."]
        latest = [one_line(f"{one.at[:10]} {one.text}") for one in report.achievements[:5]]
        return "\n".join([*lines, *([""] if latest else []), *latest])

    emit(learning.show_progress(current_project(), learning.ShowProgress()), render)


@command.command()
@click.argument("names", nargs=-1)
@click.option("--install", is_flag=True, help="Install the missing ones, with uv.")
@_in
@yes_option
def packages(names: tuple[str, ...], install: bool, lesson: str | None, yes: bool) -> None:
    """Check the lessons' environment for NAMES, or for what the current lesson needs."""

    def render(report: PackageReport) -> str:
        lines = [
            f"{one.requirement}: {'missing' if one.is_missing else one.version or 'not needed'}"
            for one in report.packages
        ]
        return "\n".join([*(lines or ["No packages are needed."]), f"In {report.environment}"])

    project, request = current_project(), CheckPackages(names, notebook=lesson)
    report = (
        install_approved(project, request, yes) if install else check_packages(project, request)
    )
    emit(report, render)
    exit_if(bool(report.missing))
