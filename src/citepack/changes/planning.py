"""Working out the final bytes of every file that a list of edits touches. Nothing is written."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import assert_never

from msgspec import Struct, structs

from citepack.changes import edits, env_file
from citepack.changes.edits import Edit, EditError, Expansion
from citepack.changes.matching import apply_hunks, apply_one_of, replace_text, splice
from citepack.changes.path_normalization import PathNormalizer
from citepack.changes.records import FileChange
from citepack.changes.targets import FileVersion, read_target
from citepack.changes.text_file import TextFile, text_of, within_limits
from citepack.core.errors import CitepackError, Diagnostic
from citepack.core.identity import sha256_hex
from citepack.core.limits import SHORT_HASH_DIGITS
from citepack.core.paths import folders_above
from citepack.core.text import well_formed
from citepack.policy.protected import is_env_file
from citepack.repo.sparse import NOT_CHECKED_OUT, not_checked_out

MAX_OPENED_BYTES = 128 * 1024 * 1024  # both versions of every file are held in memory

Gate = Callable[[str, str | None], Diagnostic | None]
"""Given a path, and the key if the edit is `set_env`: why the file may not even be opened."""
Place = tuple[str, Path]
"""The folder that a repository's paths begin with, and its root."""
Renamer = Callable[[edits.Rename, Mapping[str, bytes | None]], Expansion]
"""Given a `rename`, and the files that the edits before it changed: what it comes to."""


class EditPlan(Struct, frozen=True):
    files: list[FileChange]
    versions: dict[str, bytes]
    """Every version that `files` names, by its hash."""
    faults: list[Diagnostic]
    renamed: tuple[str, ...]
    """The old names of the definitions that were renamed."""


@dataclass
class _File:
    path: str
    before: FileVersion | None
    data: bytes | None
    mode: int | None
    moved_from: str | None = None
    env_keys: tuple[str, ...] = ()
    edited: tuple[bytes, str] | None = None
    """What the last text edit gave, and its encoding, so that the next needn't guess again."""

    @property
    def old_data(self) -> bytes | None:
        return self.before.data if self.before else None

    def existing(self) -> bytes:
        if self.data is None:
            raise EditError("no_such_file", "No such file. Paths count from the project's root.")
        return self.data

    def edit(self, change: Callable[[str], str]) -> None:
        known = self.edited[1] if self.edited and self.edited[0] is self.data else None
        file = TextFile(self.existing(), known)
        self.data = within_limits(file.with_text(change(file.text)))
        self.edited = (self.data, file.encoding)


class _GateError(Exception):
    def __init__(self, finding: Diagnostic) -> None:
        self.finding = finding


def plan(
    root: Path, wanted: Iterable[Edit], gate: Gate, renamer: Renamer, place: Callable[[str], Place]
) -> EditPlan:
    """Compute the result of the edits, applying each to the output of the earlier ones.

    `place` says which repository has a path, since a workspace's clones may be anywhere.
    """
    planner = _Planner(root, gate, renamer, place)
    for edit in wanted:
        planner.attempt(edit)
    faults = planner.faults
    touched = planner.files.values()
    files = [change for file in touched if (change := planner.outcome(file))]
    contents = [data for file in touched for data in (file.old_data, file.data) if data is not None]
    versions = {sha256_hex(data): data for data in contents}
    kept = {file.path for file in files if file.after}
    faults += [
        Diagnostic("unsafe_path", "error", f"{folder} would be both a file and a folder.", path)
        for path in sorted(kept)
        for folder in folders_above(path)
        if folder in kept
    ]
    return EditPlan(files, versions, list(dict.fromkeys(faults)), planner.renamed)


class _Planner:
    def __init__(
        self, root: Path, gate: Gate, renamer: Renamer, place: Callable[[str], Place]
    ) -> None:
        self._root = root
        self._gate = gate
        self._renamer = renamer
        self._place = place
        self._normalizer = cache(PathNormalizer)
        self._not_checked_out = cache(not_checked_out)
        self._opened_bytes = 0
        self.files: dict[str, _File] = {}
        self.faults: list[Diagnostic] = []
        self.renamed: tuple[str, ...] = ()

    def attempt(self, edit: Edit) -> None:
        path = well_formed(edit.path)
        try:
            file = self._open(edit.path, edit.key if isinstance(edit, edits.SetEnv) else None)
            path = file.path
            _check_base(file, edit.base_sha256)
            self._make(edit, file)
        except _GateError as refused:
            self.faults.append(refused.finding)
        except EditError as error:
            self.faults.append(Diagnostic(error.code, "error", str(error), path, error.line))
        except CitepackError as error:
            self.faults.append(Diagnostic(error.code, "error", well_formed(error.message), path))

    def outcome(self, file: _File) -> FileChange | None:
        before, old_mode = (file.before.sha256, file.before.mode) if file.before else (None, None)
        after, new_mode = (None, None) if file.data is None else (sha256_hex(file.data), file.mode)
        if (before, old_mode) == (after, new_mode):
            return None
        source = self.files.get(file.moved_from or "")
        moved = source and source.before and source.data is None and after and not before
        origin = file.moved_from if moved else None
        return FileChange(file.path, before, after, old_mode, new_mode, origin, file.env_keys)

    def _resolve(self, typed: str) -> str:
        path = self._normalizer(self._root).resolve(typed)
        folder, root = self._place(path)
        return (
            folder + self._normalizer(root).resolve(path.removeprefix(folder)) if folder else path
        )

    def _open(self, typed: str, env_key: str | None = None) -> _File:
        # Asked twice: first so that the cause given for `.GIT/config` isn't its capitals.
        if finding := self._gate(typed, env_key) or self._gate(
            path := self._resolve(typed), env_key
        ):
            raise _GateError(finding)
        folder, root = self._place(path)
        inner = path.removeprefix(folder)
        if inner in self._not_checked_out(root):  # a new file would replace the tracked one unseen
            raise EditError(
                "not_checked_out",
                f"{path} is tracked, but {NOT_CHECKED_OUT}. Use `git sparse-checkout add` first.",
            )
        if path not in self.files:
            old = read_target(root, inner)
            self._opened_bytes += len(old.data) if old else 0
            if self._opened_bytes > MAX_OPENED_BYTES:
                most = f"{MAX_OPENED_BYTES >> 20} MiB"
                raise EditError("too_large", f"A proposal's files may be {most} in all. Split it.")
            data, mode = (old.data, old.mode) if old else (None, None)
            self.files[path] = _File(path, old, data, mode)
        return self.files[path]

    def _make(self, edit: Edit, file: _File) -> None:
        match edit:
            case edits.Replace() | edits.SearchReplace() | edits.Splice():
                file.edit(lambda text: _edited(file.path, text, edit))
            case edits.Rename():
                self._rename(file, edit)
            case edits.Patch():
                _patch(file, edit)
            case edits.Create():
                _require_absent(file)
                file.data = within_limits(edit.content.encode())
            case edits.Write() if file.data is None or text_of(file.data) is None:
                file.data = within_limits(edit.content.encode())
            case edits.Write():
                file.edit(lambda _text: edit.content)
            case edits.Delete():
                file.existing()
                file.data = None
            case edits.Move():
                _move(file, self._open(edit.to))
            case edits.SetEnv():
                _set_env(file, edit)
            case edits.SetExecutable():
                _set_executable(file, edit.executable)
            case edits.Put():
                _put(file, edit)
            case _:
                assert_never(edit)

    def _rename(self, file: _File, edit: edits.Rename) -> None:
        file.existing()
        earlier = {one.path: one.data for one in self.files.values() if one.data != one.old_data}
        expansion = self._renamer(structs.replace(edit, path=file.path), earlier)
        for one in expansion.edits:
            self.attempt(one)
        self.faults += expansion.notes
        self.renamed += (expansion.old_name,)


def _check_base(file: _File, claimed: str | None) -> None:
    """Check a whole hash, its start, or the hash of a citation such as `app.py:3-9 @070984b0`."""
    if not claimed:
        return
    start = claimed.lower().rpartition("@")[2].removeprefix("sha256:")
    if len(start) < SHORT_HASH_DIGITS:
        message = f"`base_sha256` needs at least {SHORT_HASH_DIGITS} digits of the file's hash."
        raise EditError("stale_base", message)
    if not (file.before and file.before.sha256.startswith(start)):
        raise EditError("stale_base", "The file is no longer the version that the edit is for.")


def _require_absent(file: _File) -> None:
    if file.data is not None:
        raise EditError("already_exists", f"{file.path} exists. To change it, edit or `write` it.")


def _edited(path: str, text: str, edit: edits.Replace | edits.SearchReplace | edits.Splice) -> str:
    match edit:
        case edits.Replace():
            return replace_text(path, text, edit.old, edit.new, everywhere=edit.all)
        case edits.SearchReplace():
            return apply_one_of(path, text, edit.readings)
        case edits.Splice():
            return splice(path, text, edit.pieces)


def _patch(file: _File, edit: edits.Patch) -> None:
    if not edit.then_delete:
        file.edit(lambda text: apply_hunks(file.path, text, edit.hunks))
    elif apply_hunks(file.path, TextFile(file.existing()).text, edit.hunks):
        raise EditError("not_found", "The diff deletes this file, but it holds other lines too.")
    else:
        file.data = None


def _put(file: _File, edit: edits.Put) -> None:
    if edit.base_sha256 is None:
        _require_absent(file)
    file.data = edit.data


def _move(source: _File, target: _File) -> None:
    data = source.existing()
    _require_absent(target)
    target.data, target.mode = data, source.mode
    target.moved_from = source.moved_from or source.path
    source.data = source.moved_from = None


def _set_env(file: _File, edit: edits.SetEnv) -> None:
    if not is_env_file(file.path):
        raise EditError("not_env_file", "`set_env` is for `.env` and `.env.*` files.")
    text = TextFile(file.data or b"")
    file.data = text.with_text(env_file.set_key(text.text, edit.key, edit.value))
    file.mode = 0o600 if file.mode is None else file.mode
    file.env_keys += (edit.key,)


def _set_executable(file: _File, executable: bool) -> None:
    file.existing()
    if executable:
        mode = 0o644 if file.mode is None else file.mode
        file.mode = mode | (mode & 0o444) >> 2
    elif file.mode is not None:
        file.mode &= ~0o111
