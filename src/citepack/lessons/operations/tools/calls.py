"""From a tool's arguments to an operation, and from its result to what a model may read."""

from collections.abc import Callable
from typing import Any, TypeVar

from msgspec import Struct, structs

from citepack.changes.records import Channel
from citepack.core.errors import Diagnostic, InputError
from citepack.core.text import printable
from citepack.lessons.model import CellKind
from citepack.lessons.operations import authoring, editing, kernels, notebooks, packages, runs
from citepack.lessons.operations.tools.arguments import (
    Arguments,
    CellArguments,
    CurriculumArguments,
    PackageArguments,
    ReadArguments,
)
from citepack.lessons.progress import Progress
from citepack.lessons.views import CellState, CellView, NotebookView, without_pictures
from citepack.operations.operation import Operation
from citepack.operations.project import Project
from citepack.operations.redact_result import redact_result
from citepack.operations.tool import Consent, ConsentQuestion
from citepack.repo.redaction import redact

Result = TypeVar("Result", bound=Struct)
_SUMMARY_CHARS = 80


class Block(Struct, frozen=True):
    id: str
    kind: CellKind
    state: CellState
    summary: str


class Blocks(Struct, frozen=True):
    notebook: str
    blocks: list[Block]
    progress: Progress


class Expanded(Blocks, frozen=True):
    diagnostics: list[Diagnostic]
    proposal: str | None
    """It waits for the learner, and would save the YAML in the project."""


class Cells(Struct, frozen=True):
    notebook: str
    cells: list[CellView]


def _fields(given: Struct) -> dict[str, Any]:
    """An optional argument that is empty wasn't given."""
    fields = structs.asdict(given).items()
    return {name: value for name, value in fields if value != "" or name in ("goal", "query")}


def forward_to(
    operation: Operation[Any, Result], request: Callable[..., Any]
) -> Callable[[Project, Struct], Result]:
    return lambda project, given: operation(project, request(**_fields(given)))


def _for_a_model(result: Result) -> Result:
    """A cell may print anything, secrets included."""
    return redact_result(result, redact)


def _blocks(view: NotebookView) -> list[Block]:
    def summary(cell: CellView) -> str:
        words = cell.card.title if cell.card else cell.text or cell.source
        return " ".join(words.split())[:_SUMMARY_CHARS]

    return [Block(cell.id, cell.kind, cell.state, summary(cell)) for cell in view.cells]


def _read(project: Project, given: Arguments) -> NotebookView:
    """Naming a lesson that hasn't been started opens it."""
    name = notebooks.notebook_id(project, given.notebook or None)
    if given.notebook and not notebooks.is_started(project, name):
        return notebooks.start_lesson(project, notebooks.StartLesson(name)).lesson
    return notebooks.read_cells(project, notebooks.InNotebook(notebook=name))


def get_blocks(project: Project, given: Arguments) -> Blocks:
    view = _read(project, given)
    return _for_a_model(Blocks(view.id, _blocks(view), view.progress))


def read_cells(project: Project, given: ReadArguments) -> Cells:
    view = _read(project, given)
    if unknown := set(given.cells) - {cell.id for cell in view.cells}:
        raise InputError("no_such_cell", f"{view.id} has no cell {', '.join(sorted(unknown))}.")
    wanted = [cell for cell in view.cells if cell.id in given.cells or not given.cells]
    return _for_a_model(Cells(view.id, [*map(without_pictures, wanted)]))


def get_variables(project: Project, given: Arguments) -> kernels.VariableList:
    found = kernels.get_variables(project, notebooks.InNotebook(**_fields(given))).variables
    # A value is often known for a secret only by the name that it is assigned to.
    lines = (redact(f"{one.name} = {one.value}").partition(" = ")[2] for one in found)
    return kernels.VariableList(
        [structs.replace(v, value=s) for v, s in zip(found, lines, strict=True)]
    )


def write_curriculum(project: Project, given: CurriculumArguments) -> Expanded:
    new = authoring.write_curriculum(project, authoring.WriteCurriculum(given.goal, given.yaml))
    found = new.diagnostics + (new.proposal.diagnostics if new.proposal else [])
    return Expanded(
        new.lesson.id, _blocks(new.lesson), new.lesson.progress, found, new.lesson.proposal
    )


def write_cell(project: Project, given: Struct, **fixed: Any) -> editing.WrittenCells:
    fields = _fields(given) | fixed
    fields.setdefault("cell", fields.pop("after", None))
    written = editing.write_cell(project, editing.WriteCell(**fields, by="model"))
    return _for_a_model(structs.replace(written, cells=[*map(without_pictures, written.cells)]))


def running(*, reactive: bool = False, only_exercises: bool = False) -> Consent:
    shown: dict[tuple[Project, CellArguments], str] = {}

    def request(project: Project, given: CellArguments) -> runs.RunCell:
        asked = runs.RunCell(given.cell, reactive=reactive, notebook=given.notebook or None)
        kind = notebooks.open_notebook(project, asked.notebook).cell(given.cell).kind
        if only_exercises and kind != "exercise":
            raise InputError("not_an_exercise", f"{given.cell} is a {kind} cell, with no check.")
        return structs.replace(asked, by="model")

    def question(project: Project, given: CellArguments) -> ConsentQuestion | None:
        code = runs.preview_run(project, request(project, given))
        shown[project, given] = code.digest
        if not code.code:
            return None
        text = f"Run this code from {code.origin}, with your rights?\n\n{printable(code.code)}"
        return ConsentQuestion(text, f"citepack learn run {given.cell}")

    def run(project: Project, given: CellArguments, channel: Channel) -> runs.Ran:
        # With no question put, as under --approve-writes, there is no digest and nothing runs.
        digest = shown.pop((project, given), None)
        consent = {"confirmed": channel, "shown": digest or None}
        ran = runs.run_cell(project, structs.replace(request(project, given), **consent))
        others = [*map(without_pictures, ran.others)]
        return _for_a_model(structs.replace(ran, cell=without_pictures(ran.cell), others=others))

    return Consent(question, run)


def installing() -> Consent:
    shown: dict[tuple[Project, PackageArguments], tuple[str, ...]] = {}

    def question(project: Project, given: PackageArguments) -> ConsentQuestion | None:
        report = packages.check_packages(project, packages.CheckPackages(**_fields(given)))
        shown[project, given] = tuple(report.missing)
        if not report.missing:
            return None
        text = f"Install {', '.join(report.missing)} into {report.environment} with uv?"
        return ConsentQuestion(printable(text), "citepack learn packages --install")

    def run(project: Project, given: PackageArguments, channel: Channel) -> Struct:
        request = packages.InstallPackages(**_fields(given))
        if approved := shown.pop((project, given), None):
            request = packages.InstallPackages(approved, channel)
        return packages.install_packages(project, request)

    return Consent(question, run)
