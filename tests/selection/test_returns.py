import random
from dataclasses import replace

import numpy as np
import pytest

from ls_partial_al._config.settings import RoundSettings
from ls_partial_al._demo.sample import sample_schema
from ls_partial_al._effort import PROFILES
from ls_partial_al._selection.batches import plan_batches
from ls_partial_al._selection.calibration import Calibration, Outcome, Units, outcomes_on
from ls_partial_al._selection.ratio import CalibratedErrorEstimator, NilRateEstimator
from ls_partial_al._selection.returns import Returns
from ls_partial_al._tasks import make_task
from ls_partial_al._tasks.base import Prediction
from tests.support import TASK, guessed, sentence, written

SETTINGS = RoundSettings(strategy="roi", most_screens=1, spot_check_share=0.0)
TREES, RELATIONS = (make_task(sample_schema(name)) for name in ("parse", "relations"))
SURE = 1e-7


def predicted(task, guess, **doubts):
    """By stage, for some parts: the probability of the runner-up, which is "none" if it can be."""
    marginals = {}
    for stage in task.stages:
        best = stage.allowed(guess, guess).argmax(1)
        own = np.zeros(stage.allowed(guess, guess).shape)
        for part, value in enumerate(best):
            other = doubts.get(stage.name, {}).get(part, SURE)
            own[part, [value, 0 if value else 1]] = 1 - other, other
        marginals[stage.name] = own
    return Prediction(guessed(guess), marginals)


def planned(task, scored, front_end="editor", waiting=(), fit=None, **changes):
    settings = replace(SETTINGS, **changes)
    fits = {stage.name: fit or Calibration([]) for stage in task.stages}
    estimators = {s.name: CalibratedErrorEstimator(s, fits[s.name]) for s in task.stages}
    returns = Returns(task, fits, PROFILES[front_end], settings, waiting)
    nil_rates, rng = NilRateEstimator(task, [], []), random.Random(0)
    [batch] = plan_batches(task, scored, estimators, nil_rates, 1000, settings, rng, returns)
    return batch.requests


def first_words(requests):
    return [request.sentence.words[0] for request in requests]


def test_a_sentence_is_worth_its_doubts_for_each_second_and_not_their_mean():
    short = predicted(TASK, sentence("Hi"), spans={0: 0.001})
    dense = predicted(TASK, sentence("[Ada|PER] met [Bo|PER] there"), spans={0: 0.4, 2: 0.4})
    long = predicted(
        TASK, sentence("[Cy|PER] met [Di|PER]" + " there" * 40), spans={0: 0.4, 2: 0.4}
    )
    assert first_words(planned(TASK, [short, long, dense])) == ["Ada", "Cy", "Hi"]


def test_a_name_that_is_doubtful_often_is_asked_first_and_then_last():
    def about(start, name):
        return predicted(TASK, sentence(f"{start} saw [{name}|PER]"), spans={2: 0.4})

    scored = [about("We", "Bo"), about("I", "Ada"), about("You", "Ada"), about("They", "ADA")]
    requests = planned(TASK, scored)
    assert first_words(requests)[:2] == ["I", "We"]
    assert first_words(planned(TASK, [scored[2], scored[0]], waiting=requests[:1])) == ["We", "You"]


def test_sure_guesses_get_questions_and_hopeless_ones_are_not_shown():
    text = "[Ada|PER] , [Bo|PER] , [Cy|PER] , [Di|PER]"
    one = predicted(TASK, sentence(text), spans={0: 0.45})
    [request] = planned(TASK, [one], ratio=0.1)
    assert (request.mode, len(request.questions)) == ("questions", 1)

    # Answers have shown that guesses this close are nearly always wrong.
    fit = Calibration([Outcome(0.1, True, True)] * 200 + [Outcome(1 - SURE, False, False)] * 200)
    hopeless = predicted(TASK, sentence(text), spans=dict.fromkeys((0, 2, 4, 6), 0.45))
    [request] = planned(TASK, [hopeless], fit=fit, ratio=0.1)
    assert (request.mode, request.sentence.spans, request.asked) == ("blank", None, ())
    assert request.tests, "its answer still tests the model"
    assert planned(TASK, [hopeless], fit=fit, most_screens=0)[0].mode == "questions"


def test_many_questions_on_a_tree_share_a_screen_in_the_editor_alone():
    tree = written("parse", "Go/0/root " + " ".join(f"w{n}/1/obj" for n in range(19)))
    scored = [predicted(TREES, tree, arcs=dict.fromkeys(range(1, 7), 0.4))]
    [request] = planned(TREES, scored, ratio=0.3)
    assert (request.mode, len(request.questions), len(request.asked)) == ("questions", 4, 6)
    assert sum(head is not None for head in TREES.reveal(tree, request)[0].heads) == 6
    [request] = planned(TREES, scored, "label-studio", ratio=0.3)
    assert (request.mode, len(request.uncertain)) == ("correct", 6)


def test_pairs_are_asked_only_where_their_mentions_are_sure():
    people = " , ".join(f"[P{n}|PER]" for n in range(5))
    guess = written("relations", f"[Ada|PER] joined [Acme|ORG] with {people}\t1 works_for 2")
    doubts = {"links": {0: 0.45}}
    assert (
        planned(RELATIONS, [predicted(RELATIONS, guess, **doubts)], ratio=0.05)[0].mode
        == "questions"
    )
    doubts["entities"] = {0: 0.45, 2: 0.45}
    assert (
        planned(RELATIONS, [predicted(RELATIONS, guess, **doubts)], ratio=0.05)[0].mode == "correct"
    )


def test_a_mention_is_one_unit_as_sure_as_its_least_sure_word():
    guess = predicted(TASK, sentence("in [New York|LOC] now"), spans={2: 0.25})
    units = Units.of(TASK.stages[0], guess)
    assert (units.parts.tolist(), units.is_shown.tolist()) == ([0, 2, 3], [False, True, False])
    outcomes = outcomes_on(TASK.stages[0], guess, sentence("in [New|LOC] York now"))
    assert outcomes[1] == (0.5, True, True) and not (outcomes[0].is_wrong or outcomes[2].is_wrong)


def test_answers_move_the_calibration_from_its_prior_to_the_errors_seen():
    margin, shown = np.array([0.9]), np.array([True])
    assert Calibration([]).wrong(margin, shown) < 0.35
    seen = [Outcome(0.9, True, n % 10 < 7) for n in range(300)]
    assert Calibration(seen).wrong(margin, shown) == pytest.approx(0.7, abs=0.03)
    assert Calibration(seen).wrong(np.array([1.0]), shown) == 0, "an answered part is right"
