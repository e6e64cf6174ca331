"""Asking the person at the terminal."""

import sys
from collections.abc import Callable

import click

from citepack.changes.records import Channel
from citepack.cli.output import colour_diff, use_colour
from citepack.core.errors import RefusedError
from citepack.core.text import one_line, printable

yes_option = click.option("--yes", "-y", is_flag=True, help="Confirm without being asked.")


def can_ask() -> bool:
    return sys.stdin.isatty()


def ask(shown: str, question: str) -> bool:
    """Show a preview and ask yes or no. This uses stderr, so that stdout has only the result."""
    text = printable(shown).removesuffix("\n")
    click.echo(colour_diff(text) if use_colour(sys.stderr) else text, err=True)
    return click.confirm(one_line(question), err=True)


def confirm(yes: bool, preview: Callable[[], str], question: str) -> Channel | None:
    """Return how the person agreed, or None if there is nobody to ask. A refusal raises."""
    if yes:
        return "flag"
    if not can_ask():
        return None
    if not ask(preview(), question):
        raise RefusedError("declined", "Nothing was done.")
    return "terminal"
