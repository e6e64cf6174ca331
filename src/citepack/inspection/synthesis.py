"""Generates a synthetic wafer: patterned dies with defects at known positions."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import RandomState  # unlike a Generator, its stream is fixed for good

from citepack.core.errors import InputError
from citepack.inspection.images import Pixels, encode_grey
from citepack.inspection.lots import Die
from citepack.inspection.records import Box, Defect

DIE_SIDE = 128
CELL_SIDE = 16
WIDEST_WAFER = 25  # dies across; more would pass the limit on ids

_FIELD, _METAL = 105.0, 160.0
_FAINT_SHARE = 0.2
_STAINED_SHARE = 0.12
_QUARTERS = ((32, 32), (96, 32), (32, 96), (96, 96))

Mark = tuple[Pixels, float]
"""How much of each pixel a defect covers, and the change in brightness at full cover."""


def wafer_places(across: int) -> list[tuple[int, int, float]]:
    """List each die's column, row and distance from the centre, where the edge is at 1."""
    if not 1 <= across <= WIDEST_WAFER:
        raise InputError("bad_wafer", f"A wafer is 1 to {WIDEST_WAFER} dies across.")
    middle = (across - 1) / 2
    return [
        (column, row, radius)
        for row, column in np.ndindex(across, across)
        if (radius := math.hypot(column - middle, row - middle) / (across / 2)) <= 1
    ]


def make_wafer(seed: int, across: int, defect_rate: float) -> list[Die]:
    if not 0 <= seed < 2**32:
        raise InputError("bad_seed", f"The seed must be from 0 to {2**32 - 1:,}.")
    if not 0 <= defect_rate <= 1:
        raise InputError("bad_wafer", "The defect rate must be from 0 to 1.")
    dies = []
    for column, row, radius in wafer_places(across):
        # As on real wafers, the edge fares worse than the middle.
        chance = 1 - (1 - defect_rate) ** (0.5 + radius**2)
        pixels, truth = _draw_die(RandomState([seed, column, row]), chance)
        name = f"S{seed}-x{column:02}-y{row:02}"
        dies.append(Die(name, column, row, DIE_SIDE, DIE_SIDE, encode_grey(pixels), truth))
    return dies


def _draw_die(random: RandomState, chance: float) -> tuple[Pixels, tuple[Defect, ...]]:
    y, x = np.indices((DIE_SIDE, DIE_SIDE)) % CELL_SIDE
    metal = ((x >= 2) & (x < 8)) | ((x >= 11) & (x < 14) & (y >= 6) & (y < 10))
    pixels = np.where(metal, _METAL, _FIELD) + random.normal(0, 3)
    # Each defect has a quarter to itself, so no two overlap.
    places = [_QUARTERS[index] for index in random.permutation(4)]
    count = 1 + random.binomial(2, 0.2) if random.rand() < chance else 0
    truth = []
    for centre in places[:count]:
        label = str(random.choice(list(_DEFECTS), p=(0.5, 0.25, 0.25)))
        cover, change = _DEFECTS[label](random, *(centre + random.uniform(-9, 9, 2)))
        pixels += (
            cover * change * (random.uniform(0.3, 0.45) if random.rand() < _FAINT_SHARE else 1)
        )
        truth.append(Defect(label, _bounds(cover)))
    if random.rand() < _STAINED_SHARE:  # harmless, but a detector may flag it
        spread = _distance(*(places[3] + random.uniform(-6, 6, 2))) / random.uniform(7, 10)
        pixels -= random.uniform(34, 44) * np.exp(-(spread**2) / 2)
    pixels += random.normal(0, 2.5, pixels.shape)
    return pixels.astype(np.float32), tuple(truth)


def _distance(x: float, y: float) -> Pixels:
    rows, columns = np.indices((DIE_SIDE, DIE_SIDE))
    distances: Pixels = np.hypot(columns - x, rows - y).astype(np.float32)
    return distances


def _particle(random: RandomState, x: float, y: float) -> Mark:
    return np.clip(random.uniform(3.5, 7) - _distance(x, y), 0, 1), -random.uniform(60, 85)


def _scratch(random: RandomState, x: float, y: float) -> Mark:
    angle = random.uniform(0.3, 1.27) * random.choice((-1, 1))
    rows, columns = np.indices((DIE_SIDE, DIE_SIDE))
    along = (columns - x) * math.cos(angle) + (rows - y) * math.sin(angle)
    aside = (rows - y) * math.cos(angle) - (columns - x) * math.sin(angle)
    cover = np.clip(1.7 - np.abs(aside), 0, 1) * (np.abs(along) < random.uniform(13, 21))
    return cover.astype(np.float32), random.uniform(60, 85)


def _pattern_fault(random: RandomState, x: float, y: float) -> Mark:
    """Draw a break in a line, or a bridge to the next one."""
    cover = np.zeros((DIE_SIDE, DIE_SIDE), np.float32)
    left, top = int(x) // CELL_SIDE * CELL_SIDE, int(y) // CELL_SIDE * CELL_SIDE
    if random.rand() < 0.5:
        cover[top : top + random.randint(9, 16), left + 2 : left + 8] = 1
        return cover, _FIELD - _METAL
    cover[top : top + 5, left + 8 : left + CELL_SIDE + 2] = 1
    return cover, _METAL - _FIELD


_DEFECTS: dict[str, Callable[[RandomState, float, float], Mark]] = {
    "particle": _particle,
    "scratch": _scratch,
    "pattern": _pattern_fault,
}


def _bounds(cover: Pixels) -> Box:
    rows, columns = np.nonzero(cover >= 0.5)
    left, top = float(columns.min()), float(rows.min())
    return (left, top, float(columns.max()) + 1 - left, float(rows.max()) + 1 - top)
