"""Stores lots, sets and gate results in the local state, one file each."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from citepack.core.errors import ConflictError, InputError, NotFoundError
from citepack.core.files import replace_file
from citepack.core.toml_tables import did_you_mean
from citepack.inspection.gate import GateResult
from citepack.inspection.lots import Lot
from citepack.inspection.recent_lots import read_recent_lots, write_recent_lots
from citepack.inspection.versioned_json import decode_stored, encode_stored

Kind = Literal["lot", "set", "result"]
_KEPT_LOTS = 10
_LOCK_WAIT_SECONDS = 30
_NAME = re.compile(r"\w(?:[\w .-]{0,58}\w)?")
_MADE_BY = {"lot": "simulate", "set": "cases add", "result": "regress"}


class InspectionStore:
    """Files that all work trees share. Each tree records which lots it made."""

    def __init__(self, shared_dir: Path, state_dir: Path) -> None:
        self._folder = shared_dir / "inspection"
        self._state_dir = state_dir

    def path(self, kind: Kind, name: str) -> Path:
        if not _NAME.fullmatch(name):
            message = f"{name!r} can't name a {kind}."
            raise InputError("bad_name", message, hint="Use up to 60 letters, digits, - and _.")
        return self._folder / f"{kind}-{name}.json"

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

    def save_lot(self, lot: Lot) -> None:
        """Save a lot. Lots are large and temporary, so each work tree keeps only its latest ten."""
        replace_file(self.path("lot", lot.id), encode_stored(lot))
        with self.locked():
            own = list(dict.fromkeys([lot.id, *self._own_lots()]))
            write_recent_lots(self._state_dir, own[:_KEPT_LOTS])
        for name in own[_KEPT_LOTS:]:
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
