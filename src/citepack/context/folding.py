"""Finds the lines of a chunk that aren't worth their characters: long comments, and imports."""

import re
from collections.abc import Iterator

from citepack.core.types import Span
from citepack.index.languages.registry import language_of

LONG_COMMENT_CHARS = 400
# Each starts with the line break before it, which a search finds much faster than `^`.
_COMMENT = (
    r'\n[ \t]*+(?:[rRuU]?("""|\'\'\')(?>(?s:.*?)\1)[ \t]*(?=\n)|/\*(?>(?s:.*?)\*/)[ \t]*(?=\n)'
    r"|(?://|#(?![\[!\w])).*(?:\n[ \t]*+(?://|#(?![\[!\w])).*)*+)"
)
_IMPORTS = (
    r"(?:\n++(?:import|from|(?:pub )?use|using|#include|(?:const|var) .*\brequire)\b"
    r"[^\n({]*+(?:\([^)]*\)|\{[^}]*\})?.*)++"
)


def without_imports(lines: list[str], span: Span, most_chars: int) -> list[Span]:
    """Split a span around each run of imports that is longer than `most_chars`."""
    return _around(lines, span, _runs(lines, span, _IMPORTS, most_chars))


def without_long_comments(lines: list[str], span: Span, owner_start: int) -> list[Span]:
    """Split a span around its long comments and docstrings. Each keeps its opening words.

    `owner_start` is the first line of its definition, since a span may begin inside a comment.
    """
    whole = Span(span.path, min(owner_start, span.start_line), span.end_line)
    folds = []
    for first, last in _runs(lines, whole, _COMMENT, LONG_COMMENT_CHARS):
        opening = first + (not re.search(r"\w\w", lines[first - 1]))
        folds.append((first if first == 1 else opening + 1, last))  # a licence keeps none
    return _around(lines, span, iter(folds))


def _runs(lines: list[str], span: Span, pattern: str, most: int) -> Iterator[tuple[int, int]]:
    language = language_of(span.path)
    if not (language and language.is_code):
        return
    text = "\n".join(["", *lines[span.start_line - 1 : span.end_line], ""])
    for match in re.finditer(pattern, text) if len(text) > most else ():
        if len(match[0]) > most:
            first = span.start_line + text.count("\n", 0, match.start())
            yield first, first + match[0].count("\n") - 1


def _around(lines: list[str], span: Span, folds: Iterator[tuple[int, int]]) -> list[Span]:
    parts, start = [], span.start_line
    for first, last in (*folds, (span.end_line + 1, span.end_line)):
        between = range(start, first)
        if top := next((n for n in between if lines[n - 1].strip()), None):
            bottom = next(n for n in reversed(between) if lines[n - 1].strip())
            parts.append(Span(span.path, top, bottom))
        start = max(start, last + 1)
    return parts
