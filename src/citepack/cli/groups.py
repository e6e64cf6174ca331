"""A command that has subcommands."""

import sys

import click


class Group(click.Group):
    """Lists whole summaries, suggests a near miss, and completes its commands' arguments."""

    group_class = type

    def sections(self, ctx: click.Context) -> dict[str, list[str]]:
        return {"Commands": self.list_commands(ctx)}

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for heading, names in self.sections(ctx).items():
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
            from difflib import get_close_matches

            close = [f" Did you mean `{name}`?" for name in get_close_matches(args[0], known, n=1)]
            ctx.fail(f"There is no command {args[0]!r}.{''.join(close)}")
        name, command, rest = super().resolve_command(ctx, args)
        if command and ctx.resilient_parsing:  # a shell is asking
            from citepack.cli.shell_completion import complete_arguments

            complete_arguments(command, f"{ctx.command_path} {name}")
        return name, command, rest
