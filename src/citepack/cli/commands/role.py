"""`citepack role`: show or pin the current role."""

import click

from citepack.cli.groups import Group
from citepack.cli.options import current_project
from citepack.cli.output import describe, emit
from citepack.context.role_context import boundary_lines
from citepack.core.text import one_line
from citepack.operations.roles import RoleReport, ShowRole, UseRole, show_role, use_role

_CHOSEN_BY = {
    "named": "Named by --role or CITEPACK_ROLE.",
    "pinned": "Pinned for this work tree.",
    "folder": "Its root holds the current folder.",
}


@click.group("role", cls=Group)
def command() -> None:
    """Show or choose the role that bounds your writes."""


@command.command()
@click.argument("paths", nargs=-1)
def show(paths: tuple[str, ...]) -> None:
    """Show the role and its boundary, or its access to PATHS."""
    emit(show_role(current_project(), ShowRole(paths)), _render)


@command.command()
@click.argument("name", required=False)
@click.option("--clear", is_flag=True, help="Unpin the role.")
def use(name: str | None, clear: bool) -> None:
    """Pin the role NAME for this work tree, or several as orders,billing."""
    if (name is None) != clear:
        raise click.UsageError("Give a role's name, or --clear.")
    emit(use_role(current_project(), UseRole(name)), _render)


def _render(report: RoleReport) -> str:
    if report.paths:
        return "\n".join(f"{p.access:8} {one_line(p.path)} {p.reason}" for p in report.paths)
    lines = boundary_lines(report.role, most_patterns=None)
    if not lines and any(one.code == "clone_roles" for one in report.diagnostics):
        lines = ["No roles are defined here. `citepack role show PATH` judges a clone's file."]
    lines = lines or ["No roles are defined, so anything that isn't protected may be written."]
    if report.chosen_by:
        lines.append(_CHOSEN_BY[report.chosen_by])
    return "\n".join([*lines, *map(describe, report.diagnostics)])
