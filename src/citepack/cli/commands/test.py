"""`citepack test`: run the role's test commands."""

import click

from citepack.cli.options import current_project
from citepack.cli.output import emit, exit_if
from citepack.cli.prompts import ask, can_ask
from citepack.core.errors import RefusedError
from citepack.core.text import one_line
from citepack.operations.changes.approvals import ApproveRequest, approve
from citepack.operations.changes.role_tests import RoleTestReport, RunTests, run_tests


@click.command("test")
def command() -> None:
    """Run the role's test scope, and record the result as an event."""
    project = current_project()
    try:
        report = run_tests(project, RunTests())
    except RefusedError as refusal:
        shown = "\n".join(f"$ {one_line(found.message)}" for found in refusal.diagnostics)
        askable = refusal.code == "commands_not_approved" and can_ask()
        if not askable or not ask(shown, "citepack.toml names these commands. Trust and run them?"):
            raise
        approve(project, ApproveRequest(str(refusal.metadata["id"]), "terminal"))
        report = run_tests(project, RunTests())
    emit(report, _render)
    exit_if(not report.passed)


def _render(report: RoleTestReport) -> str:
    return "\n".join(
        f"{f'failed with {result.exit_status}' if result.exit_status else 'passed'} "
        f"in {result.seconds} s: {one_line(result.command)}"
        for result in report.results
    )
