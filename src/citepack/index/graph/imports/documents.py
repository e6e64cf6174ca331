"""Links from a document to other files of the project."""

import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from citepack.core.text import nfc
from citepack.index.graph.imports.tree import (
    FileTree,
    child,
    edge_to,
    folder_of,
    join,
    name_of,
    nearest,
    upwards,
)
from citepack.index.import_edges import ImportEdge
from citepack.index.languages.outline import Import

_SUFFIXES = (".md", ".mdx", ".rst", ".txt")
_ELSEWHERE = r"[A-Za-z][A-Za-z0-9+.-]*:(?!\d+(?:-\d+)?$)|//|.*[{}]"  # a URL or a template


class Imports:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree

    def find(self, path: str, wanted: Import) -> list[ImportEdge] | None:
        written = wanted.module
        form = wanted.names[0][0] if wanted.names else ""
        if not written or re.match(_ELSEWHERE, written):
            return []
        target = nfc(unquote(re.sub(r":\d+(-\d+)?$", "", written)))
        folder = nfc(folder_of(path))
        # A site's root may be any folder above the page, and writers often count from the top.
        above = [join(root, target.lstrip("/")) for root in upwards(folder)]
        sure = above[::-1] if target.startswith("/") else above[:1]
        for base in (*sure, *above):
            for spelling in _forms(base):
                if found := self._files.get(spelling):
                    return [edge_to(found, wanted, (), "resolved" if base in sure else "guessed")]
            if base in sure and (base in self._folders or base.startswith("..")):
                return []
        if form == "wiki" and (pages := self._pages.get(_page_name(target))):
            return [
                edge_to(nearest(pages, path), wanted, (), "guessed" if pages[1:] else "resolved")
            ]
        return None

    @cached_property
    def _pages(self) -> dict[str, list[str]]:
        pages: dict[str, list[str]] = {}
        for path in self._tree.ending(".md", ".mdx"):
            pages.setdefault(_page_name(path), []).append(path)
        return pages

    @cached_property
    def _files(self) -> dict[str, str]:
        return {nfc(path): path for path in self._tree.ending("")}

    @cached_property
    def _folders(self) -> set[str]:
        return {above for folder in set(map(folder_of, self._files)) for above in upwards(folder)}


def _page_name(path: str) -> str:
    return re.sub(r"\.mdx?$", "", nfc(name_of(path))).replace(" ", "-").casefold()


def _forms(base: str) -> Iterator[str]:
    yield base
    for stem in (base.removesuffix(".html"), child(base, "README"), child(base, "index")):
        yield from (stem + suffix for suffix in _SUFFIXES)
