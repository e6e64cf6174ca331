"""The whole graph, worked out only as far as a question needs."""

from collections import deque
from collections.abc import Callable, Iterable

from citepack.core.identity import now
from citepack.index.graph.call_edges import Callers, calls_from, calls_to, runs_with
from citepack.index.graph.imported_edges import Hints, StoredHints
from citepack.index.graph.model import Edge, GraphInfo, Node, Relation
from citepack.index.graph.services import Services
from citepack.index.graph.sources import GraphSources
from citepack.index.snapshot import Snapshot
from citepack.index.symbols.symbols import Symbols

MAX_PATH_NODES = 5_000
_MAX_ENDS = 3
IMPORT_RELATIONS: dict[str, Relation] = {"export": "re_exports", "link": "links"}


class CodeGraph:
    def __init__(self, snapshot: Snapshot, hints: StoredHints | None = None) -> None:
        self.sources = GraphSources(snapshot)
        self.symbols = Symbols(self.sources)
        self.services = Services(self.sources)
        self.hints = Hints(self.sources, hints)

    def info(self) -> GraphInfo:
        sources, snapshot = self.sources, self.sources.snapshot
        broken = sources.resolver.broken_manifests()
        return GraphInfo(
            root=snapshot.root.as_posix(),
            revision=snapshot.git.head,
            dirty=snapshot.git.dirty,
            created_at=now(),
            ignored=snapshot.skipped,
            unresolved_imports=sum(one.kind != "link" for _, one in sources.unresolved),
            broken_manifests=[path for path in broken if not sources.is_test(path)],
            hints=self.hints.info,
        )

    def imports_of(self, path: str) -> list[Edge]:
        return [
            Edge(
                Node(path),
                Node(edge.target),
                IMPORT_RELATIONS.get(edge.kind, "imports"),
                edge.line,
                edge.confidence,
            )
            for edge in self.sources.imports(path).edges
        ]

    def callers(self, node: Node) -> Callers:
        """For a file, what imports it or links to it."""
        if node.symbol:
            found = calls_to(self.symbols, self.sources, node)
        else:
            edges = (
                edge for path in self.sources.importers(node.path) for edge in self.imports_of(path)
            )
            found = Callers([edge for edge in edges if edge.target == node])
        further = [*self.services.edges_to(node.path), *self.hints.edges_to(node.path)]
        found.edges += (edge for edge in further if not node.symbol or edge.target == node)
        found.edges = distinct(found.edges, files=not node.symbol)
        return found

    def callees(self, node: Node) -> list[Edge]:
        """For a file, what it imports or links to."""
        edges = self._calls_from(node) if node.symbol else self.imports_of(node.path)
        first, last = self.symbols.extent(node)
        for edge in (*self.services.edges_from(node.path), *self.hints.edges_from(node.path)):
            if not node.symbol or (edge.source.symbol and first <= edge.source.line <= last):
                edges.append(edge)
        return distinct(edges, files=not node.symbol)

    def all_edges_from(self, path: str, *, calls: bool) -> list[Edge]:
        edges = [*self.imports_of(path), *(self._calls_from(Node(path)) if calls else ())]
        return distinct([*edges, *self.services.edges_from(path), *self.hints.edges_from(path)])

    def _calls_from(self, node: Node) -> list[Edge]:
        return calls_from(self.symbols, self.sources, node)

    def call_chain(self, starts: list[Node], ends: list[Node]) -> list[Edge] | None:
        last_steps: dict[Node, list[Edge]] = {}
        for end in ends[:_MAX_ENDS]:  # these include the weak guesses and the overridden methods
            for edge in self.callers(end).edges:
                last_steps.setdefault(edge.source, []).append(edge)

        def steps(node: Node) -> list[Edge]:
            edges = [edge for edge in self.callees(node) if runs_with(edge.source, node)]
            return edges + last_steps.get(node, [])

        return _shortest(starts, set(ends), steps, lambda node: node)

    def file_chain(self, starts: list[Node], ends: list[Node]) -> list[Edge] | None:
        def whole(node: Node) -> Node:
            return Node(node.path)

        return _shortest(map(whole, starts), set(map(whole, ends)), self.callees, whole)


def distinct(edges: Iterable[Edge], *, files: bool = False) -> list[Edge]:
    """One edge for each line and target; a hint only where we found nothing ourselves.

    With `files`, only the edges that leave a file, and one hint at most for a pair of files.
    """
    kept: dict[tuple[Node, Node, int], Edge] = {}
    joined = set()
    for edge in edges:
        ends = (edge.source.path, edge.target.path) if files else (edge.source, edge.target)
        if (files and ends[0] == ends[1]) or (edge.hint and ends in joined):
            continue
        joined.add(ends)
        kept.setdefault((edge.source, edge.target, edge.line), edge)
    return list(kept.values())


class SearchLimitError(Exception):
    """The search for a chain gave up before it had tried everything."""


def _shortest(
    starts: Iterable[Node],
    ends: set[Node],
    steps: Callable[[Node], list[Edge]],
    arrive: Callable[[Node], Node],
) -> list[Edge] | None:
    """The chain with the fewest guesses, and among those the fewest steps."""
    reached: dict[Node, list[Edge]] = {}
    waiting: deque[tuple[Node, list[Edge]]] = deque((start, []) for start in starts)
    one_more_guess: list[tuple[Node, list[Edge]]] = []
    while waiting or one_more_guess:
        if not waiting:
            waiting, one_more_guess = deque(sorted(one_more_guess, key=lambda one: len(one[1]))), []
        node, chain = waiting.popleft()
        if node in ends:
            return chain
        if node in reached:
            continue
        if len(reached) >= MAX_PATH_NODES:
            raise SearchLimitError
        reached[node] = chain
        for edge in steps(node):
            queue = waiting if edge.confidence == "resolved" else one_more_guess
            queue.append((arrive(edge.target), [*chain, edge]))
    return None
