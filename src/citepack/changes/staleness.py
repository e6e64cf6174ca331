"""Checks whether the files of a proposal have changed since it was made."""

from collections.abc import Iterable
from pathlib import Path

from citepack.changes.journal import JournalEntry
from citepack.changes.path_normalization import PathNormalizer
from citepack.changes.records import PROPOSALS, Proposal, proposal_states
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


def waiting_proposals(root: Path, records: Database) -> list[Proposal]:
    """The proposals that were ready, have never been applied, and whose files are unchanged."""
    states = proposal_states(records)
    ready = (p for p in PROPOSALS.all(records) if p.status == "ready" and p.id not in states)
    return [proposal for proposal in ready if not changed_paths(root, proposal.files)]
