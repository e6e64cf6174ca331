"""Keeps the work browser's last recordings in private files, with their secrets left out."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from citepack.core.files import replace_file
from citepack.workshop.recording import Action, Recording, without_login
from citepack.workshop.test_export import safe_actions

_KEPT = 10


class _Stored(Struct, frozen=True):
    start_url: str
    actions: list[Action]
    end_url: str
    end_tab: int
    is_full: bool
    skipped: dict[str, int]


class RecordingStore:
    """A file for each recording, so that two processes can record at once."""

    def __init__(self, state_dir: Path) -> None:
        self._folder = state_dir / "recordings"

    def keep(self, recording: Recording, redact_text: Callable[[str], str]) -> None:
        stored = _Stored(
            redact_text(without_login(recording.start_url)),
            safe_actions(recording, redact_text)[1:],
            redact_text(without_login(recording.end_url)),
            recording.end_tab,
            recording.is_full,
            dict(recording.skipped),
        )
        path = self._folder / f"{recording.id}.json"
        replace_file(path, msgspec.json.encode(stored), private=True, sync=False)

    def all(self) -> list[Recording]:
        """List the recordings, newest first."""
        found = []
        for path in sorted(self._folder.glob("*.json"), reverse=True):
            with suppress(FileNotFoundError, msgspec.DecodeError):
                found.append(_read(path))
        return found

    def make_room(self) -> None:
        """Delete the empty recordings and the oldest, before a new one begins."""
        recordings = self.all()
        kept = [one for one in recordings if one.actions][: _KEPT - 1]
        self.forget([one for one in recordings if one not in kept])

    def forget(self, recordings: list[Recording]) -> None:
        for recording in recordings:
            (self._folder / f"{recording.id}.json").unlink(missing_ok=True)


def _read(path: Path) -> Recording:
    stored = msgspec.json.decode(path.read_bytes(), type=_Stored)
    recording = Recording(stored.start_url)
    recording.id, recording.actions = path.stem, stored.actions
    recording.end_tab, recording.is_full = stored.end_tab, stored.is_full
    recording.skipped = Counter(stored.skipped)
    recording.stop(stored.end_url)
    return recording
