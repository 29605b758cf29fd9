"""Hours, budgets, the target and the advice."""

import random
from dataclasses import replace

import pytest

from ls_partial_al._campaign.export import completed_corpus
from ls_partial_al._campaign.hours import hours
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.queue import open_round, top_up
from ls_partial_al._campaign.retrain_policy import is_due, model_is_stale
from ls_partial_al._data.request import Answer, Question, Request
from ls_partial_al._data.sentence import count_tokens
from ls_partial_al._ledger.history import ModelRecord, Round
from ls_partial_al._progress import Progress
from ls_partial_al._reporting.advice import advice
from ls_partial_al._reporting.status import status
from ls_partial_al._runtime.worker import Worker
from tests.campaign.driving import answer_from_gold, next_round
from tests.support import SCHEMA


def answer_in_time(campaign, gold, breaks):
    """1 s a token in full; else 2 s, 0.3 a token and 3 a question. Returns the hours worked."""
    rng, requests = random.Random(0), []
    for n, each in enumerate(gold):
        asked = tuple(Question("spans", (t,)) for t in each.tokens[: rng.randint(1, 6)])
        requests.append(
            Request(
                each.unlabelled(),
                "selected",
                SCHEMA.labels,
                *(("questions", asked) if n % 3 else ()),
            )
        )
    open_round(campaign, Round(1), requests)
    worked = 0
    for request in campaign.open_requests():
        tokens = len(request.sentence.tokens)
        seconds = 2 + 0.3 * tokens + 3 * len(request.questions) if request.questions else tokens
        worked += (seconds := seconds * rng.uniform(0.9, 1.1))
        seconds += rng.uniform(600, 50_000) * (rng.random() < breaks)
        campaign.submit(Answer(request.key, request.sentence, seconds=seconds), request)
    return worked / 3600


def test_hours_are_fitted_through_coffee_breaks(new_campaign, gold):
    campaign = new_campaign()
    assert hours(campaign)["spent"] is None
    worked = answer_in_time(campaign, gold[:300], breaks=0.15)
    found = hours(campaign)
    assert found["spent"] == pytest.approx(worked, rel=0.02) and 30 < found["breaks"] < 60
    assert found["seconds_per_token"] == pytest.approx(0.3, abs=0.08)
    assert found["seconds_per_question"] == pytest.approx(3, abs=0.2)
    low, high = found["all_in_full_interval"]
    assert low < count_tokens(gold) / 3600 < high < 1.1 * low


def test_few_screens_are_not_enough_data(new_campaign, gold, cli):
    campaign = new_campaign()
    answer_in_time(campaign, gold[:20], breaks=0.1)
    assert "0.1 spent" in (told := cli("status", campaign.folder).out)
    assert "everything in full: not enough data" in told


def test_a_budget_of_hours_ends_the_campaign(new_campaign, gold):
    campaign = new_campaign(budget_hours=0.2)
    assert answer_in_time(campaign, gold[:60], breaks=0) > 0.2
    assert not top_up(campaign) and not next_round(campaign)
    assert status(campaign)["advice"]["reason"] == "The budget of 0.2 hours is spent."


def test_a_budget_of_tokens_is_kept_and_the_last_answers_are_still_learnt(new_campaign, gold):
    campaign = new_campaign(budget_tokens=450)
    worker = Worker(campaign)
    while worker.step() or top_up(campaign) or campaign.open_requests():
        answer_from_gold(campaign, gold)
    facts = status(campaign)
    assert 450 <= facts["tokens_read"] + facts["dev_tokens"] < 480
    assert (facts["advice"]["action"], facts["advice"]["why"]) == ("stop", "budget")
    assert not model_is_stale(campaign) and not is_due(campaign)
    campaign.settings = replace(
        campaign.settings, rounds=replace(campaign.settings.rounds, budget_tokens=600)
    )
    assert is_due(campaign)


def test_the_target_is_about_the_completed_corpus_and_ends_the_campaign(new_campaign, gold):
    campaign = new_campaign(
        gold[120:],
        target_score=80.0,
        strategy="fa",
        seed_tokens=1500,
        batch_tokens=700,
        dev_share=0.0,
    )
    import_sentences(campaign, gold[:120], "dev")
    while next_round(campaign):
        answer_from_gold(campaign, gold)
    facts = status(campaign)
    assert facts["advice"]["why"] == "target" and facts["sentences_left"] > 20
    completed = list(completed_corpus(campaign, "cpu", Progress()))
    real = campaign.task.score([*gold[120:], *gold[:120]], completed)["score"]
    assert facts["dev_score"] < facts["corpus_estimate"]["score"] == pytest.approx(real, abs=8)


def test_the_estimates_sample_is_not_the_dev_reserve_or_the_seed(new_campaign):
    stored = new_campaign(dev_share=0.3).ledger.texts
    roles = [stored.role(sentence.text) for sentence in list(stored.in_no_order())[:100]]
    assert 15 < roles.count("reserved") < 45


@pytest.mark.parametrize(
    ("scores", "dev_tokens", "rare", "why"),
    [
        ([80, 90, 90.1, 89, 90.2], 4000, [], "flat"),
        ([80, 90, 90.1, 89, 90.2], 4000, ["EVENT"], "rare labels"),
        ([80, 90, 90.1, 89, 90.2], 500, [], "early"),
        ([80, 90, 89, 91, 89], 4000, [], "rising"),
        ([90, 90, 90], 4000, [], "early"),
    ],
)
def test_when_the_curve_is_called_flat(new_campaign, scores, dev_tokens, rare, why):
    campaign = new_campaign()
    for n, score in enumerate(scores):
        rival = scores[n - 1] if n else None
        campaign.ledger.models.add(ModelRecord(n + 1, None, n, 0, "", score, rival, dev_tokens, 1))
    found = advice(campaign, rare)
    assert (found["why"], found["action"]) == (why, "stop" if why == "flat" else "go on")
