"""Dart's imports: relative ones, and those of the packages that have a `pubspec.yaml` here."""

from functools import cached_property

from citepack.index.graph.imports.tree import FileTree, child, edge_to, folder_of, join, nearest
from citepack.index.import_edges import ImportEdge
from citepack.index.languages.outline import Import


class Imports:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree

    def find(self, path: str, wanted: Import) -> list[ImportEdge] | None:
        scheme, colon, rest = wanted.module.partition(":")
        package, _, inside = rest.partition("/")
        if not colon:
            target = join(folder_of(path), wanted.module)
        elif scheme == "package" and package in self._packages:
            target = child(nearest(self._packages[package], path), f"lib/{inside}")
        else:
            return []
        return [edge_to(target, wanted)] if target in self._tree.files else None

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        packages: dict[str, list[str]] = {}
        for manifest in self._tree.named("pubspec.yaml"):
            name = self._tree.table(manifest)["name"].text
            packages.setdefault(name, []).append(folder_of(manifest))
        return packages
