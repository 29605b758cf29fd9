"""Which follow-ups a campaign still asks once its budget is spent."""

from dataclasses import replace

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.follow_ups import ask_again, second_stage
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.learner import Learner
from ls_partial_al._campaign.queue import open_round
from ls_partial_al._data.request import Answer
from ls_partial_al._demo.sample import sample_schema
from ls_partial_al._ledger.history import Round
from ls_partial_al._progress import Progress
from ls_partial_al._reporting.status import status
from tests.support import request_on, written


@pytest.fixture
def spending(tmp_path, settings):
    """Makes a campaign whose budget the first sentence spends."""

    def make(task):
        training = replace(settings.training, steps=1, shared_layers=0)
        rounds = replace(settings.rounds, dev_tokens_per_round=0, budget_tokens=1)
        own = replace(settings, schema=sample_schema(task), training=training, rounds=rounds)
        return Campaign.creating(tmp_path / task, own)

    return make


def test_the_links_of_a_new_mention_wait_for_a_higher_budget(spending):
    truth = written("relations", "[Ada|PER] joined [Acme|ORG]\t1 works_for 2")
    guess = written("relations", "Ada joined [Acme|ORG]")
    with spending("relations") as campaign:
        import_sentences(campaign, [truth], "pool")
        asked = request_on(campaign.task, guess, ("Ada", []), ("joined", []), ("Acme", []))
        open_round(campaign, Round(1, ratios={"entities": 0.1, "links": 1.0}), [asked])
        (request,) = campaign.open_requests()
        campaign.submit(Answer("first", campaign.task.reveal(truth, request)[0]), request)
        learner = Learner(campaign)
        model = learner.model(learner.teacher(Progress()))
        assert status(campaign)["advice"]["why"] == "budget"
        assert second_stage(campaign, lambda: model) == []

        rounds = replace(campaign.settings.rounds, budget_tokens=100)
        campaign.settings = replace(campaign.settings, rounds=rounds)
        assert [r.purpose for r in second_stage(campaign, lambda: model)] == ["second"]


def test_answers_that_contradict_each_other_are_still_asked_again(spending):
    gold = written("parse", "Birds/2/nsubj sing/0/root")
    with spending("parse") as campaign:
        import_sentences(campaign, [gold], "pool")
        open_round(campaign, Round(1), [request_on(campaign.task, gold, ("sing", [("root", 0)]))])
        (request,) = campaign.open_requests()
        cycle = replace(gold, heads=(2, 1), deprels=("nsubj", "acl"))
        campaign.submit(Answer("first", cycle), request)
        assert status(campaign)["advice"]["why"] == "budget"
        assert [r.purpose for r in ask_again(campaign)] == ["again"]
