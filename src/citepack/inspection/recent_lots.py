"""Tracks which shared lots a work tree made, so that other work trees don't delete them."""

import re
from collections.abc import Sequence
from pathlib import Path

from citepack.core.files import replace_file

_FILE = "lots.cache"


def read_recent_lots(state_dir: Path) -> list[str]:
    """Return the lots' ids, newest first."""
    try:
        return re.findall(r"lot_[0-9a-f]{12}", (state_dir / _FILE).read_text("utf-8", "replace"))
    except FileNotFoundError:
        return []


def write_recent_lots(state_dir: Path, ids: Sequence[str]) -> None:
    replace_file(state_dir / _FILE, "\n".join(ids).encode(), sync=False)
