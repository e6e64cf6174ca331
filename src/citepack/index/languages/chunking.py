"""Splits a file into chunks along its definitions."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING
from zlib import crc32

from msgspec import Struct

from citepack.index.languages.outline import Chunk

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_LINES = 80
MAX_CHARS = 4000
_MIN_PART_LINES = 25
_MIN_SCRAP_LINES = 5
_MAX_MINOR_LINES = 5
_MAX_FIELD_LINES = 15
_MAX_JOINED_HEAD_LINES = 2
# Lines that say nothing alone join the chunk above or below.
_CLOSING = re.compile(r"\s*(?:[\])};,(]*\s*(?://.*|/\*.*)?|end|#\s*endif.*|\?>)")
_OPENING = re.compile(
    r"\s*(?:(?:else|try|private|protected|public):?|class << self|#\s*(?:else|if).*"
    r"|(?:namespace|companion object|declare global)[\w: ]*\{|(?:type|const|var) \()"
)

Seams = Callable[[int, int], dict[int, int]]
"""Within a range, the lines on which a part may start, each with a rank: higher is better."""


class NamedRange(Struct, gc=False):
    """A definition while its file is being outlined."""

    name: str
    """Empty for a block that only contains definitions, such as a callback."""
    kind: str
    signature_start: int
    signature_end: int
    body: "Node | None" = None
    """Where inner definitions are. A function's are looked for only when it is long or open."""
    is_minor: bool = False
    """A constant or a bare declaration, which shares a chunk with its neighbours when short."""
    is_open: bool = False
    qualifies: bool = True
    """Whether inner definitions take this name before their own."""
    defines: bool = True
    """False for a block that adds to something defined elsewhere, such as Rust's `impl`."""
    keeps_head: bool = True
    """False when a short head, such as `impl A for B {`, joins the first definition inside."""
    start: int = 0
    end: int = 0
    """A rule sets these where a definition reaches beyond its node."""
    inner: Sequence["NamedRange"] = ()


class Chunker:
    """Collects a file's chunks from top to bottom."""

    def __init__(self, text: str, seams: Seams | None = None, stretch: int = 1) -> None:
        """A range without seams, such as a fence, stays whole up to `stretch` times the limit."""
        self.lines = text.split("\n")
        self.chunks: list[Chunk] = []
        self._chars = [0, *accumulate(map(len, self.lines))]
        self._seams = seams
        self._stretch = stretch

    def fits(self, start: int, end: int, stretch: int = 1) -> bool:
        chars = self._chars[end] - self._chars[start - 1] + end - start
        return end - start < MAX_LINES * stretch and chars <= MAX_CHARS * stretch

    def add(self, start: int, end: int, symbol: str = "", kind: str = "lines") -> None:
        """Add these lines, without the blank ones at either end, in parts if they are many."""
        start, end = self._trimmed(start, end)
        if start > end:
            return
        if self.fits(start, end):
            self.chunks.append(Chunk(start, end, symbol, kind))
            return
        for first, last in self._parts(start, end, self._seams or self._paragraphs, self._stretch):
            first, last = self._trimmed(first, last)
            if first <= last:
                self.chunks.append(Chunk(first, last, symbol, kind))

    def add_spans(
        self,
        spans: Iterable[NamedRange],
        start: int,
        end: int,
        symbol: str = "",
        kind: str = "lines",
    ) -> None:
        """Add each definition, and the lines between them under the symbol that owns them all."""
        minor: list[NamedRange] = []
        # A member on its owner's first line can't have a chunk of its own.
        taken = start if symbol else 0
        for span in spans:
            if span.end <= taken or (span.start <= taken and start == taken):
                continue
            limit = _MAX_FIELD_LINES if symbol and span.kind == "constant" else _MAX_MINOR_LINES
            if span.is_minor and span.end - span.start < limit:
                minor.append(span)
                continue
            first = max(span.start, start)
            if first > start:
                first = self._add_gap(start, first - 1, symbol, kind, minor, is_last=False)
            if span.inner:
                self._add_owner(span, first)
            else:
                self.add(first, span.end, span.name, span.kind)
            taken, start, minor = span.end, span.end + 1, []
        self._add_gap(start, end, symbol, kind, minor, is_last=True)

    def _add_owner(self, owner: NamedRange, start: int) -> None:
        head = len(self.chunks)
        self.add_spans(owner.inner, start, owner.end, owner.name, owner.kind)
        if owner.keeps_head or len(self.chunks) < head + 2:
            return
        above, below = self.chunks[head : head + 2]
        is_short = above.end_line - above.start_line < _MAX_JOINED_HEAD_LINES
        if is_short and above.symbol == owner.name and self.fits(start, below.end_line):
            self.chunks[head : head + 2] = [Chunk(start, below.end_line, below.symbol, below.kind)]

    def _add_gap(
        self,
        start: int,
        end: int,
        symbol: str,
        kind: str,
        minor: list[NamedRange],
        *,
        is_last: bool,
    ) -> int:
        """Add the lines between two definitions. Returns the line on which the next one starts."""
        following = end + 1
        start, end = self._trimmed(start, end)
        if start > end:
            return following
        lines = self.lines[start - 1 : end]
        if self.chunks and all(map(_CLOSING.fullmatch, lines)):
            above = self.chunks[-1]
            if end - start < _MIN_SCRAP_LINES and self.fits(above.start_line, end):
                self.chunks[-1] = Chunk(above.start_line, end, above.symbol, above.kind)
                return following
        if start == end and not is_last and _OPENING.fullmatch(lines[0]):
            return start
        if len(minor) == 1 and (minor[0].start, minor[0].end) == (start, end):
            symbol, kind = minor[0].name, minor[0].kind
        self.add(start, end, symbol, kind)
        return following

    def _trimmed(self, start: int, end: int) -> tuple[int, int]:
        lines = self.lines
        while start <= end and not lines[start - 1].strip():
            start += 1
        while start < end and not lines[end - 1].strip():
            end -= 1
        return start, end

    def _parts(
        self, start: int, end: int, find: Seams, stretch: int = 1
    ) -> Iterator[tuple[int, int]]:
        """Cut a range at its best seam, and each half likewise, until the parts fit.

        Among equal seams the text decides, not the position, so an edit moves only the cuts
        next to it, and the other chunks keep their ids.
        """
        ranks = find(start + 1, end)
        seams = sorted(ranks)
        # Two lines are hashed, since the first is often boilerplate.
        scores = [
            ranks[line] << 32 | crc32(ascii(self.lines[line - 1 : line + 1]).encode())
            for line in seams
        ]
        pending = [(start, end)]
        while pending:
            start, end = pending.pop()
            if start == end or self.fits(start, end):
                yield start, end
            elif cut := _cut(start, end, seams, scores):
                pending += (cut, end), (start, cut - 1)
            elif self.fits(start, end, stretch) or find == self._every_line:
                yield start, end
            else:
                finer = self._every_line if find == self._paragraphs else self._paragraphs
                yield from self._parts(start, end, finer)

    def _paragraphs(self, low: int, high: int) -> dict[int, int]:
        """The lines that follow a blank one, the least indented first."""
        lines = self.lines
        return {
            number: len(line.lstrip()) - len(line)
            for number, above in enumerate(lines[low - 2 : high - 1], low)
            if not above and (line := lines[number - 1])
        }

    def _every_line(self, low: int, high: int) -> dict[int, int]:
        return {
            number: -1000 if text[:1] in ")]}" else len(text) - len(line)
            for number, line in enumerate(self.lines[low - 1 : high], low)
            for text in [line.lstrip()]
        }


def _cut(start: int, end: int, seams: list[int], scores: list[int]) -> int | None:
    count = end - start + 1
    margin = _MIN_PART_LINES if count > MAX_LINES else max(1, count // 3)
    for least in margin, min(margin, _MIN_SCRAP_LINES):
        low, high = bisect_left(seams, start + least), bisect_right(seams, end + 1 - least)
        if low >= high:
            continue
        if least < margin:
            return max(seams[low:high], key=lambda line: min(line - start, end - line))
        # Where the text repeats, the first of many equal seams would make the work quadratic.
        middle = (low + high) // 2
        left, right = max(scores[low : middle + 1]), max(scores[middle:high])
        return seams[scores.index(max(left, right), low if left > right else middle, high)]
    return None
