"""BALD's measure: the entropy of the mean of several passes, less the mean of their entropies."""

import math

import torch
from torch import Tensor

from ls_partial_al._tasks.base import PerPart

DROPOUT_PASSES = 10


class Disagreement:
    """Keeps sums only: a tree's marginals are too large to hold for every pass."""

    def __init__(self) -> None:
        self._passes = 0
        self._marginals = self._entropies = torch.zeros(())

    def add(self, marginals: Tensor) -> None:
        """[sentence, part, value]"""
        self._passes += 1
        self._marginals = self._marginals + marginals
        self._entropies = self._entropies + _entropy(marginals)

    def by_part(self) -> PerPart:
        """[sentence, part]. 1 is reached where every pass is sure of another value."""
        gain = _entropy(self._marginals / self._passes) - self._entropies / self._passes
        return (gain / math.log(self._passes)).clamp(0, 1).cpu().numpy()


def _entropy(marginals: Tensor) -> Tensor:
    entropies: Tensor = torch.special.entr(marginals.clamp(min=0)).sum(-1)
    return entropies
