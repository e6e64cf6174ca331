"""Runs and grades cells in a notebook's kernel. Sessions last as long as the process."""

import atexit
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import Lock

import msgspec
from msgspec import Struct, structs

from citepack.core.errors import ConflictError
from citepack.lessons.model import Cell, CellRun, ExerciseCheck, ExerciseVerdict, Variable
from citepack.lessons.running import grading
from citepack.lessons.running.dependencies import CellGraph, checked_names, names_of
from citepack.lessons.running.environment import Environment
from citepack.lessons.running.kernel import Kernel

_MAX_IDLE_KERNELS = 3
_SECONDS_TO_WAIT_FOR_TURN = 1


class CellOutcome(Struct, frozen=True):
    cell: Cell
    """As it was when it ran."""
    run: CellRun | None = None
    """None when it wasn't run; the verdict then says why."""
    verdict: ExerciseVerdict | None = None
    is_attempt: bool = False
    """Whether the learner's answer was graded."""


class KernelSession:
    def __init__(self, folder: Path) -> None:
        self.kernel = Kernel(Environment(), folder)
        self.turn = Lock()
        self._owners: dict[str, str] = {}

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        if not self.turn.acquire(timeout=_SECONDS_TO_WAIT_FOR_TURN):
            raise ConflictError("kernel_busy", "A cell is running.", hint="Wait, or stop it.")
        try:
            self.kernel.interruption.clear()
            yield
        finally:
            self.turn.release()

    def restart(self) -> None:
        """Interrupt any running cell and stop the kernel. It starts again on the next run."""
        self.kernel.interruption.set()
        with self.turn:
            self.kernel.stop()

    def variables(self, timeout: float) -> list[Variable]:
        if not self.kernel.is_alive:
            return []
        answer = self.kernel.probe("variables", None, timeout)[1]
        return msgspec.json.decode(answer, type=list[Variable] | None) or []

    def call(self, cells: Sequence[Cell], id: str, timeout: float) -> list[CellOutcome]:
        """Run a cell after those that it needs, and judge it. Its own outcome comes last."""
        cell = next(cell for cell in cells if cell.id == id)
        if blanks := grading.blank_lines(cell):
            return [CellOutcome(cell, None, grading.about_blanks(blanks))]
        if cell.exercise is None:
            return self._run_with_dependencies(cells, cell, timeout)
        check = cell.exercise.check
        expected = [check.expected_output]
        if check.kind == "output":
            reference = structs.replace(cell, source=check.expected_code, exercise=None)
            run = self._run_with_dependencies(cells, reference, timeout)[-1].run
            self._forget(names_of(reference.source).writes)
            if run is None or run.status != "ok":
                why = run.message if run else "a cell that it needs failed."
                return [
                    CellOutcome(cell, None, grading.failed(f"The check's own code failed: {why}"))
                ]
            expected = grading.printed(run)
        # Variables left by an example or an earlier attempt must not count as the answer.
        self._forget(checked_names(cell).writes)
        *before, own = self._run_with_dependencies(cells, cell, timeout)
        if own.run is None:
            return [*before, own]
        verdict = self._judge(cell, check, own.run, expected, timeout)
        return [*before, CellOutcome(cell, own.run, verdict, own.run.status != "interrupted")]

    def _forget(self, names: frozenset[str]) -> None:
        if names and self.kernel.is_alive:
            self.kernel.forget(names)
            self._owners = {name: v for name, v in self._owners.items() if name not in names}

    def _run_with_dependencies(
        self, cells: Sequence[Cell], cell: Cell, timeout: float
    ) -> list[CellOutcome]:
        if not self.kernel.is_alive:
            self._owners = {}
        graph = CellGraph([cell if other.id == cell.id else other for other in cells])
        outcomes = []
        for step in graph.to_run(cell.id, self._owners):
            run = None if grading.blank_lines(step) else self._run(step, graph, timeout)
            outcomes += [CellOutcome(step, run)] if run else []
            if step.id != cell.id and not (run and run.status == "ok"):
                why = run.message if run else "It still has a blank."
                message = f"This cell needs `{step.id}`, which didn't finish. {why}"
                return [*outcomes, CellOutcome(cell, None, grading.failed(message))]
        return outcomes

    def _run(self, cell: Cell, graph: CellGraph, timeout: float) -> CellRun:
        run = self.kernel.run(cell.source, timeout)
        version = graph.versions[cell.id] if run.status == "ok" else ""
        self._owners |= dict.fromkeys(names_of(cell.source).writes, version)
        return run

    def _judge(
        self, cell: Cell, check: ExerciseCheck, run: CellRun, expected: list[str], timeout: float
    ) -> ExerciseVerdict:
        if run.status != "ok":
            return grading.about_failure(run)
        fault = grading.about_output(run, expected) if check.kind.startswith("output") else None
        if check.cases:
            probe, answer = self.kernel.probe("cases", check.cases, timeout)
            if probe.status != "ok":
                return grading.about_failure(structs.replace(probe, error_line=None))
            if failure := msgspec.json.decode(answer, type=grading.CaseFailure | None):
                fault = grading.about_case(check, failure)
        return fault or grading.about_patterns(cell.source, check) or grading.about_success(check)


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
