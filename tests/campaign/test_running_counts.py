"""Merged answers and their counts are kept up to date, and long writes let others through."""

import random
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest

from ls_partial_al._campaign import short_steps
from ls_partial_al._campaign.campaign import LEDGER_FILE, Campaign
from ls_partial_al._campaign.intake import Import, import_sentences
from ls_partial_al._campaign.queue import tend_queue
from ls_partial_al._campaign.signals import process_lock
from ls_partial_al._data.request import Answer
from ls_partial_al._data.sentence import count_tokens
from ls_partial_al._progress import Interrupted, Progress
from ls_partial_al._reporting.status import status
from ls_partial_al._tasks.base import answered_parts
from tests.campaign.driving import answer_from_gold, next_round
from tests.support import sentence


def ships(count, start=0):
    return [sentence(f"[Ada|PER] sank ship {n}") for n in range(start, start + count)]


@pytest.mark.parametrize("seed", range(3))
def test_running_counts_equal_those_from_scratch(new_campaign, seed):
    rng, campaign = random.Random(seed), new_campaign(ships(12), dev_share=0.3)
    next_round(campaign)
    requests, task, merger = campaign.open_requests(), campaign.task, campaign.merger
    for step in range(60):
        request = rng.choice(requests)
        origin = f"{request.key}/{rng.randrange(2)}"
        first = rng.choice(["[Ada|PER]", "[Ada|ORG]", "_Ada", "Ada"])
        said = sentence(request.sentence.text.replace("Ada", first))
        match rng.randrange(6):
            case 0:
                campaign.retract(origin)
            case 1:
                campaign.submit(Answer(origin, None, given_at=step), request)
            case 2:
                copy = replace(said, extra={"doc_id": rng.randrange(2)})
                import_sentences(campaign, [copy], rng.choice(["answers", "dev"]), given_at=step)
            case _:
                campaign.submit(Answer(origin, said, given_at=step), request)
        if step % 3:
            continue
        kept = merger.counts(), merger.clashes(), merger.answers()
        fresh = merger.answers_about(set(range(1, 13)), campaign.ledger.answers.last_id())
        assert (kept[2].train, kept[2].dev) == (fresh.train, fresh.dev)
        assert kept[0]["train_tokens"] == count_tokens(fresh.train)
        assert kept[0]["dev_tokens"] == count_tokens(fresh.dev)
        assert kept[0]["parts_answered"] == sum(answered_parts(task, s) for s in fresh.train)
        assert merger.label_counts() == task.label_counts(fresh.train)
        campaign.ledger.merged.start_over()
        assert (merger.counts(), merger.clashes()) == kept[:2]


def test_ten_times_the_answers_are_no_more_work_for_status(new_campaign):
    work = []
    for size in (100, 1000):
        campaign, steps = new_campaign(ships(1500), str(size)), Counter()
        import_sentences(campaign, ships(size), "answers")
        with Campaign(campaign.folder) as opened:
            connection = opened.ledger.database._connection
            connection.set_progress_handler(lambda steps=steps: steps.update(["steps"]), 10)
            assert status(opened)["answers"] == size
        work.append(steps["steps"])
    assert work[1] < 1.5 * work[0]


def test_answers_and_top_ups_are_stored_during_an_import(new_campaign, gold, monkeypatch):
    campaign, seen = new_campaign(gold), []
    next_round(campaign)

    def while_it_pauses(_seconds):
        with closing(sqlite3.connect(campaign.folder / LEDGER_FILE, timeout=0)) as ledger:
            ledger.execute("BEGIN IMMEDIATE")
        answer_from_gold(campaign, [*gold, *ships(5)])
        tend_queue(campaign)
        seen.append((campaign.ledger.texts.sizes().sentences, len(campaign.open_requests())))

    monkeypatch.setattr(short_steps, "_STEP_SECONDS", 0)
    monkeypatch.setattr(short_steps.time, "sleep", while_it_pauses)
    # So that the answers' own merging is not cut into steps too.
    monkeypatch.setattr(campaign.merger, "update", lambda: None)
    with process_lock(campaign.folder, "worker"), Campaign(campaign.folder) as importing:
        monkeypatch.setattr(importing.merger, "update", lambda: None)
        import_sentences(importing, ships(5), "pool")
    assert seen == [(len(gold) + n, 6) for n in range(1, 5)]


def test_an_import_that_was_killed_is_finished_by_running_it_again(new_campaign, monkeypatch):
    monkeypatch.setattr(short_steps, "_STEP_SECONDS_ALONE", 0)
    monkeypatch.setattr("ls_partial_al._campaign.intake._QUIET_SENTENCES", 0)
    campaign, twice = new_campaign([]), ships(4) * 2

    def kill(_name, done):
        if done > 0.7:
            raise Interrupted

    with pytest.raises(Interrupted):
        Import(campaign, twice, "answers").write(Progress(listener=kill))
    counts = import_sentences(campaign, twice, "answers")
    assert (counts.already_there, counts.added) == (5, 3)
    assert [s.text for s in campaign.ledger.sentences.all()] == [s.text for s in twice]
