"""`citepack search`: list the definitions, sections or lines that match a query."""

import click

from citepack.cli.free_text_command import FreeTextCommand
from citepack.cli.options import current_project, from_here, in_option, read_words
from citepack.cli.output import emit
from citepack.context.search import Hit
from citepack.core.text import clip_around, one_line
from citepack.operations.evidence.search import (
    LINE_CHARS,
    SearchRequest,
    SearchResult,
    lines_text,
    search,
)


@click.command("search", cls=FreeTextCommand)
@click.argument("query", nargs=-1, required=True)
@click.option("--exact", is_flag=True, help="List the lines with this very text.")
@click.option("--regex", is_flag=True, help="List the lines that match this regular expression.")
@in_option
@click.option(
    "--limit", "-n", type=int, help="The most to list: 10 hits, or 50 lines (0 for all lines)."
)
def command(
    query: tuple[str, ...], exact: bool, regex: bool, paths: tuple[str, ...], limit: int | None
) -> None:
    """List the definitions, sections or lines that match.

    QUERY is plain words, with no operators, unless you give --exact or --regex. `-` reads it from
    standard input.
    """
    words = read_words(query)
    if query == ("-",) and (exact or regex):
        words = words.rstrip("\r\n")
    project = current_project()
    within = [from_here(project, path) for path in paths]
    found = search(project, SearchRequest(words, limit, exact, regex, within))
    emit(found, lines_text if exact or regex else _hits_text)


def _hits_text(found: SearchResult) -> str:
    hits = "\n".join(map(_describe, found.hits)) or "Nothing matches."
    return "\n".join([hits, *found.notes])


def _describe(hit: Hit) -> str:
    line = clip_around(hit.text.split("\n")[hit.match_line - hit.start_line], 0, LINE_CHARS)
    encoding = f"(read as {hit.encoding})" if hit.encoding else None
    heading = "  ".join(filter(None, [str(hit.span), hit.symbol, hit.chunk_id, encoding]))
    return f"{one_line(heading)}\n{hit.match_line:>7}  {line}"
