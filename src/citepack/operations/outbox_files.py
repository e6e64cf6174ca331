"""Reading an outbox: a folder in which a sandboxed command left files for us. None is trusted."""

import os
from pathlib import Path

from citepack.core.errors import Diagnostic

_MOST_LETTERS = 200


def read_outbox(folder: Path, noun: str) -> tuple[list[str], list[Diagnostic]]:
    """The latest names, the oldest of them first, and a warning if that leaves any out."""
    if folder.is_symlink() or not folder.is_dir():
        return [], []
    names = sorted(os.listdir(folder), key=lambda name: (folder / name).lstat().st_mtime_ns)
    cut = bad_outbox_file(f"only the last {_MOST_LETTERS} of {len(names):,} {noun} were taken")
    return names[-_MOST_LETTERS:], [cut] if len(names) > _MOST_LETTERS else []


def bad_outbox_file(problem: str) -> Diagnostic:
    return Diagnostic("bad_outbox", "warning", f"In the outbox, {problem.rstrip('.')}.")
