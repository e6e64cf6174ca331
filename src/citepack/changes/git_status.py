"""The uncommitted paths. Listing them is the guard's slowest step, so git works while we do."""

from pathlib import Path

from citepack.repo.git import finish_git, split_paths
from citepack.repo.head_start import start_ahead, take_or_start

_STATUS = (
    *("status", "-z", "--porcelain=v2", "--no-renames"),
    *("--untracked-files=all", "--ignore-submodules=none"),
)
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


def start_early() -> None:
    start_ahead(_STATUS)


class UncommittedPaths:
    """Starts git when it is made, and waits for it in `paths`."""

    def __init__(self, root: Path) -> None:
        self._git = take_or_start(root, _STATUS)

    def paths(self) -> list[str]:
        records = [r for r in split_paths(finish_git(self._git)) if r[0] in _FIELDS_BEFORE_PATH]
        paths = (record.split(" ", _FIELDS_BEFORE_PATH[record[0]])[-1] for record in records)
        return sorted({path.removesuffix("/") for path in paths})
