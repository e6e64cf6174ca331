"""Names cells as a page heads them, for people who never see their ids."""

from collections.abc import Sequence
from itertools import count

from citepack.lessons.model import Cell

_STAGES = {"fill": "Fill in", "modify": "Change it", "write": "Write it"}
_KINDS = {"code": "Example", "quiz": "Quiz", "prediction": "Predict"}
_UNNUMBERED = {"card": "Section", "text": "Note", "source": "Source"}


def cell_titles(cells: Sequence[Cell]) -> dict[str, str]:
    """Title each cell by its id. Code and tasks are numbered, as in "3 · Fill in"."""
    titles, numbers = {}, count(1)
    for cell in cells:
        if cell.kind in _UNNUMBERED:
            titles[cell.id] = cell.card.title if cell.card else _UNNUMBERED[cell.kind]
        else:
            titles[cell.id] = f"{next(numbers)} · {_label(cell)}"
    return titles


def _label(cell: Cell) -> str:
    if cell.exercise:
        return _STAGES[cell.exercise.stage]
    return "Code" if cell.kind == "code" and cell.is_added else _KINDS[cell.kind]
