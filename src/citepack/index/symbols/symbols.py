"""The symbol layer's questions: what is defined here, what holds this line, and who uses this."""

import weakref
from collections.abc import Callable, Collection, Sequence

from msgspec import structs

from citepack.index.symbols import search
from citepack.index.symbols.definitions import Definitions
from citepack.index.symbols.files import Files, table_of
from citepack.index.symbols.missing import BareName, MissingTarget
from citepack.index.symbols.model import Node, Reference, References
from citepack.index.symbols.resolver import Resolver
from citepack.index.symbols.sources import Sources
from citepack.index.symbols.target import Target
from citepack.index.symbols.uses import Uses
from citepack.index.symbols.words import word_pattern

_MAX_CHARS_KEPT = search.MAX_WORK
"""Syntax trees take some thirty times the memory of their text."""


class Symbols:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._start_afresh()

    def _start_afresh(self) -> None:
        # The resolver is full of cycles, which must not keep an old index alive in a server.
        files = Files(weakref.proxy(self._sources))
        self.resolver = Resolver(files)
        self.declared = Definitions(files)

    def share_parsing(self, other: "Symbols", changed: Collection[str]) -> None:
        """Parse each file once for two versions of a project, unless it is among the changed."""
        files = other.resolver.files
        self.resolver.files.borrowed = lambda path: None if path in changed else files.parsed(path)

    def _bound_memory(self) -> None:
        if self.resolver.files.chars_parsed > _MAX_CHARS_KEPT:
            self._start_afresh()

    def definitions(self, path: str) -> list[Node]:
        """A file's functions, methods, types, constants and fields, by line."""
        self._bound_memory()
        return sorted([*self._sources.nodes(path), *self.declared.unstored_in(path)])

    def named(self, name: str, paths: Sequence[str] | None = None) -> list[Node]:
        """Every definition of a short name, in some files or in all.

        For a very common name, fields are looked for only in as many files as a search examines.
        """
        sources = self._sources
        found = {node for node in sources.named(None, name) if paths is None or node.path in paths}
        work = 0
        for path in sorted(
            sources.mentioning(name) if paths is None else paths, key=sources.is_test
        ):
            if table_of(path) and work <= search.MAX_WORK:
                text = sources.text(path)
                if count := len(word_pattern(name).findall(text)):
                    work += len(text) + search.OCCURRENCE_WORK * count
                    found.update(self.declared.named_in(path, name))
        return sorted(found)

    def holder(self, path: str, line: int) -> Node:
        """The innermost definition around a line, or the file."""
        holder = self._sources.enclosing(path, line)
        if holder.kind in ("function", "method"):
            return holder
        for node, found in self.declared.unstored_around(path, line).items():
            # These run as part of the code around them, whoever uses their names.
            is_inline = found.is_assigned or found.is_local
            if not is_inline and node.owner and node.line >= holder.line:
                holder = node
        return holder

    def extent(self, node: Node) -> tuple[int, int]:
        """The first and last line of a definition or a file."""
        if node.symbol and node not in self._sources.nodes(node.path):
            for found in self.declared.declarations_of(node):
                if found.name.line == node.line:
                    return found.node.line, found.node.last_line
        return self._sources.extent(node)

    def references(
        self, targets: Sequence[Node], paths: Callable[[str], bool] | None = None
    ) -> References:
        """The uses of some definitions, in the files that `paths` accepts."""
        by_name: dict[str, list[Node]] = {}
        for node in targets:
            if node.name.endswith("=") and node.name[:-1].isidentifier():
                node = structs.replace(node, symbol=node.symbol[:-1])  # `a.b = 1` calls Ruby's `b=`
            if node.symbol:
                by_name.setdefault(node.name, []).append(node)
        found = [
            search.Search(Target(nodes, self.resolver, self.declared), self.resolver, paths).run()
            for nodes in by_name.values()
        ]
        self._bound_memory()
        references = {one for some in found for one in some.references}
        return References(
            sorted(references, key=lambda one: (one.path, one.line, one.column, one.why, one.kind)),
            sum(some.ruled_out for some in found),
            list(dict.fromkeys(one for some in found for one in some.unexamined)),
        )

    def references_to_missing(self, path: str, symbol: str) -> References:
        """The uses that still lead to where a definition was, or may."""
        self._bound_memory()
        target = MissingTarget(path, symbol, self.resolver, self.declared)
        return search.Search(target, self.resolver, None).run()

    def references_to_name(
        self, name: str, paths: Callable[[str], bool] | None = None
    ) -> References:
        """Every occurrence of a name that has no definition, each as a guess."""
        target = BareName(name, self.resolver, self.declared)
        return search.Search(target, self.resolver, paths).run()

    def uses_in(self, node: Node, *, only_calls: bool = False) -> list[tuple[Reference, Node]]:
        """What a definition or a file uses. A guess among many definitions is left out."""
        if not self.resolver.files.family(node.path):
            return []
        self._bound_memory()
        uses = Uses(self.resolver, self.declared)
        return list(uses.between(node.path, *self.extent(node), only_calls=only_calls))
