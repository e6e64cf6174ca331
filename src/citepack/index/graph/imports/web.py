"""The scripts and style sheets that a page or another style sheet loads."""

from collections.abc import Iterator
from urllib.parse import unquote

from citepack.index.graph.imports.tree import (
    FileTree,
    child,
    edge_to,
    edges_to_nearest,
    folder_of,
    is_within,
    join,
    name_of,
)
from citepack.index.import_edges import ImportEdge
from citepack.index.languages.outline import Import

_SERVED_FOLDERS = ("static", "public", "assets", "wwwroot", "www", "web", "webapp", "htdocs")


class Imports:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree

    def find(self, path: str, wanted: Import) -> list[ImportEdge] | None:
        url = unquote(wanted.module)
        if beside := self._tree.first(_spellings(join(folder_of(path), url))):
            return [edge_to(beside, wanted)]
        parts = [part for part in url.split("/") if part.strip(".")]
        is_served = bool(parts) and parts[0] in _SERVED_FOLDERS
        # A server may offer a folder under any prefix, such as `/static/`.
        for start in range(min(len(parts), 3)):
            tails = _spellings("/".join(parts[start:]))
            found = {
                one: root for tail in tails for one, root in self._tree.with_tail(tail).items()
            }
            served = [
                one
                for one, root in found.items()
                if name_of(root) in _SERVED_FOLDERS or is_within(path, root) or is_served
            ]
            if served and (start == 0 or (start == 1 and is_served)):
                return edges_to_nearest(served, path, wanted)
            if found and "node_modules" not in parts:
                return edges_to_nearest(served or found, path, wanted, "guessed")
        return []  # a build makes it, or a package brings it


def _spellings(path: str) -> Iterator[str]:
    """Sass and Less leave out the ending, and the `_` before a partial's name."""
    yield path
    if not path.endswith((".js", ".css")):
        for stem in (path, child(folder_of(path), f"_{name_of(path)}"), child(path, "_index")):
            yield from (stem + ending for ending in ("", ".scss", ".less", ".css"))
