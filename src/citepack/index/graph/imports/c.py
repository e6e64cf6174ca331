"""`#include` in C and C++. No build is read, so the include folders are inferred from the tree."""

import re
from functools import cached_property

from citepack.index.graph.imports.tree import (
    FileTree,
    edge_to,
    edges_to_nearest,
    folder_of,
    join,
    name_of,
)
from citepack.index.import_edges import ImportEdge
from citepack.index.languages.outline import Import

_PUBLIC_FOLDERS = ("include", "includes", "inc", "public", "")


class Imports:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree

    def find(self, path: str, wanted: Import) -> list[ImportEdge] | None:
        is_quoted = not wanted.module.startswith("<")
        written = wanted.module.strip("<>")
        if is_quoted and (beside := self._tree.first([join(folder_of(path), written)])):
            return [edge_to(beside, wanted)]
        tail = re.sub(r"^(?:\.\./)+", "", join("", written))
        found = self._tree.with_tail(tail)
        found.pop(path, None)  # a wrapper of the system's header of the same name
        if is_quoted:
            is_ours = "/" not in tail or name_of(folder_of(tail)) in self._folder_names
            return edges_to_nearest(found, path, wanted) or (None if is_ours else [])
        if public := [one for one, root in found.items() if name_of(root) in _PUBLIC_FOLDERS]:
            return edges_to_nearest(public, path, wanted)
        # Elsewhere, `<time.h>` is more likely the system's than a file of ours with that name.
        likely = [one for one, root in found.items() if "/" in tail or name_of(root) == "src"]
        is_sure = "/" in tail and not tail.startswith(("sys/", "linux/", "net/"))
        return edges_to_nearest(likely, path, wanted, "resolved" if is_sure else "guessed")

    @cached_property
    def _folder_names(self) -> set[str]:
        return {name_of(folder_of(path)) for path in self._tree.files}
