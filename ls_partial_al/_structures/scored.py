"""What the built-in structures share: a score for each value of each part."""

from collections.abc import Callable
from copy import copy
from typing import Self

import torch
from torch import Tensor

from ls_partial_al._structures.base import IMPOSSIBLE, Structure
from ls_partial_al._structures.checks import check_mask, check_tensor


class Scored:
    """Holds the scores [batch, part, value], where a value may take up several axes."""

    scores: Tensor

    def given(self, allowed: Tensor) -> Self:
        """A copy with only the structures that agree with the boolean [batch, part, value]."""
        shape = self.scores.shape
        sizes = shape if getattr(allowed, "shape", None) == shape else self.scores.flatten(2).shape
        barred = ~check_mask("allowed", allowed, "batch, part, value", sizes).reshape(shape)
        return self._with(scores=self.scores.masked_fill(barred, IMPOSSIBLE))

    def _with(self, **tensors: Tensor) -> Self:
        vars(changed := copy(self)).update(tensors)
        return changed


class Distribution(Scored, Structure):
    """Derives the marginals and the cross-entropy from a subclass's `log_partition`."""

    def marginals(self) -> Tensor:
        """Each value's probability, [batch, part, value]: the log-partition's gradient."""
        return gradients(lambda scores: self._with(scores=scores).log_partition(), self.scores)[0]

    def cross_entropy(self, teacher: Self) -> Tensor:
        """The expected negative log-probability of the teacher's structures, [batch]."""
        check_tensor("teacher", teacher.scores, "the student's axes", self.scores.shape)
        return self.log_partition() - self._expected_score(teacher)

    def _expected_score(self, teacher: Self) -> Tensor:
        return (teacher.marginals() * self.scores.flatten(2)).sum((1, 2))


def gradients(log_partition: Callable[..., Tensor], *factors: Tensor) -> tuple[Tensor, ...]:
    """The gradient by each factor's scores, which is that factor's marginals. In any grad mode."""
    with torch.inference_mode(False), torch.enable_grad():
        leaves = [factor.detach().clone().requires_grad_() for factor in factors]
        return torch.autograd.grad(log_partition(*leaves).sum(), leaves, materialize_grads=True)
