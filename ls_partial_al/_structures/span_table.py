"""The order in which a sentence's spans are a structure's parts. It needs no torch."""

import numpy as np
from numpy.typing import NDArray


def first_spans(tokens: int, max_width: int) -> NDArray[np.intp]:
    """For each token, how many spans end before it. One more entry holds the number of all."""
    return np.cumsum(np.minimum(np.arange(tokens + 1), max_width))


def tokens_with(spans: int, max_width: int) -> int:
    """The fewest tokens that have so many spans."""
    return int(np.searchsorted(first_spans(spans, max_width), spans))


def span_table(tokens: int, max_width: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each span's start and exclusive stop: by their stop, the narrower first.

    So a sentence's spans are the first ones of any longer sentence, and padding comes last.
    """
    firsts = first_spans(tokens, max_width)
    lasts = np.repeat(np.arange(tokens), np.diff(firsts))
    return lasts - (np.arange(len(lasts)) - firsts[lasts]), lasts + 1
