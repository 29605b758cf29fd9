"""The layers that score spans which may nest."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid, pad

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._structures.nested_spans import NestedSpanCRF
from ls_partial_al._structures.span_table import span_table
from ls_partial_al._tasks.biaffine import Biaffine, projection
from ls_partial_al._tensors import upload

_SIZE = 128
# At first a mention of each label ends at about one word in a hundred.
_FIRST_ODDS = -4.5


class NestedHead(nn.Module):
    """Scores each label of a span by its first word, its last, all its words, and its width.

    Those terms learn from few answers, as a tagger does. A biaffine term then learns which first
    word goes with which last: Yu et al. (2020), "Named entity recognition as dependency parsing".
    """

    def __init__(self, width: int, labels: int, max_width: int) -> None:
        super().__init__()
        self._max_width = max_width
        self.dropout = nn.Dropout(0.1)
        self.first, self.last, self.inside = (nn.Linear(width, labels) for _ in range(3))
        self.widths = nn.Parameter(torch.full((max_width, labels), _FIRST_ODDS))
        self.ends = nn.ModuleList(projection(width, _SIZE) for _ in range(2))
        self.biaffine = Biaffine(_SIZE, labels)

    def forward(self, words: Tensor, sentences: Sequence[Sentence]) -> NestedSpanCRF:
        """Scores [sentence, span, value] from word vectors [sentence, word, width]."""
        widest = min(self._max_width, words.shape[1])
        firsts, stops = (upload(each, words.device) for each in span_table(words.shape[1], widest))
        scores = pad(self.score(words, firsts, stops, widest), (1, 0))
        lengths = [len(sentence.tokens) for sentence in sentences]
        return NestedSpanCRF(scores, lengths, self._max_width)

    def score(self, words: Tensor, firsts: Tensor, stops: Tensor, widest: int) -> Tensor:
        """Scores [sentence, span, label] for spans of at most `widest` words."""
        lasts, dropped = stops - 1, self.dropout(words)
        # As logarithms of probabilities: one word that is outside rules a span out.
        inside = pad(logsigmoid(self.inside(dropped)).double().cumsum(1), (0, 0, 1, 0))
        scores: Tensor = (
            self.first(dropped)[:, firsts]
            + self.last(dropped)[:, lasts]
            + self.widths[lasts - firsts]
            + self._pairs(words, widest)[:, lasts, lasts - firsts]
            + (inside[:, stops] - inside[:, firsts])
        )
        return scores

    def _pairs(self, words: Tensor, widest: int) -> Tensor:
        """The biaffine term, [sentence, last word, width - 1, label]."""
        firsts, lasts = (end(words) for end in self.ends)
        windows = pad(self.biaffine.right(firsts), (0, 0, widest - 1, 0)).unfold(1, widest, 1)
        return (self.biaffine.left(lasts) @ windows).mT.flip(2)
