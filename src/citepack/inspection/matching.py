"""Matches predicted boxes to true ones, by the COCO evaluation's rule."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from citepack.inspection.limits import MAX_OVERLAPS, MAX_PAIRS, at_most
from citepack.inspection.records import Defect, Thresholds

_ALMOST_ONE = 1 - 1e-10  # rounding keeps equal boxes from an IoU of exactly 1


class Matching(Struct, frozen=True):
    """Indexes into the two lists. An unlisted prediction scored too low, or is in a crowd."""

    pairs: tuple[tuple[int, int], ...]
    """Each is a prediction and its truth."""
    extra: tuple[int, ...]
    """The false positives, among the predictions."""
    missed: tuple[int, ...]
    """The false negatives, among the truth."""

    @property
    def fp(self) -> int:
        return len(self.extra)

    @property
    def fn(self) -> int:
        return len(self.missed)


def match(truth: Sequence[Defect], predicted: Sequence[Defect], thresholds: Thresholds) -> Matching:
    """Match each prediction, best score first, to the free truth of its label with most IoU."""
    order = [index for index, found in enumerate(predicted) if thresholds.admits(found.score)]
    order.sort(key=lambda index: -(predicted[index].score or 0))
    choices = _choices(truth, [predicted[index] for index in order], thresholds.iou)
    taken: dict[int, int] = {}
    extra = []
    for index, options in zip(order, choices, strict=True):
        best = next((at for at in options if at not in taken and not truth[at].crowd), None)
        if best is not None:
            taken[best] = index
        elif not any(truth[at].crowd for at in options):
            extra.append(index)
    missed = (at for at, real in enumerate(truth) if at not in taken and not real.crowd)
    return Matching(tuple((index, at) for at, index in taken.items()), tuple(extra), tuple(missed))


def _choices(truth: Sequence[Defect], predicted: Sequence[Defect], iou: float) -> list[list[int]]:
    """List each prediction's candidate truths: most overlap first, the later one on a tie."""
    choices: list[list[int]] = [[] for _ in predicted]
    if not truth or not predicted:
        return choices
    at_most(MAX_PAIRS, len(truth) * len(predicted), "One image", "pairs of boxes", "too_many_boxes")
    rows, columns, overlaps = _overlaps(truth, predicted)
    enough = overlaps >= min(iou, _ALMOST_ONE)
    found = zip(*(part[enough].tolist() for part in (overlaps, columns, rows)), strict=True)
    for _, column, row in sorted(found, reverse=True):
        if truth[column].label == predicted[row].label:
            choices[row].append(column)
    return choices


def _overlaps(
    truth: Sequence[Defect], predicted: Sequence[Defect]
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64]]:
    """Compute the IoU of each overlapping pair. For a crowd, use the prediction's share inside."""
    px, py, pw, ph = np.array([found.box for found in predicted], dtype=np.float64).T
    tx, ty, tw, th = np.array([real.box for real in truth], dtype=np.float64).T
    widths = np.minimum.outer(px + pw, tx + tw) - np.maximum.outer(px, tx)
    heights = np.minimum.outer(py + ph, ty + th) - np.maximum.outer(py, ty)
    touching = (widths > 0) & (heights > 0)
    at_most(
        MAX_OVERLAPS, int(np.count_nonzero(touching)), "One image", "overlaps", "too_many_boxes"
    )
    rows, columns = np.nonzero(touching)
    shared = widths[rows, columns] * heights[rows, columns]
    own = (pw * ph)[rows]
    crowd = np.array([real.crowd for real in truth])[columns]
    with np.errstate(invalid="ignore"):  # areas so small that they round to nothing
        return rows, columns, shared / np.where(crowd, own, own + (tw * th)[columns] - shared)
