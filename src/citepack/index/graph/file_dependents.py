"""What depends on a file as a whole, or on a name that it passes on: found from imports."""

from collections.abc import Collection, Iterator
from functools import cached_property

from citepack.index.graph import pytest_fixtures
from citepack.index.graph.graph import CodeGraph
from citepack.index.graph.importers import Importers, loads_for_effect, names_a_package, passes_on
from citepack.index.graph.imports.tree import folder_of, is_within, name_of
from citepack.index.graph.model import Node
from citepack.index.graph.search_budget import SearchBudget
from citepack.index.graph.steps import Dependent, importing, step_to
from citepack.index.graph.subjects import CALLABLE_KINDS, Holders, Subject
from citepack.index.import_edges import ImportEdge
from citepack.index.languages.registry import family_of


class FileDependents:
    """`gone` are deleted files."""

    def __init__(self, graph: CodeGraph, gone: Collection[str], budget: SearchBudget) -> None:
        self._sources, self._symbols = graph.sources, graph.symbols
        self._importers = Importers(graph.sources, gone)
        self._holders = Holders(graph)
        self._gone = set(gone)
        self._budget = budget

    def loading(self, path: str) -> Iterator[Dependent]:
        """Yield what takes in a file without naming any part of it, as `<script src>` does."""
        for importer, edge in self._importers.of(path):
            is_opaque = self._importers.is_opaque(importer, edge)
            if is_opaque and loads_for_effect(importer) and not passes_on(importer, edge):
                yield importing(importer, edge, self._holders.of_line(importer, edge.line))

    def linking(self, path: str) -> Iterator[Dependent]:
        found = self._importers.of(path)
        return (importing(importer, edge) for importer, edge in found if edge.kind == "link")

    def of_whole(self, path: str) -> Iterator[Dependent]:
        nodes = self._sources.nodes(path)
        yield Dependent(None, tuple(Subject(node, "behaviour") for node in nodes))
        if family_of(path) and self._sources.has(path):
            yield Dependent(None, (Subject(Node(path), "fields"),))
        if path in self._gone:
            yield from self.of_loading(path)
        if pytest_fixtures.is_conftest(path):
            yield from self.tests_in_scope(Node(path))
        elif name_of(path) == "__init__.py":
            for test in self._tests:
                if test.endswith(".py") and is_within(test, folder_of(path)):
                    yield Dependent(
                        step_to(self._sources, test, 1, Node(path), why="Python runs it first")
                    )
        yield from self._importing_whole(path, {node.symbol for node in nodes})

    def _importing_whole(self, path: str, defined: set[str]) -> Iterator[Dependent]:
        offers_more = not defined or name_of(path) == "__init__.py" or self._re_exports(path)
        for importer, edge in self._importers.of(path):
            if edge.kind == "link" or names_a_package(importer, edge):
                continue
            is_for_effect = not defined or loads_for_effect(importer)
            if self._importers.is_opaque(importer, edge) and not passes_on(importer, edge):
                onward = self._holders.of_line(importer, edge.line) if is_for_effect else ()
                yield importing(importer, edge, onward)
                continue
            yield importing(importer, edge)
            # The uses of what the file defines are followed from the definitions.
            for original, local in edge.names:
                if original not in defined and (offers_more or original == "default"):
                    yield from self._taking(importer, edge, local, Node(path))
        if offers_more:
            names = {local for edge in self._sources.imports(path).edges for _, local in edge.names}
            bindings = (Node(path, 0, name) for name in sorted(names - {"", "*"}))
            yield Dependent(None, tuple(Subject(one, "binding") for one in bindings))

    def of_fields(self, path: str) -> Iterator[Dependent]:
        self._budget.charge_for_parsing(path)
        nodes = self._symbols.definitions(path)
        # What a function defines is reached through that function.
        functions = tuple(f"{node.symbol}." for node in nodes if node.kind in CALLABLE_KINDS)
        outer = (node for node in nodes if not node.symbol.startswith(functions))
        yield Dependent(None, tuple(Subject(node, "behaviour") for node in outer))

    def of_top_level(self, path: str) -> Iterator[Dependent]:
        file = Node(path)
        if pytest_fixtures.is_conftest(path):
            yield from self.tests_in_scope(file)
        for importer, edge in self._importers.of(path):
            if edge.kind == "link" or family_of(importer) == "c":  # a header runs nothing
                continue
            if self._importers.is_opaque(importer, edge):
                yield importing(importer, edge, self._holders.of_line(importer, edge.line))
            elif self._sources.is_test(importer):
                why = "importing it runs the code that is affected"
                yield Dependent(step_to(self._sources, importer, edge.line, file, guess=why))
        if family_of(path) == "go":
            for test in self._tests:
                if folder_of(test) == folder_of(path) and test.endswith(".go"):
                    yield Dependent(step_to(self._sources, test, 1, file, why="Go runs it first"))

    def of_loading(self, path: str) -> Iterator[Dependent]:
        if pytest_fixtures.is_conftest(path):
            yield from self.tests_in_scope(Node(path))
        for importer, edge in self._importers.of(path):
            if edge.kind != "link" and not names_a_package(importer, edge):
                yield importing(
                    importer, edge, self._holders.of_failing_import(importer, edge.line)
                )

    def of_binding(self, node: Node) -> Iterator[Dependent]:
        name = node.symbol
        for importer, edge in self._importers.of(node.path):
            if names_a_package(importer, edge):
                continue
            for original, local in edge.names:
                if original == name or (name == "default" and not original):
                    yield from self._taking(importer, edge, local or name, node)
                elif original in ("", "*") and (
                    name in self._sources.words(importer)
                    or (original and passes_on(importer, edge))
                ):
                    yield from self._taking(importer, edge, name, node)

    def tests_in_scope(self, node: Node) -> Iterator[Dependent]:
        for test in pytest_fixtures.tests_in_scope(self._sources, node.path):
            yield Dependent(step_to(self._sources, test, 1, node, why="pytest runs it"))

    def _taking(
        self, importer: str, edge: ImportEdge, local: str, node: Node
    ) -> Iterator[Dependent]:
        """Yield an import, and the lines that use the name that it binds."""
        passed = (Subject(Node(importer, 0, local), "binding"),)
        yield importing(importer, edge, passed if passes_on(importer, edge) else ())
        for line in self._importers.lines_using(importer, edge, local):
            guess = "the import is guessed" if edge.confidence == "guessed" else ""
            step = step_to(self._sources, importer, line, node, guess=guess)
            yield Dependent(step, self._holders.of_line(importer, line))

    def _re_exports(self, path: str) -> bool:
        return any(edge.kind == "export" for edge in self._sources.imports(path).edges)

    @cached_property
    def _tests(self) -> list[str]:
        return sorted(filter(self._sources.is_test, self._sources.files))
