"""The data types of a lesson, its cells, and the learner's work on them."""

from typing import Literal

from msgspec import Struct

Stage = Literal["fill", "modify", "write"]
HintLevel = Literal["concept", "structure", "answer"]
CheckKind = Literal["noError", "outputExact", "contains", "output", "variable", "cases", "self"]
CellKind = Literal["card", "text", "source", "code", "exercise", "quiz", "prediction"]
Author = Literal["lesson", "learner", "model"]
Origin = Literal["package", "project", "folder"]
RunStatus = Literal["ok", "error", "timeout", "interrupted", "died"]

DEFAULT_TIMEOUT = 30
MAX_TIMEOUT = 3_600
MAX_CELLS = 2_000


class Value(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A base for immutable structs that are stored without their default fields."""


class TestCase(Value, frozen=True):
    """An expression, with the value that it must have or the exception that it must raise."""

    call: str
    expect: str = ""
    raises: str = ""
    why: str = ""


class ExerciseCheck(Value, frozen=True):
    kind: CheckKind
    """`self` is a check that only the learner can make. It never counts as passed."""
    prose: tuple[str, ...] = ()
    expected_output: str = ""
    expected_code: str = ""
    patterns: tuple[str, ...] = ()
    cases: tuple[TestCase, ...] = ()


class Hint(Value, frozen=True):
    level: HintLevel
    text: str
    code: str = ""


class Exercise(Value, frozen=True):
    stage: Stage
    check: ExerciseCheck
    hints: tuple[Hint, ...] = ()
    solution: str = ""


class QuizChoice(Value, frozen=True):
    text: str
    correct: bool = False
    why: str = ""


class Card(Value, frozen=True):
    title: str
    subtitle: str = ""
    goal: str = ""
    why: str = ""
    tips: tuple[str, ...] = ()


class LessonCitation(Value, frozen=True):
    kind: Literal["span", "concept"]
    target: str


class CellOutput(Value, frozen=True):
    kind: Literal["stdout", "stderr", "value", "display", "error"]
    text: str = ""
    """For a table or an image, how it reads as plain text."""
    table: tuple[tuple[str, ...], ...] = ()
    """The first row holds the headings."""
    image: str = ""
    """In base 64."""
    media_type: str = ""


class CellRun(Value, frozen=True):
    status: RunStatus
    outputs: tuple[CellOutput, ...] = ()
    message: str = ""
    """Why the status isn't `ok`."""
    error_name: str = ""
    error_line: int | None = None
    is_cut: bool = False
    seconds: float = 0.0
    unfinished: str = ""
    """A cell above whose values this run used, although that cell failed or was stopped."""


class RunningCell(Value, frozen=True):
    cell: str
    """The cell that was asked for."""
    step: str = ""
    """The cell that `outputs` are from: the same, or one that it needs."""
    outputs: tuple[CellOutput, ...] = ()


class ExerciseVerdict(Value, frozen=True):
    outcome: Literal["passed", "failed", "self_check"]
    message: str
    expected: str | None = None
    observed: str | None = None
    unfinished: str = ""
    """The cell above that kept this one from running."""


class CellSuggestion(Value, frozen=True):
    """A model's change to the learner's own work. It waits for the learner."""

    source: str | None
    """None would delete the cell."""


class Work(Value, frozen=True):
    """What has been done with a cell."""

    run: CellRun | None = None
    verdict: ExerciseVerdict | None = None
    is_outdated: bool = False
    """The cell, or one that it uses, has changed since `run`."""
    answer: str = ""
    """The choice that was made, or the prediction."""
    has_passed: bool = False
    credit: float = 0.0
    """From 0 to 1: how little help the first pass took."""
    is_self_checked: bool = False
    failures: int = 0
    """The number of consecutive failures."""
    hints_shown: int = 0
    saw_answer: bool = False
    suggestion: CellSuggestion | None = None


class Cell(Value, frozen=True):
    id: str
    kind: CellKind
    text: str = ""
    """Markdown: an explanation, a prompt or a question."""
    source: str = ""
    original: str = ""
    """The code as its author wrote it."""
    explanation: str = ""
    """Shown once a quiz or a prediction is answered."""
    card: Card | None = None
    exercise: Exercise | None = None
    choices: tuple[QuizChoice, ...] = ()
    citation: LessonCitation | None = None
    line: int | None = None
    author: Author = "lesson"
    is_added: bool = False
    """It isn't in the lesson's YAML."""
    is_approved: bool = False
    """Its code was shipped with citepack, typed by the learner, or approved by them."""
    work: Work = Work()

    @property
    def is_runnable(self) -> bool:
        return self.kind in ("code", "exercise", "prediction")

    @property
    def is_graded(self) -> bool:
        if self.exercise:
            return self.exercise.check.kind != "self"
        return any(choice.correct for choice in self.choices)

    @property
    def is_self_check(self) -> bool:
        return self.kind in ("exercise", "quiz") and not self.is_graded

    @property
    def is_edited(self) -> bool:
        return self.source != self.original

    @property
    def was_stopped(self) -> bool:
        """Its last run never ended by itself, so it runs again only when it is asked for."""
        run = self.work.run
        return bool(run and run.status not in ("ok", "error") and not self.work.is_outdated)


class IntroStep(Value, frozen=True):
    label: str
    detail: str = ""


class Intro(Value, frozen=True):
    direction: str = ""
    benefits: tuple[str, ...] = ()
    steps: tuple[IntroStep, ...] = ()
    runtime: tuple[IntroStep, ...] = ()


class LessonMeta(Value, frozen=True):
    id: str
    """`CATEGORY/ID`: ids such as `01` recur in every category."""
    title: str
    category: str = ""
    tags: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    difficulty: str = ""
    outcomes: tuple[str, ...] = ()
    prerequisites: tuple[str, ...] = ()
    minutes: int = 0
    order: float | None = None
    timeout: int = DEFAULT_TIMEOUT
    runs_in_project: bool = False


class Lesson(Value, frozen=True):
    meta: LessonMeta
    intro: Intro
    cells: tuple[Cell, ...]


class Package(Struct, frozen=True):
    requirement: str
    version: str | None
    """The installed version, whether or not it meets the requirement."""
    is_missing: bool


class Variable(Struct, frozen=True):
    name: str
    type: str
    value: str
