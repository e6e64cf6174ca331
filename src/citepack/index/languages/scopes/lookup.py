"""Finds the scopes that enclose a line, in a file of any kind."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from citepack.index.languages.outline import Definition
from citepack.index.languages.registry import DATA_FORMATS, language_of
from citepack.index.languages.scopes import text
from citepack.index.languages.scopes.model import LineState, Scope

_MAX_DEPTH = 100


class Rank(NamedTuple):
    namesakes: int
    """How many siblings have the scope's name, itself included."""
    position: int
    equals: int
    """It is number `position` of those that have its signature too."""


class FileScopes:
    """The scopes of one version of a file. `definitions` are those of its outline.

    Raises `ParseLimitError` for code that would stall the parser.
    """

    def __init__(self, path: str, lines: Sequence[str], definitions: Sequence[Definition]) -> None:
        found = _find_scopes(path, lines, definitions)
        self.scopes = sorted(
            dict.fromkeys(scope for scope in found if scope.start_line <= scope.end_line),
            key=lambda scope: (scope.start_line, -scope.end_line),
        )
        self._by_line = _scopes_by_line(self.scopes, len(lines))

    def at(self, line: int) -> tuple[Scope, ...]:
        """The scopes that contain a line, outermost first."""
        return self._by_line[line - 1]

    def state(self, line: int) -> LineState:
        """Whether the line begins in live code, a comment, a string or disabled code."""
        for scope in reversed(self.at(line)):
            if scope.kind in ("comment", "string", "disabled"):
                return scope.kind
        return "code"

    def label(self, start: int, end: int) -> str:
        """Name the scope of these lines: `Cart.total`, `jobs.test.steps[2]`, `Usage > Flags`."""
        return _label([scope for scope in self.at(start) if end <= scope.end_line])

    def path_of(self, scope: Scope) -> str:
        """The whole path of a key, an item or a section."""
        # Of the scopes on one line, only a list's item encloses others: its keys.
        above = [
            outer
            for outer in self._path(scope)[:-1]
            if outer.start_line < outer.end_line or (outer.kind, scope.kind) == ("item", "key")
        ]
        return _label([*above, scope])

    def labelled(self, label: str) -> list[Scope]:
        """The keys, items or sections with this whole path."""
        return [
            scope
            for scope in self.scopes
            if scope.label and label.endswith(scope.label) and _label(self._path(scope)) == label
        ]

    def rank(self, scope: Scope) -> Rank:
        """Where a scope stands among its siblings of the same name, such as overloads."""
        return self._ranks[scope]

    @cached_property
    def _ranks(self) -> dict[Scope, Rank]:
        groups = defaultdict(list)
        for scope in self.scopes:
            owners = ((outer.name, outer.signature) for outer in self._path(scope)[:-1])
            groups[scope.kind, scope.name, *owners].append(scope)
        ranks = {}
        for namesakes in groups.values():
            equals = Counter(scope.signature for scope in namesakes)
            seen: Counter[str] = Counter()
            for scope in namesakes:
                seen[scope.signature] += 1
                ranks[scope] = Rank(len(namesakes), seen[scope.signature], equals[scope.signature])
        return ranks

    def _path(self, scope: Scope) -> list[Scope]:
        chain = self.at(scope.start_line)
        above = chain[: chain.index(scope)] if scope in chain else chain
        return [*(outer for outer in above if scope.end_line <= outer.end_line), scope]


def _find_scopes(path: str, lines: Sequence[str], definitions: Sequence[Definition]) -> list[Scope]:
    # The parsers are imported here because a warm pack needs none of them.
    language = language_of(path)
    if language and language.grammar and not language.keeps_to_text:
        from citepack.index.languages.scopes.code import code_scopes

        return code_scopes(language, lines, definitions)
    if language and language.name in DATA_FORMATS:
        from citepack.index.languages.scopes.data import data_scopes

        if (scopes := data_scopes(language.name, lines)) is not None:
            return scopes
    return text.text_scopes(path, lines)


def _scopes_by_line(scopes: list[Scope], line_count: int) -> list[tuple[Scope, ...]]:
    """Sweep over scopes sorted by their start. Neighbouring lines share one tuple."""
    chains: list[tuple[Scope, ...]] = []
    chain: tuple[Scope, ...] = ()
    pending, first_end = scopes[::-1], 0
    for line in range(1, line_count + 1):
        if line > first_end or (pending and pending[-1].start_line <= line):
            active = [scope for scope in chain if scope.end_line >= line]
            while pending and pending[-1].start_line <= line:
                active.append(pending.pop())
            if len(active) > _MAX_DEPTH:
                del active[_MAX_DEPTH - 1 : -1]
            chain = tuple(active)
            first_end = min((scope.end_line for scope in chain), default=line_count)
        chains.append(chain)
    return chains


def _label(chain: Sequence[Scope]) -> str:
    label = ""
    for scope in (scope for scope in chain if scope.label):
        if scope.kind == "definition" or not label:  # a definition's name is qualified already
            label = scope.label
        else:
            label += {"key": ".", "item": ""}.get(scope.kind, " > ") + scope.label
    return label
