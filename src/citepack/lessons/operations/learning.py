"""Shows hints, grades quizzes, and records self-checks and the learner's progress."""

from msgspec import Struct, structs

from citepack.core.errors import InputError, NotFoundError, RefusedError
from citepack.core.identity import now
from citepack.core.text import well_formed
from citepack.lessons.model import ExerciseVerdict
from citepack.lessons.operations.notebooks import (
    InCell,
    InNotebook,
    changing_notebook,
    open_notebook,
)
from citepack.lessons.progress import (
    Achievement,
    AchievementKind,
    Progress,
    after_attempt,
    progress_of,
)
from citepack.lessons.records import LessonRecords
from citepack.lessons.views import CellView, view_cell
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project
from citepack.repo.redaction import redact

_MAX_ACHIEVEMENTS = 50
_NOTE_CHARS = 1_000


class AnswerQuiz(InCell, frozen=True):
    choice: int
    """Counted from 1."""


class MarkSelfCheck(InCell, frozen=True):
    done: bool = True


class TrackAchievement(InNotebook, frozen=True):
    kind: AchievementKind = "note"
    note: str = ""


class ShowProgress(Struct, frozen=True):
    pass


class ProgressReport(Struct, frozen=True):
    lessons: list[Progress]
    """The one opened last comes first."""
    achievements: list[Achievement]


@operation(Effect.PROPOSES)
def show_hint(project: Project, request: InCell) -> CellView:
    """Reveal an exercise's next hint: the concept, then the structure, then the answer."""
    with changing_notebook(project, request.notebook) as notebook:
        cell = notebook.cell(request.cell)
        if not (cell.exercise and (hints := cell.exercise.hints[: cell.work.hints_shown + 1])):
            raise NotFoundError("no_hints", f"{cell.id} has no hints.")
        saw_answer = cell.work.saw_answer or hints[-1].level == "answer"
        return view_cell(notebook.note(cell.id, hints_shown=len(hints), saw_answer=saw_answer))


@operation(Effect.PROPOSES)
def answer_quiz(project: Project, request: AnswerQuiz) -> CellView:
    """Choose an answer, and learn at once whether it is right."""
    with changing_notebook(project, request.notebook) as notebook:
        cell = notebook.cell(request.cell)
        if not 1 <= request.choice <= len(cell.choices):
            has = f"choices 1 to {len(cell.choices)}" if cell.choices else "no choices"
            raise InputError("bad_choice", f"{cell.id} has {has}.")
        choice = cell.choices[request.choice - 1]
        if not cell.is_graded:
            verdict = ExerciseVerdict(outcome="self_check", message="Only you can judge this one.")
        elif choice.correct:
            verdict = ExerciseVerdict(outcome="passed", message=f"Right. {choice.why}".strip())
        else:
            verdict = ExerciseVerdict(
                outcome="failed", message=f"Not that one. {choice.why}".strip()
            )
        work = structs.replace(after_attempt(cell, verdict), answer=choice.text)
        return view_cell(notebook.put(cell, work=work))


@operation(Effect.PROPOSES)
def mark_self_check(project: Project, request: MarkSelfCheck) -> CellView:
    """Note that the learner judged a self-check themselves. It doesn't count as passed."""
    with changing_notebook(project, request.notebook) as notebook:
        if not notebook.cell(request.cell).is_self_check:
            raise InputError("not_a_self_check", f"{request.cell} is not a self-check.")
        return view_cell(notebook.note(request.cell, is_self_checked=request.done))


@operation(Effect.PROPOSES)
def track_achievement(project: Project, request: TrackAchievement) -> Progress:
    """Record a remark on the learner's progress. A claim must agree with what the checks found."""
    notebook = open_notebook(project, request.notebook)
    progress = progress_of(notebook.meta, notebook.cells)
    is_true = {
        "completed": progress.state in ("completed", "mastered"),
        "mastery": progress.state == "mastered",
        "repeated_failure": bool(progress.struggling),
        "note": True,
    }
    if not is_true[request.kind]:
        raise RefusedError(
            "not_achieved",
            f"The checks don't show that: {progress.passed} of {progress.graded} passed, mastery "
            f"is {progress.mastery:.0%}, and {len(progress.struggling)} cells keep failing.",
        )
    # The achievements themselves were recorded when they happened.
    if note := redact(well_formed(request.note)).strip()[:_NOTE_CHARS]:
        LessonRecords(project.records).add(Achievement(now(), progress.lesson, "note", note))
    return progress


@operation(Effect.READS)
def show_progress(project: Project, request: ShowProgress) -> ProgressReport:
    """Show the progress of each started lesson, and the latest achievements."""
    records = LessonRecords(project.records)
    return ProgressReport(records.progress(), records.achievements(_MAX_ACHIEVEMENTS))
