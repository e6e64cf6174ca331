"""Which hosts are in use."""

import shutil
from pathlib import Path

from citepack.hosts.registry import HOSTS, Host


def found_hosts(root: Path) -> list[Host]:
    """Those that the project shows signs of, or that are installed here."""
    return [
        host
        for host in HOSTS.values()
        if any((root / sign).exists() for sign in host.signs)
        or any(map(shutil.which, host.programs))
    ]
