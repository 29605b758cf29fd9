"""How much to train, and on which sentences at each step."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ls_partial_al._config.settings import TrainingSettings
from ls_partial_al._data.sentence import Sentence

_SHORT = 12


@dataclass(frozen=True)
class Schedule:
    """A training's length: its number of steps, and the words in each."""

    steps: int
    step_words: int


def schedule_for(settings: TrainingSettings, answered_words: int, factor: float = 1) -> Schedule:
    """The schedule for this many answered words, with `factor` times the steps.

    Little data needs many passes and much data few, so the work grows with its square root.
    """
    if settings.steps:
        return Schedule(math.ceil(settings.steps * factor), settings.step_words)
    words = max(
        settings.epochs * answered_words,
        settings.words_at_10k * math.sqrt(answered_words / 10_000),
    )
    steps = max(settings.min_steps, math.ceil(words / settings.step_words))
    return Schedule(math.ceil(steps * factor), max(1, math.ceil(words / steps)))


def endless_epochs(sentences: Sequence[Sentence], seed: str) -> Iterator[Sentence]:
    """Yields the sentences over and over, shuffled anew for each epoch."""
    rng = random.Random(seed)
    while True:
        yield from rng.sample(sentences, len(sentences))


def similar_lengths(batch: Sequence[Sentence]) -> list[list[int]]:
    """The rows in a few groups, each with its longest first. Short ones are not worth parting."""
    lengths = [max(_SHORT, len(sentence.tokens)) for sentence in batch]
    groups: list[list[int]] = []
    for row in sorted(range(len(batch)), key=lambda row: -len(batch[row].tokens)):
        if not groups or lengths[row] < 0.65 * lengths[groups[-1][0]]:
            groups.append([])
        groups[-1].append(row)
    return groups
