"""The click group that every citepack command with subcommands uses."""

import sys

import click

from citepack.cli.options import SHARED_OPTIONS


class Group(click.Group):
    """Gives its commands the shared options, suggests near misses, and completes arguments."""

    group_class = type

    def load_command(self, name: str) -> click.Command | None:
        """Find a subcommand. A group that imports its commands lazily overrides this."""
        return self.commands.get(name)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command = self.load_command(cmd_name) if cmd_name in self.list_commands(ctx) else None
        if command:
            command.params += [one for one in SHARED_OPTIONS if one not in command.params]
        return command

    def sections(self, ctx: click.Context) -> dict[str, list[str]]:
        return {"Commands": self.list_commands(ctx)}

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.write_sections(ctx, formatter, self.sections(ctx))

    def write_sections(
        self, ctx: click.Context, formatter: click.HelpFormatter, sections: dict[str, list[str]]
    ) -> None:
        """Write each heading with its commands' summaries, aligned in one column."""
        width = max(len(name) for names in sections.values() for name in names)
        for heading, names in sections.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            with formatter.section(heading):
                formatter.write_dl(
                    [
                        (name.ljust(width), command.get_short_help_str(limit=sys.maxsize))
                        for name, command in commands.items()
                        if command
                    ]
                )

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        known = self.list_commands(ctx)
        if args[0] not in known and not (ctx.resilient_parsing or args[0].startswith("-")):
            from citepack.cli.suggestions import suggest  # `pack` needn't import difflib

            meant = suggest(args[0], known, is_top_level=ctx.parent is None)
            advice = f" Did you mean `{meant}`?" if meant else ""
            ctx.fail(f"There is no command {args[0]!r}.{advice}")
        name, command, rest = super().resolve_command(ctx, args)
        if command and ctx.resilient_parsing:  # tab completion, which `pack` doesn't load
            from citepack.cli.shell_completion import complete_arguments

            complete_arguments(command, f"{ctx.command_path} {name}")
        return name, command, rest
