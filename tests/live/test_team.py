"""Faults, recovery and `doctor`, against a real Label Studio."""

import json
import shutil
from dataclasses import replace

import pytest

from benchmarks.fault_run import fault_run
from benchmarks.scripted_annotator import ScriptedAnnotator
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.export import answered_corpus
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.signals import process_lock
from ls_partial_al._demo.sample import sample_sentences
from ls_partial_al._labelstudio.addresses import free_port
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.sync import Sync
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.connect import connect
from ls_partial_al._server.exchange import exchange
from ls_partial_al._server.web import listening
from ls_partial_al._tasks import schema_of
from tests.campaign.driving import next_round
from tests.live.syncing import connected

pytestmark = pytest.mark.studio


def test_kills_and_lost_webhooks_cost_no_answer(demo, with_key, settings, gold, tmp_path):
    found = fault_run(demo.url, tmp_path / "faults", settings, gold, annotations=50, kills=3)
    assert found["in_ledger"] == found["exported"] >= 45
    assert (found["differing"], found["tasks_sent_twice"]) == (0, 0)
    assert found["webhooks"]["dropped"] and len(found["kills"]) == 3


def test_an_old_backup_and_a_new_campaign_both_get_every_answer_back(
    demo, with_key, settings, cli, tmp_path
):
    """With trees, whose annotations mean nothing without their request."""
    gold = sample_sentences("parse")[:40]
    rounds = replace(
        settings.rounds, seed_tokens=30, batch_tokens=20, dev_tokens_per_round=10, queue_floor=0
    )
    own = replace(settings, schema=schema_of("parse", gold), rounds=replace(rounds, strategy="pa"))
    with Campaign.creating(tmp_path / "lost", own) as campaign:
        import_sentences(campaign, gold, "pool")
        with connected(campaign, demo) as sync:
            connection = sync.connection
            annotator = ScriptedAnnotator(
                demo.url, demo.token, connection.project_id, gold, "parse"
            )
            for number in range(2):
                next_round(campaign)
                exchange(sync)
                for task in annotator.open_tasks()[number:]:
                    annotator.answer(task)
                if not number:
                    cli("backup", campaign.folder, tmp_path / "backup")
                exchange(sync)

            def contents(of):
                dev = {sentence.text for sentence in of.merger.dev()}
                return answered_corpus(of), dev, [r.key for r in of.open_requests()]

            wanted, tasks = contents(campaign), len(annotator.tasks())
    assert all(wanted) and any(None in sentence.heads for sentence in wanted[0])
    shutil.rmtree(tmp_path / "lost")

    cli("restore", tmp_path / "backup", tmp_path / "restored")
    with Campaign(tmp_path / "restored") as restored:
        exchange(Sync(restored, connection))
        assert contents(restored) == wanted
    with Campaign.creating(tmp_path / "rebuilt", own) as rebuilt:
        import_sentences(rebuilt, gold, "pool")
        options = (
            f"--project={connection.project_id}",
            f"--backend-url=http://127.0.0.1:{free_port()}",
        )
        assert "has taken" in cli("connect", rebuilt.folder, "--url", demo.url, *options).err
        assert contents(rebuilt) == wanted
        exchange(Sync(rebuilt, connection))
    assert len(annotator.tasks()) == tasks


def test_two_projects_on_one_backend_and_what_doctor_says_of_them(
    demo, with_key, new_campaign, settings, api, cli, tmp_path, monkeypatch
):
    monkeypatch.setenv("BASIC_AUTH_USER", "studio")
    monkeypatch.setenv("BASIC_AUTH_PASS", "a long password")
    names, trees = new_campaign(overlap_share=1.0), tmp_path / "trees"
    with Campaign.creating(
        trees, replace(settings, schema=schema_of("parse", sample_sentences("parse")))
    ):
        pass

    def failures(expect=1):
        told = cli("doctor", names.folder, "--json", expect=expect).out
        assert demo.token not in told and "a long password" not in told
        return {
            each["check"]: each["remedy"] for each in json.loads(told) if each["result"] == "failed"
        }

    assert failures().keys() == {"backend", "address"}
    port, studio = free_port(), Studio(demo.url, demo.token)
    with process_lock(names.folder, "worker"):
        with listening([Backend(trees), Backend(names.folder)], "127.0.0.1", port):
            ours, other = (
                connect(f, studio, None, f"http://127.0.0.1:{port}") for f in (names.folder, trees)
            )
            assert failures(expect=0) == {} and ours.project_id != other.project_id
            next_round(names)
            sync = Sync(names, ours)
            exchange(sync)
            tasks = api.get("tasks", params={"project": ours.project_id}).json()["tasks"]
            assert {task["overlap"] for task in tasks} == {2}

            [hook] = api.get("webhooks/", params={"project": ours.project_id}).json()
            api.patch(f"webhooks/{hook['id']}/", json={"headers": {}}).raise_for_status()
            assert f"--backend-url http://127.0.0.1:{port}" in failures()["webhook"]
        assert "calls from Label Studio" in failures()
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", "expired-token")
        assert failures().keys() == {"key"}
