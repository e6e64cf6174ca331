"""Edits a notebook: a lesson's cells with the learner's work, or the learner's own cells."""

from collections.abc import Sequence
from itertools import count

from msgspec import Struct, structs

from citepack.core.errors import InputError, LimitError, NotFoundError
from citepack.core.text import unify_newlines, well_formed
from citepack.lessons.catalog import LessonLocation
from citepack.lessons.model import (
    MAX_CELLS,
    Author,
    Cell,
    CellSuggestion,
    Intro,
    Lesson,
    LessonMeta,
    Work,
)
from citepack.lessons.running.dependencies import CellGraph

SCRATCH = "notebook"
_MAX_CHARS = 200_000


class Notebook(Struct, kw_only=True):
    meta: LessonMeta
    intro: Intro = Intro()
    cells: list[Cell] = []
    place: LessonLocation | None = None
    """None for the scratch notebook, and for a lesson that has no file yet."""
    sha256: str = ""
    """The hash of the YAML that was last expanded."""
    proposal: str | None = None
    """The proposal that would save a new lesson in the project."""
    revision: int = 0

    def cell(self, id: str) -> Cell:
        return self.cells[self._index(id)]

    def _index(self, id: str) -> int:
        for index, cell in enumerate(self.cells):
            if cell.id == id:
                return index
        hint = (
            f"Its cells are {', '.join(cell.id for cell in self.cells[:40]) or 'yet to be made'}."
        )
        raise NotFoundError(
            "no_such_cell", f"{self.meta.id} has no cell {well_formed(id)}.", hint=hint
        )

    def put(self, cell: Cell, **changes: object) -> Cell:
        changed = self.cells[self._index(cell.id)] = structs.replace(cell, **changes)
        return changed

    def note(self, id: str, **changes: object) -> Cell:
        """Change fields of a cell's work."""
        cell = self.cell(id)
        return self.put(cell, work=structs.replace(cell.work, **changes))

    def update_from(self, lesson: Lesson, *, author: Author, is_trusted: bool) -> None:
        """Update to a new version of the lesson, keeping all of the learner's code."""
        old = {cell.id: cell for cell in self.cells}
        cells = [
            _carry_over(
                structs.replace(cell, author=author, is_approved=is_trusted), old.get(cell.id)
            )
            for cell in lesson.cells
        ]
        ids, position = [cell.id for cell in cells], 0
        for cell in self.cells:
            if cell.id in ids:
                position = ids.index(cell.id) + 1
            elif cell.is_added or cell.is_edited:
                cells.insert(position, cell if cell.is_added else _orphan(cell))
                ids.insert(position, cell.id)
                position += 1
        self.meta, self.intro, self.cells = lesson.meta, lesson.intro, cells

    def insert(self, cells: Sequence[Cell], after: str | None, author: Author) -> list[Cell]:
        """Insert cells with new ids after the cell `after`, or at the end when it is None."""
        if len(self.cells) + len(cells) > MAX_CELLS:
            raise LimitError("too_many_cells", f"The notebook would exceed {MAX_CELLS:,} cells.")
        index = len(self.cells) if after is None else self._index(after) + 1
        taken = {cell.id for cell in self.cells}
        # A lesson's own ids have no underscore, so a later version of it can't take one of these.
        ids = (id for number in count(1) if (id := f"cell_{number}") not in taken)
        made = [
            structs.replace(
                cell,
                id=id,
                author=author,
                is_added=True,
                is_approved=author == "learner",
                line=None,
            )
            for cell, id in zip(cells, ids, strict=False)
        ]
        self.cells[index:index] = made
        return made

    def edit(self, id: str, content: str, author: Author) -> Cell:
        """Change a cell.

        A model's change to an exercise, or to the learner's code, is only suggested.
        """
        cell = self.cell(id)
        if cell.kind in ("quiz", "prediction", "source"):
            raise InputError("fixed_cell", f"{id} is a {cell.kind} cell, which can't be edited.")
        if not cell.is_runnable:
            if author == "model" and cell.author == "learner":
                message = f"{id} is the learner's own note, which a model doesn't replace."
                raise InputError("fixed_cell", message, hint="Insert a cell after it.")
            return self.put(cell, text=content, author=author)
        if content == cell.source:
            return cell
        if author == "model" and _is_learners(cell):
            return self.note(id, suggestion=CellSuggestion(source=content))
        if author == "model":
            cell = self.put(cell, author=author, original=content, is_approved=False)
        return self._set_source(cell, content)

    def _set_source(self, cell: Cell, source: str) -> Cell:
        affected = [cell, *CellGraph(self.cells).dependents(cell.id)]
        self.put(cell, source=source)
        for one in [*affected, *CellGraph(self.cells).dependents(cell.id)]:
            self.note(one.id, is_outdated=one.work.run is not None or one.work.verdict is not None)
        return self.cell(cell.id)

    def delete(self, id: str, author: Author) -> Cell | None:
        """Delete a cell, or return it when its deletion is only suggested."""
        cell = self.cell(id)
        if cell.kind in ("exercise", "quiz") and not cell.is_added:
            message = f"{id} is one of the lesson's tasks, so it can't be deleted."
            raise InputError("fixed_cell", message, hint="Edit the lesson's YAML to remove it.")
        if author == "model" and (cell.author == "learner" or cell.is_edited):
            return self.note(id, suggestion=CellSuggestion(source=None))
        for other in CellGraph(self.cells).dependents(id):
            self.note(other.id, is_outdated=other.work.run is not None)
        del self.cells[self._index(id)]
        return None

    def resolve_suggestion(self, id: str, *, accept: bool) -> None:
        """Accept or discard a suggestion. Accepting one counts as having seen the answer."""
        suggestion = self.cell(id).work.suggestion
        if suggestion is None:
            raise NotFoundError("no_suggestion", f"No change to {id} is waiting.")
        cell = self.note(id, suggestion=None)
        if accept and suggestion.source is None:
            self.delete(id, "learner")
        elif accept and suggestion.source is not None:
            self._set_source(self.put(cell, author="model", is_approved=False), suggestion.source)
            self.note(id, saw_answer=True)


def cell_text(typed: str) -> str:
    if len(typed) > _MAX_CHARS:
        raise LimitError("cell_too_long", f"The cell is over {_MAX_CHARS:,} characters.")
    return unify_newlines(well_formed(typed))


def _is_learners(cell: Cell) -> bool:
    return cell.kind == "exercise" or cell.author == "learner" or cell.is_edited


def _carry_over(new: Cell, old: Cell | None) -> Cell:
    """Carry work over to a cell's new version. A changed task loses its pass and its approval."""
    if old is None:
        return new
    if not (old.is_edited and new.is_runnable):
        source, is_approved = new.source, new.is_approved
    else:
        source, is_approved = old.source, new.is_approved and old.is_approved
    checks = [cell.exercise and cell.exercise.check for cell in (new, old)]
    if (new.original, checks[0], new.choices) != (old.original, checks[1], old.choices):
        return structs.replace(new, source=source, is_approved=is_approved)
    return structs.replace(new, source=source, is_approved=old.is_approved, work=old.work)


def _orphan(cell: Cell) -> Cell:
    return Cell(
        id=cell.id,
        kind="code",
        text="Your code for a cell that the lesson no longer has.",
        source=cell.source,
        author="learner",
        is_added=True,
        is_approved=cell.is_approved,
        work=Work(run=cell.work.run),
    )
