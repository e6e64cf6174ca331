"""The records of a recipe's run and of each attempt at a step."""

from typing import Literal

from msgspec import Struct

from citepack.changes.records import Approval
from citepack.store.tables import Record, Table
from citepack.workshop.conditions import Check
from citepack.workshop.evaluators import EvaluatorVerdict
from citepack.workshop.recipes import TITLES, Block, Recipe, kind_of

MAX_RUNS = 100

Outcome = Literal["finished", "passed", "failed", "error", "rejected"]
"""Only a verify block has `passed` or `failed`. `finished` says nothing of quality."""
State = Literal["waiting", "blocked", "finished", "rejected"]


class Attempt(Struct, frozen=True, kw_only=True):
    outcome: Outcome
    summary: str
    step: int = 0
    """The block's number, from 1."""
    approval: Approval | None = None
    """Given for this attempt, and for no other."""
    output: str = ""
    task: str | None = None
    proposal: str | None = None
    check: Check | None = None
    gate: str | None = None
    """The id of the inspection gate's result."""
    notes: list[str] = []
    """What the task reported on the way, such as a file that was cut to fit the prompt."""
    verdicts: list[EvaluatorVerdict] = []

    @property
    def succeeded(self) -> bool:
        """Whether the next step may follow."""
        evaluated = all(verdict.status == "passed" for verdict in self.verdicts)
        return self.outcome in ("finished", "passed") and evaluated


class Run(Record, frozen=True):
    name: str
    recipe: Recipe
    """As it was at the start: editing the file doesn't change a run."""
    state: State = "waiting"
    step: int = 1
    """The number of the next step, or of the one that failed."""
    attempts: tuple[Attempt, ...] = ()

    @property
    def block(self) -> Block:
        return self.recipe.blocks[self.step - 1]

    @property
    def has_ended(self) -> bool:
        return self.state in ("finished", "rejected")

    def title(self, step: int) -> str:
        blocks = self.recipe.blocks
        return f"Step {step} of {len(blocks)}: {TITLES[kind_of(blocks[step - 1])]}"

    def latest(self, step: int) -> Attempt | None:
        return next((one for one in reversed(self.attempts) if one.step == step), None)

    def after(self, attempt: Attempt) -> "Run":
        step = self.step + 1 if attempt.succeeded else self.step
        state: State = "rejected" if attempt.outcome == "rejected" else "blocked"
        if attempt.succeeded:
            state = "finished" if step > len(self.recipe.blocks) else "waiting"
        attempts = (*self.attempts, attempt)
        return Run(self.id, self.created_at, self.name, self.recipe, state, step, attempts)


RUNS = Table("recipe_runs", Run, "citepack recipe runs")
