"""Starts child processes that exit with their parent, however it ends."""

import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from citepack.core.processes import kill_group


def start_child(
    python: str, target: str, arguments: Sequence[str], folder: Path, output: IO[bytes]
) -> subprocess.Popen[bytes]:
    """Run a module, or a script by its path, under `exit_with_parent.py`."""
    return subprocess.Popen(
        [python, "-B", str(Path(__file__).with_name("exit_with_parent.py")), target, *arguments],
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=output,
        start_new_session=True,
    )


def stop(process: subprocess.Popen[bytes]) -> None:
    """Kill a child and every process that it started."""
    kill_group(process.pid)
    process.kill()
    process.communicate()
