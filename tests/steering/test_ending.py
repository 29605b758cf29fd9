"""Progress, `finish`, `forget`, and an audit that is called off."""

import json
import shutil
from dataclasses import replace

import pytest

from ls_partial_al._campaign.guess_intake import GuessImport
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.queue import in_full, open_round, queue_matches, top_up
from ls_partial_al._data.request import Answer
from ls_partial_al._ledger.history import Round
from ls_partial_al._progress import Progress
from ls_partial_al._reporting.forecast import hours_to_target
from ls_partial_al._runtime.prefills import wish_for
from ls_partial_al._runtime.worker import Worker
from tests.campaign.driving import answer_from_gold, next_round
from tests.support import files_holding, sentence

SECRET = [sentence("[Zyxw|PER] is ill"), sentence("Thank you"), sentence("Call [Zyxw|PER] now")]


def in_document(name, sentences):
    return [replace(each, extra={"doc_id": name}) for each in sentences]


def status(cli, campaign):
    return json.loads(cli("status", campaign.folder, "--json").out)


def test_the_forecast_extends_a_power_of_the_hours_after_the_dev_set():
    curve = [(5 + hours, 100 - 20 / hours**0.5) for hours in (1, 2, 3, 4)]
    assert hours_to_target(curve, 96) == pytest.approx((21, 10.5, 42))
    assert hours_to_target(curve[:2], 96) is None
    assert hours_to_target([(1, 80), (2, 79), (3, 78)], 90) is None


def test_progress_goes_by_the_budget_and_says_when_it_is_too_early(new_campaign, gold, cli):
    tokens = sum(len(each.tokens) for each in gold[:40])
    campaign = new_campaign(budget_tokens=4 * tokens, dev_tokens_per_round=0)
    open_round(campaign, Round(0), in_full(campaign, [s.unlabelled() for s in gold[:40]], "random"))
    for request, said in zip(campaign.open_requests(), gold, strict=False):
        campaign.submit(Answer(request.key, said, seconds=30.0), request)
    facts = status(cli, campaign)
    assert facts["progress"]["share_done"] == pytest.approx(0.25)
    assert facts["progress"]["hours_left"] == pytest.approx(3 * facts["hours"]["spent"])
    assert "25% done, with about" in cli("status", campaign.folder).out
    assert "too early to say" in cli("status", new_campaign(name="b", target_score=95).folder).out


def test_a_campaign_that_came_labelled_is_told_to_add_text(answered, gold, cli):
    advice = json.loads(cli("status", answered("ner", gold[:9]), "--json").out)["advice"]
    assert advice["action"] == "go on" and "add text: ls-partial-al import" in advice["reason"]


def test_finish_closes_the_queue_and_trains_a_model_until_it_is_undone(new_campaign, gold, cli):
    campaign = new_campaign(gold[:60])
    folder = campaign.folder
    assert "no sentence is answered" in cli("finish", folder, expect=2).err
    next_round(campaign)
    answer_from_gold(campaign, gold)
    next_round(campaign)
    waiting = campaign.open_requests()
    assert f"take {len(waiting)} open task(s)" in cli("finish", folder, expect=2).err
    cli("finish", folder, "--yes")
    cli("labels", folder, "rename", "PER", "Person")
    cli("finish", folder)
    facts = status(cli, campaign)
    assert (facts["state"], facts["open_sentences"], facts["progress"]["share_done"]) == (
        "done",
        0,
        1,
    )
    assert [(m["version"], m["final"], m["in_use"]) for m in facts["models"]] == [
        (1, False, False),
        (2, True, True),
    ]
    cli("labels", folder, "rename", "Person", "PER")
    assert not top_up(campaign) and not Worker(campaign).step()

    told = cli("audit", folder, "--size=10").err
    assert "has not learnt" not in told
    assert "takes 10 sentences from blank, about" in told and len(campaign.open_requests()) == 10
    assert "Audit 1 is cancelled" in cli("audit", folder, "--cancel").out
    assert not campaign.open_requests() and status(cli, campaign)["audit"] is None

    cli("finish", folder, "--undo")
    assert campaign.open_requests() == waiting and status(cli, campaign)["best_model_version"] == 1


def test_a_forgotten_document_is_in_no_file_and_does_not_come_back(
    new_campaign, gold, cli, exported
):
    other = in_document("b", [sentence("Thank you"), sentence("[Bo|PER] left")])
    campaign = new_campaign([*in_document("zyxw.txt", SECRET), *other], dev_share=0.0)
    folder, ledger = campaign.folder, campaign.ledger
    import_sentences(campaign, gold[:20], "answers")
    GuessImport(campaign, SECRET, "tagger").write(Progress())
    next_round(campaign)
    answer_from_gold(campaign, [*SECRET, *other])
    [last] = ledger.requests.all_for(SECRET[0].text)
    campaign.submit(Answer("last", SECRET[0], raw=json.dumps(["Zyxw"])), last)
    cli("audit", folder, "--size=25")
    shutil.copy(folder / "ledger.sqlite", folder / "ledger-format-2.sqlite")
    [match, _] = json.loads(cli("search", folder, "zyxw", "--json").out)
    last_id, texts = ledger.answers.last_id(), ledger.texts.sizes().texts
    assert "no document 'zyxw'" in cli("forget", folder, "--doc=zyxw", expect=2).err
    assert "Erase 3 sentence(s)" in cli("forget", folder, "--doc", match["document"], expect=2).err
    assert len(files_holding(folder, "zyxw")) >= 4

    told = cli("forget", folder, "--doc", match["document"], "--yes").out
    assert "1 of its sentences stand in other documents" in told and "backups" in told
    assert not files_holding(folder, "zyxw") and not ledger.damage()
    assert (ledger.answers.last_id(), ledger.texts.sizes().texts) == (last_id, texts - 2)
    assert [s.text for s in exported(folder)] == [s.text for s in (*other, *gold[:20])]
    facts = status(cli, campaign)
    assert (facts["withdrawn"], facts["audit"]["sample"]) == (0, 22)

    respaced = sentence("Zyxw  is  ill").unlabelled()
    counts = import_sentences(campaign, [*in_document("zyxw.txt", SECRET), respaced], "pool")
    assert (counts.added, counts.forgotten) == (0, 4) and not queue_matches(campaign, "ill", 9)
    wish_for(folder, "key", "Zyxw is ill\nThank you\nCall Zyxw now")
    assert not files_holding(folder, "zyxw")
    assert "forgotten before" in cli("forget", folder, "--doc=zyxw.txt").out
    assert not campaign.has_model(1) and Worker(campaign).step() and campaign.has_model(2)
    assert not files_holding(folder, "zyxw")
