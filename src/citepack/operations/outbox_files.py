"""An outbox: a folder in which a sandboxed command leaves files for us. None is trusted."""

import os
from pathlib import Path

from citepack.changes.edits import MAX_PROPOSAL_BYTES
from citepack.core.errors import Diagnostic, LimitError

MAX_OUTBOX_BYTES = 2 * MAX_PROPOSAL_BYTES
_MAX_FILES = 200


def write_outbox(folder: Path, name: str, data: bytes) -> None:
    """Write a file, refusing now what would be dropped outside, while its author can react."""
    folder.mkdir(exist_ok=True)
    if len(os.listdir(folder)) >= _MAX_FILES:
        raise LimitError(
            "outbox_full",
            f"Only {_MAX_FILES} of these can leave the sandbox in one run.",
            hint="End the run, and go on in a new one.",
        )
    if len(data) > MAX_OUTBOX_BYTES:
        raise LimitError("too_large", "This is too large to leave the sandbox.", hint="Split it.")
    (folder / name).write_bytes(data)


def read_outbox(folder: Path, noun: str) -> tuple[list[str], list[Diagnostic]]:
    """List the latest names, oldest first, with a warning if that leaves any out."""
    if folder.is_symlink() or not folder.is_dir():
        return [], []
    names = sorted(os.listdir(folder), key=lambda name: (folder / name).lstat().st_mtime_ns)
    cut = bad_outbox_file(f"only the last {_MAX_FILES} of {len(names):,} {noun} were taken")
    return names[-_MAX_FILES:], [cut] if len(names) > _MAX_FILES else []


def bad_outbox_file(problem: str) -> Diagnostic:
    return Diagnostic("bad_outbox", "warning", f"In the outbox, {problem.rstrip('.')}.")
