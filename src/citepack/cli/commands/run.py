"""`citepack run`: run a command in the sandbox."""

import click

from citepack.cli.options import current_project, wants_json
from citepack.cli.output import describe, print_json
from citepack.cli.views.guard import guard_text
from citepack.core.text import one_line, printable
from citepack.operations.changes.sandbox import RunReport, RunRequest, run


@click.command("run", context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="-- COMMAND...", nargs=-1, required=True)
@click.option("--no-network", is_flag=True, help="Cut the command off from the network.")
@click.option("--writable", multiple=True, metavar="PATH", help="A place outside the project.")
@click.option("--preset", multiple=True, metavar="AGENT", help="That agent's own folders.")
@click.option("--open-folders", is_flag=True, help="Let a grant such as docs/*.md create files.")
def command(
    words: tuple[str, ...],
    no_network: bool,
    writable: tuple[str, ...],
    preset: tuple[str, ...],
    open_folders: bool,
) -> None:
    """Run a command with only the role's paths writable, then the guard.

    Exits with the command's status, or with 1 if that was 0 and the guard found something.
    """
    request = RunRequest(words, not no_network, writable, preset, wants_json(), open_folders)
    report = run(current_project(), request)
    if wants_json():
        print_json(report)
    else:
        click.echo(printable(_render(report)), err=True)  # stdout is the command's own
    click.get_current_context().exit(report.exit_status or int(bool(report.guard.violations)))


def _render(report: RunReport) -> str:
    return "\n".join(
        [
            *(f"Proposed {p.id}: {p.status}. {one_line(p.summary)[:80]}" for p in report.proposals),
            *(f"Drafted {draft.id}: {one_line(draft.text)[:80]}" for draft in report.drafts),
            *(describe(found) for found in report.diagnostics if found.code != "not_mountable"),
            guard_text(report.guard),
        ]
    )
