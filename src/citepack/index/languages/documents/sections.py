"""What Markdown and reStructuredText have in common: sections, and links to other files."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from citepack.index.languages.chunking import Chunker
from citepack.index.languages.outline import Chunk, Import

_MAX_TITLE_CHARS = 200
_ABSOLUTE = re.compile(r"[A-Za-z][\w+.-]*:|//")


class Heading(NamedTuple):
    line: int
    level: int
    title: str


def sections(chunker: Chunker, headings: Iterable[Heading]) -> list[Chunk]:
    """A chunk from each heading to the next."""
    start, title = 1, ""
    for line, _, following in [*headings, Heading(len(chunker.lines) + 1, 0, "")]:
        chunker.add(start, line - 1, title[:_MAX_TITLE_CHARS], "section" if title else "lines")
        start, title = line, following
    return chunker.chunks


def numbered(text: str, matches: Iterable[re.Match[str]]) -> Iterator[tuple[int, re.Match[str]]]:
    """Each match with the line on which it starts."""
    line, offset = 1, 0
    for match in matches:
        line += text.count("\n", offset, match.start())
        offset = match.start()
        yield line, match


def relative_link(url: str, line: int) -> Iterator[Import]:
    """The file that a URL names, unless it is on another site or is this very page."""
    path = url.partition("#")[0].partition("?")[0].strip()
    if path and not _ABSOLUTE.match(path):
        yield Import(path, (), line, "link")
