"""`citepack inspect`. Its subcommands load NumPy, so they are imported only when one is wanted."""

import click

from citepack.cli.groups import Group
from citepack.core.extras import require_extra


class _NeedsExtra(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return ["evaluate", "simulate", "lots", "cases", "regress", "results", "compare"]

    def load_command(self, name: str) -> click.Command:
        require_extra("inspection")
        from citepack.inspection.cli import cases, commands  # needs the extra

        named_otherwise = {"cases": cases.cases, "lots": commands.list_lots}
        found: click.Command = named_otherwise.get(name) or getattr(commands, name)
        return found


@click.group("inspect", cls=_NeedsExtra)
def command() -> None:
    """Judge a defect model, and keep its mistakes as a regression gate."""
