"""Loads and exports a lot: dies on a wafer map, each with its PNG, truth and predictions."""

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from citepack.core.errors import Diagnostic, InputError, NotFoundError
from citepack.inspection import limits
from citepack.inspection.evaluation import listed
from citepack.inspection.images import png_size
from citepack.inspection.matching import Matching, match
from citepack.inspection.models import ModelInfo
from citepack.inspection.reading.sources import renamed
from citepack.inspection.reading.validation import tidy
from citepack.inspection.records import Defects, ImageRecord, ImageRecords, Thresholds
from citepack.inspection.versioned_json import decode_stored, encode_stored

_PLACE = re.compile(r"(?<![a-z])x(-?\d{1,3})[-_ ]?y(-?\d{1,3})(?!\d)", re.IGNORECASE)
_WIDEST_MAP = 60


class Upload(Struct, frozen=True):
    name: str
    data: bytes


class Die(Struct, frozen=True):
    id: str
    column: int
    row: int
    width: int
    height: int
    png: bytes
    truth: Defects | None = None
    """None when it isn't known, which is not the same as a clean die."""
    predicted: Defects | None = None
    error: str | None = None
    """Why there is no prediction."""

    def matching(self, thresholds: Thresholds) -> Matching | None:
        if self.truth is None or self.predicted is None:
            return None
        return match(self.truth, self.predicted, thresholds)


class Lot(Struct, frozen=True):
    id: str
    created_at: str
    seed: int | None
    """None for the user's own images."""
    model: ModelInfo
    thresholds: Thresholds
    dies: tuple[Die, ...]
    diagnostics: tuple[Diagnostic, ...] = ()
    cancelled: bool = False
    version: int = 1

    def die(self, name: str) -> Die:
        for die in self.dies:
            if die.id == tidy(name):
                return die
        raise NotFoundError("no_such_die", f"The lot {self.id} has no die {name!r}.")


class LotEntry(Struct, frozen=True):
    """A saved lot, as a list shows it."""

    id: str
    created_at: str
    seed: int | None
    model: ModelInfo
    dies: int
    completed: int
    cancelled: bool

    @property
    def is_finished(self) -> bool:
        """Whether the run went to its end, and the model answered at all."""
        return self.completed > 0 and not self.cancelled


class _DieOutcome(Struct):
    predicted: Defects | None = None


class _LotWithoutImages(Struct):
    id: str
    created_at: str
    seed: int | None
    model: ModelInfo
    dies: list[_DieOutcome]
    cancelled: bool = False
    version: int = 1


def read_lot_entry(data: bytes, name: str) -> LotEntry:
    lot = decode_stored(data, _LotWithoutImages, name, "lot")
    completed = sum(die.predicted is not None for die in lot.dies)
    return LotEntry(
        lot.id, lot.created_at, lot.seed, lot.model, len(lot.dies), completed, lot.cancelled
    )


def load_dies(images: Sequence[Upload]) -> list[Die]:
    """Make dies from the user's PNGs. A name such as `x3_y7.png` gives its place on the map."""
    if not images:
        raise InputError("no_images", "There are no PNG files to inspect.")
    limits.at_most(limits.MAX_IDS, len(images), "The lot", "images", "lot_too_large")
    size = sum(len(image.data) for image in images)
    limits.at_most(limits.MAX_LOT_PNG_BYTES, size, "The lot", "bytes of PNG", "lot_too_large")
    names = [tidy(PurePosixPath(image.name.replace("\\", "/")).stem) for image in images]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise InputError("duplicate_id", f"More than one image is named {listed(repeated)}.")
    return [
        Die(name, *place, *png_size(image.data, image.name), image.data)
        for name, place, image in zip(names, _places(names), images, strict=True)
    ]


def _places(names: Sequence[str]) -> list[tuple[int, int]]:
    named = [(int(found[1]), int(found[2])) for name in names if (found := _PLACE.search(name))]
    if len(set(named)) == len(names):
        left, top = min(x for x, _ in named), min(y for _, y in named)
        places = [(x - left, y - top) for x, y in named]
        if max(map(max, places)) < _WIDEST_MAP:
            return places
    across = math.ceil(math.sqrt(len(names)))
    return [(index % across, index // across) for index in range(len(names))]


def for_dies(records: ImageRecords, dies: Sequence[Die]) -> ImageRecords:
    """Key `records` by the dies' ids, warning of records and images that have no match."""
    if records.task == "classification":
        message = f"{records.name} holds classification records, and a lot needs `objects`."
        raise InputError("mixed_tasks", message)
    records = renamed(records, {die.id: f"{die.id}.png" for die in dies})
    absent = [die.id for die in dies if die.id not in records.by_id]
    if len(absent) == len(dies):
        message = f"No id in {records.name} is the name of an image: {listed(list(records.by_id))}."
        raise InputError("unknown_id", message, hint=f"The images are {listed(absent)}.")
    warnings = list(records.warnings)
    if absent:
        message = f"There is no record for {listed(absent)}."
        warnings.append(Diagnostic("missing_record", "warning", message, records.name))
    if unknown := sorted(records.by_id.keys() - {die.id for die in dies}):
        message = f"There is no image for {listed(unknown)}."
        warnings.append(Diagnostic("unknown_id", "warning", message, records.name))
    return replace(records, warnings=tuple(warnings))


def objects_of(records: ImageRecords, name: str) -> Defects | None:
    objects = records.by_id[name].objects if name in records.by_id else None
    check_count(objects or (), name)
    return objects


def check_count(objects: Defects, name: str) -> None:
    limits.at_most(limits.MAX_OBJECTS, len(objects), repr(name), "objects", "too_many_objects")


def check_inside(truth: Defects, name: str, width: int, height: int) -> None:
    """Reject a box outside its image: it belongs to another, or is [x1, y1, x2, y2]."""
    for number, defect in enumerate(truth, 1):
        x, y, across, down = defect.box
        if min(x, y) < -1 or x + across > width + 1 or y + down > height + 1:
            box = ", ".join(f"{part:g}" for part in defect.box)
            raise InputError(
                "bad_box",
                f"{name!r}, object {number}: [{box}] leaves the {width} × {height} image.",
                hint="A box is [x, y, width, height], in pixels.",
            )


def lot_files(lot: Lot) -> Iterator[tuple[str, bytes]]:
    """Yield a lot as plain files: its PNGs, and the JSON that `evaluate` reads."""
    for die in lot.dies:
        yield f"{die.id}.png", die.png
    truth = [ImageRecord(d.id, objects=d.truth) for d in lot.dies if d.truth is not None]
    output = [ImageRecord(d.id, objects=d.predicted) for d in lot.dies if d.predicted is not None]
    if truth:
        yield "truth.json", encode_stored(truth)
    yield "predictions.json", encode_stored({"model": lot.model, "predictions": output})
