"""Summarizes lots and sets for display: counts and boxes, without the images."""

from typing import Literal

from msgspec import Struct

from citepack.core.errors import Diagnostic
from citepack.core.identity import sha256_hex
from citepack.inspection.evaluation import Evaluation, evaluate
from citepack.inspection.gate import Errors
from citepack.inspection.lots import Die, Lot
from citepack.inspection.models import ModelInfo
from citepack.inspection.records import Defects, ImageRecord, ImageRecords, Thresholds
from citepack.inspection.sets import RegressionCase, RegressionSet, TruthReview

Verdict = Literal["clean", "found", "over", "under", "both", "flagged", "quiet", "failed"]
"""`over` and `under` are over- and under-detection; `flagged` and `quiet` dies have no truth."""


class DieView(Struct, frozen=True):
    id: str
    column: int
    row: int
    verdict: Verdict
    errors: Errors | None
    truth: Defects | None
    predicted: Defects | None
    error: str | None

    @property
    def is_failure(self) -> bool:
        return self.verdict in ("over", "under", "both")


class LotView(Struct, frozen=True):
    id: str
    created_at: str
    seed: int | None
    model: ModelInfo
    thresholds: Thresholds
    completed: int
    evaluation: Evaluation | None
    """Over the dies that have both truth and a prediction; None when there is no such die."""
    dies: tuple[DieView, ...]
    diagnostics: tuple[Diagnostic, ...]


class CaseView(Struct, frozen=True):
    id: str
    png_sha256: str
    truth: Defects
    baseline: Defects
    errors: Errors
    baseline_model: ModelInfo
    review: TruthReview | None


class SetView(Struct, frozen=True):
    name: str
    path: str
    fingerprint: str
    thresholds: Thresholds
    png_bytes: int
    cases: tuple[CaseView, ...]
    notes: tuple[str, ...] = ()


def lot_view(lot: Lot) -> LotView:
    judged = [die for die in lot.dies if die.truth is not None and die.predicted is not None]
    truth = {die.id: ImageRecord(die.id, objects=die.truth) for die in judged}
    output = {die.id: ImageRecord(die.id, objects=die.predicted) for die in judged}
    records = ImageRecords("truth", "detection", truth), ImageRecords("model", "detection", output)
    return LotView(
        lot.id,
        lot.created_at,
        lot.seed,
        lot.model,
        lot.thresholds,
        sum(die.predicted is not None for die in lot.dies),
        evaluate(*records, lot.thresholds) if judged else None,
        tuple(_die_view(die, lot.thresholds) for die in lot.dies),
        lot.diagnostics,
    )


def _die_view(die: Die, thresholds: Thresholds) -> DieView:
    verdict: Verdict
    matching = die.matching(thresholds)
    if die.predicted is None:
        verdict = "failed"
    elif matching is None:
        verdict = "flagged" if any(thresholds.admits(d.score) for d in die.predicted) else "quiet"
    elif matching.fp:
        verdict = "both" if matching.fn else "over"
    else:
        verdict = "under" if matching.fn else "found" if matching.pairs else "clean"
    errors = Errors(matching.fp, matching.fn) if matching else None
    return DieView(
        die.id, die.column, die.row, verdict, errors, die.truth, die.predicted, die.error
    )


def set_view(saved: RegressionSet, path: str, notes: tuple[str, ...] = ()) -> SetView:
    cases = tuple(_case_view(case, saved.thresholds) for case in saved.cases)
    return SetView(
        saved.name, path, saved.fingerprint, saved.thresholds, saved.png_bytes, cases, notes
    )


def _case_view(case: RegressionCase, thresholds: Thresholds) -> CaseView:
    matching = case.matching(thresholds)
    errors, digest = Errors(matching.fp, matching.fn), sha256_hex(case.png)
    return CaseView(
        case.id, digest, case.truth, case.baseline, errors, case.baseline_model, case.review
    )
