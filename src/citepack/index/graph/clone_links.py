"""The imports that lead from one repository of a workspace into another.

An import is resolved in its own repository first. If it leads nowhere there, it may name another's
package, or spell a path into its folder. Each index holds only its own edges, so these are worked
out when they are asked for, from the few files that have a package's name.
"""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from functools import partial

from msgspec import structs

from citepack.core import globs
from citepack.index.graph.packages.base import Package, are_namesakes, text_in
from citepack.index.graph.packages.repository import Repository, ecosystem_of
from citepack.index.graph.resolve import ImportResolver
from citepack.index.import_edges import ImportEdge, Resolved
from citepack.index.languages.outline import Import
from citepack.index.snapshot import Snapshot, blaming

_Pair = tuple[Repository, Repository, str]
"""A repository that may import from another, and the ecosystem."""


class _Doubt(IntEnum):
    """Why an import means a package. Of several that have its module, the surest is meant."""

    LISTED = 0
    NAMESAKE = 1
    OFFERED = 2
    GUESSED = 3


class CloneLinks:
    """Paths are the workspace's. `extra` has files that are gone, with their packages."""

    def __init__(self, snapshot: Snapshot, extra: Mapping[str, str] = {}) -> None:
        self._snapshot = snapshot
        folders = [member.folder for member in snapshot.members]
        gone: dict[str, dict[str, str]] = {folder: {} for folder in folders}
        for path, package in extra.items():
            folder = globs.innermost(folders, path)
            gone[folder][path.removeprefix(folder)] = package
        self._repositories = {m.folder: Repository(m, gone[m.folder]) for m in snapshot.members}
        self._imports: dict[str, Resolved] = {}
        self._importers: dict[_Pair, dict[str, list[str]]] = {}
        self._uses: dict[_Pair, bool] = {}
        self._reaches: dict[_Pair, bool] = {}
        self._on_disk: dict[tuple[Repository, Repository], ImportResolver] = {}

    def _owner(self, path: str) -> Repository:
        return self._repositories[path.removesuffix(self._snapshot.owner(path)[1])]

    def imports(self, path: str) -> Resolved:
        if path not in self._imports:
            own = self._snapshot.imports(path)
            is_ours = path in self._snapshot.files and self._snapshot.files[path].kind != "vendored"
            written = self._snapshot.written_imports(path) if is_ours else []
            self._imports[path] = self._completed(path, own, written)
        return self._imports[path]

    def resolve(self, path: str, imports: Sequence[Import]) -> Resolved:
        """Where these imports would lead, if the file had them."""
        return self._completed(path, self._resolve_inside(path, imports), imports)

    def broken_manifests(self) -> list[str]:
        found: list[str] = []
        for one in self._repositories.values():
            with blaming(one.folder):
                paths = one.resolver.broken_manifests() if one.is_clone else []
            found += (one.folder + path for path in paths)
        return found

    def importers(self, path: str) -> list[str]:
        home, ecosystem = self._owner(path), ecosystem_of(path)
        others = (one for one in self._repositories.values() if one is not home)
        found = (self._importers_in((other, home, ecosystem)).get(path, ()) for other in others)
        return sorted({*self._snapshot.importers(path)}.union(*found))

    def sees(self, path: str, other: str) -> bool:
        """Whether a file's repository is another file's, or depends on it through any others."""
        pair = (self._owner(path), self._owner(other), ecosystem_of(other) or ecosystem_of(path))
        if pair not in self._reaches:
            self._reaches[pair] = pair[0] is pair[1] or self._depends(*pair)
        return self._reaches[pair]

    def package_words(self, path: str) -> list[str]:
        """Whoever imports from this file's repository, in its language, spells one of these."""
        home = self._owner(path)
        with blaming(home.folder):
            return home.packages(ecosystem_of(path)).words

    def _depends(self, user: Repository, home: Repository, ecosystem: str) -> bool:
        reached = [home]
        for provider in reached:  # it grows by the repositories that use one of them
            if self._is_used((user, provider, ecosystem)):
                return True
            reached += [
                one
                for one in self._repositories.values()
                if one is not user and one not in reached
                if self._is_used((one, provider, ecosystem))
            ]
        return False

    def _is_used(self, pair: _Pair) -> bool:
        if pair not in self._uses:
            is_listed = any(self._lists(pair, one) for one in self._offered(pair[1], pair[2]))
            self._uses[pair] = is_listed or any(
                self._imports_from(path, pair) for path in self._candidates(pair)
            )
        return self._uses[pair]

    def _imports_from(self, path: str, pair: _Pair) -> bool:
        """Naming a namespace makes no edge, as with C#'s `using`."""
        home = pair[1]
        return any(self._owner(edge.target) is home for edge in self.imports(path).edges) or any(
            package.module == wanted.module
            for wanted in self._snapshot.written_imports(path)
            for package, _ in self._meant(pair, wanted)
        )

    def _importers_in(self, pair: _Pair) -> dict[str, list[str]]:
        if pair not in self._importers:
            found: dict[str, list[str]] = {}
            for path in self._candidates(pair):
                for edge in self.imports(path).edges:
                    found.setdefault(edge.target, []).append(path)
            self._importers[pair] = found
        return self._importers[pair]

    def _candidates(self, pair: _Pair) -> list[str]:
        """The files of one repository that have the words by which it would import another."""
        user, home, ecosystem = pair
        if ecosystem and ecosystem not in user.ecosystems:
            return []
        words = {home.name} if user.is_clone and home.is_clone else set()
        modules = {package.module for package in self._offered(home, ecosystem)}
        if modules and user.snapshot.may_import(ecosystem, modules):
            words.update(home.packages(ecosystem).words)
            words.update(a for a, real in self._aliases(user, ecosystem).items() if real in modules)
        with blaming(user.folder):
            paths = {user.folder + p for word in words for p in user.snapshot.mentioning(word)}
        kept = (path for path in paths if not ecosystem or ecosystem_of(path) in (ecosystem, ""))
        return sorted(filter(self._snapshot.files.__contains__, kept))

    def _resolve_inside(self, path: str, imports: Sequence[Import]) -> Resolved:
        user = self._owner(path)
        with blaming(user.folder):
            found = user.resolver.resolve(path.removeprefix(user.folder), imports)
        return Resolved(_moved(found.edges, user.folder), found.unresolved)

    def _completed(self, path: str, own: Resolved, written: Sequence[Import]) -> Resolved:
        """Add to what a file's own repository makes of its imports."""
        edges, unresolved = [*own.edges], [*own.unresolved]
        lines = {edge.line for edge in own.edges}
        for wanted in written:
            if wanted.line in lines and (
                sum(one.line == wanted.line for one in written) == 1
                or self._resolve_inside(path, [wanted]).edges
            ):
                continue
            found = self._by_path(path, wanted) or self._by_package(path, wanted)
            if found:
                edges += found
                unresolved = [one for one in unresolved if one != wanted]
            elif found is None and wanted not in unresolved:
                unresolved.append(wanted)
        return Resolved(edges, unresolved)

    def _by_package(self, path: str, wanted: Import) -> list[ImportEdge] | None:
        """No edges if no member has the package, and None if it lacks the module."""
        user, ecosystem = self._owner(path), ecosystem_of(path)
        if not ecosystem or wanted.kind not in ("import", "export", "global"):
            return []
        with blaming(user.folder):
            wanted = user.packages(ecosystem).unaliased(wanted)
        answers: dict[_Doubt, list[list[ImportEdge]]] = {}
        is_missing = False
        for home in self._repositories.values():
            for package, doubt in self._meant((user, home, ecosystem), wanted):
                with blaming(home.folder):
                    found = home.packages(ecosystem).find(package, wanted, path)
                is_missing = is_missing or (found is None and doubt < _Doubt.GUESSED)
                if found:
                    answers.setdefault(doubt, []).append(_moved(found, home.folder))
                    break
        if not answers:
            return None if is_missing else []
        best = answers[least := min(answers)]
        if len(best) == 1 and least < _Doubt.GUESSED:
            return best[0]
        return [structs.replace(edge, confidence="guessed") for found in best for edge in found]

    def _meant(self, pair: _Pair, wanted: Import) -> Iterator[tuple[Package, _Doubt]]:
        """The packages of another repository that an import may name."""
        user, home, ecosystem = pair
        if home is user or ecosystem not in home.ecosystems:
            return
        with blaming(home.folder):
            matching = home.packages(ecosystem).matching(wanted)
        for package in matching:
            if self._lists(pair, package):
                yield package, _Doubt.LISTED
            # A fork, or a project from the same template, has the same packages and uses its own.
            elif package.unlisted and package.module not in user.packages(ecosystem).by_module:
                is_namesake = are_namesakes(package.name, package.module)
                sure = _Doubt.NAMESAKE if is_namesake else _Doubt.OFFERED
                yield package, sure if package.unlisted == "resolved" else _Doubt.GUESSED

    def _by_path(self, path: str, wanted: Import) -> list[ImportEdge]:
        """Follow a relative path into another clone, or any path into a clone inside this one."""
        user = self._owner(path)
        for home in self._repositories.values() if user.is_clone else ():
            if home is user or not home.is_clone or home.name not in wanted.module:
                continue
            start, end = _place(user), _place(home)
            if wanted.module.startswith((".", "$")) or end.startswith(start):
                inner = path.removeprefix(user.folder)
                edges = self._disk_resolver(user, home).resolve(start + inner, [wanted]).edges
                inside = {e: e.target.removeprefix(end) for e in edges if e.target.startswith(end)}
                if found := [
                    structs.replace(edge, target=home.folder + target)
                    for edge, target in inside.items()
                    if target in home.resolver.tree.files
                ]:
                    return found
        return []

    def _disk_resolver(self, user: Repository, home: Repository) -> ImportResolver:
        """A resolver of two clones' files, by where they are on the disk."""
        if (user, home) not in self._on_disk:
            paths: dict[str, str] = {}
            packages: dict[str, str] = {}
            for one in (user, home):
                place, tree = _place(one), one.resolver.tree
                paths |= {place + path: one.folder + path for path in tree.files}
                packages |= {place + path: name for path, name in tree.packages.items()}
            read = partial(_text_at, self._snapshot, paths)
            self._on_disk[user, home] = ImportResolver(paths, packages, read)
        return self._on_disk[user, home]

    def _offered(self, home: Repository, ecosystem: str) -> list[Package]:
        with blaming(home.folder):
            return [one for some in home.packages(ecosystem).by_module.values() for one in some]

    def _lists(self, pair: _Pair, package: Package) -> bool:
        user, _, ecosystem = pair
        with blaming(user.folder):
            packages = user.packages(ecosystem)
            return package.name not in packages.names and packages.lists(package)

    def _aliases(self, user: Repository, ecosystem: str) -> Mapping[str, str]:
        with blaming(user.folder):
            return user.packages(ecosystem).aliases


def _moved(edges: Sequence[ImportEdge], folder: str) -> list[ImportEdge]:
    return [structs.replace(edge, target=folder + edge.target) for edge in edges]


def _place(clone: Repository) -> str:
    return f"{clone.snapshot.root.as_posix().strip('/')}/"


def _text_at(snapshot: Snapshot, paths: Mapping[str, str], place: str) -> str:
    return text_in(snapshot, paths[place])
