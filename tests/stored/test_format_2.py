"""Campaigns, models and simulations of commit a94e282, beside what that commit said of them."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from ls_partial_al import load
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.retrain_policy import model_is_stale
from ls_partial_al._formats.other_annotations import AUTHORS_KEY
from ls_partial_al._labelstudio.connection import KEY_FIELD, load_connection
from ls_partial_al._labelstudio.existing_project.following import Following
from ls_partial_al._labelstudio.sync import Sync
from ls_partial_al._ledger import Ledger
from ls_partial_al._research.simulation import experiment
from ls_partial_al._runtime.worker import Worker
from ls_partial_al._server.exchange import exchange
from tests.stored.packing import records, released
from tests.support import ROOT

CAMPAIGN, LEDGER = Path("campaign"), Path("campaign/ledger.sqlite")
ONE_TASK = pytest.mark.parametrize("stored", ["ner"], indirect=True)


def assert_same(now, then, new_fields=False, path="it"):
    """Numbers may differ by rounding. With `new_fields`, an object may have gained some."""
    if isinstance(then, dict):
        assert now.keys() >= then.keys() if new_fields else now.keys() == then.keys(), path
        for name in then:
            assert_same(now[name], then[name], new_fields, f"{path}.{name}")
    elif isinstance(then, list):
        assert len(now) == len(then), path
        for n, pair in enumerate(zip(now, then, strict=True)):
            assert_same(*pair, new_fields, f"{path}[{n}]")
    else:
        assert now == (pytest.approx(then, abs=1e-3) if isinstance(then, float) else then), path


def exported(cli, *options, folder=CAMPAIGN):
    """Without a followed project's authors and task ids, which that commit did not give."""
    found = records(cli("export", folder, "--to=jsonl", *options).out)
    for record in found:
        record.pop(AUTHORS_KEY, None)
        record.get("label_studio", {}).pop("task", None)
    return found


def assert_reports_as_released(stored, cli, commands=("status", "audit", "review --no-model")):
    assert exported(cli) == released(stored, "answers.jsonl")
    for command, *options in map(str.split, commands):
        [now] = records(cli(command, CAMPAIGN, "--json", *options).out)
        [then] = released(stored, f"{command}.json")
        if command == "status":
            # They are in no promised order.
            now["clashes"].sort()
            then["clashes"].sort()
        assert_same(now, then, new_fields=True, path=command)


def rows(query, ledger=LEDGER):
    with closing(sqlite3.connect(ledger)) as connection:
        return connection.execute(query).fetchall()


def dump(ledger):
    with closing(sqlite3.connect(ledger)) as connection:
        return [*connection.execute("PRAGMA user_version"), *connection.iterdump()]


def answer_open_tasks(studio):
    tasks = {task["id"]: task for task in studio.state["tasks"]}
    for task, annotation in studio.state["later"]:
        studio.annotate(tasks[task], annotation)


def test_a_campaign_reports_what_it_did_and_its_old_ledger_is_kept(stored, cli):
    before = dump(LEDGER)
    assert_reports_as_released(stored, cli)
    assert dump(CAMPAIGN / "ledger-format-2.sqlite") == before
    Ledger(stored / "new.sqlite", create=True).close()
    schema = "SELECT name, sql FROM sqlite_master ORDER BY name"
    assert rows(schema) == rows(schema, stored / "new.sqlite")
    assert rows("PRAGMA foreign_key_check") == []


def test_its_models_predict_what_they_did_and_the_newest_needs_no_training(stored, cli):
    assert_same(exported(cli, "--fill=model"), released(stored, "completed.jsonl"))
    [by_folder] = released(stored, "annotated.json")
    for folder, then in by_folder.items():
        assert_same(load(folder).annotate([each["text"] for each in then]), then, path=folder)
    with Campaign(CAMPAIGN) as campaign:
        assert not model_is_stale(campaign)


def test_its_imports_can_be_repeated_and_add_nothing(stored, cli):
    answers, sentences = rows("SELECT count(*) FROM answers"), rows("SELECT count(*) FROM copies")
    for command in (stored / "released/imports.txt").read_text().splitlines():
        cli(*command.split())
    assert rows("SELECT count(*) FROM answers") == answers
    assert rows("SELECT count(*) FROM sentences") == sentences
    assert_reports_as_released(stored, cli)


def test_reading_its_projects_again_only_finds_a_deletion_that_it_missed(stored, studio, cli):
    tasks, answers = json.dumps(studio.state["tasks"]), rows("SELECT count(*) FROM answers")
    query = "SELECT task FROM requests JOIN deliveries ON key = request_key WHERE state = 'open'"
    waiting, existing = set(rows(query)), {(task["id"],) for task in studio.state["tasks"]}
    with Campaign(CAMPAIGN) as campaign:
        exchange(Sync(campaign, load_connection(CAMPAIGN)))
    Following(CAMPAIGN).look(wait=True)
    assert json.dumps(studio.state["tasks"]) == tasks
    assert rows("SELECT count(*) FROM answers") == answers
    assert len(waiting - existing) == 1 and set(rows(query)) == waiting & existing
    assert_reports_as_released(stored, cli, ["audit", "review --no-model"])
    [status] = records(cli("status", CAMPAIGN, "--json").out)
    assert status["last_error"] is None


def test_its_open_tasks_are_answered_and_it_goes_on_to_another_round(stored, studio, cli):
    answer_open_tasks(studio)
    [before] = released(stored, "status.json")
    settings = CAMPAIGN / "campaign.toml"
    settings.write_text(re.sub(r"(?m)^steps = .*", "steps = 2", settings.read_text()))
    with Campaign(CAMPAIGN) as campaign:
        exchange(sync := Sync(campaign, load_connection(CAMPAIGN)))
        assert exported(cli) == released(stored, "later-answers.jsonl")
        audit = records(cli("audit", CAMPAIGN, "--json").out)
        assert_same(audit, released(stored, "later-audit.json"), new_fields=True)

        assert Worker(campaign).step()
        exchange(sync)
        asked = {r.key for r in campaign.open_requests() if r.round == before["round"] + 1}
    assert asked and asked <= {task["data"].get(KEY_FIELD) for task in studio.state["tasks"]}
    [after] = records(cli("status", CAMPAIGN, "--json").out)
    assert after["model_version"] == before["models"][-1]["version"] + 1


@pytest.fixture
def simulate(cli, monkeypatch):
    """Runs the stored experiment into a folder. Gives its results, and its run's answers."""
    # To draw the figures takes longer than all the training.
    monkeypatch.setattr(experiment, "write_report", lambda folder, *_: folder)

    def run(folder):
        cli("simulate", "inputs/experiment.toml", "--out", folder)
        [ledger] = folder.glob("runs/*/ledger.sqlite")
        return records((folder / "results.jsonl").read_text()), exported(cli, folder=ledger.parent)

    return run


def without(results, *fields):
    return [{name: value for name, value in row.items() if name not in fields} for row in results]


def test_a_simulation_resumes_and_its_model_asks_what_it_asked_in_the_release(stored, simulate):
    earlier = records((stored / "simulation/results.jsonl").read_text())
    results, answers = simulate(stored / "simulation")
    assert results[:-1] == earlier
    # The release's last model had thinned heads (see `make.py`), so its scores are not comparable.
    then = without(released(stored, "resumed.jsonl"), "seconds", "dev_score", "test_score")
    assert_same(results, then, new_fields=True)
    assert answers == released(stored, "resumed-answers.jsonl")
    assert list(stored.glob("simulation/runs/*/ledger-format-2.sqlite")), "it began again"


@ONE_TASK
def test_from_the_start_the_paper_preset_asks_and_measures_as_in_the_release(stored, simulate):
    results, answers = simulate(stored / "afresh")
    assert_same(results, without(released(stored, "resumed.jsonl"), "seconds"), new_fields=True)
    assert answers == released(stored, "resumed-answers.jsonl")


KILLED_AFTER = """
import os, pkgutil, sys
from ls_partial_al._cli.main import main

owner, name = pkgutil.resolve_name(sys.argv[1]), sys.argv[2]
original = getattr(owner, name)
setattr(owner, name, lambda *arguments: (original(*arguments), os._exit(9)))
main(["status", "campaign"])
"""


@ONE_TASK
@pytest.mark.parametrize(
    "step",
    [
        "ls_partial_al._ledger.migrations _number_sentences",
        "ls_partial_al._ledger.database migrate",
        "ls_partial_al._ledger.merged:Merged store",
        "ls_partial_al._campaign.migrations _restamp_audit",
    ],
)
def test_an_upgrade_that_is_killed_is_finished_by_the_next_command(stored, cli, step, monkeypatch):
    before = dump(LEDGER)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    assert subprocess.run([sys.executable, "-c", KILLED_AFTER, *step.split()]).returncode == 9
    assert_reports_as_released(stored, cli)
    assert dump(CAMPAIGN / "ledger-format-2.sqlite") == before
    assert not list(CAMPAIGN.glob(".*")), "a half-made copy of the ledger is left"
    with Campaign(CAMPAIGN) as campaign:
        assert not model_is_stale(campaign)
