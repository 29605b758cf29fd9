"""Parts that take their values independently, as pairs of mentions take their labels."""

from dataclasses import dataclass, replace
from typing import Self

from torch import Tensor

from ls_partial_al._structures.base import IMPOSSIBLE


@dataclass(frozen=True)
class IndependentLabels:
    scores: Tensor  # [batch, pair, label]
    real: Tensor  # [batch, pair], false on padding

    def given(self, allowed: Tensor) -> Self:
        return replace(self, scores=self.scores.masked_fill(~allowed, IMPOSSIBLE))

    def log_partition(self) -> Tensor:
        return (self.scores.logsumexp(2) * self.real).sum(1)

    def marginals(self) -> Tensor:
        return self.scores.detach().softmax(2) * self.real.unsqueeze(2)

    def cross_entropy(self, teacher: Self) -> Tensor:
        return self.log_partition() - (teacher.marginals() * self.scores).sum((1, 2))

    def argmax(self) -> Tensor:
        return self.scores.argmax(2)
