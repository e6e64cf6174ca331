"""Java's imports, by each file's declared package and its name. Kotlin's classes count too."""

from functools import cached_property

from citepack.index.graph.imports.tree import FileTree, edge_to, name_of, nearest
from citepack.index.import_edges import ImportEdge
from citepack.index.languages.outline import Import


def is_visible(target: str, path: str) -> bool:
    """Whether `path` can see `target`: main code can't see the tests that share its package."""
    return "/src/test/" not in f"/{target}" or "/src/main/" not in f"/{path}"


class Imports:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree

    def find(self, path: str, wanted: Import) -> list[ImportEdge] | None:
        edges = []
        for name, alias in wanted.names:
            if name == "*" and wanted.module in self._classes:
                edges += [
                    edge_to(target, wanted, [("*", "*")])
                    for copies in self._classes[wanted.module].values()
                    if is_visible(target := nearest(copies, path), path)
                ]
            elif found := self._class(path, [*wanted.module.split("."), name]):
                edges.append(edge_to(found[0], wanted, [(found[1], alias or name)]))
            elif wanted.module in self._classes:
                # A Kotlin file may define any name of its package.
                files = [nearest(copies, path) for copies in self._classes[wanted.module].values()]
                kotlin = [
                    edge_to(one, wanted, None, "guessed") for one in files if one.endswith(".kt")
                ]
                return kotlin or None
        return edges

    def _class(self, path: str, parts: list[str]) -> tuple[str, str] | None:
        """The file of the outermost class in a qualified name, and the name within that file."""
        for size in range(len(parts) - 1, 0, -1):
            if copies := self._classes.get(".".join(parts[:size]), {}).get(parts[size]):
                return nearest(copies, path), ".".join(parts[size:])
        return None

    @cached_property
    def _classes(self) -> dict[str, dict[str, list[str]]]:
        classes: dict[str, dict[str, list[str]]] = {}
        for path in self._tree.ending(".java", ".kt", ".scala"):
            name = name_of(path).rpartition(".")[0]
            if (package := self._tree.packages.get(path)) and name != "package-info":
                classes.setdefault(package, {}).setdefault(name, []).append(path)
        return classes
