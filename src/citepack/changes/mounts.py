"""Plans the sandbox's mounts for a role's boundary, and lists what they can't enforce."""

import os
import posixpath
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from citepack.core import globs
from citepack.core.paths import folders_above
from citepack.policy import protected
from citepack.policy.boundary import Boundary
from citepack.policy.roles import Patterns
from citepack.repo.certificates import is_public_certificate

Kind = Literal["writable", "read_only", "hidden"]

_ANY_NAME = "\0"
_MAX_FILE_MOUNTS = 500
# These hold libraries' certificates and test keys, not the project's secrets.
_NOT_ENTERED = frozenset({"node_modules", "site-packages", "__pycache__"})
_GIT_FILES = (".gitignore", ".gitkeep")
_PROTECTED = ("protected_path", "credential_path", "env_file", "approval_required")
_IN_PLACE = (
    "the files that match it now can be written in place, but not created, renamed or deleted. "
    "For that, use a proposal or --open-folders."
)
_IN_OPEN_FOLDERS = (
    "its folders are writable, and the other files in them read-only. A new file that doesn't "
    "match could be made. The guard will report that afterwards."
)


class Mount(NamedTuple):
    path: str
    """Empty for the project's root."""
    kind: Kind
    is_folder: bool


class MountPlan(NamedTuple):
    mounts: list[Mount]
    """Outermost first, over a project that starts out read-only."""
    limits: list[str]
    protected: frozenset[str]
    """What no role may freely write. An entry that is new afterwards is a violation."""


class Mounts:
    """Plans mounts. With `open_folders`, a folder is writable if any new file in it would be.

    `clones` has the rules of the repositories inside, by folder. They only take rights away.
    """

    def __init__(
        self,
        root: Path,
        boundary: Boundary,
        never_read: Patterns,
        *,
        open_folders: bool = False,
        clones: Mapping[str, "Mounts"] = {},
    ) -> None:
        self._clones = clones
        self._root = root
        self._boundary = boundary
        self._never_read = never_read
        self._open_folders = open_folders
        role = boundary.role
        self._grants = (*role.write, *boundary.policy.shared) if role else ()
        self._restrictions = (*role.propose, *role.read, *role.approval) if role else ()
        names = {one.rpartition("/")[2] for one in _expand_braces(self._grants)} - {"**"}
        self._granted_names = {re.sub("[*?]", _ANY_NAME, name) for name in names}

    def missing_folders(self, needed: Iterable[str] = ()) -> list[str]:
        """The folders to create so that they can be mounted, as their access isn't the parent's.

        Those that are `needed` by the command count too, where it couldn't make them itself.
        """
        wanted = {
            folder
            for folder in needed
            if not (
                os.path.lexists(self._root / folder) or self._is_open(posixpath.dirname(folder))
            )
        }
        for pattern in _expand_braces((*self._grants, *self._restrictions, *self._boundary.gated)):
            folder = globs.fixed_prefix(pattern)
            if folder and (pattern == f"{folder}/**" or (self._open_folders and pattern != folder)):
                chain = ["", *folders_above(folder), folder]
                absent = [place for place in chain if not os.path.lexists(self._root / place)]
                parent = chain[len(chain) - len(absent) - 1]
                above = self._root / parent
                real = os.path.realpath(above) == str(above) and above.is_dir()
                around = {self._is_open(parent), self._takes_any_file(parent)}
                if real and around != {self._is_open(folder)}:
                    wanted.update(absent)
        return sorted(wanted)

    def plan(self) -> MountPlan:
        root_is_open = self._is_open("")
        found: set[str] = set()
        mounts = [Mount("", "writable", True)] if root_is_open else []
        mounts += self._below("", root_is_open, found)
        limits = self._limits([m.path for m in mounts if m.kind == "writable" and m.is_folder])
        single = [mount for mount in mounts if mount.kind == "writable" and not mount.is_folder]
        if len(single) > _MAX_FILE_MOUNTS:
            dropped = set(single[_MAX_FILE_MOUNTS:])
            mounts = [mount for mount in mounts if mount not in dropped]
            limits.append(
                f"Only {_MAX_FILE_MOUNTS} of {len(single):,} single files could be made writable. "
                "Change the others through proposals, or add --open-folders."
            )
        return MountPlan(mounts, limits, frozenset(found))

    def _may_write(self, path: str, *, public: bool = False) -> bool:
        """Whether it is directly writable. The wiki needs a proposal unless the role lists it."""
        role, clone = self._boundary.role, globs.innermost(self._clones, path)
        if clone and not self._clones[clone]._may_write(path.removeprefix(clone), public=public):
            return False
        if role and globs.matches(path, [protected.WIKI]) and not globs.matches(path, role.write):
            return False
        return self._boundary.with_public([path] if public else []).decide(path).code == "writable"

    def _is_never_read(self, path: str) -> bool:
        clone = globs.innermost(self._clones, path)
        inside = bool(clone) and self._clones[clone]._is_never_read(path.removeprefix(clone))
        return inside or globs.matches(path, self._never_read)

    def _takes_any_file(self, folder: str) -> bool:
        """Whether any new file may be made in it, or in any new folder inside it."""
        inside = posixpath.join(folder, _ANY_NAME)
        paths = (inside, f"{inside}/{_ANY_NAME}")
        return all(self._may_write(path, public=True) for path in paths)

    def _is_open(self, folder: str) -> bool:
        if self._takes_any_file(folder):
            return True
        if not self._open_folders or not _is_entered(folder):
            return False
        paths = (posixpath.join(folder, name) for name in self._granted_names)
        return any(self._may_write(path) and not os.path.isdir(self._root / path) for path in paths)

    def _below(self, folder: str, is_open: bool, found: set[str]) -> list[Mount]:
        """The mounts inside a folder. Adds the protected paths that it meets to `found`."""
        try:
            entries = sorted(os.scandir(self._root / folder), key=lambda entry: entry.name)
        except OSError:
            return []
        mounts: list[Mount] = []
        for entry in entries:
            path, is_folder = (
                posixpath.join(folder, entry.name),
                entry.is_dir(follow_symlinks=False),
            )
            probe = _probe(path, is_folder)
            is_secret = self._is_secret(path, is_folder)
            boundary = self._boundary if is_secret else self._boundary.with_public([probe])
            if boundary.decide(probe).code in _PROTECTED:
                found.add(path)
            if not entry.is_symlink():  # a mount would apply to its target
                mounts += self._entry(path, is_folder, is_secret, is_open, found)
        return mounts

    def _is_secret(self, path: str, is_folder: bool) -> bool:
        """A folder such as `secrets` is hidden whole, unless it holds source or a certificate."""
        if not self._boundary.policy.is_credential(_probe(path, is_folder)):
            return False
        if not is_folder:
            return not is_public_certificate(self._root, path)
        if protected.is_git_internal(path):
            return True
        files = (
            Path(folder, name).relative_to(self._root).as_posix()
            for folder, _, names in os.walk(self._root / path)
            for name in names
            if name not in _GIT_FILES
        )
        return _is_entered(path) and all(self._is_secret(file, False) for file in files)

    def _entry(
        self, path: str, is_folder: bool, is_secret: bool, parent_is_open: bool, found: set[str]
    ) -> list[Mount]:
        probe = _probe(path, is_folder)
        if protected.is_git_internal(path):
            return [Mount(path, "read_only", is_folder)] if parent_is_open else []
        if is_secret or self._is_never_read(probe):
            return [Mount(path, "hidden", is_folder)]
        is_open = self._is_open(path) if is_folder else self._may_write(path, public=True)
        inner = self._below(path, is_open, found) if is_folder and _is_entered(path) else []
        # A folder that is itself a mount can't be renamed to get at the names beneath it.
        if is_open != parent_is_open or (is_open and inner):
            return [Mount(path, "writable" if is_open else "read_only", is_folder), *inner]
        return inner

    def _limits(self, writable: list[str]) -> list[str]:
        limits = []
        for pattern in self._grants:
            places = [*map(globs.fixed_prefix, globs.alternatives(pattern))]
            if not all(self._takes_any_file(p) and (self._root / p).is_dir() for p in places):
                effect = _IN_OPEN_FOLDERS if self._open_folders else _IN_PLACE
                limits.append(f"`{pattern}` can't be mounted as a folder: {effect}")
        for one in _expand_braces((*self._restrictions, *self._boundary.policy.approval)):
            place = globs.fixed_prefix(one)
            whole = one in (place, f"{place}/**", "**") and os.path.lexists(self._root / place)
            if not whole and any(_overlap(place, folder) for folder in writable):
                limits.append(
                    f"`{one}` can't be mounted whole: the files that match it now are read-only, "
                    "but a new one could be made. The guard will report that afterwards."
                )
        if "" in writable:
            limits.append(
                "The project's root is writable, so a new settings or credential file could be "
                "made there. The guard will report that afterwards."
            )
        return limits


def _expand_braces(patterns: Patterns) -> list[str]:
    return [one for pattern in patterns for one in globs.alternatives(pattern)]


def _probe(path: str, is_folder: bool) -> str:
    """Patterns match files, so a folder is judged by a file that could be in it."""
    return f"{path}/{_ANY_NAME}" if is_folder else path


def _is_entered(folder: str) -> bool:
    return folder.rpartition("/")[2] not in _NOT_ENTERED


def _overlap(one: str, other: str) -> bool:
    return Path(one).is_relative_to(other) or Path(other).is_relative_to(one)
