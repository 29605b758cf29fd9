"""Sums over dependency trees with one root, by the Matrix-Tree theorem.

Koo et al. (2007), "Structured prediction models via the matrix-tree theorem". Here `arcs` is
[batch, word, head], where head 0 is the root, and `lengths` is [batch].
"""

import math

import torch
from torch import Tensor

from ls_partial_al._tensors import may_look_at

# Impossible arcs cancel in the elimination. At this size float64 keeps 11 digits through that.
_FLOOR = -1e5
# A determinant of this size has lost as many of its 16 digits as it has zeros.
_LEAST_DETERMINANT = 1e-7


def log_partition(arcs: Tensor, lengths: Tensor) -> Tensor:
    """The log-partition, [batch]: by a determinant, or by elimination where that is inexact."""
    real = torch.arange(arcs.shape[1], device=arcs.device) < lengths.unsqueeze(1)
    totals = arcs.detach().logsumexp(2, keepdim=True)
    weights = (arcs - totals).exp() * real.unsqueeze(2)
    between = weights[:, :, 1:]
    laplacian = torch.diag_embed(between.sum(2) + ~real) - between
    # The determinant is now the chance that words which each draw a head make a tree.
    laplacian = torch.cat([weights[:, :, :1], laplacian[:, :, 1:]], 2)
    logs: Tensor = torch.linalg.slogdet(laplacian).logabsdet
    unsafe = ~(logs > math.log(_LEAST_DETERMINANT))
    if not may_look_at(unsafe):
        return logs * torch.where(unsafe, math.nan, 1.0) + (totals.squeeze(2) * real).sum(1)
    if not unsafe.any():
        return logs + (totals.squeeze(2) * real).sum(1)
    # A singular matrix would make every gradient NaN, even with its value left out.
    result = arcs.new_zeros(len(arcs))
    result[unsafe] = by_elimination(arcs[unsafe], lengths[unsafe])
    if not unsafe.all():
        result[~unsafe] = log_partition(arcs[~unsafe], lengths[~unsafe])
    return result


def by_elimination(arcs: Tensor, lengths: Tensor) -> Tensor:
    """The log-partition, [batch], by eliminating the words one by one.

    A determinant subtracts, and loses every digit where the scores favour a cycle. This needs only
    sums of positive terms, so it runs on logarithms, and gives an impossible arc a marginal of 0.
    """
    real = torch.arange(arcs.shape[1], device=arcs.device) < lengths.unsqueeze(1)
    peaks = arcs.detach().amax(2) * real
    arcs = (arcs - peaks.unsqueeze(2)).clamp(min=_FLOOR)
    longest_first = lengths.argsort(descending=True)
    sizes: list[int] = lengths[longest_first].tolist()
    waiting = list(arcs[longest_first].unbind())

    # A sentence joins when the elimination reaches its last word, so padding costs nothing.
    graphs, total = arcs.new_zeros(0, sizes[0], sizes[0] + 1), arcs.new_zeros(0)
    for word in range(sizes[0], 0, -1):
        if joining := [waiting.pop(0)[:word, : word + 1] for _ in range(sizes.count(word))]:
            graphs = torch.cat([graphs, torch.stack(joining)])
            total = torch.cat([total, total.new_zeros(len(joining))])
        if word > 1:
            own_heads = graphs[:, -1, :-1]
            # The root is left out of every pivot but the last, which allows it one word only.
            pivot = own_heads[:, 1:].logsumexp(1, keepdim=True)
            through_word = graphs[:, :-1, -1:] + (own_heads - pivot).unsqueeze(1)
            graphs, total = graphs[:, :-1, :-1].logaddexp(through_word), total + pivot.squeeze(1)
    return (total + graphs[:, 0, 0])[longest_first.argsort()] + peaks.sum(1)
