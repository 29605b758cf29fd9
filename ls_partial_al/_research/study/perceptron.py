"""A sparse averaged perceptron (Freund and Schapire, 1999) that classifies each part alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ls_partial_al._research.study.examples import Indices, Values

_EPOCHS = 5
# Parts that are judged by the same weights. One at a time, NumPy's calls would be all of the cost.
_STEP_PARTS = 16


@dataclass(frozen=True)
class Perceptron:
    """The averaged weights of the features that training saw."""

    seen: NDArray[np.int32]  # the features that have a row, in order
    weights: NDArray[np.float64]  # [feature, value]

    @classmethod
    def learn(cls, features: NDArray[np.int32], gold: Values, values: int, seed: int) -> Self:
        """Trains on `features` [part, template] and each part's gold value."""
        seen, rows = np.unique(features, return_inverse=True)
        rows, rng = rows.reshape(features.shape), np.random.default_rng(seed)
        order = np.concatenate([rng.permutation(len(gold)) for _ in range(_EPOCHS)])
        starts = range(0, len(order), _STEP_PARTS)
        weights, average = np.zeros((len(seen), values)), np.zeros((len(seen), values))
        for step, start in enumerate(starts):
            parts = order[start : start + _STEP_PARTS]
            active, wanted = rows[parts], gold[parts]
            guesses = weights[active].sum(1).argmax(1)
            if len(wrong := np.flatnonzero(guesses != wanted)):
                cells = active[wrong] * values
                up, down = cells + wanted[wrong, None], cells + guesses[wrong, None]
                _shift(weights, up, down, 1.0)
                # An update counts in the average by the share of the steps that are left.
                _shift(average, up, down, 1 - step / len(starts))
        return cls(seen, average)

    def scores(self, features: NDArray[np.int32]) -> NDArray[np.float64]:
        """The scores [part, value] of `features` [part, template]."""
        row_of = np.full(max(features.max(initial=0), self.seen[-1]) + 1, -1)
        row_of[self.seen] = np.arange(len(self.seen))
        weights = np.vstack([self.weights, np.zeros(self.weights.shape[1])])
        total = np.zeros((len(features), weights.shape[1]))
        for template in row_of[features.T]:
            total += weights[template]
        return total


def _shift(weights: NDArray[np.float64], up: Indices, down: Indices, amount: float) -> None:
    np.add.at(weights.ravel(), up.ravel(), amount)
    np.add.at(weights.ravel(), down.ravel(), -amount)
