"""`citepack search`: list the definitions and sections that match a query."""

import click

from citepack.cli.free_text_command import FreeTextCommand
from citepack.cli.options import current_project, read_words
from citepack.cli.output import emit
from citepack.context.search import Hit
from citepack.core.text import one_line
from citepack.operations.evidence.pack import SearchRequest, search

_LINE_CHARS = 160


@click.command("search", cls=FreeTextCommand)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", "-n", default=10, show_default=True, help="The most hits to list.")
def command(query: tuple[str, ...], limit: int) -> None:
    """List the definitions and sections that match.

    QUERY is plain words, with no operators; `-` reads it from standard input.
    """
    found = search(current_project(), SearchRequest(read_words(query), limit))
    emit(found, lambda _: "\n".join(map(_describe, found.hits)) or "Nothing matches.")


def _describe(hit: Hit) -> str:
    line = hit.text.split("\n")[hit.match_line - hit.start_line].strip()
    line = f"{line[:_LINE_CHARS]} ..." if len(line) > _LINE_CHARS else line
    encoding = f"(read as {hit.encoding})" if hit.encoding else None
    heading = "  ".join(filter(None, [str(hit.span), hit.symbol, hit.chunk_id, encoding]))
    return f"{one_line(heading)}\n{hit.match_line:>7}  {line}"
