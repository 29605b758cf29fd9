"""Labelled dependency trees: non-projective, with one root."""

from functools import partial

import torch
from torch import Tensor

from ls_partial_al._errors import UserError
from ls_partial_al._structures import matrix_tree
from ls_partial_al._structures.base import IMPOSSIBLE
from ls_partial_al._structures.checks import Lengths, check_tensor, checked_lengths
from ls_partial_al._structures.chu_liu_edmonds import best_heads
from ls_partial_al._structures.scored import Distribution, gradients
from ls_partial_al._tensors import upload


class SpanningTreeCRF(Distribution):
    """A distribution over each sentence's labelled dependency trees: non-projective, one root.

    A part is a word, and its value `head * relations + relation`. Head 0 is the root, and words
    count from 1. The sums are by the Matrix-Tree theorem, after Koo et al. (2007), "Structured
    prediction models via the matrix-tree theorem". `argmax` is the Chu-Liu/Edmonds algorithm.

    - `scores` is [batch, word, head, relation], with one head more than words. For unlabelled
      trees the last axis has the size 1. `given` also takes `allowed` in this shape.
    - `lengths` is [batch], each at least 1. Leave it out if there is no padding.
    - `root_relation`, if given, is the root word's only relation, and no other word's.

    >>> import torch
    >>> from ls_partial_al import SpanningTreeCRF
    >>> scores = torch.zeros(1, 3, 4, 1)
    >>> round(SpanningTreeCRF(scores).log_partition().exp().item())  # trees of three words
    9
    >>> scores[0, 0, 2] = scores[0, 2, 2] = 5.0  # the first and the last word favour word 2
    >>> SpanningTreeCRF(scores).argmax()
    tensor([[2, 0, 2]])
    """

    def __init__(
        self, scores: Tensor, lengths: Lengths = None, root_relation: int | None = None
    ) -> None:
        axes = "batch, word, head, relation"
        words = check_tensor("scores", scores, axes, [None] * 4).shape[1]
        check_tensor("scores", scores, axes, [None, words, words + 1, None])
        self.lengths = checked_lengths(lengths, scores)
        heads, relations = (torch.arange(n, device=scores.device) for n in scores.shape[2:])
        barred = ((heads == heads[1:, None]) | (heads > self.lengths[:, None, None])).unsqueeze(3)
        if root_relation is not None:
            if root_relation not in range(len(relations)):
                raise UserError(f"there is no relation {root_relation}.", "They count from 0.")
            barred = barred | ((heads == 0).unsqueeze(1) != (relations == root_relation))
        # All relations of all arcs are too many for float64, and half precision is too little.
        scores = scores.to(torch.promote_types(scores.dtype, torch.float32))
        self.scores = scores.masked_fill(barred, IMPOSSIBLE)

    def log_partition(self) -> Tensor:
        """The log-partition, [batch]."""
        return matrix_tree.log_partition(self.scores.logsumexp(3).double(), self.lengths)

    def marginals(self) -> Tensor:
        """Each labelled arc's probability, [batch, word, head * relations + relation]."""
        scores = self.scores.detach().double()
        exact = partial(matrix_tree.by_elimination, lengths=self.lengths)
        (of_arcs,) = gradients(exact, scores.logsumexp(3))
        return (of_arcs.clamp(0, 1).unsqueeze(3) * scores.softmax(3)).flatten(2)

    @torch.no_grad()
    def argmax(self) -> Tensor:
        """The best tree, [batch, word], as `head * relations + relation`."""
        best, relations = self.scores.max(3)
        arcs = best.double().cpu().numpy()
        rows = [
            best_heads(arcs[row, :length, : length + 1]) + [0] * (best.shape[1] - length)
            for row, length in enumerate(self.lengths.tolist())
        ]
        heads = upload(rows, best.device)
        return heads * self.scores.shape[3] + relations.gather(2, heads.unsqueeze(2)).squeeze(2)
