"""Imports in Elixir and Haskell, which name a module that some file declares."""

from functools import cached_property

from citepack.index.graph.imports.tree import FileTree, edges_to_nearest
from citepack.index.import_edges import ImportEdge
from citepack.index.languages.outline import Import
from citepack.index.languages.registry import language_of


class Imports:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree

    def find(self, path: str, wanted: Import) -> list[ImportEdge] | None:
        files = self._modules.get(wanted.module, [])
        files = [one for one in files if language_of(one) == language_of(path)]
        return edges_to_nearest(files, path, wanted)

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        modules: dict[str, list[str]] = {}
        for path, declared in self._tree.packages.items():
            for module in declared.split():
                modules.setdefault(module, []).append(path)
        return modules
