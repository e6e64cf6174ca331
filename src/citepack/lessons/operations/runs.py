"""Runs cells, refusing code that the learner neither wrote nor approved."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct, structs

from citepack.changes.records import Channel
from citepack.core.errors import ConflictError, InputError, NotFoundError, RefusedError
from citepack.lessons.model import MAX_TIMEOUT, Author, Cell
from citepack.lessons.notebook import Notebook, cell_text
from citepack.lessons.operations.consent import Unapproved, code_to_approve, record_approval
from citepack.lessons.operations.kernels import session_of
from citepack.lessons.operations.notebooks import InCell, notebook_id, open_notebook
from citepack.lessons.operations.packages import require_packages
from citepack.lessons.progress import Progress, after_attempt, progress_of
from citepack.lessons.records import LessonRecords
from citepack.lessons.running import grading
from citepack.lessons.running.dependencies import CellGraph
from citepack.lessons.titles import cell_titles
from citepack.lessons.views import CellView, view_cell
from citepack.operations.operation import Effect, given_yes, operation
from citepack.operations.project import Project

if TYPE_CHECKING:
    from citepack.lessons.running.session import CellOutcome


class RunCell(InCell, frozen=True):
    source: str | None = None
    """The learner's code, which is saved first."""
    prediction: str | None = None
    reactive: Annotated[bool, Meta(description="Then run the cells that depend on it.")] = False
    timeout: Annotated[int, Meta(ge=1, le=MAX_TIMEOUT)] | None = None
    confirmed: Channel | None = None
    """How a person said yes. Only an adapter that asked may set it; never take it from a model."""
    shown: str | None = None
    """The `digest` of what they were shown."""
    by: Author = "learner"
    """A failure counts against the learner only when the run was theirs."""


class Ran(Struct, frozen=True):
    notebook: str
    cell: CellView
    others: list[CellView]
    """The dependencies and dependents that also ran."""
    progress: Progress


def _targets(notebook: Notebook, request: RunCell) -> list[Cell]:
    """List the cells to run. Dependents that were stopped, and tasks not yet tried, are skipped."""
    cell = notebook.cell(request.cell)
    if not cell.is_runnable:
        raise InputError("not_runnable", f"{cell.id} is a {cell.kind} cell, which has no code.")
    others = CellGraph(notebook.cells).dependents(cell.id) if request.reactive else []
    tried = (other for other in others if other.kind == "code" or other.work.run)
    return [cell, *(other for other in tried if not other.was_stopped)]


def _unapproved(notebook: Notebook, targets: Sequence[Cell]) -> list[Cell]:
    """List the cells to approve. All of a lesson file's are included, to ask only once."""
    waiting = [cell for cell in notebook.cells if cell.is_runnable and not cell.is_approved]
    if not waiting:
        return []
    needed = {cell.id for cell in CellGraph(notebook.cells).sources_of(targets)}
    has_lessons = any(cell.author == "lesson" and cell.id in needed for cell in waiting)
    return [c for c in waiting if c.id in needed or (has_lessons and c.author == "lesson")]


def _question(notebook: Notebook, cells: Sequence[Cell]) -> Unapproved:
    path = notebook.place.shown if notebook.place else "the lesson"
    origins = dict.fromkeys(path if cell.author == "lesson" else "a model" for cell in cells)
    return code_to_approve(cells, " and ".join(origins), cell_titles(notebook.cells))


def _with_source(notebook: Notebook, request: RunCell) -> None:
    if request.source is not None and notebook.cell(request.cell).is_runnable:
        notebook.edit(request.cell, cell_text(request.source), "learner")


@operation(Effect.READS)
def preview_run(project: Project, request: RunCell) -> Unapproved:
    """Show the code that a person must approve before this run. Nothing runs."""
    notebook = open_notebook(project, request.notebook)
    _with_source(notebook, request)
    return _question(notebook, _unapproved(notebook, _targets(notebook, request)))


def _not_approved(question: Unapproved, request: RunCell) -> RefusedError:
    return RefusedError(
        "approval_required",
        f"Nothing ran: this code is from {question.origin}, and hasn't been approved.",
        hint=f"Approve it in the studio, or with `citepack learn run {request.cell}`.",
    )


def _refuse_unconfirmed(project: Project, request: RunCell) -> RefusedError | None:
    question = preview_run(project, request)
    if not question.code:
        return None
    id = notebook_id(project, request.notebook)
    _save_source(LessonRecords(project.records), id, request)  # a refusal loses no typing
    _require_ready(open_notebook(project, id), request)
    return _not_approved(question, request)


@operation(Effect.WRITES, needs_yes=_refuse_unconfirmed)
def run_cell(project: Project, request: RunCell) -> Ran:
    """Run a cell, after those that it needs, and judge it if it is an exercise or a prediction."""
    records, id = LessonRecords(project.records), notebook_id(project, request.notebook)
    notebook = records.notebook(id)
    if request.source in (None, notebook.cell(request.cell).source):
        return _run(project, notebook, request, lambda: None)
    _with_source(notebook, request)
    # The code is saved whatever becomes of the run, but the kernel needn't wait for the disk.
    with ThreadPoolExecutor(1) as saver:
        saving = saver.submit(_save_source, records, id, request)
        try:
            return _run(project, notebook, request, saving.result)
        finally:
            saving.result()


def _save_source(records: LessonRecords, id: str, request: RunCell) -> None:
    with records.changing(id) as notebook:
        _with_source(notebook, request)


def _require_ready(notebook: Notebook, request: RunCell) -> None:
    cell = notebook.cell(request.cell)
    if cell.kind == "prediction" and not (request.prediction or cell.work.answer).strip():
        raise InputError("no_prediction", "Make a prediction first: that is the exercise.")
    require_packages(notebook.meta.packages)


def _run(
    project: Project, notebook: Notebook, request: RunCell, wait_for_source: Callable[[], None]
) -> Ran:
    records, id = LessonRecords(project.records), notebook.meta.id
    targets = _targets(notebook, request)
    _require_ready(notebook, request)
    if _unapproved(notebook, targets):
        wait_for_source()
        notebook = _approve(project, id, request)
    session, touched = session_of(project, notebook), []
    with session.exclusive():
        for target in targets:
            outcomes = session.call(
                notebook.cells, target.id, request.timeout or notebook.meta.timeout
            )
            wait_for_source()
            with records.changing(id) as saved:
                for outcome in outcomes:
                    _keep(saved, outcome, request)
            touched += [outcome.cell.id for outcome in outcomes]
            if not (outcomes[-1].run and outcomes[-1].run.status == "ok"):
                break
    others = [view_cell(c) for c in saved.cells if c.id in touched and c.id != request.cell]
    return Ran(
        id, view_cell(saved.cell(request.cell)), others, progress_of(saved.meta, saved.cells)
    )


def _keep(notebook: Notebook, outcome: "CellOutcome", request: RunCell) -> None:
    """Save a run's outcome in its cell, which may have been edited or deleted while it ran."""
    with suppress(NotFoundError):
        cell, run, verdict = notebook.cell(outcome.cell.id), outcome.run, outcome.verdict
        is_theirs, work = cell.id == request.cell and request.by == "learner", cell.work
        if cell.kind == "prediction" and run:
            guess = cell_text(request.prediction or "") if is_theirs else ""
            if not (guess := guess or work.answer):
                return  # it ran as a dependency, and its output would reveal the answer
            work = structs.replace(work, answer=guess)
            verdict = grading.about_prediction(guess, run)
        elif verdict and outcome.is_attempt and (is_theirs or verdict.outcome == "passed"):
            work = after_attempt(cell, verdict)
        elif cell.kind == "exercise" and not verdict and not work.is_outdated:
            verdict = work.verdict
        is_outdated = cell.source != outcome.cell.source
        notebook.put(
            cell, work=structs.replace(work, run=run, verdict=verdict, is_outdated=is_outdated)
        )


def _approve(project: Project, id: str, request: RunCell) -> Notebook:
    with LessonRecords(project.records).changing(id) as notebook:
        cells = _unapproved(notebook, _targets(notebook, request))
        question = _question(notebook, cells)
        channel = given_yes(request.confirmed)
        if request.shown is None:
            raise _not_approved(question, request)
        if request.shown != question.digest:
            raise ConflictError("changed", "The code has changed since it was shown. Nothing ran.")
        for cell in cells:
            notebook.put(cell, is_approved=True)
    record_approval(project, channel, question.code)
    return notebook
