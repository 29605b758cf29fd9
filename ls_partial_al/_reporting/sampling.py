"""The audit's sample: strata of like sentences, drawn more often where errors are cheap to find.

The model's expected errors only shape the strata. Within each the draw is at random, so the
estimate is unbiased whatever they are worth. The allocation is Neyman's, with costs.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._effort import PROFILES, reading
from ls_partial_al._tasks.base import Task, is_complete, says_anything

Kind = Literal["fully answered", "partly answered", "model only"]
# So that a stratum shows its own variance.
_PER_STRATUM = 5
# Of all errors, the share that is put where the model expects none. People err too.
_UNFORESEEN = 0.15
# How much a sentence's errors come together: the weight of their square in their variance.
_CLUSTERING = 0.05


class Member(NamedTuple):
    """What is known of a sentence of the corpus before it is audited."""

    line: int
    kind: Kind
    items: int
    expected_errors: float
    # Modelled, to label it from blank.
    seconds: float


@dataclass(frozen=True)
class Band:
    """A stratum: sentences of one kind, of which the model expects about as much."""

    kind: Kind
    size: int
    # Of the corpus's expected errors. An audit of an earlier release has none.
    error_share: float | None = None


def member_of(task: Task, line: int, completed: Sentence, expected_errors: float) -> Member:
    """Describes a completed sentence."""
    profile = PROFILES["editor"]
    seconds = profile.price(reading(Request(completed, "audit", ()))) + sum(
        len(stage.items(completed)) * profile.price(profile.give(stage)) for stage in task.stages
    )
    items = len(task.stages[-1].items(completed))
    return Member(line, kind_of(task, completed), items, expected_errors, seconds)


def kind_of(task: Task, completed: Sentence) -> Kind:
    """How much of a completed sentence people answered."""
    answer = task.answers_only(completed)
    if is_complete(task, answer):
        return "fully answered"
    return "partly answered" if says_anything(task, answer) else "model only"


class Design:
    """How a corpus is sampled."""

    def __init__(self, members: Sequence[Member]) -> None:
        self._members = members
        items, expected, seconds = np.array([member[2:] for member in members], dtype=float).T
        unforeseen = seconds / seconds.sum() * (expected.sum() or 1)
        self._errors = (1 - _UNFORESEEN) * expected + _UNFORESEEN * unforeseen
        # How far each sentence is expected to pull the score down, or up.
        self._pull = self._errors - items * self._errors.sum() / max(1, items.sum())
        self._variance = self._errors + _CLUSTERING * self._errors**2
        self._weight = np.sqrt(self._variance / seconds)

    @property
    def efficiency(self) -> float:
        """The sentences that it is expected to need, for each one of a plain random sample."""
        own = self._weight.mean() * (self._variance / self._weight).sum()
        return min(1.0, float(own / (self._variance + self._pull**2).sum()))

    def draw(self, size: int, rng: random.Random) -> list[tuple[Band, list[int]]]:
        """Each stratum, with the lines drawn from it."""
        drawn = []
        for kind, own, count in self._by_kind(size):
            own = own[np.argsort(self._pull[own], kind="stable")]
            strata = self._cut(own, max(1, count // _PER_STRATUM))
            counts = self._allocated(strata, count, least=2)
            for stratum, wanted in zip(strata, counts, strict=True):
                share = float(self._errors[stratum].sum() / self._errors.sum())
                lines = [self._members[n].line for n in rng.sample(stratum.tolist(), wanted)]
                drawn.append((Band(kind, len(stratum), share), sorted(lines)))
        return drawn

    def _by_kind(self, size: int) -> list[tuple[Kind, NDArray[np.intp], int]]:
        """A small kind gets a tenth of the sample, to show its own error rate."""
        kinds = np.array([member.kind for member in self._members])
        names = list(dict.fromkeys(member.kind for member in self._members))
        groups = [np.flatnonzero(kinds == name) for name in names]
        counts = self._allocated(groups, size, least=max(2, size // 10))
        return list(zip(names, groups, counts, strict=True))

    def _cut(self, ordered: NDArray[np.intp], count: int) -> list[NDArray[np.intp]]:
        """So many runs of about equal weight."""
        passed = np.cumsum(self._weight[ordered])
        cuts = np.searchsorted(passed, passed[-1] * np.arange(1, count) / count)
        return [run for run in np.split(ordered, cuts) if len(run)]

    def _allocated(self, groups: Sequence[NDArray[np.intp]], size: int, least: int) -> list[int]:
        """Shares the size out by weight. No group gives more than it has."""
        weights = [float(self._weight[group].sum()) for group in groups]
        counts = [min(len(group), least) for group in groups]

        def fullness(n: int) -> float:
            return counts[n] / weights[n] if counts[n] < len(groups[n]) else math.inf

        for _ in range(min(size, sum(map(len, groups))) - sum(counts)):
            counts[min(range(len(groups)), key=fullness)] += 1
        return counts
