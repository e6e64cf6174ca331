"""Deciding whether a path names one ordinary file inside the project, and reading that file."""

import os
import re
import stat
from pathlib import Path

from msgspec import Struct

from citepack.core.errors import RefusedError
from citepack.core.identity import sha256_hex
from citepack.repo.read import read_bytes

MAX_TARGET_BYTES = 64 * 1024 * 1024
_MAX_NAME_BYTES = 255
_WINDOWS_TRAPS = r'(?i)[<>:"|?*]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)|~\d(?:\.|$)'


class UnsafePathError(RefusedError):
    """Writing to this path could change something other than the file that it seems to name."""

    def __init__(self, path: str, cause: str) -> None:
        super().__init__("unsafe_path", f"{path} is refused: {cause}.", metadata={"path": path})


class FileVersion(Struct, frozen=True):
    data: bytes
    mode: int

    @property
    def sha256(self) -> str:
        return sha256_hex(self.data)


def check_path(path: str) -> None:
    """Refuse anything but a plain relative path."""
    parts = path.split("/")
    if ".." in re.split(r"[/\\]", path):
        raise UnsafePathError(path, "`..` can lead outside the project")
    if re.match(r"[/\\]|[A-Za-z]:[/\\]", path):
        raise UnsafePathError(path, "it is an absolute path outside the project")
    if "\\" in path:
        raise UnsafePathError(path, "it holds a backslash, and folders are separated by `/`")
    if re.search("[\x00-\x1f\x7f\ud800-\udfff]", path):
        raise UnsafePathError(path, "it holds a control character")
    if "" in parts or "." in parts:
        raise UnsafePathError(path or '""', "it doesn't name a file")
    if any(len(part.encode()) > _MAX_NAME_BYTES for part in parts):
        raise UnsafePathError(path, f"a name in it is longer than {_MAX_NAME_BYTES} bytes")
    if os.name == "nt" and any(re.search(_WINDOWS_TRAPS, part) for part in parts):
        raise UnsafePathError(path, "Windows reads it as another name or as a device")


def read_target(root: Path, path: str, *, allow_hard_links: bool = False) -> FileVersion | None:
    """The file at `path`, or None when there is none and one could be created."""
    check_path(path)
    parts = path.split("/")
    for depth in range(1, len(parts) + 1):
        so_far = "/".join(parts[:depth])
        try:
            status = os.lstat(f"{root}/{so_far}")
        except FileNotFoundError:
            return None
        if _is_link(status):
            raise UnsafePathError(path, f"{so_far} is a symbolic link")
        if depth < len(parts) and not stat.S_ISDIR(status.st_mode):
            raise UnsafePathError(path, f"{so_far} is a file, not a folder")
    if not stat.S_ISREG(status.st_mode):
        kind = "a folder" if stat.S_ISDIR(status.st_mode) else "not a regular file"
        raise UnsafePathError(path, f"it is {kind}")
    if status.st_nlink > 1 and not allow_hard_links:
        raise UnsafePathError(path, "it is hard-linked, so it is also a file by another name")
    return FileVersion(read_bytes(root, path, MAX_TARGET_BYTES), stat.S_IMODE(status.st_mode))


def _is_link(status: os.stat_result) -> bool:
    junction = getattr(status, "st_reparse_tag", 0) == 0xA0000003
    return stat.S_ISLNK(status.st_mode) or junction
