"""PHP's `use`, by Composer's PSR-4 or else each file's namespace and name, and its `require`."""

from collections.abc import Iterator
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


class Imports:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree

    def find(self, path: str, wanted: Import) -> list[ImportEdge] | None:
        if not wanted.names:
            return self._required(path, wanted)
        namespace, name = wanted.module, wanted.names[0][0]
        members = self._namespaces.get(namespace, {})
        files = [one for one in self._autoloaded(namespace, name) if one in self._tree.files]
        if files := files or members.get(name, []):
            return edges_to_nearest(files, path, wanted)
        # A function, a constant or a namespace has no file of its name.
        is_class = name[0].isupper() and not name.isupper()
        is_ours = bool(namespace and members) and any(self._autoloaded(namespace, name))
        return None if is_class and is_ours and not self._is_namespace(namespace, name) else []

    def _required(self, path: str, wanted: Import) -> list[ImportEdge] | None:
        written = wanted.module
        if beside := self._tree.first([join(folder_of(path), written)]):
            return [edge_to(beside, wanted)]
        if "vendor/" in written:
            return []
        if written.startswith("."):
            return None
        return edges_to_nearest(self._tree.with_tail(written.lstrip("/")), path, wanted, "guessed")

    def _autoloaded(self, namespace: str, name: str) -> Iterator[str]:
        """The paths at which Composer would look for a class."""
        full = f"{namespace}.{name}".lstrip(".")
        for prefix, folder in self._prefixes:
            if full.startswith(prefix):
                yield join(folder, full.removeprefix(prefix).replace(".", "/") + ".php")

    def _is_namespace(self, namespace: str, name: str) -> bool:
        return any(f"{known}.".startswith(f"{namespace}.{name}.") for known in self._namespaces)

    @cached_property
    def _prefixes(self) -> list[tuple[str, str]]:
        return [
            (prefix.replace("\\", "."), join(folder_of(manifest), folder.text))
            for manifest in self._tree.named("composer.json")
            for section in ("autoload", "autoload-dev")
            for prefix, folders in self._tree.table(manifest)[section]["psr-4"].entries.items()
            for folder in folders.rows or [folders]
        ]

    @cached_property
    def _namespaces(self) -> dict[str, dict[str, list[str]]]:
        namespaces: dict[str, dict[str, list[str]]] = {}
        for path in self._tree.ending(".php"):
            for namespace in self._tree.packages.get(path, "").split(" "):
                name = name_of(path).partition(".")[0]
                namespaces.setdefault(namespace, {}).setdefault(name, []).append(path)
        return namespaces
