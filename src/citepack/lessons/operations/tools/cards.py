"""Tools that add a card, quiz or exercise, by parsing their arguments as lesson YAML."""

from typing import Annotated, Literal

import msgspec
import yaml
from msgspec import Meta, Struct

from citepack.core.errors import InputError
from citepack.lessons.curriculum.parsing import read_lesson
from citepack.lessons.model import Cell
from citepack.lessons.operations.editing import WrittenCells, insert_cells
from citepack.lessons.operations.notebooks import InNotebook
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project


class Placed(InNotebook, frozen=True, kw_only=True):
    after: Annotated[str, Meta(description="A cell's id. By default, at the end.")] = ""


class CaseArguments(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    call: str
    expect: Annotated[str, Meta(description="A Python literal.")] = ""
    raises: str = ""
    why: str = ""


class CheckArguments(
    Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, rename="camel"
):
    type: Literal["outputExact", "output", "variable", "cases", "contains", "noError"]
    output_exact: str = ""
    expected_code: str = ""
    variable_name: str = ""
    expected_value: str = ""
    required_patterns: list[str] = []
    cases: list[CaseArguments] = []


class ExerciseArguments(Struct, frozen=True, forbid_unknown_fields=True, rename="camel"):
    prompt: str
    starter_code: Annotated[str, Meta(description="___ is a blank.")]
    hints: Annotated[list[str], Meta(description="The concept, then the structure.")] = []
    solution: str = ""
    check: CheckArguments | None = None


class CreateGuide(Placed, frozen=True):
    exercise: ExerciseArguments


class CreateCard(Placed, frozen=True):
    title: str
    explanation: str
    example: Annotated[str, Meta(description="Code to run.")] = ""
    predict: Annotated[str, Meta(description="Code whose output the learner guesses.")] = ""
    tips: tuple[str, ...] = ()


class CreateQuiz(Placed, frozen=True):
    question: str
    choices: Annotated[list[str], Meta(min_length=2)]
    answer: Annotated[str, Meta(description="The right choice's text.")]
    explanation: str = ""


class CreateExercises(Placed, frozen=True):
    title: str
    exercises: Annotated[
        list[ExerciseArguments], Meta(min_length=1, description="Fill, then modify, then write.")
    ]
    setup: Annotated[str, Meta(description="Code that they share.")] = ""


@operation(Effect.PROPOSES)
def create_guide(project: Project, request: CreateGuide) -> WrittenCells:
    return _insert(project, request, _cells(exercise=request.exercise)[1:])


@operation(Effect.PROPOSES)
def create_card(project: Project, request: CreateCard) -> WrittenCells:
    words = {"title": request.title, "explanation": request.explanation, "tips": request.tips}
    return _insert(
        project, request, _cells(**words, snippet=request.example, predict=request.predict)
    )


@operation(Effect.PROPOSES)
def create_quiz(project: Project, request: CreateQuiz) -> WrittenCells:
    return _insert(project, request, _cells(quiz=request)[1:])


@operation(Effect.PROPOSES)
def create_exercises(project: Project, request: CreateExercises) -> WrittenCells:
    cells = _cells(title=request.title, snippet=request.setup, exercise=request.exercises)
    return _insert(project, request, cells)


def _cells(**section: object) -> list[Cell]:
    """Parse one section to cells, its card first.

    A warning is an error, since a model can retry.
    """
    text = yaml.safe_dump(msgspec.to_builtins({"sections": [section]}), default_style='"')
    parsed = read_lesson("The arguments", text.encode())
    if parsed.diagnostics:
        raise InputError("bad_usage", f"No cell was made: {parsed.diagnostics[0].message}")
    return [*parsed.required().cells]


def _insert(project: Project, request: Placed, cells: list[Cell]) -> WrittenCells:
    return insert_cells(project, request.notebook, cells, request.after or None, "model")
