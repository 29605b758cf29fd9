"""BALD: the entropy of the mean of several dropout passes, less the mean of their entropies.

Houlsby et al. (2011), "Bayesian active learning for classification and preference learning".
"""

import math

import torch
from torch import Tensor

from ls_partial_al._tasks.base import PerPart

DROPOUT_PASSES = 10


class Disagreement:
    """Adds up passes. It keeps sums only, since a tree's marginals are too large to keep."""

    def __init__(self) -> None:
        self._passes = 0
        self._marginals = self._entropies = torch.zeros(())

    def add(self, marginals: Tensor) -> None:
        """Adds one pass's marginals, [sentence, part, value]."""
        self._passes += 1
        self._marginals = self._marginals + marginals
        self._entropies = self._entropies + _entropy(marginals)

    def by_part(self) -> PerPart:
        """BALD as [sentence, part], scaled to 1 where every pass is sure of another value."""
        gain = _entropy(self._marginals / self._passes) - self._entropies / self._passes
        return (gain / math.log(self._passes)).clamp(0, 1).cpu().numpy()


def _entropy(marginals: Tensor) -> Tensor:
    entropies: Tensor = torch.special.entr(marginals.clamp(min=0)).sum(-1)
    return entropies
