"""Finds what a diff's reviewer needs: the changed definitions, their unchanged users and tests.

Places are always of the files on disk. Where a diff isn't applied, those are its old side.
"""

from collections.abc import Iterator
from itertools import zip_longest

from msgspec import Struct

from citepack.context.evidence import Citer
from citepack.context.uses import in_reading_order
from citepack.core.markdown import code
from citepack.core.types import Omission, Span
from citepack.index.diff.change import Change
from citepack.index.diff.changed_symbols import SymbolChange
from citepack.index.diff.nearest_tests import nearest_tests
from citepack.index.graph.graph import CodeGraph
from citepack.index.kinds import READING_ORDER
from citepack.index.symbols.model import TYPE_KINDS, Node, Reference
from citepack.index.symbols.words import word_pattern

_HOW = {"signature": "its signature changed", "body": "changed"}
_MAX_SEARCHES = 25
_USERS_SHOWN, _TESTS_SHOWN = 4, 2  # of each definition whose callers needn't change
_MAX_GUESSES = 5
_INDIRECT_TESTS = 3


class Part(Struct, frozen=True):
    """Something that a reviewer reads."""

    span: Span
    symbol: str
    reason: str
    lines: tuple[int, ...] = ()
    """The lines that matter most, should all of it not fit."""


class Review(Struct, frozen=True):
    definitions: list[Part]
    users: list[Part]
    """With the tests, best first."""
    further: list[Part]
    """Listed and not shown: other changed lines, more users, and tests that are farther off."""
    is_applied: bool
    unsearched: int
    """How many changed definitions' users weren't all looked for."""
    guesses: int
    """How many possible uses of common names were left out."""
    unexamined: list[Omission]


class Reviewer:
    def __init__(self, change: Change, citer: Citer) -> None:
        self._change, self._citer, self._files = change, citer, citer.snapshot.files
        sides = (change.after, change.before, CodeGraph(citer.snapshot))
        self._graph = next(side for side in sides if side.sources.snapshot is citer.snapshot)
        self._unsearched = self._guesses = 0

    def review(self) -> Review:
        changed = sorted(self._change.symbols, key=self._importance)
        definitions = [part for one in changed if (part := self._definition(one))]
        shown, further = self._users_of(changed, definitions)
        others = list(self._other_changes(definitions))
        return Review(
            definitions,
            shown,
            [*others, *self._indirect_tests([*definitions, *shown, *further]), *further],
            all(map(self._is_applied, self._change.files)),
            self._unsearched,
            self._guesses,
            self._change.unexamined,
        )

    def _importance(self, change: SymbolChange) -> tuple[int, bool]:
        entry = self._files.get(change.node.path)
        return READING_ORDER.index(entry.kind) if entry else 0, change.change in ("body", "added")

    def _is_applied(self, path: str) -> bool:
        after = self._change.after.sources.snapshot
        if after is self._citer.snapshot or path not in self._files or path not in after.files:
            return (path in self._files) == (path in after.files)
        return after.read(path).text == self._citer.snapshot.read(path).text

    def _on_disk(self, change: SymbolChange) -> Node | None:
        node = change.new if self._is_applied(change.node.path) else change.old
        return node if node and node.path in self._files else None

    def _changed_lines(self, path: str) -> list[int]:
        """The lines of the file on disk that its other version lacks."""
        edited = self._change.files[path]
        is_applied = self._is_applied(path)
        own, other = (edited.new, edited.old) if is_applied else (edited.old, edited.new)
        known = set((other or "").split("\n"))
        lines = enumerate((own or "").split("\n"), 1)
        return [number for number, line in lines if line.strip() and line not in known]

    def _definition(self, change: SymbolChange) -> Part | None:
        if not (node := self._on_disk(change)):
            return None
        span = Span(node.path, *self._graph.symbols.extent(node))
        inside = (n for n in self._changed_lines(node.path) if _holds(span, node.path, n))
        reason = _HOW.get(change.change, change.change)
        if change.change == "renamed" and change.old and node is change.new:
            reason = f"renamed from {code(change.old.name)}"
        lines = tuple(inside) or (node.line,)
        return Part(span, node.symbol, reason, lines)

    def _users_of(
        self, changed: list[SymbolChange], definitions: list[Part]
    ) -> tuple[list[Part], list[Part]]:
        """The users to show, taking turns among the definitions, and the rest."""
        searched = [one for one in changed if one.node.kind != "module" and self._may_be_used(one)]
        self._unsearched += len(searched[_MAX_SEARCHES:])
        turns, further = [], []
        seen = {part.span for part in definitions}
        for change in searched[:_MAX_SEARCHES]:
            users: list[Part] = []
            tests: list[Part] = []
            for reference, reason in self._references(change):
                part = self._user(reference, reason)
                is_changed = any(
                    _holds(d.span, reference.path, reference.line) for d in definitions
                )
                if part.span not in seen and not is_changed:
                    seen.add(part.span)
                    (tests if self._files[reference.path].kind == "test" else users).append(part)
            most = _USERS_SHOWN if change.change in ("body", "added") else len(users)
            turns.append([*users[:1], *tests[:_TESTS_SHOWN], *users[1:most]])
            further += [*users[most:], *tests[_TESTS_SHOWN:]]
        return [part for turn in zip_longest(*turns) for part in turn if part], further

    def _may_be_used(self, change: SymbolChange) -> bool:
        """Whether anything may use it. A test that was added or edited has no callers."""
        entry = self._files.get(change.node.path)
        return not (entry and entry.kind == "test" and change.change in ("body", "added"))

    def _references(self, change: SymbolChange) -> Iterator[tuple[Reference, str]]:
        symbols, old = self._graph.symbols, change.old
        searches = []
        if old and change.is_gone and self._is_applied(old.path):
            found = symbols.references_to_missing(old.path, old.symbol)
            searches.append((found, old.name, "still "))
        if node := self._on_disk(change):
            searches.append((symbols.references([node]), node.name, ""))
        self._unsearched += any(found.unexamined for found, _, _ in searches)
        for found, name, still in searches:
            unwanted = ("mention",) if still else ("mention", "import")
            uses = [one for one in found.references if one.kind not in unwanted]
            sure = [one for one in uses if one.confidence == "resolved"]
            if len(uses) - len(sure) > _MAX_GUESSES:  # a name such as `get`
                self._guesses += len(uses) - len(sure)
                uses = sure
            for one in in_reading_order(self._graph, uses):
                verb = "overrides" if one.kind == "override" else "refers to"
                guess = "" if one.confidence == "resolved" else " (a guess)"
                yield one, f"{still}{verb} {code(name)}{guess}"

    def _user(self, reference: Reference, reason: str) -> Part:
        path, line = reference.path, reference.line
        holder = self._graph.sources.enclosing(path, line)
        is_inside = holder.symbol and holder.kind not in TYPE_KINDS
        first, last = self._graph.sources.extent(holder) if is_inside else (line, line)
        return Part(Span(path, first, last), holder.symbol, reason, (line,))

    def _other_changes(self, definitions: list[Part]) -> Iterator[Part]:
        """The chunks with changed lines that are in no changed definition."""
        for path in (path for path in self._change.files if path in self._files):
            lines = self._changed_lines(path)
            lines = [n for n in lines if not any(_holds(d.span, path, n) for d in definitions)]
            for chunk in self._citer.snapshot.chunks(path).chunks if lines else ():
                if inside := [n for n in lines if chunk.start_line <= n <= chunk.end_line]:
                    yield Part(Span(path, inside[0], inside[-1]), chunk.symbol, "changed")

    def _indirect_tests(self, known: list[Part]) -> Iterator[Part]:
        """In the nearest test files that no use led to, the chunk with most of the names."""
        paths = {part.span.path for part in known}
        if any(self._files[path].kind == "test" for path in paths - self._change.files.keys()):
            return
        names = {part.symbol.rpartition(".")[2] for part in known} - {""}
        patterns = [word_pattern(name) for name in sorted(names)[: 2 * _MAX_SEARCHES]]
        tests = [
            p for p in nearest_tests(self._change).paths if p in self._files and p not in paths
        ]
        for path in tests[:_INDIRECT_TESTS]:
            lines = self._citer.lines(path)
            counts = {
                chunk: sum(bool(pattern.search(text)) for pattern in patterns) + bool(chunk.symbol)
                for chunk in self._citer.snapshot.chunks(path).chunks
                for text in ["\n".join(lines[chunk.start_line - 1 : chunk.end_line])]
            }
            if chunk := max(counts, key=counts.__getitem__, default=None):
                span = Span(path, chunk.start_line, chunk.end_line)
                yield Part(span, chunk.symbol, "in a test file that reaches the change")


def _holds(span: Span, path: str, line: int) -> bool:
    return span.path == path and span.start_line <= line <= span.end_line
