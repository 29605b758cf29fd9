import math
from dataclasses import replace
from itertools import cycle, groupby

import pytest

from ls_partial_al._campaign import learner, weak_start
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.export import completed_corpus
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.queue import RAN_DRY, queue_matches, top_up
from ls_partial_al._campaign.retrain_policy import is_due
from ls_partial_al._campaign.rounds import batch_tokens
from ls_partial_al._campaign.signals import Signal
from ls_partial_al._config.settings import RoundSettings
from ls_partial_al._data.request import Answer
from ls_partial_al._data.sentence import count_tokens, overlap
from ls_partial_al._learning import checkpoint
from ls_partial_al._progress import Interrupted, Progress
from ls_partial_al._reporting.status import status
from ls_partial_al._runtime.worker import Worker
from ls_partial_al._selection.returns import Returns
from ls_partial_al._tasks.base import is_complete
from tests.campaign.driving import answer_from_gold, next_round
from tests.support import sentence


@pytest.fixture
def seeded(new_campaign, gold):
    """With its seed answered."""
    campaign = new_campaign()
    next_round(campaign)
    answer_from_gold(campaign, gold)
    return campaign


@pytest.fixture
def trainings(monkeypatch):
    """The sentences that each training was given."""
    seen, train = [], weak_start.train_teacher

    def watched(task, settings, answered, run):
        seen.append(answered)
        return train(task, settings, answered, run)

    monkeypatch.setattr(weak_start, "train_teacher", watched)
    return seen


def test_the_seed_and_the_dev_stream_are_asked_in_full_without_prefills(new_campaign):
    campaign = new_campaign()
    assert next_round(campaign).round.number == 0
    requests = campaign.open_requests()
    assert all(r.in_full and r.sentence.spans is None for r in requests)
    for purpose, tokens in (("random", 200), ("dev", 100)):
        sentences = [r.sentence for r in requests if r.purpose == purpose]
        assert count_tokens(sentences[:-1]) < tokens <= count_tokens(sentences)


@pytest.mark.parametrize("strategy", ["roi", "pa"])
def test_later_rounds_ask_about_parts_and_never_train_on_dev(
    new_campaign, gold, trainings, strategy
):
    seeded = new_campaign(strategy=strategy, most_screens=0)
    next_round(seeded)
    answer_from_gold(seeded, gold)
    asked = [r.sentence.text for r in seeded.ledger.requests.in_state("answered")]
    for number in (1, 2):
        opened = next_round(seeded).round
        assert (opened.number, opened.model) == (number, number)
        assert 0 < opened.ratios["spans"] < 1
        requests = seeded.open_requests()
        assert {r.purpose for r in requests} == {"selected", "dev"}
        for request in requests:
            assert (request.mode == "blank") == (request.purpose == "dev")
            assert bool(request.questions) == (request.mode == "questions")
            shown = [q.extents[0] for q in request.questions]
            shown += [span.extent for span in request.sentence.spans or ()]
            assert not any(overlap(a, b) for n, a in enumerate(shown) for b in shown[:n])
        asked += [r.sentence.text for r in requests]
        answer_from_gold(seeded, gold)
    assert len(asked) == len(set(asked))
    dev = {s.text for s in seeded.merger.dev()}
    assert dev and dev.isdisjoint(s.text for s in trainings[-1])
    assert not all(is_complete(seeded.task, s) for s in trainings[-1])


def test_batches_grow_up_to_a_limit():
    assert [batch_tokens(RoundSettings(), n) for n in (1, 2, 3, 7, 5000)] == [
        700, 980, 1372, 4000, 4000,
    ]  # fmt: skip


def test_a_round_ends_on_a_share_and_a_skip_counts_but_is_no_answer(new_campaign, gold):
    campaign = new_campaign()
    next_round(campaign)
    requests = campaign.open_requests()
    needed = math.ceil(0.8 * len(requests))
    answer_from_gold(campaign, gold, requests[: needed - 1])
    assert not is_due(campaign)
    campaign.submit(Answer("skip", None), requests[-1])
    assert is_due(campaign)
    assert campaign.merger.counts()["answers"] == needed - 1


def test_changed_and_deleted_answers_reach_the_next_training(seeded, trainings):
    changed, deleted = [
        r for r in seeded.ledger.requests.in_state("answered") if r.purpose != "dev"
    ][:2]
    seeded.submit(
        Answer(changed.key, replace(changed.sentence, spans=(), unknown_tokens=frozenset({0}))),
        changed,
    )
    seeded.retract(deleted.key)
    assert seeded.open_requests() == [deleted]
    next_round(seeded)
    trained = {s.text: s for s in trainings[0]}
    assert trained[changed.sentence.text].unknown_tokens == {0}
    assert deleted.sentence.text not in trained


def test_without_any_entity_it_asks_for_more_and_says_why(new_campaign, trainings):
    campaign = new_campaign()
    next_round(campaign)
    for request in campaign.open_requests():
        campaign.submit(Answer(request.key, replace(request.sentence, spans=())), request)
    assert "no answer holds an example" in next_round(campaign).round.note
    assert not trainings and campaign.open_requests()


def test_imported_answers_stand_in_for_the_seed(new_campaign, gold):
    campaign = new_campaign()
    import_sentences(campaign, gold[:30], "answers")
    opened = next_round(campaign).round
    assert (opened.number, opened.model) == (1, 1)
    assert 0 < opened.ratios["spans"] < 1


def test_without_a_dev_set_the_papers_ratio_says_what_it_rests_on(new_campaign, gold):
    campaign = new_campaign(strategy="pa")
    import_sentences(campaign, gold[:30], "answers")
    assert "the dev set has 0 parts" in next_round(campaign).round.note


def test_the_queue_is_topped_up_at_random_first_and_from_the_last_model_later(seeded, gold):
    assert {r.purpose for r in top_up(seeded)} == {"random"}
    assert top_up(seeded) == []
    next_round(seeded)
    answer_from_gold(seeded, gold)
    topped = top_up(seeded)
    assert len(topped) == 6 and all(r.purpose == "selected" and r.tests for r in topped)


def test_a_queue_that_others_hold_is_topped_up_for_whoever_finds_it_dry(new_campaign):
    campaign = new_campaign(seed_tokens=40, dev_tokens_per_round=0)
    next_round(campaign)
    top_up(campaign)
    added = []
    for _ in range(20):
        assert top_up(campaign) == []
        Signal(campaign.folder, RAN_DRY).send()
        added.append(len(top_up(campaign)))
    assert added[0] == 3 and added[-1] == 0 and len(campaign.open_requests()) < 45


def test_the_dev_stream_bridges_the_first_training_on_imported_answers(new_campaign, gold):
    campaign = new_campaign()
    import_sentences(campaign, gold[:30], "answers")
    assert top_up(campaign) == []
    campaign.ledger.notes.set("activity", {"job": "training", "percent": 5})
    assert [request.purpose for request in top_up(campaign)] == ["dev"] * 6


def test_a_sentence_without_words_is_kept_but_never_asked(new_campaign, gold):
    campaign = new_campaign([sentence(" "), *gold[:12]])
    worker = Worker(campaign)
    while worker.step():
        answer_from_gold(campaign, gold)
    assert [s.text for s in completed_corpus(campaign, "cpu", Progress())][:2] == [
        " ",
        gold[0].text,
    ]
    assert campaign.ledger.requests.count("answered") == 12


def test_top_ups_reach_every_sentence_without_any_training(new_campaign, gold):
    campaign = new_campaign(gold[:60])
    next_round(campaign)
    while campaign.open_requests():
        answer_from_gold(campaign, gold)
        top_up(campaign)
    assert len(campaign.merger.answers().by_text()) == 60


def test_a_restart_resumes_the_training_that_was_cut_off(seeded, gold, trainings, monkeypatch):
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)

    def cut_off(job):
        with pytest.raises(Interrupted), Campaign(seeded.folder) as campaign:
            note = campaign.ledger.notes.set

            def killing(name, value):
                if name == "activity" and value and value["job"] == job and value["percent"] > 50:
                    raise Interrupted
                note(name, value)

            campaign.ledger.notes.set = killing
            Worker(campaign).step()
        answer_from_gold(seeded, gold, top_up(seeded))

    cut_off("training")
    cut_off("reading")
    Worker(seeded).step()
    assert seeded.ledger.rounds.latest().model == 1
    assert len(trainings) == 2 and trainings[0] == trainings[1]


def test_the_worker_runs_a_small_pool_to_its_end(new_campaign, gold):
    campaign = new_campaign(gold[:45])
    worker = Worker(campaign)
    while worker.step():
        answer_from_gold(campaign, gold)
    assert len(campaign.merger.answers().by_text()) == 45
    teacher = campaign.ledger.models.latest_teacher()
    assert teacher.last_answer == campaign.ledger.answers.last_id()
    assert campaign.ledger.models.student_of(teacher)
    assert len(list((campaign.folder / "models").iterdir())) == 3, "older models are pruned"


def test_self_training_makes_way_for_a_round(seeded, gold, monkeypatch):
    worker, train = Worker(seeded), learner.train_student

    def while_people_answer(*arguments):
        answer_from_gold(seeded, gold)
        return train(*arguments)

    monkeypatch.setattr(learner, "train_student", while_people_answer)
    for _ in ("a round", "its estimate", "self-training", "the next round", "its training"):
        assert worker.step()
    assert [model.teacher for model in seeded.ledger.models.all()] == [None, None]
    assert seeded.ledger.rounds.latest().number == 2


def test_start_training_opens_a_round_early_or_says_why_not(new_campaign, gold, caplog):
    campaign = new_campaign()
    worker, button = Worker(campaign), Signal(campaign.folder, "train")
    worker.step()
    button.send()
    assert not worker.step()
    assert "no sentence is answered yet" in caplog.text
    answer_from_gold(campaign, gold, campaign.open_requests()[:4])
    button.send()
    assert worker.step()
    assert campaign.ledger.rounds.latest().model == 1


def test_status_names_rare_labels_and_a_search_queues_sentences(new_campaign):
    pool = ["A storm came.", "Storms pass.", "The brainstorm ended.", "李明在北京工作"]
    campaign = new_campaign([sentence(text) for text in pool], dev_share=0.0, rare_label_count=2)
    import_sentences(campaign, [sentence("[Ada|PER] met [Bo|PER] at [Acme|ORG]")], "answers")
    assert status(campaign)["rare_labels"] == ["ORG", "LOC", "EVENT"]
    for term, found in (("storm", 0), ("STORM*", 1), ("北京", 3)):
        assert [r.sentence.text for r in queue_matches(campaign, term, 9)] == [pool[found]]
    assert status(campaign)["open_questions"] == 3


def test_an_export_is_of_one_moment_while_the_corpus_changes(seeded, gold, monkeypatch):
    monkeypatch.setattr("ls_partial_al._learning.completion._SHARD_WORDS", 50)
    next_round(seeded)
    seeded.ledger.sentences.replace("story", [replace(gold[-1], id="first")], None)
    expected = list(completed_corpus(seeded, "cpu", Progress()))
    stream = completed_corpus(seeded, "cpu", Progress())
    first = next(stream)
    with Campaign(seeded.folder) as other:
        other.ledger.sentences.replace("story", [replace(gold[-2], id="second")], None)
    assert [first, *stream] == expected and expected[-1].id == "first"


def test_the_completed_corpus_keeps_every_answer_and_marks_the_rest(seeded, gold):
    next_round(seeded)
    answer_from_gold(seeded, gold)
    known = seeded.merger.answers().by_text()
    corpus = list(completed_corpus(seeded, "cpu", Progress()))
    assert [s.text for s in corpus] == [s.text for s in gold]
    for completed in corpus:
        assert is_complete(seeded.task, completed)
        assert seeded.task.answers_only(completed) == known.get(
            completed.text, completed.unlabelled()
        )


def test_a_rounds_requests_come_mode_by_mode(new_campaign, gold, monkeypatch):
    mixed = cycle(["blank", "questions", "correct"])
    monkeypatch.setattr(Returns, "best_mode", lambda *_: next(mixed))
    campaign = new_campaign(dev_tokens_per_round=0)
    import_sentences(campaign, gold[:30], "answers")
    next_round(campaign)
    modes = groupby(request.mode for request in campaign.open_requests())
    assert [mode for mode, _ in modes] == ["questions", "correct", "blank"]
