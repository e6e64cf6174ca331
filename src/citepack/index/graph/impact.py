"""What a change may affect: from the definitions that changed, along their uses, nearest first."""

import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from typing import Literal

from msgspec import Struct

from citepack.index.graph.changed_definitions import ChangedFile
from citepack.index.graph.dependents import Dependents
from citepack.index.graph.graph import CodeGraph
from citepack.index.graph.imports.tree import shared_depth
from citepack.index.graph.model import Node
from citepack.index.graph.namesakes import Namesakes, name_words
from citepack.index.graph.search_budget import SearchBudget
from citepack.index.graph.steps import DependencyStep, Dependent
from citepack.index.graph.subjects import Subject
from citepack.index.import_edges import Confidence
from citepack.index.languages.registry import language_of

MAX_WORK = 8_000_000
"""In characters parsed: a few seconds."""
MAX_SERVICE_FILES = 300
"""Routes and contracts mean reading files, so they are followed from the nearest ones only."""

_UI_PAGE = (
    r"(?:^|/)(?:pages|screens)/(?!api/|.*components/).*\.(?:[jt]sx|js|vue|svelte|astro|py)$"
    r"|(?:^|/)(?:routes|views)/(?!.*components/).*\.(?:[jt]sx|vue|svelte)$"
    r"|(?:^|/)app/(?:.*/)?(?:page|layout|route)\.[jt]sx?$|(?:^|/)pages/api/"
    r"|(?:^|/)\+(?:page|layout|server)[^/]*$|[a-z](?:Page|Screen)\.(?:[jt]sx|vue|svelte)$"
    r"|\.page\.[jt]sx?$"
)
_MAX_NAMES = 20
_FILE_ASPECTS = ("whole", "fields", "top_level", "loading")

Kind = Literal["module", "page", "test"]
_Chain = tuple[DependencyStep, ...]
_Waiting = tuple[int, int, int, Subject, _Chain]
"""A distance, a cost, the order of arrival, a subject and its chain."""


class Affected(Struct, frozen=True):
    path: str
    kind: Kind
    via: list[DependencyStep]
    """From this file to a changed one. Only the first step can be a guess."""
    distance: int
    """1 when it uses a changed file itself. Passing through a re-export adds nothing."""
    confidence: Confidence


class SearchEnd(Struct, frozen=True):
    """Where a search that ran out of its budget stopped."""

    distance: int
    """Files this many steps from the change, or more, may be missing."""
    unfollowed: int
    """How many definitions were reached, and not looked up."""
    common_names: list[str]
    """The first few names whose uses were looked for only in the nearest files."""


class Reach(Struct, frozen=True):
    affected: list[Affected]
    """Nearest first, and the guesses after all the rest."""
    stopped: SearchEnd | None
    unexamined: list[str]
    """Files that hold a name that was looked up, and couldn't be examined."""


def affected_by(
    graph: CodeGraph,
    changes: Sequence[ChangedFile],
    limit: int | None = MAX_WORK,
    known: Sequence[Subject] = (),
    service_files: int = MAX_SERVICE_FILES,
) -> Reach:
    """List the other files that depend on what changed. `limit` bounds the work.

    `known` are definitions in those files that the caller has already found to have changed.
    """
    return _Search(graph, changes, limit).run(known, service_files)


class _Search:
    def __init__(self, graph: CodeGraph, changes: Sequence[ChangedFile], limit: int | None) -> None:
        self._graph, self._sources = graph, graph.sources
        self._changes = {one.path: one for one in changes}
        self._budget = SearchBudget(graph.sources, limit)
        gone = sorted(self._changes.keys() - set(graph.sources.listed))
        self._dependents = Dependents(graph, gone, self._budget)
        self._waiting: list[_Waiting] = []
        self._order = count()
        self._distances: dict[Subject, int] = {}
        self._reached: dict[str, dict[str, _Chain]] = {}
        """By file, nearest first: the symbols that were followed, with `""` for the file."""
        self._best: dict[str, _Chain] = {}

    def run(self, known: Sequence[Subject], service_files: int) -> Reach:
        self._queue(known, ())
        for change in self._changes.values():
            self._queue(self._starts(change), ())
            self._record(self._dependents.files.linking(change.path), ())
        stopped = self._spread()
        self._add_guesses(service_files)
        affected = [
            Affected(path, self._kind(path), list(via), _distance(via), via[0].confidence)
            for path, via in self._best.items()
            if path in self._sources.files
        ]
        return Reach(sorted(affected, key=_nearness), stopped, sorted(self._budget.unexamined))

    def _starts(self, change: ChangedFile) -> Iterator[Subject]:
        path = change.path
        if change.whole:
            yield Subject(Node(path), "whole")
        for one in change.definitions:
            nodes = self._sources.defined(path, one.symbol)
            line = one.new.signature_start if one.new else 0
            for node in [node for node in nodes if node.line == line] or nodes:
                yield Subject(node, "behaviour")
            if not nodes and (last := one.new or one.old):
                yield Subject(Node(path, 0, one.symbol, last.kind), "removed")
        # An outline leaves out fields, and most functions inside others.
        for line in change.new_lines if path in self._sources.files else ():
            if (holder := self._graph.symbols.holder(path, line)).symbol:
                yield Subject(holder, "behaviour")
        yield from (Subject(Node(path, 0, name), "binding") for name in change.rebound)

    def _spread(self) -> SearchEnd | None:
        """Follow the subjects until none is left. Those that need no parsing are never dropped."""
        dropped: dict[Subject, int] = {}
        cut: list[_Waiting] = []
        while self._waiting or (cut and not self._budget.is_spent):
            # What is left when all else is done goes to the names that were too common.
            entry = heapq.heappop(self._waiting or cut)
            self._budget.waiting = len(self._waiting)
            distance, _, _, subject, via = entry
            if distance > self._distances[subject]:
                continue
            is_free = subject.aspect == "loading" or (subject.aspect == "whole" and not via)
            if self._budget.is_spent and not is_free:
                dropped[subject] = distance
                continue
            refusals = self._budget.refusals
            self._follow(subject, via)
            if self._budget.refusals > refusals:
                heapq.heappush(cut, entry)
        if not (dropped or cut):
            return None
        nearest = min([*dropped.values(), *(entry[0] for entry in cut)])
        names = dict.fromkeys(entry[3].node.name for entry in sorted(cut))
        return SearchEnd(nearest + 1, len(dropped), list(names)[:_MAX_NAMES])

    def _follow(self, subject: Subject, via: _Chain) -> None:
        path = subject.node.path
        if path not in self._reached:
            self._record(self._dependents.files.loading(path), via)
        symbol = "" if subject.aspect in _FILE_ASPECTS else subject.node.symbol
        self._reached.setdefault(path, {}).setdefault(symbol, via)
        self._record(self._dependents.of(subject, direct=not via), via)

    def _record(self, dependents: Iterable[Dependent], via: _Chain) -> None:
        for one in dependents:
            step = one.step
            chain = (step, *via) if step and step.path != step.target else via
            if step and chain is not via and step.path not in self._changes:
                known = self._best.get(step.path)
                if known is None or _rank(chain) < _rank(known):
                    self._best[step.path] = chain
                    if step.confidence == "resolved" and step.relation != "imports":
                        self._dependents.settle(step.path)
            if step is None or step.confidence == "resolved":
                self._queue(one.onward, chain)

    def _queue(self, subjects: Iterable[Subject], via: _Chain) -> None:
        distance = _distance(via, onward=True)
        for subject in subjects:
            if distance < self._distances.get(subject, distance + 1):
                self._distances[subject] = distance
                entry = (distance, self._cost(subject), next(self._order), subject, via)
                heapq.heappush(self._waiting, entry)

    def _cost(self, subject: Subject) -> int:
        """Order subjects that are equally near: rare names first, fields and guesses last."""
        if subject.aspect in ("members", "fields"):
            return len(self._sources.files)
        name = subject.node.name
        is_searched = name.isidentifier() and not self._budget.is_spent
        return len(self._sources.mentioning(name)) if is_searched else 0

    def _add_guesses(self, service_files: int) -> None:
        namesakes, graph = Namesakes(self._sources), self._graph
        for path in self._changes.keys() & self._reached.keys():
            named = (
                DependencyStep(test, 1, path, "uses", "guessed", "named after it")
                for test in namesakes.tests_of(path)
            )
            self._record(map(Dependent, named), ())
        nearest = set(islice(self._reached, service_files))
        for path, symbols in self._reached.items():
            edges = graph.services.edges_to(path) if path in nearest else []
            is_whole = path in self._changes and self._changes[path].whole
            for edge in (*edges, *graph.hints.edges_to(path)):
                symbol = edge.target.symbol
                via = () if is_whole else symbols.get(symbol)
                if via is None and not symbol:  # a table of routes, or a hint about the file
                    via = next(iter(symbols.values()))
                if via is not None:
                    why = f"{edge.why}, {edge.hint}" if edge.hint else edge.why
                    ends = (edge.source.path, edge.line, path, edge.relation)
                    step = DependencyStep(*ends, "guessed", why, symbol, edge.source.symbol)
                    self._record([Dependent(step)], via)

    def _kind(self, path: str) -> Kind:
        if self._sources.is_test(path):
            return "test"
        language = language_of(path)
        is_markup = language is not None and language.family == "html"
        is_document = is_markup or self._sources.files[path].kind == "docs"
        return "page" if is_document or re.search(_UI_PAGE, path) else "module"


def _distance(via: _Chain, *, onward: bool = False) -> int:
    """Count a chain's steps, except those that only pass a name on to the next."""
    passing = via if onward else via[1:]
    return len(via) - sum(step.relation == "re_exports" for step in passing)


def _rank(via: _Chain) -> tuple[bool, int, bool, bool, int]:
    """Prefer a sure chain, then a short one, then a line that uses the name to one that imports."""
    step = via[0]
    is_import = step.relation in ("imports", "re_exports")
    return step.confidence == "guessed", _distance(via), is_import, not step.symbol, step.line


def _nearness(one: Affected) -> tuple[bool, int, int, str]:
    """Sort by distance, except that a test named after the changed file comes first."""
    origin = one.via[-1].target
    theirs = name_words(origin)
    namesake = one.kind == "test" and bool(theirs) and theirs <= name_words(one.path)
    distance = 0 if namesake else one.distance
    return one.confidence == "guessed", distance, -shared_depth(one.path, origin), one.path
