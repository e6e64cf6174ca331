"""The uncommitted paths. Listing them is the guard's slowest step, so git works while we do."""

from pathlib import Path

from citepack.repo.git import finish_git, split_paths, start_git

_STATUS = (
    *("status", "-z", "--porcelain=v2", "--no-renames"),
    *("--untracked-files=all", "--ignore-submodules=none"),
)
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


class UncommittedPaths:
    """Starts git when it is made, and waits for it in `paths`."""

    def __init__(self, root: Path) -> None:
        self._git = start_git(root, *_STATUS)

    def paths(self) -> list[str]:
        records = [r for r in split_paths(finish_git(self._git)) if r[0] in _FIELDS_BEFORE_PATH]
        paths = (record.split(" ", _FIELDS_BEFORE_PATH[record[0]])[-1] for record in records)
        return sorted({path.removesuffix("/") for path in paths})
