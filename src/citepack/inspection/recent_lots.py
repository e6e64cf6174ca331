"""Which of the shared inspection lots a work tree made, so that no other drops them."""

import re
from collections.abc import Sequence
from pathlib import Path

from citepack.core.files import replace_file

_FILE = "lots.cache"


def read_recent_lots(state_dir: Path) -> list[str]:
    """Their ids, the latest first."""
    try:
        return re.findall(r"lot_[0-9a-f]{12}", (state_dir / _FILE).read_text("utf-8", "replace"))
    except FileNotFoundError:
        return []


def write_recent_lots(state_dir: Path, ids: Sequence[str]) -> None:
    replace_file(state_dir / _FILE, "\n".join(ids).encode(), sync=False)
