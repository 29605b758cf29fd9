"""The layers that score dependency arcs."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._structures.products import matmul
from ls_partial_al._structures.spanning_tree import SpanningTreeCRF
from ls_partial_al._tasks.biaffine import Biaffine, projection
from ls_partial_al._tensors import Padding

_ARC_SIZE, _RELATION_SIZE = 500, 100
_FARTHEST = 10


class _PairScorer(nn.Module):
    """A biaffine score for each label of each word with each head."""

    def __init__(self, width: int, size: int, labels: int) -> None:
        super().__init__()
        self.as_dependent, self.as_head = projection(width, size), projection(width, size)
        self.root = nn.Parameter(torch.zeros(size))
        self.biaffine = Biaffine(size, labels)

    def forward(self, words: Tensor, padding: Padding) -> Tensor:
        """Scores [sentence, word, head, label] from the batch's words end to end, [word, width]."""
        dependents = padding.add(self.biaffine.left(self.as_dependent(words)))
        heads = padding.add(self.as_head(words))
        heads = self.biaffine.right(torch.cat([self.root.expand(len(heads), 1, -1), heads], 1))
        scores: Tensor = matmul(dependents.flatten(1, 2), heads.mT)
        return scores.view(*dependents.shape[:3], -1).mT


class TreeHead(nn.Module):
    """Biaffine scorers of arcs and of relations, plus a learnt term for an arc's length."""

    def __init__(self, width: int, relations: int, root_relation: int | None) -> None:
        super().__init__()
        self.arcs = _PairScorer(width, _ARC_SIZE, 1)
        self.relations = _PairScorer(width, _RELATION_SIZE, relations)
        self.distances = nn.Parameter(torch.zeros(2 * _FARTHEST + 1, 1))
        self._root_relation = root_relation

    def forward(self, words: Tensor, sentences: Sequence[Sentence]) -> SpanningTreeCRF:
        """Scores [sentence, word, head, relation] from word vectors [sentence, word, width]."""
        lengths = [len(sentence.tokens) for sentence in sentences]
        scores = self.score(words, Padding.of(lengths, words.device))
        return SpanningTreeCRF(scores, lengths, self._root_relation)

    def score(self, words: Tensor, padding: Padding) -> Tensor:
        """The scores alone, with no arc ruled out."""
        heads = torch.arange(words.shape[1] + 1, device=words.device)
        words = padding.remove(words)
        # No word heads itself, so the distance 0 is free to stand for the root.
        distances = (heads - heads[1:, None]).clamp(-_FARTHEST, _FARTHEST) * (heads > 0)
        arcs = self.arcs(words, padding) + self.distances[distances + _FARTHEST]
        scores: Tensor = arcs + self.relations(words, padding)
        return scores
