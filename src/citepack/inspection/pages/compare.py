"""The "Evaluate and compare" tab: evaluate predictions, or compare two models."""

from collections.abc import Sequence

from msgspec.structs import replace

from citepack.core.user_settings import Endpoint
from citepack.inspection import formatting
from citepack.inspection.comparison import ModelComparison
from citepack.inspection.evaluation import Evaluation
from citepack.inspection.operations import scoring
from citepack.inspection.pages import components, forms
from citepack.inspection.records import InputText, Thresholds
from citepack.studio.components import box, button, diagnostics, field, notice, panel, table, text
from citepack.studio.dialogs import filling
from citepack.studio.page import Visit

_MODES = {"one": "Evaluate one", "two": "Compare imported", "live": "Compare endpoints"}
_PREDICTIONS = '{"predictions": [{"id": "die-3", "label": "defect", "score": 0.91}]}'
_MAX_ROWS = 200


class _EndpointFields:
    def __init__(self, side: str, port: int) -> None:
        with box("inspection-fields"):
            example = f"http://127.0.0.1:{port}/invocations"
            self._url = field(f"Endpoint {side}", placeholder=example).classes("wide")
            self._token = field(f"Token variable {side}", placeholder="optional")

    def value(self) -> Endpoint | str:
        url, token = ((entry.value or "").strip() for entry in (self._url, self._token))
        return Endpoint(url, token) if token else url


class _CompareTab:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        with panel():
            self._mode, only_for = forms.switch(_MODES, "one")
            with only_for("live"), box("grid"):
                self._endpoints = (_EndpointFields("A", 5001), _EndpointFields("B", 5002))
            with box("inspection-sources"):
                with only_for("one"):
                    self._only = forms.TextOrFile("Predictions", _PREDICTIONS)
                with only_for("two"):
                    self._sides = [forms.TextOrFile(f"Model {side}", _PREDICTIONS) for side in "AB"]
                with only_for("live"):
                    example = '{"dataframe_records": [{"id": "die-3", "image": "…"}]}'
                    self._payload = forms.TextOrFile("Payload", example)
                self._truth = forms.TextOrFile(
                    "Truth", 'Optional: [{"id": "die-3", "label": "ok"}]'
                )
            with box("inspection-fields"):
                self._thresholds = forms.ThresholdFields(Thresholds())
                self._positive = field("Positive label", placeholder="defect")
                button("Run", self._run, kind="primary", icon_name="play_arrow")
            text("citepack's JSON or COCO's; for classification also CSV.", "muted small")
            self._progress = box("stack")
        self._results = box("stack")
        self._mode.on_value_change(self._results.clear)

    async def _run(self) -> None:
        async with filling(self._results):
            judging = (self._truth.optional(), self._thresholds.value(), self._positive.value)
            if self._mode.value == "one":
                request = scoring.EvaluateRequest(self._only.required(), *judging)
                _draw_evaluation(await self._visit.run(scoring.evaluate, request))
            elif self._mode.value == "two":
                a, b = (side.required() for side in self._sides)
                imported = scoring.CompareImported(a, b, *judging)
                _draw_comparison(await self._visit.run(scoring.compare_imported, imported))
            else:
                await self._call(*judging)

    async def _call(
        self, truth: InputText | None, thresholds: Thresholds, positive: str | None
    ) -> None:
        a, b = (side.value() for side in self._endpoints)
        payload = self._payload.required()
        request = scoring.CompareEndpoints(a, b, payload, truth, thresholds, positive)
        preview = await self._visit.run(scoring.preview_comparison, request)
        if await forms.agreed(preview, "Send the payload to both models?"):
            with forms.watched(self._progress) as watch:
                request = replace(request, confirmed="studio", watch=watch)
                result = await self._visit.run(
                    scoring.compare_endpoints, request, cancel=watch.stop
                )
            _draw_comparison(result)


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
    with panel(
        "Comparison", "" if result.agreeing is None else formatting.agreement(result)
    ) as actions:
        with actions:
            forms.download_button("Download", result, "comparison.json")
        sides = {"A": result.a, "B": result.b}
        with box("cluster"):
            for name, side in sides.items():
                text(name, "strong")
                components.model_badge(side.model)
        for name, side in sides.items():
            if side.error:
                notice(f"{name} failed. {side.error}", "bad")
        diagnostics(formatting.comparison_diagnostics(result))
        with box("grid inspection-tables"):
            _rows(("Measure", "A", "B"), formatting.side_by_side(result))
            _rows(("Where they differ", "A", "B"), formatting.difference_rows(result))
        text(" ".join(formatting.comparison_notes(result)), "muted small")
