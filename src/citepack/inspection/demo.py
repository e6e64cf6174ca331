"""Two small detectors to try the workflow with. They see only pixels, and are no real models.

Both compare each cell of the repeating pattern with the typical cell. The first is fooled by
stains and overlooks faint defects; the second looks closer, and asks for a sharp edge.
"""

import math
from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from citepack.inspection.images import Pixels, decode_grey
from citepack.inspection.limits import MAX_OBJECTS
from citepack.inspection.models import ModelInfo
from citepack.inspection.records import Defect, Defects
from citepack.inspection.synthesis import CELL_SIDE

_WORKING_SIDE = 512
_SMALLEST_SPOT = 12  # pixels


class DemoDetector(Struct, frozen=True):
    name: str
    contrast: float
    """The least difference from the typical cell that counts, in grey levels."""
    edge: float
    """The least step at a spot's border, as a share of the spot's own contrast."""

    @property
    def info(self) -> ModelInfo:
        return ModelInfo("demo", f"{self.name} (not a real model)")

    def detect(self, name: str, png: bytes) -> Defects:
        pixels = decode_grey(png, name)
        step = math.ceil(max(pixels.shape) / _WORKING_SIDE)
        difference = _difference(pixels[::step, ::step])
        steepness = np.maximum(
            *(
                np.abs(np.roll(difference, 1, axis) - np.roll(difference, -1, axis))
                for axis in (0, 1)
            )
        )
        found = []
        for rows, columns in _spots(np.abs(difference) > self.contrast):
            contrast = float(np.median(np.abs(difference[rows, columns])))
            if np.percentile(steepness[rows, columns], 85) < self.edge * contrast:
                continue
            left, top = int(columns.min()), int(rows.min())
            width, height = int(columns.max()) + 1 - left, int(rows.max()) + 1 - top
            x, y, w, h = (float(step * part) for part in (left, top, width, height))
            score = round(min(0.99, 0.5 + (contrast - self.contrast) / 90), 2)
            found.append(Defect(_shape(len(rows) / (width * height)), (x, y, w, h), score))
        return tuple(sorted(found, key=lambda defect: -(defect.score or 0))[:MAX_OBJECTS])


DEMOS = {
    "demo": DemoDetector("demo", contrast=28, edge=0),
    "demo-2": DemoDetector("demo-2", contrast=10, edge=0.7),
}


def _difference(pixels: Pixels) -> Pixels:
    height, width = pixels.shape
    padded = np.pad(pixels, ((0, -height % CELL_SIDE), (0, -width % CELL_SIDE)), mode="edge")
    cells = padded.reshape(-1, CELL_SIDE, padded.shape[1] // CELL_SIDE, CELL_SIDE)
    difference: Pixels = cells - np.median(cells, axis=(0, 2), keepdims=True)
    return difference.reshape(padded.shape)[:height, :width]


def _spots(mask: NDArray[np.bool_]) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Yield the rows and columns of each connected region."""
    left = {(row, column) for row, column in np.argwhere(mask).tolist()}
    for start in sorted(left):
        if start not in left:
            continue
        left.remove(start)
        spot = [start]
        for row, column in spot:
            near = left.intersection((row + i, column + j) for i in (-1, 0, 1) for j in (-1, 0, 1))
            left -= near
            spot.extend(near)
        if len(spot) >= _SMALLEST_SPOT:
            rows, columns = np.array(spot).T
            yield rows, columns


def _shape(filled: float) -> str:
    """Label a spot by how much of its box it fills: a line little, a disc 3/4, a block all."""
    return "scratch" if filled < 0.45 else "particle" if filled < 0.9 else "pattern"
