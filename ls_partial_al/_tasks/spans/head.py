"""The layers that score BIO tags."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._structures.checks import Lengths
from ls_partial_al._structures.linear_chain import LinearChainCRF
from ls_partial_al._tasks.base import Allowed


class CRFHead(nn.Module):
    """A linear layer for each word's tags, and a learnt score for each transition."""

    can_start: Tensor
    can_follow: Tensor

    def __init__(self, width: int, can_start: Allowed, can_follow: Allowed) -> None:
        super().__init__()
        tags = len(can_start)
        self.emit = nn.Sequential(nn.Dropout(0.1), nn.Linear(width, tags))
        self.transitions = nn.Parameter(torch.zeros(tags, tags))
        self.register_buffer("can_start", torch.tensor(can_start), persistent=False)
        self.register_buffer("can_follow", torch.tensor(can_follow), persistent=False)

    def forward(self, words: Tensor, sentences: Sequence[Sentence]) -> LinearChainCRF:
        """Scores [sentence, word, tag] from word vectors [sentence, word, width]."""
        return self.over(words, [len(sentence.tokens) for sentence in sentences])

    def over(self, words: Tensor, lengths: Lengths) -> LinearChainCRF:
        """Likewise, from the sentences' lengths alone."""
        grammar = self.can_start, self.can_follow
        return LinearChainCRF(self.emit(words), self.transitions, lengths, *grammar)
