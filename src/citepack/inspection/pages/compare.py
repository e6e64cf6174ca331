"""The "Evaluate and compare" tab: evaluate predictions, or compare two models."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, cast

from msgspec.structs import replace
from nicegui import ui

from citepack.core.errors import CitepackError
from citepack.core.user_settings import Endpoint
from citepack.inspection import formatting
from citepack.inspection.comparison import ModelComparison
from citepack.inspection.evaluation import Evaluation
from citepack.inspection.operations import scoring
from citepack.inspection.pages import components, forms
from citepack.inspection.pages.form_state import FormState
from citepack.inspection.records import InputText, Thresholds
from citepack.studio.components import (
    box,
    button,
    diagnostics,
    error_notice,
    field,
    notice,
    panel,
    table,
    text,
)
from citepack.studio.page import Visit
from citepack.studio.wording import reword

_MODES = {"one": "Evaluate one", "two": "Compare imported", "live": "Compare endpoints"}
_PREDICTIONS = '{"predictions": [{"id": "die-3", "label": "defect", "score": 0.91}]}'
_MAX_ROWS = 200
_MAX_OFFERED_LABELS = 12


class _LastRun(NamedTuple):
    inputs: dict[str, object]
    result: Evaluation | ModelComparison


class _EndpointFields:
    def __init__(self, state: FormState, side: str, port: int) -> None:
        with box("inspection-fields"):
            example = f"http://127.0.0.1:{port}/invocations"
            self._url = field(f"Endpoint {side}", placeholder=example).classes("wide")
            self._token = field(f"Token variable {side}", placeholder="optional")
        for entry in (self._url, self._token):
            state.keep(entry, is_private=True)

    def value(self) -> Endpoint | str:
        url, token = ((entry.value or "").strip() for entry in (self._url, self._token))
        return Endpoint(url, token) if token else url


class _CompareTab:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._common = FormState(visit, "compare", self._mark_outdated)
        self._own = {
            mode: FormState(visit, f"compare/{mode}", self._mark_outdated) for mode in _MODES
        }
        with panel():
            self._mode, only_for = forms.switch(_MODES, "one")
            FormState(visit, "compare/mode", self._show_last).keep(self._mode, "mode")
            self._draw_sources(only_for)
            with box("inspection-fields"):
                self._thresholds = forms.ThresholdFields(self._common, Thresholds())
                self._positive = self._common.keep(field("Positive label", placeholder="defect"))
                button("Run", self._run, kind="primary", icon_name="play_arrow")
            text("citepack's JSON or COCO's; for classification also CSV.", "muted small")
            self._progress = box("stack")
        with box("stack") as self._outdated:
            notice("The inputs have changed since this result. Run it again.", "warn")
        self._results = box("stack")
        self._show_last()
        advice = "Choose the positive label. Every file is scored against that one."
        reword("no_positive", advice, control=self._offer_labels)

    def _draw_sources(self, only_for: Callable[[str], ui.element]) -> None:
        one, two, live = self._own.values()
        with only_for("live"), box("grid"):
            self._endpoints = (_EndpointFields(live, "A", 5001), _EndpointFields(live, "B", 5002))
        with box("inspection-sources"):
            with only_for("one"):
                self._only = forms.TextOrFile(one, "Predictions", _PREDICTIONS)
            with only_for("two"):
                self._sides = [forms.TextOrFile(two, f"Model {s}", _PREDICTIONS) for s in "AB"]
            with only_for("live"):
                example = '{"dataframe_records": [{"id": "die-3", "image": "…"}]}'
                self._payload = forms.TextOrFile(live, "Payload", example)
            example = 'Optional: [{"id": "die-3", "label": "ok"}]'
            self._truth = forms.TextOrFile(self._common, "Truth", example)

    def _offer_labels(self, error: CitepackError) -> None:
        async def run_with(label: str) -> None:
            self._positive.value = label
            await self._run()

        for label in cast(list[str], error.metadata["labels"])[:_MAX_OFFERED_LABELS]:
            button(f"Use “{label}”", partial(run_with, label))

    @property
    def _inputs(self) -> dict[str, object]:
        return self._common.values | self._own[self._mode.value].values

    @property
    def _last(self) -> _LastRun | None:
        return self._own[self._mode.value].memory.get("last run")

    def _show_last(self) -> None:
        with self._results.clear():
            match self._last:
                case (_, Evaluation() as result):
                    _draw_evaluation(result)
                case (_, ModelComparison() as result):
                    _draw_comparison(result)
        self._mark_outdated()

    def _mark_outdated(self) -> None:
        self._outdated.set_visibility(self._last is not None and self._last.inputs != self._inputs)

    async def _run(self) -> None:
        memory, inputs = self._own[self._mode.value].memory, self._inputs
        try:
            if result := await self._score():
                memory["last run"] = _LastRun(inputs, result)
        except CitepackError as error:
            self._outdated.set_visibility(False)
            with self._results.clear():
                error_notice(error)
        else:
            self._show_last()

    async def _score(self) -> Evaluation | ModelComparison | None:
        judging = (self._truth.optional(), self._thresholds.value(), self._positive.value)
        if self._mode.value == "one":
            request = scoring.EvaluateRequest(self._only.required(), *judging)
            return await self._visit.run(scoring.evaluate, request)
        if self._mode.value == "two":
            a, b = (side.required() for side in self._sides)
            imported = scoring.CompareImported(a, b, *judging)
            return await self._visit.run(scoring.compare_imported, imported)
        return await self._call(*judging)

    async def _call(
        self, truth: InputText | None, thresholds: Thresholds, positive: str | None
    ) -> ModelComparison | None:
        a, b = (side.value() for side in self._endpoints)
        payload = self._payload.required()
        request = scoring.CompareEndpoints(a, b, payload, truth, thresholds, positive)
        preview = await self._visit.run(scoring.preview_comparison, request)
        if not await forms.agreed(preview, "Send the payload to both models?"):
            return None
        with forms.watched(self._progress) as watch:
            request = replace(request, confirmed="studio", watch=watch)
            return await self._visit.run(scoring.compare_endpoints, request, cancel=watch.stop)


async def draw(visit: Visit) -> None:
    _CompareTab(visit)


def _rows(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    if rows:
        with box("stack tight"):
            table(headings, rows[:_MAX_ROWS])
            if len(rows) > _MAX_ROWS:
                text(f"{len(rows) - _MAX_ROWS:,} more are in the download.", "muted small")


def _draw_evaluation(result: Evaluation) -> None:
    with panel("Evaluation", formatting.headline(result)) as actions:
        with actions:
            forms.download_button("Download", result, "evaluation.json")
        components.evaluation_figures(result)
        if result.tp is None:
            notice(formatting.NO_TRUTH)
        diagnostics(result.diagnostics)
        with box("grid inspection-tables"):
            _rows(("Label", "TP", "FP", "FN"), formatting.tally_rows(result.labels))
            _rows(("Mistaken id", "TP", "FP", "FN"), formatting.tally_rows(result.mistakes))


def _draw_comparison(result: ModelComparison) -> None:
    with panel("Comparison", formatting.comparison_headline(result)) as actions:
        with actions:
            forms.download_button("Download", result, "comparison.json")
        sides = {"A": result.a, "B": result.b}
        with box("cluster"):
            for name, side in sides.items():
                text(name, "strong")
                components.model_badge(side.model)
        if result.agreeing is not None:
            text(formatting.agreement(result))
        for name, side in sides.items():
            if side.error:
                notice(f"{name} failed. {side.error}", "bad")
        diagnostics(formatting.comparison_diagnostics(result))
        with box("grid inspection-tables"):
            _rows(("Measure", "A", "B"), formatting.side_by_side(result))
            _rows(("Where they differ", "A", "B"), formatting.difference_rows(result))
        text(" ".join(formatting.comparison_notes(result)), "muted small")
