"""Keeps each notebook's kernel session for as long as the process lasts."""

import atexit
from functools import cache
from pathlib import Path
from threading import Lock

from citepack.lessons.running.session import KernelSession

_MAX_IDLE_KERNELS = 3


class KernelSessions:
    def __init__(self) -> None:
        self._open: dict[tuple[Path, str], KernelSession] = {}
        self._guard = Lock()

    def of(self, state: Path, notebook: str, folder: Path) -> KernelSession:
        """Return a notebook's session, and stop the least recently used idle kernels."""
        with self._guard:
            session = self._open.pop((state, notebook), None) or KernelSession(folder)
            for other in list(self._open.values())[:-_MAX_IDLE_KERNELS]:
                if other.turn.acquire(blocking=False):
                    other.kernel.stop()
                    other.turn.release()
            self._open[state, notebook] = session
        if session.kernel.folder != folder:
            session.restart()
            session.kernel.folder = folder
        return session

    def find(self, state: Path, notebook: str) -> KernelSession | None:
        """Return a notebook's session if it has one. This doesn't count as using it."""
        return self._open.get((state, notebook))

    def close(self) -> None:
        with self._guard:
            closing, self._open = list(self._open.values()), {}
        for session in closing:
            session.restart()


@cache
def sessions() -> KernelSessions:
    made = KernelSessions()
    atexit.register(made.close)
    return made
