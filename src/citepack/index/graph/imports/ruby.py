"""Ruby's `require`, `require_relative` and `autoload`, with the usual folders as the load path."""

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

_LOAD_PATH = ("lib", "test", "spec", "")


class Imports:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree

    def find(self, path: str, wanted: Import) -> list[ImportEdge] | None:
        written = wanted.module
        file = written if written.endswith((".rb", ".rake")) else f"{written}.rb"
        if written.startswith("."):
            target = self._tree.first(join(folder_of(path), name) for name in (file, written))
            return [edge_to(target, wanted)] if target else None
        found = self._tree.with_tail(file)
        found.pop(path, None)
        usual = [
            one
            for one, root in found.items()
            if name_of(root) in _LOAD_PATH or name_of(folder_of(root)) == "app"
        ]
        # Elsewhere, a lone name such as `json` is more likely a library's.
        others = found if "/" in written else ()
        return edges_to_nearest(usual or others, path, wanted, "resolved" if usual else "guessed")
