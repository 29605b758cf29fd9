from typing import Protocol, Self

from torch import Tensor

# Finite, because -inf gives NaN gradients; large enough that exp() of it is exactly 0.
IMPOSSIBLE = -1e9


class Decodable(Protocol):
    """A batch of scores over the valid ways to give every part one value."""

    def argmax(self) -> Tensor:
        """[batch, part]: the values of the best structure."""

    def given(self, allowed: Tensor) -> Self:
        """Only the structures that agree with `allowed`, a boolean [batch, part, value]."""


class Structure(Decodable, Protocol):
    """One whose structures can be summed over, and so a batch of distributions."""

    def log_partition(self) -> Tensor:
        """[batch]"""

    def marginals(self) -> Tensor:
        """[batch, part, value], 0 on padding, without gradient."""

    def cross_entropy(self, teacher: Self) -> Tensor:
        """[batch]: the expected negative log-probability of the teacher's structures."""
