"""Matches the definitions before a change with those after it, and says how each differs."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, product, takewhile, zip_longest
from typing import Literal

from msgspec import Struct

from citepack.index.diff.likeness import best_pairs, likeness
from citepack.index.diff.version import CALLABLES, Version
from citepack.index.graph.graph import CodeGraph
from citepack.index.languages.registry import family_of
from citepack.index.symbols.model import Node

How = Literal["added", "removed", "renamed", "moved", "signature", "body"]
_ALIKE_MOVED, _ALIKE_RENAMED, _ALIKE_BOTH = 0.4, 0.6, 0.85
_TELLING_TOKENS = 12
"""Any two shorter definitions look alike."""


class SymbolChange(Struct, frozen=True):
    change: How
    old: Node | None
    new: Node | None

    @property
    def is_gone(self) -> bool:
        """Whether it is no longer in its old place under its old name."""
        return self.change in ("removed", "renamed", "moved")

    @property
    def node(self) -> Node:
        """The definition as it is, or as it last was."""
        node = self.new or self.old
        assert node is not None
        return node


def changed_symbols(
    before: CodeGraph, after: CodeGraph, paths: Sequence[str], moves: Mapping[str, str]
) -> list[SymbolChange]:
    """Compare the definitions in some files. Comments and layout make no difference."""
    matching = _Matching(Version(before), Version(after), moves)
    matching.match(
        [node for path in paths for node in matching.old.definitions(path)],
        [node for path in paths for node in matching.new.definitions(path)],
    )
    tops = [
        (Node(path), Node(moves.get(path, path)))
        for path in paths
        if before.sources.has(path) and after.sources.has(moves.get(path, path))
    ]
    matching.match(*matching.changed_fields([*tops, *matching.pairs.items()]))
    return sorted(matching.changes(), key=lambda one: one.node)


class _Matching:
    def __init__(self, old: Version, new: Version, moves: Mapping[str, str]) -> None:
        self.old, self.new = old, new
        self.pairs: dict[Node, Node] = {}
        self._removed: list[Node] = []
        self._added: dict[Node, None] = {}
        self._moves = moves
        self._places: dict[tuple[str, str], tuple[str, str]] = {}
        """The new path and symbol of each matched definition."""

    def match(self, olds: Iterable[Node], news: Iterable[Node]) -> None:
        """Match from the outside in, so that members follow their renamed or moved class."""
        self._added |= dict.fromkeys(news)
        for _, level in groupby(sorted(olds, key=_depth), _depth):
            left = list(level)
            left = self._pair(left, self._in_place, _in_place, self._as_same)
            left = self._pair(left, _by_name, _by_name, self._as_moved)
            left = self._pair(left, self._among, _among, self._as_renamed)
            self._removed += self._pair(left, _by_sort, _by_sort, self._as_both)

    def _pair(
        self,
        olds: list[Node],
        old_key: Callable[[Node], Hashable],
        new_key: Callable[[Node], Hashable],
        score: Callable[[Node, Node, bool], float],
    ) -> list[Node]:
        """Match definitions that have the same key, and return the old ones that are left."""
        groups: dict[Hashable, tuple[list[Node], list[Node]]] = {}
        for old in olds:
            groups.setdefault(old_key(old), ([], []))[0].append(old)
        for new in self._added if olds else ():
            if group := groups.get(new_key(new)):
                group[1].append(new)
        for some, others in groups.values():
            alone = len(some) == len(others) == 1
            pairs = best_pairs(product(some, others), lambda old, new: score(old, new, alone))  # noqa: B023
            for old, new in pairs.items():
                self.pairs[old] = new
                self._places[old.path, old.symbol] = (new.path, new.symbol)
                del self._added[new]
        return [old for old in olds if old not in self.pairs]

    def _home(self, old: Node) -> tuple[str, str]:
        """The path and the owner that an old definition would have now."""
        unmoved = (self._moves.get(old.path, old.path), old.owner)
        return self._places.get((old.path, old.owner), unmoved)

    def _in_place(self, old: Node) -> Hashable:
        path, owner = self._home(old)
        is_named_after_owner = old.owner.rpartition(".")[2] == old.name  # a constructor
        return path, owner, owner.rpartition(".")[2] if is_named_after_owner else old.name

    def _among(self, old: Node) -> Hashable:
        return *self._home(old), _by_sort(old)

    def _alike(self, old: Node, new: Node) -> float:
        return likeness(self.old.features(old), self.new.features(new))

    def _as_same(self, old: Node, new: Node, is_alone: bool) -> float:
        return 1 if is_alone else 1 + self._alike(old, new)  # overloads share a symbol

    def _as_moved(self, old: Node, new: Node, is_alone: bool) -> float:
        alike = self._alike(old, new)
        is_only_one = is_alone and old.owner == new.owner
        is_telling = self.old.features(old).total() >= _TELLING_TOKENS or old.owner == new.owner
        return 1 + alike if is_only_one or (is_telling and alike >= _ALIKE_MOVED) else 0

    def _as_renamed(self, old: Node, new: Node, is_alone: bool) -> float:
        alike = self._alike(old, new)
        is_telling = self.old.features(old).total() >= _TELLING_TOKENS
        is_copy = alike == 1 and (is_alone or old.line == new.line)
        return alike if is_copy or (is_telling and alike >= _ALIKE_RENAMED) else 0

    def _as_both(self, old: Node, new: Node, _is_alone: bool) -> float:
        if old.owner or new.owner or self.old.features(old).total() < 2 * _TELLING_TOKENS:
            return 0
        alike = self._alike(old, new)
        return alike if alike >= _ALIKE_BOTH else 0

    def changed_fields(self, pairs: list[tuple[Node, Node]]) -> tuple[list[Node], list[Node]]:
        """Both versions of the fields that are declared on lines that differ."""
        olds: set[Node] = set()
        news: set[Node] = set()
        for old, new in pairs:
            old_lines = set(map(str.strip, self.old.own_lines(old).values()))
            new_lines = set(map(str.strip, self.new.own_lines(new).values()))
            olds |= self.old.fields(old, new_lines) if old_lines - new_lines else set()
            news |= self.new.fields(new, old_lines) if new_lines - old_lines else set()
        origins = {new: old for old, new in self._places.items()}
        sources = {new: old for old, new in self._moves.items()}
        for new in list(news):
            path, owner = origins.get(
                (new.path, new.owner), (sources.get(new.path, new.path), new.owner)
            )
            olds.update(filter(None, [self.old.field(path, _joined(owner, new.name))]))
        for old in olds:
            path, owner = self._home(old)
            news.update(filter(None, [self.new.field(path, _joined(owner, old.name))]))
        return sorted(olds.difference(self.pairs, self._removed)), sorted(
            news.difference(self.pairs.values())
        )

    def changes(self) -> Iterator[SymbolChange]:
        yield from (SymbolChange("removed", old, None) for old in self._removed)
        yield from (SymbolChange("added", None, new) for new in self._added)
        for old, new in self.pairs.items():
            if how := self._how(old, new):
                yield SymbolChange(how, old, new)

    def _how(self, old: Node, new: Node) -> How | None:
        if old.name != new.name:
            return "renamed"
        if (old.path, old.owner) != (new.path, new.owner):
            is_with_owner = old.path == new.path and self._home(old) == (new.path, new.owner)
            return "renamed" if is_with_owner else "moved"
        old_lines, new_lines = _differing(self.old.own_lines(old), self.new.own_lines(new))
        tokens = zip_longest(self.old.tokens(old, old_lines), self.new.tokens(new, new_lines))
        if all(one == other for one, other in tokens):
            return None
        return "body" if self.old.signature(old) == self.new.signature(new) else "signature"


def _differing(old: dict[int, str], new: dict[int, str]) -> tuple[list[int], list[int]]:
    """The numbers of the lines that lie between what two texts begin and end with in common."""
    old_texts, new_texts = list(old.values()), list(new.values())
    start = sum(takewhile(bool, map(str.__eq__, old_texts, new_texts)))
    end = sum(
        takewhile(bool, map(str.__eq__, reversed(old_texts[start:]), reversed(new_texts[start:])))
    )
    return list(old)[start : len(old) - end], list(new)[start : len(new) - end]


def _depth(node: Node) -> int:
    return node.symbol.count(".")


def _in_place(new: Node) -> Hashable:
    return new.path, new.owner, new.name


def _among(new: Node) -> Hashable:
    return new.path, new.owner, _by_sort(new)


def _by_name(node: Node) -> Hashable:
    return node.name, _by_sort(node)


def _by_sort(node: Node) -> Hashable:
    return family_of(node.path), "function" if node.kind in CALLABLES else node.kind


def _joined(owner: str, name: str) -> str:
    return f"{owner}.{name}" if owner else name
