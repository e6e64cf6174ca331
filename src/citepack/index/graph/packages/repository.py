"""One member of a workspace, as the other members' imports see it."""

from collections.abc import Mapping
from functools import cached_property, partial

from citepack.index.graph.packages import named, namespaces
from citepack.index.graph.packages.base import Packages, resolver_of, texts_in
from citepack.index.graph.packages.python import PythonPackages
from citepack.index.graph.resolve import ImportResolver
from citepack.index.languages.registry import family_of
from citepack.index.snapshot import Member

PACKAGES: dict[str, type[Packages]] = {
    "python": PythonPackages,
    "javascript": named.NpmPackages,
    "go": named.GoModules,
    "rust": named.Crates,
    "dart": named.PubPackages,
    "swift": named.SwiftPackages,
    "zig": named.ZigModules,
    "ruby": named.Gems,
    "lua": named.LuaModules,
    "c": named.Headers,
    "java": namespaces.JavaPackages,
    "csharp": namespaces.DotnetPackages,
    "php": namespaces.ComposerPackages,
    "elixir": namespaces.MixPackages,
    "haskell": namespaces.CabalPackages,
}


def ecosystem_of(path: str) -> str:
    """The family of languages whose packages a file imports. Empty if it has none."""
    family = "python" if path.endswith(".ipynb") else family_of(path)
    return family if family in PACKAGES else ""


class Repository:
    """`extra` has files that are gone, with their packages."""

    def __init__(self, member: Member, extra: Mapping[str, str]) -> None:
        self.folder = member.folder
        self.snapshot = member.snapshot
        self.is_clone = member.is_clone
        self.name = (member.repository or member.snapshot.root.name).rpartition("/")[2]
        self._extra = extra
        self._packages: dict[str, Packages] = {}

    @cached_property
    def resolver(self) -> ImportResolver:
        return resolver_of(self.snapshot, self._extra)

    @cached_property
    def ecosystems(self) -> set[str]:
        """The one of each file, with an empty one for the files that have none."""
        return {*map(ecosystem_of, (*self.snapshot.contents.paths, *self._extra))}

    def packages(self, ecosystem: str) -> Packages:
        if ecosystem not in self._packages:
            kind = PACKAGES.get(ecosystem) if ecosystem in self.ecosystems else None
            read = partial(texts_in, self.snapshot)
            self._packages[ecosystem] = (kind or Packages)(self.resolver, self.name, read)
        return self._packages[ecosystem]
