"""`citepack review`: show, list or split proposals."""

import re

import click

from citepack.cli.options import current_project, selection_options
from citepack.cli.output import colour_diff, emit, exit_if
from citepack.cli.prompts import ask, can_ask
from citepack.cli.views.changes import proposal_text
from citepack.core.text import one_line, pluralize
from citepack.operations.changes import proposals
from citepack.operations.changes.proposal_view import ProposalView
from citepack.operations.changes.proposals import ProposalList, ReviewRequest, SelectRequest


@click.command("review")
@click.argument("id", required=False)
@selection_options
@click.option("--pick", "-p", is_flag=True, help="Ask about each file.")
@click.option("--list", "listing", is_flag=True, help="List the proposals instead.")
def command(
    id: str | None,
    take: tuple[str, ...],
    leave: tuple[str, ...],
    own: bool,
    pick: bool,
    listing: bool,
) -> None:
    """Show a proposal's diff, evidence and diagnostics.

    With no ID, the newest. Taking only some files makes a new proposal, which is checked again.
    """
    project = current_project()
    if listing:
        emit(proposals.list_proposals(project, proposals.ListProposals()), _rows)
        return
    view = proposals.review(project, ReviewRequest(id))
    leave += _declined(view) if pick else ()
    if take or leave or own:
        view = proposals.select_files(project, SelectRequest(view.id, take, leave, own))
    emit(view, proposal_text, colour_diff)
    exit_if(view.status != "ready")


def _declined(view: ProposalView) -> tuple[str, ...]:
    if not can_ask():
        raise click.UsageError("--pick needs a terminal. Use --take or --leave.")
    diffs = re.split(r"(?m)^(?=diff --git )", view.diff)[1:]
    pairs = zip(view.files, diffs, strict=True)
    return tuple(file.path for file, diff in pairs if not ask(diff, f"Take {file.path}?"))


def _rows(found: ProposalList) -> str:
    lines = [
        f"{row.id}  {row.created_at}  {row.status if row.state == 'open' else row.state:7}  "
        f"{row.role or '-'}  "
        f"{pluralize(len(row.paths), 'file')}  {one_line(row.summary)[:60]}".rstrip()
        for row in found.proposals
    ]
    lines += [f"and {found.older:,} older"] if found.older else []
    return "\n".join(lines) or "There are no proposals."
