import json
import random

import pytest

from ls_partial_al._campaign.retrain_policy import model_is_stale, sentences_to_go
from ls_partial_al._data.request import Answer
from ls_partial_al._formats import stream_sentences
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._reporting.audit import latest_audit
from ls_partial_al._research.simulation.mistakes import mistaken
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.web import create_app
from tests.campaign.driving import answer_from_gold, next_round


def audit(cli, campaign, *options):
    return json.loads(cli("audit", campaign.folder, "--json", *options).out)


@pytest.mark.parametrize("task", ["ner", "parse", "relations", "events", "nested ner"])
def test_a_second_look_turns_a_careless_auditors_agreement_into_the_true_score(
    campaign_of, cli, task
):
    campaign, gold = campaign_of(task)
    name, schema = "las" if task == "parse" else "f1", campaign.task.schema
    begun = audit(cli, campaign, "--size=120")
    assert begun["measures"] is None and begun["to_annotate"] == 120
    assert len(begun["by_kind"]) == 3
    frozen = list(stream_sentences(campaign.folder / "audits/1/corpus.jsonl"))
    assert "annotated" in cli("audit", campaign.folder, "--adjudicate", expect=2).err

    careless = [mistaken(s, schema, 0.2, random.Random(n)) for n, s in enumerate(gold)]
    answer_from_gold(campaign, careless)
    agreed = audit(cli, campaign)
    assert agreed["result_is"] == "agreement"
    assert agreed["measures"][name]["value"] == pytest.approx(
        campaign.task.score(careless, frozen)["score"]
    )

    assert audit(cli, campaign, "--adjudicate")["to_adjudicate"] >= agreed["differing"] > 0
    waiting = campaign.open_requests()
    assert all(make_screen(schema).data(request) and request.questions for request in waiting)
    answer_from_gold(campaign, gold, waiting[1:])
    assert audit(cli, campaign, "--adjudicate")["result_is"] == "agreement"
    assert campaign.open_requests() == waiting[:1]
    answer_from_gold(campaign, gold)
    settled, true = audit(cli, campaign), campaign.task.score(gold, frozen)["score"]
    assert settled["result_is"] == "accuracy"
    # An error that auditor and corpus share stays hidden, so it comes near and no nearer.
    before, after = (abs(found["measures"][name]["value"] - true) for found in (agreed, settled))
    assert after < before / 2


def test_an_audit_shows_no_guess_and_its_answers_reach_no_model_and_no_export(campaign_of, cli):
    campaign, gold = campaign_of("ner")
    next_round(campaign)
    asked, exported = campaign.open_requests(), cli("export", campaign.folder, "--to=jsonl").out
    to_go = sentences_to_go(campaign)
    assert "stand before the audit's" in cli("audit", campaign.folder, "--size=40").err
    sample = campaign.open_requests()[len(asked) :]
    assert len(sample) == 40 and all(r.in_full and r.sentence.spans is None for r in sample)
    tasks = [{"data": {"text": r.sentence.text, "pal_key": r.key}} for r in sample]
    assert not any(reply["result"] for reply in Backend(campaign.folder).predict(tasks))

    campaign.submit(Answer("skip", None), sample[0])
    answer_from_gold(campaign, gold, sample[1:])
    assert not model_is_stale(campaign) and sentences_to_go(campaign) == to_go
    assert cli("export", campaign.folder, "--to=jsonl").out == exported
    told = cli("audit", campaign.folder).out
    assert "1 more were skipped" in told and "agreement, 95% interval" in told
    assert len((campaign.folder / "audits/1/auditor.jsonl").read_text().splitlines()) == 39

    assert "was fixed" in cli("audit", campaign.folder, "--size=50", expect=2).err
    assert audit(cli, campaign, "--new", "--size=40")["number"] == 2
    again = {drawn.sentence.text for drawn in latest_audit(campaign).sample}
    assert len(again & {request.sentence.text for request in sample}) < 30


def test_the_card_and_the_page_tell_the_audit_and_whether_it_still_holds(
    campaign_of, cli, tmp_path
):
    campaign, gold = campaign_of("ner")
    web = create_app(Backend(campaign.folder)).test_client()

    def card(*options):
        cli("export", campaign.folder, "--to=jsonl", "-o", tmp_path / "corpus.jsonl", *options)
        return (tmp_path / "corpus.jsonl.card.md").read_text()

    assert "Not audited" in card("--fill=model")
    audit(cli, campaign, "--precision=15")
    answer_from_gold(campaign, gold)
    f1 = f"{audit(cli, campaign)['measures']['f1']['value']:.1f} ("
    text = card("--fill=model")
    assert f1 in text and f1 in web.get("/status").text and "not of this file" not in text
    assert (tmp_path / "corpus.jsonl").read_bytes() == (
        campaign.folder / "audits/1/corpus.jsonl"
    ).read_bytes()
    people = [
        s
        for sentence in stream_sentences(tmp_path / "corpus.jsonl")
        for s in sentence.spans
        if s.label == "PER"
    ]
    by_model = sum(span.source == "model" for span in people)
    assert f"| PER | {len(people) - by_model} | {by_model} |" in text
    assert "not of this file" in card()
    next_round(campaign)
    assert "not of this file" in card("--fill=model")

    (campaign.folder / "audits/1/audit.json").write_text("{")
    assert "damaged" in cli("audit", campaign.folder, expect=2).err
    assert "damaged" in cli("status", campaign.folder).out


def test_there_is_no_audit_without_a_model(campaign_of, cli):
    campaign, _ = campaign_of("ner", asks=False)
    assert "no model yet" in cli("audit", campaign.folder, expect=2).err
    assert "None yet" in create_app(Backend(campaign.folder)).test_client().get("/status").text
