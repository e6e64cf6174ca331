"""One result of the gate, with each case before and after."""

from nicegui import ui

from citepack.inspection import formatting
from citepack.inspection.gate import CaseResult, GateResult, Outcome
from citepack.inspection.pages import components
from citepack.inspection.sets import RegressionSet
from citepack.inspection.versioned_json import encode_stored
from citepack.studio.components import Tone, badge, box, button, figure, moment, notice, panel, text

_WORST_FIRST: dict[Outcome, Tone] = {
    "failed": "bad",
    "cancelled": "warn",
    "not_run": "neutral",
    "worse": "bad",
    "remaining": "warn",
    "fixed": "good",
}


def draw_result(result: GateResult, saved: RegressionSet) -> None:
    def download() -> None:
        ui.download.content(encode_stored(result), f"{result.id}.json", "application/json")

    with panel("Verdict", result.id) as actions:
        with actions:
            moment(result.created_at)
            components.model_badge(result.model)
            button("Download the evidence", download, icon_name="download")
        same_set = result.fingerprint == saved.fingerprint
        if not same_set:
            notice("This result is stale: the set has changed since. Run the gate again.", "warn")
        passed: Tone = "good" if same_set else "neutral"
        with notice(result.summary, passed if result.passed else "bad"):
            for reason in result.reasons:
                text(reason, "muted")
        with box("figures"):
            complete = result.completed == result.total
            figure(
                formatting.percent(result.completion_rate), "Completed", _if(not complete, "bad")
            )
            figure(str(result.fixed), "Errors fixed", _if(result.fixed > 0, "good"))
            figure(str(result.remaining), "Remaining", _if(result.remaining > 0, "warn"))
            figure(str(result.worse), "Worse", _if(result.worse > 0, "bad"))
            figure(f"{result.baseline.fp} → {result.errors.fp}", f"FP, {result.allowed.fp} allowed")
            figure(f"{result.baseline.fn} → {result.errors.fn}", f"FN, {result.allowed.fn} allowed")
        text(" ".join([*result.notes, result.scope]), "muted small")
        with box("inspection-cards pairs"):
            for case in sorted(result.cases, key=lambda one: [*_WORST_FIRST].index(one.outcome)):
                _card(case, saved if same_set else None)
        if same_set and result.completed:
            components.marks_legend()


def _if(condition: bool, tone: Tone) -> Tone:
    return tone if condition else "neutral"


def _card(result: CaseResult, saved: RegressionSet | None) -> None:
    with box("inspection-card"):
        with box("spread"):
            text(result.id, "small")
            badge(result.outcome.replace("_", " "), _WORST_FIRST[result.outcome])
        if result.error:
            text(result.error, "muted small")
            return
        case = saved.case(result.id) if saved else None
        with box("before-after"):
            for side, errors in (("Baseline", result.baseline), ("Now", result.errors)):
                with box("stack tight"):
                    if saved and case:
                        said = case.baseline if side == "Baseline" else result.predicted
                        marked = components.marks(case.truth, said, saved.thresholds)
                        components.die_image(case.png, case.id, marked)
                    text(f"{side}: {formatting.errors_text(errors)}", "muted small")
