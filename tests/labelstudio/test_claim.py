"""Copies of a campaign, of which only one may serve the project."""

import json
import shutil
import socket
import time

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.queue import queue_matches
from ls_partial_al._campaign.signals import process_lock
from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.addresses import free_port
from tests.labelstudio.restorable import Restorable, connect_to


@pytest.fixture
def studio():
    with Restorable().running() as running:
        running.project["description"] = "Our news corpus."
        yield running


@pytest.fixture
def first(new_campaign, gold):
    return new_campaign(gold[:40], queue_floor=0)


@pytest.fixture
def second(first, studio, tmp_path):
    """A copy that has chosen the same sentences as the first."""
    connect_to(studio, first)
    first.ledger.notes.set("port", 9090)
    with Campaign(shutil.copytree(first.folder, tmp_path / "copy")) as copy:
        for campaign in (first, copy):
            assert len(queue_matches(campaign, "the", 3)) == 3
        yield copy


def test_a_second_copy_is_refused_until_the_first_has_stopped(first, second, studio, cli):
    def other_copies(campaign):
        findings = json.loads(cli("doctor", campaign.folder, "--json", expect=1).out)
        return next(each["result"] for each in findings if each["check"] == "other copies")

    with process_lock(first.folder, "worker"):
        connect_to(studio, first)()
        with pytest.raises(UserError, match=f"another copy .* {first.folder}"):
            connect_to(studio, second)()
        told = cli("serve", second.folder, "--port", free_port(), expect=2).err
        assert "Stop that one first" in told
        assert (other_copies(first), other_copies(second)) == ("ok", "failed")

    # As after a kill, the first has not said goodbye.
    connect_to(studio, second)()
    assert len(studio.tasks) == len(second.open_requests()) == 3, "no sentence is asked twice"
    ours, claim = studio.project["description"].splitlines()
    assert ours == "Our news corpus." and str(second.folder) in claim


def test_a_moved_folder_is_served_even_if_another_campaign_has_its_old_name(
    first, studio, new_campaign, tmp_path
):
    connect_to(studio, first)()
    moved = first.folder.rename(tmp_path / "moved")
    with process_lock(new_campaign([]).folder, "worker"), Campaign(moved) as campaign:
        queue_matches(campaign, "the", 3)
        connect_to(studio, campaign)()
    assert len(studio.tasks) == 3


def test_a_copy_on_another_machine_takes_over_only_from_one_that_gives_no_sign_of_life(
    first, second, studio, monkeypatch
):
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(socket, "gethostname", lambda: "gpu-box")
        distant = connect_to(studio, first)
    distant()
    near = connect_to(studio, second)

    monkeypatch.setattr(time, "sleep", lambda _: distant())
    with pytest.raises(UserError, match="on gpu-box"):
        near()

    monkeypatch.setattr(time, "sleep", lambda _: None)
    monkeypatch.setattr("ls_partial_al._labelstudio.claim._PATIENCE_SECONDS", 0.05)
    near()
    assert len(studio.tasks) == 3

    # It had only stalled, and is now the second.
    monkeypatch.setattr(time, "sleep", lambda _: near())
    with pytest.raises(UserError, match=str(second.folder)):
        distant()
