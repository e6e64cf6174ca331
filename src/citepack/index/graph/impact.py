"""What a change to some files may affect, nearest first."""

import heapq
import re
from collections.abc import Collection, Iterator
from typing import Literal

from msgspec import Struct

from citepack.index.graph.dependents import DependencyStep, Dependent, Dependents, name_words
from citepack.index.graph.graph import CodeGraph
from citepack.index.graph.imports.tree import name_of, shared_depth
from citepack.index.import_edges import Confidence
from citepack.index.kinds import is_named_as_test
from citepack.index.languages.registry import family_of
from citepack.index.snapshot import Snapshot

MAX_SERVICE_FILES = 300
"""Routes and contracts mean reading files, so they are followed from the nearest ones only."""

_UI_PAGE = (
    r"(?:^|/)(?:pages|screens)/(?!api/|.*components/).*\.(?:[jt]sx|js|vue|svelte|astro|py)$"
    r"|(?:^|/)(?:routes|views)/(?!.*components/).*\.(?:[jt]sx|vue|svelte)$"
    r"|(?:^|/)app/(?:.*/)?(?:page|layout|route)\.[jt]sx?$|(?:^|/)pages/api/"
    r"|(?:^|/)\+(?:page|layout|server)[^/]*$|[a-z](?:Page|Screen)\.(?:[jt]sx|vue|svelte)$"
    r"|\.page\.[jt]sx?$"
)


class Affected(Struct, frozen=True):
    path: str
    kind: Literal["module", "page", "test"]
    via: list[DependencyStep]
    """From this file to a changed one."""
    distance: int
    """1 when it uses a changed file itself. Passing through a re-export adds nothing."""
    confidence: Confidence


class _Reached(Struct, frozen=True):
    guessed: bool
    distance: int
    via: list[DependencyStep]
    offers: frozenset[str]
    """The names under which it passes on what a changed file defines."""

    @property
    def rank(self) -> tuple[bool, int, int]:
        return self.guessed, self.distance, len(self.via)


def affected_by(graph: CodeGraph, changed: Collection[str]) -> list[Affected]:
    """List what depends on `changed`, which may include deleted files and is itself left out."""
    sources = graph.sources
    reached = _spread(graph, changed)
    affected = [
        Affected(
            path,
            _kind(graph, path),
            one.via,
            one.distance,
            "guessed" if one.guessed else "resolved",
        )
        for path, one in reached.items()
        if one.via and path in sources.files
    ]
    return sorted(affected, key=_nearness)


def affected_tests(snapshot: Snapshot, changed: Collection[str]) -> list[str]:
    """The test files that a change to these paths may affect: nearest first, helpers last."""
    graph = CodeGraph(snapshot)
    reached = [one.path for one in affected_by(graph, changed)]
    tests = [p for p in (*sorted(changed), *reached) if graph.sources.is_test(p) and family_of(p)]
    return sorted(tests, key=lambda path: not is_named_as_test(path))


def _spread(graph: CodeGraph, changed: Collection[str]) -> dict[str, _Reached]:
    """Each file's best chain: without guesses if there is one, and then the shortest."""
    sources = graph.sources
    dependents = Dependents(graph, sorted(set(changed).difference(sources.listed)))
    reached = {
        path: _Reached(False, 0, [], frozenset(node.symbol for node in sources.nodes(path)))
        for path in changed
    }
    waiting = [(one.rank, path) for path, one in sorted(reached.items())]
    done: set[str] = set()
    while waiting:
        path = heapq.heappop(waiting)[1]
        here = reached[path]
        if path in done or (here.via and not family_of(path)):  # a link's chain ends at its page
            continue
        done.add(path)
        for dependent in _dependents(dependents, path, here, len(done)):
            other = dependent.step.path
            if other in done or (here.via and not family_of(other)):
                continue
            there = _extended(here, dependent)
            known = reached.get(other)
            if known is None or there.rank < known.rank:
                reached[other] = there
                heapq.heappush(waiting, (there.rank, other))
            elif there.rank == known.rank and there.offers - known.offers:
                reached[other] = _Reached(
                    known.guessed, known.distance, known.via, known.offers | there.offers
                )
    return reached


def _dependents(
    dependents: Dependents, path: str, here: _Reached, order: int
) -> Iterator[Dependent]:
    yield from dependents.importing(path)
    yield from dependents.implicit(path, changed=not here.via)
    if order <= MAX_SERVICE_FILES:
        yield from dependents.across_services(path)
    yield from dependents.hinted(path)
    if not here.via:
        yield from dependents.namesakes(path)


def _extended(here: _Reached, dependent: Dependent) -> _Reached:
    step = dependent.step
    taken = {
        local
        for name, local in dependent.names
        if name in here.offers or (name == "default" and not here.via)
    }
    through_re_export = bool(here.via and taken)
    if any(pair == ("*", "*") for pair in dependent.names):
        taken |= here.offers
        through_re_export = bool(here.via and taken) and _passes_on(step)
    return _Reached(
        here.guessed or step.confidence == "guessed",
        here.distance + (not through_re_export),
        [step, *here.via],
        frozenset(taken if _passes_on(step) else ()),
    )


def _passes_on(step: DependencyStep) -> bool:
    return step.relation == "re_exports" or name_of(step.path) == "__init__.py"


def _kind(graph: CodeGraph, path: str) -> Literal["module", "page", "test"]:
    if graph.sources.is_test(path):
        return "test"
    is_document = not family_of(path) and not path.endswith(".ipynb")
    return "page" if is_document or re.search(_UI_PAGE, path) else "module"


def _nearness(one: Affected) -> tuple[int, bool, bool, int, str]:
    """Sort by distance, except that a test named after the changed file comes first."""
    origin = one.via[-1].target
    theirs = name_words(origin)
    namesake = one.kind == "test" and bool(theirs) and theirs <= name_words(one.path)
    distance = 0 if namesake else one.distance
    return (
        distance,
        one.confidence == "guessed",
        one.distance > 1,
        -shared_depth(one.path, origin),
        one.path,
    )
