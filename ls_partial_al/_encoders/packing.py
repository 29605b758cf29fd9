"""Lay sequences of sub-words out in rows for the transformer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

# Attention costs grow with the row; beyond this they outweigh the padding saved.
_ROW_LENGTH = 128


@dataclass(frozen=True)
class Rows:
    inputs: dict[str, Tensor]
    # Where each sequence begins, once the rows are joined end to end.
    starts: list[int]


def padded_rows(sequences: Sequence[Sequence[int]], pad_id: int) -> Rows:
    """One sequence a row, which every encoder accepts."""
    width = max(map(len, sequences))
    ids = torch.tensor([[*ids, *[pad_id] * (width - len(ids))] for ids in sequences])
    mask = torch.arange(width) < torch.tensor([len(ids) for ids in sequences]).unsqueeze(1)
    starts = [row * width for row in range(len(sequences))]
    return Rows({"input_ids": ids, "attention_mask": mask.long()}, starts)


def packed_rows(sequences: Sequence[Sequence[int]], pad_id: int, first_position: int) -> Rows:
    """Several sequences a row, blind to each other, with next to no padding."""
    lengths = [len(ids) for ids in sequences]
    filled = [0] * max(1, math.floor(sum(lengths) / max(_ROW_LENGTH, *lengths)))
    places = {}
    for n in sorted(range(len(sequences)), key=lambda n: -lengths[n]):
        row = filled.index(min(filled))
        places[n] = row, filled[row]
        filled[row] += lengths[n]

    shape = len(filled), max(filled)
    ids = torch.full(shape, pad_id)
    positions = torch.full(shape, first_position)
    owners = torch.full(shape, -1)
    for n, (row, column) in places.items():
        cells = row, slice(column, column + lengths[n])
        ids[cells] = torch.tensor(sequences[n])
        positions[cells] += torch.arange(lengths[n])
        owners[cells] = n
    blind = owners[:, None, :, None] != owners[:, None, None, :]
    mask = torch.zeros(blind.shape).masked_fill(blind, -1e9)
    starts = [places[n][0] * shape[1] + places[n][1] for n in range(len(sequences))]
    return Rows({"input_ids": ids, "position_ids": positions, "attention_mask": mask}, starts)
