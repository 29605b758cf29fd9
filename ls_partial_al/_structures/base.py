from typing import Protocol, Self

from torch import Tensor

# Finite, because -inf gives NaN gradients; large enough that exp() of it is exactly 0.
IMPOSSIBLE = -1e9


class Structure(Protocol):
    """A batch of distributions, each over the valid ways to give every part one value."""

    def log_partition(self) -> Tensor:
        """[batch]"""

    def marginals(self) -> Tensor:
        """[batch, part, value], 0 on padding, without gradient."""

    def cross_entropy(self, teacher: Self) -> Tensor:
        """[batch]: the expected negative log-probability of the teacher's structures."""

    def argmax(self) -> Tensor:
        """[batch, part]: the values of the best structure."""

    def given(self, allowed: Tensor) -> Self:
        """Only the structures that agree with `allowed`, a boolean [batch, part, value]."""
