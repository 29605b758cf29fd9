"""The status page and `status` give the same account."""

import re

import pytest

from ls_partial_al._campaign.hours import hours
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.queue import queue_matches
from ls_partial_al._data.sentence import count_tokens
from ls_partial_al._ledger.history import ModelRecord
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.web import create_app
from tests.campaign.driving import answer_from_gold
from tests.campaign.test_ending import answer_in_time


@pytest.fixture
def both(cli):
    def told(campaign):
        page = create_app(Backend(campaign.folder)).test_client().get("/status").text
        return re.sub("<.*?>", "", page), cli("status", campaign.folder).out

    return told


@pytest.mark.parametrize(
    ("student_score", "said"),
    [
        (81.0, "1 asks the questions; 2, self-trained from it, completes the corpus"),
        (79.0, "1 asks the questions and completes the corpus"),
    ],
)
def test_both_say_which_model_asks_and_which_completes(new_campaign, both, student_score, said):
    campaign = new_campaign([])
    campaign.ledger.models.add(ModelRecord(1, None, 0, 0, "", 80.0, None, 100, 1.0))
    campaign.ledger.models.add(ModelRecord(2, 1, 0, 0, "", student_score, 80.0, 100, 1.0))
    for version in (1, 2):
        campaign.model_folder(version).mkdir(parents=True)
    page, terminal = both(campaign)
    assert said in page and said in terminal and "1 (asks)" in page


def test_both_set_imported_answers_apart_from_what_the_budget_paid_for(new_campaign, gold, both):
    campaign = new_campaign(gold[:60], budget_tokens=20)
    import_sentences(campaign, gold[:30], "answers")
    asked = count_tokens([request.sentence for request in queue_matches(campaign, "the", 3)])
    answer_from_gold(campaign, gold)
    for told in both(campaign):
        assert "The budget of 20 tokens is spent" in told
        assert f"{count_tokens(gold[:30]):,} came with imported answers" in told
        assert f"{asked} of a budget of 20" in told


def test_imported_answers_are_in_neither_figure_of_hours(new_campaign, gold):
    campaign = new_campaign()
    answer_in_time(campaign, gold[:120], breaks=0)
    import_sentences(campaign, gold[120:], "answers")
    assert hours(campaign)["all_in_full"] == pytest.approx(count_tokens(gold[:120]) / 3600, rel=0.1)
