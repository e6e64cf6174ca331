"""Whether a proposal still fits the files that it was made for."""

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
    spellings = PathNormalizer(root)

    def is_as_it_was(file: JournalEntry) -> bool:
        try:
            present = read_target(root, spellings.resolve(file.path))
        except (RefusedError, InputError):
            return False
        found = (present.sha256, present.mode) if present else (None, None)
        return found == (file.before, file.before_mode)

    return [file.path for file in files if not is_as_it_was(file)]


def waiting_proposals(root: Path, records: Database) -> list[Proposal]:
    """Those that were ready, have never been applied, and still fit their files."""
    settled = proposal_states(records)
    ready = (p for p in PROPOSALS.all(records) if p.status == "ready" and p.id not in settled)
    return [proposal for proposal in ready if not changed_paths(root, proposal.files)]
