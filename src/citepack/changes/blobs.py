"""Stores file versions by their hash, for previews, applies and undo."""

from collections.abc import Iterable
from pathlib import Path

from citepack.changes.filesystem import FileSystem
from citepack.core.errors import CitepackError
from citepack.core.identity import new_id, sha256_hex

BLOBS_FOLDER = "blobs"


class Blobs:
    def __init__(self, state: Path, files: FileSystem | None = None) -> None:
        self.folder = state / BLOBS_FOLDER
        self._files = files or FileSystem()

    def path(self, sha256: str) -> Path:
        return self.folder / sha256

    def put(self, data: bytes) -> str:
        sha256 = sha256_hex(data)
        if self._intact(sha256) is not None:
            return sha256
        self.folder.mkdir(exist_ok=True)
        partial = self.folder / new_id("partial")
        self._files.create(partial, data, 0o600)
        self._files.replace(partial, self.path(sha256))
        return sha256

    def put_durably(self, versions: Iterable[bytes]) -> None:
        for sha256 in sorted({self.put(data) for data in versions}):
            self._files.sync(self.path(sha256))
        self._files.sync(self.folder)

    def get(self, sha256: str) -> bytes:
        data = self._intact(sha256)
        if data is None:
            raise CitepackError(
                "version_lost", f"The saved version {self.path(sha256)} is missing or damaged."
            )
        return data

    def _intact(self, sha256: str) -> bytes | None:
        try:
            data = self.path(sha256).read_bytes()
        except FileNotFoundError:
            return None
        return data if sha256_hex(data) == sha256 else None
