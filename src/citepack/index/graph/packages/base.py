"""What the packages of all languages have in common. Paths count from one repository's root."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial

from msgspec import Struct, structs

from citepack.index.graph.imports.tree import child, folder_of, name_of, upwards
from citepack.index.graph.resolve import ImportResolver
from citepack.index.import_edges import Confidence, ImportEdge
from citepack.index.kinds import kind_of
from citepack.index.languages.outline import Import
from citepack.index.snapshot import Snapshot

# Too many projects and standard libraries have one of these for the name to tell which is meant.
_EVERYDAY = frozenset(
    """
    api app assert backend base buffer cli client common components config constants core crypto
    data db errors events frontend helpers http index internal json lib log logger main models
    net os path process server services settings shared src stream tools types ui url util utils
    web
    """.split()
)

ReadFiles = Callable[[Sequence[str]], Mapping[str, str]]
"""Gives the text of those paths that are indexed files."""


class Package(Struct, frozen=True):
    name: str
    """As a dependent's manifest lists it."""
    module: str
    """What its imports begin with."""
    folder: str
    unlisted: Confidence | None
    """How sure an import of it is where no manifest lists it. None if it is then another's."""


def unless_everyday(module: str, confidence: Confidence = "resolved") -> Confidence | None:
    return None if module.lower() in _EVERYDAY else confidence


def are_namesakes(name: str, module: str) -> bool:
    return len({re.sub(r"[-_.]|^lib", "", one.lower()) for one in (name, module)}) == 1


def text_in(snapshot: Snapshot, path: str) -> str:
    return snapshot.read(path).text if path in snapshot.files else ""


def texts_in(snapshot: Snapshot, paths: Sequence[str]) -> dict[str, str]:
    snapshot.expect(paths)
    return {path: snapshot.read(path).text for path in paths if path in snapshot.files}


def resolver_of(snapshot: Snapshot, extra: Mapping[str, str] = {}) -> ImportResolver:
    """A resolver of one repository's imports. `extra` has further paths, with their packages."""
    packages = {path: entry.package for path, entry in snapshot.files.items()} | {**extra}
    paths = sorted({*snapshot.contents.paths, *extra})
    # A bound method would make a cycle, and keep each old catalog alive in a server.
    return ImportResolver(paths, packages, partial(text_in, snapshot))


class Packages:
    """One repository's packages in one family of languages. `name` is the repository's."""

    manifests = "(?!)"
    """A pattern for the names of the files that declare packages and dependencies."""
    listing = r"(?<![\w.-]){}(?![\w-])"
    """How a manifest lists a dependency of that name."""
    separator = "."

    def __init__(self, resolver: ImportResolver, name: str, read: ReadFiles) -> None:
        self._read = read
        self._resolver = resolver
        self._tree = resolver.tree
        self._name = name
        self._listed: dict[str, bool] = {}

    def _declared(self) -> Iterable[Package]:
        return ()

    @cached_property
    def by_module(self) -> dict[str, list[Package]]:
        found: dict[str, list[Package]] = {}
        for package in dict.fromkeys(self._declared()):
            found.setdefault(package.module, []).append(package)
        return found

    @cached_property
    def words(self) -> list[str]:
        """A file that imports one of the packages has one of these texts."""
        return sorted(self.by_module)

    def matching(self, wanted: Import) -> list[Package]:
        """The packages with the longest module that an import begins with."""
        return next(filter(None, map(self.by_module.get, self.modules_of(wanted))), [])

    def modules_of(self, wanted: Import) -> Iterator[str]:
        """The modules that an import begins with, longest first."""
        parts = self._parts(wanted)
        return (self.separator.join(parts[:size]) for size in range(len(parts), 0, -1))

    def _parts(self, wanted: Import) -> list[str]:
        return wanted.module.split(self.separator)

    def find(self, package: Package, wanted: Import, importer: str) -> list[ImportEdge] | None:
        """Resolve an outsider's import, as if a file beside the package had it."""
        place = child(package.folder, f".outside/importer.{importer.rpartition('.')[2]}")
        found = self._resolver.resolve(place, [wanted])
        return None if found.unresolved else found.edges

    def lists(self, package: Package) -> bool:
        """Whether this repository depends on another's package, by its manifests."""
        if package.name not in self._listed:
            spelt = "[-_.]".join(map(re.escape, re.split(r"[-_.]", package.name)))
            pattern = re.compile(self.listing.replace("{}", spelt), re.IGNORECASE)
            self._listed[package.name] = any(map(pattern.search, self._texts.values()))
        return self._listed[package.name]

    @cached_property
    def aliases(self) -> dict[str, str]:
        """The module of each dependency that the manifests give another name, by that name."""
        return {}

    def unaliased(self, wanted: Import) -> Import:
        for alias, real in self.aliases.items():
            if f"{wanted.module}{self.separator}".startswith(alias + self.separator):
                return structs.replace(wanted, module=real + wanted.module.removeprefix(alias))
        return wanted

    @cached_property
    def names(self) -> set[str]:
        return {package.name for packages in self.by_module.values() for package in packages}

    @cached_property
    def _texts(self) -> Mapping[str, str]:
        paths = filter(self.manifest_pattern().search, self._tree.files)
        return self._read(sorted(path for path in paths if kind_of(path) != "vendored"))

    @classmethod
    def manifest_pattern(cls) -> re.Pattern[str]:
        return re.compile(rf"(?:^|/)(?:{cls.manifests})$")

    def _shipped(self, *endings: str) -> Iterator[str]:
        """The manifests with these endings, other than those of tests and examples."""
        for path in self._texts:
            if path.endswith(endings) and kind_of(path) not in ("test", "example"):
                yield path

    def _entries(self, folder: str) -> set[str]:
        """The names of the files and folders directly in a folder."""
        start = f"{folder}/" if folder else ""
        inside = (path.removeprefix(start) for path in self._tree.files if path.startswith(start))
        return {path.partition("/")[0] for path in inside}

    def _name_at(self, path: str, names: Mapping[str, str]) -> str:
        """The name of the nearest folder above a path that has one, or else the repository's."""
        named = (names.get(folder) for folder in upwards(folder_of(path)))
        return next(filter(None, named), self._name)

    def _stems(self, *endings: str) -> dict[str, str]:
        """By folder, the name of a manifest that is named after its package."""
        return {folder_of(p): name_of(p).rpartition(".")[0] for p in self._shipped(*endings)}
