"""Formats inspection results for a terminal."""

from collections.abc import Sequence

from wcwidth import wcswidth

from citepack.cli.output import describe
from citepack.core.text import one_line, pluralize
from citepack.inspection import formatting
from citepack.inspection.comparison import ModelComparison
from citepack.inspection.evaluation import Evaluation
from citepack.inspection.gate import GateResult
from citepack.inspection.lots import LotEntry
from citepack.inspection.views import LotView, SetView, Verdict

_MAX_ROWS = 30
_MARKS: dict[Verdict, str] = {
    "clean": ".",
    "found": "o",
    "over": "+",
    "under": "-",
    "both": "X",
    "flagged": "*",
    "quiet": "_",
    "failed": "!",
}


def columns(rows: Sequence[Sequence[str]], most: int | None = None) -> list[str]:
    cells = [[one_line(cell) for cell in row] for row in rows[:most]]
    widths = [max(map(wcswidth, column)) for column in zip(*cells, strict=True)]
    lines = [
        "  ".join(
            cell + " " * (width - wcswidth(cell)) for cell, width in zip(row, widths, strict=True)
        )
        for row in cells
    ]
    if left_out := len(rows) - len(cells):
        lines.append(f"... and {left_out:,} more; --json has all.")
    return [*map(str.rstrip, lines)]


def _blocks(*blocks: Sequence[str]) -> str:
    return "\n\n".join("\n".join(map(one_line, block)) for block in blocks if block)


def _table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    return columns([heading, *rows], _MAX_ROWS + 1) if rows else []


def evaluation_text(result: Evaluation) -> str:
    return _blocks(
        [formatting.headline(result)],
        columns(formatting.measures(result)),
        _table(("Label", "TP", "FP", "FN"), formatting.tally_rows(result.labels)),
        _table(("Mistaken id", "TP", "FP", "FN"), formatting.tally_rows(result.mistakes)),
        [formatting.NO_TRUTH] if result.tp is None else [],
        [describe(found) for found in result.diagnostics],
    )


def lot_text(lot: LotView) -> str:
    marks = {(die.column, die.row): _MARKS[die.verdict] for die in lot.dies}
    across, down = (max(place[axis] for place in marks) + 1 for axis in (0, 1))
    wafer = [" ".join(marks.get((x, y), " ") for x in range(across)).rstrip() for y in range(down)]
    present = {die.verdict for die in lot.dies}
    legend = [
        f"{mark} {formatting.VERDICTS[kind]}" for kind, mark in _MARKS.items() if kind in present
    ]
    failures = [(die.id, formatting.errors_text(die.errors)) for die in lot.dies if die.is_failure]
    unanswered = [(die.id, die.error or "") for die in lot.dies if die.predicted is None]
    advice = "Keep the failures with `citepack inspect cases add SET --all-failures`."
    found = (*lot.diagnostics, *(lot.evaluation.diagnostics if lot.evaluation else ()))
    return _blocks(
        [f"{lot.id}: {formatting.lot_headline(lot)}", f"Model: {lot.model.name}"],
        wafer,
        ["   ".join(legend)],
        columns(formatting.measures(lot.evaluation)) if lot.evaluation else [],
        [formatting.NO_TRUTH] if all(die.truth is None for die in lot.dies) else [],
        _table(("Failure", ""), failures),
        _table(("No prediction", ""), unanswered),
        [describe(one) for one in found],
        [advice] if failures else [],
    )


def lots_text(lots: Sequence[LotEntry]) -> str:
    rows = [(lot.id, lot.created_at, formatting.lot_summary(lot)) for lot in lots]
    return "\n".join(columns(rows)) or "No lots. `citepack inspect simulate` makes one."


def set_text(view: SetView) -> str:
    rows = [
        (
            case.id,
            formatting.errors_text(case.errors),
            case.baseline_model.name,
            f"truth reviewed by {case.review.by}" if case.review else "",
        )
        for case in view.cases
    ]
    return _blocks(
        [
            f"{view.name}: {pluralize(len(view.cases), 'case')} at {view.thresholds}",
            f"File: {view.path}",
            f"Fingerprint: {view.fingerprint}",
        ],
        columns([("Case", "Mistakes", "Baseline", ""), *rows]) if rows else [],
        view.notes,
    )


def gate_text(result: GateResult) -> str:
    rows = [
        (
            case.id,
            case.outcome.replace("_", " "),
            formatting.errors_text(case.baseline),
            case.error or formatting.errors_text(case.errors),
        )
        for case in result.cases
    ]
    return _blocks(
        [
            f"Set: {result.set} ({result.fingerprint[:12]}) at {result.thresholds}",
            f"Model: {formatting.model_text(result.model)}",
        ],
        columns([("Case", "Outcome", "Baseline", "Now"), *rows]) if rows else [],
        [result.summary, *(f"- {reason}" for reason in result.reasons)],
        [] if result.freshness == "fresh" else [formatting.OUTDATED[result.freshness]],
        [f"Completion: {formatting.percent(result.completion_rate)}.", *result.notes, result.scope],
        [f"Evidence: {result.evidence}"],
    )


def results_text(results: Sequence[GateResult]) -> str:
    rows = [(one.id, one.created_at, one.set, one.freshness, one.summary) for one in results]
    return "\n".join(columns(rows)) or "No results. `citepack inspect regress` makes one."


def comparison_text(result: ModelComparison) -> str:
    sides = {"A": result.a, "B": result.b}
    return _blocks(
        [f"{name}: {formatting.model_text(side.model)}" for name, side in sides.items()],
        [*filter(None, [formatting.comparison_headline(result)])],
        _table(("", "A", "B"), formatting.side_by_side(result)),
        [f"{name} failed: {side.error}" for name, side in sides.items() if side.error],
        [formatting.agreement(result)] if result.agreeing is not None else [],
        _table(("Id", "A", "B"), formatting.difference_rows(result)),
        [describe(found) for found in formatting.comparison_diagnostics(result)],
        formatting.comparison_notes(result),
    )
