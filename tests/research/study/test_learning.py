"""The learner, the arms, and what answers imply."""

import random
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
import torch

from ls_partial_al._config.settings import Schema
from ls_partial_al._research.study import perceptron
from ls_partial_al._research.study.arms import ARMS
from ls_partial_al._research.study.corpora.matres import Relation, Timeline
from ls_partial_al._research.study.corpora.timeml import Document, Event
from ls_partial_al._research.study.espa import Design, split
from ls_partial_al._research.study.examples import UNKNOWN
from ls_partial_al._research.study.problems import load_problem
from ls_partial_al._research.study.problems.chunking import Chunking
from ls_partial_al._research.study.problems.temporal import Temporal
from ls_partial_al._research.study.savings import savings
from ls_partial_al._research.study.sspan import Learner
from ls_partial_al._structures.order import RELATIONS, EventGraph, Order
from ls_partial_al._tasks import make_task
from tests.research.study.corpora import write_corpus
from tests.structures.cases import is_transitive
from tests.support import sentence


@pytest.fixture(scope="module", params=["chunking", "roles", "temporal"])
def problem(request, tmp_path_factory):
    path = write_corpus(request.param, tmp_path_factory.mktemp("study") / "corpus.txt", 30)
    return load_problem(request.param, [path], [path], [], None)


def timeline(pairs, labels):
    events = {str(n): Event("ran", 0, 0, {}) for pair in pairs for n in pair}
    relations = [Relation(str(a), str(b), x) for (a, b), x in zip(pairs, labels, strict=True)]
    return Timeline(Document(["ran"], events), relations, "here")


def is_valid(problem, values):
    if problem.name == "temporal":
        return is_transitive(list(combinations(range(4), 2)), values)
    if problem.name == "roles":
        return values.count(0) < 2 and values.count(1) < 2
    tags = ["O", "B-NP", "I-NP", "B-VP", "I-VP"]
    names = ["O", *(tags[value] for value in values)]
    return all(tag[0] != "I" or tag[1:] == names[n][1:] for n, tag in enumerate(names[1:]))


def test_implied_values_and_broken_structures_equal_brute_force(problem):
    size = {"chunking": 4, "roles": 3, "temporal": 6}[problem.name]
    two = problem.train.take(np.flatnonzero(problem.train.sizes == size)[:2])
    every = list(product(range(problem.values), repeat=size))
    valid, rng = [each for each in every if is_valid(problem, each)], random.Random(0)
    for _ in range(40):
        both = rng.sample(every, 2)
        broken = sum(each not in valid for each in both)
        assert problem.count_broken(two, np.concatenate(both)) == broken

        truths = np.array(rng.sample(valid, 2))
        answers = np.where([[rng.random() < 0.5 for _ in t] for t in truths], truths, UNKNOWN)
        expected = np.zeros((2, size, problem.values), dtype=bool)
        for row, own in enumerate(answers):
            left = np.array(valid)[((own == valid) | (own == UNKNOWN)).all(1)]
            expected[row, np.arange(size), left] = True
        assert (problem.possible(two, answers.ravel()) == np.concatenate(expected)).all()


@pytest.mark.parametrize("seed", range(4))
def test_best_order_of_a_sparse_graph_equals_brute_force(seed):
    rng = random.Random(seed)
    ring = [(n, (n + 1) % 5) for n in range(5)]
    pairs = [pair[:: rng.choice([1, -1])] for pair in [*ring, (0, 2)]]
    scores = torch.rand((1, 6, 4), generator=torch.Generator().manual_seed(seed))
    # Tempted to run in a circle.
    for n, pair in enumerate(pairs[:5]):
        scores[0, n, RELATIONS.index("BEFORE" if pair in ring else "AFTER")] += 1
    ranked = sorted(
        product(range(4), repeat=6), key=lambda v: -scores[0].numpy()[range(6), v].sum()
    )
    best = next(values for values in ranked if is_transitive(pairs, values))
    assert best != ranked[0]
    assert tuple(Order(scores, [EventGraph(pairs)]).argmax()[0].tolist()) == best


def test_perceptron_is_the_mean_of_its_weights_after_each_step(monkeypatch):
    monkeypatch.setattr(perceptron, "_STEP_PARTS", 1)
    rng = np.random.default_rng(0)
    features, gold = rng.integers(0, 9, (30, 3), dtype=np.int32), rng.integers(0, 3, 30)
    weights, history, rng = np.zeros((12, 3)), [], np.random.default_rng(5)
    for part in np.concatenate([rng.permutation(30) for _ in range(perceptron._EPOCHS)]):
        guess = weights[features[part]].sum(0).argmax()
        for feature in features[part]:
            weights[feature, gold[part]] += 1
            weights[feature, guess] -= 1
        history.append(weights.copy())
    with_unseen = np.array([[0, 4, 11], [8, 8, 2]], dtype=np.int32)
    scores = perceptron.Perceptron.learn(features, gold, 3, seed=5).scores(with_unseen)
    assert scores == pytest.approx(np.mean(history, 0)[with_unseen].sum(1))


def test_completion_keeps_the_answers_and_the_constraints_against_the_model(problem):
    initial, pool = split(problem.train, Design(None, 5, 1), 0)
    learner, rng = Learner(problem, initial, 0), np.random.default_rng(0)
    confused = learner.learn(pool, rng.integers(0, problem.values, len(pool.gold)))
    answers = np.where(rng.random(len(pool.gold)) < 0.4, pool.gold, UNKNOWN)
    completed = learner.complete(confused, pool, answers)
    assert ((completed == answers) | (answers == UNKNOWN)).all()
    assert problem.count_broken(pool, confused.scores(pool.features).argmax(1)) > 0
    assert all(is_valid(problem, each.tolist()) for each in np.split(completed, pool.starts[1:]))
    assert learner.inferred > 0 and learner.broken == 0


def test_sspan_learns_from_answers_and_never_from_the_pools_gold(problem):
    initial, pool = split(problem.train, Design(None, 1, 1), 0)
    # What it starts from is wrong, so all that it gets right comes from the answers.
    learner = Learner(
        problem, replace(initial, gold=np.full_like(initial.gold, problem.values - 1)), 0
    )
    answers = np.where(np.arange(len(pool.gold)) % 5 > 0, pool.gold, UNKNOWN)
    hidden = replace(pool, gold=np.zeros_like(pool.gold))
    codl = learner.test_score(learner.sspan(hidden, np.full_like(answers, UNKNOWN), 2))
    assert learner.test_score(learner.sspan(hidden, answers, 2)) > max(75, codl + 20)


def test_uncertain_arm_asks_the_narrowest_margin_first_and_nothing_implied(problem):
    initial, pool = split(problem.train, Design(None, 10, 1), 0)
    learner, answers = Learner(problem, initial, 0), np.full_like(pool.gold, UNKNOWN)
    asked = list(ARMS["uncertain"](learner, pool, 0))
    scores = learner.learn(pool, answers).scores(pool.features)
    ranked = np.sort(np.where(problem.possible(pool, answers), scores, -np.inf))
    assert asked[0] == (ranked[:, -1] - ranked[:, -2]).argmin()
    for part in asked:
        assert problem.possible(pool, answers)[part].sum() > 1
        answers[part] = pool.gold[part]
    assert (problem.possible(pool, answers) == np.eye(problem.values)[pool.gold]).all()


def test_transitivity_saves_the_third_side_of_a_chain_if_it_is_asked_last():
    problem = Temporal([timeline([(0, 1), (1, 2), (0, 2)], ["BEFORE"] * 3)], [])
    saved = savings(problem, range(60))
    assert saved.in_file_order == pytest.approx(100 / 3)
    assert abs(saved.in_random_order.mean - 100 / 9) < saved.in_random_order.error


def test_temporal_f1_takes_vague_for_no_relation():
    problem = Temporal([timeline([(0, 1), (2, 3), (4, 5)], ["BEFORE", "AFTER", "VAGUE"])], [])
    guesses = np.array([RELATIONS.index(x) for x in ("BEFORE", "VAGUE", "VAGUE")])
    assert problem.score(problem.train, guesses) == pytest.approx(200 / 3)


def test_chunk_f1_is_that_of_evaluate():
    gold = [sentence("[a b|NP] [c|NP] d [e|VP]"), sentence("[f g|VP] [h|NP]")]
    guessed = [sentence("[a|NP] [b|NP] [c|NP] d [e|VP]"), sentence("[f g|NP] [h|NP]")]
    problem = Chunking(gold, guessed)
    expected = make_task(Schema("ner", ("NP", "VP"))).score(gold, guessed)["score"]
    assert problem.score(problem.train, problem.test.gold) == pytest.approx(expected)
