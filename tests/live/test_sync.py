import pytest

from benchmarks.scripted_spans import region
from ls_partial_al._campaign.export import answered_corpus
from ls_partial_al._data.sentence import Sentence, Span
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio import client
from ls_partial_al._labelstudio.sync import Sync
from ls_partial_al._reporting.status import status
from ls_partial_al._server.exchange import exchange
from tests.campaign.driving import next_round
from tests.live.syncing import connected
from tests.support import markup

pytestmark = pytest.mark.studio


@pytest.fixture
def campaign(new_campaign):
    made = new_campaign(seed_tokens=60, dev_tokens_per_round=0, queue_floor=0)
    next_round(made)
    return made


@pytest.fixture
def sync(campaign, demo, with_key):
    with connected(campaign, demo) as running:
        yield running


@pytest.fixture
def annotator(sync, annotator_for):
    return annotator_for(sync.connection.project_id)


def spans_by_text(campaign):
    return {s.text: s.spans for s in answered_corpus(campaign)}


def test_annotations_made_changed_skipped_and_deleted(campaign, sync, annotator, monkeypatch):
    monkeypatch.setattr(client, "_PAGE", 2)
    tasks = annotator.tasks()[:4]
    texts = [task["data"]["text"] for task in tasks]
    made = [annotator.submit(task, result=[]) for task in tasks[:3]]
    annotator.submit(tasks[3], result=[], was_cancelled=True)
    exchange(sync)
    assert spans_by_text(campaign) == dict.fromkeys(texts[:3], ())

    span = Span(0, 1, "LOC")
    annotator.api.patch(f"annotations/{made[0]['id']}/", json={"result": [region(span)]})
    annotator.api.delete(f"annotations/{made[1]['id']}/")
    annotator.api.delete(f"tasks/{tasks[2]['id']}/")
    exchange(sync)
    assert spans_by_text(campaign) == {texts[0]: (span,)}
    assert {r.sentence.text for r in campaign.open_requests()} & set(texts) == {texts[1]}

    rows = campaign.ledger.answers.last_id()
    exchange(Sync(campaign, sync.connection))
    assert campaign.ledger.answers.last_id() == rows, "a restart counts nothing twice"


def test_an_unreadable_annotation_is_named_and_holds_up_nothing(campaign, sync, annotator):
    first, second, third = annotator.tasks()[:3]
    made = annotator.submit(first, result=[])
    exchange(sync)
    malformed = [{"from_name": "asked", "value": {"choices": None}}]
    annotator.api.patch(f"annotations/{made['id']}/", json={"result": malformed}).raise_for_status()
    annotator.submit(second, result=malformed)
    annotator.submit(third, result=[])
    with pytest.raises(UserError, match=f"task {first['id']}: an annotation is malformed"):
        exchange(sync)
    assert list(spans_by_text(campaign)) == [third["data"]["text"]]
    assert len(campaign.open_requests()) == len(annotator.open_tasks())

    annotator.api.patch(f"annotations/{made['id']}/", json={"result": []})
    annotator.api.delete(f"tasks/{second['id']}/")
    exchange(sync)
    assert len(spans_by_text(campaign)) == 2


def test_a_ground_truth_counts_over_a_later_annotation(campaign, sync, annotator):
    task = annotator.tasks()[0]
    word = campaign.open_requests()[0].sentence.tokens[0]
    annotator.submit(task, result=[region(Span(*word, "LOC"))], ground_truth=True)
    annotator.submit(task, result=[region(Span(*word, "PER"))])
    exchange(sync)
    assert [span.label for span in answered_corpus(campaign)[0].spans] == ["LOC"]


def test_predictions_turned_into_annotations_in_bulk_are_no_answers(campaign, sync, annotator):
    task = annotator.tasks()[0]
    annotator.api.post(
        "dm/actions",
        params={"id": "predictions_to_annotations", "project": annotator.project},
        json={"selectedItems": {"all": False, "included": [task["id"]]}},
    ).raise_for_status()
    with pytest.raises(UserError, match=f"task {task['id']}: its prediction was turned"):
        exchange(sync)
    assert not answered_corpus(campaign)


def test_an_import_whose_reply_was_lost_makes_no_duplicates(campaign, sync, annotator, monkeypatch):
    real_import = client.Studio.import_tasks

    def reply_lost(*arguments):
        real_import(*arguments)
        raise UserError("timed out.", "")

    def never_sent(*_):
        raise UserError("timed out.", "")

    next_round(campaign)
    for failure in (never_sent, reply_lost):
        with monkeypatch.context() as patch, pytest.raises(UserError):
            patch.setattr(client.Studio, "import_tasks", failure)
            exchange(sync)
    exchange(sync)
    keys = [task["data"]["pal_key"] for task in annotator.tasks()]
    assert keys == [request.key for request in campaign.open_requests()]


def test_tasks_that_arrived_without_their_questions_get_them(
    campaign, sync, annotator, monkeypatch
):
    real_import = client.Studio.import_tasks

    def dropping_predictions(studio, project, tasks):
        return real_import(studio, project, [{"data": task["data"]} for task in tasks])

    monkeypatch.setattr(client.Studio, "import_tasks", dropping_predictions)
    next_round(campaign)
    for _ in range(3):
        exchange(sync)
    assert [len(task["predictions"]) for task in annotator.tasks()] == [1] * len(
        campaign.open_requests()
    )


def test_a_task_added_in_label_studio_is_a_full_answer_and_a_bad_one_blocks_nothing(
    campaign, sync, annotator
):
    marked = [{"result": [region(Span(0, 3, "PER"))]}]
    added = [{"data": {"text": t}, "annotations": marked} for t in ("s3://b/a.txt", "Ada left")]
    added.append({"data": {"text": "Still open"}})
    annotator.api.post(f"projects/{annotator.project}/import", json=added).raise_for_status()
    with pytest.raises(UserError, match="a link to a file"):
        exchange(sync)
    assert [markup(s) for s in answered_corpus(campaign)] == ["[Ada|PER] left"]
    assert status(campaign)["caveats"][0].startswith("1 open task(s) were added")


def test_odd_texts_come_back_from_label_studio_as_they_went(
    new_campaign, demo, with_key, annotator_for
):
    texts = [" padded \t", "two\r\nlines", "$text {{x}} <b>", "https://example.com/a.txt", "12"]
    texts += ['{"a": 1}', "שלום עולם", "e\u0301\u2028👩‍🔬", "long " * 3000, "s3://bucket/key"]
    pool = [Sentence(text, tokenize(text)) for text in texts]
    campaign = new_campaign(pool, "odd", dev_share=0.0, seed_tokens=9999)
    next_round(campaign)
    with connected(campaign, demo) as sync:
        annotator = annotator_for(sync.connection.project_id)
        for task in annotator.tasks():
            annotator.submit(task, result=[])
        exchange(sync)
    assert list(spans_by_text(campaign)) == texts


def test_hidden_predictions_are_shown_again_and_ordering_by_score_empties_no_queue(sync, annotator):
    address = f"projects/{annotator.project}/"
    changed = {"show_collab_predictions": False, "sampling": "Uncertainty sampling"}
    annotator.api.patch(address, json=changed).raise_for_status()
    exchange(sync)
    project = annotator.api.get(address).json()
    assert (project["show_collab_predictions"], project["model_version"]) == (True, "partial-al")
    assert annotator.api.get(f"{address}next/").raise_for_status().json()["predictions"]


def test_a_deleted_project_loses_no_answer(campaign, sync, annotator, demo, annotator_for):
    annotator.answer(annotator.tasks()[0])
    exchange(sync)
    annotator.api.delete(f"projects/{annotator.project}/").raise_for_status()
    with pytest.raises(UserError, match="has no project"):
        exchange(sync)
    with connected(campaign, demo) as again:
        assert len(annotator_for(again.connection.project_id).tasks()) == len(
            campaign.open_requests()
        )
    assert campaign.merger.counts()["answers"] == 1
