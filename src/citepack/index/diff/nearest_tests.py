"""The tests that use what a change touched, nearest first. It is `impact`'s search, kept short."""

import re
from collections.abc import Iterator

from msgspec import Struct

from citepack.index.diff.change import Change
from citepack.index.graph.changed_definitions import ChangedFile, compare_versions
from citepack.index.graph.impact import affected_by
from citepack.index.graph.model import Node
from citepack.index.graph.sources import GraphSources
from citepack.index.graph.subjects import Subject
from citepack.index.kinds import is_named_as_test
from citepack.index.languages.registry import is_code

MAX_WORK = 600_000
_MAX_FILES_COMPARED = 20
_FIXTURE = re.compile(r"(?:^|/)(?:_*fixtures?_*|test[_-]?data)/")
_HAS_CASES = re.compile(r"(?m)^\s*(?:(?:it|test|describe)(?:\.\w+)*\(|#\[(?:\w+::)?test\b|@Test\b)")


class NearestTests(Struct, frozen=True):
    paths: list[str]
    """The changed tests, then those that use the change, and last the guesses."""
    is_cut_short: bool


def nearest_tests(change: Change) -> NearestTests:
    sources = change.after.sources
    reach = affected_by(change.after, list(_files(change)), MAX_WORK, list(_subjects(change)))
    near = [
        one.path
        for one in reach.affected
        if one.distance == 1 or (one.confidence == "resolved" and one.kind == "test")
    ]
    paths = [path for path in dict.fromkeys([*change.paths, *near]) if _holds_tests(sources, path)]
    return NearestTests(paths, reach.stopped is not None)


def _subjects(change: Change) -> Iterator[Subject]:
    for one in change.symbols:
        if one.new:
            yield Subject(one.new, "behaviour")
        if (old := one.old) and one.change in ("removed", "renamed", "moved"):
            yield Subject(Node(old.path, 0, old.symbol, old.kind), "removed")


def _files(change: Change) -> Iterator[ChangedFile]:
    """What changed outside the definitions. Few files need to be compared again to tell."""
    room = _MAX_FILES_COMPARED
    for path in change.paths:
        file = change.files.get(path)
        if not (file and file.old and file.new and is_code(path)):
            yield ChangedFile(path)
        elif _top_level(change.before.sources, path) == _top_level(change.after.sources, path):
            yield ChangedFile(path, whole=False)
        else:
            room -= 1
            yield compare_versions(path, file.old, file.new) if room >= 0 else ChangedFile(path)


def _top_level(sources: GraphSources, path: str) -> list[str]:
    lines = enumerate(sources.text(path).split("\n"), 1)
    return [line for n, line in lines if line.strip() and not sources.enclosing(path, n).symbol]


def _holds_tests(sources: GraphSources, path: str) -> bool:
    """Whether a runner finds tests in it, unlike in a helper. Rust keeps them beside the code."""
    if not (sources.is_test(path) or path.endswith(".rs")) or _FIXTURE.search(path):
        return False
    return is_code(path) and (is_named_as_test(path) or bool(_HAS_CASES.search(sources.text(path))))
