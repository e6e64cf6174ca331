"""Checks whether the files of a proposal have changed since it was made."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from citepack.changes.journal import JournalEntry
from citepack.changes.path_normalization import PathNormalizer
from citepack.changes.records import PROPOSALS, Proposal, proposal_states, state_among
from citepack.changes.targets import read_target
from citepack.core.errors import InputError, RefusedError
from citepack.store.database import Database


def changed_paths(root: Path, files: Iterable[JournalEntry]) -> list[str]:
    """The files that are no longer as the preview found them."""
    normalizer = PathNormalizer(root)

    def is_unchanged(file: JournalEntry) -> bool:
        try:
            present = read_target(root, normalizer.resolve(file.path))
        except (RefusedError, InputError):
            return False
        found = (present.sha256, present.mode) if present else (None, None)
        return found == (file.before, file.before_mode)

    return [file.path for file in files if not is_unchanged(file)]


def already_made(root: Path, files: Sequence[JournalEntry]) -> list[str]:
    """The files that are as the proposal would leave them."""
    after = [JournalEntry(f.path, f.after, f.before, f.after_mode, f.before_mode) for f in files]
    differing = set(changed_paths(root, after))
    return [file.path for file in files if file.path not in differing]


def waiting_proposals(root: Path, records: Database) -> list[Proposal]:
    """The proposals that were ready, are still open, and whose files are unchanged."""
    states = proposal_states(records)
    waiting = (one for one in PROPOSALS.all(records) if state_among(states, one) == "open")
    return [one for one in waiting if one.status == "ready" and not changed_paths(root, one.files)]
