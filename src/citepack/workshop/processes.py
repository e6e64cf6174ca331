"""Child processes that end with their parent, however it ends."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO


def start_child(
    python: str, target: str, arguments: Sequence[str], folder: Path, output: IO[bytes]
) -> "subprocess.Popen[bytes]":
    """Run a module, or a script by its path. `exit_with_parent.py` does the rest."""
    return subprocess.Popen(
        [python, "-B", str(Path(__file__).with_name("exit_with_parent.py")), target, *arguments],
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=output,
        start_new_session=True,
    )


def stop(process: "subprocess.Popen[bytes]") -> None:
    """With all that it started."""
    kill_group(process.pid)
    process.kill()
    process.communicate()


def kill_group(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
