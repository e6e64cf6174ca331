"""The "Lot" tab: choose a lot and a model, and run the model on it."""

from datetime import datetime

from msgspec.structs import replace
from nicegui import ui

from citepack.core.text import pluralize
from citepack.inspection import formatting, limits
from citepack.inspection.lots import Lot, LotEntry
from citepack.inspection.operations import lots
from citepack.inspection.operations.lots import InspectLot, ListLots, LotRequest
from citepack.inspection.pages import forms
from citepack.inspection.pages.form_state import FormState
from citepack.inspection.pages.wafer import WaferView
from citepack.inspection.views import LotView
from citepack.studio.components import address, box, button, empty_state, notice, panel
from citepack.studio.dialogs import filling
from citepack.studio.page import Visit


class _LotForm:
    def __init__(self, state: FormState, shown: Lot | None) -> None:
        start = InspectLot()
        if shown:
            seed = start.seed if shown.seed is None else shown.seed
            start = replace(start, seed=seed, thresholds=shown.thresholds)
        origins = {"synthetic": "Synthetic wafer", "own": "My images"}
        origin = "own" if shown and shown.seed is None else "synthetic"
        self._origin, only_for = forms.switch(origins, origin)
        state.keep(self._origin, "origin")
        with only_for("own"), box("cluster"):
            limit = limits.MAX_LOT_PNG_BYTES
            self._images = forms.Attachment(state, "PNG files", ".png", limit, multiple=True)
            self._truth = forms.text_attachment(state, "Truth, if known")
            self._predictions = forms.text_attachment(state, "Predictions, in place of a model")
        with box("inspection-fields") as self.row:
            with only_for("synthetic"):
                self._seed = forms.Number(state, "Seed", start.seed)
                self._across = forms.Number(state, "Dies across", start.across)
                self._rate = forms.Number(state, "Defect rate", start.defect_rate, 0.05)
            self._model = forms.ModelFields(state, "Model", "demo")
            self._thresholds = forms.ThresholdFields(state, start.thresholds)

    def request(self) -> InspectLot:
        model, thresholds = self._model.value(), self._thresholds.value()
        if self._origin.value == "synthetic":
            wafer = (self._seed.whole(), self._across.whole(), self._rate.fraction())
            return InspectLot(model, thresholds, *wafer)
        truth, predictions = self._truth.source(), self._predictions.source()
        return InspectLot(
            model, thresholds, images=self._images.files, truth=truth, predictions=predictions
        )


async def draw(visit: Visit) -> None:
    await _LotTab(visit).draw()


class _LotTab:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._state = visit, FormState(visit, "lot")
        self._shown: str | None = None
        self._controls = box("stack")
        with box("inspection-fields"):
            self._chooser = forms.Chooser("Kept lots", self._show)
        self._results = box("stack")

    async def draw(self) -> None:
        shown = await self._show(self._visit.query.get("lot"))
        with self._controls, panel():
            self._form = _LotForm(self._state, shown)
            with self._form.row:
                button("Inspect the lot", self._run, kind="primary", icon_name="play_arrow")
            self._progress = box("stack")

    async def _run(self) -> None:
        request = self._form.request()
        preview = await self._visit.run(lots.preview_lot, request)
        if not await forms.agreed(preview, "Send the lot to this model?"):
            return
        with forms.watched(self._progress.clear()) as watch:
            request = replace(request, confirmed="studio", watch=watch)
            done = await self._visit.run(lots.inspect_lot, request, cancel=watch.stop)
        if self._results.is_deleted:
            return
        kept = await self._kept()
        if self._shown in kept and not kept[done.id].is_finished:
            self._report_unfinished(done)
            self._offer(kept, self._shown)
        else:
            await self._show(done.id)

    def _report_unfinished(self, done: LotView) -> None:
        async def show() -> None:
            self._progress.clear()
            await self._show(done.id)

        reached = f"{done.completed} of {pluralize(len(done.dies), 'die')}"
        words = f"The run ended after {reached}, so the earlier lot is still shown."
        cause = next(die.error for die in done.dies if die.error)
        with self._progress, notice(words, "warn", cause), box("cluster"):
            button("Show the unfinished lot", show)

    async def _kept(self) -> dict[str, LotEntry]:
        return {lot.id: lot for lot in (await self._visit.run(lots.list_lots, ListLots())).lots}

    def _offer(self, kept: dict[str, LotEntry], shown: str | None) -> None:
        self._chooser.offer({id: _title(lot) for id, lot in kept.items()}, shown)

    async def _show(self, name: str | None) -> Lot | None:
        """Show a lot. With no name, show the latest whose run finished."""
        kept = await self._kept()
        name = name or min(kept, key=lambda id: not kept[id].is_finished, default=None)
        self._offer(kept, name)
        async with filling(self._results):
            if name is None:
                advice = "Inspect a synthetic wafer with the demo detector, or load your own PNGs."
                empty_state("blur_circular", "No lot yet", advice)
                return None
            lot = await self._visit.run(lots.open_lot, LotRequest(name))
            self._shown = name
            ui.navigate.history.replace(address("/inspection", tab="lot", lot=name))
            WaferView(self._visit, lot)
            return lot
        return None


def _title(lot: LotEntry) -> str:
    made = datetime.fromisoformat(lot.created_at).astimezone()
    return f"{made:%Y-%m-%d %H:%M:%S} · {formatting.lot_summary(lot)}"
