"""The two regressions behind the weights, both by Newton's method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_STEPS = 25
_LONGEST_STEP = 1.5
_CLOSE_ENOUGH = 0.02  # Newton's next step would be about its square


@dataclass(frozen=True)
class Choice:
    """Alternatives, each with a row of signal values and its share of the right answer."""

    values: np.ndarray
    shares: np.ndarray


class Choices:
    """The choices of one style of task, stacked. `importance` weighs each of them."""

    def __init__(self, choices: Sequence[Choice], importance: Sequence[float]) -> None:
        sizes = [len(choice.shares) for choice in choices]
        self._firsts = np.cumsum([0, *sizes[:-1]])
        self._choice = np.repeat(np.arange(len(sizes)), sizes)
        self._values = np.concatenate([choice.values for choice in choices], dtype=np.float32)
        shares = np.concatenate([choice.shares for choice in choices])
        self._shares = (shares * np.array(importance)[self._choice]).astype(np.float32)
        self._mass = np.add.reduceat(self._shares, self._firsts)

    def derivatives(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient and the curvature of the softmax's log loss."""
        values, mass = self._values, self._mass
        odds = np.exp(values @ weights.astype(np.float32))
        chances = odds / np.add.reduceat(odds, self._firsts)[self._choice]
        expected = np.add.reduceat(values * chances[:, None], self._firsts)
        curvature = (values * (chances * mass[self._choice])[:, None]).T @ values
        curvature -= (expected * mass[:, None]).T @ expected
        return mass @ expected - self._shares @ values, curvature


def fit_softmax(
    styles: Sequence[Choices],
    penalty: np.ndarray,
    floor: np.ndarray,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """A row of weights for each style, none below `floor`, whose softmax predicts the shares.

    `penalty` has a row and a column for each style: a signal's weights `w` cost `w @ penalty @ w`.
    """
    count = len(floor)
    costs, floors = np.kron(penalty, np.eye(count)), np.tile(floor, len(styles))
    weights = np.maximum(floors, 0) if start is None else start.ravel()
    for _ in range(_STEPS):
        gradient, curvature = costs @ weights, costs.copy()
        for number, style in enumerate(styles):
            own = slice(number * count, (number + 1) * count)
            slope, bend = style.derivatives(weights[own])
            gradient[own] += slope
            curvature[own, own] += bend
        free = (weights > floors) | (gradient < 0)
        step = np.zeros(len(weights))
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
        before, longest = weights, np.abs(step).max()
        weights = np.maximum(floors, weights - step * min(1, _LONGEST_STEP / (longest or 1)))
        if np.abs(weights - before).max() < _CLOSE_ENOUGH:
            break
    return weights.reshape(len(styles), count)


def fit_logistic(values: np.ndarray, outcomes: np.ndarray, ridge: float) -> np.ndarray:
    weights = np.zeros(values.shape[1])
    for _ in range(_STEPS):
        chances = 1 / (1 + np.exp(-values @ weights))
        gradient = (chances - outcomes) @ values / len(values) + ridge * weights
        curvature = (values * (chances * (1 - chances))[:, None]).T @ values / len(values)
        weights -= np.linalg.solve(curvature + ridge * np.eye(len(weights)), gradient)
    return weights
