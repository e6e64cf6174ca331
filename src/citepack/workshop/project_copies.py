"""Copies a project for a comparison, and finds what has changed in a copy."""

import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from posixpath import basename, dirname
from typing import Literal

from msgspec import Struct

from citepack.assistant.records import TreeState
from citepack.changes.edits import Delete, Edit, Put, SetExecutable
from citepack.core.errors import LimitError
from citepack.core.identity import sha256_hex
from citepack.core.text import well_formed
from citepack.core.types import Omission
from citepack.core.user_settings import WorkshopSettings
from citepack.repo.certificates import is_public_certificate
from citepack.repo.git import GitError, run_git, split_paths
from citepack.repo.git_listing import GitListing
from citepack.repo.location import Location, data_home
from citepack.repo.read import MISSING, UnreadableError, read_bytes, withheld
from citepack.store.tables import Record, Table
from citepack.workshop.pixels import Pixels

SideName = Literal["a", "b"]
SIDES: tuple[SideName, SideName] = ("a", "b")
NEVER_SOURCE = ("dependencies", "build output", "ignored by git")

_DEPENDENCIES = {"node_modules", "bower_components", ".venv", "venv", "site-packages", ".tox"}
_GENERATED = {"__pycache__", ".next", ".nuxt", ".svelte-kit", ".turbo", ".gradle", ".pytest_cache"}
# Elsewhere than beside a manifest, these are as likely to be source.
_BESIDE_A_MANIFEST = {
    "vendor": "dependencies",
    **dict.fromkeys(["dist", "build", "out", "target", "coverage"], "build output"),
}
_MANIFESTS = {"package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml", "build.gradle"}
_IDENTITY = r"^user\.(name|email)$"
_COMMIT = (
    *("-c", "user.name=citepack", "-c", "user.email=citepack@localhost"),
    *("-c", "commit.gpgsign=false", "-c", f"core.hooksPath={os.devnull}"),
    *("commit", "--quiet", "--allow-empty", "--message", "The project as it was copied"),
)


class Comparison(Record, frozen=True):
    folder: str
    requests: tuple[str, str]
    base: dict[str, str]
    """The hash of each file that was copied."""
    not_copied: list[Omission]
    pixels: Pixels | None = None
    executable: tuple[str, ...] = ()
    """The paths in `base` that were executable."""
    pixel_trees: tuple[TreeState | None, ...] = ()
    """The state of each copy's files when `pixels` was made."""

    def root(self, side: SideName) -> Path:
        return Path(self.folder, side)


class Change(Struct, frozen=True):
    path: str
    before_sha256: str | None
    after_sha256: str | None
    executable: bool | None = None
    """What the executable bit has become, if it changed."""

    def described(self, digits: int, arrow: str) -> str:
        before, after = self.before_sha256 or "new", self.after_sha256 or "gone"
        content = f"{before[:digits]} {arrow} {after[:digits]}" if before != after else ""
        mode = {None: "", True: "now executable", False: "no longer executable"}[self.executable]
        return ", ".join(filter(None, [content, mode]))


class CopyContents(Struct, frozen=True):
    files: dict[str, bytes]
    left_out: list[Omission]
    executable: tuple[str, ...]


COMPARISONS = Table("comparisons", Comparison, "citepack compare list")


def copies_home() -> Path:
    return data_home() / "comparisons"


def is_copy(root: Path) -> bool:
    return root.resolve().parent.parent == copies_home().resolve()


def read_contents(
    location: Location, never_read: Sequence[str], limits: WorkshopSettings
) -> CopyContents:
    listed = GitListing(location).finish().paths
    projects = {"", *(dirname(path) for path in listed if basename(path) in _MANIFESTS)}
    files: dict[str, bytes] = {}
    left_out: dict[str, str] = {}
    size = 0
    for path in listed:
        if why := _skip_reason(location.root, path, projects, never_read):
            left_out[why.path] = why.reason
            continue
        try:
            files[path] = read_bytes(location.root, path.removesuffix("/"))
        except UnreadableError as error:
            if error.reason != MISSING:
                nested = error.reason == "a folder"
                left_out[path] = "a repository of its own" if nested else error.reason
            continue
        size += len(files[path])
        if len(files) > limits.copy_files or size > limits.copy_mib * 2**20:
            raise LimitError(
                "too_large_to_copy",
                f"A copy holds up to {limits.copy_files:,} files and {limits.copy_mib:,} MiB, "
                f"and {location.root} has more.",
                hint="Raise `copy_files` and `copy_mib` under [workshop] in your config.toml.",
            )
    for path in _ignored(location):
        why = _skip_reason(location.root, path, projects, never_read) or Omission(
            path, "ignored by git"
        )
        left_out[why.path] = why.reason
    omissions = [Omission(well_formed(path), left_out[path]) for path in sorted(left_out)]
    executable = (well_formed(path) for path in files if _is_executable(location.root / path))
    return CopyContents(files, omissions, tuple(executable))


def write_copy(source: Path, contents: CopyContents, root: Path) -> None:
    """Write the copy as a new git repository, so that it has its own records and approvals."""
    root.mkdir(parents=True)
    for path, data in contents.files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data)
        (root / path).chmod(stat.S_IMODE((source / path).stat().st_mode) & 0o777)
    run_git(root, "init", "--quiet", "--template=")
    with suppress(GitError):  # the identity that approves may be set in the original alone
        for line in split_paths(run_git(source, "config", "-z", "--get-regexp", _IDENTITY)):
            run_git(root, "config", "--", *line.split("\n", 1))
    run_git(root, "add", "--all", "--force")
    run_git(root, *_COMMIT)


def remove_copies(folder: Path) -> None:
    if os.name == "nt":  # git's objects are read-only, and Windows keeps such files
        for path in folder.glob("*/.git/objects/*/*"):
            path.chmod(stat.S_IWRITE)
    shutil.rmtree(folder)


def hashes(contents: CopyContents) -> dict[str, str]:
    return {well_formed(path): sha256_hex(data) for path, data in contents.files.items()}


def changes(comparison: Comparison, contents: CopyContents) -> list[Change]:
    """List changed files. One that became too large, or a link, is skipped rather than deleted."""
    base, current = comparison.base, hashes(contents)
    unread, executable = {one.path for one in contents.left_out}, set(contents.executable)
    flipped = executable.symmetric_difference(comparison.executable) & current.keys()
    return [
        Change(
            path, base.get(path), current.get(path), path in executable if path in flipped else None
        )
        for path in sorted({*base, *current} - unread)
        if base.get(path) != current.get(path) or path in flipped
    ]


def edits_for(comparison: Comparison, contents: CopyContents) -> Iterator[Edit]:
    """Yield the edits that give the original project a copy's changes, byte for byte."""
    files = {well_formed(path): data for path, data in contents.files.items()}
    for change in changes(comparison, contents):
        path = change.path
        if change.after_sha256 is None:
            yield Delete(path=path, base_sha256=change.before_sha256)
        elif change.after_sha256 != change.before_sha256:
            yield Put(files[path], path=path, base_sha256=change.before_sha256)
        if change.executable is not None:
            yield SetExecutable(change.executable, path=path, base_sha256=change.before_sha256)


def _is_executable(file: Path) -> bool:
    return file.exists() and bool(file.stat().st_mode & stat.S_IXUSR)


def _skip_reason(
    root: Path, path: str, projects: set[str], never_read: Sequence[str]
) -> Omission | None:
    folders = path.split("/")[:-1]
    for depth, name in enumerate(folders):
        parent = "/".join(folders[:depth])
        reason = _BESIDE_A_MANIFEST.get(name) if parent in projects else None
        if name in _DEPENDENCIES or name in _GENERATED:
            reason = "dependencies" if name in _DEPENDENCIES else "build output"
        if reason:
            return Omission("/".join([*folders[: depth + 1], ""]), reason)
    reason = withheld(path, never_read, public=is_public_certificate(root, path))
    return Omission(path, reason) if reason else None


def _ignored(location: Location) -> list[str]:
    if location.git_dir is None:
        return []
    options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return split_paths(run_git(location.root, "ls-files", *options))
