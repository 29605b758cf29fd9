"""Nested mentions as a task: what answers rule out, and how they merge, complete and score."""

import random
from dataclasses import replace

import numpy as np
import pytest

from ls_partial_al._config.settings import Schema
from ls_partial_al._data.request import Candidate, Question, Request
from ls_partial_al._data.sentence import Link, Span
from ls_partial_al._effort import PROFILES, editing
from ls_partial_al._prefill.fitting import Fitter
from ls_partial_al._tasks import make_task
from ls_partial_al._tasks.base import Prediction, count_caveats, is_complete
from tests.nesting import SCHEMA, TASK, at, nested, nested_sample
from tests.support import asking, guessed, links, markup

[STAGE] = TASK.stages
GOLD = nested("[the house of [his|PER] son|LOC] fell")


def part_of(labelled, words):
    [part] = STAGE.parts_of(labelled, at(labelled, words))
    return part


def values(answer, words):
    names = ["none", *SCHEMA.labels]
    return {names[n] for n in np.flatnonzero(STAGE.allowed(answer, answer)[part_of(answer, words)])}


def with_open(answer, **sides):
    return replace(answer, spans=(replace(answer.spans[0], **sides), *answer.spans[1:]))


def predicted(known, **likelihoods):
    """A prediction in which `his_son=("PER", 0.4)` gives that span's label that probability."""
    marginals = np.zeros(STAGE.allowed(known, known).shape)
    marginals[:, 0] = 1
    for words, (label, probability) in likelihoods.items():
        part = part_of(known, words.replace("_", " "))
        marginals[part, [0, SCHEMA.labels.index(label) + 1]] = 1 - probability, probability
    return Prediction(STAGE.fill(known, marginals.argmax(1), marginals), {STAGE.name: marginals})


ANY = {"none", *SCHEMA.labels}


def test_a_whole_answer_decides_every_span():
    assert is_complete(TASK, GOLD)
    assert values(GOLD, "his") == {"PER"} and values(GOLD, "the house of his son") == {"LOC"}
    assert values(GOLD, "his son") == values(GOLD, "son fell") == {"none"}


def test_a_mention_says_nothing_of_those_around_it_and_rules_out_those_that_cross_it():
    answer = nested("_the _house of [his son|PER] _fell")
    assert values(answer, "his son fell") == values(answer, "the house") == ANY
    assert values(answer, "son fell") == values(answer, "his") == {"none"}
    assert values(answer, "house of his son") == {"none"}


def test_an_open_inside_leaves_the_inner_mentions_unknown():
    answer = with_open(nested("[the house of [his son|PER]|LOC] fell"), open_inside=True)
    assert values(answer, "the house") == values(answer, "of his son") == ANY
    assert values(answer, "his") == values(answer, "of his") == {"none"}


def test_an_answer_says_nothing_of_a_label_that_came_later():
    answer = replace(GOLD, labels_seen=("PER", "LOC"))
    assert values(answer, "his son") == {"none", "ORG"}
    assert values(answer, "son fell") == {"none"}


def test_an_open_side_runs_on_as_the_model_finds_and_else_stays():
    answer = with_open(nested("of [his|PER] _son _fell"), open_end=True)
    assert values(answer, "his") == {"none", "PER"} and values(answer, "his son") == ANY
    assert markup(predicted(answer, his_son=("PER", 0.9)).sentence) == "of [his son|~PER] fell"
    assert markup(predicted(answer).sentence) == "of [his|PER] son fell"


def test_mentions_that_cross_or_are_too_wide_are_told_and_kept():
    wide = nested("[" + "far " * 33 + "[off|LOC]|LOC] by Ada Bo Cy")
    pair = [Span(*at(wide, words), "PER") for words in ("Ada Bo", "Bo Cy")]
    answer = replace(wide, spans=(*wide.spans, *pair))
    crossing, too_wide = count_caveats(TASK, [answer, GOLD])
    assert "that cross" in crossing and "more than 32 tokens, 1 in all" in too_wide
    assert is_complete(TASK, answer)
    assert (values(answer, "off"), values(answer, "Bo Cy")) == ({"LOC"}, {"none"})
    assert predicted(answer, off=("LOC", 1), Ada_Bo=("PER", 1)).sentence == answer


def test_what_a_model_adds_inside_and_around_an_answer_is_no_answer():
    answer = with_open(nested("_the _house _of [his son|PER] _fell"), open_inside=True)
    found = {"his": ("PER", 0.8), "his_son": ("PER", 1), "the_house_of_his_son": ("LOC", 0.7)}
    completed = predicted(answer, **found).sentence
    assert markup(completed) == "[the house of [[his|~PER] son|PER]|~LOC] fell"
    assert TASK.answers_only(completed) == answer
    assert TASK.answers_only(with_open(completed, open_inside=False)) == answer


def test_answers_about_an_inner_and_an_outer_mention_merge():
    inner = nested("_the _house _of [his|PER] _son _fell")
    outer = with_open(nested("[the house of his son|LOC] _fell"), open_inside=True)
    for pair in ((inner, outer), (outer, inner)):
        merged, clash = TASK.merge(*pair)
        assert markup(merged) == "[the house of [his|PER] son|LOC] _fell" and not clash
    assert is_complete(TASK, TASK.merge(GOLD, outer)[0])
    closed = with_open(outer, open_inside=False)
    assert markup(TASK.merge(inner, closed)[0]) == "[the house of his son|LOC] _fell"
    assert markup(TASK.changes(outer, closed)) == markup(closed)


def test_a_question_is_on_the_doubtful_span_and_keeps_the_guesses_in_and_around_it():
    found = {"his": ("PER", 0.9), "his_son": ("PER", 0.4), "the_house_of_his_son": ("LOC", 0.8)}
    prediction = predicted(GOLD.unlabelled(), **found, son_fell=("ORG", 0.1))
    question = STAGE.question(prediction, part_of(GOLD, "his son"), True)
    assert (question.extents, question.guess) == ((at(GOLD, "his son"),), Candidate(None))
    assert question.candidates[0] == Candidate("PER")
    shown = TASK.prefills(prediction.sentence, [question])
    assert markup(shown) == "[the house of [his|~PER] son|~LOC] _fell"
    crossing = STAGE.question(prediction, part_of(GOLD, "son fell"), True)
    assert crossing.guess == Candidate("LOC")
    assert STAGE.refutes(GOLD, question) is STAGE.refutes(GOLD, crossing) is False
    assert STAGE.refutes(nested("_the _house _of [his son|PER] _fell"), question) is True
    assert STAGE.refutes(nested("_the _house _of [his|PER] _son _fell"), question) is None


def test_a_simulated_answer_never_rules_out_the_truth():
    task, rng = make_task(replace(SCHEMA, labels=(*SCHEMA.labels, "EVENT"))), random.Random(0)
    [stage], partial = task.stages, 0
    for gold in nested_sample()[:100]:
        asked = tuple(Question(stage.name, (token,)) for token in rng.sample(gold.tokens, 2))
        answer, _ = task.reveal(
            gold, Request(gold.unlabelled(), "selected", (), "questions", asked)
        )
        assert (stage.allowed(gold, answer) >= stage.allowed(gold, gold)).all()
        partial += len(answer.spans) > 1 and not is_complete(task, answer)
    assert partial > 10


def test_scores_count_inner_mentions_apart_and_leave_out_what_gold_cannot_judge():
    guess = nested("[the [house|LOC] of [his|PER] son|LOC] fell")
    scores = TASK.score([GOLD], [guess])
    assert (scores["correct"], scores["predicted"], scores["gold"]) == (2, 3, 2)
    assert (scores["inner"]["recall"], scores["inner"]["precision"]) == (100, 50)
    only_inner = nested("_the _house _of [his|PER] _son _fell")
    only_outer = with_open(nested("[the house of his son|LOC] fell"), open_inside=True)
    assert TASK.score([only_inner, only_outer], [guess, guess])["score"] == 100


def test_an_answered_name_becomes_the_guess_for_its_repeats():
    known = nested("his son fell").unlabelled()
    pass_on = TASK.pass_on([nested("[[his|PER] son|PER] left")])
    passed = pass_on(known, predicted(known, his=("PER", 0.9), his_son=("PER", 0.2)))
    assert markup(passed.sentence) == "[[his|~PER] son|~PER] fell"
    assert not pass_on(known, predicted(known, his_son=("PER", 0.01))).sentence.spans


@pytest.mark.parametrize(("is_nested", "kept"), [(True, 2), (False, 1)])
def test_another_systems_inner_mentions_are_guesses_too(is_nested, kept):
    fitter = Fitter(make_task(replace(SCHEMA, nested=is_nested)))
    assert len(fitter.fitted(GOLD, GOLD).spans) == kept


def test_a_deleted_mention_does_not_hand_its_link_to_the_one_inside_it():
    task = make_task(Schema("relations", ("PER",), link_labels=("knows",), nested=True))
    older = replace(nested("[[his|PER] son|PER] met [Bo|PER]"), links=(Link("s1", "s2", "knows"),))
    merged, _ = task.merge(older, nested("[his|PER] son _met _Bo"))
    assert markup(merged) == "[his|PER] son met [Bo|PER]" and not merged.links
    repaired, _ = task.merge(older, nested("[[his|PER] son met|PER] _Bo"))
    assert "his son met knows Bo" in links(repaired)


def test_a_linked_guess_is_a_mention_of_some_label():
    task = make_task(Schema("relations", ("PER", "ORG"), link_labels=("knows",), nested=True))
    shown = guessed(nested("[_his _son|PER] _met [_Bo|PER]"))
    answer = replace(shown, links=(Link("s0", "s1", "knows"),), links_complete=False)
    allowed = task.stages[0].allowed(answer, answer)
    assert allowed[part_of(answer, "his son")].tolist() == [False, True, True]
    assert allowed[part_of(answer, "son met")].tolist() == [True, False, False]
    assert allowed[part_of(answer, "his")].all()


def test_a_question_costs_the_checking_and_mending_of_the_guesses_that_it_overlaps():
    guess = nested("[the [house|LOC] of [his|PER] son|LOC] fell")
    request = asking(TASK, guess, ("his", ["PER"]))
    answer, _ = TASK.reveal(GOLD, request)
    assert markup(answer) == "[the house of [his|PER] son|LOC] _fell"
    actions = editing(TASK, PROFILES["editor"], request, answer)
    assert actions == {"check_mention": 3, "key": 2, "point": 1}
