"""Analysing files on every core.

The workers are plain child processes. `multiprocessing` would either fork a process that has
threads, or import the caller's main script a second time.
"""

import gc
import os
import queue
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from msgspec import Struct, msgpack

from citepack.core.errors import CitepackError
from citepack.index.analysis import Analysed, Analyser, AnalysisJob
from citepack.index.postings import Segment

_WORTH_WORKERS_BYTES = 600_000
_FILE_OVERHEAD_BYTES = 1_000
_SEGMENT_BYTES = 12_000_000  # bounds a worker's memory
_JOBS_A_MESSAGE = 24
_MAX_WORKERS = 16


class AnalysedBatch(Struct, frozen=True):
    files: list[Analysed]
    segment: Segment | None = None


@contextmanager
def analysing(root: Path, jobs: list[AnalysisJob]) -> Iterator[Iterator[AnalysedBatch]]:
    """Start on the jobs; their output comes in any order."""
    sizes = {job.path: _size(root, job.path) for job in jobs}
    count = min(_cores(), _MAX_WORKERS, sum(sizes.values()) // _WORTH_WORKERS_BYTES)
    if count < 2:
        analyser = Analyser(root)
        yield (_answer(analyser, request) for request in _WorkQueues(jobs, sizes, 1).requests(0))
        return
    pool = _Pool(root, jobs, sizes, count)
    try:
        yield pool.outputs()
    finally:
        pool.stop()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _size(root: Path, path: str) -> int:
    try:
        return min(os.lstat(f"{root}/{path}").st_size, _SEGMENT_BYTES // 6) + _FILE_OVERHEAD_BYTES
    except OSError:
        return _FILE_OVERHEAD_BYTES


class _WorkQueues:
    """Gives each worker a run of neighbouring files, and others' files once that is done.

    Neighbours have most of their words in common, and a worker takes each word apart only once.
    """

    def __init__(self, jobs: list[AnalysisJob], sizes: dict[str, int], count: int) -> None:
        self._sizes = sizes
        self._runs: list[deque[AnalysisJob]] = [deque() for _ in range(count)]
        total, before = sum(sizes.values()), 0
        for job in jobs:
            self._runs[before * count // total].append(job)
            before += sizes[job.path]

    def _take(self, worker: int) -> AnalysisJob | None:
        with suppress(IndexError):
            return self._runs[worker].popleft()
        for run in sorted(self._runs, key=len, reverse=True):
            with suppress(IndexError):
                return run.pop()
        return None

    def requests(self, worker: int) -> Iterator[list[AnalysisJob]]:
        """What the worker does next, each time it is free. An empty request closes a segment."""
        held = 0
        while True:
            request: list[AnalysisJob] = []
            while len(request) < _JOBS_A_MESSAGE and held < _SEGMENT_BYTES:
                if not (job := self._take(worker)):
                    break
                request.append(job)
                held += self._sizes[job.path]
            if not request and not held:
                return
            yield request
            held = held if request else 0


def _answer(analyser: Analyser, request: list[AnalysisJob]) -> AnalysedBatch:
    if request:
        return AnalysedBatch([analyser.analyse(job) for job in request])
    return AnalysedBatch([], analyser.finish_segment())


class _Pool:
    def __init__(
        self, root: Path, jobs: list[AnalysisJob], sizes: dict[str, int], count: int
    ) -> None:
        self._outputs: queue.SimpleQueue[AnalysedBatch | CitepackError | None] = queue.SimpleQueue()
        shares = _WorkQueues(jobs, sizes, count)
        # The workers find modules where we do, and never in the project that they read.
        path = os.pathsep.join(folder for folder in sys.path if folder)
        self._processes = [
            subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(root)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "PYTHONPATH": path},
            )
            for _ in range(count)
        ]
        self._threads = [
            threading.Thread(
                target=self._feed, args=(process, shares.requests(number)), daemon=True
            )
            for number, process in enumerate(self._processes)
        ]
        for thread in self._threads:
            thread.start()

    def _feed(
        self, process: subprocess.Popen[bytes], requests: Iterator[list[AnalysisJob]]
    ) -> None:
        assert process.stdin and process.stdout
        request: list[AnalysisJob] = []
        try:
            with process.stdin, process.stdout:
                for request in requests:
                    _send(process.stdin, request)
                    self._outputs.put(msgpack.decode(_receive(process.stdout), type=AnalysedBatch))
        except (OSError, EOFError):
            self._outputs.put(_worker_died(request))
        else:
            self._outputs.put(None)

    def outputs(self) -> Iterator[AnalysedBatch]:
        for _ in self._threads:
            while (output := self._outputs.get()) is not None:
                if isinstance(output, CitepackError):
                    raise output
                yield output

    def stop(self) -> None:
        for process, thread in zip(self._processes, self._threads, strict=True):
            process.kill()
            process.wait()
            thread.join()


def _worker_died(request: list[AnalysisJob]) -> CitepackError:
    place = f" between {request[0].path} and {request[-1].path}" if request else ""
    return CitepackError(
        "indexing_failed",
        f"An indexing process ended early{place}.",
        hint="Try again. If it recurs, list the file at fault in .citepackignore.",
    )


def _send(stream: IO[bytes], message: object) -> None:
    body = msgpack.encode(message)
    stream.write(len(body).to_bytes(4) + body)
    stream.flush()


def _receive(stream: IO[bytes]) -> bytes:
    size = int.from_bytes(stream.read(4))
    body = stream.read(size)
    if not size or len(body) < size:
        raise EOFError
    return body


def _serve(root: Path) -> None:
    gc.disable()  # postings are millions of objects without a cycle among them
    analyser = Analyser(root)
    with suppress(EOFError):
        while True:
            request = msgpack.decode(_receive(sys.stdin.buffer), type=list[AnalysisJob])
            _send(sys.stdout.buffer, _answer(analyser, request))


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
