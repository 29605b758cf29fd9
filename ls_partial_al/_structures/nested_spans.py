"""The CRF over spans that may nest but not cross."""

from collections.abc import Callable
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from ls_partial_al._errors import UserError
from ls_partial_al._structures.base import IMPOSSIBLE
from ls_partial_al._structures.checks import Lengths, check_tensor, checked_lengths
from ls_partial_al._structures.scored import Distribution, gradients
from ls_partial_al._structures.span_table import first_spans, span_table, tokens_with
from ls_partial_al._tensors import upload

# Joins the alternatives along the last axis: by their sum, or by the best.
_Reduce = Callable[[Tensor], Tensor]


class NestedSpanCRF(Distribution):
    """A distribution over each sentence's sets of labelled spans, which may nest but not cross.

    A part is a span. Its value is 0 if it is no mention, and else its label. The sums are those of
    the inside algorithm (Baker 1979, "Trainable grammars for speech recognition"), and take time
    in proportion to the tokens times the square of `max_width`.

    - `scores` is [batch, span, value], with the spans in the order of `NestedSpanCRF.spans`.
    - `lengths` is [batch], in tokens, each at least 1. Leave it out if there is no padding.
    - `max_width` is the most tokens in a span. Leave it out for all spans.

    >>> import torch
    >>> from ls_partial_al import NestedSpanCRF
    >>> NestedSpanCRF.spans(3).tolist()
    [[0, 1], [1, 2], [0, 2], [2, 3], [1, 3], [0, 3]]
    >>> scores = torch.zeros(1, 6, 2)
    >>> scores[0, :, 1] = torch.tensor([1.0, -1.0, 2.0, -1.0, 3.0, 1.0])
    >>> crf = NestedSpanCRF(scores)
    >>> crf.argmax()  # [0, 2] would cross [1, 3], which scores higher
    tensor([[1, 0, 0, 0, 1, 1]])
    >>> allowed = torch.ones(1, 6, 2, dtype=torch.bool)
    >>> allowed[0, 2, 0] = False  # an answer: [0, 2] is a mention
    >>> crf.given(allowed).argmax()
    tensor([[1, 0, 1, 0, 0, 1]])
    """

    def __init__(
        self, scores: Tensor, lengths: Lengths = None, max_width: int | None = None
    ) -> None:
        self.scores = check_tensor("scores", scores, "batch, span, value", [None] * 3).double()
        count, widest = scores.shape[1], _checked_width(max_width, scores.shape[1])
        tokens = tokens_with(count, widest)
        firsts = first_spans(tokens, widest)
        if not count or firsts[-1] != count or scores.shape[2] < 2:
            raise UserError(
                f"`scores` has the shape {list(scores.shape)}.",
                "Give a row for each of `NestedSpanCRF.spans(tokens, max_width)`, with a score "
                "for no mention and one for each label.",
            )
        starts, stops = span_table(tokens, widest)
        self._starts, self._stops = (upload(each, scores.device) for each in (starts, stops))
        # [last token, width - 1]: that span's number. Where there is none, any number.
        band = firsts[:-1, None] + np.arange(min(tokens, widest))
        self._band = upload(np.minimum(band, count - 1), scores.device)
        self._real = self._stops <= checked_lengths(lengths, scores[:, :tokens]).unsqueeze(1)
        self._is_mention = torch.zeros_like(self._real)

    @staticmethod
    def spans(tokens: int, max_width: int | None = None) -> Tensor:
        """The parts of a sentence of so many tokens: [span, 2], a start and an exclusive stop.

        They are ordered by their stop, the narrower first, so a shorter sentence has the first.
        """
        return torch.from_numpy(
            np.column_stack(span_table(tokens, _checked_width(max_width, tokens)))
        )

    def given(self, allowed: Tensor) -> Self:
        """A copy with only the structures that agree with the boolean [batch, span, value].

        A span that must be a mention rules out all that cross it. It then constrains no other, and
        leaves the chart, where its infinite odds would drown every other score.
        """
        scores = super().given(allowed).scores
        is_mention = self._is_mention | (~allowed[:, :, 0] & self._real)
        is_label = torch.arange(scores.shape[2], device=scores.device) > 0
        barred = self._crossing(is_mention).unsqueeze(2) & is_label
        return self._with(scores=scores.masked_fill(barred, IMPOSSIBLE), _is_mention=is_mention)

    def log_partition(self) -> Tensor:
        """The log-partition, [batch]."""
        labelled = self.scores[:, :, 1:].logsumexp(2)
        plain = torch.where(~self._is_mention, self.scores[:, :, 0], labelled)
        inside = self._inside(self._odds(labelled), lambda terms: terms.logsumexp(-1))
        return plain.masked_fill(~self._real, 0).sum(1) + inside

    def marginals(self) -> Tensor:
        """Each value's probability, [batch, span, value], and 0 on padding."""
        # That of no mention is a difference, which may be rounded to just under 0.
        return super().marginals().clamp(min=0)

    def argmax(self) -> Tensor:
        """The best structure's values, [batch, span]. Its spans are the best score's gradient."""
        best, labels = self.scores.detach()[:, :, 1:].max(2)

        def best_score(odds: Tensor) -> Tensor:
            return self._inside(odds, lambda terms: terms.max(-1).values)

        is_chosen = gradients(best_score, self._odds(best))[0] > 0
        return (labels + 1) * (is_chosen | self._is_mention)

    def _odds(self, labelled: Tensor) -> Tensor:
        """What each undecided span gains by being a mention, [batch, span]."""
        odds = labelled - self.scores[:, :, 0]
        return odds.masked_fill(self._is_mention | ~self._real, IMPOSSIBLE)

    def _inside(self, odds: Tensor, reduce: _Reduce) -> Tensor:
        """Reduces over all sets of spans that do not cross, [batch].

        A stretch is read in one way only: as a run of pieces. A piece is one token, or a wider
        mention with all that lies in it. Padding is made of pieces that score 0.
        """
        # Cloned, since a tensor made in inference mode cannot be kept for a backward pass.
        by_width = odds[:, self._band.clone()].unbind(2)
        single = reduce(pad(by_width[0].unsqueeze(2), (1, 0)))
        pieces = [single]
        # [batch, stretch, n]: its first piece, of width n + 1, and the whole of what follows that.
        first = rest = single.unsqueeze(2)
        for before, own in enumerate(by_width[1:], 1):
            first, rest, own = first[:, :-1], rest[:, 1:], own[:, before:]
            within = reduce(first + rest)
            piece = within + own
            whole = reduce(torch.stack([within, piece], 2))
            first = torch.cat([first, piece.unsqueeze(2)], 2)
            rest = torch.cat([whole.unsqueeze(2), rest], 2)
            pieces.append(pad(piece, (before, 0), value=IMPOSSIBLE))
        # [batch, n]: the sentence up to n tokens before the one that is reached.
        prefixes = odds.new_zeros(len(odds), len(pieces))
        for ending in torch.stack(pieces, 2).unbind(1):
            prefixes = torch.cat([reduce(prefixes + ending).unsqueeze(1), prefixes[:, :-1]], 1)
        return prefixes[:, 0]

    def _crossing(self, marked: Tensor) -> Tensor:
        """The spans that cross one of the marked, both [batch, span]."""
        starts, stops = (each.expand_as(marked) for each in (self._starts, self._stops))
        borders = torch.arange(len(self._band) + 1, device=marked.device).expand(len(marked), -1)
        # From each border, how far the marked spans that start or stop there reach.
        right = borders.scatter_reduce(1, starts, torch.where(marked, stops, starts), "amax")
        left = borders.scatter_reduce(1, stops, torch.where(marked, starts, stops), "amin")
        # A span has the inner borders of the next narrower one with its stop, and one more.
        inner, is_wide = self._starts + 1, self._stops - self._starts > 1
        right = torch.where(is_wide, right[:, inner], stops)[:, self._band].cummax(2).values
        left = torch.where(is_wide, left[:, inner], stops)[:, self._band].cummin(2).values
        place = slice(None), self._stops - 1, self._stops - inner
        return (right[place] > stops) | (left[place] < starts)


def _checked_width(max_width: int | None, unlimited: int) -> int:
    if max_width is None:
        return unlimited
    if type(max_width) is not int or max_width < 1:
        raise UserError(f"`max_width` is {max_width!r}.", "Give a whole number from 1 on, or None.")
    return max_width
