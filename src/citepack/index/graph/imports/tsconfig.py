"""Which tsconfig governs a file, and what it says once all that it extends is merged in."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from msgspec import Struct

from citepack.core import globs
from citepack.index.graph.imports.tree import (
    FileTree,
    ManifestTable,
    child,
    folder_of,
    is_within,
    join,
)

Value = TypeVar("Value")
_CONFIG_DIR = "${configDir}"


class Config(Struct, frozen=True):
    """All paths count from the project's root."""

    base_url: str | None = None
    paths: dict[str, list[str]] = {}
    root_dirs: list[str] = []
    out_dir: str | None = None
    root_dir: str | None = None
    include: list[str] = []
    exclude: list[str] = []
    references: list[str] = []

    def covers(self, path: str) -> bool:
        return _any_matches(self.include, path) and not _any_matches(self.exclude, path)


def _any_matches(patterns: Iterable[str], path: str) -> bool:
    return any(
        globs.matches(path, (pattern, f"{pattern}/"))
        if "*" in pattern
        else is_within(path, pattern)
        for pattern in patterns
    )


def best_match(patterns: Mapping[str, Value], specifier: str) -> tuple[Value, str] | None:
    """The value of the exact key, else of the longest `prefix*suffix`, and what `*` stood for."""
    if specifier in patterns:
        return patterns[specifier], ""
    for pattern in sorted(patterns, key=lambda key: -key.find("*")):
        prefix, star, suffix = pattern.partition("*")
        if star and specifier.startswith(prefix) and specifier[len(prefix) :].endswith(suffix):
            return patterns[pattern], specifier[len(prefix) : len(specifier) - len(suffix)]
    return None


class Configs:
    """`in_package` gives the paths that a specifier such as `@acme/config/base` may stand for."""

    def __init__(self, tree: FileTree, in_package: Callable[[str, str], list[str]]) -> None:
        self._tree = tree
        self._in_package = in_package
        self._loaded: dict[str, Config] = {}
        self._governing: dict[str, Config] = {}

    def governing(self, path: str) -> Config:
        if path not in self._governing:
            seen: set[str] = set()
            configs = [
                config
                for name in self._tree.above(path, "tsconfig.json", "jsconfig.json")
                for config in self._with_references(name, seen)
            ]
            covering = [config for config in configs if config.covers(path)]
            # A bundler applies the aliases to files that the compiler was never told about.
            aliasing = [config for config in configs if config.paths or config.base_url is not None]
            self._governing[path] = (covering or aliasing or [Config()])[0]
        return self._governing[path]

    def _with_references(self, name: str, seen: set[str]) -> Iterator[Config]:
        waiting = [name]
        while waiting:
            name = waiting.pop()
            if name not in seen:
                seen.add(name)
                yield self.load(name)
                waiting += reversed(self.load(name).references)

    def load(self, name: str) -> Config:
        if name not in self._loaded:
            self._loaded[name] = self._merge(name)
        return self._loaded[name]

    def _merge(self, name: str) -> Config:
        folder = folder_of(name)
        settings: dict[str, tuple[ManifestTable, str]] = {}
        for source in self._lineage(name):
            table = self._tree.table(source)
            for key, value in (table.entries | table["compilerOptions"].entries).items():
                settings.setdefault(key, (value, folder_of(source)))

        def place(text: str, origin: str) -> str:
            if text.startswith(_CONFIG_DIR):
                return join(folder, "." + text.removeprefix(_CONFIG_DIR))
            return join(origin, text)

        def places(key: str) -> list[str]:
            value, origin = settings.get(key, (ManifestTable(), ""))
            return [place(text, origin) for text in value.texts]

        base_url, out_dir, root_dir = (
            next(iter(places(key)), None) for key in ("baseUrl", "outDir", "rootDir")
        )
        aliases, origin = settings.get("paths", (ManifestTable(), ""))
        origin = origin if base_url is None else base_url
        listed = "include" in settings or "files" in settings
        references = (
            join(folder, row["path"].text) for row in self._tree.table(name)["references"].rows
        )
        return Config(
            base_url=base_url,
            paths={
                alias: [place(text, origin) for text in targets.texts]
                for alias, targets in aliases.entries.items()
            },
            root_dirs=places("rootDirs"),
            out_dir=out_dir,
            root_dir=root_dir,
            include=places("include") + places("files") if listed else [folder],
            exclude=places("exclude"),
            references=[found for path in references if (found := self._config_at([path]))],
        )

    def _lineage(self, name: str) -> list[str]:
        """The config and all that it extends, the one that wins first."""
        lineage: list[str] = []
        waiting = [name]
        while waiting:
            if (name := waiting.pop()) in lineage:
                continue
            lineage.append(name)
            for base in self._tree.table(name)["extends"].texts:
                relative = base.startswith(".")
                paths = [join(folder_of(name), base)] if relative else self._in_package(name, base)
                if found := self._config_at(paths):
                    waiting.append(found)
        return lineage

    def _config_at(self, paths: Iterable[str]) -> str | None:
        return self._tree.first(
            form for path in paths for form in (path, f"{path}.json", child(path, "tsconfig.json"))
        )
