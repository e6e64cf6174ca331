"""Formats the text and figures that the terminal and the studio both show."""

from collections.abc import Sequence

from msgspec.structs import replace

from citepack.core.errors import Diagnostic
from citepack.core.text import pluralize
from citepack.core.types import Freshness
from citepack.inspection.comparison import ModelComparison
from citepack.inspection.evaluation import Evaluation, Tally
from citepack.inspection.gate import Errors
from citepack.inspection.lots import LotEntry
from citepack.inspection.models import ModelInfo
from citepack.inspection.records import Defect, ImageRecord
from citepack.inspection.views import LotView, Verdict

NO_TRUTH = "There is no truth, so accuracy, false positives and false negatives aren't shown."
OUTDATED: dict[Freshness, str] = {
    "stale": "This result is stale: the set has changed since. Run the gate again.",
    "unknown": "The set can't be opened any more, so this result may be stale.",
}
VERDICTS: dict[Verdict, str] = {
    "clean": "clean",
    "found": "rightly flagged",
    "over": "over-detected",
    "under": "under-detected",
    "both": "over and under",
    "flagged": "flagged, no truth",
    "quiet": "not flagged, no truth",
    "failed": "no prediction",
}
_MAX_OBJECTS = 3


def percent(share: float | None) -> str:
    """Format a share as a percentage, never rounding up to 100%."""
    if share is None:
        return "n/a"
    return f"{share if share == 1 else min(share, 0.999):.1%}".replace(".0%", "%")


def errors_text(errors: Errors | None) -> str:
    if errors is None:
        return ""
    parts = [f"{count} {name}" for count, name in ((errors.fp, "FP"), (errors.fn, "FN")) if count]
    return ", ".join(parts) or "none"


def model_text(model: ModelInfo) -> str:
    named = model.destination not in (None, model.name)
    return f"{model.name} at {model.destination}" if named else model.name


def box_text(defect: Defect) -> str:
    return f"[{', '.join(f'{round(part, 1):g}' for part in defect.box)}]"


def headline(result: Evaluation) -> str:
    return f"{result.task.capitalize()} of {pluralize(result.ids, 'id')} at {_criteria(result)}"


def comparison_headline(result: ModelComparison) -> str:
    """Say what both sides were judged by. It is empty when neither answered."""
    judged = result.a.evaluation or result.b.evaluation
    return f"{judged.task.capitalize()} at {_criteria(judged)}" if judged else ""


def _criteria(result: Evaluation) -> str:
    if result.task == "detection":
        return str(result.thresholds)
    positive = f"; positive label {result.positive!r}" if result.positive else ""
    return f"score ≥ {result.thresholds.score:g}{positive}"


def lot_summary(lot: LotEntry) -> str:
    origin = "own images" if lot.seed is None else f"seed {lot.seed}"
    dies = pluralize(lot.dies, "die")
    size = dies if lot.completed == lot.dies else f"{lot.completed} of {dies}"
    return f"{lot.model.name}, {origin}, {size}{', cancelled' if lot.cancelled else ''}"


def lot_headline(lot: LotView) -> str:
    origin = "of your own" if lot.seed is None else f"of a synthetic wafer, seed {lot.seed},"
    return f"{pluralize(len(lot.dies), 'die')} {origin} at {lot.thresholds}"


def measures(result: Evaluation) -> list[tuple[str, str]]:
    if result.tp is None:
        return [(f"Predicted {label}", f"{count:,}") for label, count in result.predicted.items()]
    counts = {"True positives": result.tp, "False positives": result.fp}
    counts |= {"False negatives": result.fn, "True negatives": result.tn}
    shares = {"Precision": result.precision, "Recall": result.recall, "F1": result.f1}
    if result.task == "classification":
        shares["Accuracy"] = result.accuracy
    return [
        *((name, f"{count:,}") for name, count in counts.items() if count is not None),
        *((name, percent(share)) for name, share in shares.items()),
    ]


def tally_rows(tallies: Sequence[Tally]) -> list[tuple[str, str, str, str]]:
    return [(one.name, f"{one.tp:,}", f"{one.fp:,}", f"{one.fn:,}") for one in tallies]


def side_by_side(result: ModelComparison) -> list[tuple[str, str, str]]:
    """Return a row for each measure of A and B. The time appears only if it was measured."""
    figures: list[dict[str, str]] = []
    for side in (result.a, result.b):
        figures.append(dict(measures(side.evaluation)) if side.evaluation else {})
        if side.seconds is not None:
            figures[-1]["Time"] = f"{side.seconds * 1000:,.0f} ms"
    a, b = figures
    blank_a, blank_b = ("0" if side.evaluation else "failed" for side in (result.a, result.b))
    return [(name, a.get(name, blank_a), b.get(name, blank_b)) for name in a | b]


def agreement(result: ModelComparison) -> str:
    total = (result.agreeing or 0) + len(result.differences)
    return f"A and B agree on {result.agreeing:,} of {pluralize(total, 'id')}."


def difference_rows(result: ModelComparison) -> list[tuple[str, str, str]]:
    return [(one.id, _record_text(one.a), _record_text(one.b)) for one in result.differences]


def _record_text(record: ImageRecord | None) -> str:
    if record is None:
        return "no prediction"
    if record.objects is None:
        return f"{record.label}" + ("" if record.score is None else f" {record.score:g}")
    named = [f"{one.label} {one.score:.2f} {box_text(one)}" for one in record.objects]
    if len(named) > _MAX_OBJECTS:
        named[_MAX_OBJECTS:] = [f"{len(named) - _MAX_OBJECTS} more"]
    return "; ".join(named) or "nothing"


def comparison_diagnostics(result: ModelComparison) -> list[Diagnostic]:
    own = [
        replace(found, path=name)
        for name, side in (("A", result.a), ("B", result.b))
        for found in (side.evaluation.diagnostics if side.evaluation else ())
    ]
    return [*result.diagnostics, *own]


def comparison_notes(result: ModelComparison) -> list[str]:
    unjudged = any(side.evaluation and side.evaluation.tp is None for side in (result.a, result.b))
    return [NO_TRUTH, result.note] if unjudged else [result.note]
