"""One version of a file: its lines, definitions and scopes, as anchoring needs them.

The parsers are imported on use: a warm pack has its notes' freshness cached, and needs none.
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from citepack.core.identity import sha256_hex
from citepack.core.text import split_lines
from citepack.index.languages.outline import Definition, ParseLimitError
from citepack.index.languages.registry import DATA_FORMATS, language_of
from citepack.index.languages.scopes.model import LineState
from citepack.index.languages.tokens import has_free_layout
from citepack.knowledge.fact import ScopeKey
from citepack.repo.redaction import REDACTED, redact

if TYPE_CHECKING:
    from citepack.index.languages.scopes.lookup import FileScopes
    from citepack.index.languages.tokens.statements import LogicalLine

NEIGHBOUR_CHARS = 120
_MAX_LINES_COMPARED = 1_000_000
_NAMED_KINDS = ("definition", "key", "item", "section")
_DECORATORS = ("@", "#[", "[")

Range = tuple[int, int]
"""A first and a last line. An empty one ends before it starts."""


def _hash(parts: Iterable[str]) -> str:
    return sha256_hex("\n".join(parts).encode())[:16]


class SourceVersion:
    def __init__(self, path: str, lines: list[str]) -> None:
        self.path = path
        self.lines = lines
        self.stalls_parser = False

    @cached_property
    def definitions(self) -> list[Definition]:
        from citepack.index.languages.parsing import outline

        try:
            return outline(self.path, "\n".join(self.lines) + "\n").definitions
        except ParseLimitError:
            self.stalls_parser = True
            return []

    @cached_property
    def scopes(self) -> "FileScopes":
        from citepack.index.languages.scopes.lookup import FileScopes

        definitions = self.definitions
        with suppress(ParseLimitError):
            if not self.stalls_parser:
                return FileScopes(self.path, self.lines, definitions)
        self.stalls_parser = True
        return FileScopes("", self.lines, [])

    @cached_property
    def logical_lines(self) -> "list[LogicalLine] | None":
        if not has_free_layout(self.path):
            return None
        from citepack.index.languages.tokens.statements import tokenize  # loads a parser

        return tokenize(self.path, "\n".join(self.lines) + "\n")

    def scope_key(self, start: int, end: int) -> ScopeKey:
        """Identify what contains a span. Between its ends, its own text decides."""
        chains = [self.scopes.at(line) for line in self.live_ends(start, end)]
        signatures, ambiguous = [], []
        for index, scope in enumerate(dict.fromkeys(chains[0] + chains[1])):
            rank = self.scopes.rank(scope)
            signatures.append(_hash([scope.signature, f"{rank.position} of {rank.equals}"])[:8])
            # Two loops or comments in a row aren't overloads. Equal lines in them are copies.
            if rank.namesakes > 1 and (scope.signature or scope.kind in _NAMED_KINDS):
                ambiguous.append(index)
        names = (f"{scope.kind} {scope.name}" for chain in chains for scope in chain)
        return ScopeKey(_hash(names), " ".join(signatures), ambiguous, self.state(start, end))

    def live_ends(self, start: int, end: int) -> Range:
        """The span without the comments at its ends, unless it is all comments."""
        start, end = self.trimmed(start, end)
        live = [
            line
            for line in range(start, end + 1)
            if self.stripped[line - 1] and self.scopes.state(line) != "comment"
        ]
        return (live[0], live[-1]) if live else (min(start, end), end)

    def state(self, start: int, end: int) -> LineState:
        return self.scopes.state(self.live_ends(start, end)[0])

    def label(self, start: int, end: int) -> str:
        """The definition, key path or heading path that contains a span, redacted."""
        if enclosing := self.enclosing(start, end):
            return redact(enclosing.name)
        return "" if self.definitions else redact(self.scopes.label(*self.live_ends(start, end)))

    @cached_property
    def redacted(self) -> list[str]:
        return split_lines(redact("\n".join(self.lines) + "\n", self.path))

    @cached_property
    def stripped(self) -> list[str]:
        return [line.strip()[:NEIGHBOUR_CHARS] for line in self.lines]

    @cached_property
    def checksums(self) -> set[int]:
        return {zlib.crc32(line.encode()) for line in set(self.stripped) if line}

    def named(self, name: str) -> list[Definition]:
        return [found for found in self.definitions if found.name == name] if name else []

    def ranges_of(self, label: str) -> list[Range]:
        """The lines of each definition, key or section that has this label."""
        found = self.named(label) or (self.scopes.labelled(label) if label else [])
        return [(one.start_line, one.end_line) for one in found]

    @property
    def is_data(self) -> bool:
        language = language_of(self.path)
        return language is not None and language.name in (*DATA_FORMATS, "ini")

    def text(self, start: int, end: int) -> str:
        return "\n".join(self.lines[start - 1 : end])

    def trimmed(self, start: int, end: int) -> Range:
        """Drop the blank lines at a span's ends."""
        while start <= end and not self.stripped[start - 1]:
            start += 1
        while start <= end and not self.stripped[end - 1]:
            end -= 1
        return start, end

    def neighbours(self, start: int, end: int) -> tuple[str | None, str | None]:
        above = (self.stripped[index] for index in range(start - 2, -1, -1))
        below = (self.stripped[index] for index in range(end, len(self.lines)))
        return next(filter(None, above), None), next(filter(None, below), None)

    def copies(self, lines: Sequence[str], sha256: str) -> list[Range]:
        """Every run of lines with this hash. `lines` is their text, perhaps redacted."""
        size, (_, offset) = len(lines), self._rarest(lines)
        return [
            (index + 1, index + size)
            for index in range(0 if self.is_too_repetitive(lines) else len(self.lines) - size + 1)
            if (offset is None or self.lines[index + offset] == lines[offset])
            and sha256_hex(self.text(index + 1, index + size).encode()) == sha256
        ]

    def is_too_repetitive(self, lines: Sequence[str]) -> bool:
        """Whether these lines could occur in too many places to compare them all, as in data."""
        return self._rarest(lines)[0] * len(lines) > _MAX_LINES_COMPARED

    def _rarest(self, lines: Sequence[str]) -> tuple[int, int | None]:
        """How often the rarest of those lines occurs here, and which it is."""
        counts = self._counts
        clear = ((counts[line], n) for n, line in enumerate(lines) if REDACTED not in line)
        return min(clear, default=(len(self.lines), None))

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(self.lines)

    def enclosing(self, start: int, end: int) -> Definition | None:
        start, end = self.trimmed(start, end)
        around = (d for d in self.definitions if d.start_line <= start and end <= d.end_line)
        return min(around, key=lambda d: (d.end_line - d.start_line, -len(d.name)), default=None)

    def edges(self, start: int, end: int) -> tuple[str, str]:
        """The outermost definitions that the span opens, decorators and all, and closes."""
        start, end = self.trimmed(start, end)
        begun = [d for d in self.definitions if start <= d.signature_end <= end]
        begun.sort(key=lambda d: (d.start_line - d.end_line, len(d.name)))
        opened = (
            d
            for d in begun
            if d.start_line <= start <= d.signature_start
            and not any(
                s.startswith(_DECORATORS) for s in self.stripped[d.start_line - 1 : start - 1]
            )
        )
        closed = (d for d in begun if self.trimmed(d.start_line, d.end_line)[1] == end)
        return next((d.name for d in opened), ""), next((d.name for d in closed), "")

    def block(self, start: int, end: int) -> Range:
        """The span with what indentation says belongs to it: deeper lines, and decorators.

        This serves where no definition is known: nested functions, YAML, other languages.
        """
        first, _ = self.trimmed(start, end)
        depth = self.indent(first)
        for number in range(end + 1, len(self.lines) + 1):
            if self.stripped[number - 1]:
                if self.indent(number) <= depth:
                    break
                end = number
        for number in range(first - 1, 0, -1):
            line = self.stripped[number - 1]
            if line.startswith("@") and self.indent(number) == depth:
                start = min(start, number)
            elif not line or (self.indent(number) <= depth and not line.startswith((")", "#"))):
                break
        return start, end

    def indent(self, number: int) -> int:
        line = self.lines[number - 1]
        return len(line) - len(line.lstrip())
