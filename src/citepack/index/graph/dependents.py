"""One step of `impact`: the lines that depend on something, and what to go on from."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from citepack.index.graph import pytest_fixtures
from citepack.index.graph.graph import IMPORT_RELATIONS, CodeGraph
from citepack.index.graph.importers import Importers, loads_for_effect, names_a_package
from citepack.index.graph.imports.tree import folder_of, is_within, name_of
from citepack.index.graph.model import Node, Relation
from citepack.index.graph.search_budget import SearchBudget
from citepack.index.import_edges import Confidence, ImportEdge
from citepack.index.kinds import is_named_as_test
from citepack.index.languages.registry import family_of
from citepack.index.symbols.model import TYPE_KINDS, Reference

_CALLABLE = ("function", "method")
_COMPONENTS = (".vue", ".svelte", ".astro")
_RELATIONS: dict[str, Relation] = {"call": "calls", "import": "imports"}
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
_EXPORTS_ITSELF = re.compile(r"export (?:default|=)|module\.exports\b|return\b")
_ONLY_NAMES_A_TYPE = re.compile(r"(?:->|\w: |isinstance\(|issubclass\(|except )[^=]*$")
_CLASSES_ARE_VALUES = ("python", "javascript", "ruby")

Aspect = Literal[
    "behaviour", "instances", "members", "contents", "removed", "binding",
    "whole", "fields", "top_level", "loading",
]  # fmt: skip


class Subject(Struct, frozen=True, order=True):
    """Something that a change reaches, and in which respect."""

    node: Node
    aspect: Aspect
    """Of a definition:

    - `behaviour`: what it does or is. Every use depends on that.
    - `instances`: how a class's objects are made. An annotation doesn't depend on that.
    - `members`: a method for which no caller is known. Users of its class are guesses.
    - `contents`: what is registered with a variable, as by `@app.route`.
    - `removed`: it is gone.
    - `binding`: what importers get from the file under this name.

    Of a file: `whole`; its `fields`, which take a parse to find; its `top_level` code; or its
    `loading`, which now fails.
    """


class DependencyStep(Struct, frozen=True):
    """One link of a chain: this line of this file depends on `target`."""

    path: str
    line: int
    target: str
    relation: Relation
    confidence: Confidence
    why: str = ""
    symbol: str = ""
    """The definition in `target` that it depends on, or empty for the file as a whole."""
    within: str = ""
    """The definition that holds the line, or empty at the top level."""


class Dependent(Struct, frozen=True):
    step: DependencyStep | None
    """None when one thing leads to another without a line that uses it."""
    onward: tuple[Subject, ...] = ()


class Dependents:
    """Finds what depends on a subject. `gone` are deleted files."""

    def __init__(self, graph: CodeGraph, gone: Collection[str], budget: SearchBudget) -> None:
        self._sources, self._symbols = graph.sources, graph.symbols
        self._importers = Importers(graph.sources, gone)
        self._gone = set(gone)
        self._budget = budget
        self._settled: set[str] = set()

    def settle(self, path: str) -> None:
        """Search a file no more, if it is listed already and nothing can depend on it."""
        if self._is_dead_end(path):
            self._settled.add(path)

    def _is_dead_end(self, path: str) -> bool:
        family = family_of(path)
        if not is_named_as_test(path) or self._sources.importers(path):
            return False
        if family in ("java", "csharp", "php"):  # a test class may still be extended
            return len(self._sources.mentioning(name_of(path).partition(".")[0])) <= 1
        return family in ("python", "javascript")

    def of(self, subject: Subject, *, direct: bool) -> Iterator[Dependent]:
        """Yield a subject's dependents. `direct` says that it is in a changed file."""
        node = subject.node
        match subject.aspect:
            case "whole":
                return self._of_whole_file(node.path)
            case "fields":
                return self._of_fields(node.path)
            case "top_level":
                return self._of_top_level(node.path)
            case "loading":
                return self._of_loading(node.path)
            case "binding":
                return self._of_binding(node)
            case "removed":
                return self._of_removed(node)
            case "members":
                return self._of_uncalled_method(node)
        return self._of_definition(subject, direct)

    def loading(self, path: str) -> Iterator[Dependent]:
        """Yield what takes in a file without naming any part of it, as `<script src>` does."""
        for importer, edge in self._importers.of(path):
            is_opaque = self._importers.is_opaque(importer, edge)
            if is_opaque and loads_for_effect(importer) and not _passes_on(importer, edge):
                yield self._import(importer, edge, self._holders(importer, edge.line))

    def linking(self, path: str) -> Iterator[Dependent]:
        found = self._importers.of(path)
        return (self._import(importer, edge) for importer, edge in found if edge.kind == "link")

    # Definitions

    def _of_definition(self, subject: Subject, direct: bool) -> Iterator[Dependent]:
        node, sources = subject.node, self._sources
        if implied := tuple(self._implied_by(node)):
            yield Dependent(None, implied)
        if pytest_fixtures.runs_unasked(sources, node):
            yield from self._tests_in_scope(node)
        elif name := pytest_fixtures.fixture_name(sources, node):
            for path, line in pytest_fixtures.requests_for(sources, node, name):
                step = self._step(path, line, node, why="a fixture")
                yield Dependent(step, self._holders(path, line))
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
        owners = self._owners(node)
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
        if is_loose and _EXPORTS_ITSELF.match(self._statement_head(node.path, node.line)):
            yield Subject(Node(node.path, 0, "default"), "binding")

    def _is_used_by_name(self, node: Node) -> bool:
        if "(" in node.symbol or _runs_at_load(node) or _runs_with_its_class(node):
            return False
        if node.symbol == "__all__":  # the names in it are followed themselves
            return False
        if node.kind == "module":  # one that only groups classes is opened again in many files
            members = (one for one in self._sources.nodes(node.path) if one.owner == node.symbol)
            return any(one.kind in _CALLABLE for one in members)
        if not self._sources.is_test(node.path):
            return True
        is_test_case = node.kind in _CALLABLE and _RUN_BY_TEST_RUNNER.match(node.name)
        return not is_test_case and not self._is_dead_end(node.path)

    def _implied_by(self, node: Node) -> Iterator[Subject]:
        """Yield what is reached along with a definition, though it doesn't use its name."""
        sources, file = self._sources, Node(node.path)
        if node.path.endswith(_COMPONENTS):
            yield Subject(Node(node.path, 0, "default"), "binding")
        if _runs_at_load(node):
            yield Subject(file, "top_level")
        elif "(" in node.symbol and not sources.is_test(node.path):  # as `app.get("/a", ...)`
            yield from self._top_level_statement(node.path, node.line)
        is_test_case = sources.is_test(node.path) and _RUN_BY_TEST_RUNNER.match(node.name)
        are_options = node.kind == "class" and node.name in ("Meta", "Config")
        for owner in self._owners(node):
            if owner.kind in _CALLABLE:
                yield Subject(owner, "behaviour")
            elif _runs_with_its_class(node) or is_test_case or are_options:
                yield Subject(owner, "instances")
        if node.kind in (*_CALLABLE, "class"):
            decorators = sources.lines(node.path, sources.extent(node)[0], node.line - 1)
            for name in re.findall(r"(?m)^\s*@(\w+)\.", decorators):
                yield from (Subject(one, "contents") for one in self._variables(node.path, name))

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
                yield Dependent(self._step(one.path, one.line, node, guess="named in a string"))
        elif one.through in ("override", "super") or (one.kind == "override" and one.through):
            return  # that runs other code than this
        elif one.kind == "override":
            if direct:
                why = "overrides it" if node.kind == "method" else "declares it too"
                yield Dependent(self._reference_step(one, node, why))
        elif one.kind == "import":
            if direct or not self._only_passes_on(one.path, one.line):
                yield Dependent(self._reference_step(one, node))
        elif self._depends_on_aspect(subject, one):
            is_sure, is_type = one.confidence == "resolved", one.kind == "type"
            onward = self._holders(one.path, one.line, is_type=is_type) if is_sure else ()
            yield Dependent(self._reference_step(one, node), onward)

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
        for owner in self._owners(method):
            why = f"uses {owner.name}, and no caller of {method.name} is known"
            for one in self._uses(owner):
                if one.confidence == "resolved" and _is_use(one):
                    yield Dependent(self._step(one.path, one.line, method, guess=why))

    def _of_removed(self, node: Node) -> Iterator[Dependent]:
        if _runs_at_load(node):
            yield Dependent(None, (Subject(Node(node.path), "top_level"),))
        elif _runs_with_its_class(node):
            yield Dependent(None, tuple(Subject(one, "instances") for one in self._owners(node)))
        elif "(" not in node.symbol:
            self._budget.charge_for(node.name)
            found = self._symbols.references_to_missing(node.path, node.symbol)
            self._budget.unexamined.update(one.path for one in found.unexamined)
            for one in found.references:
                if one.kind != "mention":
                    onward = self._failing if one.kind == "import" else self._holders
                    yield Dependent(self._reference_step(one, node), onward(one.path, one.line))
            if node.kind == "method":  # its callers may now reach a base class's instead
                yield Dependent(None, (Subject(node, "members"),))

    def _of_binding(self, node: Node) -> Iterator[Dependent]:
        name = node.symbol
        for importer, edge in self._importers.of(node.path):
            if names_a_package(importer, edge):
                continue
            for original, local in edge.names:
                if original == name or (name == "default" and not original):
                    yield from self._taking(importer, edge, local or name, node)
                elif original in ("", "*") and (
                    name in self._sources.words(importer)
                    or (original and _passes_on(importer, edge))
                ):
                    yield from self._taking(importer, edge, name, node)

    # Files

    def _of_whole_file(self, path: str) -> Iterator[Dependent]:
        nodes = self._sources.nodes(path)
        yield Dependent(None, tuple(Subject(node, "behaviour") for node in nodes))
        if family_of(path) and self._sources.has(path):
            yield Dependent(None, (Subject(Node(path), "fields"),))
        if path in self._gone:
            yield from self._of_loading(path)
        if pytest_fixtures.is_conftest(path):
            yield from self._tests_in_scope(Node(path))
        elif name_of(path) == "__init__.py":
            for test in self._tests:
                if test.endswith(".py") and is_within(test, folder_of(path)):
                    yield Dependent(self._step(test, 1, Node(path), why="Python runs it first"))
        yield from self._importing_whole(path, {node.symbol for node in nodes})

    def _importing_whole(self, path: str, defined: set[str]) -> Iterator[Dependent]:
        offers_more = not defined or name_of(path) == "__init__.py" or self._re_exports(path)
        for importer, edge in self._importers.of(path):
            if edge.kind == "link" or names_a_package(importer, edge):
                continue
            is_for_effect = not defined or loads_for_effect(importer)
            if self._importers.is_opaque(importer, edge) and not _passes_on(importer, edge):
                onward = self._holders(importer, edge.line) if is_for_effect else ()
                yield self._import(importer, edge, onward)
                continue
            yield self._import(importer, edge)
            # The uses of what the file defines are followed from the definitions.
            for original, local in edge.names:
                if original not in defined and (offers_more or original == "default"):
                    yield from self._taking(importer, edge, local, Node(path))
        if offers_more:
            names = {local for edge in self._sources.imports(path).edges for _, local in edge.names}
            bindings = (Node(path, 0, name) for name in sorted(names - {"", "*"}))
            yield Dependent(None, tuple(Subject(one, "binding") for one in bindings))

    def _of_fields(self, path: str) -> Iterator[Dependent]:
        self._budget.charge_for_parsing(path)
        nodes = self._symbols.definitions(path)
        # What a function defines is reached through that function.
        functions = tuple(f"{node.symbol}." for node in nodes if node.kind in _CALLABLE)
        outer = (node for node in nodes if not node.symbol.startswith(functions))
        yield Dependent(None, tuple(Subject(node, "behaviour") for node in outer))

    def _of_top_level(self, path: str) -> Iterator[Dependent]:
        file = Node(path)
        if pytest_fixtures.is_conftest(path):
            yield from self._tests_in_scope(file)
        for importer, edge in self._importers.of(path):
            if edge.kind == "link" or family_of(importer) == "c":  # a header runs nothing
                continue
            if self._importers.is_opaque(importer, edge):
                yield self._import(importer, edge, self._holders(importer, edge.line))
            elif self._sources.is_test(importer):
                why = "importing it runs the code that is affected"
                yield Dependent(self._step(importer, edge.line, file, guess=why))
        if family_of(path) == "go":
            for test in self._tests:
                if folder_of(test) == folder_of(path) and test.endswith(".go"):
                    yield Dependent(self._step(test, 1, file, why="Go runs it first"))

    def _of_loading(self, path: str) -> Iterator[Dependent]:
        if pytest_fixtures.is_conftest(path):
            yield from self._tests_in_scope(Node(path))
        for importer, edge in self._importers.of(path):
            if edge.kind != "link" and not names_a_package(importer, edge):
                yield self._import(importer, edge, self._failing(importer, edge.line))

    def _failing(self, path: str, line: int) -> tuple[Subject, ...]:
        """What goes wrong when an import does: the function around it, or else its whole file."""
        if self._sources.enclosing(path, line).kind in _CALLABLE:
            return self._holders(path, line)
        return (Subject(Node(path), "loading"),) if loads_for_effect(path) else ()

    def _tests_in_scope(self, node: Node) -> Iterator[Dependent]:
        for test in pytest_fixtures.tests_in_scope(self._sources, node.path):
            yield Dependent(self._step(test, 1, node, why="pytest runs it"))

    def _taking(
        self, importer: str, edge: ImportEdge, local: str, node: Node
    ) -> Iterator[Dependent]:
        """Yield an import, and the lines that use the name that it binds."""
        passed = (Subject(Node(importer, 0, local), "binding"),)
        yield self._import(importer, edge, passed if _passes_on(importer, edge) else ())
        for line in self._importers.lines_using(importer, edge, local):
            guess = "the import is guessed" if edge.confidence == "guessed" else ""
            step = self._step(importer, line, node, guess=guess)
            yield Dependent(step, self._holders(importer, line))

    # What holds a line

    def _holders(self, path: str, line: int, *, is_type: bool = False) -> tuple[Subject, ...]:
        """Find what is affected when this line is."""
        if self._is_dead_end(path):
            return ()
        holder = self._sources.enclosing(path, line)
        if holder.kind not in _CALLABLE:  # it may be a field, which takes a parse to find
            holder = self._symbols.holder(path, line)
        if not holder.symbol or holder.kind == "module":
            return tuple(self._top_level_statement(path, line))
        if holder.kind == "class":
            return (Subject(holder, "instances"),)
        found = [Subject(holder, "behaviour")]
        if holder.kind in ("field", "constant") and not is_type:
            found += (Subject(one, "instances") for one in self._owners(holder))
        return tuple(found)

    def _top_level_statement(self, path: str, line: int) -> Iterator[Subject]:
        head = self._statement_head(path, line)
        if _EXPORTS_ITSELF.match(head) or path.endswith(_COMPONENTS):
            yield Subject(Node(path, 0, "default"), "binding")
        elif "__name__" not in head:
            yield Subject(Node(path), "top_level")
        if receiver := re.match(r"([\w$]+)\s*(?:[.\[]|\+=)", head):
            yield from (Subject(one, "contents") for one in self._variables(path, receiver[1]))

    def _statement_head(self, path: str, line: int) -> str:
        """The first line of the top-level statement around a line."""
        lines = self._sources.lines(path, 1, line).split("\n")
        return next((one for one in reversed(lines) if re.match(r"[^\s)}\]]", one)), "")

    def _variables(self, path: str, name: str) -> list[Node]:
        """Find the top-level variable that a file defines or imports under a name."""
        places = [(path, name)] + [
            (edge.target, original)
            for edge in self._sources.imports(path).edges
            for original, local in edge.names
            if local == name and edge.confidence == "resolved"
        ]
        found = (node for place in places for node in self._sources.defined(*place))
        return [node for node in found if node.kind == "constant"]

    def _owners(self, node: Node) -> list[Node]:
        """Find what encloses a definition. A Go method's type may be in another file."""
        if not node.owner:
            return []
        return self._sources.defined(node.path, node.owner) or [
            one
            for one in self._sources.named(family_of(node.path), node.owner.rpartition(".")[2])
            if one.kind in TYPE_KINDS and folder_of(one.path) == folder_of(node.path)
        ]

    # Steps

    def _step(
        self, path: str, line: int, node: Node, *, why: str = "", guess: str = ""
    ) -> DependencyStep:
        confidence: Confidence = "guessed" if guess else "resolved"
        within = self._sources.enclosing(path, line).symbol if line > 1 else ""
        return DependencyStep(
            path, line, node.path, "uses", confidence, guess or why, node.symbol, within
        )

    def _reference_step(self, one: Reference, node: Node, why: str = "") -> DependencyStep:
        relation = _RELATIONS.get(one.kind, "uses")
        evidence = (one.confidence, one.why or why, node.symbol, one.within)
        return DependencyStep(one.path, one.line, node.path, relation, *evidence)

    def _import(self, importer: str, edge: ImportEdge, onward: Iterable[Subject] = ()) -> Dependent:
        relation = IMPORT_RELATIONS.get(edge.kind, "imports")
        relation = "re_exports" if _passes_on(importer, edge) else relation
        why = "the import may mean another file" if edge.confidence == "guessed" else ""
        step = DependencyStep(importer, edge.line, edge.target, relation, edge.confidence, why)
        return Dependent(step, tuple(onward))

    def _only_passes_on(self, path: str, line: int) -> bool:
        edges = self._sources.imports(path).edges
        above = max((edge for edge in edges if edge.line <= line), key=_line, default=None)
        return above is not None and _passes_on(path, above)

    def _re_exports(self, path: str) -> bool:
        return any(edge.kind == "export" for edge in self._sources.imports(path).edges)

    @cached_property
    def _tests(self) -> list[str]:
        return sorted(filter(self._sources.is_test, self._sources.files))


def _line(edge: ImportEdge) -> int:
    return edge.line


def _is_use(one: Reference) -> bool:
    return one.kind in ("call", "type", "value")


def _passes_on(importer: str, edge: ImportEdge) -> bool:
    return edge.kind == "export" or name_of(importer) == "__init__.py"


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
