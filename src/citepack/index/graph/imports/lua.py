"""Lua's `require`. The search path is set at run time, so the usual roots are tried."""

from citepack.index.graph.imports.tree import FileTree, edges_to_nearest, is_within, name_of
from citepack.index.import_edges import ImportEdge
from citepack.index.languages.outline import Import

_ROOTS = ("lua", "src", "lib")


class Imports:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree

    def find(self, path: str, wanted: Import) -> list[ImportEdge] | None:
        stem = wanted.module.replace(".", "/")
        found = self._tree.with_tail(f"{stem}.lua") | self._tree.with_tail(f"{stem}/init.lua")
        found.pop(path, None)
        if rooted := [one for one, root in found.items() if not root or name_of(root) in _ROOTS]:
            return edges_to_nearest(rooted, path, wanted)
        # One word, such as `math`, is too often a library's name as well.
        likely = [one for one, root in found.items() if "/" in stem or is_within(path, root)]
        return edges_to_nearest(likely, path, wanted, "guessed")
