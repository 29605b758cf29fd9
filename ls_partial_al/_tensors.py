"""Hands tensors to a GPU without waiting for it.

The program queues work, and the GPU runs behind. Each look at a result makes the program wait
until the queue is empty, and so do a plain copy to the GPU and indexing with a mask.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor

_is_hurried = ContextVar("is_hurried", default=False)


def upload(values: Any, device: torch.device, dtype: torch.dtype | None = None) -> Tensor:
    """A tensor on the device, from a tensor, an array or a list."""
    tensor = torch.as_tensor(values, dtype=dtype)
    if device.type == "cuda" and tensor.device.type == "cpu":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


@contextmanager
def without_waiting() -> Iterator[None]:
    """In this block, structures on a GPU trust their lengths, and an inexact sum is NaN."""
    token = _is_hurried.set(True)
    try:
        yield
    finally:
        _is_hurried.reset(token)


def may_look_at(tensor: Tensor) -> bool:
    """Whether code may read the tensor's values to decide what to do."""
    return tensor.device.type == "cpu" or not _is_hurried.get()


class Padding(NamedTuple):
    """Where the items of a batch, given end to end, stand in [row, column]."""

    # [item], in the rows once those are joined.
    places: Tensor
    rows: int
    columns: int

    @classmethod
    def of(cls, counts: Sequence[int], device: torch.device) -> Self:
        """For rows with so many items."""
        real = torch.arange(max(counts)) < torch.tensor(counts).unsqueeze(1)
        return cls(upload(real.flatten().nonzero().squeeze(1), device), *real.shape)

    def add(self, items: Tensor, filler: int = 0) -> Tensor:
        """Lays [item, ...] out as [row, column, ...]."""
        joined = items.new_full((self.rows * self.columns, *items.shape[1:]), filler)
        joined = joined.index_copy_(0, self.places, items)
        return joined.view(self.rows, self.columns, *items.shape[1:])

    def remove(self, padded: Tensor) -> Tensor:
        """The reverse of `add`."""
        return padded.flatten(0, 1).index_select(0, self.places)
