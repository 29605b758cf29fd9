"""The layers that score links between mentions."""

from collections.abc import Sequence
from math import copysign

import torch
from torch import Tensor, nn

from ls_partial_al._data.sentence import Sentence, Span
from ls_partial_al._structures.assignment import PADDING, Assignment
from ls_partial_al._structures.pairs import IndependentLabels
from ls_partial_al._structures.products import matmul
from ls_partial_al._tasks.biaffine import Biaffine, projection
from ls_partial_al._tasks.links.rules import Rules
from ls_partial_al._tensors import Padding, upload

_SIZE = 300
# Words between two mentions count in powers of two, mentions between them one by one.
_FARTHEST = 7


class LinkHead(nn.Module):
    """A biaffine scorer, plus a term for the two mentions' types and what stands between them."""

    def __init__(self, width: int, rules: Rules) -> None:
        super().__init__()
        self._rules = rules
        self._types = {name: n for n, name in enumerate(rules.typed)}
        values = len(rules.labels) + 1
        self.ends = nn.ModuleList(projection(width, _SIZE) for _ in range(2))
        self.between = projection(width, _SIZE)
        self.biaffine = Biaffine(_SIZE, values)
        # The two types, and the two distances.
        sizes = len(rules.typed), len(rules.typed), 2 * _FARTHEST + 1, 2 * _FARTHEST + 1
        self.features = nn.ModuleList(nn.Embedding(size, _SIZE) for size in sizes)
        for weight in self.features.parameters():
            nn.init.normal_(weight, std=0.3)
        self.context = nn.Sequential(
            nn.Linear(3 * _SIZE, _SIZE), nn.ELU(), nn.Dropout(0.1), nn.Linear(_SIZE, values)
        )

    def forward(
        self, words: Tensor, sentences: Sequence[Sentence]
    ) -> IndependentLabels | Assignment:
        """Scores [sentence, pair, label] from word vectors [sentence, word, width]."""
        by_sentence = [self._rules.pairs(sentence) for sentence in sentences]
        facts, permitted = [], []
        for row, (sentence, pairs) in enumerate(zip(sentences, by_sentence, strict=True)):
            for source, target in pairs:
                facts.append([row, *self._facts(sentence, source, target)])
                labels = self._rules.permitted(source, target)
                permitted.append([True, *(label in labels for label in self._rules.labels)])

        table = upload(facts, words.device, torch.long).reshape(-1, 11)
        scores = self.score(words, table)

        counts = [len(pairs) for pairs in by_sentence]
        padding = Padding.of(counts, words.device)
        by_row = padding.add(scores)
        allowed = padding.add(upload(permitted, words.device, torch.bool).view(scores.shape), True)
        if not self._rules.unique:
            return IndependentLabels(by_row, counts).given(allowed)
        # A source is told by its first and last word.
        groups = padding.add(table[:, 1] * (words.shape[1] + 1) + table[:, 2], PADDING)
        unique = [False, *(label in self._rules.unique for label in self._rules.labels)]
        return Assignment(by_row, groups, upload(unique, words.device)).given(allowed)

    def score(self, words: Tensor, table: Tensor) -> Tensor:
        """Scores [pair, label]. A pair's row in `table` has its sentence, then its `_facts`."""
        rows, borders, features = table[:, 0], table[:, 1:7].reshape(-1, 3, 2), table[:, 7:]
        sums = nn.functional.pad(words.cumsum(1), (0, 0, 1, 0))[rows[:, None, None], borders]
        means = (sums[:, :, 1] - sums[:, :, 0]) / borders.diff().clamp(min=1)
        marks = [embed(features[:, n]) for n, embed in enumerate(self.features)]
        one, other = (end(means[:, n]) + marks[n] for n, end in enumerate(self.ends))
        between = self.between(means[:, 2]) + marks[2] + marks[3]
        scores = matmul(self.biaffine.right(other).unsqueeze(1), self.biaffine.left(one).mT)[:, 0]
        in_context: Tensor = self.context(torch.cat([one, other, between], 1))
        return scores + in_context

    def _facts(self, sentence: Sentence, source: Span, target: Span) -> list[int]:
        """Where each mention and the text between them begin and end, then the four features."""
        one, other = sentence.tokens_in(source.extent), sentence.tokens_in(target.extent)
        start = min(one.stop, other.stop)
        stop = max(one.start, other.start, start)
        left, right = min(source.end, target.end), max(source.start, target.start)
        passed = sum(left <= span.start and span.end <= right for span in sentence.spans or ())
        distances = [
            _FARTHEST + int(copysign(min(1 + count, _FARTHEST), other.start - one.start))
            for count in ((stop - start).bit_length(), passed)
        ]
        # A partial answer does not tell how many mentions stand between. The middle is for that.
        if not sentence.unknown_tokens.isdisjoint(range(start, stop)):
            distances[1] = _FARTHEST
        types = (self._types[end.kind, end.label] for end in (source, target))
        return [one.start, one.stop, other.start, other.stop, start, stop, *types, *distances]
