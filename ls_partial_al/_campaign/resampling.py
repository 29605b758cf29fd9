"""How far a score on the dev set is luck."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def resampled_f1(by_sentence: Sequence[Mapping[str, Any]], resamples: int) -> NDArray[np.float64]:
    """Bootstraps F1, from 0 to 1: first as it is, then for each draw. Every call draws alike."""
    counts = np.array([(2 * s["correct"], s["predicted"] + s["gold"]) for s in by_sentence])
    draws = np.random.default_rng(0).integers(len(counts), size=(resamples, len(counts)))
    totals = np.vstack([counts.sum(0), counts[draws].sum(1)])
    return np.asarray(totals[:, 0] / np.maximum(totals[:, 1], 1))
