"""The project's files and manifests, as the resolvers see them. The root folder is `""`."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Protocol

from citepack.index.import_edges import Confidence, ImportEdge
from citepack.index.languages.outline import Import

_MANIFESTS = (
    "go.mod go.work Cargo.toml pyproject.toml pnpm-workspace.yaml pubspec.yaml Package.swift "
    "build.zig"
).split()
_KNOWN_BY_NAME = (
    r"(?:[tj]sconfig.*|package|composer)\.json|(?:Cargo|pyproject)\.toml"
    r"|(?:pnpm-workspace|pubspec)\.yaml"
)
_MAX_RIVALS = 8


class Resolver(Protocol):
    def find(self, path: str, wanted: Import) -> list[ImportEdge] | None:
        """Resolve an import: no edges if it is third-party, None if it is ours but missing."""


def is_manifest(path: str) -> bool:
    name = name_of(path)
    # A tsconfig may extend a JSON file of any name.
    return name in _MANIFESTS or (name.endswith((".json", ".jsonc")) and "-lock." not in name)


def edge_to(
    target: str,
    wanted: Import,
    names: Iterable[tuple[str, str]] | None = None,
    confidence: Confidence = "resolved",
) -> ImportEdge:
    bound = wanted.names if names is None else tuple(names)
    return ImportEdge(target, wanted.line, bound, wanted.kind, confidence)


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def child(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name


def join(folder: str, relative: str) -> str:
    """Like `child`, for a path that may have `..`. One that leaves the project starts with it."""
    joined = posixpath.normpath(posixpath.join(folder, relative.replace("\\", "/")))
    return "" if joined == "." else joined


def upwards(folder: str) -> Iterator[str]:
    """The folder, then each one above it, then the root."""
    while folder:
        yield folder
        folder = folder_of(folder)
    yield ""


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def shared_depth(first: str, second: str) -> int:
    return len(posixpath.commonprefix([first.split("/"), second.split("/")]))


def nearest(candidates: Iterable[str], path: str) -> str:
    return min(candidates, key=lambda other: (-shared_depth(other, path), len(other), other))


def edges_to_nearest(
    candidates: Collection[str], path: str, wanted: Import, confidence: Confidence = "resolved"
) -> list[ImportEdge]:
    """An edge to the candidate nearest `path`, or guesses at a few that are equally near."""
    depth = max((shared_depth(other, path) for other in candidates), default=0)
    best = sorted(other for other in candidates if shared_depth(other, path) == depth)
    sure = "guessed" if best[1:] else confidence
    return [edge_to(target, wanted, None, sure) for target in best[:_MAX_RIVALS]]


class ManifestTable:
    """Part of a manifest. Whatever is absent, or of another type than asked for, is empty."""

    def __init__(self, value: object = None) -> None:
        self.value = value

    def __getitem__(self, key: str) -> "ManifestTable":
        return ManifestTable(self.value.get(key) if isinstance(self.value, dict) else None)

    def __bool__(self) -> bool:
        return self.value is not None

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def entries(self) -> "dict[str, ManifestTable]":
        return {str(key): self[key] for key in self.value} if isinstance(self.value, dict) else {}

    @property
    def rows(self) -> "list[ManifestTable]":
        return [ManifestTable(row) for row in self.value] if isinstance(self.value, list) else []

    @property
    def texts(self) -> list[str]:
        """A list of strings, or one string standing for such a list."""
        return [row.text for row in self.rows or [self] if row.text]


class FileTree:
    def __init__(
        self,
        paths: Collection[str],
        packages: Mapping[str, str],
        read: Callable[[str], str | None],
    ) -> None:
        self._paths = paths
        self.packages = packages
        self._read = read
        self._tables: dict[str, ManifestTable] = {}

    @cached_property
    def files(self) -> frozenset[str]:
        return frozenset(self._paths)

    def ending(self, *suffixes: str) -> list[str]:
        return sorted(path for path in self._paths if path.endswith(suffixes))

    def named(self, *names: str) -> list[str]:
        return [path for path in self.ending(*names) if name_of(path) in names]

    def with_tail(self, tail: str) -> dict[str, str]:
        """The files whose path ends in these folders and this name, each with the folder above."""
        return {
            path: path.removesuffix(tail).rstrip("/")
            for path in self._by_name.get(name_of(tail), ())
            if path == tail or path.endswith(f"/{tail}")
        }

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in self._paths:
            paths.setdefault(name_of(path), []).append(path)
        return paths

    def first(self, candidates: Iterable[str]) -> str | None:
        return next(filter(self.files.__contains__, candidates), None)

    def above(self, path: str, *names: str) -> list[str]:
        """The files of these names beside `path` and in the folders above it, nearest first."""
        candidates = (child(folder, name) for folder in upwards(folder_of(path)) for name in names)
        return [candidate for candidate in candidates if candidate in self.files]

    def text(self, path: str) -> str:
        return (self._read(path) or "") if path in self.files and is_manifest(path) else ""

    def table(self, path: str) -> ManifestTable:
        """Parse a manifest. A broken one counts as empty: it may be in the middle of an edit."""
        if path not in self._tables:
            try:
                self._tables[path] = ManifestTable(
                    _parse(path, self.text(path).removeprefix("\ufeff"))
                )
            except (ValueError, RecursionError):
                self._tables[path] = ManifestTable()
        return self._tables[path]

    def broken(self) -> list[str]:
        """The manifests that have text, but none that parses."""
        return [
            path
            for path in self.ending(".json", ".toml", ".yaml")
            if re.fullmatch(_KNOWN_BY_NAME, name_of(path))
            and self.text(path).strip()
            and not self.table(path)
        ]


def _parse(path: str, text: str) -> object:
    """Parse a manifest. Each parser is imported on first use, as most updates need none."""
    if path.endswith(".toml"):
        import tomllib

        return tomllib.loads(text)
    if path.endswith(".yaml"):
        import yaml

        try:
            return yaml.safe_load(text)
        except yaml.YAMLError:
            return None
    from citepack.core.jsonc import JsoncDocument

    return JsoncDocument(text).get(()) if text.strip() else None
