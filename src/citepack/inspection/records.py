"""Types for truth and predictions: defects, image records and thresholds."""

from typing import Literal

from msgspec import Struct

from citepack.core.errors import Diagnostic, InputError

Task = Literal["classification", "detection"]
Box = tuple[float, float, float, float]
"""x, y, width and height."""


class InputText(Struct, frozen=True):
    """A text that the user gave, and what to call it in messages."""

    name: str
    text: str


class Defect(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """One object in an image. Truth has no score."""

    label: str
    box: Box
    score: float | None = None
    crowd: bool = False
    """COCO's `iscrowd`: a region in which neither a miss nor a detection counts."""


Defects = tuple[Defect, ...]


class ImageRecord(Struct, frozen=True, omit_defaults=True):
    """One image: a label to classify it, or the objects in it."""

    id: str
    label: str | None = None
    score: float | None = None
    objects: Defects | None = None


class ImageRecords(Struct, frozen=True):
    """A file's worth of records, by id."""

    name: str
    task: Task | None
    """None when there is no record to tell from."""
    by_id: dict[str, ImageRecord]
    warnings: tuple[Diagnostic, ...] = ()
    file_names: dict[str, str] = {}
    """COCO's `file_name` for each id."""
    categories: dict[str, str] = {}
    """COCO's name for each category id."""


class Thresholds(Struct, frozen=True, forbid_unknown_fields=True):
    iou: float = 0.5
    score: float = 0.5

    def __post_init__(self) -> None:
        if not 0 < self.iou <= 1:
            message = f"The IoU threshold must be above 0 and at most 1, not {self.iou:g}."
            raise InputError("bad_threshold", message)
        if not 0 <= self.score <= 1:
            message = f"The score threshold must be from 0 to 1, not {self.score:g}."
            raise InputError("bad_threshold", message)

    def __str__(self) -> str:
        return f"IoU ≥ {self.iou:g}, score ≥ {self.score:g}"

    def admits(self, score: float | None) -> bool:
        return score is None or score >= self.score
