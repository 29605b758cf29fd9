import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ls_partial_al._config.settings import RoundSettings, TrainingSettings
from ls_partial_al._data.codec import sentence_from_json, sentence_to_json
from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Link, Span
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._learning.model import Model
from ls_partial_al._selection.batches import plan_batches
from ls_partial_al._selection.ratio import ErrorEstimator, NilRateEstimator
from ls_partial_al._selection.uncertainty import sentence_uncertainty
from ls_partial_al._tasks import make_task
from ls_partial_al._tasks.base import Cost, Prediction, count_caveats, is_complete
from ls_partial_al._tasks.links.rules import Rules
from tests.support import guessed, links, markup, request_on, written

SCHEMA = sample_schema("relations")
TASK, EVENTS = make_task(SCHEMA), make_task(sample_schema("events"))
FREE = make_task(replace(SCHEMA, link_rules=()))
LINKS = TASK.stages[-1]


def relations(line):
    return written("relations", line)


GOLD = relations("[Ada Lund|PER] of [Acme|ORG] wed [Bo|PER]\t1 works_for 2; 3 married_to 1")


def open_pairs(task, decoded, known):
    pairs, allowed = Rules(task.schema).pairs(decoded), task.stages[-1].allowed(decoded, known)
    return [
        " ".join(decoded.text[slice(*end.extent)] for end in ends)
        for ends, values in zip(pairs, allowed, strict=True)
        if values.sum() > 1
    ]


def answer_to(*questions, guess=GOLD, gold=GOLD, task=TASK):
    return task.reveal(gold, request_on(task, guess, *((*words, []) for words in questions)))


def test_a_pair_that_the_schema_rules_out_is_no_part():
    nothing = GOLD.unlabelled()
    assert len(open_pairs(FREE, GOLD, nothing)) == 6
    assert open_pairs(TASK, GOLD, nothing) == ["Ada Lund Acme", "Ada Lund Bo", "Bo Acme"]


def test_a_symmetric_link_settles_its_pair_both_ways():
    task = make_task(replace(SCHEMA, link_rules=SCHEMA.link_rules[-1:]))
    answer, _ = answer_to(("Ada Lund", "Bo"), task=task)
    assert links(answer) == ["Ada Lund - Bo", "Bo married_to Ada Lund"]
    assert not {"Ada Lund Bo", "Bo Ada Lund"} & set(open_pairs(task, GOLD, answer))
    label = task.stages[-1].allowed(answer, answer)[0].argmax()
    assert task.schema.link_labels[label - 1] == "married_to"


def test_a_link_against_the_schema_is_kept_and_reported_but_not_learnt():
    odd = relations("[Ada|PER] and [Acme|ORG]\t1 lives_in 2")
    assert links(TASK.answers_only(odd)) == ["Ada lives_in Acme"]
    assert LINKS.allowed(odd, odd).all()
    assert "the schema rules out" in count_caveats(TASK, [odd])[0]


def test_no_link_does_not_rule_out_a_label_added_later():
    seen = tuple(label for label in SCHEMA.all_labels if label != "link:works_for")
    unlinked = replace(relations("[Ada|PER] of [Acme|ORG]"), labels_seen=seen)
    assert open_pairs(TASK, unlinked, unlinked) == ["Ada Acme"]


def test_overlapping_mentions_are_counted_and_keep_their_links():
    bank = relations("[Bank of Peru|ORG] fell")
    nested = replace(
        bank,
        spans=(*bank.spans, Span(8, 12, "LOC", id="s2")),
        links=(Link("s1", "s2", "based_in"),),
    )
    assert (
        "1 sentence(s) have mentions that overlap, 2 in all"
        in count_caveats(TASK, [nested, GOLD])[0]
    )
    assert TASK.answers_only(nested) == nested
    assert LINKS.allowed(nested, nested).sum(1).tolist() == [1]


def test_the_simulated_annotator_repairs_the_ends_of_a_pair():
    guess = relations("Ada [Lund|PER] of [Acme|ORG] [wed|ORG] Bo")
    answer, cost = answer_to(("Lund", "Acme"), guess=guess)
    assert markup(answer) == "[Ada Lund|PER] _of [Acme|ORG] _wed _Bo"
    assert (links(answer), cost) == (["Ada Lund works_for Acme"], Cost(1 + 1, 1 + 2))

    answer, cost = answer_to(("Lund", "wed"), guess=guess)
    assert (markup(answer), links(answer)) == ("[Ada Lund|PER] _of _Acme _wed _Bo", [])
    assert cost.labels == 2, "a discarded question was asked all the same"


def test_full_annotation_costs_as_in_the_paper():
    event = written("events", "[Acme|ORG] {hired|Hire} [Ada|PER] and {met|Meet} [Bo|PER]")
    assert TASK.reveal(GOLD, Request(GOLD, "random", ()))[1].labels == 2 * 3
    assert EVENTS.reveal(event, Request(event, "random", ()))[1].labels == 2 * 3


def test_a_link_follows_a_corrected_mention_and_goes_with_a_deleted_one():
    older = relations("Ada [Lund|PER] of [Acme|ORG] wed Bo\t1 works_for 2")
    wider, _ = answer_to(("Ada",))
    merged, _ = TASK.merge(older, wider)
    assert links(merged) == ["Ada Lund works_for Acme"]
    denied = replace(older.unlabelled(), spans=(), unknown_tokens=frozenset({0, 1, 2, 4, 5}))
    merged, clash = TASK.merge(older, denied)
    assert (links(merged), clash) == ([], True)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from(["relations", "events"]), st.integers(0, 199), st.integers(0, 99))
def test_answers_to_every_part_in_any_order_add_up_to_the_gold(name, number, seed):
    task, gold = {"relations": TASK, "events": EVENTS}[name], sample_sentences(name)[number]
    stages = task.stages
    marginals = {s.name: np.ones(s.allowed(gold, gold).shape) for s in stages}
    shown = Prediction(guessed(gold), marginals)
    questions = [
        stage.question(shown, part, False)
        for stage in (stages[0], stages[-1])
        for part in range(len(marginals[stage.name]))
    ]
    random.Random(seed).shuffle(questions)
    known = gold.unlabelled()
    for question in questions:
        answer, _ = task.reveal(
            gold, Request(shown.sentence, "selected", (), "questions", (question,))
        )
        assert sentence_from_json(sentence_to_json(answer)) == answer
        known, clash = task.merge(known, answer)
        assert not clash
    assert (markup(known), links(known)) == (markup(gold), links(gold))
    assert is_complete(task, known)


@pytest.mark.parametrize("task", [TASK, EVENTS], ids=["relations", "events"])
def test_completing_keeps_each_answer_and_passes_off_no_guess_as_one(task, tiny_encoder):
    model = Model(task, TrainingSettings(tiny_encoder, device="cpu"))
    golds = sample_sentences(task.schema.task)[:30]
    answers = [replace(gold, links=None) for gold in golds] + golds
    for gold in golds:
        pairs = Rules(task.schema).pairs(gold)[:2]
        words = [[gold.text[slice(*end.extent)] for end in ends] for ends in pairs]
        if all(word[0].isalnum() and word[-1].isalnum() for ends in words for word in ends):
            answers.append(answer_to(*words, guess=gold, gold=gold, task=task)[0])
    for answer, prediction in zip(answers, model.predict(answers), strict=True):
        completed = sentence_from_json(sentence_to_json(prediction.sentence))
        assert completed.links_complete and not completed.unknown_tokens
        back = task.answers_only(completed)
        assert markup(back) == markup(answer)
        assert open_pairs(task, completed, back) == open_pairs(task, completed, answer)


def test_relation_f1_is_strict_and_knows_symmetry():
    guess = relations("[Ada Lund|PER] of [Acme|LOC] wed [Bo|PER]\t1 works_for 2; 1 married_to 3")
    scores = TASK.score([GOLD], [guess])
    assert (scores["score"], scores["relations_untyped"]["f1"]) == (50, 100)
    assert scores["entities"]["f1"] == pytest.approx(200 / 3)
    assert FREE.score([GOLD], [guess])["score"] == 0


def test_an_argument_needs_its_event_type_borders_and_role():
    gold = written("events", "[Acme|ORG] {took on|Hire} [Ada|PER]\t2 Agent 1; 2 Person 3")
    guess = written("events", "[Acme|PER] {took|Hire} on [Ada|PER]\t2 Agent 1; 2 Agent 3")
    scores = EVENTS.score([gold], [guess])
    assert [scores[n]["f1"] for n in ("arguments", "arguments_attached", "triggers")] == [50, 0, 0]
    assert scores["score"] == 50


def test_pairs_that_the_gold_does_not_know_are_not_scored():
    partial, _ = answer_to(("Bo", "Acme"), ("Ada Lund", "Acme"))
    guess = replace(GOLD, links=(*GOLD.links, Link("s3", "s2", "works_for")))
    scores = TASK.score([partial], [guess])
    assert (scores["gold"], scores["predicted"], scores["correct"]) == (1, 2, 1)


def predicted(sentence, chances_of_o, link_doubts):
    entities = np.zeros((len(chances_of_o), 7))
    entities[:, 0], entities[:, 1] = chances_of_o, 1 - np.array(chances_of_o)
    pairs = np.zeros((len(link_doubts), 6))
    pairs[:, 1], pairs[:, 0] = np.array(link_doubts) / 2, 1 - np.array(link_doubts) / 2
    return Prediction(guessed(sentence), {"entities": entities, "links": pairs})


def test_a_sentences_uncertainty_weighs_each_mentions_worst_pair():
    prediction = predicted(GOLD, [0.1] * 6, [0.8, 0.0, 0.2])
    uncertainty = sentence_uncertainty(TASK, prediction, RoundSettings())
    assert uncertainty == pytest.approx(0.1 * 0.2 + 0.9 * (0.8 + 0.8 + 0.2) / 3)


def test_the_nil_adjustment_learns_how_often_a_mention_is_none():
    pair = relations("[Ada|PER] [Acme|ORG]")
    prediction = predicted(pair, [0.2, 0.001], [0.0])
    assert NilRateEstimator(TASK, [], []).nil_rate(LINKS, [prediction]) == pytest.approx(
        1 - 0.8 * 0.999
    )
    dev = [relations("Ada [Acme|ORG]"), pair] * 300
    learnt = NilRateEstimator(TASK, [prediction] * 600, dev)
    assert learnt.nil_rate(LINKS, [prediction]) == pytest.approx(0.5, abs=0.02)
    assert learnt.nil_rate(TASK.stages[0], [prediction]) == 0


def test_the_error_to_set_beside_the_real_one_leaves_out_a_wrong_mentions_pairs():
    prediction = predicted(GOLD, [0.1] * 6, [0.8, 0.0, 0.2])
    without_bo = relations("[Ada Lund|PER] of [Acme|ORG] wed Bo\t1 works_for 2")
    estimator = ErrorEstimator(LINKS, [], [])
    assert estimator.error_rate_where_known([prediction], [GOLD]) == pytest.approx(0.5 / 3)
    assert estimator.error_rate_where_known([prediction], [without_bo]) == pytest.approx(0.4)


def planned(prediction, **changes):
    estimators = {stage.name: ErrorEstimator(stage, [], []) for stage in TASK.stages}
    rounds = RoundSettings(spot_check_share=0.0, **changes)
    nil_rates = NilRateEstimator(TASK, [], [])
    return next(
        plan_batches(TASK, [prediction], estimators, nil_rates, 1, rounds, random.Random(0))
    )


def test_each_stage_has_its_ratio_and_that_of_links_allows_for_void_pairs():
    batch = planned(predicted(relations("[Ada|PER] [Acme|ORG]"), [0.2, 0.0], [0.6]))
    assert batch.ratios == pytest.approx({"entities": 0.1, "links": 0.2 + 0.8 * 0.3})


def test_a_sentence_with_too_many_doubted_pairs_is_asked_in_full():
    crowd = predicted(relations("[A|PER] [B|PER] [C|PER] [D|PER]"), [0.1] * 4, [0.9] * 6)
    assert len(planned(crowd, ratio=1.0, most_screens=2).requests[0].questions) == 4 + 6
    assert planned(crowd, ratio=1.0, most_screens=1).requests[0].in_full


def test_a_symmetric_link_erases_no_link_on_the_reverse_pair():
    older = relations("[Ada|PER] [Bo|PER]\t2 works_for 1")
    newer = replace(relations("[Ada|PER] [Bo|PER]\t1 married_to 2"), links_complete=False)
    assert links(TASK.merge(older, newer)[0]) == ["Ada married_to Bo", "Bo works_for Ada"]


def test_a_link_follows_an_open_span_that_the_model_extends():
    short = relations("[Ada|PER] [Acme|ORG] Corp\t1 works_for 2")
    spans = short.spans[0], replace(short.spans[1], open_end=True)
    answer = replace(short, spans=spans, unknown_tokens=frozenset({2}))
    per, org = (2 * SCHEMA.labels.index(label) + 1 for label in ("PER", "ORG"))
    filled = TASK.stages[0].fill(answer, [per, org, org + 1], np.ones((3, 7)))
    assert links(filled) == ["Ada works_for Acme Corp"]


def test_a_trigger_stays_deleted_after_a_label_is_added():
    older = written("events", "{hired|Hire}")
    newer = replace(written("events", "hired"), labels_seen=EVENTS.schema.all_labels[1:])
    assert EVENTS.merge(older, newer)[0].spans == ()


def test_a_model_that_links_every_pair_has_no_person_deny_the_others():
    filled = LINKS.fill(replace(guessed(GOLD), links=None), [1, 1, 1], np.ones((3, 6)))
    assert FREE.answers_only(filled).links is None
