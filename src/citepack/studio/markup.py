"""Code, diffs and Markdown as HTML. This is the only place where the studio writes any.

Every piece of outside text passes through `_escaped` or markdown-it's own escaping.
"""

import re
from collections.abc import Container, Iterator, Sequence
from functools import cache, lru_cache
from html import escape
from itertools import takewhile, zip_longest

from markdown_it import MarkdownIt
from pygments import lexers, token
from pygments.lexer import Lexer
from pygments.util import ClassNotFound

from citepack.core.text import printable, well_formed
from citepack.studio.diffs import DiffHunk, Line

Pieces = list[tuple[str, str]]
"""One line, as runs of a CSS class and its text."""

# Colouring happens on the event loop, and some lexers are slow on long input.
_MAX_COLOURED = 40_000
_LONGEST_COLOURED_LINE = 500
_CLASSES = (
    (token.Comment, "t-comment"),
    (token.String.Doc, "t-comment"),
    (token.String, "t-string"),
    (token.Number, "t-number"),
    (token.Keyword, "t-keyword"),
    (token.Operator.Word, "t-keyword"),
    (token.Name.Function, "t-name"),
    (token.Name.Class, "t-name"),
    (token.Name.Tag, "t-name"),
    (token.Name.Decorator, "t-number"),
    (token.Generic.Heading, "t-name"),
    (token.Generic.Subheading, "t-name"),
)


def code_html(words: str, path: str, start_line: int | None, marked: Container[int] = ()) -> str:
    rows = []
    for number, pieces in enumerate(_coloured(words.split("\n"), path), start_line or 1):
        gutter = f'<td class="number" data-n="{number}"></td>' if start_line else ""
        opening = '<tr class="marked">' if number in marked else "<tr>"
        rows.append(f'{opening}{gutter}<td class="source">{_line_html(pieces)}</td></tr>')
    return f'<table class="code" role="presentation"><tbody>{"".join(rows)}</tbody></table>'


def diff_html(hunks: Sequence[DiffHunk], path: str) -> str:
    lines = [line for hunk in hunks for line in hunk.lines]
    one_sided = {line.sign for line in lines} in ({"+"}, {"-"})
    rows = []
    for number, hunk in enumerate(hunks):
        if number:
            rows.append('<div class="gap">⋯</div>')
        rows += _hunk_rows(hunk, path)
    return f'<div class="diff{" one-sided" if one_sided else ""}">{"".join(rows)}</div>'


def markdown_html(words: str) -> str:
    return str(_markdown().render(printable(well_formed(words).replace("\r\n", "\n"))))


@cache
def _markdown() -> MarkdownIt:
    """Make a parser with no HTML, links or images, which could leak the project's text."""

    def fence(words: str, language: str, _attributes: str) -> str:
        lines = _coloured(words.removesuffix("\n").split("\n"), language, is_name=True)
        return "\n".join(map(_line_html, lines))

    parser = MarkdownIt("commonmark", {"html": False, "highlight": fence}).enable("table")
    return parser.disable(["link", "image", "autolink", "reference"])


def _hunk_rows(hunk: DiffHunk, path: str) -> Iterator[str]:
    old, new = ([line for line in hunk.lines if line.sign != other] for other in "+-")
    left, right = (
        dict(zip(side, _coloured([line.text for line in side], path), strict=True))
        for side in (old, new)
    )
    for removed, added, context in _blocks(hunk.lines):
        pairs = list(zip_longest(removed, added))
        if pairs:
            before = (_cell(a, left, "old", b) for a, b in pairs)
            after = (_cell(b, right, "new", a) for a, b in pairs)
            # Side by side the two halves share rows; on a narrow screen one follows the other.
            yield f'<div class="change" style="--rows:{len(pairs)}">'
            yield from (*before, *after, "</div>")
        if context:
            both = _cell(context, left, "old", None) + _cell(context, right, "new", None)
            yield f'<div class="same">{both}</div>'


def _blocks(lines: Sequence[Line]) -> Iterator[tuple[list[Line], list[Line], Line | None]]:
    """Each run of changed lines, with the unchanged line that ends it."""
    removed: list[Line] = []
    added: list[Line] = []
    for line in lines:
        if line.sign == " ":
            yield removed, added, line
            removed, added = [], []
        else:
            (removed if line.sign == "-" else added).append(line)
    yield removed, added, None


def _cell(line: Line | None, colours: dict[Line, Pieces], side: str, other: Line | None) -> str:
    if line is None:
        return f'<div class="cell {side} blank"></div>'
    pieces = _emphasised(colours[line], other.text) if other else colours[line]
    number = line.old_number if side == "old" else line.new_number
    spaced = line.text.expandtabs(4)
    indent = len(spaced) - len(spaced.lstrip(" "))
    tag = {"-": "del", "+": "ins"}.get(line.sign, "span")
    note = '<span class="no-newline">no newline at the end</span>' if line.lacks_newline else ""
    return (
        f'<div class="cell {side}"><span class="number" data-n="{number}"></span>'
        f'<{tag} class="source" style="--indent:{indent}ch">'
        f"{_line_html(pieces)}{note}</{tag}></div>"
    )


def _emphasised(pieces: Pieces, other: str) -> Pieces:
    """Mark the words in which a line differs from its counterpart, if most of it is the same."""
    own, theirs = (re.findall(r"\w+|\W", t) for t in ("".join(w for _, w in pieces), other))
    head = _shared_start(own, theirs)
    tail = _shared_start(own[len(head) :][::-1], theirs[len(head) :][::-1])
    whole = "".join(own)
    start, end = len("".join(head)), len(whole) - len("".join(tail))
    if 3 * len((whole[:start] + whole[end:]).strip()) < len(whole.strip()):
        return pieces
    cut, at = [], 0
    for name, words in pieces:
        first, last = (min(max(edge - at, 0), len(words)) for edge in (start, end))
        cut += [(name, words[:first]), (f"{name} differs", words[first:last]), (name, words[last:])]
        at += len(words)
    return cut


def _shared_start(first: list[str], second: list[str]) -> list[str]:
    pairs = zip(first, second, strict=False)
    return [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]


def _coloured(lines: Sequence[str], path: str, *, is_name: bool = False) -> list[Pieces]:
    plain: list[Pieces] = [[("", line)] for line in lines]
    source = "\n".join(lines) + "\n"
    lexer = _lexer(path if is_name else path.rpartition("/")[2], is_name)
    too_long = max(map(len, lines), default=0) > _LONGEST_COLOURED_LINE
    if lexer is None or too_long or len(source) > _MAX_COLOURED:
        return plain
    coloured: list[Pieces] = [[]]
    for _, kind, words in lexer.get_tokens_unprocessed(source):
        name = next((name for parent, name in _CLASSES if kind[: len(parent)] == parent), "")
        first, *rest = words.split("\n")
        coloured[-1].append((name, first))
        coloured += [[(name, part)] for part in rest]
    del coloured[len(lines) :]
    # What a person approves must be the text itself, whatever a lexer made of it.
    faithful = ["".join(words for _, words in line) for line in coloured] == list(lines)
    return coloured if faithful else plain


@lru_cache(maxsize=256)
def _lexer(name: str, is_name: bool) -> Lexer | None:
    try:
        return lexers.get_lexer_by_name(name) if is_name else lexers.get_lexer_for_filename(name)
    except ClassNotFound:
        return None


def _line_html(pieces: Pieces) -> str:
    return "".join(
        f'<span class="{name}">{_escaped(words)}</span>' if name else _escaped(words)
        for name, words in pieces
        if words
    )


def _escaped(words: str) -> str:
    return escape(printable(well_formed(words)))
