"""Writes project files atomically: a set changes wholly or not at all, even across a crash."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from msgspec import Struct

from citepack.changes.blobs import Blobs
from citepack.changes.filesystem import FileSystem
from citepack.changes.journal import Journal, JournalEntry, JournalManifest
from citepack.changes.targets import FileVersion, UnsafePathError, read_target
from citepack.core.errors import CitepackError, ConflictError, Diagnostic, InputError
from citepack.core.identity import new_id, now, sha256_hex
from citepack.core.paths import folders_above
from citepack.core.text import pluralize

LOCK_WAIT_SECONDS = 30


class FileWrite(Struct, frozen=True):
    path: str
    data: bytes | None
    """None deletes the file."""
    expected: str | None
    """The SHA-256 that the file must have now. None: it must not exist."""
    mode: int | None = None
    """None keeps an existing file's mode, and gives a new one the usual mode."""


def changed_since(paths: Iterable[str], since: str = "it was read") -> ConflictError:
    found = [Diagnostic("changed", "error", f"Changed since {since}.", path) for path in paths]
    subject = found[0].path if len(found) == 1 else pluralize(len(found), "file")
    return ConflictError(
        "conflict", f"{subject} changed since {since}, so nothing was written.", diagnostics=found
    )


def project_lock(state: Path) -> BaseFileLock:
    """The lock that every writer to the work tree with this state folder takes."""
    return FileLock(state / "project.lock", timeout=LOCK_WAIT_SECONDS, mode=0o600)


class Transactions:
    """Writes to one working tree.

    `on_commit` does the bookkeeping for a transaction that has committed. When it fails or is
    interrupted it is called again by the next recovery, so it must be safe to repeat.
    """

    def __init__(
        self,
        root: Path,
        state: Path,
        *,
        on_commit: Callable[[JournalManifest], None],
        notify: Callable[[str], None],
        files: FileSystem | None = None,
    ) -> None:
        self._root = root
        self._files = files or FileSystem()
        self._blobs = Blobs(state, self._files)
        self._journal = Journal(state, self._files)
        self._lock = project_lock(state)
        self._on_commit = on_commit
        self._notify = notify

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Take the project lock, and first recover any interrupted transaction. May be nested."""
        outermost = not self._lock.is_locked
        try:
            self._lock.acquire(poll_interval=0.02)
        except Timeout as error:
            raise ConflictError(
                "locked", "Another citepack process is writing to this project.", hint="Try again."
            ) from error
        try:
            if outermost:
                self._recover()
            yield
        finally:
            self._lock.release()

    def write(
        self, writes: Sequence[FileWrite], *, note: str = "", spent_folders: Sequence[str] = ()
    ) -> JournalManifest:
        with self.locked():
            manifest, versions = self._plan(writes, note, spent_folders)
            touched: list[JournalEntry] = []
            try:
                self._blobs.put_durably(versions)
                self._journal.prepare(manifest)
                self._stage(manifest, writes)
                self._swap(manifest, touched)
                self._journal.commit(manifest.id)
            except BaseException:  # Ctrl-C included
                if not os.path.exists(self._journal.path(manifest.id, "committed")):
                    self._abandon(manifest, touched)
                    raise
            self._finish(manifest)
            return manifest

    def _plan(
        self, writes: Sequence[FileWrite], note: str, spent_folders: Sequence[str]
    ) -> tuple[JournalManifest, list[bytes]]:
        if len({write.path for write in writes}) != len(writes):
            raise InputError("repeated_path", "A transaction names the same file twice.")
        entries, versions, changed = [], [], []
        for write in writes:
            old = read_target(self._root, write.path)
            if (old.sha256 if old else None) != write.expected:
                changed.append(write.path)
            old_mode = old.mode if old else None
            after = None if write.data is None else sha256_hex(write.data)
            new_mode = (old_mode if write.mode is None else write.mode) if after else None
            entries.append(JournalEntry(write.path, write.expected, after, old_mode, new_mode))
            if old:
                versions.append(old.data)
            if write.data is not None:
                versions.append(write.data)
        if changed:
            raise changed_since(changed)
        wanted = {
            folder for entry in entries if entry.after for folder in folders_above(entry.path)
        }
        new_folders = sorted(folder for folder in wanted if not (self._root / folder).exists())
        return JournalManifest(
            new_id("tx"), now(), entries, new_folders, [*spent_folders], note
        ), versions

    def _stage(self, manifest: JournalManifest, writes: Sequence[FileWrite]) -> None:
        """Write the temporary files, so that a full disk shows before any target is touched."""
        for folder in manifest.new_folders:
            self._files.make_folder(self._root / folder)
        for entry, write in zip(manifest.entries, writes, strict=True):
            if write.data is not None:
                self._write_sibling(manifest, entry, write.data, entry.after_mode)

    def _swap(self, manifest: JournalManifest, touched: list[JournalEntry]) -> None:
        for entry in manifest.entries:
            # An editor doesn't take our lock, so look once more at the last moment.
            if self._hash_now(entry.path) != entry.before:
                raise changed_since([entry.path])
            touched.append(entry)
            target, sibling = self._root / entry.path, self._sibling(manifest, entry)
            if entry.after is None:
                if entry.before is not None:
                    self._files.remove(target)
            elif entry.before is not None:
                self._files.replace(sibling, target)
            else:
                try:
                    self._files.publish(sibling, target)
                except FileExistsError as error:
                    touched.pop()
                    raise changed_since([entry.path]) from error
        self._remove_siblings(manifest)
        self._sync_folders(manifest)

    def _finish(self, manifest: JournalManifest) -> None:
        """Record a committed transaction and clean up. A failure here doesn't undo it."""
        try:
            self._journal.sync()
            self._remove_if_empty(manifest.spent_folders)
            self._on_commit(manifest)
            self._journal.forget(manifest.id, "committed")
            self._journal.close()
        except (OSError, CitepackError) as error:
            self._report_failure("The files were written, but recording that failed", error)

    def _abandon(self, manifest: JournalManifest, touched: Sequence[JournalEntry]) -> None:
        try:
            self._roll_back(manifest, touched)
        except (OSError, CitepackError) as error:
            self._report_failure("Putting the files back failed too", error)

    def _report_failure(self, what: str, error: Exception) -> None:
        self._notify(f"{what} ({str(error).rstrip('.')}). The next command will try again.")

    def _recover(self) -> None:
        for manifest in self._journal.manifests("committed"):
            self._finish(manifest)
        for manifest in self._journal.manifests("prepared"):
            self._roll_back(manifest, manifest.entries)
            files = pluralize(len(manifest.entries), "file")
            self._notify(f"Recovered an interrupted apply of {files}: all are as they were before.")
        self._journal.close()

    def _roll_back(self, manifest: JournalManifest, touched: Sequence[JournalEntry]) -> None:
        edited = [e for e in touched if self._hash_now(e.path) not in (e.before, e.after)]
        if edited:
            raise self._recovery_blocked(manifest, edited)
        self._remove_siblings(manifest)
        for entry in touched:
            target, present = self._root / entry.path, self._read(entry.path)
            if entry.before is None:
                if present:
                    self._files.remove(target)
            elif not present or (present.sha256, present.mode) != (entry.before, entry.before_mode):
                if present and present.sha256 == entry.before != entry.after:
                    continue  # we never replaced it, so the new mode is someone else's doing
                data = self._blobs.get(entry.before)
                self._write_sibling(manifest, entry, data, entry.before_mode)
                self._files.replace(self._sibling(manifest, entry), target)
        self._remove_if_empty(manifest.new_folders)
        self._sync_folders(manifest)
        self._journal.forget(manifest.id, "prepared")
        self._journal.close()

    def _recovery_blocked(
        self, manifest: JournalManifest, edited: Sequence[JournalEntry]
    ) -> ConflictError:
        def kept(sha256: str | None) -> str:
            return str(self._blobs.path(sha256)) if sha256 else "no file"

        return ConflictError(
            "recovery_blocked",
            f"An apply was interrupted, and {', '.join(entry.path for entry in edited)} "
            "changed afterwards, so nothing was put back.",
            hint="To go back, save your edit elsewhere, copy the version from before over the "
            "file, and run any command. To keep the tree as it is, delete "
            f"{self._journal.path(manifest.id, 'prepared')} and the files named "
            f".citepack-{manifest.id}-*.",
            diagnostics=[
                Diagnostic(
                    "edited_since",
                    "error",
                    f"Before the apply: {kept(entry.before)}. After it: {kept(entry.after)}.",
                    entry.path,
                )
                for entry in edited
            ],
        )

    def _read(self, path: str) -> FileVersion | None:
        return read_target(self._root, path, allow_hard_links=True)  # `publish` leaves one

    def _hash_now(self, path: str) -> str | None:
        try:
            version = self._read(path)
        except UnsafePathError:
            return "not a file"
        return version.sha256 if version else None

    def _sibling(self, manifest: JournalManifest, entry: JournalEntry) -> Path:
        name = f".citepack-{manifest.id}-{sha256_hex(entry.path.encode())[:16]}"
        return (self._root / entry.path).with_name(name)

    def _write_sibling(
        self, manifest: JournalManifest, entry: JournalEntry, data: bytes, mode: int | None
    ) -> None:
        sibling = self._sibling(manifest, entry)
        self._files.create(sibling, data, mode, like=self._root / entry.path)
        self._files.sync(sibling)

    def _remove_siblings(self, manifest: JournalManifest) -> None:
        for entry in manifest.entries:
            if os.path.lexists(sibling := self._sibling(manifest, entry)):
                self._files.remove(sibling)

    def _remove_if_empty(self, folders: Sequence[str]) -> None:
        for name in sorted(folders, reverse=True):
            folder = self._root / name
            if folder.is_dir() and not folder.is_symlink() and not os.listdir(folder):
                self._files.remove_folder(folder)
                self._files.sync(folder.parent)

    def _sync_folders(self, manifest: JournalManifest) -> None:
        names = [*(entry.path for entry in manifest.entries), *manifest.new_folders]
        for folder in sorted({(self._root / name).parent for name in names}):
            if folder.is_dir():
                self._files.sync(folder)
