"""Stores the workshop's screenshots as PNG files in the local state."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from citepack.core.files import replace_file
from citepack.core.text import well_formed


class ScreenshotStore:
    def __init__(
        self, shared_dir: Path, kind: Literal["captures", "baselines", "differences"]
    ) -> None:
        self._folder = shared_dir / "workshop" / kind

    def path(self, name: str) -> Path:
        return self._folder / f"{name}.png"

    def paths(self) -> list[Path]:
        return sorted(self._folder.glob("*.png"))

    def keep(self, name: str, png: bytes) -> str:
        replace_file(self.path(name), png, sync=False)
        return well_formed(str(self.path(name)))

    def forget(self, prefix: str) -> None:
        for path in self._folder.glob(f"{prefix}*.png"):
            path.unlink(missing_ok=True)

    def keep_newest(self, count: int) -> None:
        written = {}
        for path in self.paths():
            with suppress(FileNotFoundError):  # another process is doing the same
                written[path] = path.stat().st_mtime
        for path in sorted(written, key=written.__getitem__)[:-count]:
            path.unlink(missing_ok=True)
