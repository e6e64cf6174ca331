"""Jupyter notebooks: the lines of the raw file that contain each cell's source."""

import re
from collections.abc import Iterator

import msgspec

from citepack.index.languages.chunking import Chunker
from citepack.index.languages.documents.sections import numbered
from citepack.index.languages.outline import Outline

# Strings, keys and brackets are all it takes to follow the nesting, also in a broken file.
_TOKEN = re.compile(r'("(?:[^"\\\n]++|\\.)*+"?)(\s*+:)?|[\[\]{}]')
_CELL_KEYS = (
    ['"cells"', '"source"'],
    ['"worksheets"', '"cells"', '"source"'],
    ['"worksheets"', '"cells"', '"input"'],
)
_HEADING = re.compile(r'"#{1,6} +((?:[^"\\]|\\[^n])++)')
_MAX_LINE_STRETCH = 10
_KIND = '"cell_type"'


def outline(text: str) -> Outline | None:
    """Make a chunk of each cell's source. None when the text has no cells."""
    if '"cells"' not in text:
        return None
    chunker = Chunker(text)
    taken, title = 0, ""
    for start, end, heading in _sources(text):
        title = heading or title
        if start == end and not chunker.fits(start, end, _MAX_LINE_STRETCH):
            continue  # this line contains the output too
        # Cells that share a line, as in a notebook saved without line breaks, share a chunk.
        chunker.add(max(start, taken + 1), end, title, "cell")
        taken = max(taken, end)
    return Outline([], chunker.chunks, [])


def _sources(text: str) -> Iterator[tuple[int, int, str]]:
    """The first and last line of each cell's source, and the heading that it opens with."""
    parents: list[str] = []
    key, is_markdown = "", False
    start, end, heading = 0, 0, ""
    for line, token in numbered(text, _TOKEN.finditer(text)):
        if token[1] and not token[2]:
            if key == _KIND:
                is_markdown = token[1] == '"markdown"'
            elif len(parents) < 8 and [*filter(None, [*parents, key])] in _CELL_KEYS:
                if not start and is_markdown and (match := _HEADING.match(token[1])):
                    heading = _unescaped(match[1])
                start, end = start or line, line
            key = ""
            continue
        if start:
            yield start, end, heading
            start, heading = 0, ""
        if token[0] in "[{":
            parents.append(key)
        elif not token[1] and parents:
            parents.pop()
        key = token[1] or ""
    if start:
        yield start, end, heading


def _unescaped(literal: str) -> str:
    try:
        return msgspec.json.decode(f'"{literal}"', type=str).strip()[:200]
    except msgspec.DecodeError:
        return ""
