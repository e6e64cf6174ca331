"""The fitted numbers in `weights.json`. `python -m bench.fit` writes that file."""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from msgspec import Struct, json

from citepack.context.task.parsing import Style

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


class Blend(Struct, frozen=True):
    """The weights for one style of task, by the names of the signals."""

    shortlist: dict[str, float] = {}
    """For the broad signals alone, which choose the files to look at closely."""
    files: dict[str, float] = {}
    chunks: dict[str, float] = {}
    confidence: dict[str, float] = {}


Weights = dict[Style, Blend]


@cache
def shipped_weights() -> Weights:
    return json.decode(WEIGHTS_FILE.read_bytes(), type=Weights)


def weighted_sum(weights: Mapping[str, float], values: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in values.items())


def logistic(score: float) -> float:
    return 1 / (1 + math.exp(-max(score, -50.0)))


def softmax(scores: Mapping[str, float]) -> dict[str, float]:
    top = max(scores.values(), default=0.0)
    raised = {key: math.exp(score - top) for key, score in scores.items()}
    total = math.fsum(raised.values())
    return {key: value / total for key, value in raised.items()}
