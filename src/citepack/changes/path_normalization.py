"""Maps a proposal's path to the path on disk, allowing for Unicode normalization."""

import os
from pathlib import Path

from citepack.changes.targets import UnsafePathError, check_path
from citepack.core.text import nfc


class PathNormalizer:
    """Resolves paths, and rejects one that differs only in case from a file or an earlier path."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folders: dict[str, dict[str, list[str]]] = {}

    def resolve(self, typed: str) -> str:
        path = typed.replace("\\", "/") if os.name == "nt" else typed
        path = path.removeprefix(f"{self._root.as_posix()}/").removeprefix("./")
        check_path(path)
        folder = ""
        for part in path.split("/"):
            alike = self._names(folder).setdefault(nfc(part).casefold(), [part])
            same = [part] if part in alike else [name for name in alike if nfc(name) == nfc(part)]
            if not same:
                cause = f"it differs only in case from {folder}{alike[0]}"
                raise UnsafePathError(typed, f"{cause}, and many file systems can't hold both")
            folder += f"{same[0]}/"
        return folder[:-1]

    def _names(self, folder: str) -> dict[str, list[str]]:
        if folder not in self._folders:
            names = self._folders[folder] = {}
            place = self._root / folder
            for name in os.listdir(place) if os.path.isdir(place) else ():
                names.setdefault(nfc(name).casefold(), []).append(name)
        return self._folders[folder]
