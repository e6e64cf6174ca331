"""The words to look for in each file: a name, and the aliases that imports and exports give it."""

import re
from collections import deque
from collections.abc import Iterator

from citepack.index.symbols.files import table_of
from citepack.index.symbols.modules import exports_of
from citepack.index.symbols.resolver import Resolver
from citepack.index.symbols.syntax import ParsedFile, Syntax

_EXPORTS = re.compile(r"export\s*(?:default\b|\{|=)|\bexports\b")


class Spellings:
    """A queue of paths and words, which grows while it is worked through."""

    def __init__(self, name: str, resolver: Resolver) -> None:
        self._name = name
        self._modules = resolver.modules
        self._sources = resolver.files.sources
        self._waiting: deque[tuple[str, str]] = deque()
        self._seen: set[tuple[str, str]] = set()
        self._renamed: set[tuple[str, str]] = set()
        self._offered: set[tuple[str, str]] = set()

    def __iter__(self) -> Iterator[tuple[str, str]]:
        while self._waiting:
            yield self._waiting.popleft()

    def add(self, path: str, word: str) -> None:
        if (path, word) not in self._seen:
            self._seen.add((path, word))
            self._waiting.append((path, word))

    def follow_renaming(self, path: str, word: str) -> None:
        """Queue the other names that a file's imports give a word."""
        if (path, word) in self._renamed:
            return
        self._renamed.add((path, word))
        for local, bindings in self._modules.bindings(path).items():
            if local not in (word, "*") and any(
                (one.edges or one.is_lost) and one.original.rpartition(".")[2] == word
                for one in bindings
            ):
                if local != "default":
                    self.add(path, local)
                self.follow_importers(path, local)

    def follow_export(self, file: ParsedFile, name: Syntax) -> None:
        """Queue the other names under which a file offers what a name means."""
        for exported, node in exports_of(file).items():
            if node is name and exported != self._name:
                if exported not in ("", "default"):
                    self.add(file.path, exported)
                self.follow_importers(file.path, exported)

    def follow_importers(self, path: str, name: str) -> None:
        """Queue the files that may get a name from this one, under whatever they call it."""
        offers = [(path, name)]
        while offers:
            offer = offers.pop()
            if offer in self._offered:
                continue
            self._offered.add(offer)
            for importer, local, passes_on in self._imported_as(*offer):
                if local not in (self._name, "default", ""):
                    self.add(importer, local)
                if passes_on and (local != self._name or local == "default"):
                    offers.append((importer, local))

    def _imported_as(self, path: str, name: str) -> Iterator[tuple[str, str, bool]]:
        """Each importer's name for what a file offers, and whether others may get it from there."""
        home = table_of(path)
        if home and home.submodules and home.submodules(path, name):
            # Importing any module of a package binds the package's name too.
            yield from ((other, name, False) for other in self._package_users(path, name))
        for importer in self._sources.importers(path):
            table = table_of(importer)
            for edge in self._sources.imports(importer).edges:
                passes_on = edge.kind == "export" or bool(table and table.passes_on_imports)
                for original, local in edge.names if edge.target == path else ():
                    if original == name:
                        yield importer, name, False
                        yield importer, local or name, passes_on
                    elif original == "*" and name == "default":
                        continue
                    elif original in ("", "*"):
                        is_offered = edge.kind == "export" or (passes_on and bool(original))
                        yield importer, name, is_offered

    def _package_users(self, path: str, name: str) -> Iterator[str]:
        folder = path.rpartition("/")[0]
        dotted = f"{folder.rpartition('/')[2]}.{name}"
        mentioning = self._sources.mentioning(dotted)
        return (other for other in mentioning if dotted in self._sources.text(other))

    def may_rename(self, path: str, word: str) -> bool:
        """Whether a file that isn't asked about may still give the target another name."""
        table = table_of(path)
        if table and table.exports and _EXPORTS.search(self._sources.text(path)):
            return True
        return any(
            original.endswith(word) and (local != word or word != self._name)
            for edge in self._sources.imports(path).edges
            for original, local in edge.names
        )
