"""Computes a lesson's progress, mastery and achievements from the results of its checks."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct, structs

from citepack.lessons.model import Cell, ExerciseVerdict, LessonMeta, Work

State = Literal["new", "started", "reviewed", "completed", "mastered"]
AchievementKind = Literal["completed", "mastery", "repeated_failure", "note"]

DONE: tuple[State, ...] = ("reviewed", "completed", "mastered")
REPEATED = 3
_MASTERED = 0.8
_WEIGHTS = {"fill": 1, "modify": 2, "write": 3}
_COST_OF_A_HINT = 0.1
_CREDIT_WITH_THE_ANSWER = 0.3


class Progress(Struct, frozen=True):
    lesson: str
    title: str
    outcomes: tuple[str, ...]
    state: State
    """`reviewed` is the end of a lesson that has only self-checks."""
    passed: int
    graded: int
    self_checked: int
    self_checks: int
    ran: int
    runnable: int
    mastery: float
    struggling: list[str]
    """Cells that have failed several times in a row."""


class Achievement(Struct, frozen=True):
    at: str
    lesson: str
    kind: AchievementKind
    text: str
    cell: str | None = None


def progress_of(meta: LessonMeta, cells: Sequence[Cell]) -> Progress:
    graded = [cell for cell in cells if cell.is_graded]
    own = [cell for cell in cells if cell.is_self_check]
    passed = sum(cell.work.has_passed for cell in graded)
    ticked = sum(cell.work.is_self_checked for cell in own)
    weights = [_WEIGHTS[cell.exercise.stage] if cell.exercise else 1 for cell in graded]
    earned = sum(weight * cell.work.credit for weight, cell in zip(weights, graded, strict=True))
    mastery = round(earned / (sum(weights) or 1), 2)
    state: State = "started" if any(c.work != Work() or c.is_edited for c in cells) else "new"
    if (graded or own) and (passed, ticked) == (len(graded), len(own)):
        state = "reviewed" if not graded else "mastered" if mastery >= _MASTERED else "completed"
    return Progress(
        meta.id,
        meta.title,
        meta.outcomes,
        state,
        passed,
        len(graded),
        ticked,
        len(own),
        sum(cell.work.run is not None for cell in cells),
        sum(cell.is_runnable for cell in cells),
        mastery,
        [cell.id for cell in cells if cell.work.failures >= REPEATED],
    )


def after_attempt(cell: Cell, verdict: ExerciseVerdict) -> Work:
    """Score an attempt. Failed code costs no credit; a wrong choice does, to deter guessing."""
    work = structs.replace(cell.work, verdict=verdict)
    if work.has_passed or verdict.outcome == "self_check":
        return structs.replace(work, failures=0)
    if verdict.outcome == "failed":
        return structs.replace(work, failures=work.failures + 1)
    credit = 1 - _COST_OF_A_HINT * work.hints_shown
    if work.saw_answer or (cell.kind == "quiz" and work.failures):
        credit = _CREDIT_WITH_THE_ANSWER
    return structs.replace(work, has_passed=True, credit=round(credit, 2), failures=0)


def achievements(before: Progress, after: Progress, at: str) -> Iterator[Achievement]:
    for cell in after.struggling:
        if cell not in before.struggling:
            text = f"{cell} failed {REPEATED} times in a row."
            yield Achievement(at, after.lesson, "repeated_failure", text, cell)
    if after.state in ("completed", "mastered") and before.state not in ("completed", "mastered"):
        yield Achievement(at, after.lesson, "completed", f"Completed “{after.title}”.")
    if after.state == "mastered" and before.state != "mastered":
        subject = ", ".join(after.outcomes) or after.title
        yield Achievement(at, after.lesson, "mastery", f"Mastered {subject} ({after.mastery:.0%}).")
