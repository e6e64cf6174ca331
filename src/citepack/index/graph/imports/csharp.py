"""C#'s aliases and `using static`, by each file's namespace and its name.

`using` a namespace makes no edge: the symbol layer finds the files that use its types.
"""

from functools import cached_property

from citepack.index.graph.imports.tree import FileTree, edge_to, name_of
from citepack.index.import_edges import ImportEdge
from citepack.index.languages.outline import Import


class Imports:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree

    def find(self, path: str, wanted: Import) -> list[ImportEdge] | None:
        for name, alias in wanted.names:
            parts = [*wanted.module.split("."), name]
            for size in range(len(parts) - 1, 0, -1) if name != "*" else ():
                if files := self._types.get((".".join(parts[:size]), parts[size])):
                    names = [(".".join(parts[size:]), alias)]
                    return [edge_to(target, wanted, names) for target in files]
        return []

    @cached_property
    def _types(self) -> dict[tuple[str, str], list[str]]:
        """`Cart.cs` and `Cart.Async.cs` hold the parts of one class."""
        types: dict[tuple[str, str], list[str]] = {}
        for path in self._tree.ending(".cs"):
            for namespace in self._tree.packages.get(path, "").split():
                types.setdefault((namespace, name_of(path).partition(".")[0]), []).append(path)
        return types
