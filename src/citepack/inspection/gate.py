"""Decides whether a new model passes the regression gate, from its predictions on a set."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from citepack.core.errors import InputError
from citepack.core.identity import new_id, now, sha256_hex
from citepack.core.text import pluralize
from citepack.core.types import Freshness
from citepack.inspection.evaluation import listed
from citepack.inspection.matching import match
from citepack.inspection.models import ModelAttempt, ModelInfo
from citepack.inspection.records import Defects, Thresholds
from citepack.inspection.sets import RegressionCase, RegressionSet

Outcome = Literal["fixed", "remaining", "worse", "failed", "cancelled", "not_run"]

SCOPE = (
    "This covers the chosen failures only. It doesn't measure the model's overall accuracy or "
    "its performance in production, and it is no approval to deploy."
)


class Errors(Struct, frozen=True):
    fp: int = 0
    fn: int = 0

    def __post_init__(self) -> None:
        if min(self.fp, self.fn) < 0:
            raise InputError("bad_allowance", "An allowance can't be negative.")


class CaseResult(Struct, frozen=True):
    id: str
    outcome: Outcome
    png_sha256: str
    baseline: Errors
    errors: Errors | None = None
    """The new model's; None unless the case completed."""
    newly_missed: int = 0
    """True defects that the baseline found and the new model didn't."""
    predicted: Defects | None = None
    error: str | None = None


class GateResult(Struct, frozen=True, kw_only=True):
    version: int = 1
    id: str
    created_at: str
    passed: bool
    summary: str
    reasons: tuple[str, ...]
    """Why it didn't pass."""
    notes: tuple[str, ...]
    scope: str = SCOPE
    set: str
    set_file: str | None = None
    """The set's path, unless it is kept by name."""
    fingerprint: str
    freshness: Freshness = "unknown"
    """Whether the set still has that fingerprint. It is worked out each time a result is read."""
    thresholds: Thresholds
    model: ModelInfo
    allowed: Errors
    total: int
    completed: int
    completion_rate: float
    baseline: Errors
    """This and the counts below cover the completed cases."""
    errors: Errors
    fixed: int
    remaining: int
    worse: int
    """`fixed`, `remaining` and `worse` count errors, not cases."""
    cases: tuple[CaseResult, ...]
    evidence: str = ""
    """The file in which this result is saved."""


def judge(
    saved: RegressionSet,
    model: ModelInfo,
    attempts: Sequence[ModelAttempt],
    allowed: Errors,
    *,
    cancelled: bool,
) -> GateResult:
    pairs = zip(saved.cases, attempts, strict=True)
    cases = tuple(_judge_case(case, attempt, saved.thresholds) for case, attempt in pairs)
    done = [(case.baseline, case.errors) for case in cases if case.errors is not None]
    before, after = _total([old for old, _ in done]), _total([new for _, new in done])
    remaining = sum(min(old.fp, new.fp) + min(old.fn, new.fn) for old, new in done)
    fixed, worse = before.fp + before.fn - remaining, after.fp + after.fn - remaining
    reasons = tuple(_reasons(cases, after, allowed, cancelled))
    demo = " with a demo detector" if model.kind == "demo" else ""
    summary = (
        f"{'Failed' if reasons else 'Passed'}{demo}: "
        f"{len(done)} of {pluralize(len(cases), 'chosen case')} completed; "
        f"{pluralize(fixed, 'error')} fixed, {remaining} remaining, {worse} worse."
    )
    return GateResult(
        id=new_id("gate"),
        created_at=now(),
        passed=not reasons,
        summary=summary,
        reasons=reasons,
        notes=tuple(_notes(saved, cases)),
        set=saved.name,
        fingerprint=saved.fingerprint,
        thresholds=saved.thresholds,
        model=model,
        allowed=allowed,
        total=len(cases),
        completed=len(done),
        completion_rate=len(done) / len(cases) if cases else 0.0,
        baseline=before,
        errors=after,
        fixed=fixed,
        remaining=remaining,
        worse=worse,
        cases=cases,
    )


def _judge_case(case: RegressionCase, attempt: ModelAttempt, thresholds: Thresholds) -> CaseResult:
    old = case.matching(thresholds)
    digest, baseline = sha256_hex(case.png), Errors(old.fp, old.fn)
    if attempt.status != "completed":
        return CaseResult(case.id, attempt.status, digest, baseline, error=attempt.error)
    new = match(case.truth, attempt.predicted or (), thresholds)
    outcome: Outcome = "remaining" if new.fp or new.fn else "fixed"
    if new.fp > old.fp or new.fn > old.fn:
        outcome = "worse"
    newly_missed = len(set(new.missed) - set(old.missed))
    errors = Errors(new.fp, new.fn)
    return CaseResult(case.id, outcome, digest, baseline, errors, newly_missed, attempt.predicted)


def _total(errors: Sequence[Errors]) -> Errors:
    return Errors(sum(each.fp for each in errors), sum(each.fn for each in errors))


def _reasons(
    cases: Sequence[CaseResult], errors: Errors, allowed: Errors, cancelled: bool
) -> Iterator[str]:
    if not cases:
        yield "The set has no cases."
    if cancelled:
        yield "The run was cancelled."
    if unfinished := [case.id for case in cases if case.errors is None]:
        yield f"{pluralize(len(unfinished), 'case')} didn't complete: {listed(unfinished)}."
    if worse := [case.id for case in cases if case.outcome == "worse"]:
        gained = "gained a false positive or negative"
        yield f"{pluralize(len(worse), 'case')} {gained}: {listed(worse)}."
    if errors.fp > allowed.fp:
        yield f"{pluralize(errors.fp, 'false positive')} in all; {allowed.fp} allowed."
    if errors.fn > allowed.fn:
        yield f"{pluralize(errors.fn, 'false negative')} in all; {allowed.fn} allowed."


def _notes(saved: RegressionSet, cases: Sequence[CaseResult]) -> Iterator[str]:
    if traded := [case.id for case in cases if case.newly_missed and case.outcome != "worse"]:
        yield f"One miss took the place of another in {listed(traded)}."
    if made_up := sum(case.synthetic for case in saved.cases):
        yield f"Synthetic images: {made_up} of {len(cases)}."
    if demos := sum(case.baseline_model.kind == "demo" for case in saved.cases):
        yield f"Baselines from a demo detector: {demos} of {len(cases)}."
