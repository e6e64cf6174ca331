"""The files that depend on a file, by an import or by their language's own rules."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from msgspec import Struct

from citepack.index.graph.graph import IMPORT_RELATIONS, CodeGraph
from citepack.index.graph.imports.tree import folder_of, is_within, name_of
from citepack.index.graph.model import Edge, Relation
from citepack.index.import_edges import Confidence, ImportEdge
from citepack.index.languages.registry import family_of

_PACKAGED = ("go", "java")
_MAX_NAMESAKES = 5
_GENERIC_WORDS = ("test", "tests", "spec", "index", "init", "mod", "lib", "main", "src", "_")


def name_words(path: str) -> frozenset[str]:
    """The words of a file's name, or of its folder's when the name is `index.ts` or the like."""
    for name in (name_of(path).rpartition(".")[0], name_of(folder_of(path))):
        words = set(map(str.lower, re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])|\w", name)))
        if distinctive := words.difference(_GENERIC_WORDS):
            return frozenset(word.removesuffix("s") for word in distinctive)
    return frozenset()


class DependencyStep(Struct, frozen=True):
    """One link of a chain: this line of this file depends on `target`."""

    path: str
    line: int
    target: str
    relation: Relation
    confidence: Confidence
    why: str = ""


class Dependent(Struct, frozen=True):
    step: DependencyStep
    names: tuple[tuple[str, str], ...] = ()
    """What it imports, and under which names."""


class Dependents:
    """Finds a file's dependents. `gone` are deleted files, whose importers aren't indexed."""

    def __init__(self, graph: CodeGraph, gone: Collection[str]) -> None:
        self._graph = graph
        self._sources = graph.sources
        self._gone = {path: self._former_package(path) for path in gone}
        self._by_target: dict[str, dict[str, list[ImportEdge]]] = {}

    def importing(self, path: str) -> Iterator[Dependent]:
        if path in self._gone:
            found = self._importing_gone.get(path, [])
        else:
            importers = self._sources.importers(path)
            found = [(one, edge) for one in importers for edge in self._edges(one).get(path, [])]
        for importer, edge in found:
            relation = IMPORT_RELATIONS.get(edge.kind, "imports")
            yield Dependent(
                DependencyStep(importer, edge.line, path, relation, edge.confidence), edge.names
            )

    def implicit(self, path: str, *, changed: bool) -> Iterator[Dependent]:
        """Yield dependents that need no import. A `changed` file may have lost names they use."""
        if family_of(path) in _PACKAGED:
            yield from map(Dependent, self._in_package(path, changed=changed))
        is_fixtures = name_of(path) == "conftest.py"
        if is_fixtures or (changed and name_of(path) == "__init__.py"):
            why = "pytest loads it" if is_fixtures else "Python runs it first"
            for other in self._python_files:
                applies = self._sources.is_test(other) or not is_fixtures
                if applies and is_within(other, folder_of(path)):
                    yield Dependent(DependencyStep(other, 1, path, "uses", "resolved", why))

    def namesakes(self, path: str) -> Iterator[Dependent]:
        """Tests named after the file, which may reach it in a way that we can't see."""
        tests = self._tests_by_name.get((family_of(path), name_words(path)), [])
        if name_words(path) and len(tests) <= _MAX_NAMESAKES and not self._sources.is_test(path):
            # Go keeps a test beside its package, so one further off is another file's.
            for test in tests if family_of(path) != "go" else _beside(path, tests):
                yield Dependent(DependencyStep(test, 1, path, "uses", "guessed", "named after it"))

    def hinted(self, path: str) -> Iterator[Dependent]:
        return map(_dependent, self._graph.hints.edges_to(path))

    def across_services(self, path: str) -> Iterator[Dependent]:
        return map(_dependent, self._graph.services.edges_to(path))

    def _edges(self, importer: str) -> dict[str, list[ImportEdge]]:
        if importer not in self._by_target:
            edges = self._by_target[importer] = {}
            for edge in self._sources.imports(importer).edges:
                edges.setdefault(edge.target, []).append(edge)
        return self._by_target[importer]

    def _in_package(self, path: str, *, changed: bool) -> Iterator[DependencyStep]:
        sources, is_go = self._sources, family_of(path) == "go"
        nodes = [node for node in sources.nodes(path) if node.name not in ("init", "main", "_")]
        names = {node.name for node in nodes if not node.owner}
        methods = {node.name for node in nodes if node.owner and is_go}
        if not is_go:
            names.add(name_of(path).rpartition(".")[0])
        key = folder_of(path) if is_go else self._gone.get(path) or sources.package(path)
        for other in self._packages.get((is_go, key), []):
            if other == path or not (path in self._gone or sources.shares_package(other, path)):
                continue
            if mention := sources.first_mention(other, names):
                yield DependencyStep(
                    other, mention[1], path, "uses", "resolved", f"uses {mention[0]}"
                )
            elif mention := sources.first_mention(other, methods):  # it may be another type's
                yield DependencyStep(
                    other, mention[1], path, "uses", "guessed", f"uses {mention[0]}"
                )
            elif is_go and changed:
                yield DependencyStep(other, 1, path, "uses", "guessed", "built as one package")

    @cached_property
    def _packages(self) -> dict[tuple[bool, str], list[str]]:
        packages: dict[tuple[bool, str], list[str]] = {}
        for path in sorted(self._sources.files):
            if (family := family_of(path)) in _PACKAGED:
                key = folder_of(path) if family == "go" else self._sources.package(path)
                packages.setdefault((family == "go", key), []).append(path)
        return packages

    @cached_property
    def _python_files(self) -> list[str]:
        return sorted(path for path in self._sources.files if family_of(path) == "python")

    @cached_property
    def _tests_by_name(self) -> dict[tuple[str, frozenset[str]], list[str]]:
        tests: dict[tuple[str, frozenset[str]], list[str]] = {}
        for path in sorted(filter(self._sources.is_test, self._sources.files)):
            if family_of(path) and re.search(r"(?i)test|spec", name_of(path)):
                tests.setdefault((family_of(path), name_words(path)), []).append(path)
        return tests

    def _former_package(self, path: str) -> str:
        """Infer a deleted Java file's package from its folder, below the source root."""
        if family_of(path) != "java":
            return ""
        dotted = "." + folder_of(path).replace("/", ".")
        known = [
            name for is_go, name in self._packages if not is_go and dotted.endswith(f".{name}")
        ]
        for root in (".java.", ".kotlin.", ".src."):
            if root in dotted:
                return max([dotted.partition(root)[2], *known], key=len)
        return max(known, key=len, default=dotted[1:])

    @cached_property
    def _importing_gone(self) -> dict[str, list[tuple[str, ImportEdge]]]:
        resolver = self._sources.resolver_with(self._gone)
        found: dict[str, list[tuple[str, ImportEdge]]] = {}
        for path in sorted(self._sources.files):
            for edge in resolver.resolve(path, self._sources.written_imports(path)).edges:
                if edge.target in self._gone:
                    found.setdefault(edge.target, []).append((path, edge))
        return found


def _dependent(edge: Edge) -> Dependent:
    why = f"{edge.why}, {edge.hint}" if edge.hint else edge.why
    return Dependent(
        DependencyStep(edge.source.path, edge.line, edge.target.path, edge.relation, "guessed", why)
    )


def _beside(path: str, others: list[str]) -> list[str]:
    return [other for other in others if folder_of(other) == folder_of(path)]
