"""Products of many small matrices, kept as logarithms."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ls_partial_al._structures.base import IMPOSSIBLE

_LEAST = 1e-300


def matmul(left: Tensor, right: Tensor) -> Tensor:
    """[batch, row, inner] times [batch, inner, column], with no need of a compiler.

    With one row, the gradient of `@` is an outer product. On a GPU, PyTorch 2.13 has Triton
    build a kernel for those, which takes a C compiler.
    """
    if left.shape[1] == 1 and left.device.type != "cpu":
        return (left.mT * right).sum(1, keepdim=True)
    return left @ right


class Scaled(NamedTuple):
    """Matrices as plain numbers of at most 1, which a library multiplies fast."""

    weights: Tensor
    peaks: Tensor


def by_rows(logs: Tensor) -> Scaled:
    """Exponentiates [..., row, column], with each row divided by its peak."""
    peaks = logs.detach().amax(-1, keepdim=True)
    return Scaled((logs - peaks).exp(), peaks)


def by_columns(logs: Tensor) -> Scaled:
    """Exponentiates [..., row, column], with each column divided by its peak."""
    return Scaled(*(part.mT for part in by_rows(logs.mT)))


def log_matmul(rows: Scaled, columns: Scaled) -> Tensor:
    """The logarithm of a product of matrices, [batch, row, column].

    In float64, an entry is lost only if it is 690 below the peaks of its row and column.
    """
    product = matmul(rows.weights, columns.weights)
    logs = product.clamp(min=_LEAST).log() + (rows.peaks + columns.peaks)
    return logs.masked_fill(product < _LEAST, IMPOSSIBLE)


def log_products(matrices: Tensor, lengths: list[int]) -> Tensor:
    """Multiplies each run of `matrices` [step, from, to], in log depth. Gives [run, from, to].

    It is for a CPU, where it spares the work on padding.
    """
    sizes = np.array(lengths)
    while sizes.max() > 1:
        run = np.repeat(np.arange(len(sizes)), sizes)
        place = np.arange(len(run)) - (sizes.cumsum() - sizes)[run]
        evens = np.flatnonzero(place % 2 == 0)
        with_partner = np.flatnonzero(place[evens] + 1 < sizes[run[evens]])
        kept, paired, firsts = map(torch.from_numpy, (evens, with_partner, evens[with_partner]))
        left, right = matrices.index_select(0, firsts), matrices.index_select(0, firsts + 1)
        products = log_matmul(by_rows(left), by_columns(right))
        matrices = matrices.index_select(0, kept).index_copy(0, paired, products)
        sizes = (sizes + 1) // 2
    return matrices


def padded_log_products(matrices: Tensor, real: Tensor) -> Tensor:
    """Likewise for [run, step, from, to], of which the boolean [run, step] counts.

    What it does depends on the shapes alone, so a GPU is never waited for.
    """
    apart = ~torch.eye(matrices.shape[2], dtype=torch.bool, device=matrices.device)
    identity = matrices.new_zeros(apart.shape).masked_fill(apart, IMPOSSIBLE)
    matrices = torch.where(real[:, :, None, None], matrices, identity)
    while (steps := matrices.shape[1]) > 1:
        if steps % 2:
            matrices = torch.cat([matrices, identity.expand(len(real), 1, -1, -1)], 1)
        left, right = matrices.reshape(-1, 2, *identity.shape).unbind(1)
        matrices = log_matmul(by_rows(left), by_columns(right)).view(len(real), -1, *identity.shape)
    return matrices[:, 0]
