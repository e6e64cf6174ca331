"""How pytest ties tests to code that they never import: fixtures, hooks and `conftest.py`."""

import re
from collections.abc import Iterator

from citepack.index.graph.imports.tree import folder_of, is_within, name_of
from citepack.index.graph.model import Node
from citepack.index.graph.sources import GraphSources
from citepack.index.kinds import is_named_as_test
from citepack.index.symbols.words import occurrences, word_pattern

_FIXTURE = re.compile(r"(?m)^\s*@[\w.]*fixture\b(?:\((?s:(.*?))\)\s*$)?")


def is_conftest(path: str) -> bool:
    return name_of(path) == "conftest.py"


def fixture_name(sources: GraphSources, node: Node) -> str | None:
    """The name by which tests ask for a definition, if it is a fixture."""
    found = _decorator(sources, node)
    renamed = found and re.search(r"""\bname\s*=\s*["'](\w+)""", found[1] or "")
    return renamed[1] if renamed else node.name if found else None


def runs_unasked(sources: GraphSources, node: Node) -> bool:
    """Whether pytest runs a definition for every test in its scope."""
    found = _decorator(sources, node)
    is_hook = is_conftest(node.path) and node.symbol.startswith("pytest_")
    return is_hook or bool(found and re.search(r"\bautouse\s*=\s*True", found[1] or ""))


def tests_in_scope(sources: GraphSources, path: str) -> list[str]:
    """The test files that get a file's fixtures. A plugin's may go to any."""
    if is_named_as_test(path):
        return [path]
    folder = folder_of(path) if is_conftest(path) else ""
    return sorted(
        other
        for other in sources.files
        if other.endswith(".py") and sources.is_test(other) and is_within(other, folder)
    )


def requests_for(sources: GraphSources, fixture: Node, name: str) -> Iterator[tuple[str, int]]:
    """Yield the lines that ask for a fixture, as a parameter or by a quoted name."""
    scope = {fixture.path, *tests_in_scope(sources, fixture.path)}
    for path in sorted(scope.intersection(sources.mentioning(name))):
        for found in occurrences(sources.text(path), word_pattern(name)):
            holder = sources.enclosing(path, found.line)
            line = sources.lines(path, found.line, found.line)
            is_quoted = re.search(rf"""(?:fixtures?|fixturevalue)\(.*["']{name}["']""", line)
            is_parameter = (
                holder.kind in ("function", "method")
                and holder.line <= found.line
                and found.line <= holder.line + sources.signature(holder).count("\n")
                and re.search(rf"(?:^|[(,])\s*{name}\s*(?:[,:)]|$)", line)
            )
            if holder != fixture and (is_quoted or is_parameter):
                yield path, found.line


def _decorator(sources: GraphSources, node: Node) -> re.Match[str] | None:
    if not node.path.endswith(".py") or node.kind not in ("function", "method"):
        return None
    return _FIXTURE.search(sources.lines(node.path, sources.extent(node)[0], node.line - 1))
