"""Runs a lesson's examples, starters and solutions, to test that its checks work."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import structs

from citepack.core.errors import Diagnostic
from citepack.lessons.model import Cell, Lesson, Work
from citepack.lessons.running.session import CellOutcome, KernelSession


def try_lesson(lesson: Lesson, path: str, folder: Path) -> list[Diagnostic]:
    session, cells = KernelSession(folder), [*lesson.cells]
    found = []
    try:
        for index, cell in enumerate(lesson.cells):
            for code, message in _problems(session, cells, index, lesson.meta.timeout):
                severity: Literal["warning", "error"] = (
                    "warning" if code == "no_solution" else "error"
                )
                found.append(Diagnostic(code, severity, f"{cell.id}: {message}", path, cell.line))
    finally:
        session.restart()
    return found


def _problems(
    session: KernelSession, cells: list[Cell], index: int, timeout: int
) -> Iterator[tuple[str, str]]:
    """Yield one cell's problems. Its solution is left in `cells`, for the cells after it."""
    cell = cells[index]
    if not cell.is_runnable:
        return
    outcome = session.call(cells, cell.id, timeout)[-1]
    if cell.exercise is None:
        # What a prediction shows may well be an error.
        fine = ("ok", "error") if cell.kind == "prediction" else ("ok",)
        if not (outcome.run and outcome.run.status in fine):
            yield "example_fails", f"The code fails. {_why(outcome)}"
        return
    if outcome.verdict and outcome.verdict.outcome == "passed":
        yield "starter_passes", "The untouched starter passes its check."
    if not cell.exercise.solution:
        yield "no_solution", "There is no solution to try."
        return
    cells[index] = structs.replace(cell, source=cell.exercise.solution)
    outcome = session.call(cells, cell.id, timeout)[-1]
    cells[index] = structs.replace(
        cells[index], work=Work(run=outcome.run, verdict=outcome.verdict)
    )
    if outcome.verdict and outcome.verdict.outcome == "failed":
        yield "solution_fails", f"The solution fails. {_why(outcome)}"


def _why(outcome: CellOutcome) -> str:
    if outcome.run and outcome.run.message:
        return outcome.run.message
    verdict = outcome.verdict
    if verdict and verdict.expected is not None:
        return f"{verdict.message} Expected {verdict.expected!r}, got {verdict.observed!r}."
    return verdict.message if verdict else ""
