"""Trees, relations and events go through the loop that entities go through."""

import json
from dataclasses import replace

import pytest

from benchmarks.scripted_annotator import result_for
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.export import answered_corpus, completed_corpus
from ls_partial_al._campaign.follow_ups import ask_again, second_stage
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.learner import Learner
from ls_partial_al._campaign.queue import open_round
from ls_partial_al._data.request import Answer, Request
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._formats import write_sentences
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._ledger.history import Round
from ls_partial_al._progress import Progress
from ls_partial_al._reporting.status import status
from ls_partial_al._research.simulation.measures import selection
from ls_partial_al._runtime.worker import Worker
from ls_partial_al._tasks import TASKS
from ls_partial_al._tasks.base import ROWS, is_complete
from tests.campaign.driving import next_round
from tests.support import arcs, links, request_on, validator_errors, written


@pytest.fixture
def campaign_of(tmp_path, settings):
    opened = []

    def make(name, pool, answers=(), dev=(), **changes):
        training = replace(settings.training, steps=40, shared_layers=0)
        rounds = replace(settings.rounds, dev_tokens_per_round=0, batch_tokens=200, **changes)
        own = replace(settings, schema=sample_schema(name), training=training, rounds=rounds)
        with Campaign.creating(tmp_path / name, own) as campaign:
            for use, sentences in (("answers", answers), ("dev", dev), ("pool", pool)):
                import_sentences(campaign, sentences, use)
        opened.append(Campaign(tmp_path / name))
        assert opened[-1].settings == own
        return opened[-1]

    yield make
    for campaign in opened:
        campaign.ledger.close()


def answer_on_screen(campaign, gold):
    schema, by_text = campaign.task.schema, {sentence.text: sentence for sentence in gold}
    screen = make_screen(schema)
    for request in campaign.open_requests():
        shown = json.loads(json.dumps([screen.data(request), screen.result(request)]))
        result = result_for(schema.task, by_text[request.sentence.text], *shown)
        campaign.submit(Answer(request.key, screen.reading(result, request, True).answer), request)


@pytest.mark.parametrize("name", ["parse", "relations", "events"])
def test_a_round_from_selection_to_a_completed_corpus(campaign_of, name, tmp_path):
    gold = sample_sentences(name)
    labelled = {"answers": gold[:80], "dev": gold[80:110]}
    campaign = campaign_of(name, gold[110:], **labelled, ratio=0.4, most_screens=0, strategy="pa")
    task, stages = campaign.task, {stage.name for stage in campaign.task.stages}
    opened = next_round(campaign)
    errors = opened.round.predicted_errors
    assert errors.keys() == stages and len(set(errors.values())) == len(stages)
    requests = campaign.open_requests()
    assert {question.stage for r in requests for question in r.questions} == stages
    assert max(sum(q.stage in ("arcs", "links") for q in r.questions) for r in requests) <= ROWS

    by_text = {sentence.text: sentence for sentence in gold[110:]}
    # A simulation judges all the arcs, but not the pairs of a wrong mention.
    judged = selection(campaign, opened, by_text)["predicted_error"]
    assert (judged == errors[task.stages[-1].name]) == (name == "parse")

    answer_on_screen(campaign, gold)
    known = [answer for answer in campaign.merger.answers().train if answer.text in by_text]
    assert known and not all(is_complete(task, answer) for answer in known)
    for answer in known:
        truth = by_text[answer.text]
        assert set(arcs(answer)) <= set(arcs(truth))
        assert not answer.links or task.score([truth], [answer])["precision"] == 100

    learner = Learner(campaign)
    teacher = learner.teacher(Progress())
    student = learner.student(teacher, Progress())
    assert teacher.dev_score > 0, "even a toy encoder finds some"
    assert student.baseline_dev_score == teacher.dev_score, "a stored model predicts as it did"
    completed = list(completed_corpus(campaign, "cpu", Progress()))
    assert len(completed) == len(gold) and all(is_complete(task, s) for s in completed)
    if name == "parse":
        write_sentences(completed, "conllu", tmp_path / "trees.conllu")
        # Level 2 checks that each is a tree, and wants parts of speech, which the sample lacks.
        assert validator_errors(tmp_path / "trees.conllu", level=2) == {"unknown-upos"}


def test_a_cycle_is_kept_explained_and_asked_again_but_not_for_ever(campaign_of, caplog):
    gold = written("parse", "Birds/2/nsubj sing/0/root songs/2/obj")
    cycle = replace(gold, heads=(2, 1, 2), deprels=("nsubj", "acl", "obj"))
    campaign = campaign_of("parse", [gold])
    open_round(campaign, Round(1), [request_on(campaign.task, gold, ("sing", [("root", 0)]))])
    for _ in range(2):
        (request,) = campaign.open_requests()
        campaign.submit(Answer(request.key, cycle), request)
        (again,) = ask_again(campaign)
        assert ask_again(campaign) == [] and campaign.open_requests() == [again]
        assert "circle" in again.reason and arcs(again.sentence) == ["songs/2/obj"]
        assert [(c.head, c.label) for c in again.questions[1].candidates] == [
            (1, "acl"),
            (0, "root"),
        ]
    campaign.submit(Answer(again.key, cycle), again)
    assert ask_again(campaign) == []
    assert arcs(campaign.merger.answers().train[0]) == arcs(cycle)
    assert "a cycle or a second root" in status(campaign)["caveats"][0]
    assert arcs(answered_corpus(campaign)[0]) == ["songs/2/obj"] and "circle" in caplog.text


def test_a_new_mention_brings_a_second_stage_about_its_pairs_alone(campaign_of):
    gold = sample_sentences("relations")
    truth = written(
        "relations", "[Ada|PER] and [Bo|PER] joined [Acme|ORG]\t1 works_for 3; 2 works_for 3"
    )
    guess = written("relations", "[Ada|PER] and Bo joined [Acme|ORG]")
    campaign = campaign_of("relations", [truth, *gold[80:]], answers=gold[:80])
    learner = Learner(campaign)
    teacher = learner.teacher(Progress())
    words = [(word, []) for word in ("Ada", "and", "Bo", "joined", "Acme")]
    waiting = Request(gold[80].unlabelled(), "random", ())
    planned = Round(1, teacher.version, ratios={"entities": 0.1, "links": 1.0})
    open_round(campaign, planned, [request_on(campaign.task, guess, *words), waiting])
    request = campaign.open_requests()[0]
    campaign.submit(Answer("first", campaign.task.reveal(truth, request)[0]), request)

    campaign.settings = replace(
        campaign.settings, training=replace(campaign.settings.training, self_training="off")
    )
    Worker(campaign).step()
    _, second = campaign.open_requests()
    asked = [[truth.text[slice(*end)] for end in q.extents] for q in second.questions]
    assert (second.purpose, asked) == ("second", [["Ada", "Bo"], ["Bo", "Acme"]])
    campaign.submit(Answer("second", campaign.task.reveal(truth, second)[0]), second)
    assert second_stage(campaign, lambda: learner.model(teacher)) == []
    assert links(campaign.merger.answers().by_text()[truth.text]) == [
        "Ada - Bo",
        "Bo works_for Acme",
    ]


@pytest.mark.parametrize("name", TASKS)
def test_past_four_questions_a_sentence_is_one_task_for_correction(campaign_of, name):
    gold = sample_sentences(name)
    campaign = campaign_of(name, gold[60:], gold[:40], gold[40:60], ratio=0.7, strategy="pa")
    next_round(campaign)
    requests = [request for request in campaign.open_requests() if request.purpose == "selected"]
    assert len({request.sentence.text for request in requests}) == len(requests)
    assert all(len(request.questions) <= 4 for request in requests)
    assert all(q.guess for r in requests for q in (*r.questions, *r.uncertain))
    corrected = {r.sentence.text for r in requests if r.mode == "correct" and len(r.uncertain) > 4}
    answer_on_screen(campaign, gold)
    known, truth = campaign.merger.answers().by_text(), {each.text: each for each in gold}
    assert corrected
    for text in corrected:
        assert is_complete(campaign.task, known[text])
        assert not campaign.task.merge(truth[text], known[text])[1]
