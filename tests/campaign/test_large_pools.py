"""A round's work, counted and not timed."""

from collections import Counter
from dataclasses import replace

import pytest

from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.loop import Loop
from ls_partial_al._data.sentence import count_tokens
from ls_partial_al._learning.model import Model
from ls_partial_al._progress import Progress
from tests.campaign.driving import answer_from_gold, next_round
from tests.support import sentence


@pytest.fixture
def read(monkeypatch):
    """Each list of sentences that a model was given."""
    calls, predict = [], Model.predict

    def recording(model, sentences, *options, **named):
        calls.append(sentences)
        return predict(model, sentences, *options, **named)

    monkeypatch.setattr(Model, "predict", recording)
    return calls


def made_up(count):
    return [sentence(f"Ship {n} left port.") for n in range(count)]


@pytest.mark.parametrize("cap", [{"candidate_tokens": 600}, {"whole_pool_tokens": 600}])
def test_twenty_times_the_pool_is_no_more_work(new_campaign, gold, read, cap):
    work = []
    for size in (400, 8000):
        campaign = new_campaign(made_up(size), str(size), **{"candidate_tokens": 0} | cap)
        training = replace(campaign.settings.training, distil_tokens=500, steps=2)
        campaign.settings = replace(campaign.settings, training=training)
        import_sentences(campaign, gold[:20], "answers")
        counts, loop = Counter(), Loop(campaign)
        database = campaign.ledger.texts._db._connection
        database.set_progress_handler(lambda counts=counts: counts.update(["steps"]), 100)
        read.clear()
        next_round(campaign, loop)
        loop.learner.student(campaign.ledger.models.latest_teacher(), Progress())
        work.append((counts["steps"], sum(map(count_tokens, read))))
    (few_steps, few_tokens), (steps, tokens) = work
    assert steps < 1.5 * few_steps and tokens == few_tokens == 600


def test_candidates_are_the_last_rounds_most_doubted_and_fresh_ones(new_campaign, gold, read):
    pool = made_up(2000)
    campaign = new_campaign(pool, candidate_tokens=600, dev_tokens_per_round=0)
    import_sentences(campaign, gold[:20], "answers")
    loop = Loop(campaign)
    next_round(campaign, loop)
    first = {s.text for s in read[-1]}
    doubted = {spare.sentence.text for spare in campaign.ledger.requests.spares(30)}
    answer_from_gold(campaign, pool)
    next_round(campaign, loop)
    second = {s.text for s in read[-1]}
    assert len(doubted) == 30 and doubted <= second and len(second - first) > len(second) / 2


def test_a_model_reads_each_dev_sentence_once(new_campaign, gold, read):
    campaign = new_campaign(gold[40:], dev_tokens_per_round=0)
    import_sentences(campaign, gold[:20], "dev")
    import_sentences(campaign, gold[20:40], "answers")
    loop = Loop(campaign)
    for _ in range(2):
        next_round(campaign, loop)
        answer_from_gold(campaign, gold)
    first, second = campaign.ledger.models.all()
    assert second.baseline_dev_score == first.dev_score
    assert sum(s.text == gold[0].text for call in read for s in call) == 2
