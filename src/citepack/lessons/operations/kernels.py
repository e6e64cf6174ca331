"""Interrupts and restarts a notebook's kernel, and shows its running cell and its variables."""

from typing import TYPE_CHECKING

from msgspec import Struct

from citepack.core.identity import stable_id
from citepack.lessons.model import RunningCell, Variable
from citepack.lessons.notebook import Notebook
from citepack.lessons.operations.notebooks import InNotebook, notebook_id, open_notebook
from citepack.lessons.operations.packages import require_lessons
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project
from citepack.repo.location import project_key

if TYPE_CHECKING:
    from citepack.lessons.running.session import KernelSession

_PROBE_SECONDS = 10


class VariableList(Struct, frozen=True):
    variables: list[Variable]


class KernelReport(Struct, frozen=True):
    notebook: str
    was_running: bool


class KernelActivity(Struct, frozen=True):
    running: RunningCell | None


def session_of(project: Project, notebook: Notebook) -> "KernelSession":
    require_lessons()  # the imports below need the extra
    from citepack.lessons.running.environment import lessons_home
    from citepack.lessons.running.sessions import sessions

    name = stable_id("lesson", project_key(project.location), notebook.meta.id)
    folder = project.root if notebook.meta.runs_in_project else lessons_home() / "work" / name
    return sessions().of(project.state_dir, notebook.meta.id, folder)


def stop_kernels() -> None:
    """Stop all kernels, for a server that exits without running its exit handlers."""
    from citepack.lessons.running.sessions import sessions  # needs the extra

    sessions().close()


@operation(Effect.PROPOSES)
def interrupt_kernel(project: Project, request: InNotebook) -> KernelReport:
    """Stop the running cell. Variables are kept, unless the kernel has to be killed."""
    notebook = open_notebook(project, request.notebook)
    session = session_of(project, notebook)
    was_running = session.turn.locked()
    session.kernel.interruption.set()
    return KernelReport(notebook.meta.id, was_running)


@operation(Effect.PROPOSES)
def restart_kernel(project: Project, request: InNotebook) -> KernelReport:
    """Forget every variable. Code, outputs and progress are kept."""
    notebook = open_notebook(project, request.notebook)
    session = session_of(project, notebook)
    was_running = session.turn.locked()
    session.restart()
    return KernelReport(notebook.meta.id, was_running)


@operation(Effect.READS)
def show_running(project: Project, request: InNotebook) -> KernelActivity:
    """Show the cell that is running in this process, with its output so far."""
    require_lessons()
    from citepack.lessons.running.sessions import sessions  # needs the extra

    session = sessions().find(project.state_dir, notebook_id(project, request.notebook))
    return KernelActivity(session.running() if session else None)


@operation(Effect.READS)
def get_variables(project: Project, request: InNotebook) -> VariableList:
    """List the variables in the notebook's kernel, with their types and short previews."""
    session = session_of(project, open_notebook(project, request.notebook))
    with session.exclusive():
        return VariableList(session.variables(_PROBE_SECONDS))
