"""`citepack report`: create or verify an evidence ZIP, or list a task's impact."""

import click
from msgspec import Struct

from citepack.cli.commands import impact as of_paths
from citepack.cli.groups import Group
from citepack.cli.options import current_project
from citepack.cli.output import emit, exit_if
from citepack.cli.output_files import force_option, output_path
from citepack.core.text import one_line, pluralize, well_formed
from citepack.workshop.archive import MAX_ZIP_BYTES, Verification
from citepack.workshop.operations.impact_and_failures import TaskImpact, task_paths
from citepack.workshop.operations.reports import (
    ReportRequest,
    VerifyReport,
    create_report,
    verify_report,
)


class WrittenReport(Struct, frozen=True):
    path: str
    size: int
    fingerprint: str
    members: list[str]
    omitted: list[str]


@click.group("report", cls=Group)
def command() -> None:
    """Report on tasks: their impact, or an evidence ZIP."""


@command.command()
@click.argument("tasks", metavar="TASK_ID...", nargs=-1, required=True)
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    default="evidence.zip",
    show_default=True,
    help="Where to write it.",
)
@click.option("--captures", is_flag=True, help="Add 5 screenshots. They can't be redacted.")
@click.option("--baselines", is_flag=True, help="Add the saved baselines.")
@click.option("--checkpoints", is_flag=True, help="Add 30 files' text, before and after.")
@force_option
def create(
    tasks: tuple[str, ...],
    output: str,
    captures: bool,
    baselines: bool,
    checkpoints: bool,
    force: bool,
) -> None:
    """Write the evidence of 1 to 10 tasks to a ZIP. Nothing is uploaded."""
    path = output_path(output, force)
    made = create_report(current_project(), ReportRequest(tasks, captures, baselines, checkpoints))
    size = path.write_bytes(made.data)
    emit(
        WrittenReport(well_formed(output), size, made.fingerprint, made.members, made.omitted),
        _written,
    )


@command.command()
@click.argument("file", metavar="ZIP|-")
@click.option("--fingerprint", metavar="SHA256", help="The one that `create` printed.")
def verify(file: str, fingerprint: str | None) -> None:
    """Check each member against the manifest's hashes. Exits 1 when one differs."""
    with click.open_file(file, "rb") as stream:
        data = stream.read(MAX_ZIP_BYTES + 1)
    found = verify_report(current_project(), VerifyReport(data, fingerprint))
    emit(found, _verified)
    exit_if(not found.intact)


@command.command()
@click.argument("task", metavar="TASK_ID")
def impact(task: str) -> None:
    """List what a task's changes may affect, and the tests to run."""
    project = current_project()
    found = task_paths(project, TaskImpact(task))
    for note in found.notes:
        project.notify(note)
    click.get_current_context().invoke(of_paths.command, paths=tuple(found.paths))


def _written(written: WrittenReport) -> str:
    lines = [
        f"Wrote {written.path}: {pluralize(len(written.members), 'member')}, "
        f"{written.size:,} bytes.",
        f"Fingerprint: {written.fingerprint}",
        *(f"Left out: {what}" for what in written.omitted),
    ]
    return "\n".join(map(one_line, lines))


def _verified(found: Verification) -> str:
    return "\n".join([*map(one_line, found.findings), f"Fingerprint: {found.fingerprint}"])
