"""A campaign of commit a94e282 is upgraded while it has open tasks in a real Label Studio.

`tests/stored` has the campaign, and the project, tasks and annotations that the release left.
They are put into Label Studio as they were, and the campaign is given the ids and times that
they get there.
"""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from tests.live.syncing import served
from tests.stored.packing import FORMAT_2, put_in_hub_cache, records, released, studio_of, unpack
from tests.support import eventually

pytestmark = pytest.mark.studio


def seconds(moment):
    return datetime.fromisoformat(moment).timestamp()


def count_answers(campaign):
    with closing(sqlite3.connect(campaign / "ledger.sqlite")) as ledger:
        return ledger.execute("SELECT count(*) FROM answers").fetchone()[0]


class Replay:
    """Puts a stored project, with all that it holds, into a real Label Studio."""

    def __init__(self, api, project, tasks):
        self._api = api
        made = self._post("projects/", {name: project[name] for name in project.keys() - {"id"}})
        self._created_at = int(seconds(made["created_at"]))
        # The real id for each stored one, and likewise the times of annotations.
        self._ids, self._times = {project["id"]: made["id"]}, {}
        sent = [{name: task[name] for name in ("data", "meta", "predictions")} for task in tasks]
        self._post(f"projects/{made['id']}/import", sent)
        query = {"project": made["id"], "fields": "all", "page_size": len(tasks)}
        arrived = api.get("tasks", params=query).raise_for_status().json()["tasks"]
        for task, real in zip(tasks, sorted(arrived, key=lambda each: each["id"]), strict=True):
            pairs = [(task, real), *zip(task["predictions"], real["predictions"], strict=True)]
            self._ids |= {old["id"]: new["id"] for old, new in pairs}
        annotations = [(task["id"], each) for task in tasks for each in task["annotations"]]
        for task, annotation in sorted(annotations, key=lambda pair: pair[1]["updated_at"]):
            real = self.annotate(task, annotation)
            self._ids[annotation["id"]] = real["id"]
            for name in ("created_at", "updated_at"):
                self._times[seconds(annotation[name])] = seconds(real[name])

    def annotate(self, task, annotation):
        fields = {
            "result": annotation["result"],
            "was_cancelled": annotation.get("was_cancelled", False),
            "parent_prediction": self._ids.get(annotation.get("parent_prediction")),
        }
        return self._post(f"tasks/{self._ids[task]}/annotations/", fields)

    def renumber(self, campaign, url):
        """Writes the real address, ids and times into a campaign whose ledger is still SQL."""
        connection, ledger = campaign / "connection.json", campaign / "ledger.sql"
        old = json.loads(connection.read_text())
        project = old["project_id"]
        new = {"url": url, "project_id": self._ids[project], "created_at": self._created_at}
        connection.write_text(json.dumps(old | new))
        dump = ledger.read_text(encoding="utf-8")
        dump = dump.replace(f"{project}.{old['created_at']}", f"{project}.{self._created_at}")
        dump = re.sub(r"\b7000\d{4}\b", lambda n: str(self._ids.get(int(n[0]), n[0])), dump)
        for stored, real in self._times.items():
            dump = dump.replace(f",{stored},", f",{real},")
        ledger.write_text(dump, encoding="utf-8")

    def _post(self, path, body):
        return self._api.post(path, json=body).raise_for_status().json()


def test_tasks_that_were_open_before_an_upgrade_are_answered_after_it(
    demo, api, with_key, cli, tmp_path, monkeypatch
):
    stored = shutil.copytree(FORMAT_2 / "events", tmp_path / "events")
    campaign, state = stored / "campaign", studio_of(stored)
    [project] = state["projects"]
    replay = Replay(api, project, state["tasks"])
    replay.renumber(campaign, demo.url)
    unpack(campaign)
    put_in_hub_cache(FORMAT_2 / "encoder", tmp_path / "hub")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    expected = count_answers(campaign) + len(state["later"])

    def exported():
        return records(cli("export", campaign, "--to=jsonl").out)

    with served(campaign):
        assert (campaign / "ledger-format-2.sqlite").exists()
        assert exported() == released(stored, "answers.jsonl")
        for task_id, annotation in state["later"]:
            replay.annotate(task_id, annotation)
        eventually(lambda: count_answers(campaign) >= expected)
        status = json.loads(cli("status", campaign, "--json").out)
    assert count_answers(campaign) == expected
    assert exported() == released(stored, "later-answers.jsonl")
    assert status["audit"]["answered"] == status["audit"]["sample"]
    assert not status["unconfirmed"] and not status["last_error"]
