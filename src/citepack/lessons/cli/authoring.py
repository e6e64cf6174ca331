"""The `citepack learn` commands for authors: `validate`, `export`, `outline`, `confirm`."""

import sys

import click

from citepack.cli.options import current_project, read_input
from citepack.cli.output import colour_diff, emit, exit_if
from citepack.cli.output_files import force_option, output_path
from citepack.cli.prompts import yes_option
from citepack.cli.views.changes import proposal_text
from citepack.core import limits
from citepack.core.text import pluralize
from citepack.lessons.cli import views
from citepack.lessons.cli.interactive import approval_of
from citepack.lessons.operations import catalog
from citepack.lessons.operations.authoring import (
    ConfirmLesson,
    OutlineOnboarding,
    confirm_lesson,
    outline_onboarding,
)
from citepack.lessons.operations.notebooks import ExportLesson, export_lesson
from citepack.lessons.operations.self_test import TryLessons, preview_self_test, try_lessons

from_option = click.option(
    "--from", "folders", multiple=True, metavar="DIR", help="Also use DIR's lessons."
)


@click.command()
@click.argument("files", nargs=-1)
@click.option("--run", "runs", is_flag=True, help="Prove that solutions pass and starters fail.")
@yes_option
def validate(files: tuple[str, ...], runs: bool, yes: bool) -> None:
    """Check that lesson FILES (or folders) load. With none, the project's lessons."""
    project = current_project()
    if runs:
        code = preview_self_test(project, TryLessons(files))
        report = try_lessons(project, TryLessons(files, approval_of(code, yes), code.digest))
    elif files == ("-",):
        text = read_input("-", limits.MAX_FILE_BYTES)
        report = catalog.validate_text(project, catalog.ValidateText("Standard input", text))
    else:
        report = catalog.validate_lessons(project, catalog.ValidateLessons(files))
    emit(report, views.validation_text)
    exit_if(not report.passed)


@click.command()
@click.argument("lesson", required=False)
@click.option("--output", "-o", metavar="FILE", help="By default, standard output.")
@click.option("--solutions", is_flag=True, help="Put the solutions in place of the starters.")
@click.option("--work", is_flag=True, help="Use your code and its outputs.")
@force_option
@from_option
def export(
    lesson: str | None,
    output: str | None,
    solutions: bool,
    work: bool,
    force: bool,
    folders: tuple[str, ...],
) -> None:
    """Export LESSON (an id or a file) as a Jupyter notebook."""
    exported = export_lesson(current_project(), ExportLesson(lesson, solutions, work, folders))
    if output in (None, "-"):
        sys.stdout.buffer.write(exported.ipynb.encode())
        return
    output_path(str(output), force).write_bytes(exported.ipynb.encode())
    emit({"lesson": exported.lesson, "path": output}, lambda _: f"Wrote {output}.")


@click.command()
@click.argument("concepts", nargs=-1)
def outline(concepts: tuple[str, ...]) -> None:
    """Propose an onboarding path, with a lesson for each wiki page (or for CONCEPTS)."""
    made = outline_onboarding(current_project(), OutlineOnboarding(concepts))
    emit(made, lambda made: proposal_text(made.proposal), colour_diff)
    exit_if(made.proposal.status != "ready")


@click.command()
@click.argument("lesson")
@click.option("--as-written", is_flag=True, help="Take its line numbers as they stand today.")
def confirm(lesson: str, as_written: bool) -> None:
    """Record that LESSON was checked against the code and pages that it cites."""
    done = confirm_lesson(current_project(), ConfirmLesson(lesson, as_written))
    emit(
        done, lambda done: f"{done.lesson}: {pluralize(done.citations, 'citation')} in {done.path}."
    )
