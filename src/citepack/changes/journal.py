"""The journal: a manifest for each transaction that isn't yet finished and cleaned up.

Its folder exists only while it holds something, so one `stat` tells whether to look inside.
"""

import contextlib
import os
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from citepack.changes.filesystem import FileSystem
from citepack.core.errors import InputError
from citepack.core.formats import decode_versioned
from citepack.repo.location import JOURNAL_FOLDER

FORMAT = 1
Stage = Literal["draft", "prepared", "committed"]


class JournalEntry(Struct, frozen=True):
    """One file's change. A hash of None means that the file doesn't exist."""

    path: str
    before: str | None
    after: str | None
    before_mode: int | None
    after_mode: int | None


class JournalManifest(Struct, frozen=True):
    id: str
    created_at: str
    entries: list[JournalEntry]
    new_folders: list[str]
    """Made by this transaction, outermost first."""
    spent_folders: list[str]
    """Folders to remove after the commit, if they are empty by then."""
    note: str = ""
    """Text from the caller, passed back to it for its bookkeeping."""
    version: int = FORMAT


class Journal:
    def __init__(self, state: Path, files: FileSystem) -> None:
        self.folder = state / JOURNAL_FOLDER
        self._files = files

    def path(self, id: str, stage: Stage) -> Path:
        return self.folder / f"{id}.{stage}"

    def prepare(self, manifest: JournalManifest) -> None:
        if not self.folder.exists():
            self._files.make_folder(self.folder)
        self._files.sync(self.folder.parent)
        draft = self.path(manifest.id, "draft")
        self._files.create(draft, msgspec.json.encode(manifest), 0o600)
        self._files.sync(draft)
        self._files.replace(draft, self.path(manifest.id, "prepared"))
        self.sync()

    def commit(self, id: str) -> None:
        self._files.replace(self.path(id, "prepared"), self.path(id, "committed"))

    def sync(self) -> None:
        self._files.sync(self.folder)

    def forget(self, id: str, stage: Stage) -> None:
        if self.path(id, stage).exists():
            self._files.remove(self.path(id, stage))
            self.sync()

    def close(self) -> None:
        """Drop manifests that were never complete, and the folder if that empties it."""
        with contextlib.suppress(FileNotFoundError):
            for draft in sorted(self.folder.glob("*.draft")):
                self._files.remove(draft)
            if not os.listdir(self.folder):
                self._files.remove_folder(self.folder)

    def manifests(self, stage: Stage) -> list[JournalManifest]:
        paths = sorted(self.folder.glob(f"*.{stage}"), key=lambda path: path.stat().st_mtime_ns)
        return [_load(path) for path in paths]


def _load(path: Path) -> JournalManifest:
    data = path.read_bytes()
    try:
        return decode_versioned(data, JournalManifest, FORMAT, str(path))
    except msgspec.DecodeError as error:
        raise InputError(
            "journal_damaged",
            f"The journal entry {path} is damaged: {error}.",
            hint="Check the working tree with `git status`, then delete that file.",
        ) from error
