"""`citepack approve`: record an owner's approval, or a waiver."""

import click
from msgspec import structs

from citepack.changes.records import Approval
from citepack.cli.options import current_project
from citepack.cli.output import describe, emit
from citepack.cli.prompts import confirm, yes_option
from citepack.cli.views.changes import paragraphs
from citepack.core.text import one_line
from citepack.operations.changes.approvals import ApproveRequest, approve, preview_approval

_QUESTIONS = {
    "syntax": "Is this valid, whatever the parser says?",
    "secret": "Is this safe to write, though it looks like a secret?",
}


@click.command("approve")
@click.argument("subject", metavar="ID|PATH")
@click.option("--waive-syntax", is_flag=True, help="Say instead that the parser is wrong.")
@click.option("--waive-secret", is_flag=True, help="Say instead that its token or key is harmless.")
@yes_option
def command(subject: str, waive_syntax: bool, waive_secret: bool, yes: bool) -> None:
    """Record an owner's approval.

    ID is a proposal's, or the one that `citepack test` gives for its commands. PATH approves a
    file that was edited by hand, as it now stands, for the guard. --waive-syntax lifts a proposal's
    syntax errors, for code that is newer than citepack's parsers. --waive-secret lifts its
    new_secret errors, for a token or key that is made for tests.
    """
    project = current_project()
    request = ApproveRequest(subject, waive_syntax=waive_syntax, waive_secret=waive_secret)
    preview = preview_approval(project, request)
    commands = [f"$ {one_line(each)}" for each in preview.commands]
    shown = paragraphs([preview.diff], commands, [*map(describe, preview.waived)])
    question = " ".join(_QUESTIONS[what] for what in request.waives) or f"Approve {subject}?"
    # With nobody to ask, running this very command is the act of approving.
    channel = confirm(yes, lambda: shown, question) or "flag"
    emit(
        approve(project, structs.replace(request, confirmed=channel, shown=preview.files)), _render
    )


def _render(approval: Approval) -> str:
    what = [*(file.path for file in approval.files), *approval.commands]
    covered = one_line(", ".join(what)) or "none of its files needs it"
    return f"Recorded {approval.id} by {one_line(approval.email or approval.name)}: {covered}"
