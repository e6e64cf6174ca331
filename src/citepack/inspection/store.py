"""Stores lots, sets and gate results in the local state, one file each."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from citepack.core.errors import ConflictError, InputError, NotFoundError
from citepack.core.files import replace_file
from citepack.core.text import nfc
from citepack.core.toml_tables import did_you_mean
from citepack.inspection.gate import GateResult
from citepack.inspection.lots import Lot, LotEntry, read_lot_entry
from citepack.inspection.recent_lots import read_recent_lots, write_recent_lots
from citepack.inspection.versioned_json import decode_stored, encode_stored

Kind = Literal["lot", "set", "result"]
_KEPT_LOTS = 10
_LOCK_WAIT_SECONDS = 30
_NAME = re.compile(r"\w(?:[\w .-]{0,58}\w)?")
_MADE_BY = {"lot": "simulate", "set": "cases add", "result": "regress"}


def is_file_name(reference: str) -> bool:
    return reference.lower().endswith(".json")


def checked_name(kind: Kind, typed: str) -> str:
    """Tidy a name, refusing one that could be taken for a path."""
    name = nfc(typed.strip())
    if is_file_name(name) or not _NAME.fullmatch(name):
        hint = "Use up to 60 letters, digits, spaces, - and _, with no / and no .json."
        raise InputError("bad_name", f"{name!r} can't name a {kind}.", hint=hint)
    return name


class InspectionStore:
    """Files that all work trees share. Each tree records which lots it made."""

    def __init__(self, shared_dir: Path, state_dir: Path) -> None:
        self._folder = shared_dir / "inspection"
        self._state_dir = state_dir

    def path(self, kind: Kind, name: str) -> Path:
        return self._folder / f"{kind}-{checked_name(kind, name)}.json"

    def names(self, kind: Kind) -> list[str]:
        """List the saved names of a kind, most recently written first."""
        written = {}
        for path in self._folder.glob(f"{kind}-*.json"):
            with suppress(FileNotFoundError):
                written[path.stem.removeprefix(f"{kind}-")] = path.stat().st_mtime_ns
        return sorted(written, key=written.__getitem__, reverse=True)

    def find(self, kind: Kind, name: str | None) -> Path:
        """Return the path for a name, or the latest one when there is no name."""
        name = name or next(iter(self.names(kind)), None)
        if name and (path := self.path(kind, name)).is_file():
            return path
        hint = f"`citepack inspect {_MADE_BY[kind]}` makes one."
        if name and kind == "set" and (names := self.names(kind)):
            hint = did_you_mean(name, names)
        raise NotFoundError(
            f"no_such_{kind}",
            f"No {kind} {name!r} is saved here." if name else f"No {kind} is saved here yet.",
            hint=hint,
        )

    def lot(self, name: str | None) -> Lot:
        """Load a lot. With no name, load this work tree's latest, or else any work tree's."""
        path = self.find("lot", name or next(iter(self._own_lots()), None))
        return decode_stored(path.read_bytes(), Lot, str(path), "lot")

    def lots(self) -> list[LotEntry]:
        """List this work tree's lots, or else any work tree's, newest first."""
        return [*filter(None, map(self._entry, self._own_lots() or self.names("lot")))]

    def _entry(self, name: str) -> LotEntry | None:
        with suppress(FileNotFoundError, InputError):
            return read_lot_entry(self.path("lot", name).read_bytes(), name)
        return None

    def save_lot(self, lot: Lot) -> None:
        """Save a lot. Lots are large, so each work tree keeps ten, and drops broken runs first."""
        replace_file(self.path("lot", lot.id), encode_stored(lot))
        with self.locked():
            older = [name for name in self._own_lots() if name != lot.id]
            dropped = []
            if len(older) >= _KEPT_LOTS:
                finished = {entry.id for entry in self.lots() if entry.is_finished}
                dropped = sorted(older, key=lambda name: name not in finished)[_KEPT_LOTS - 1 :]
            kept = [name for name in older if name not in dropped]
            write_recent_lots(self._state_dir, [lot.id, *kept])
        for name in dropped:
            self.path("lot", name).unlink(missing_ok=True)

    def _own_lots(self) -> list[str]:
        return [id for id in read_recent_lots(self._state_dir) if self.path("lot", id).exists()]

    def result(self, name: str | None) -> GateResult:
        path = self.find("result", name)
        return decode_stored(path.read_bytes(), GateResult, str(path), "result")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Lock the store while a set, or the list of lots, is read, changed and written back."""
        self._folder.mkdir(exist_ok=True)
        try:
            with FileLock(self._folder / "lock", timeout=_LOCK_WAIT_SECONDS):
                yield
        except Timeout as error:
            raise ConflictError("locked", "Another process is changing a set.") from error
