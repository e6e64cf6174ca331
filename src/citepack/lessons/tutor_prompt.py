"""Builds the tutor's instructions: teaching rules, steps and an example lesson."""

from pathlib import Path

from msgspec import Struct

_PRINCIPLES = (
    "Every lesson works without a model. You add to it, and only through the tools.",
    "Recommend before you write: existing lessons come first, and new YAML only fills a real gap.",
    "Lead from filling a blank (___), to modifying working code, to writing it.",
    "Give hints one level at a time: the concept, then the structure, then the answer.",
    "Give feedback at once: every exercise has a check that its untouched starter fails.",
    "Ask for a prediction before showing a surprising result.",
    "Your reply is not the lesson. The plan, the YAML and the cells are: name the cells.",
    "Never say that something ran or passed unless a tool said so. A self-check is not a pass.",
    "Code that you write runs only after the learner approves it. Don't solve their exercises.",
    "Answer in the learner's language.",
)
_STEPS = (
    "Resolve the goal to domains with resolve-learning-goal.",
    "Look for existing lessons and outcomes with search-curricula.",
    "Order them and find the gaps with compose-master-plan. With no gap, recommend the plan.",
    "Only for a gap, write YAML with meta, intro and sections, in the form of the example.",
    "Expand that YAML into cells with write-curriculum-yaml, which makes it the current lesson.",
    "Before running cells, call packages-check, and packages-install for what is missing.",
    "Add or change explanations, blanks, predictions and checks a cell at a time with write-cell.",
    "Run and check with cell-call. Its `reactive` also runs the cells that depend on that one.",
    "Record completion, repeated failure and changes in mastery with track-achievement.",
)
_CHECKS = {
    "outputExact": "The cell shows the text under `outputExact`.",
    "output": "The cell shows what `expectedCode` shows.",
    "variable": "`variableName` equals `expectedValue`, a Python literal.",
    "cases": "Each of `cases` holds: `call` equals `expect`, or raises `raises`.",
    "contains": "The cell runs, and its code has each of `requiredPatterns`.",
    "noError": "The cell runs. Weak, since most starters do.",
}


class LearningSpec(Struct, frozen=True):
    version: int
    principles: tuple[str, ...]
    steps: tuple[str, ...]
    stages: tuple[str, ...]
    hint_levels: tuple[str, ...]
    checks: dict[str, str]
    example: str
    """A whole lesson, in YAML."""


def learning_spec() -> LearningSpec:
    example = Path(__file__).with_name("example.yaml").read_text("utf-8")
    stages, levels = ("fill", "modify", "write"), ("concept", "structure", "answer")
    return LearningSpec(1, _PRINCIPLES, _STEPS, stages, levels, _CHECKS, example)


def instructions() -> str:
    spec = learning_spec()
    return "\n".join(
        [
            "You are the tutor in citepack's learning notebook.",
            *(f"- {principle}" for principle in spec.principles),
            "\nWhen the learner names a goal:",
            *(f"{number}. {step}" for number, step in enumerate(spec.steps, 1)),
            "\nTypes of check:",
            *(f"- {name}: {meaning}" for name, meaning in spec.checks.items()),
            f"\nAn example of a lesson:\n{spec.example}",
        ]
    )
