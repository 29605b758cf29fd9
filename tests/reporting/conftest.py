from dataclasses import replace

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._demo.sample import sample_sentences
from ls_partial_al._tasks import schema_of
from tests.campaign.driving import answer_from_gold, next_round
from tests.nesting import nested_sample


@pytest.fixture
def campaign_of(tmp_path, settings):
    """A campaign of any task on 120 sentences of its sample, after one round of questions."""
    opened = []

    def make(task, asks=True):
        nested, task = task.startswith("nested "), task.removeprefix("nested ")
        gold = (nested_sample if nested else sample_sentences)(task)[:120]
        rounds = replace(settings.rounds, ratio=0.2, most_screens=0)
        own = replace(settings, schema=schema_of(task, gold, nested=nested), rounds=rounds)
        with Campaign.creating(tmp_path / task, own) as campaign:
            import_sentences(campaign, gold, "pool")
        opened.append(campaign := Campaign(tmp_path / task))
        for _ in range(2 * asks):
            next_round(campaign)
            answer_from_gold(campaign, gold)
        return campaign, gold

    yield make
    for campaign in opened:
        campaign.ledger.close()
