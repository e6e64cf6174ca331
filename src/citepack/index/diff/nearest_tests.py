"""The tests that use what a change touched, nearest first. It is `impact`'s search, kept short."""

import re
from collections.abc import Container, Iterator, Sequence

from msgspec import Struct

from citepack.core.errors import Diagnostic
from citepack.index.diff.change import Change
from citepack.index.graph.changed_definitions import ChangedFile, compare_versions
from citepack.index.graph.impact import affected_by
from citepack.index.graph.sources import GraphSources
from citepack.index.graph.subjects import Holders, Subject
from citepack.index.kinds import is_named_as_test
from citepack.index.languages.registry import is_code

MAX_WORK = 400_000
_MAX_FILES_COMPARED = 20
_MAX_BREAKS_FOLLOWED = 20
_MAX_GUESSES = 5
_SERVICE_FILES = 20
_SMALL_PROJECT = 1_500
"""In files. In a larger one, finding the tests that request a route takes too long."""
_FIXTURE = re.compile(r"(?:^|/)(?:_*fixtures?_*|test[_-]?data)/")
_HAS_CASES = re.compile(r"(?m)^\s*(?:(?:it|test|describe)(?:\.\w+)*\(|#\[(?:\w+::)?test\b|@Test\b)")


class NearestTests(Struct, frozen=True):
    paths: list[str]
    """The changed tests, then those that use the change, and last the guesses."""
    is_cut_short: bool


def nearest_tests(
    change: Change, breaks: Sequence[Diagnostic] = (), usual: Container[str] = ()
) -> NearestTests:
    """`breaks` are the uses of what is gone, which needn't be looked for again.

    Of the guesses, those that are `usual` for such a change come first.
    """
    sources = change.after.sources
    sure = [one for one in breaks if one.severity == "error"]
    routed = _SERVICE_FILES if len(sources.files) <= _SMALL_PROJECT else 0
    files, subjects = [*_files(change)], [*_subjects(change, sure)]
    reach = affected_by(change.after, files, MAX_WORK, subjects, routed)
    near = [one for one in reach.affected if one.kind == "test" or one.distance == 1]

    def tests(*paths: str | None) -> list[str]:
        return [path for path in dict.fromkeys(paths) if path and _holds_tests(sources, path)]

    resolved = (one.path for one in near if one.confidence == "resolved")
    found = tests(*change.paths, *(one.path for one in sure), *resolved)
    guessed = tests(*(one.path for one in near if one.distance == 1), *(one.path for one in breaks))
    guesses = sorted((path for path in guessed if path not in found), key=lambda p: p not in usual)
    is_cut_short = reach.stopped is not None or len(guesses) > _MAX_GUESSES or not routed
    return NearestTests(found + guesses[:_MAX_GUESSES], is_cut_short)


def _subjects(change: Change, sure: Sequence[Diagnostic]) -> Iterator[Subject]:
    holders = Holders(change.after)
    for one in change.symbols:
        if one.new:
            yield Subject(one.new, "behaviour")
        elif one.old and one.old.owner:  # a base class's member may take its place
            owners = change.after.sources.defined(one.old.path, one.old.owner)
            yield from (Subject(owner, "instances") for owner in owners)
    for broken in sure[:_MAX_BREAKS_FOLLOWED]:
        if broken.path and broken.line and change.after.sources.has(broken.path):
            yield from holders.of_line(broken.path, broken.line)
            yield from holders.of_failing_import(broken.path, broken.line)


def _files(change: Change) -> Iterator[ChangedFile]:
    """What changed outside the definitions. Few files need to be compared again to tell."""
    before, after, room = change.before.sources, change.after.sources, _MAX_FILES_COMPARED
    for path in filter(after.has, change.paths):
        file = change.files.get(path)
        if not (file and file.old and file.new and is_code(path)):
            yield ChangedFile(path)
        elif is_named_as_test(path) or _runs_as_before(before, after, path):
            yield ChangedFile(path, whole=False)
        else:
            room -= 1
            yield compare_versions(path, file.old, file.new) if room >= 0 else ChangedFile(path)


def _runs_as_before(before: GraphSources, after: GraphSources, path: str) -> bool:
    """Whether the code outside the definitions is the same, but for names that come or go.

    A definition that uses such a name has changed too, or is broken.
    """
    old, new = _imported_from(before, path), _imported_from(after, path)
    is_rebound = any(old[name] != new[name] for name in old.keys() & new.keys())
    return not is_rebound and _top_level(before, path) == _top_level(after, path)


def _imported_from(sources: GraphSources, path: str) -> dict[str, tuple[str, str]]:
    imports = sources.written_imports(path)
    return {
        alias or name: (one.module, name) for one in imports for name, alias in one.names if name
    }


def _top_level(sources: GraphSources, path: str) -> list[str]:
    imports = sources.written_imports(path)
    naming = {one.line for one in imports if one.names and one.names[0][0] not in ("", "*")}
    return [
        line
        for number, line in enumerate(sources.text(path).split("\n"), 1)
        if line.strip() and number not in naming and not sources.enclosing(path, number).symbol
    ]


def _holds_tests(sources: GraphSources, path: str) -> bool:
    """Whether a runner finds tests in it, unlike in a helper. Rust keeps them beside the code."""
    is_rust = path.endswith(".rs") and sources.has(path)
    if not (sources.is_test(path) or is_rust) or _FIXTURE.search(path):
        return False
    return is_code(path) and (is_named_as_test(path) or bool(_HAS_CASES.search(sources.text(path))))
