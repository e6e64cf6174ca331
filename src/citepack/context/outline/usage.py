"""Estimates how many files use each top-level definition, from the stored imports.

Nothing is parsed. A file is read only when it imports a whole module or shares a package, to see
which of the names it mentions.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from citepack.index.import_edges import ImportEdge
from citepack.index.kinds import READING_ORDER
from citepack.index.languages.outline import Definition
from citepack.index.languages.registry import is_code
from citepack.index.snapshot import Snapshot
from citepack.index.terms import split_words

_MAX_FILES_READ = 1_500
_MAX_RE_EXPORTS = 5
_USERS = ("source", "example", "test")
_WEIGHT_OF_A_DETAIL = 0.4  # a constant or a private name tells a newcomer less


class Used(NamedTuple):
    path: str
    definition: Definition
    users: int


_Name = tuple[str, str]
"""A file and a name that it defines."""


def most_used(snapshot: Snapshot, paths: Collection[str]) -> list[Used]:
    """The top-level definitions of `paths` that other files use, the most used first."""
    usage, files = _Usage(snapshot), snapshot.files
    users: Counter[_Name] = Counter()
    in_source: Counter[_Name] = Counter()
    for user in _possible_users(snapshot, paths):
        used = {key for key in usage.names_used_by(user) if key[0] in paths and key[0] != user}
        users.update(used)
        in_source.update(used if files[user].kind == "source" else ())

    def weight(key: _Name) -> float:
        path, name = key
        is_detail = name.startswith("_") or usage.defined(path)[name].kind == "constant"
        # Tests and examples count for less, or the test helpers would lead.
        uses = in_source[key] + math.sqrt(users[key] - in_source[key])
        return uses * (_WEIGHT_OF_A_DETAIL if is_detail else 1)

    return [
        Used(path, usage.defined(path)[name], users[path, name])
        for path, name in sorted(users, key=lambda key: (-weight(key), key))
    ]


def _possible_users(snapshot: Snapshot, paths: Collection[str]) -> list[str]:
    """The files beside `paths`, their importers, and those of any file that may re-export them."""
    files = snapshot.files
    folders = {path.rpartition("/")[0] for path in paths}
    found = {path for path in files if path.rpartition("/")[0] in folders}
    nearest = set(paths)
    for _ in range(2):
        nearest = {user for path in nearest for user in snapshot.importers(path)}
        found |= nearest
    return sorted(
        (path for path in found if files[path].kind in _USERS and is_code(path)),
        key=lambda path: (READING_ORDER.index(files[path].kind), path),
    )


class _Usage:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._defined: dict[str, dict[str, Definition]] = {}
        self._origins: dict[_Name, _Name | None] = {}
        self._reads_left = _MAX_FILES_READ
        self._packages: dict[tuple[str, str], list[str]] = {}
        for path, entry in snapshot.files.items():
            if entry.package and entry.kind == "source":
                self._packages.setdefault(self._package_of(path), []).append(path)

    def _package_of(self, path: str) -> tuple[str, str]:
        folder = path.rpartition("/")[0] if path.endswith(".go") else ""
        return self._snapshot.package(path), folder

    def defined(self, path: str) -> dict[str, Definition]:
        if path not in self._defined:
            found = self._snapshot.definitions(path) if path in self._snapshot.files else []
            self._defined[path] = {one.name: one for one in found[::-1] if one.name.isidentifier()}
        return self._defined[path]

    def names_used_by(self, user: str) -> Iterator[_Name]:
        modules: list[tuple[str, str]] = []
        in_scope = list(self._packages.get(self._package_of(user), ()))
        for edge in self._snapshot.imports(user).edges:
            for name, alias in (edge.names or [("*", "")]) if edge.kind == "import" else ():
                if name == "*":
                    in_scope.append(edge.target)
                elif not name:
                    modules.append((edge.target, alias or self._package_name(edge)))
                elif origin := self._origin(edge.target, name) or self._own(edge.target, alias):
                    yield origin
        if not (modules or in_scope) or not self._reads_left:
            return
        self._reads_left -= 1
        text = self._snapshot.read(user, keep=False).text
        members = {
            alias: set(re.findall(rf"{re.escape(alias)}(?:\.|::)(\w+)", text))
            for alias in {alias for _, alias in modules if alias}
        }
        for path, alias in modules:
            yield from filter(None, (self._origin(path, name) for name in members.get(alias, ())))
        words = set(map(bytes.decode, set(split_words(text)))) if in_scope else set()
        for path in in_scope:
            yield from ((path, name) for name in words.intersection(self.defined(path)))

    def _package_name(self, edge: ImportEdge) -> str:
        return self._snapshot.package(edge.target) if edge.target in self._snapshot.files else ""

    def _own(self, path: str, name: str) -> _Name | None:
        return (path, name) if name in self.defined(path) else None

    def _origin(self, path: str, name: str, depth: int = 0) -> _Name | None:
        """Follow a name that `path` offers, through any re-exports, to its definition."""
        if (path, name) not in self._origins:
            self._origins[path, name] = self._own(path, name)  # also ends a cycle
            if not self._origins[path, name] and depth < _MAX_RE_EXPORTS:
                onward = (
                    self._origin(edge.target, name if theirs == "*" else theirs, depth + 1)
                    or (self._own(edge.target, name) if theirs == "default" else None)
                    for edge in self._snapshot.imports(path).edges
                    for theirs, ours in edge.names
                    if theirs and ours in (name, "*")
                )
                self._origins[path, name] = next(filter(None, onward), None)
        return self._origins[path, name]
