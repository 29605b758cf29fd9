import random
from dataclasses import replace

import conlleval
import numpy as np
import pytest

from ls_partial_al._data.request import Question, Request
from ls_partial_al._data.sentence import Span
from ls_partial_al._formats import read_sentences
from ls_partial_al._tasks.base import Prediction, count_caveats
from tests.support import SCHEMA, TASK, corpus_file, markup, sentence

STAGE = TASK.stages[0]
TAGS = ["O", *(f"{prefix}-{label}" for label in SCHEMA.labels for prefix in "BI")]


def allowed_tags(labelled):
    return [{TAGS[n] for n in np.flatnonzero(row)} for row in STAGE.allowed(labelled, labelled)]


def predicted(text, *tokens):
    """Each token is {tag: marginal}; the best path is taken to follow the top tags."""
    marginals = np.array([[token.get(tag, 0) for tag in TAGS] for token in tokens], dtype=float)
    completed = STAGE.fill(sentence(text).unlabelled(), marginals.argmax(1).tolist(), marginals)
    return Prediction(completed, {STAGE.name: marginals})


def asked_text(prediction, token):
    return prediction.sentence.text[slice(*STAGE.question(prediction, token, True).extents[0])]


def test_a_closed_span_rules_out_its_own_continuation_and_nothing_else():
    assert allowed_tags(sentence("[Ada King|PER] _met us")) == [
        {"B-PER"},
        {"I-PER"},
        set(TAGS) - {"I-PER"},
        {"O"},
    ]


def test_an_open_span_may_run_on():
    partial = sentence("_Ada [King|PER] _Jr")
    opened = replace(partial, spans=(replace(partial.spans[0], open_start=True, open_end=True),))
    assert allowed_tags(opened) == [set(TAGS), {"B-PER", "I-PER"}, set(TAGS)]


def test_an_old_o_does_not_rule_out_a_label_added_since():
    old = replace(sentence("Expo"), labels_seen=("PER", "ORG", "LOC"))
    assert allowed_tags(old) == [{"O", "B-EVENT", "I-EVENT"}]


def test_nested_spans_train_on_the_outer_and_both_survive_completion():
    outer = sentence("[Bank of England|ORG] _said")
    nested = replace(outer, spans=(*outer.spans, Span(8, 15, "LOC")))
    assert allowed_tags(nested)[:3] == [{"B-ORG"}, {"I-ORG"}, {"I-ORG"}]
    completed = STAGE.fill(nested, [3, 4, 4, 0], np.ones((4, len(TAGS))))
    assert markup(completed) == "[Bank of [England|LOC]|ORG] said"
    assert completed.model_tokens == {3}
    assert "overlap" in count_caveats(TASK, [nested])[0]


def test_a_label_outside_the_schema_is_kept_but_not_learnt():
    foreign = sentence("[Monday|DATE] came")
    assert allowed_tags(foreign) == [set(TAGS), {"O"}]
    assert markup(STAGE.fill(foreign, [1, 0], np.ones((2, len(TAGS))))) == "[Monday|DATE] came"


def test_what_a_model_said_is_no_answer():
    completed = STAGE.fill(sentence("[Ada|PER] _met _Bo and"), [1, 0, 1, 0], np.ones((4, 9)))
    assert markup(completed) == "[Ada|PER] met [Bo|~PER] and"
    assert markup(TASK.answers_only(completed)) == "[Ada|PER] _met _Bo and"


def test_a_question_covers_the_whole_guessed_mention():
    guess = predicted("Ada King left", {"B-PER": 1}, {"I-PER": 0.6, "O": 0.4}, {"O": 1})
    assert asked_text(guess, 1) == "Ada King"


def test_a_doubted_o_is_asked_as_its_likeliest_whole_mention():
    uncertainties = {"O": 0.6, "B-LOC": 0.4}, {"O": 0.62, "I-LOC": 0.38}, {"O": 0.99, "I-LOC": 0.01}
    guess = predicted("New York wins", *uncertainties)
    assert asked_text(guess, 0) == asked_text(guess, 1) == "New York"


def test_a_doubted_end_is_asked_as_the_guess_that_it_may_continue():
    guess = predicted("Acme Labs", {"B-ORG": 1}, {"O": 0.55, "I-ORG": 0.45})
    assert asked_text(guess, 1) == "Acme"


@pytest.mark.parametrize(
    ("older", "newer", "merged", "clash"),
    [
        ("[Ada|PER] _met _Bo", "_Ada _met [Bo|PER]", "[Ada|PER] _met [Bo|PER]", False),
        ("[Ada|PER] met", "[Ada|PER] _met", "[Ada|PER] met", False),
        ("[Ada|PER] met", "[Ada|ORG] _met", "[Ada|ORG] met", True),
        ("[Ada King|PER] met", "_Ada King _met", "_Ada King met", True),
        ("Ada met", "[Ada|PER] _met", "[Ada|PER] met", True),
        ("[Ada|PER] King", "[Ada King|PER]", "[Ada King|PER]", True),
    ],
)
def test_answers_add_up_and_the_newer_wins_a_clash(older, newer, merged, clash):
    result, clashed = TASK.merge(sentence(older), sentence(newer))
    assert (markup(result), clashed) == (merged, clash)


def test_answers_with_different_tokens_merge():
    half = replace(sentence("Paris-based firm").split_at([5]), spans=(Span(0, 5, "LOC"),))
    half = replace(half, unknown_tokens=frozenset({1, 2}))
    merged, _ = TASK.merge(
        half, replace(sentence("Paris-based firm"), unknown_tokens=frozenset({0}))
    )
    assert markup(merged) == "[Paris|LOC] _-based firm"


def test_the_simulated_annotator_answers_a_token_with_its_whole_mention_and_no_more():
    truth = sentence("[Ada King|PER] joined [Acme|ORG] today")
    questions = tuple(Question("spans", (truth.tokens[n],)) for n in (1, 4))
    answer, cost = TASK.reveal(
        truth, Request(truth.unlabelled(), "selected", (), "questions", questions)
    )
    assert (markup(answer), cost.labels) == ("[Ada King|PER] _joined _Acme today", 3)


def test_full_annotation_of_conll2003_costs_the_papers_share():
    train = read_sentences(corpus_file("conll2003/train.txt.gz"))
    cost = sum(TASK.reveal(s, Request(s, "random", ()))[1].labels for s in train)
    assert round(100 * cost / 203_621, 1) == 24.6


def test_scores_equal_conllevals_on_arbitrary_tags(tmp_path):
    rng = random.Random(0)
    rows = []
    for _ in range(400):
        for _ in range(rng.randint(1, 9)):
            truth = rng.choice([*TAGS, "O", "O", "O"])
            rows.append(("w", truth, truth if rng.random() < 0.8 else rng.choice(TAGS)))
        rows.append(())
    for column in (1, 2):
        text = "\n".join(f"w {row[column]}" if row else "" for row in rows)
        (tmp_path / str(column)).write_text(text)
    ours = TASK.score(read_sentences(tmp_path / "1"), read_sentences(tmp_path / "2"))
    theirs = conlleval.evaluate(" ".join(row) for row in rows)
    pairs = [(ours, theirs["overall"]["chunks"])]
    pairs += [(ours["labels"][name], theirs["slots"]["chunks"][name]) for name in SCHEMA.labels]
    for mine, other in pairs:
        expected = [100 * other["evals"][name] for name in ("prec", "rec", "f1")]
        assert [mine["precision"], mine["recall"], mine["f1"]] == pytest.approx(expected)
    assert 50 < ours["score"] < 90


def test_a_prediction_on_unknown_gold_is_neither_right_nor_wrong():
    scores = TASK.score([sentence("[Ada|PER] met _Bo")], [sentence("[Ada|PER] [met|LOC] [Bo|PER]")])
    assert (scores["precision"], scores["recall"]) == (50, 100)
