"""`citepack help`: the same text as `--help`, or the list of all commands."""

import click

from citepack.cli.output import emit


@click.command("help")
@click.argument("names", nargs=-1, metavar="[COMMAND]...")
@click.option("--all", "everything", is_flag=True, help="List every command.")
@click.pass_context
def command(context: click.Context, names: tuple[str, ...], everything: bool) -> None:
    """Explain a command, or list them all."""
    context = context.find_root()
    for name in names:
        if not isinstance(context.command, click.Group) or name.startswith("-"):
            context.fail(f"`{context.command_path}` has no command {name!r}.")
        _, found, _ = context.command.resolve_command(context, [name])
        assert found
        context = click.Context(found, context, name)
    formatter = context.make_formatter()
    if everything:  # click's own layout, which the top level shortens to one screen
        click.Command.format_help(context.command, context, formatter)
    else:
        context.command.format_help(context, formatter)
    text = formatter.getvalue().rstrip()
    emit({"help": text}, lambda _: text)
