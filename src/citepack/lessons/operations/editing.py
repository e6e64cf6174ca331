"""Inserts, changes and deletes a notebook's cells. No code runs."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from citepack.core.errors import InputError
from citepack.lessons.model import Author, Cell
from citepack.lessons.notebook import cell_text
from citepack.lessons.operations.notebooks import InCell, InNotebook, changing_notebook
from citepack.lessons.views import CellView, view_cell
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project


class WriteCell(InNotebook, frozen=True):
    action: Literal["insert", "update", "delete"]
    cell: Annotated[str | None, Meta(description="To change, or to insert after.")] = None
    content: str = ""
    kind: Literal["code", "text"] = "code"
    by: Author = "learner"
    """Set by the adapter; never take it from a model."""


class WrittenCells(Struct, frozen=True):
    notebook: str
    cells: list[CellView]
    is_pending: bool = False
    """The change is only suggested, and waits for the learner."""


class ResolveSuggestion(InCell, frozen=True):
    accept: bool


@operation(Effect.PROPOSES)
def write_cell(project: Project, request: WriteCell) -> WrittenCells:
    """Insert, update or delete one cell. Nothing runs."""
    content = cell_text(request.content)
    if request.action == "insert":
        is_code = request.kind == "code"
        source, text = (content, "") if is_code else ("", content)
        cell = Cell(id="", kind=request.kind, text=text, source=source, original=source)
        return insert_cells(project, request.notebook, [cell], request.cell, request.by)
    if request.cell is None:
        raise InputError("bad_usage", f"Name the cell to {request.action}.")
    with changing_notebook(project, request.notebook) as notebook:
        if request.action == "update":
            changed: Cell | None = notebook.edit(request.cell, content, request.by)
        else:
            changed = notebook.delete(request.cell, request.by)
    is_pending = request.by == "model" and bool(changed and changed.work.suggestion)
    return WrittenCells(notebook.meta.id, [view_cell(changed)] if changed else [], is_pending)


def insert_cells(
    project: Project, typed: str | None, cells: list[Cell], after: str | None, by: Author
) -> WrittenCells:
    with changing_notebook(project, typed) as notebook:
        return WrittenCells(notebook.meta.id, [*map(view_cell, notebook.insert(cells, after, by))])


@operation(Effect.PROPOSES)
def resolve_suggestion(project: Project, request: ResolveSuggestion) -> WrittenCells:
    """Accept or discard the change that a model suggested to a cell."""
    with changing_notebook(project, request.notebook) as notebook:
        notebook.resolve_suggestion(request.cell, accept=request.accept)
    return WrittenCells(
        notebook.meta.id, [view_cell(c) for c in notebook.cells if c.id == request.cell]
    )
