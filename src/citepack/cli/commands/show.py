"""`citepack show`: print source lines with their citation."""

import click

from citepack.cli.options import current_project, read_words
from citepack.cli.output import emit
from citepack.context.render import render_excerpt
from citepack.operations.evidence.show import ShowRequest, show


@click.command("show")
@click.argument("target")
def command(target: str) -> None:
    """Print a chunk or some lines, with their citation.

    TARGET is a chunk id, PATH:START-END, PATH:LINE, PATH or a definition's name; `-` reads it
    from standard input.
    """
    request = ShowRequest(read_words([target]).strip())
    emit(show(current_project(), request), lambda found: render_excerpt(found).lstrip())
