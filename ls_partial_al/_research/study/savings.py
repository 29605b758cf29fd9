"""Counts the questions that need not be asked, because earlier answers imply theirs."""

from dataclasses import dataclass

import numpy as np

from ls_partial_al._research.study.arms import unless_implied
from ls_partial_al._research.study.estimates import Estimate, estimate
from ls_partial_al._research.study.examples import UNKNOWN, Indices, Problem


@dataclass(frozen=True)
class Savings:
    """The share of a training set's parts that other answers imply."""

    structures: int
    parts: int
    # Both are in percent of the parts.
    in_file_order: float
    in_random_order: Estimate


def savings(problem: Problem, seeds: range) -> Savings:
    """Asks about every part of the training set, and counts those that were implied by then."""
    train, parts = problem.train, len(problem.train.gold)

    def saved(order: Indices) -> float:
        asked = unless_implied(problem, train, order, np.full_like(train.gold, UNKNOWN))
        return 100 * (1 - len(list(asked)) / parts)

    shuffled = estimate(saved(np.random.default_rng(seed).permutation(parts)) for seed in seeds)
    return Savings(len(train.sizes), parts, saved(np.arange(parts)), shuffled)
