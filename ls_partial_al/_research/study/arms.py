"""The three ways to spend a budget. Each is an order of questions, which a budget cuts short."""

from collections.abc import Callable, Iterator
from itertools import islice
from math import ceil

import numpy as np

from ls_partial_al._research.study.examples import UNKNOWN, Examples, Indices, Problem, Values
from ls_partial_al._research.study.sspan import Learner

# The model that picks the questions learns anew after each such share of the pool.
_ROUND_SHARE = 0.1


def whole_structures(learner: Learner, pool: Examples, seed: int) -> Iterator[int]:
    """Asks about whole structures, in the pool's random order, until the budget ends."""
    return iter(range(len(pool.gold)))


def random_parts(learner: Learner, pool: Examples, seed: int) -> Iterator[int]:
    """Asks about parts at random: early stopping partial annotation, ESPA (Ning et al., 2019)."""
    return map(int, np.random.default_rng([seed, 1]).permutation(len(pool.gold)))


def least_certain_parts(learner: Learner, pool: Examples, seed: int) -> Iterator[int]:
    """Asks about the parts with the smallest margin between their two best possible values.

    This arm is ours, not the paper's.
    """
    problem, answers = learner.problem, np.full_like(pool.gold, UNKNOWN)
    while (is_open := (possible := problem.possible(pool, answers)).sum(1) > 1).any():
        model = learner.learn(pool, np.where(is_open, UNKNOWN, possible.argmax(1)))
        scores = np.where(possible, model.scores(pool.features), -np.inf)[is_open]
        margins = np.diff(np.sort(scores)[:, -2:]).ravel()
        order = np.flatnonzero(is_open)[np.argsort(margins, kind="stable")]
        yield from islice(unless_implied(problem, pool, order, answers), _round_size(pool))


def unless_implied(
    problem: Problem, pool: Examples, order: Indices, answers: Values
) -> Iterator[int]:
    """Yields the parts that are still open at their turn, and answers each in `answers`."""
    singles: dict[int, Examples] = {}
    for part in order.tolist():
        if (owner := pool.owners[part]) not in singles:
            singles[owner] = pool.take(np.array([owner]))
        start = pool.starts[owner]
        own = answers[start : start + pool.sizes[owner]]
        if problem.possible(singles[owner], own)[part - start].sum() > 1:
            answers[part] = pool.gold[part]
            yield part


def _round_size(pool: Examples) -> int:
    return ceil(_ROUND_SHARE * len(pool.gold))


ARMS: dict[str, Callable[[Learner, Examples, int], Iterator[int]]] = {
    "complete": whole_structures,
    "partial": random_parts,
    "uncertain": least_certain_parts,
}
