"""Files whose changes git doesn't list: ignored credentials, and those it is told not to check.

They are compared by their status on disk. Nothing of their content is kept, since even a hash of
it would let a weak password be guessed.
"""

import os
from collections import deque
from pathlib import Path

from msgspec import Struct

from citepack.core.identity import now, sha256_hex
from citepack.core.text import well_formed
from citepack.repo.credentials import is_credential_file
from citepack.repo.git import run_git, split_paths
from citepack.repo.location import Location

MAX_ENTRIES_PER_FOLDER = 20_000
_GENERATED = frozenset(
    "node_modules bower_components site-packages vendor Pods __pycache__ dist build out target "
    "coverage .tox .nox .gradle .next .nuxt .svelte-kit .turbo .yarn .pnpm-store .cache".split()
)
_GENERATED_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", ".git")
# `matching` names an ignored folder without entering it.
_STATUS = (
    *("status", "-z", "--porcelain=v2", "--no-renames", "--ignored=matching"),
    *("--untracked-files=all", "--ignore-submodules=all"),
)


class UnlistedFiles(Struct, frozen=True):
    taken_at: str
    stamps: dict[str, str]
    too_large: list[str]
    """The ignored folders that weren't searched to the end."""


def snapshot(location: Location) -> UnlistedFiles:
    """Stamp the unlisted files. Outside git, credentials that aren't ignored are stamped too."""
    root, taken_at = location.root, now()
    ignored = _ignored_by_git(root) if location.git_dir else _top_level(root)
    files = [path for path in ignored if not path.endswith("/")]
    too_large = []
    for folder in (path for path in ignored if path.endswith("/")):
        found, is_complete = _files_in(root, folder)
        files += found
        too_large += [] if is_complete else [well_formed(folder)]
    secret = (path for path in files if is_credential_file(root, path))
    watched = [*secret, *(_unchecked_by_git(root) if location.git_dir else ())]
    # JSON can't spell a name that isn't UTF-8.
    stamps = {
        path: stamp
        for path in watched
        if path == well_formed(path) and (stamp := _stamp(root, path))
    }
    return UnlistedFiles(taken_at, stamps, too_large)


def _top_level(root: Path) -> list[str]:
    return [f"{p.name}/" if p.is_dir() and not p.is_symlink() else p.name for p in root.iterdir()]


def _ignored_by_git(root: Path) -> list[str]:
    """A folder ends in `/`."""
    return [record[2:] for record in split_paths(run_git(root, *_STATUS)) if record[:2] == "! "]


def _unchecked_by_git(root: Path) -> list[str]:
    """The files that are marked `skip-worktree` or `assume-unchanged`."""
    records = split_paths(run_git(root, "ls-files", "-z", "-v"))
    return [record[2:] for record in records if record[0] == "S" or record[0].islower()]


def changed(root: Path, before: UnlistedFiles, after: UnlistedFiles) -> list[str]:
    """The files that were made, changed or deleted between two snapshots."""
    unsearched = tuple(before.too_large)
    made = (path for path in after.stamps.keys() - before.stamps if not path.startswith(unsearched))
    return sorted([*made, *(p for p, old in before.stamps.items() if _stamp(root, p) != old)])


def _stamp(root: Path, path: str) -> str | None:
    """Hash a file's `stat` data, and its target's if it is a link. None when there is no file."""
    try:
        statuses = [os.lstat(root / path)]
        statuses += [os.stat(root / path)] if os.path.isfile(root / path) else []
    except OSError:
        return None
    fields = [(s.st_ino, s.st_mode, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in statuses]
    return sha256_hex(repr(fields).encode())


def _files_in(root: Path, top: str) -> tuple[list[str], bool]:
    """The files outside dependencies, caches and build output, and whether those are all."""
    files: list[str] = []
    pending = deque([top])
    count = 0
    while pending:
        folder = pending.popleft()
        place = root / folder
        is_marked = any(os.path.lexists(place / mark) for mark in _GENERATED_MARKS)
        if place.name in _GENERATED or is_marked:
            continue
        try:
            with os.scandir(place) as entries:
                for entry in entries:
                    if (count := count + 1) > MAX_ENTRIES_PER_FOLDER:
                        return files, False
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(f"{folder}{entry.name}/")
                    else:
                        files.append(folder + entry.name)
        except OSError:  # the agent can't list it either
            continue
    return files, True
