"""The audit's sample: a share of each kind of sentence in the completed corpus."""

import random
from collections.abc import Mapping, Sequence
from typing import Literal

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._tasks.base import Task, is_complete, says_anything

Kind = Literal["fully answered", "partly answered", "model only"]


def kind_of(task: Task, completed: Sentence) -> Kind:
    """How much of a completed sentence people answered."""
    answer = task.answers_only(completed)
    if is_complete(task, answer):
        return "fully answered"
    return "partly answered" if says_anything(task, answer) else "model only"


def draw(
    members: Mapping[Kind, Sequence[int]], size: int, rng: random.Random
) -> dict[Kind, list[int]]:
    """Draws each kind in proportion. A small one gets a tenth, to show its own error rate."""
    least = max(2, size // 10)
    counts = {kind: min(len(own), least) for kind, own in members.items()}
    for _ in range(min(size, sum(map(len, members.values()))) - sum(counts.values())):
        counts[min(counts, key=lambda kind: counts[kind] / len(members[kind]))] += 1
    return {kind: sorted(rng.sample(members[kind], n)) for kind, n in counts.items()}
