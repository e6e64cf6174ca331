"""Single teaching cells, made from a tool's arguments by the reader of a lesson's YAML."""

import msgspec

from citepack.core.errors import InputError
from citepack.lessons.curriculum.parsing import read_lesson
from citepack.lessons.model import Cell
from citepack.lessons.operations.editing import WrittenCells, insert_cells
from citepack.lessons.operations.tools.arguments import (
    CreateCard,
    CreateExercises,
    CreateGuide,
    CreateQuiz,
    Placed,
)
from citepack.operations.project import Project


def create_guide(project: Project, given: CreateGuide) -> WrittenCells:
    return _insert(project, given, _cells(exercise=given.exercise)[1:])


def create_card(project: Project, given: CreateCard) -> WrittenCells:
    words = {"title": given.title, "explanation": given.explanation, "tips": given.tips}
    return _insert(project, given, _cells(**words, snippet=given.example, predict=given.predict))


def create_quiz(project: Project, given: CreateQuiz) -> WrittenCells:
    return _insert(project, given, _cells(quiz=given)[1:])


def create_exercises(project: Project, given: CreateExercises) -> WrittenCells:
    cells = _cells(title=given.title, snippet=given.setup, exercise=given.exercises)
    return _insert(project, given, cells)


def _cells(**section: object) -> list[Cell]:
    """The section's card comes first. A model can mend its arguments, so a warning is an error."""
    import yaml

    text = yaml.safe_dump(msgspec.to_builtins({"sections": [section]}), default_style='"')
    reading = read_lesson("The arguments", text.encode())
    if reading.diagnostics:
        raise InputError("bad_usage", f"No cell was made: {reading.diagnostics[0].message}")
    return [*reading.required().cells]


def _insert(project: Project, given: Placed, cells: list[Cell]) -> WrittenCells:
    return insert_cells(project, given.notebook or None, cells, given.after or None, "model")
