"""`citepack outline`: print what is in a file, a folder or the project."""

import click

from citepack.cli.options import current_project, from_here
from citepack.cli.output import emit
from citepack.context.outline.render import render_outline
from citepack.operations.evidence.outline import OutlineRequest, outline


@click.command("outline")
@click.argument("path", default="")
@click.option("--budget", type=int, help="The most characters to print: 8,000 for a folder.")
def command(path: str, budget: int | None) -> None:
    """Describe a file, a folder or the whole project.

    For a file it lists the definitions, headings or keys, with their lines. For a folder or the
    project it lists the parts, entry points, most used definitions and commands.
    """
    project = current_project()
    emit(outline(project, OutlineRequest(from_here(project, path), budget)), render_outline)
