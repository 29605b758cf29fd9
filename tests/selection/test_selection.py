import random
from dataclasses import replace

import numpy as np
import pytest

from ls_partial_al._config.settings import RoundSettings
from ls_partial_al._selection.batches import plan_batches
from ls_partial_al._selection.questions import choose_questions
from ls_partial_al._selection.ratio import ErrorEstimator, NilRateEstimator
from ls_partial_al._selection.uncertainty import part_uncertainty
from ls_partial_al._tasks.base import Prediction
from tests.support import TASK, sentence

STAGE = TASK.stages[0]
PLAIN = RoundSettings(spot_check_share=0.0)


def doubting(uncertainties, name="w"):
    """A sentence of O's, each of which is B-PER with the given probability."""
    marginals = np.zeros((len(uncertainties), 9))
    marginals[:, 0], marginals[:, 1] = 1 - np.array(uncertainties), uncertainties
    return Prediction(sentence(" ".join([name] * len(uncertainties))), {"spans": marginals})


def asked_tokens(batch, ratio):
    chosen = choose_questions(STAGE, batch, ratio, PLAIN, random.Random(0))
    return [
        [p.sentence.tokens.index(question.extents[0]) for question in questions]
        for p, questions in zip(batch, chosen, strict=True)
    ]


@pytest.mark.parametrize(
    ("acquisition", "expected"), [("margin", 0.75), ("least-confidence", 0.5), ("entropy", 0.75)]
)
def test_uncertainty(acquisition, expected):
    marginals = np.array([[0.25, 0.5, 0.25, 0.0], [0, 0, 1, 0]])
    assert part_uncertainty(marginals, acquisition) == pytest.approx([expected, 0])


def test_questions_are_the_union_of_each_sentences_top_and_the_batchs():
    batch = [doubting([0.4, 0.3, 0.2, 0.1]), doubting([0.001, 0.002, 0.004, 0.003])]
    assert asked_tokens(batch, 0.25) == [[0, 1], [2]]


def test_counts_round_up_but_not_by_a_rounding_error():
    batch = [doubting(np.linspace(0.4, 0.01, 10))]
    assert [len(asked_tokens(batch, ratio)[0]) for ratio in (0, 0.21, 0.1 * 3)] == [1, 3, 3]


def test_a_settled_part_is_never_asked():
    assert asked_tokens([doubting([0, 0.1, 0])], 1.0) == [[1]]


def test_about_one_question_in_twenty_is_a_spot_check_of_a_confident_part():
    batch = [doubting([0.45, 0.4, 0.3] + [0.001] * 7) for _ in range(200)]
    chosen = choose_questions(STAGE, batch, 0.2, RoundSettings(), random.Random(0))
    checks = [q for questions in chosen for q in questions if q.spot_check]
    assert len(checks) / sum(map(len, chosen)) == pytest.approx(0.05, abs=0.005)
    assert {q.extents[0][0] // 2 for q in checks} <= set(range(3, 10))


def test_the_ratio_follows_the_dev_sets_errors_not_the_models_confidence():
    rng = random.Random(0)
    wrong_shares = {0.1: 0.4, 0.0001: 0.01}
    dev = [(d, rng.random() < wrong) for d, wrong in wrong_shares.items() for _ in range(1500)]
    estimator = ErrorEstimator(
        STAGE,
        [doubting([uncertainty]) for uncertainty, _ in dev],
        [sentence("[w|PER]" if is_wrong else "w") for _, is_wrong in dev],
    )
    assert estimator.fallback is None
    assert estimator.error_rate([doubting([0.1])]) == pytest.approx(0.4, abs=0.04)
    assert estimator.error_rate([doubting([0.0001])]) == pytest.approx(0.01, abs=0.01)
    assert estimator.error_rate([doubting([0.3])]) == 1, "a margin of 0.4 is no better than a guess"


@pytest.mark.parametrize(("parts", "reason"), [(5, "fewer than"), (500, "all right")])
def test_a_useless_dev_set_falls_back_on_the_models_own_doubt(parts, reason):
    estimator = ErrorEstimator(STAGE, [doubting([0.01])] * parts, [sentence("w")] * parts)
    assert reason in estimator.fallback
    assert estimator.error_rate([doubting([0.1, 0.3])]) == pytest.approx(0.2)


def test_batches_take_the_most_doubted_sentences_and_keep_the_last_whole():
    pool = [
        doubting([uncertainty] * 4, name)
        for name, uncertainty in zip("abc", (0.1, 0.4, 0.2), strict=True)
    ]
    estimators = {"spans": ErrorEstimator(STAGE, [], [])}
    fixed = replace(PLAIN, ratio=0.5)
    nil_rates = NilRateEstimator(TASK, [], [])
    batches = list(plan_batches(TASK, pool, estimators, nil_rates, 5, fixed, random.Random(0)))
    assert [[r.sentence.text[0] for r in b.requests] for b in batches] == [["b", "c"], ["a"]]
    assert batches[0].ratios == {"spans": 0.5}
