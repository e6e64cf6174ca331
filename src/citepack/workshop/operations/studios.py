"""Starts a studio for each copy of a comparison. The studios end with this process."""

import re
import subprocess
import sys
import time
from threading import Lock

from citepack.core.errors import CitepackError
from citepack.operations.project import Project
from citepack.workshop.processes import start_child, stop

_START_SECONDS = 90
_STUDIOS: dict[tuple[str, str], tuple[subprocess.Popen[bytes], str]] = {}
_STARTING = Lock()


def studio_url(copy: Project, comparison: str, side: str) -> str:
    """Start the copy's studio unless it is running, and return its address."""
    key = (comparison, side)
    with _STARTING:
        if key not in _STUDIOS or _STUDIOS[key][0].poll() is not None:
            _STUDIOS[key] = _start(copy)
        return _STUDIOS[key][1]


def stop_studios(comparison: str) -> None:
    with _STARTING:
        for key in [key for key in _STUDIOS if key[0] == comparison]:
            stop(_STUDIOS.pop(key)[0])


def _start(copy: Project) -> tuple[subprocess.Popen[bytes], str]:
    arguments = ["studio", "--no-open", *(["--role", copy.role] if copy.role else [])]
    path = copy.state_dir / "studio.log"
    with open(path, "wb") as log:
        process = start_child(sys.executable, "citepack", arguments, copy.root, log)
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if url := re.search(r"(?m)^(http://\S+)\n", path.read_text("utf-8", "replace")):
            return process, url[1]
        time.sleep(0.05)
    stop(process)
    raise CitepackError("studio_failed", f"The copy's studio didn't start. See {path}.")
