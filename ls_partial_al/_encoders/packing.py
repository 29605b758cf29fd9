"""Lay sequences of sub-words out for the transformer."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

_Indices = NDArray[np.int64]


class Layout(NamedTuple):
    """Sequences end to end, and their places in rows of equal width."""

    # These three are [sub-word].
    ids: Tensor
    positions: Tensor  # in its own sequence
    cells: Tensor  # in the rows, once those are joined
    # [row, column]: the sequence in each cell, or -1.
    owners: Tensor

    def in_rows(self, values: Tensor, filler: int) -> Tensor:
        """Lays `values` [sub-word] out as [row, column], with `filler` in the empty cells."""
        joined = values.new_full((self.owners.numel(),), filler)
        return joined.index_copy(0, self.cells, values).view_as(self.owners)

    def blindness(self, dtype: torch.dtype) -> Tensor:
        """An additive attention mask, [row, 1, column, column]: a sequence sees only itself."""
        blind = self.owners[:, None, :, None] != self.owners[:, None, None, :]
        return torch.zeros_like(blind, dtype=dtype).masked_fill(
            blind, max(-1e9, torch.finfo(dtype).min)
        )


def lay_out(sequences: Sequence[Sequence[int]], packed: bool, width: int = 0) -> Layout:
    """Places sequences in rows as wide as the longest, or `width`. Unless `packed`, one a row."""
    lengths = np.array([len(ids) for ids in sequences])
    width = max(width, int(lengths.max()))
    starts = _packed_starts(lengths, width) if packed else np.arange(len(lengths)) * width
    owner = np.repeat(np.arange(len(lengths)), lengths)
    positions = np.arange(len(owner)) - (lengths.cumsum() - lengths)[owner]
    cells = starts[owner] + positions
    owners = np.full((cells.max() // width + 1, width), -1)
    owners.flat[cells] = owner
    ids = np.fromiter(chain.from_iterable(sequences), np.int64)
    return Layout(*map(torch.from_numpy, (ids, positions, cells, owners)))


def _packed_starts(lengths: _Indices, width: int) -> _Indices:
    """Each sequence's first cell, by first-fit decreasing."""
    filled, starts = np.zeros_like(lengths), np.zeros_like(lengths)
    for n in np.argsort(-lengths, kind="stable"):
        row = (filled <= width - lengths[n]).argmax()
        starts[n] = row * width + filled[row]
        filled[row] += lengths[n]
    return starts
