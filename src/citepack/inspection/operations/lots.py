"""Runs a model over a lot: a synthetic wafer, or the user's own images."""

from msgspec import Struct
from msgspec.structs import replace

from citepack.changes.records import Channel
from citepack.core.errors import Diagnostic, InputError
from citepack.core.identity import new_id, now
from citepack.core.text import pluralize
from citepack.core.user_settings import Endpoint
from citepack.inspection.lots import (
    Die,
    Lot,
    LotEntry,
    Upload,
    check_inside,
    for_dies,
    load_dies,
    objects_of,
)
from citepack.inspection.models import ModelInfo, Watch, run_model
from citepack.inspection.operations.scoring import UploadPreview, when_sending
from citepack.inspection.reading.sources import read_predictions, read_truth
from citepack.inspection.records import ImageRecords, InputText, Thresholds
from citepack.inspection.serving import choose_detector
from citepack.inspection.store import InspectionStore
from citepack.inspection.synthesis import make_wafer, wafer_places
from citepack.inspection.views import LotView, lot_view
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project


class InspectLot(Struct, frozen=True):
    model: Endpoint | str = "demo"
    thresholds: Thresholds = Thresholds()
    seed: int = 1
    across: int = 11
    defect_rate: float = 0.35
    images: tuple[Upload, ...] | None = None
    """The user's own PNGs, in place of a synthetic wafer."""
    truth: InputText | None = None
    predictions: InputText | None = None
    """What a model already said about `images`, in place of calling one."""
    confirmed: Channel | None = None
    watch: Watch | None = None


class LotRequest(Struct, frozen=True):
    id: str | None = None
    """None means the latest."""


class ListLots(Struct, frozen=True):
    pass


class LotList(Struct, frozen=True):
    lots: list[LotEntry]


@operation(Effect.READS)
def preview_lot(project: Project, request: InspectLot) -> UploadPreview:
    """Check a lot's inputs, and say where its images would go."""
    if request.images is None:
        return _upload_preview(request, len(wafer_places(request.across)))
    return _upload_preview(request, len(_own_dies(request, request.images)[0]))


@operation(Effect.WRITES, needs_yes=when_sending(preview_lot))
def inspect_lot(project: Project, request: InspectLot) -> LotView:
    """Run a model over a lot, and keep the lot so that its failures can be saved."""
    warnings: list[Diagnostic] = []
    if request.images is not None:
        dies, warnings = _own_dies(request, request.images)
    elif request.truth or request.predictions:
        raise InputError("no_images", "Truth and predictions go with your own images.")
    else:
        dies = make_wafer(request.seed, request.across, request.defect_rate)
    preview = _upload_preview(request, len(dies))
    cancelled = False
    if not request.predictions:
        watch = request.watch or Watch()
        images = [(die.id, die.png) for die in dies]
        attempts = run_model(choose_detector(request.model, watch), images, watch)
        cancelled = watch.cancelled and attempts[-1].status != "completed"
        dies = [
            replace(die, predicted=attempt.predicted, error=attempt.error)
            for die, attempt in zip(dies, attempts, strict=True)
        ]
    seed = request.seed if request.images is None else None
    (model,) = preview.models
    lot = Lot(
        new_id("lot"), now(), seed, model, request.thresholds, (*dies,), (*warnings,), cancelled
    )
    open_store(project).save_lot(lot)
    return lot_view(lot)


@operation(Effect.READS)
def open_lot(project: Project, request: LotRequest) -> Lot:
    """Load a saved lot, with its images."""
    return open_store(project).lot(request.id)


@operation(Effect.READS)
def list_lots(project: Project, request: ListLots) -> LotList:
    """List the kept lots, newest first."""
    return LotList(open_store(project).lots())


def _upload_preview(request: InspectLot, count: int) -> UploadPreview:
    if request.predictions:
        model = ModelInfo("imported", request.predictions.name)
    else:
        model = choose_detector(request.model, Watch()).info
    return UploadPreview(
        (model,), count, f"the PNGs of {pluralize(count, 'die')}, without their truth,"
    )


def _own_dies(
    request: InspectLot, images: tuple[Upload, ...]
) -> tuple[list[Die], list[Diagnostic]]:
    dies, warnings = load_dies(images), list[Diagnostic]()
    truth: ImageRecords | None = read_truth(request.truth) if request.truth else None
    if truth:
        real = for_dies(truth, dies)
        warnings += real.warnings
        dies = [replace(die, truth=objects_of(real, die.id)) for die in dies]
        for die in dies:
            check_inside(die.truth or (), die.id, die.width, die.height)
    if request.predictions:
        output = read_predictions(request.predictions, truth)
        # Predictions that took the truth's COCO ids find their images as the truth does.
        output = for_dies(replace(output, file_names=truth.file_names) if truth else output, dies)
        warnings += output.warnings
        absent = f"{output.name} has no record for it."
        dies = [
            replace(
                die,
                predicted=objects_of(output, die.id),
                error=None if die.id in output.by_id else absent,
            )
            for die in dies
        ]
    return dies, warnings


def open_store(project: Project) -> InspectionStore:
    return InspectionStore(project.shared_dir, project.state_dir)
