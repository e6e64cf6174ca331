"""Runs and grades cells in a notebook's kernel."""

from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

import msgspec
from msgspec import Struct, structs

from citepack.core.errors import ConflictError
from citepack.lessons.model import (
    Cell,
    CellRun,
    ExerciseCheck,
    ExerciseVerdict,
    RunningCell,
    Variable,
)
from citepack.lessons.running import grading
from citepack.lessons.running.dependencies import CellGraph, checked_names, names_of
from citepack.lessons.running.environment import Environment
from citepack.lessons.running.kernel import Kernel
from citepack.lessons.running.outputs import Collector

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
        self._unfinished: set[str] = set()
        """The versions of cells whose last run failed or was stopped."""
        self._asked: str | None = None
        self._live = "", Collector()

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        if not self.turn.acquire(timeout=_SECONDS_TO_WAIT_FOR_TURN):
            raise ConflictError("kernel_busy", "A cell is running.", hint="Wait, or stop it.")
        try:
            self.kernel.interruption.clear()
            yield
        finally:
            self._asked, self._live = None, ("", Collector())
            self.turn.release()

    def running(self) -> RunningCell | None:
        """Say which cell is running, with the output so far. Any thread may ask."""
        asked, (step, collector) = self._asked, self._live
        return RunningCell(cell=asked, step=step, outputs=(*collector.outputs,)) if asked else None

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
        self._asked = id
        if not self.kernel.is_alive:
            self._owners = {}
        if cell.kind == "code":
            return self._run_with_dependencies(CellGraph(cells), cell, timeout)
        expected = [cell.exercise.check.expected_output] if cell.exercise else []
        if cell.exercise and cell.exercise.check.kind == "output":
            own = self._run_reference(cells, cell, cell.exercise.check.expected_code, timeout)
            if own.run is None:
                return [CellOutcome(cell, None, own.verdict)]
            if own.run.status != "ok":
                verdict = grading.failed(f"The check's own code failed: {own.run.message}")
                return [CellOutcome(cell, None, verdict)]
            expected = grading.printed(own.run)
        with self._only_cells_above(cells, cell, timeout) as graph:
            *before, own = self._run_with_dependencies(graph, cell, timeout)
            if own.run is None or cell.exercise is None:
                return [*before, own]
            verdict = self._judge(cell, cell.exercise.check, own.run, expected, timeout)
        return [*before, CellOutcome(cell, own.run, verdict, own.run.status != "interrupted")]

    def _run_reference(
        self, cells: Sequence[Cell], cell: Cell, code: str, timeout: float
    ) -> CellOutcome:
        """Run a check's own code in the place of its exercise."""
        reference = structs.replace(cell, source=code, exercise=None)
        with self._only_cells_above(cells, reference, timeout) as graph:
            return self._run_with_dependencies(graph, reference, timeout)[-1]

    @contextmanager
    def _only_cells_above(
        self, cells: Sequence[Cell], cell: Cell, timeout: float
    ) -> Iterator[CellGraph]:
        """Hide what earlier attempts, cells below, and edited or deleted cells left behind."""
        graph = CellGraph([cell if other.id == cell.id else other for other in cells])
        if self.kernel.is_alive:
            answer = self.kernel.probe("hide", graph.versions_above(cell.id), timeout)[1]
            spoilt = msgspec.json.decode(answer, type=set[str] | None)
            self._disown(self._owners.keys() if spoilt is None else spoilt)  # to be made anew
        try:
            yield graph
        finally:
            self.kernel.tell("reveal", None)

    def _run_with_dependencies(
        self, graph: CellGraph, cell: Cell, timeout: float
    ) -> list[CellOutcome]:
        outcomes, refusal = self._run_dependencies(graph, cell, timeout)
        if refusal:
            return [*outcomes, CellOutcome(cell, None, refusal)]
        sources = graph.sources_of([cell])[:-1]
        if cell.kind != "code":
            # A variable that an example sets must not count as the answer.
            names = names_of(cell.source)
            self.kernel.forget(answers := checked_names(cell).writes - names.reads - names.writes)
            self._disown(answers)
            self.kernel.tell("watch", sorted(_written_by(sources)))
        unfinished = (one.id for one in sources if graph.versions[one.id] in self._unfinished)
        run = structs.replace(self._run(cell, graph, timeout), unfinished=next(unfinished, ""))
        return [*outcomes, CellOutcome(cell, run)]

    def _run_dependencies(
        self, graph: CellGraph, cell: Cell, timeout: float
    ) -> tuple[list[CellOutcome], ExerciseVerdict | None]:
        """Run what a cell needs. The verdict says why the cell itself can't run.

        Plain code may use what a failed or stopped cell got as far as setting. A task may not.
        """
        is_task = cell.kind != "code"
        partial = {name for name, version in self._owners.items() if version in self._unfinished}
        self._disown(partial if is_task else self._undefined(partial, timeout))
        steps, outcomes = graph.to_run(cell.id, self._owners), []
        for step in steps[:-1]:
            needed, run = graph.taken_from(step.id, steps), None
            if grading.blank_lines(step):
                is_usable = False
            elif step.was_stopped:
                is_usable = True
                self._note_run(step, graph, is_finished=False)
            else:
                has_old_values = (needed - names_of(step.source).reads) & self._owners.keys()
                run = self._run(step, graph, timeout)
                outcomes.append(CellOutcome(step, run))
                if run.status == "ok":
                    continue
                is_usable = run.status == "error" and not has_old_values
            if is_task or not is_usable or self._undefined(needed, timeout):
                return outcomes, grading.about_unfinished(step, run, needed)
        return outcomes, None

    def _run(self, cell: Cell, graph: CellGraph, timeout: float) -> CellRun:
        is_reference = cell.kind == "exercise" and cell.exercise is None
        collector = Collector()
        # Either's output would give an answer away.
        self._live = (
            cell.id,
            Collector() if is_reference or cell.kind == "prediction" else collector,
        )
        run = self.kernel.run(cell.source, timeout, collector)
        self._note_run(cell, graph, is_finished=run.status == "ok")
        if not is_reference:
            bound = {
                "cell": cell.id,
                "version": graph.versions[cell.id],
                "names": sorted(names_of(cell.source).writes) if run.status == "ok" else [],
                "keeps_earlier": any(other.kind != "code" for other in graph.cells.values()),
            }
            self.kernel.tell("record", bound)
        return run

    def _note_run(self, cell: Cell, graph: CellGraph, *, is_finished: bool) -> None:
        version = graph.versions[cell.id]
        self._owners |= dict.fromkeys(names_of(cell.source).writes, version)
        if is_finished:
            self._unfinished.discard(version)
        else:
            self._unfinished.add(version)

    def _disown(self, names: Set[str]) -> None:
        self._owners = {name: v for name, v in self._owners.items() if name not in names}

    def _undefined(self, names: set[str], timeout: float) -> set[str]:
        if not (names and self.kernel.is_alive):
            return names
        answer = self.kernel.probe("defined", sorted(names), timeout)[1]
        return names.difference(msgspec.json.decode(answer) or ())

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


def _written_by(cells: Sequence[Cell]) -> set[str]:
    return {name for cell in cells for name in names_of(cell.source).writes}
