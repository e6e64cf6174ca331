"""`citepack inspect cases`: save, edit, export and import regression sets."""

from pathlib import Path

import click

from citepack.cli.groups import Group
from citepack.cli.options import current_project
from citepack.cli.output import emit
from citepack.cli.output_files import force_option, output_path
from citepack.core.text import one_line, pluralize, well_formed
from citepack.inspection.cli import inputs, views
from citepack.inspection.limits import MAX_SET_BYTES
from citepack.inspection.operations import sets
from citepack.inspection.sets import encode_set

_set_argument = click.argument("name", metavar="SET")
_reviewed_option = click.option(
    "--reviewed", is_flag=True, help="You checked the corrected truth against the image."
)


@click.group(cls=Group)
def cases() -> None:
    """Keep failures in a regression set.

    SET is a name, for a set kept in the local state; or a path ending in .json, for a file that
    you can commit.
    """


@cases.command()
@_set_argument
@click.argument("dies", nargs=-1)
@click.option("--all-failures", is_flag=True, help="Every over- and under-detected die.")
@click.option("--lot", metavar="ID", help="The lot to take them from. [default: the latest]")
@click.option("--truth", metavar="FILE", help="Corrected objects for the one die.")
@_reviewed_option
def add(
    name: str,
    dies: tuple[str, ...],
    all_failures: bool,
    lot: str | None,
    truth: str | None,
    reviewed: bool,
) -> None:
    """Save dies of a lot, each with its PNG, truth and baseline prediction."""
    request = sets.AddCases(name, dies, all_failures, lot, inputs.optional_source(truth), reviewed)
    emit(sets.add_cases(current_project(), request), views.set_text)


@cases.command("list")
def list_() -> None:
    """List the sets that are kept by name."""
    emit(sets.list_sets(current_project(), sets.ListSets()), _list_text)


@cases.command()
@_set_argument
def show(name: str) -> None:
    """Check a set's fingerprint, and list its cases."""
    emit(sets.show_set(current_project(), sets.SetRequest(name)), views.set_text)


@cases.command()
@_set_argument
@click.argument("case")
@click.argument("file")
@_reviewed_option
def truth(name: str, case: str, file: str, reviewed: bool) -> None:
    """Replace a case's truth with the objects in FILE."""
    request = sets.EditTruth(name, case, inputs.source(file), reviewed)
    emit(sets.edit_truth(current_project(), request), views.set_text)


@cases.command()
@_set_argument
@click.argument("ids", metavar="CASE...", nargs=-1, required=True)
def remove(name: str, ids: tuple[str, ...]) -> None:
    """Take cases out of a set."""
    emit(sets.remove_cases(current_project(), sets.RemoveCases(name, ids)), views.set_text)


@cases.command()
@_set_argument
@click.argument("file")
@force_option
def export(name: str, file: str, force: bool) -> None:
    """Write a set as one file."""
    saved = sets.open_set(current_project(), sets.SetRequest(name))
    output_path(file, force).write_bytes(encode_set(saved))
    written = {"file": well_formed(file), "fingerprint": saved.fingerprint}
    emit(written, lambda _: f"Wrote {one_line(written['file'])}.")


@cases.command("import")
@click.argument("file", type=Path)
@click.option("--name", help="Keep it under this name instead of its own.")
def import_(file: Path, name: str | None) -> None:
    """Check a set's file, and keep a copy by name."""
    request = sets.ImportSet(inputs.upload(file, MAX_SET_BYTES, "set_too_large"), name)
    emit(sets.import_set(current_project(), request), views.set_text)


def _list_text(found: sets.SetList) -> str:
    rows = [(one.name, one.error or pluralize(one.cases or 0, "case")) for one in found.sets]
    return "\n".join(views.columns(rows)) or "No sets. `citepack inspect cases add` makes one."
