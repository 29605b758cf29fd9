"""95% intervals for a task's measures, from a stratified random sample of sentences.

A measure is a ratio of two totals. Its variance is taken over sentences, so errors that come
together widen it. That variance gives an effective number of trials, and those Clopper and
Pearson's interval, which stays honest for shares near 1.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, stdtrit

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._tasks.base import Task

# By measure: a sentence's share of its numerator and of its denominator.
Counts = Mapping[str, tuple[float, float]]
# In planning: how alike two items of one sentence are in being wrong.
_LIKENESS = 0.15
# With so many errors in a sample, its own variance counts for half.
_HALF_TRUSTED = 20


class Estimate(NamedTuple):
    """From 0 to 100."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Stratum:
    sample: Sequence[Counts]
    # The sentences that it was drawn from. None is an endless supply.
    size: int | None = None
    # Of the errors that are expected in all strata. None expects as many in each item.
    error_share: float | None = None


def collapsed(strata: Sequence[Stratum]) -> list[Stratum]:
    """Joins each stratum that skips have left without a variance to its neighbour."""
    joined = list(strata[:1])
    for stratum in strata[1:]:
        last = joined[-1]
        if any(len(each.sample) < min(2, each.size or 2) for each in (last, stratum)):
            size = (last.size or 0) + (stratum.size or 0)
            share = (last.error_share or 0) + (stratum.error_share or 0)
            joined[-1] = Stratum([*last.sample, *stratum.sample], size, share)
        else:
            joined.append(stratum)
    return joined


def counts_of(task: Task, truth: Sentence, said: Sentence) -> Counts:
    scores = task.score([truth], [said])
    if "las" in scores:
        return {"las": (2 * scores["correct"], scores["predicted"] + scores["gold"])}
    layers = {f"{name}_": scores[name] for name in ("entities", "triggers") if name in scores}
    return {
        prefix + name: counts
        for prefix, layer in ({"": scores} | layers).items()
        for name, counts in _of_layer(layer).items()
    }


def _of_layer(layer: Mapping[str, Any]) -> Counts:
    right, found, wanted = layer["correct"], layer["predicted"], layer["gold"]
    return {
        "precision": (right, found),
        "recall": (right, wanted),
        "f1": (right, (found + wanted) / 2),
    }


def estimates(strata: Sequence[Stratum]) -> dict[str, Estimate]:
    strata = [stratum for stratum in strata if stratum.sample]
    return {
        name: _ratio(
            [np.array([counts[name] for counts in s.sample], dtype=float) for s in strata],
            strata,
        )
        for name in (strata[0].sample[0] if strata else ())
    }


def _ratio(samples: Sequence[NDArray[np.float64]], strata: Sequence[Stratum]) -> Estimate:
    sizes, all_shares = [s.size for s in strata], sum(s.error_share or 0 for s in strata)
    weights = [(size or len(rows)) / len(rows) for rows, size in zip(samples, sizes, strict=True)]
    right, total = np.array(weights) @ np.array([rows.sum(0) for rows in samples])
    if not total:
        return Estimate(0.0, 0.0, 100.0)
    share, variance, independent = float(right / total), 0.0, 0.0
    for rows, stratum, weight in zip(samples, strata, weights, strict=True):
        unseen = 1 - len(rows) / stratum.size if stratum.size else 1
        if len(rows) > 1:
            variance += (
                weight**2 * unseen * len(rows) * (rows[:, 0] - share * rows[:, 1]).var(ddof=1)
            )
        own = weight * rows[:, 1].sum()
        if stratum.error_share is not None:
            own = total * stratum.error_share / all_shares
        independent += weight * unseen * own
    if not independent and all(len(r) == size for r, size in zip(samples, sizes, strict=True)):
        return Estimate(100 * share, 100 * share, 100 * share)
    # A sample with few errors cannot show how they cluster, so it counts as no better than
    # independent items, each as likely to be wrong as was expected.
    trials = total**2 / (independent or total)
    if variance and 0 < share < 1:
        by_variance = share * (1 - share) * total**2 / variance
        # Strata by expected errors can do better than that, and show it as the errors add up.
        errors = sum((rows[:, 1] - rows[:, 0]).sum() for rows in samples) if all_shares else 0
        trust = errors / (errors + _HALF_TRUSTED)
        trials = min(by_variance, 1 / (trust / by_variance + (1 - trust) / trials))
    freedom = max(1, sum(len(rows) - 1 for rows in samples))
    return _exact(share, trials * (1.96 / stdtrit(freedom, 0.975)) ** 2)


def _exact(share: float, trials: float) -> Estimate:
    right, wrong = share * trials, (1 - share) * trials
    low = betaincinv(right, wrong + 1, 0.025) if right else 0.0
    high = betaincinv(right + 1, wrong, 0.975) if wrong else 1.0
    return Estimate(100 * share, 100 * float(low), 100 * float(high))


def sentences_needed(
    items: Sequence[int], expected: float, precision: float, efficiency: float = 1
) -> int:
    """For an interval of ± `precision` around `expected`. `items` counts each sentence's.

    `efficiency` is the sentences that the design needs for each one of a plain random sample.
    """
    if not (total := sum(items)):
        return len(items)
    company = sum(count * count for count in items) / total - 1
    trials_each = total / len(items) / (1 + _LIKENESS * company) / efficiency
    size = 30
    while size < len(items):
        _, low, high = _exact(expected / 100, size * trials_each / (1 - size / len(items)))
        if high - low <= 2 * precision:
            break
        size = math.ceil(size * 1.02)
    return min(size, len(items))
