"""`citepack handoff`: answer, export and import edits that were passed between roles."""

import click

from citepack.changes.edits import MAX_PROPOSAL_BYTES
from citepack.changes.records import Handoff
from citepack.cli.groups import Group
from citepack.cli.options import current_project, read_input
from citepack.cli.output import colour_diff, emit, exit_if, print_json
from citepack.cli.views.changes import (
    evidence_lines,
    first_line,
    labelled,
    paragraphs,
    proposal_text,
)
from citepack.core.text import one_line
from citepack.operations.changes import handoffs
from citepack.operations.changes.handoffs import HandoffRequest, HandoffView


@click.group("handoff", cls=Group)
def command() -> None:
    """Answer edits that another role may only propose."""


@command.command("list")
@click.option("--all", "everything", is_flag=True, help="Include those already answered.")
def list_(everything: bool) -> None:
    """List the handoffs that wait for an answer."""
    found = handoffs.list_handoffs(current_project(), handoffs.ListHandoffs(everything))
    emit(found, lambda _: "\n".join(map(_row, found.handoffs)) or "No handoff is waiting.")


@command.command()
@click.argument("id")
def show(id: str) -> None:
    """Show a handoff's reason, diff and evidence."""
    emit(handoffs.show_handoff(current_project(), HandoffRequest(id)), _whole, colour_diff)


@command.command()
@click.argument("id")
def accept(id: str) -> None:
    """Make a handoff your role's proposal, ready to apply."""
    view = handoffs.accept_handoff(current_project(), HandoffRequest(id))
    emit(view, proposal_text, colour_diff)
    exit_if(view.status != "ready")


@command.command()
@click.argument("id")
@click.option("--reason", "-m", default="", help="Why, for the role that sent it.")
def reject(id: str, reason: str) -> None:
    """Decline a handoff, or withdraw your own."""
    emit(handoffs.reject_handoff(current_project(), handoffs.RejectHandoff(id, reason)), _row)


@command.command()
@click.argument("id")
@click.argument("file", required=False)
@click.option("--output", "-o", metavar="FILE", help="The same as giving FILE.")
def export(id: str, file: str | None, output: str | None) -> None:
    """Write a handoff as one file, or to standard output."""
    exported = handoffs.export_handoff(current_project(), HandoffRequest(id))
    target = file or output or "-"
    if target == "-":
        print_json(exported)
        return
    with open(target, "xb") as stream:
        stream.write(exported.text().encode())
    name = click.format_filename(target)
    emit({"id": exported.handoff.id, "file": name}, lambda _: f"Wrote {one_line(name)}.")


@command.command("import")
@click.argument("file")
def import_(file: str) -> None:
    """Import a handoff from another checkout; `-` is standard input."""
    request = handoffs.ImportHandoff(read_input(file, MAX_PROPOSAL_BYTES))
    emit(handoffs.import_handoff(current_project(), request), _row)


def _row(handoff: Handoff) -> str:
    route = f"{handoff.from_role} -> {handoff.to_role or 'any owner'}"
    about = one_line(", ".join(handoff.paths) + (f"  {handoff.answer}" if handoff.answer else ""))
    return f"{handoff.id}  {handoff.status:8}  {route}  {about}"


def _whole(view: HandoffView) -> str:
    about = labelled(
        Reason=view.reason, Task=first_line(view.task), Answer=view.answer, Proposal=view.proposal
    )
    diff = view.diff.removesuffix("\n")
    return paragraphs([_row(view), *about], [diff], evidence_lines(view.checked_evidence))
