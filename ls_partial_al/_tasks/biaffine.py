"""Layers that the tree's and the links' scorers share."""

import torch
from torch import Tensor, nn


def projection(width: int, size: int) -> nn.Module:
    """A layer from [..., width] to [..., size], with dropout before it and an ELU after."""
    return nn.Sequential(nn.Dropout(0.1), nn.Linear(width, size), nn.ELU())


class Biaffine(nn.Module):
    """A score for each label of each pair of vectors, divided by the root of their size.

    Dozat and Manning (2017), "Deep biaffine attention for neural dependency parsing".
    """

    def __init__(self, size: int, labels: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(size + 1, labels, size + 1))
        self._scale: float = size**-0.5

    def left(self, vectors: Tensor) -> Tensor:
        """Maps [..., size] to [..., label, size + 1], to be multiplied with `right`."""
        # Not einsum: for a lone vector its gradient needs a compiler on a GPU, as `matmul` says.
        scores = (self.right(vectors) * self._scale) @ self.weight.flatten(1)
        return torch.unflatten(scores, -1, self.weight.shape[1:])

    def right(self, vectors: Tensor) -> Tensor:
        """Appends the 1 that carries the biases: [..., size] to [..., size + 1]."""
        return nn.functional.pad(vectors, (0, 1), value=1.0)
