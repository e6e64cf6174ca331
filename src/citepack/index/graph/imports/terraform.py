"""Terraform's modules. A local source names a folder, so it gives an edge to each file in it."""

from functools import cached_property

from citepack.index.graph.imports.tree import FileTree, edge_to, folder_of, join
from citepack.index.import_edges import ImportEdge
from citepack.index.languages.outline import Import


class Imports:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree

    def find(self, path: str, wanted: Import) -> list[ImportEdge] | None:
        folder = join(folder_of(path), wanted.module)
        if not wanted.module.startswith(".") or folder.startswith(".."):
            return []
        return [edge_to(target, wanted) for target in self._files.get(folder, [])] or None

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for path in self._tree.ending(".tf", ".tofu"):
            files.setdefault(folder_of(path), []).append(path)
        return files
