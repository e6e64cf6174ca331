"""Finds and reads the files of installed dependencies, one at a time. None is indexed or run."""

import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from msgspec import structs

from citepack.core import globs
from citepack.core.paths import folders_above
from citepack.core.types import Omission
from citepack.repo import dependency_layouts as layouts
from citepack.repo.clones import hidden_by_a_clone
from citepack.repo.git_listing import DEPENDENCY_FOLDER
from citepack.repo.ignore import IGNORE_FILE, IgnoreRules, read_patterns
from citepack.repo.package_labels import SITE_PACKAGES, package_label
from citepack.repo.read import (
    MISSING,
    NEVER_READ,
    SourceFile,
    UnreadableError,
    read_source,
    withheld,
)


class _Installed(NamedTuple):
    real: Path
    label: str


class Dependencies:
    """A file is named from the project's root, or as `site-packages/...` if it lies outside.

    In a workspace, `clones` has the root of each other clone by its folder, and `broken` those of
    which nothing may be read.
    """

    def __init__(
        self,
        root: Path,
        never_read: Sequence[str] = (),
        clones: Mapping[str, Path] = {},
        broken: Sequence[Omission] = (),
    ) -> None:
        self.root = root
        self.roots = {"": root, **clones}
        self._never_read = never_read
        self._broken = broken
        self._sites: dict[str, list[str]] = {}
        self._seen: dict[str, _Installed | None] = {}

    def find(self, written: str, near: Sequence[str] = ()) -> str | None:
        """The installed file or folder that a path means, even one from another machine.

        `near` are the project's files whose own dependencies are looked at first.
        """
        path = self._as_named_here(written)
        if "\0" in path or not DEPENDENCY_FOLDER.search(path):
            return None
        copies = filter(self.on_disk, self._copies(path, near))
        if path.startswith(f"{SITE_PACKAGES}/") or not self.on_disk(path):
            return next(copies, None)
        # pnpm's real path holds the version, and the link to it outlasts an upgrade.
        return next((one for one in copies if self.on_disk(one) == self.on_disk(path)), path)

    def nearest(self, path: str, importer: str) -> str | None:
        """The copy of `node_modules/NAME/...`, or the like, that `importer` would load."""
        real, (folder, root) = self.on_disk(importer), self._clone_of(importer)
        if real and real.is_relative_to(root):  # pnpm keeps a package's own beside its real place
            importer = folder + real.relative_to(root).as_posix()
        found = next(filter(self.on_disk, self._copies(path, [importer])), None)
        return found and self.find(found)

    def in_use(self, path: str) -> str | None:
        """Like `find`, but passing over an old version that an upgrade left on the disk."""
        if layouts.names_a_version(path):
            return next(filter(self.on_disk, self._copies(path, ())), None) or self.find(path)
        return self.find(path)

    def has_package_of(self, path: str) -> bool:
        """Whether the package that a path is in is installed, though the file may be gone."""
        return bool(self.in_use(layouts.package_folder(path)))

    def gem_files(self, required: str, importer: str) -> Iterator[str]:
        for folder in self._folders_for([importer]):
            files = (folder + file for file in layouts.gem_files(self._place(folder), required))
            yield from filter(None, map(self.in_use, files))

    def autoloaded(self, php_class: str, importer: str) -> Iterator[str]:
        for folder in self._folders_for([importer]):
            yield from (folder + one for one in layouts.autoloaded(self._place(folder), php_class))

    def on_disk(self, path: str) -> Path | None:
        """Where a dependency's file or folder really is. A link can't lead anywhere else."""
        found = self._installed(path)
        return found.real if found else None

    def label(self, path: str) -> str | None:
        """The package and its version, as `requests 2.32.3`."""
        found = self._installed(path)
        return found.label if found else None

    def readable(self, path: str) -> Path:
        """Where the file is, unless the project's settings hide it under either of its names."""
        real = self.on_disk(path)
        if real is None:
            raise UnreadableError(path, MISSING)
        self._refuse_if_hidden(path, path)
        for folder, root in self.roots.items():
            if real.is_relative_to(root):
                self._refuse_if_hidden(path, folder + real.relative_to(root).as_posix())
        return real

    def read(self, path: str) -> SourceFile:
        real = self.readable(path)
        try:
            return structs.replace(read_source(real.parent, real.name), path=path)
        except UnreadableError as error:
            raise UnreadableError(path, error.reason) from error

    def _as_named_here(self, written: str) -> str:
        path = posixpath.normpath(written.replace("\\", "/").removeprefix("file://"))
        for folder, root in self.roots.items():
            if path.startswith(start := f"{root.as_posix()}/"):
                return folder + path.removeprefix(start)
        return path

    def _clone_of(self, path: str) -> tuple[str, Path]:
        folder = globs.innermost(self.roots, path)
        return folder, self.roots[folder]

    def _place(self, path: str) -> Path:
        if path.startswith(f"{SITE_PACKAGES}/") and (site := layouts.active_site()):
            return site / path.removeprefix(f"{SITE_PACKAGES}/")
        folder, root = self._clone_of(path)
        return root / path.removeprefix(folder)

    def _installed(self, path: str) -> _Installed | None:
        if path not in self._seen:
            self._seen[path] = self._look_at(path)
        return self._seen[path]

    def _look_at(self, path: str) -> _Installed | None:
        if _is_foreign(path) or not DEPENDENCY_FOLDER.search(path):
            return None
        if not os.path.exists(self._place(path)):
            return None
        real, root = Path(os.path.realpath(self._place(path))), self._clone_of(path)[1]
        if not real.is_relative_to(root):
            # Only a whole environment may lie outside: the active one, or one that is linked to.
            site = self._environment_of(path)
            if site is None or not real.is_relative_to(site):
                return None
            root = site.parent
        label = package_label(root, real)
        return _Installed(real, label) if label else None

    def _environment_of(self, path: str) -> Path | None:
        """Where the `site-packages` that a path starts with really is."""
        if path.startswith(f"{SITE_PACKAGES}/"):
            site = layouts.active_site()
        else:
            sites = (one for folder in _holders(path) for one in self._sites_in(folder))
            site = next((self._place(one) for one in sites if path.startswith(f"{one}/")), None)
        return Path(os.path.realpath(site)) if site else None

    def _refuse_if_hidden(self, path: str, name: str) -> None:
        folder, root = self._clone_of(name)
        if broken := next((one for one in self._broken if name.startswith(one.path)), None):
            raise UnreadableError(path, f"{broken.path} is {broken.reason}")
        if reason := withheld(name, self._never_read):
            raise UnreadableError(path, reason)
        if hidden_by_a_clone(root, name.removeprefix(folder)):
            raise UnreadableError(path, NEVER_READ)
        rules = IgnoreRules()
        for above in self._folders_for([name]):
            with suppress(UnreadableError):
                rules.add(above, read_patterns(self._place(above), IGNORE_FILE))
        if rules.ignores(name):
            raise UnreadableError(path, f"listed in {IGNORE_FILE}")

    def _folders_for(self, paths: Sequence[str]) -> list[str]:
        """The folders above these paths, nearest first. A clone elsewhere has none above it."""
        folders: dict[str, None] = {}
        for path in paths:
            top, root = self._clone_of(path)
            top = "" if root.is_relative_to(self.root) else top
            folders |= dict.fromkeys(one for one in _holders(path) if one.startswith(top))
        return sorted(folders, key=lambda one: not one)  # the root comes last

    def _copies(self, path: str, near: Sequence[str]) -> Iterator[str]:
        """The places where this project would have installed the same file."""
        own = DEPENDENCY_FOLDER.split(path)[0]
        starts = [*near] or [""]
        if own and not _is_foreign(own):  # a path in another clone means that clone's copy
            starts = [own] if self._clone_of(own)[0] else [own, *starts]
        above = self._folders_for(starts)
        for found in DEPENDENCY_FOLDER.finditer(path):
            kind, inner = found[1], path[found.end() :]
            if inner.startswith(".pnpm/"):
                continue  # the package's own `node_modules/` follows
            for folder in above:
                yield from self._copies_in(folder, kind, inner)
            if kind.endswith("-packages") and not any(map(self._sites_in, above)):
                yield f"{SITE_PACKAGES}/{inner}"

    def _copies_in(self, folder: str, kind: str, inner: str) -> list[str]:
        if kind == "node_modules":
            return [folder + path for path in layouts.node_copies(inner)]
        if kind == "vendor":
            return [folder + path for path in layouts.vendored_copies(self._place(folder), inner)]
        return [f"{site}/{inner}" for site in self._sites_in(folder)]

    def _sites_in(self, folder: str) -> list[str]:
        if folder not in self._sites:
            self._sites[folder] = [folder + site for site in layouts.sites_in(self._place(folder))]
        return self._sites[folder]


def _is_foreign(path: str) -> bool:
    """Whether a path doesn't count from the project's root, as one from another machine."""
    return bool(PureWindowsPath(path).anchor) or ".." in PureWindowsPath(path).parts


def _holders(path: str) -> list[str]:
    """Each folder that holds a path, with its final `/`: the nearest first, and the root last."""
    return [*(f"{folder}/" for folder in reversed(folders_above(path))), ""]
