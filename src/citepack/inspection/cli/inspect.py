"""`citepack inspect`. Its subcommands load NumPy, so they are imported only when one is wanted."""

import click

from citepack.cli.groups import Group
from citepack.cli.options import shared_options
from citepack.core.extras import require_extra


class _NeedsExtra(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return ["evaluate", "simulate", "cases", "regress", "results", "compare"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        require_extra("inspection")
        from citepack.inspection.cli import cases, commands

        found: click.Command = cases.cases if cmd_name == "cases" else getattr(commands, cmd_name)
        return found


@click.group("inspect", cls=_NeedsExtra)
@shared_options
def command() -> None:
    """Judge a defect model, and keep its mistakes as a regression gate."""
