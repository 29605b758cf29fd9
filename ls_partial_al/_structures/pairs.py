"""Parts that take their values independently, as pairs of mentions take their labels."""

import torch
from torch import Tensor

from ls_partial_al._structures.checks import Lengths, check_tensor, checked_lengths
from ls_partial_al._structures.scored import Distribution


class IndependentLabels(Distribution):
    """A softmax over each part's labels, with no constraint between the parts.

    `scores` is [batch, part, label]. `lengths` is [batch], each row's number of parts; leave it
    out if there is no padding.

    >>> import torch
    >>> from ls_partial_al import IndependentLabels
    >>> labels = IndependentLabels(torch.tensor([[[0.0, 2.0], [1.0, 0.0], [0.0, 0.0]]]), [2])
    >>> labels.argmax()[0, :2].tolist()
    [1, 0]
    >>> labels.marginals()[0].round(decimals=2).tolist()
    [[0.12, 0.88], [0.73, 0.27], [0.0, 0.0]]
    """

    def __init__(self, scores: Tensor, lengths: Lengths = None) -> None:
        self.scores = check_tensor("scores", scores, "batch, part, label", [None] * 3).double()
        parts = torch.arange(scores.shape[1], device=scores.device)
        self._real = parts < checked_lengths(lengths, scores, least=0).unsqueeze(1)

    def log_partition(self) -> Tensor:
        """The log-partition, [batch]."""
        return (self.scores.logsumexp(2) * self._real).sum(1)

    def marginals(self) -> Tensor:
        """Each label's probability, [batch, part, label], and 0 on padding."""
        return self.scores.detach().softmax(2) * self._real.unsqueeze(2)

    def argmax(self) -> Tensor:
        """Each part's best label, [batch, part]."""
        return self.scores.argmax(2)
