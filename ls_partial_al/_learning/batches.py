"""How much to train, and on which sentences at each step."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ls_partial_al._config.settings import TrainingSettings
from ls_partial_al._data.sentence import Sentence

_SHORT = 12
# Pairs of words in a padded group. With 50 relations, a tensor of their scores takes 100 MB.
_MOST_PAIRS = 2**19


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


def update_schedule(settings: TrainingSettings, new_words: int) -> Schedule:
    """An update's schedule: as much work for each new word as a training on 10,000 words has."""
    step_words = math.ceil(settings.step_words * 2 / 3)
    steps = math.ceil(new_words * settings.words_at_10k / 10_000 / step_words)
    return Schedule(max(1, min(steps, settings.steps or steps)), step_words)


def endless_epochs(sentences: Sequence[Sentence], seed: str) -> Iterator[Sentence]:
    """Yields the sentences over and over, shuffled anew for each epoch."""
    rng = random.Random(seed)
    while True:
        yield from rng.sample(sentences, len(sentences))


def similar_lengths(batch: Sequence[Sentence], on_gpu: bool = False) -> list[list[int]]:
    """The rows in a few groups, each with its longest first.

    On a CPU padding costs time, though short sentences are not worth parting. On a GPU more groups
    cost more time than padding does, so only memory parts them.
    """
    lengths = [max(_SHORT, len(sentence.tokens)) for sentence in batch]

    def fits(row: int, group: list[int]) -> bool:
        longest = lengths[group[0]]
        if on_gpu:
            return (len(group) + 1) * longest**2 <= _MOST_PAIRS
        return lengths[row] >= 0.65 * longest

    groups: list[list[int]] = []
    for row in sorted(range(len(batch)), key=lambda row: -len(batch[row].tokens)):
        if not groups or not fits(row, groups[-1]):
            groups.append([])
        groups[-1].append(row)
    return groups
