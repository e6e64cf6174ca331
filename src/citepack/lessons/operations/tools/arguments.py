"""What the tools take. No argument gives consent, names an author or reaches a folder."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from citepack.lessons.progress import AchievementKind


class Arguments(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    notebook: Annotated[str, Meta(description="By default, the current one.")] = ""


class _Plain(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class GoalArguments(_Plain, frozen=True):
    goal: Annotated[str, Meta(description="In the learner's own words.")]


class SearchArguments(_Plain, frozen=True):
    query: str
    limit: Annotated[int, Meta(ge=1, le=100)] = 8


class CurriculumArguments(GoalArguments, frozen=True):
    yaml: str


class ReadArguments(Arguments, frozen=True):
    cells: Annotated[tuple[str, ...], Meta(description="Ids. By default, all.")] = ()


class CellArguments(Arguments, frozen=True):
    cell: str


class UpdateArguments(CellArguments, frozen=True):
    content: str


class InsertArguments(Arguments, frozen=True):
    content: str
    kind: Literal["code", "text"] = "code"
    after: str = ""


class WriteArguments(Arguments, frozen=True):
    action: Literal["insert", "update", "delete"]
    cell: Annotated[str, Meta(description="To change, or to insert after.")] = ""
    content: str = ""
    kind: Literal["code", "text"] = "code"


class PackageArguments(Arguments, frozen=True):
    packages: Annotated[tuple[str, ...], Meta(description="By default, the lesson's.")] = ()


class AchievementArguments(Arguments, frozen=True):
    kind: AchievementKind
    note: str = ""


class Placed(Arguments, frozen=True, kw_only=True):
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
    tips: list[str] = []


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
