"""Running a model's command with a time limit, bounded output and no process left behind."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, wait
from pathlib import Path
from threading import Thread
from typing import IO

from citepack.assistant.run import TaskRun
from citepack.core.errors import CitepackError
from citepack.core.processes import kill_group

_KEPT_BYTES = 128 * 1024  # at each end
_DRAIN_SECONDS = 2


def run_process(
    run: TaskRun,
    command: str | Sequence[str],
    folder: Path,
    variables: Mapping[str, str],
    seconds: float,
) -> str:
    """Return a command's output. A string runs in a shell. A failure or a timeout raises."""
    process = subprocess.Popen(
        command,
        shell=isinstance(command, str),
        cwd=folder,
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    assert process.stdout
    output = _Output(process.stdout)
    ended: Future[int] = Future()
    Thread(target=lambda: ended.set_result(process.wait()), daemon=True).start()
    try:
        run.wait_until([ended], seconds)
        status = ended.result()
    except TimeoutError:
        status = None
    finally:
        if sys.platform != "win32" or process.poll() is None:  # Windows soon reuses an ended id
            kill_group(process.pid)
        wait([ended, output.done], _DRAIN_SECONDS)
    if status is None:
        message = f"The command was stopped after {seconds:g} seconds.\n{output.text()}"
        raise CitepackError("command_timeout", message)
    message = f"The command exited with {status}.\n{output.text()}"
    if status:
        raise CitepackError("command_failed", message)
    return message


class _Output:
    """The start and the end of a stream."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._head = self._tail = b""
        self._is_whole = True
        self.done: Future[int] = Future()
        Thread(target=self._read, args=[stream], daemon=True).start()

    def _read(self, stream: IO[bytes]) -> None:
        with stream:
            while data := os.read(stream.fileno(), 65_536):
                if len(self._head) < _KEPT_BYTES:
                    self._head += data
                else:
                    self._is_whole &= len(self._tail) + len(data) <= _KEPT_BYTES
                    self._tail = (self._tail + data)[-_KEPT_BYTES:]
        self.done.set_result(0)

    def text(self) -> str:
        gap = b"" if self._is_whole else b"\n[... cut ...]\n"
        return (self._head + gap + self._tail).decode("utf-8", "replace").replace("\r\n", "\n")
