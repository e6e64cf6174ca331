"""The files that a shell or SQL script reads in. A leading `$` is a computed folder."""

import re

from citepack.index.graph.imports.tree import FileTree, edge_to, edges_to_nearest, folder_of, join
from citepack.index.import_edges import ImportEdge
from citepack.index.languages.outline import Import


class Imports:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree

    def find(self, path: str, wanted: Import) -> list[ImportEdge] | None:
        if wanted.module.startswith(("/", "~")):
            return []
        written = wanted.module.removeprefix("$").lstrip("/")
        for relative in (written, f"{written}.bash"):  # Bats' `load` leaves out the ending
            if target := self._tree.first([join(folder_of(path), relative), join("", relative)]):
                return [edge_to(target, wanted)]
            tail = re.sub(r"^(?:\.\.?/)+", "", relative)
            if found := self._tree.with_tail(tail):
                is_sure = len(found) == 1 and "/" in tail
                return edges_to_nearest(found, path, wanted, "resolved" if is_sure else "guessed")
        return []
