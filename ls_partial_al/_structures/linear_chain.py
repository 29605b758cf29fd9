"""The linear-chain CRF."""

from typing import Self

import torch
from torch import Tensor

from ls_partial_al._structures.base import IMPOSSIBLE
from ls_partial_al._structures.checks import Lengths, check_mask, check_tensor, checked_lengths
from ls_partial_al._structures.products import (
    by_columns,
    by_rows,
    log_matmul,
    log_products,
    padded_log_products,
)
from ls_partial_al._structures.scored import Distribution, gradients

# A product of matrices costs the cube of the tags; a step of the forward pass, their square.
_MOST_TAGS_ON_A_CPU = 11
# A GPU has the arithmetic to spare, and pays for each step that it launches. Memory is its limit.
_MOST_CELLS_ON_A_GPU = 2**24


class LinearChainCRF(Distribution):
    """A linear-chain conditional random field: a distribution over each sentence's tag sequences.

    A part is a token, and its value a tag. Lafferty et al. (2001), "Conditional random fields:
    Probabilistic models for segmenting and labeling sequence data".

    - `emissions` is [batch, token, tag], and `transitions` [from tag, to tag].
    - `lengths` is [batch], each at least 1. Leave it out if there is no padding.
    - `can_start` [tag] and `can_follow` [from tag, to tag] are booleans that rule sequences out,
      as the BIO scheme does. Without them every sequence is valid.

    >>> import torch
    >>> from ls_partial_al import LinearChainCRF
    >>> emissions = torch.tensor([[[1.0, 0.0], [0.5, 0.0], [0.5, 0.0]]])
    >>> crf = LinearChainCRF(emissions, transitions=2 * torch.eye(2))  # tags tend to repeat
    >>> crf.argmax()
    tensor([[0, 0, 0]])
    >>> allowed = torch.tensor([[[False, True], [True, True], [True, True]]])
    >>> crf.given(allowed).argmax()  # an answer on the first token changes the others
    tensor([[1, 1, 1]])
    """

    def __init__(
        self,
        emissions: Tensor,
        transitions: Tensor,
        lengths: Lengths = None,
        can_start: Tensor | None = None,
        can_follow: Tensor | None = None,
    ) -> None:
        # In float32 the margins of confident parts round to 1, and the ratio needs their logs.
        scores = check_tensor("emissions", emissions, "batch, token, tag", [None] * 3).double()
        square = [scores.shape[2]] * 2
        transitions = check_tensor("transitions", transitions, "from tag, to tag", square).double()
        if can_start is not None:
            barred = ~check_mask("can_start", can_start, "tag", square[:1])
            scores = torch.cat([scores[:, :1].masked_fill(barred, IMPOSSIBLE), scores[:, 1:]], 1)
        if can_follow is not None:
            barred = ~check_mask("can_follow", can_follow, "from tag, to tag", square)
            transitions = transitions.masked_fill(barred, IMPOSSIBLE)
        self.scores, self.transitions = scores, transitions.expand(len(scores), -1, -1)
        self.lengths = checked_lengths(lengths, scores)

    def log_partition(self) -> Tensor:
        """The log-partition, [batch]: by matrix products for few tags, else the forward pass."""
        tags, is_on_cpu = self.scores.shape[2], self.scores.device.type == "cpu"
        cells = self.scores.numel() * tags
        if tags > _MOST_TAGS_ON_A_CPU if is_on_cpu else cells > _MOST_CELLS_ON_A_GPU:
            return self._forward_pass()
        positions = torch.arange(self.scores.shape[1], device=self.lengths.device)
        real = positions < self.lengths.unsqueeze(1)
        # No transition leads to the first tag, so all rows of a sentence's product are equal.
        if not is_on_cpu:
            steps = self.transitions.unsqueeze(1) * (positions > 0)[:, None, None]
            return padded_log_products(steps + self.scores.unsqueeze(2), real)[:, 0].logsumexp(1)
        rows, places = real.nonzero(as_tuple=True)
        steps = self.transitions.index_select(0, rows) * (places > 0)[:, None, None]
        steps = steps + self.scores[rows, places].unsqueeze(1)
        return log_products(steps, self.lengths.tolist())[:, 0].logsumexp(1)

    def _forward_pass(self) -> Tensor:
        columns, transitions = self.scores.split(1, dim=1), by_columns(self.transitions)
        forward = [columns[0]]
        for column in columns[1:]:
            forward.append(log_matmul(by_rows(forward[-1]), transitions) + column)
        return self._at_last_position(forward).logsumexp((1, 2))

    @torch.no_grad()
    def argmax(self) -> Tensor:
        """The best tags, [batch, token], by the Viterbi algorithm."""
        best, came_from = [self.scores[:, 0]], []
        for column in self.scores.unbind(1)[1:]:
            score, previous = (best[-1].unsqueeze(2) + self.transitions).max(1)
            best.append(score + column)
            came_from.append(previous)
        path = [self._at_last_position(best).argmax(1)]
        for position in range(len(came_from), 0, -1):
            previous = came_from[position - 1].gather(1, path[-1].unsqueeze(1)).squeeze(1)
            path.append(torch.where(position < self.lengths, previous, path[-1]))
        return torch.stack(path[::-1], dim=1)

    def _at_last_position(self, by_position: list[Tensor]) -> Tensor:
        rows = torch.arange(len(self.lengths), device=self.lengths.device)
        return torch.stack(by_position)[self.lengths - 1, rows]

    def _expected_score(self, teacher: Self) -> Tensor:
        def log_partition(scores: Tensor, transitions: Tensor) -> Tensor:
            return teacher._with(scores=scores, transitions=transitions).log_partition()

        tags, tag_pairs = gradients(log_partition, teacher.scores, teacher.transitions)
        return (tags * self.scores).sum((1, 2)) + (tag_pairs * self.transitions).sum((1, 2))
