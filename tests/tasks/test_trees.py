import json
import random
from dataclasses import replace
from itertools import product

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from udtools import udeval

from ls_partial_al._config.settings import Schema
from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._formats import read_sentences, write_sentences
from ls_partial_al._structures.chu_liu_edmonds import best_heads
from ls_partial_al._structures.spanning_tree import SpanningTreeCRF
from ls_partial_al._tasks import make_task
from ls_partial_al._tasks.base import Cost, answered_parts, is_complete
from tests.structures.cases import is_tree
from tests.support import arcs, corpus_file, request_on, written

RELATIONS = ("root", "nsubj", "obj", "nmod:poss")
TASK = make_task(Schema("parse", RELATIONS))
(STAGE,) = TASK.stages
GOLD = written("parse", "Ada/2/nsubj mends/0/root her/4/nmod:poss kettle/2/obj")


def partly(heads, relations=None):
    text = " ".join("abcd"[: len(heads)])
    return Sentence(
        text, tokenize(text), heads=tuple(heads), deprels=relations and tuple(relations)
    )


@pytest.mark.parametrize(
    ("heads", "relations", "reason", "asked"),
    [
        ([2, 3, 1, 0], None, "circle: “a” → “b” → “c” → “a”", "abc"),
        ([0, 1, 0, None], None, "“a” and “c” are roots", "ac"),
        ([0, None], ["root", "root"], "“a” and “b” are roots", "ab"),
        ([0, 1], ["obj", "obj"], "Only the root has the relation root", "a"),
        ([None, 1], ["obj", None], "No word can be the root", "a"),
    ],
)
def test_a_contradiction_is_explained_and_its_words_asked(heads, relations, reason, asked):
    sentence = partly(heads, relations)
    dispute = TASK.dispute(sentence)
    assert reason in dispute.reason
    assert "".join(sentence.text[slice(*q.extents[0])] for q in dispute.questions) == asked
    assert TASK.dispute(dispute.undisputed) is None


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.tuples(st.integers(-2, 4), st.sampled_from([None, "root", "obj"])), max_size=4))
def test_whatever_is_answered_some_tree_agrees_with_what_reaches_the_loss(answers):
    words = len(answers)
    heads = [head if 0 <= head <= words else None for head, _ in answers]
    sentence = partly(heads, [relation for _, relation in answers])
    satisfiable = not words or any(
        is_tree(list(tree))
        and all(known in (None, head) for known, head in zip(heads, tree, strict=True))
        and all(
            r is None or (r == "root") == (h == 0) for (_, r), h in zip(answers, tree, strict=True)
        )
        for tree in product(range(words + 1), repeat=words)
    )
    assert (TASK.dispute(sentence) is None) == satisfiable
    if words:
        tree = SpanningTreeCRF(torch.zeros(1, words, words + 1, 4), torch.tensor([words]), 0)
        allowed = torch.from_numpy(STAGE.allowed(sentence, sentence))[None]
        assert tree.given(allowed).log_partition() > -1e-3


def test_answers_constrain_the_prefills_of_the_other_words():
    scores = torch.zeros(1, 2, 3, 4)
    scores[0, 0, 2, 1] = 5

    def completed(sentence):
        allowed = torch.from_numpy(STAGE.allowed(sentence, sentence))[None]
        tree = SpanningTreeCRF(scores, torch.tensor([2]), 0).given(allowed)
        return arcs(STAGE.fill(sentence, tree.argmax()[0].tolist(), tree.marginals()[0].numpy()))

    assert completed(partly([None, None])) == ["a/2/~nsubj", "b/0/~root"]
    assert completed(partly([None, 1], [None, "obj"])) == ["a/0/~root", "b/1/obj"]


def test_a_models_arc_is_no_answer():
    mixed = replace(GOLD, head_sources=("model", "human", "model", None))
    assert arcs(TASK.answers_only(mixed)) == ["mends/0/root", "kettle/2/obj"]
    assert is_complete(TASK, GOLD) and answered_parts(TASK, TASK.answers_only(mixed)) == 2


def test_the_later_answer_wins_word_by_word():
    merged, clash = TASK.merge(partly([2, 0, None], ["obj", "root", None]), partly([3, None, 2]))
    assert (arcs(merged), clash) == (["a/3/obj", "b/0/root", "c/2/None"], True)
    merged, clash = TASK.merge(partly([2, None], ["obj", None]), partly([2, 0]))
    assert (arcs(merged), clash) == (["a/2/obj", "b/0/None"], False)


def test_an_arc_costs_its_length_and_a_root_arc_its_place():
    assert TASK.reveal(GOLD, Request(GOLD, "random", RELATIONS))[1] == Cost(1 + 2 + 1 + 2, 4)
    answer, cost = TASK.reveal(GOLD, request_on(TASK, GOLD, ("kettle", [])))
    assert (arcs(answer), cost) == (["kettle/2/obj"], Cost(2, 1))


def test_las_counts_subtypes_and_the_conll_2018_score_does_not():
    guess = written("parse", "Ada/2/obj mends/0/root her/4/nmod kettle/1/obj")
    scores = TASK.score([GOLD], [guess])
    assert [scores[name] for name in ("score", "las", "las_conll18", "uas")] == [25, 25, 50, 75]


def test_unknown_gold_is_not_scored_and_an_unknown_prediction_is_wrong():
    half = replace(GOLD, heads=(2, 0, None, None))
    assert TASK.score([half], [GOLD])["score"] == 100
    assert TASK.score([GOLD], [half])["score"] == 50


def test_evaluate_equals_the_conll_2018_script(cli, tmp_path):
    gold, rng = read_sentences(corpus_file("ud-ewt/dev.conllu.gz"))[:300], random.Random(0)
    predicted = []
    for sentence in gold:
        words = len(sentence.tokens)
        noisy = torch.tensor([[rng.random() for _ in range(words + 1)] for _ in range(words)])
        noisy[range(words), sentence.heads] += 0.7
        relations = [rng.choice([r, r, r, r.split(":")[0], "obl:tmod"]) for r in sentence.deprels]
        heads = best_heads(noisy.double().numpy())
        predicted.append(replace(sentence, heads=tuple(heads), deprels=tuple(relations)))
    paths = tmp_path / "gold.conllu", tmp_path / "predicted.conllu"
    for path, sentences in zip(paths, (gold, predicted), strict=True):
        write_sentences(sentences, "conllu", path)
    theirs = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in paths))
    ours = json.loads(cli("evaluate", "--task", "parse", *paths, "--json").out)
    assert ours["las_conll18"] == pytest.approx(100 * theirs["LAS"].f1)
    assert ours["uas"] == pytest.approx(100 * theirs["UAS"].f1)
    assert 30 < ours["las"] < ours["las_conll18"] < ours["uas"] < 95
