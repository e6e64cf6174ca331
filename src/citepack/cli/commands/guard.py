"""`citepack guard`: report changes outside the role's boundary."""

import click

from citepack.cli.options import current_project, format_option
from citepack.cli.output import emit, exit_if, print_json
from citepack.cli.views.guard import guard_sarif, guard_text
from citepack.operations.changes.guard import GuardRequest, guard


@click.command("guard")
@click.option("--base", metavar="REV", help="Check all since HEAD branched from REV.")
@click.option("--staged", is_flag=True, help="Check only what is staged.")
@click.option(
    "--allow-no-role",
    is_flag=True,
    help="With --base: a commit with no role trailer is a person's, and no role binds it.",
)
@format_option
def command(base: str | None, staged: bool, allow_no_role: bool, form: str) -> None:
    """Report changes that the role had no right to make.

    With no option it checks the working tree against HEAD, untracked files included.
    """
    report = guard(current_project(), GuardRequest(base, staged, allow_no_role=allow_no_role))
    if form == "sarif":
        print_json(guard_sarif(report))
    else:
        emit(report, guard_text)
    exit_if(bool(report.violations))
