"""Reading a project's files without following links, blocking or exposing a secret."""

import errno
import os
import stat
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from citepack.core import globs, limits
from citepack.core.errors import InputError
from citepack.core.identity import sha256_hex
from citepack.core.text import decode, split_lines, unify_newlines
from citepack.repo.certificates import is_public_pem, may_be_certificate
from citepack.repo.credentials import is_credential
from citepack.repo.redaction import redact

MISSING = "missing"
CREDENTIAL = "credential file"
SYMLINK = "symbolic link"
_OPEN_FLAGS = os.O_RDONLY | sum(
    getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY")
)


class UnreadableError(InputError):
    """A file isn't read. `reason` says why in a few words, and is `MISSING` when it is gone."""

    def __init__(self, path: str, reason: str) -> None:
        code = "no_such_file" if reason == MISSING else "unreadable_file"
        super().__init__(code, f"{path} can't be read: {reason}.", metadata={"path": path})
        self.reason = reason


class SourceFile(Struct, frozen=True):
    """A text file as it may be shown: secrets redacted, and every line ending in `\\n`."""

    path: str
    sha256: str
    text: str

    def lines(self) -> list[str]:
        return split_lines(self.text)


def withheld(path: str, never_read: Sequence[str] = (), *, public: bool = False) -> str | None:
    """Why this path may not be read, if so. `public` says that it holds only certificates."""
    if is_credential(path) and not public:
        return CREDENTIAL
    if globs.matches(path, never_read):
        return "listed in never_read"
    return None


def read_source(
    root: Path, path: str, never_read: Sequence[str] = (), *, clean_sha256: str = ""
) -> SourceFile:
    """The one way in for text that will be indexed, shown or sent.

    `clean_sha256` names a version of this file that was already searched, and holds no secret.
    """
    if reason := withheld(path, never_read, public=may_be_certificate(path)):
        raise UnreadableError(path, reason)
    limit = limits.MAX_NOTEBOOK_BYTES if path.endswith(".ipynb") else limits.MAX_FILE_BYTES
    data = read_bytes(root, path, limit)
    if is_credential(path) and not is_public_pem(data):
        raise UnreadableError(path, CREDENTIAL)
    decoded = decode(data)
    if decoded is None:
        raise UnreadableError(path, "binary")
    sha256, text = sha256_hex(data), unify_newlines(decoded.text)
    return SourceFile(path, sha256, text if sha256 == clean_sha256 else redact(text, path))


def read_bytes(root: Path, path: str, limit: int = limits.MAX_FILE_BYTES) -> bytes:
    """A regular file's bytes, secrets and all. `path` is relative to `root`."""
    try:
        with open(os.open(_unlinked(root, path), _OPEN_FLAGS), "rb", buffering=0) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableError(path, "not a regular file")
            if status.st_size > limit:
                raise UnreadableError(path, f"over the limit of {limit // 1024:,} KiB")
            return file.readall()
    except OSError as error:
        gone = error.errno in (errno.ENOENT, errno.ENOTDIR)
        raise UnreadableError(path, MISSING if gone else str(error.strerror).lower()) from error


def _unlinked(root: Path, path: str) -> str:
    """The absolute path, once no part of it has proved to be a link or a way out."""
    current = str(root)
    for part in path.split("/"):
        if part in ("", "..") or "\0" in part or (os.name == "nt" and {"\\", ":"} & set(part)):
            raise UnreadableError(path, "not a path inside the project")
        current = f"{current}/{part}"
        mode = os.lstat(current).st_mode
        if stat.S_ISLNK(mode):
            raise UnreadableError(path, SYMLINK)
    if not stat.S_ISREG(mode):
        raise UnreadableError(path, "a folder" if stat.S_ISDIR(mode) else "not a regular file")
    return current
