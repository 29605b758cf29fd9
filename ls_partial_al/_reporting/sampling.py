"""The audit's sample: a share of each kind of sentence in the completed corpus."""

import random
from collections.abc import Mapping, Sequence
from typing import Literal

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._tasks.base import Task, answered_parts, is_complete

Kind = Literal["fully answered", "partly answered", "model only"]


def kind_of(task: Task, completed: Sentence) -> Kind:
    answer = task.answers_only(completed)
    if is_complete(task, answer):
        return "fully answered"
    is_touched = answered_parts(task, answer) or task.label_counts([answer])
    return "partly answered" if is_touched else "model only"


def draw(
    members: Mapping[Kind, Sequence[int]], size: int, rng: random.Random
) -> dict[Kind, list[int]]:
    """In proportion, but a small kind gets a tenth of the sample, to show its own error rate."""
    least = max(2, size // 10)
    counts = {kind: min(len(own), least) for kind, own in members.items()}
    for _ in range(min(size, sum(map(len, members.values()))) - sum(counts.values())):
        counts[min(counts, key=lambda kind: counts[kind] / len(members[kind]))] += 1
    return {kind: sorted(rng.sample(members[kind], n)) for kind, n in counts.items()}
