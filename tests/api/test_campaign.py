import json
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from ls_partial_al import Campaign, UserError, load, read, write
from ls_partial_al._campaign.signals import process_lock
from ls_partial_al._data.codec import sentence_from_json, sentence_to_json
from ls_partial_al._data.request import Question, Request
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._tasks.base import is_complete
from tests.support import ROOT, SCHEMA, SMALL_ENCODER, correcting, markup

ADA = {"start": 0, "end": 3, "label": "PER"}
SMALL = {"steps": 25, "step_words": 150, "learning_rate": 5e-3, "freeze_embeddings": False}
SMALL |= {"seed_tokens": 200, "batch_tokens": 150, "dev_tokens_per_round": 100}


@pytest.fixture
def create(tmp_path, tiny_encoder):
    def make(task="ner", name="campaign", **settings):
        schema = sample_schema(task)
        return Campaign.create(
            tmp_path / name,
            task,
            labels=schema.labels,
            trigger_labels=schema.trigger_labels,
            link_labels=schema.link_labels,
            **{"encoder": tiny_encoder, "device": "cpu"} | SMALL | settings,
        )

    return make


@pytest.fixture
def one(create):
    """A campaign of one sentence, and its request."""
    campaign = create()
    campaign.add([{"id": "a", "text": "Ada met Bo", "desk": "city"}])
    return campaign, *campaign.ask()


def records_of(task="ner"):
    return {s.text: sentence_to_json(s) for s in sample_sentences(task)}


def play(campaign, gold, **options):
    requests = campaign.ask(**options)
    for request in requests:
        campaign.answer(request, request.reveal(gold[request.record["text"]]))
    return requests


def exported(campaign):
    return [markup(sentence_from_json(record)) for record in campaign.export()]


def test_the_script_in_the_docs_runs_three_rounds(
    tmp_path, tiny_encoder, gold, monkeypatch, capsys
):
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    [script] = [code for code in re.findall(r"```python\n(.*?)```", page, re.S) if "gold" in code]
    assert len(script.splitlines()) <= 20
    monkeypatch.chdir(tmp_path)
    write(map(sentence_to_json, gold), "train.conll", "conll")
    quick = f"{tiny_encoder!r}, **{SMALL}"
    exec(script.replace(f'"{SMALL_ENCODER}"', quick), {})
    read_so_far = [int(line.split()[0]) for line in capsys.readouterr().out.splitlines()]
    assert len(read_so_far) == 4 and read_so_far == sorted(set(read_so_far))
    rounds = Campaign.open("news").status()["rounds"]
    assert [each["model_version"] for each in rounds] == [None, 1, 2, 3]
    completed = read("completed.jsonl")
    assert len(completed) == len({sentence.text for sentence in gold})
    assert {span["source"] for each in completed for span in each["spans"]} == {"human", "model"}


def test_the_acquisition_function_decides_what_is_asked(create):
    def last_word_of_long_sentences(marginals):
        assert marginals.ndim == 2 and np.allclose(marginals.sum(1), 1, atol=1e-3)
        return np.eye(len(marginals))[-1] * len(marginals) ** 3

    campaign = create(ratio=0.02, spot_check_share=0.0, dev_share=0.0, candidate_tokens=0, steps=1)
    gold = records_of()
    campaign.add(gold.values())
    seed = {request.record["text"] for request in play(campaign, gold)}
    asked = campaign.ask(acquisition=last_word_of_long_sentences)
    lengths = sorted(len(r["tokens"]) for text, r in gold.items() if text not in seed)
    assert sorted(len(r.record["tokens"]) for r in asked) == lengths[-len(asked) :]
    for request in asked:
        [question] = request.questions
        assert question["extents"][0][1] == len(request.record["text"])
        assert request.record["text"].endswith(question["texts"][0])


def test_an_acquisition_function_of_the_wrong_shape_is_told_so(create):
    campaign, gold = create(steps=1), records_of()
    campaign.add(gold.values())
    play(campaign, gold)
    with pytest.raises(UserError, match="one finite number for each part"):
        campaign.ask(acquisition=lambda marginals: marginals)
    assert campaign.ask()


@pytest.mark.parametrize("task", ["parse", "relations", "events"])
def test_each_task_is_driven_to_a_corpus_whose_answers_are_gold(create, task):
    campaign, gold = create(task, steps=10), dict(list(records_of(task).items())[:80])
    campaign.add(gold.values())
    seed = play(campaign, gold)
    assert campaign.retrain()["version"] == 1
    selected = play(campaign, gold)
    assert any(request.questions for request in selected)
    inner = campaign._stored.task
    answers = [inner.answers_only(sentence_from_json(record)) for record in campaign.export()]
    for answer in answers:
        assert not inner.merge(sentence_from_json(gold[answer.text]), answer)[1]
    assert {answer.text for answer in answers} == {r.record["text"] for r in seed + selected}
    assert [record["text"] for record in campaign.export(fill="model")] == list(gold)


def test_a_request_and_the_export_carry_the_users_fields(one):
    campaign, request = one
    assert (request.record["id"], request.record["desk"], request.mode) == ("a", "city", "blank")
    campaign.answer(request, {"spans": [ADA], "unknown_tokens": [2]})
    assert exported(campaign) == ["[Ada|PER] met _Bo"] and campaign.export()[0]["desk"] == "city"
    assert campaign.ask() == []


def test_a_second_answer_replaces_the_first_and_none_skips(one):
    campaign, request = one
    campaign.answer(request, {"spans": [ADA]})
    campaign.answer(request, {"spans": ({**ADA, "start": np.int64(8), "end": 10},)})
    assert exported(campaign) == ["Ada met [Bo|PER]"] and not campaign.status()["clashes"]
    campaign.answer(request, {"spans": []}, annotator="second")
    assert campaign.status()["clashes"] == ["Ada met Bo"]
    for annotator in (None, "second"):
        campaign.answer(request, None, annotator=annotator)
    assert exported(campaign) == [] and campaign.status()["skipped"] == 1


def test_pre_fills_that_are_handed_back_or_dropped_are_no_answers(one):
    campaign, _ = one
    inner = campaign._stored
    guess = sentence_from_json({"text": "Ada met Bo", "spans": [ADA | {"source": "model"}]})
    bo = inner.task.stages[0].name, ((8, 10),)
    asked = Request(guess, "selected", SCHEMA.labels, "questions", (Question(*bo),))
    asked = replace(asked, sentence=inner.task.prefills(guess, asked.questions))
    inner.ledger.requests.add(asked, 0)
    request = campaign.ask()[-1]
    mine = {"start": 8, "end": 10, "label": "PER"}
    for spans in ([*request.record["spans"], mine], [mine]):
        campaign.answer(request, request.record | {"spans": spans})
        assert exported(campaign) == ["_Ada _met [Bo|PER]"]
    with pytest.raises(UserError, match="no label of a person's"):
        campaign.answer(request, request.record)
    relabelled = request.record["spans"][0] | {"label": "ORG"}
    with pytest.raises(UserError, match="ORG from 0 to 3 has the source `model`"):
        campaign.answer(request, request.record | {"spans": [relabelled, mine]})


@pytest.mark.parametrize("task", ["ner", "relations"])
def test_a_confirmed_guess_for_correction_is_a_whole_answer(create, task):
    campaign, gold = create(task), sample_sentences(task)[0]
    campaign.add([gold.text])
    inner = campaign._stored
    inner.ledger.requests.add(correcting(inner.task, gold), 0)
    [request] = campaign.ask()
    for label in (*request.record["spans"], *request.record.get("links", ())):
        label["source"] = "human"
    campaign.answer(request, request.record)
    [stored] = map(sentence_from_json, campaign.export())
    assert is_complete(inner.task, stored) and not inner.task.merge(gold, stored)[1]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": "Another", "spans": []}, "the request is about 'Ada met Bo'"),
        ({"spans": [ADA | {"label": "DOG"}]}, "DOG"),
        ({"spans": [ADA | {"end": 30}]}, "the text has 10 characters"),
        ({"entities": [ADA]}, "answers nothing"),
        ({"spans": {1, 2}}, "JSON cannot hold"),
        ([ADA], "Give a dictionary"),
    ],
)
def test_a_wrong_answer_is_refused_and_leaves_the_request_open(one, record, message):
    campaign, request = one
    with pytest.raises(UserError, match=message):
        campaign.answer(request, record)
    assert campaign.ask() == [request]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": "PER,ORG"}, "no list of labels"),
        ({"labels": []}, "no labels"),
        ({"task": "poems"}, "no task 'poems'"),
        ({"preset": "fast"}, "preset cannot be 'fast'"),
        ({"step": 3}, "Did you mean steps"),
        ({"steps": -1}, "steps cannot be -1"),
        ({"encoder": "./nowhere"}, "nowhere"),
    ],
)
def test_a_wrong_setting_is_refused_and_leaves_no_folder(tmp_path, tiny_encoder, options, message):
    with pytest.raises(UserError, match=message):
        Campaign.create(tmp_path / "c", **{"labels": ["PER"], "encoder": tiny_encoder} | options)
    assert not (tmp_path / "c").exists()


def test_wrong_calls_are_refused_with_a_remedy(one, create):
    campaign, request = one
    for call, message in [
        (lambda: campaign.add("Ada left"), r"Write \[record\]"),
        (lambda: campaign.add(["Fine", {"words": []}]), r'records\[1\]: .* no "text"'),
        (lambda: campaign.add(["Fine"], as_="gold"), "pool, answers, dev"),
        (lambda: campaign.export(fill="all"), "none, model"),
        (lambda: campaign.retrain(), "no sentence is answered yet"),
        (lambda: campaign.answer(request, None, seconds="5"), "seconds cannot"),
        (lambda: create(name="other").answer(request, None), "no request of this campaign"),
        (lambda: create(), "a campaign here already"),
    ]:
        with pytest.raises(UserError, match=message):
            call()
    assert campaign.ask() == [request] and not campaign.status()["sentences_left"]


def test_it_does_not_select_beside_a_worker(one):
    campaign, _ = one
    with process_lock(campaign.folder, "worker"), pytest.raises(UserError, match="`serve`"):
        campaign.ask()


def test_commands_and_load_work_on_its_folder(create, cli):
    with create() as campaign:
        campaign.add(list(records_of().values())[:30], as_="answers")
        assert campaign.retrain(self_train=True)["version"] == 2
        assert campaign.retrain()["version"] == 1
        status, answers = campaign.status(), campaign.export()
    assert json.loads(cli("status", campaign.folder, "--json").out) == status
    lines = cli("export", campaign.folder, "--to=jsonl").out.splitlines()
    assert [json.loads(line) for line in lines] == [a | {"format_version": 1} for a in answers]
    assert load(campaign.folder).annotate(["Ada left"])[0]["text"] == "Ada left"


def test_records_are_left_as_they_were_given_and_survive_a_file(tmp_path):
    records = [{"text": "Ada met Bo", "spans": [ADA], "desk": ["city"], "format_version": 1}]
    before = json.dumps(records)
    write(records, tmp_path / "a.jsonl")
    [back] = read(tmp_path / "a.jsonl")
    assert json.dumps(records) == before
    assert back["spans"] == [ADA | {"source": "human"}] and back["desk"] == ["city"]


def test_reading_files_and_opening_a_campaign_need_no_torch(one):
    code = "import sys, ls_partial_al as p; p.read; p.Campaign.open(sys.argv[1]).status()"
    code += "; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, one[0].folder], check=True, cwd=ROOT)
