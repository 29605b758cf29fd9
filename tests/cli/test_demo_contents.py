"""What `demo` puts into its campaign. No Label Studio is started."""

from dataclasses import replace

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._data.request import Answer
from ls_partial_al._demo.sample import sample_sentences
from ls_partial_al._formats import read_sentences, write_sentences
from ls_partial_al._tasks.base import answered_parts, is_complete
from tests.support import guessed, markup, sentence

TASKS = ["ner", "parse", "relations", "events"]


@pytest.fixture
def demo(cli, tmp_path, tiny_encoder, monkeypatch):
    """Runs `demo`, on some sentences or on the sample, and gives what it told."""
    monkeypatch.setattr("os.execv", lambda *_: None)
    monkeypatch.setattr("ls_partial_al._demo.run.run_demo", lambda *_: None)

    def run(task, corpus=None, *options):
        if corpus:
            write_sentences(corpus, "jsonl", tmp_path / "corpus.jsonl")
            options = (*options, "--corpus", tmp_path / "corpus.jsonl")
        where = "--dir", tmp_path / "demo", "--encoder", tiny_encoder
        return cli("demo", "--task", task, *where, *options).err

    return run


@pytest.fixture
def exported(cli, tmp_path):
    def run():
        cli("export", tmp_path / "demo", "--to=jsonl", "-o", tmp_path / "out.jsonl")
        return (
            read_sentences(tmp_path / "out.jsonl") if (tmp_path / "out.jsonl").read_text() else []
        )

    return run


@pytest.mark.parametrize("task", TASKS)
def test_a_corpuss_labels_are_answers_and_the_rest_is_left_to_ask(demo, exported, tmp_path, task):
    gold = sample_sentences(task)[:60]
    told = demo(task, [s.unlabelled() if n % 2 else s for n, s in enumerate(gold)])
    assert [s.text for s in exported()] == [s.text for s in gold[::2]]
    with Campaign(tmp_path / "demo") as campaign:
        assert campaign.task.score(gold[::2], exported())["score"] == 100
        assert campaign.ledger.texts.sizes().untaken == 30
    assert "30 of its 60 sentences were taken as answers" in told


def test_labels_that_come_when_a_demo_resumes_overrule_no_answer(demo, exported, tmp_path):
    corpus = [sentence("[Ada|PER] left"), sentence("[Acme|ORG] grew")]
    demo("ner", [s.unlabelled() for s in corpus])
    with Campaign(tmp_path / "demo") as campaign:
        campaign.submit(Answer("a person", sentence("[Ada|ORG] left"), given_at=1.0))
    assert "No sentence is left to ask" in demo("ner", corpus)
    assert [markup(s) for s in exported()] == ["[Ada|ORG] left", "[Acme|ORG] grew"]


@pytest.mark.parametrize(
    ("corpus", "options", "reason"),
    [
        ([sentence("[Ada|PER] left")], ["--labels=DRUG"], "lacks its label(s) PER"),
        ([guessed(sentence("[Ada|PER]"))], [], "a model's"),
        (sample_sentences("parse")[:1], [], "not of the task ner"),
    ],
)
def test_labels_that_cannot_be_answers_are_not_ignored_in_silence(
    demo, exported, corpus, options, reason
):
    told = demo("ner", corpus, *options)
    assert "only its text was taken" in told and reason in told
    assert exported() == []


@pytest.mark.parametrize("task", TASKS)
def test_the_samples_labels_are_learnt_but_export_as_a_models(demo, exported, tmp_path, task):
    demo(task)
    with Campaign(tmp_path / "demo") as campaign:
        own, back = campaign.task, exported()
        assert len(campaign.merger.answers().train) == 80 and len(back) == 110
    assert all(is_complete(own, s) for s in back)
    assert not any(answered_parts(own, own.answers_only(s)) for s in back)


def test_what_a_person_says_of_a_sample_sentence_is_theirs(demo, exported, tmp_path, gold):
    demo("ner")
    unknown = frozenset(range(3, len(gold[0].tokens)))
    said = replace(gold[0], spans=gold[0].spans[:1], unknown_tokens=unknown)
    with Campaign(tmp_path / "demo") as campaign:
        campaign.submit(Answer("a person", said, given_at=4e9))
    back = exported()[0]
    assert markup(back).startswith("[Mira Okafor|PER] left [Jordan|~LOC] for [Lisbon|~LOC]")
    assert 2 not in back.model_tokens and 4 in back.model_tokens
