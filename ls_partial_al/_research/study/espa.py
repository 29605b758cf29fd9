"""Runs each arm at each budget and seed, as in the experiments of Ning et al. (2019).

Results go into `results.jsonl`, and a second run does only what is missing.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from ls_partial_al._errors import UserError, log
from ls_partial_al._research.study.arms import ARMS
from ls_partial_al._research.study.examples import UNKNOWN, Examples, Problem
from ls_partial_al._research.study.results import Result, read_results, write_results
from ls_partial_al._research.study.sspan import Learner


@dataclass(frozen=True)
class Design:
    """What must be equal, besides the data, for results to stand in one plot."""

    # Each seed draws this many parts of the training set, in whole structures. None takes all.
    parts: int | None
    initial_percent: int
    iterations: int


def run_study(
    folder: Path, problem: Problem, design: Design, budgets: Sequence[int], seeds: Sequence[int]
) -> list[Result]:
    """Runs what is missing, and returns the results of these budgets and seeds.

    Budgets are in percent of the pool.
    """
    path, experiment = folder / "results.jsonl", _fingerprint(problem, design)
    results = list(read_results(path, experiment))
    for seed in seeds:
        for arm in ARMS:
            done = {each.budget for each in results if (each.arm, each.seed) == (arm, seed)}
            for result in _run_arm(problem, design, arm, sorted({*budgets} - done), seed):
                results.append(result)
                write_results(path, results, experiment)
                log.info("%s, seed %d, budget %d%%: %.1f.", arm, seed, result.budget, result.score)
    return [each for each in results if each.budget in budgets and each.seed in seeds]


def split(train: Examples, design: Design, seed: int) -> tuple[Examples, Examples]:
    """Draws the small complete set and the pool, in random order."""
    order = np.random.default_rng(seed).permutation(len(train.sizes))
    totals = np.cumsum(train.sizes[order])
    parts = min(design.parts or totals[-1], totals[-1])
    initial, end = np.searchsorted(totals, [parts * design.initial_percent / 100, parts]) + 1
    if initial == end:
        raise UserError(
            f"the initial set takes all {end} training structure(s), and leaves none to ask about.",
            "Give more training data, a higher --parts or a lower --initial.",
        )
    return train.take(order[:initial]), train.take(order[initial:end])


def _run_arm(
    problem: Problem, design: Design, arm: str, budgets: Sequence[int], seed: int
) -> Iterator[Result]:
    initial, pool = split(problem.train, design, seed)
    questions = ARMS[arm](Learner(problem, initial, seed), pool, seed)
    answers, asked = np.full_like(pool.gold, UNKNOWN), 0
    for budget in budgets:
        parts = list(islice(questions, len(answers) * budget // 100 - asked))
        # A simulated annotator, who makes no mistakes.
        answers[parts] = pool.gold[parts]
        asked += len(parts)
        learner = Learner(problem, initial, seed)
        score = learner.test_score(learner.sspan(pool, answers, design.iterations))
        yield Result(
            task=problem.name,
            arm=arm,
            seed=seed,
            budget=budget,
            initial_parts=len(initial.gold),
            pool_parts=len(answers),
            asked=asked,
            implied=int((problem.possible(pool, answers).sum(1) == 1).sum()) - asked,
            score=round(score, 3),
            inferred=learner.inferred,
            broken=learner.broken,
        )


def _fingerprint(problem: Problem, design: Design) -> str:
    digest = hashlib.sha256(repr((problem.name, design)).encode())
    for examples in (problem.train, problem.test):
        for array in (examples.features, examples.gold, examples.sizes):
            digest.update(array.astype("<i4").tobytes())
    return digest.hexdigest()[:16]
