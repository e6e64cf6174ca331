"""Scala's imports. A file may define any name of its package, so most lead to all its files."""

from functools import cached_property

from citepack.index.graph.imports.java import is_visible
from citepack.index.graph.imports.tree import FileTree, edge_to, name_of
from citepack.index.import_edges import Confidence, ImportEdge
from citepack.index.languages.outline import Import


class Imports:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree

    def find(self, path: str, wanted: Import) -> list[ImportEdge] | None:
        own = self._tree.packages.get(path, "").split(".")
        # A path may start in a package around the file.
        bases = [[], *(own[:size] for size in range(len(own), 0, -1))]
        edges = []
        for name, alias in wanted.names:
            for base in bases:
                parts = [*base, *wanted.module.split("."), name]
                if found := self._edges(path, wanted, parts, len(base), alias):
                    edges += found
                    break
        return edges

    def _edges(
        self, path: str, wanted: Import, parts: list[str], skipped: int, alias: str
    ) -> list[ImportEdge]:
        for size in range(len(parts), skipped, -1):
            package, rest = self._packages.get(".".join(parts[:size]), []), parts[size:]
            files = [one for one in package if is_visible(one, path)]
            if not files:
                continue
            own = [one for one in files if rest and name_of(one).partition(".")[0] == rest[0]]
            if len(rest) > 1 and rest[0].islower() and not own:
                return []  # another project's package, below one of ours
            sure: Confidence = "resolved" if own or rest in ([], ["*"]) else "guessed"
            original = ".".join(rest).removesuffix(".*")
            return [edge_to(one, wanted, [(original, alias)], sure) for one in own or files]
        return []

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        packages: dict[str, list[str]] = {}
        for path in self._tree.ending(".scala", ".java", ".kt"):
            packages.setdefault(self._tree.packages.get(path, ""), []).append(path)
        return packages
