"""The imports that lead to a file, even a deleted one, and how each importer uses its import."""

from collections.abc import Collection
from functools import cached_property

from citepack.index.graph.imports.tree import name_of
from citepack.index.graph.sources import GraphSources
from citepack.index.import_edges import ImportEdge
from citepack.index.languages.registry import family_of
from citepack.index.symbols.words import PlainCode, occurrences, word_pattern

_IMPORT_PACKAGES = ("go", "java", "csharp", "scala", "swift")
_RUN_WHAT_THEY_IMPORT = ("python", "javascript", "")
"""The last stands for HTML, CSS and notebooks."""

Importing = tuple[str, ImportEdge]


def names_a_package(importer: str, edge: ImportEdge) -> bool:
    """Whether an import leads to every file of a package, and so says nothing about this one."""
    is_specific = any(original not in ("", "*") for original, _ in edge.names)
    return family_of(importer) in _IMPORT_PACKAGES and not is_specific


def loads_for_effect(importer: str) -> bool:
    """Whether an import without names is there to run a file, unlike `#include` or `require`."""
    return family_of(importer) in _RUN_WHAT_THEY_IMPORT


def passes_on(importer: str, edge: ImportEdge) -> bool:
    return edge.kind == "export" or name_of(importer) == "__init__.py"


class Importers:
    """`gone` are deleted files, whose importers aren't indexed."""

    def __init__(self, sources: GraphSources, gone: Collection[str]) -> None:
        self._sources = sources
        self._gone = set(gone)
        self._found: dict[str, list[Importing]] = {}
        self._plain: dict[str, PlainCode] = {}

    def of(self, path: str) -> list[Importing]:
        if path in self._gone:
            return self._importing_gone.get(path, [])
        if path not in self._found:
            self._found[path] = [
                (importer, edge)
                for importer in self._sources.importers(path)
                for edge in self._sources.imports(importer).edges
                if edge.target == path
            ]
        return self._found[path]

    def is_opaque(self, importer: str, edge: ImportEdge) -> bool:
        """Whether an import binds no name, or only a module that the importer never names."""
        if edge.kind == "link":
            return False
        if names_a_package(importer, edge):
            return any(local == "_" for _, local in edge.names)
        return all(
            not original and not self._is_named_again(importer, edge, local)
            for original, local in edge.names
        )

    def lines_using(self, importer: str, edge: ImportEdge, local: str) -> list[int]:
        """The lines of code, other than imports, that hold the name that an import binds."""
        if not local.replace(".", "").replace("$", "_").isidentifier():
            return []
        text = self._sources.text(importer)
        if importer not in self._plain:
            self._plain[importer] = PlainCode(importer, text)
        imports = {one.line for one in self._sources.written_imports(importer)} | {edge.line}
        lines = (
            found.line
            for found in occurrences(text, word_pattern(local))
            if found.line not in imports and not self._is_text(importer, found.offset)
            # An import's further lines hold nothing but names.
            if self._sources.lines(importer, found.line, found.line).strip(" \t,") != local
            or self._sources.enclosing(importer, found.line).symbol
        )
        return list(dict.fromkeys(lines))

    def _is_text(self, path: str, offset: int) -> bool:
        """Markup's attributes look like strings, but hold code."""
        return not path.endswith((".vue", ".svelte")) and self._plain[path].is_text(offset)

    def _is_named_again(self, importer: str, edge: ImportEdge, local: str) -> bool:
        found = occurrences(self._sources.text(importer), word_pattern(local.partition(".")[0]))
        return bool(local) and any(one.line != edge.line for one in found)

    @cached_property
    def _importing_gone(self) -> dict[str, list[Importing]]:
        sources = self._sources
        resolver = sources.resolver_with({path: sources.package(path) for path in self._gone})
        found: dict[str, list[Importing]] = {}
        for path in sorted(sources.files):
            for edge in resolver.resolve(path, sources.written_imports(path)).edges:
                if edge.target in self._gone:
                    found.setdefault(edge.target, []).append((path, edge))
        return found
