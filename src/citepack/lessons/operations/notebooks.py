"""Opens a lesson as a notebook, reads its cells, and exports it."""

from contextlib import AbstractContextManager
from typing import Annotated

from msgspec import Meta, Struct

from citepack.core.errors import Diagnostic, InputError, NotFoundError
from citepack.core.extras import require_extra
from citepack.core.identity import sha256_hex
from citepack.core.text import well_formed
from citepack.lessons.catalog import LessonLocation
from citepack.lessons.citations import LessonExcerpt, LessonSources
from citepack.lessons.curriculum.parsing import read_lesson
from citepack.lessons.model import Lesson
from citepack.lessons.notebook import SCRATCH, Notebook
from citepack.lessons.operations.catalog import Folders, place_of_lesson
from citepack.lessons.records import LessonRecords
from citepack.lessons.views import NotebookView, view_notebook
from citepack.operations.open_knowledge import open_knowledge_base
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project


class InNotebook(Struct, frozen=True, kw_only=True):
    """`notebook` is a lesson's id, or `notebook` for the scratch one."""

    notebook: Annotated[str | None, Meta(description="By default, the current one.")] = None


class InCell(InNotebook, frozen=True):
    cell: str


class StartLesson(Struct, frozen=True):
    lesson: str | None = None
    folders: Folders | None = None


class Started(Struct, frozen=True):
    lesson: NotebookView
    diagnostics: list[Diagnostic]


class Revision(Struct, frozen=True):
    number: int


class ExportLesson(Struct, frozen=True):
    lesson: str | None = None
    with_solutions: bool = False
    with_work: bool = False
    """The learner's code and its outputs, in place of the starters."""
    folders: Folders | None = None


class Exported(Struct, frozen=True):
    lesson: str
    ipynb: str


def notebook_id(project: Project, typed: str | None) -> str:
    opened = LessonRecords(project.records).opened()
    if typed is None:
        return opened[0] if opened else SCRATCH
    name = well_formed(typed)
    ending = [id for id in opened if id.endswith(f"/{name}")]
    return ending[0] if len(ending) == 1 and name not in (*opened, SCRATCH) else name


def is_started(project: Project, id: str) -> bool:
    return id == SCRATCH or id in LessonRecords(project.records).opened()


def open_notebook(project: Project, typed: str | None) -> Notebook:
    return LessonRecords(project.records).notebook(notebook_id(project, typed))


def changing_notebook(project: Project, typed: str | None) -> AbstractContextManager[Notebook]:
    return LessonRecords(project.records).changing(notebook_id(project, typed))


def excerpts_of(project: Project, notebook: Notebook) -> dict[str, LessonExcerpt]:
    if not any(cell.citation for cell in notebook.cells):
        return {}
    place = notebook.place
    with open_knowledge_base(project) as knowledge:
        path = place.relative if place and place.origin == "project" else None
        return LessonSources(knowledge, path, notebook.cells).excerpts()


def load(project: Project, lesson: Lesson, data: bytes, place: LessonLocation | None) -> Notebook:
    """Make a lesson the current one. With no `place`, a model wrote it."""
    if lesson.meta.id == SCRATCH:
        raise InputError("bad_lesson", f"A lesson with no category can't have the id {SCRATCH}.")
    with LessonRecords(project.records).changing(lesson.meta.id, opening=True) as notebook:
        if notebook.sha256 != sha256_hex(data):
            is_shipped = place is not None and place.origin == "package"
            notebook.update_from(
                lesson, author="lesson" if place else "model", is_trusted=is_shipped
            )
        notebook.sha256, notebook.place, notebook.proposal = sha256_hex(data), place, None
    return notebook


def _place(
    project: Project, typed: str | None, folders: Folders | None
) -> LessonLocation | Notebook:
    """Return the lesson's file, or its notebook if it has no file."""
    id = notebook_id(project, typed)
    if id == SCRATCH:
        return LessonRecords(project.records).notebook(id)
    try:
        return place_of_lesson(project, id, folders)
    except NotFoundError as error:
        if error.diagnostics or not is_started(project, id):
            raise
        notebook = LessonRecords(project.records).notebook(id)
        place = notebook.place
        return place if place and place.exists() else notebook


@operation(Effect.PROPOSES)
def start_lesson(project: Project, request: StartLesson) -> Started:
    """Open a lesson, or go back to it. Its YAML is read again, and the learner's work is kept."""
    place = _place(project, request.lesson, request.folders)
    if isinstance(place, Notebook):
        with LessonRecords(project.records).changing(place.meta.id, opening=True) as notebook:
            return Started(view_notebook(notebook, excerpts_of(project, notebook)), [])
    data = place.read()
    parsed = read_lesson(place.shown, data)
    notebook = load(project, parsed.required(), data, place)
    return Started(view_notebook(notebook, excerpts_of(project, notebook)), parsed.diagnostics)


@operation(Effect.READS)
def read_cells(project: Project, request: InNotebook) -> NotebookView:
    """Show a notebook's cells, with their results and the current excerpts that they cite."""
    notebook = open_notebook(project, request.notebook)
    return view_notebook(notebook, excerpts_of(project, notebook))


@operation(Effect.READS)
def notebook_revision(project: Project, request: InNotebook) -> Revision:
    """Return a number that grows with each change, for a page to poll."""
    return Revision(LessonRecords(project.records).revision(notebook_id(project, request.notebook)))


@operation(Effect.READS)
def export_lesson(project: Project, request: ExportLesson) -> Exported:
    """Export a lesson as a Jupyter notebook."""
    require_extra("lessons")
    from citepack.lessons.export import to_ipynb  # needs the extra

    place = _place(project, request.lesson, request.folders)
    if isinstance(place, Notebook):
        notebook = place
    else:
        lesson = read_lesson(place.shown, place.read()).required()
        notebook = Notebook(
            meta=lesson.meta, intro=lesson.intro, cells=[*lesson.cells], place=place
        )
        if request.with_work:
            notebook = LessonRecords(project.records).notebook(lesson.meta.id)
    text = to_ipynb(notebook, excerpts_of(project, notebook), with_solutions=request.with_solutions)
    return Exported(notebook.meta.id, text)
