"""Labelled dependency trees: non-projective, with one root."""

from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor

from ls_partial_al._structures.base import IMPOSSIBLE
from ls_partial_al._structures.spanning import best_heads

# Impossible arcs cancel in the elimination. At this size float64 keeps 11 digits through that.
_FLOOR = -1e5


@dataclass(frozen=True)
class Tree:
    """A word's value is head * relations + relation. Head 0 is the root; words count from 1."""

    scores: Tensor  # [batch, word, head, relation]
    lengths: Tensor  # [batch], each at least 1

    @classmethod
    def constrained(cls, scores: Tensor, lengths: Tensor, root_relation: int | None) -> Self:
        """A root relation is the root's only one, and no other word's."""
        heads, relations = (torch.arange(n, device=scores.device) for n in scores.shape[2:])
        barred = ((heads == heads[1:, None]) | (heads > lengths[:, None, None])).unsqueeze(3)
        if root_relation is not None:
            barred = barred | ((heads == 0).unsqueeze(1) != (relations == root_relation))
        return cls(scores.masked_fill(barred, IMPOSSIBLE), lengths)

    def given(self, allowed: Tensor) -> Self:
        barred = ~allowed.reshape(self.scores.shape)
        return replace(self, scores=self.scores.masked_fill(barred, IMPOSSIBLE))

    def log_partition(self) -> Tensor:
        return _matrix_tree(self.scores.logsumexp(3).double(), self.lengths)

    def marginals(self) -> Tensor:
        scores = self.scores.detach().double()
        with torch.enable_grad():
            arcs = scores.logsumexp(3).requires_grad_()
            (of_arcs,) = torch.autograd.grad(_matrix_tree(arcs, self.lengths).sum(), arcs)
        return (of_arcs.clamp(0, 1).unsqueeze(3) * scores.softmax(3)).flatten(2)

    def cross_entropy(self, teacher: Self) -> Tensor:
        return self.log_partition() - (teacher.marginals() * self.scores.flatten(2)).sum((1, 2))

    @torch.no_grad()
    def argmax(self) -> Tensor:
        best, relations = self.scores.max(3)
        arcs = best.double().cpu().numpy()
        rows = [
            best_heads(arcs[row, :length, : length + 1]) + [0] * (best.shape[1] - length)
            for row, length in enumerate(self.lengths.tolist())
        ]
        heads = torch.tensor(rows, device=best.device)
        return heads * self.scores.shape[3] + relations.gather(2, heads.unsqueeze(2)).squeeze(2)


def _matrix_tree(arcs: Tensor, lengths: Tensor) -> Tensor:
    """[batch]: the log-determinant of the Matrix-Tree theorem, for `arcs` [batch, word, head].

    A library's determinant subtracts, and loses every digit where the scores favour a cycle.
    Eliminating the words one by one needs only sums of positive terms, so it runs on logarithms.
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
