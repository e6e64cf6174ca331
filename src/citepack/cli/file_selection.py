"""The options with which `review` and `apply` take some of a proposal's files."""

import click

from citepack.cli.options import Command


def selection_options(command: Command) -> Command:
    for option in (
        click.option("--own", is_flag=True, help="Take only what the role may write."),
        click.option("--leave", multiple=True, metavar="PATH", help="Leave this file or folder."),
        click.option(
            "--take", multiple=True, metavar="PATH", help="Take this, and leave the rest."
        ),
    ):
        command = option(command)
    return command
