"""The "Lot" tab: choose a lot and a model, and run the model on it."""

from msgspec.structs import replace

from citepack.core.errors import NotFoundError
from citepack.inspection import limits
from citepack.inspection.lots import Lot
from citepack.inspection.operations import lots
from citepack.inspection.operations.lots import InspectLot, LotRequest
from citepack.inspection.pages import forms
from citepack.inspection.pages.wafer import WaferView
from citepack.studio.components import box, button, empty_state, panel
from citepack.studio.dialogs import filling
from citepack.studio.page import Visit


class _LotForm:
    def __init__(self, start: InspectLot, origin: str) -> None:
        self._origin, only_for = forms.switch(
            {"synthetic": "Synthetic wafer", "own": "My images"}, origin
        )
        with only_for("own"), box("cluster"):
            limit = limits.MAX_LOT_PNG_BYTES
            self._images = forms.Attachment("PNG files", ".png", limit, multiple=True)
            self._truth = forms.text_attachment("Truth, if known")
            self._predictions = forms.text_attachment("Predictions, in place of a model")
        with box("inspection-fields") as self.row:
            with only_for("synthetic"):
                self._seed = forms.Number("Seed", start.seed)
                self._across = forms.Number("Dies across", start.across)
                self._rate = forms.Number("Defect rate", start.defect_rate, 0.05)
            self._model = forms.ModelFields("Model", "demo")
            self._thresholds = forms.ThresholdFields(start.thresholds)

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
    async def run() -> None:
        request = form.request()
        if await forms.agreed(
            await visit.run(lots.preview_lot, request), "Send the lot to this model?"
        ):
            with forms.watched(progress) as watch:
                request = replace(request, confirmed="studio", watch=watch)
                done = await visit.run(lots.inspect_lot, request, cancel=watch.stop)
            await show(done.id)

    async def show(name: str | None) -> Lot | None:
        if results.is_deleted:
            return None
        async with filling(results):
            try:
                lot = await visit.run(lots.open_lot, LotRequest(name))
            except NotFoundError:
                advice = "Inspect a synthetic wafer with the demo detector, or load your own PNGs."
                empty_state("blur_circular", "No lot yet", advice)
            else:
                WaferView(visit, lot)
                return lot
        return None

    controls, results = box("stack"), box("stack")
    start = InspectLot()
    if latest := await show(None):
        seed = start.seed if latest.seed is None else latest.seed
        start = replace(start, seed=seed, thresholds=latest.thresholds)
    with controls, panel():
        form = _LotForm(start, "own" if latest and latest.seed is None else "synthetic")
        with form.row:
            button("Inspect the lot", run, kind="primary", icon_name="play_arrow")
        progress = box("stack")
