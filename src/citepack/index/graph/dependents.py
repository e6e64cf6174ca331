"""One step of `impact`: the lines that depend on something, and what to go on from."""

import re
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from citepack.index.graph import pytest_fixtures
from citepack.index.graph.file_dependents import FileDependents
from citepack.index.graph.graph import CodeGraph
from citepack.index.graph.importers import passes_on
from citepack.index.graph.imports.tree import folder_of, name_of
from citepack.index.graph.model import Node
from citepack.index.graph.search_budget import SearchBudget
from citepack.index.graph.steps import Dependent, reference_step, step_to
from citepack.index.graph.subjects import (
    CALLABLE_KINDS,
    COMPONENTS,
    EXPORTS_ITSELF,
    Holders,
    Subject,
)
from citepack.index.import_edges import ImportEdge
from citepack.index.languages.registry import family_of
from citepack.index.symbols.model import Reference

_SPECIAL_METHODS = {
    "python": r"__\w+__",
    "javascript": "constructor",
    "php": r"__\w+",
    "ruby": r"initialize|method_missing|\W+",
    "swift": "init|deinit|subscript",
    "c": r"~\w+|operator\W.*",
}
_GO_CALLBACKS = frozenset(
    "Error Len Less MarshalJSON Read ServeHTTP String Swap UnmarshalJSON Unwrap Write".split()
)
_OVERRIDE = re.compile(r"(?m)^\s*(?:@[Oo]verride\b|(?:\w+ )*override )")
_RUN_BY_TEST_RUNNER = re.compile(r"(?i)test|set_?up|tear_?down|benchmark")
_ONLY_NAMES_A_TYPE = re.compile(r"(?:->|\w: |isinstance\(|issubclass\(|except )[^=]*$")
_CLASSES_ARE_VALUES = ("python", "javascript", "ruby")


class Dependents:
    """Finds what depends on a subject. `gone` are deleted files."""

    def __init__(self, graph: CodeGraph, gone: Collection[str], budget: SearchBudget) -> None:
        self._sources, self._symbols = graph.sources, graph.symbols
        self._budget = budget
        self._settled: set[str] = set()
        self.files = FileDependents(graph, gone, budget)
        self._holders = Holders(graph)

    def settle(self, path: str) -> None:
        """Search a file no more, if it is listed already and nothing can depend on it."""
        if self._holders.is_dead_end(path):
            self._settled.add(path)

    def of(self, subject: Subject, *, direct: bool) -> Iterator[Dependent]:
        """Yield a subject's dependents. `direct` says that it is in a changed file."""
        node = subject.node
        match subject.aspect:
            case "whole":
                return self.files.of_whole(node.path)
            case "fields":
                return self.files.of_fields(node.path)
            case "top_level":
                return self.files.of_top_level(node.path)
            case "loading":
                return self.files.of_loading(node.path)
            case "binding":
                return self.files.of_binding(node)
            case "removed":
                return self._of_removed(node)
            case "members":
                return self._of_uncalled_method(node)
        return self._of_definition(subject, direct)

    def _of_definition(self, subject: Subject, direct: bool) -> Iterator[Dependent]:
        node, sources = subject.node, self._sources
        if implied := tuple(self._implied_by(node)):
            yield Dependent(None, implied)
        if pytest_fixtures.runs_unasked(sources, node):
            yield from self.files.tests_in_scope(node)
        elif name := pytest_fixtures.fixture_name(sources, node):
            for path, line in pytest_fixtures.requests_for(sources, node, name):
                step = step_to(self._sources, path, line, node, why="a fixture")
                yield Dependent(step, self._holders.of_line(path, line))
        elif self._is_used_by_name(node):
            uses = self._uses(node, with_configuration=direct)
            for one in uses:
                yield from self._use(subject, one, direct)
            users = {one.path for one in uses if one.confidence == "resolved" and _is_use(one)}
            # That a test calls a changed method doesn't say how the product gets there.
            if not users or (
                direct and node.path not in users and all(map(sources.is_test, users))
            ):
                yield Dependent(None, tuple(self._holding_unused(node)))

    def _holding_unused(self, node: Node) -> Iterator[Subject]:
        """Yield what a definition with no known use may be reached through."""
        owners = self._holders.owners(node)
        yield from (Subject(one, "contents") for one in owners if one.kind == "constant")
        is_go = node.path.endswith(".go")
        head = self._sources.lines(node.path, self._sources.extent(node)[0], node.line)
        if node.kind == "method" and (
            node.name in _GO_CALLBACKS if is_go else _OVERRIDE.search(head)
        ):
            # A library calls it on the objects that it is handed. Go makes those by naming a type.
            yield from (Subject(one, "behaviour" if is_go else "instances") for one in owners)
        elif node.kind == "method":
            yield Subject(node, "members")
        is_loose = family_of(node.path) == "javascript" and all(o.kind != "class" for o in owners)
        if is_loose and EXPORTS_ITSELF.match(self._holders.statement_head(node.path, node.line)):
            yield Subject(Node(node.path, 0, "default"), "binding")

    def _is_used_by_name(self, node: Node) -> bool:
        if "(" in node.symbol or _runs_at_load(node) or _runs_with_its_class(node):
            return False
        if node.symbol == "__all__":  # the names in it are followed themselves
            return False
        if node.kind == "module":  # one that only groups classes is opened again in many files
            members = (one for one in self._sources.nodes(node.path) if one.owner == node.symbol)
            return any(one.kind in CALLABLE_KINDS for one in members)
        if not self._sources.is_test(node.path):
            return True
        is_test_case = node.kind in CALLABLE_KINDS and _RUN_BY_TEST_RUNNER.match(node.name)
        return not is_test_case and not self._holders.is_dead_end(node.path)

    def _implied_by(self, node: Node) -> Iterator[Subject]:
        """Yield what is reached along with a definition, though it doesn't use its name."""
        sources, file = self._sources, Node(node.path)
        if node.path.endswith(COMPONENTS):
            yield Subject(Node(node.path, 0, "default"), "binding")
        if _runs_at_load(node):
            yield Subject(file, "top_level")
        elif "(" in node.symbol and not sources.is_test(node.path):  # as `app.get("/a", ...)`
            yield from self._holders.of_statement(node.path, node.line)
        is_test_case = sources.is_test(node.path) and _RUN_BY_TEST_RUNNER.match(node.name)
        are_options = node.kind == "class" and node.name in ("Meta", "Config")
        for owner in self._holders.owners(node):
            if owner.kind in CALLABLE_KINDS:
                yield Subject(owner, "behaviour")
            elif _runs_with_its_class(node) or is_test_case or are_options:
                yield Subject(owner, "instances")
        if node.kind in (*CALLABLE_KINDS, "class"):
            decorators = sources.lines(node.path, sources.extent(node)[0], node.line - 1)
            for name in re.findall(r"(?m)^\s*@(\w+)\.", decorators):
                yield from (
                    Subject(one, "contents") for one in self._holders.variables(node.path, name)
                )

    def _uses(self, node: Node, *, with_configuration: bool = False) -> list[Reference]:
        family, files = family_of(node.path), self._sources.files

        def is_relevant(path: str) -> bool:
            is_configuration = path in files and files[path].kind == "config"
            return path not in self._settled and (
                family_of(path) == family
                or (family == "javascript" and path.endswith((".html", ".htm")))
                or (with_configuration and is_configuration)
            )

        found = self._symbols.references([node], self._budget.admitting(node.name, is_relevant))
        self._budget.unexamined.update(one.path for one in found.unexamined)
        return [self._weighed(one, node) for one in found.references if self._can_reach(one, node)]

    def _can_reach(self, one: Reference, node: Node) -> bool:
        """Whether a guess is worth listing. `x.f` is a module's `f` only where that is imported."""
        if one.confidence == "resolved" or one.kind == "mention":
            return True
        family = family_of(node.path)
        is_module = family == "javascript" and self._sources.written_imports(node.path)
        if not node.owner and (family == "python" or is_module):
            return self._are_neighbours(one.path, node.path)
        return self._sources.is_test(one.path) or not self._sources.is_test(node.path)

    def _weighed(self, one: Reference, node: Node) -> Reference:
        """Make a guess of a call through a Go interface that a distant type merely fits."""
        is_fitted = one.through and node.path.endswith(".go") and one.confidence == "resolved"
        if is_fitted and not self._are_neighbours(one.path, node.path):
            return replace(one, confidence="guessed", why=f"{one.why}, which its type fits")
        return one

    def _are_neighbours(self, path: str, other: str) -> bool:
        importers = self._sources.importers
        is_beside = folder_of(path) == folder_of(other)
        return is_beside or path in importers(other) or other in importers(path)

    def _use(self, subject: Subject, one: Reference, direct: bool) -> Iterator[Dependent]:
        node = subject.node
        if one.kind == "mention":
            if direct and f"{_module_name(node.path)}.{node.symbol}" in _quoted(one.text):
                yield Dependent(
                    step_to(self._sources, one.path, one.line, node, guess="named in a string")
                )
        elif one.through in ("override", "super") or (one.kind == "override" and one.through):
            return  # that runs other code than this
        elif one.kind == "override":
            if direct:
                why = "overrides it" if node.kind == "method" else "declares it too"
                yield Dependent(reference_step(one, node, why))
        elif one.kind == "import":
            if direct or not self._only_passes_on(one.path, one.line):
                yield Dependent(reference_step(one, node))
        elif self._depends_on_aspect(subject, one):
            is_sure, is_type = one.confidence == "resolved", one.kind == "type"
            onward = self._holders.of_line(one.path, one.line, is_type=is_type) if is_sure else ()
            yield Dependent(reference_step(one, node), onward)

    def _depends_on_aspect(self, subject: Subject, one: Reference) -> bool:
        if subject.aspect == "contents":
            return not one.text.startswith("@")
        if subject.aspect != "instances" or one.kind != "type":
            return True
        family = family_of(one.path)
        holder = self._sources.enclosing(one.path, one.line)
        header = self._sources.signature(holder) if holder.kind == "class" else ""
        if header and holder.line <= one.line <= holder.line + header.count("\n"):
            return True  # a subclass
        before = self._sources.lines(one.path, one.line, one.line)[: one.column - 1]
        is_annotation = family == "python" and _ONLY_NAMES_A_TYPE.search(before)
        return family in _CLASSES_ARE_VALUES and not is_annotation

    def _of_uncalled_method(self, method: Node) -> Iterator[Dependent]:
        for owner in self._holders.owners(method):
            why = f"uses {owner.name}, and no caller of {method.name} is known"
            for one in self._uses(owner):
                if one.confidence == "resolved" and _is_use(one):
                    yield Dependent(step_to(self._sources, one.path, one.line, method, guess=why))

    def _of_removed(self, node: Node) -> Iterator[Dependent]:
        if _runs_at_load(node):
            yield Dependent(None, (Subject(Node(node.path), "top_level"),))
        elif _runs_with_its_class(node):
            yield Dependent(
                None, tuple(Subject(one, "instances") for one in self._holders.owners(node))
            )
        elif "(" not in node.symbol:
            self._budget.charge_for(node.name)
            found = self._symbols.references_to_missing(node.path, node.symbol)
            self._budget.unexamined.update(one.path for one in found.unexamined)
            for one in found.references:
                if one.kind != "mention":
                    onward = (
                        self._holders.of_failing_import
                        if one.kind == "import"
                        else self._holders.of_line
                    )
                    yield Dependent(reference_step(one, node), onward(one.path, one.line))
            if node.kind == "method":  # its callers may now reach a base class's instead
                yield Dependent(None, (Subject(node, "members"),))

    def _only_passes_on(self, path: str, line: int) -> bool:
        edges = self._sources.imports(path).edges
        above = max((edge for edge in edges if edge.line <= line), key=_line, default=None)
        return above is not None and passes_on(path, above)


def _line(edge: ImportEdge) -> int:
    return edge.line


def _is_use(one: Reference) -> bool:
    return one.kind in ("call", "type", "value")


def _runs_at_load(node: Node) -> bool:
    """Whether a function is run by importing its file, or something from it."""
    return (family_of(node.path), node.symbol) in (("go", "init"), ("python", "__getattr__"))


def _runs_with_its_class(node: Node) -> bool:
    """Whether the language calls a method without its name: a constructor or an operator."""
    special = _SPECIAL_METHODS.get(family_of(node.path), "")
    is_constructor = node.name == node.owner.rpartition(".")[2] and not node.path.endswith(".go")
    return node.kind == "method" and (is_constructor or bool(re.fullmatch(special, node.name)))


def _module_name(path: str) -> str:
    stem = name_of(path).partition(".")[0]
    return name_of(folder_of(path)) if stem == "__init__" else stem


def _quoted(text: str) -> str:
    """The dotted paths in a line, with an entry point's `module:name` spelt as one too."""
    return " ".join(re.findall(r"[\w.]+[.:]\w+", text)).replace(":", ".")
