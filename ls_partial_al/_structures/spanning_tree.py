"""Labelled dependency trees: non-projective, with one root."""

from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor

from ls_partial_al._structures import matrix_tree
from ls_partial_al._structures.base import IMPOSSIBLE
from ls_partial_al._structures.chu_liu_edmonds import best_heads


@dataclass(frozen=True)
class SpanningTreeCRF:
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
        return matrix_tree.log_partition(self.scores.logsumexp(3).double(), self.lengths)

    def marginals(self) -> Tensor:
        scores = self.scores.detach().double()
        with torch.enable_grad():
            arcs = scores.logsumexp(3).requires_grad_()
            total = matrix_tree.by_elimination(arcs, self.lengths).sum()
            (of_arcs,) = torch.autograd.grad(total, arcs)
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
