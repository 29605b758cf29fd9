"""What the losses and the selection need of a distribution over structures."""

from typing import Protocol, Self

from torch import Tensor

# Finite, because -inf gives NaN gradients; large enough that exp() of it is exactly 0.
IMPOSSIBLE = -1e9


class Decodable(Protocol):
    """A batch of scores over the valid ways to give every part one value."""

    def argmax(self) -> Tensor:
        """The best structure's values, [batch, part]. Those on padding mean nothing."""

    def given(self, allowed: Tensor) -> Self:
        """A copy with only the structures that agree with the boolean [batch, part, value]."""


class Structure(Decodable, Protocol):
    """A batch of probability distributions over structures, such as tag sequences or trees.

    A structure gives each of its parts one value: a token its tag, a word its head. Any class with
    these five methods works with `marginal_nll` and `distillation_loss`. The built-in ones take
    finite scores of any floating type, and give float64. To rule a value out, use `given`.

    >>> import torch
    >>> from ls_partial_al import IndependentLabels, Structure
    >>> def least_confident_part(structure: Structure) -> list[int]:
    ...     return structure.marginals().amax(2).argmin(1).tolist()
    >>> least_confident_part(IndependentLabels(torch.tensor([[[3.0, 0.0], [0.1, 0.0]]])))
    [1]
    """

    def log_partition(self) -> Tensor:
        """The logarithm of the sum of exp(score) over all valid structures, [batch]."""

    def marginals(self) -> Tensor:
        """Each value's probability, [batch, part, value]: 0 on padding, and without gradient."""

    def cross_entropy(self, teacher: Self) -> Tensor:
        """The expected negative log-probability of the teacher's structures, [batch]."""
