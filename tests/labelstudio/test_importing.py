"""An edition that imports in the background and limits the rate, as a stand-in."""

import time
from email.utils import formatdate
from itertools import cycle

import pytest
from flask import request

from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import load_connection
from ls_partial_al._labelstudio.sync import Sync
from ls_partial_al._server.exchange import exchange
from tests.campaign.driving import next_round
from tests.labelstudio.stand_in import MOMENT


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """A sleep moves the clocks on and takes no time. Gives the lengths of all so far."""
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    for name in ("time", "monotonic"):
        clock = getattr(time, name)
        monkeypatch.setattr(time, name, lambda clock=clock: clock() + sum(slept))
    return slept


@pytest.fixture
def campaign(new_campaign):
    made = new_campaign(seed_tokens=900, dev_tokens_per_round=0, queue_floor=0)
    next_round(made)
    assert len(made.open_requests()) > 50, "they take two imports"
    return made


@pytest.fixture
def sync(campaign, stand_in, cli):
    """One pass, by a worker that has just started."""
    stand_in.connect(cli, campaign)
    return lambda: exchange(Sync(campaign, load_connection(campaign.folder)))


def open_keys(campaign):
    return [each.key for each in campaign.open_requests()]


def test_an_import_in_a_queue_is_awaited_across_restarts_and_not_repeated(campaign, stand_in, sync):
    stand_in.runs_imports_at_once = False
    for _ in range(2):
        sync()
    assert len(stand_in.imports) == 1
    for _ in range(2):
        stand_in.run_imports()
        sync()
    assert stand_in.keys() == open_keys(campaign) and len(stand_in.imports) == 2
    delivered = campaign.ledger.deliveries.tasks(load_connection(campaign.folder).project)
    assert delivered == {task["data"]["pal_key"]: task["id"] for task in stand_in.tasks}


@pytest.mark.parametrize("was_queued", [True, False])
def test_an_import_whose_reply_was_lost_is_repeated_only_if_it_never_arrives(
    campaign, stand_in, sync, was_queued
):
    def gateway_gives_up():
        if request.path.endswith("/import"):
            if was_queued:
                stand_in.queue_import()
            return "", 504
        return None

    stand_in.runs_imports_at_once, stand_in.intercept = False, gateway_gives_up
    with pytest.raises(UserError, match="504"):
        sync()
    stand_in.runs_imports_at_once, stand_in.intercept = True, lambda: None
    sync()
    assert len(stand_in.imports) == was_queued
    if was_queued:
        stand_in.run_imports()
    else:
        time.sleep(600)
    sync()
    assert stand_in.keys() == open_keys(campaign)


def test_a_failed_import_gives_its_reason_and_is_sent_again(campaign, stand_in, sync):
    stand_in.runs_imports_at_once = False
    sync()
    stand_in.imports[0] |= {"status": "failed", "error": "the database is read-only"}
    with pytest.raises(UserError, match="the database is read-only"):
        sync()
    stand_in.runs_imports_at_once = True
    sync()
    assert stand_in.keys() == open_keys(campaign)


def test_a_stuck_import_is_reported_and_connect_gives_it_up(campaign, stand_in, sync, cli):
    stand_in.runs_imports_at_once = False
    sync()
    stand_in.imports[0]["status"] = "in_progress"
    time.sleep(600)
    with pytest.raises(UserError, match="has not finished import 1 after 10 minutes"):
        sync()
    stand_in.runs_imports_at_once = True
    stand_in.connect(cli, campaign)
    sync()
    assert stand_in.keys() == open_keys(campaign)


@pytest.mark.parametrize("form", ["seconds", "date", "none"])
def test_every_call_of_connect_and_the_sync_waits_out_a_rate_limit(
    campaign, stand_in, cli, pauses, form
):
    turns = cycle([True, False])

    def limit():
        values = {"seconds": "7", "date": formatdate(time.time() + 8, usegmt=True)}
        headers = {"Retry-After": values[form]} if form in values else {}
        return ({"detail": "Request was throttled."}, 429, headers) if next(turns) else None

    stand_in.intercept = limit
    stand_in.connect(cli, campaign)
    exchange(Sync(campaign, load_connection(campaign.folder)))
    assert stand_in.keys() == open_keys(campaign)
    assert len(pauses) > 10 and (form == "none" or min(pauses) > 1)


def test_a_long_pause_is_reported_and_kept(stand_in):
    calls = []
    stand_in.intercept = lambda: calls.append(1) or ({}, 429, {"Retry-After": "3600"})
    studio = Studio(stand_in.url, "key")
    for _ in range(2):
        with pytest.raises(UserError, match="limits the rate of calls"):
            studio.log_in()
    assert len(calls) == 1
    time.sleep(3600)
    stand_in.intercept = lambda: None
    studio.log_in()


def test_a_listing_goes_on_past_short_pages_and_ends_where_tasks_were_deleted(stand_in):
    stand_in.tasks = [{"id": n, "updated_at": MOMENT} for n in range(1, 36)]
    studio = Studio(stand_in.url, "key")
    assert len(studio.stamps(1)) == 35

    def delete_meanwhile():
        if request.args["page"] == "2":
            del stand_in.tasks[10:]

    stand_in.intercept = delete_meanwhile
    assert len(studio.stamps(1)) == 10
