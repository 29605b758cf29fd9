"""A campaign as the release of format 1 left it, and what that release exported from it."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._ledger import Ledger, migrations
from tests.support import ROOT


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(
        folder := shutil.copytree(ROOT / "tests/stored/format-1", tmp_path / "stored")
    )
    with closing(sqlite3.connect(folder / "campaign/ledger.sqlite")) as ledger:
        ledger.executescript((folder / "campaign/ledger.sql").read_text())
        ledger.execute("PRAGMA journal_mode = WAL")
    return folder


def contents(path):
    with closing(sqlite3.connect(path)) as ledger:
        return [*ledger.execute("PRAGMA user_version"), *ledger.iterdump()]


def test_it_opens_whole_and_its_old_ledger_is_kept(stored, cli):
    before = contents("campaign/ledger.sqlite")
    then, now = (
        json.loads(x)
        for x in ((stored / "status.json").read_text(), cli("status", "campaign", "--json").out)
    )
    assert {name: now[name] for name in then} | {"caveats": []} == then
    assert cli("export", "campaign", "--to=jsonl").out == (stored / "answers.jsonl").read_text()
    completed = cli("export", "campaign", "--to=conll", "--fill=model")
    assert completed.out == (stored / "completed.conll").read_text()
    assert contents(next(stored.glob("campaign/ledger-format-*.sqlite"))) == before
    with Campaign(stored / "campaign") as campaign:
        assert all(request.questions for request in campaign.open_requests())


def test_the_migrations_end_in_the_schema_of_a_new_ledger(stored):
    def schema(path, create):
        Ledger(path, create).close()
        with closing(sqlite3.connect(path)) as ledger:
            tables = sorted(ledger.execute("SELECT name, sql FROM sqlite_master"))
            return tables, ledger.execute("PRAGMA user_version").fetchall()

    assert schema(stored / "campaign/ledger.sqlite", False) == schema(stored / "new.sqlite", True)


def test_a_migration_that_fails_changes_nothing(stored, cli, monkeypatch):
    before, files = contents("campaign/ledger.sqlite"), set(stored.glob("campaign/*"))
    last_step = migrations.STEPS[migrations.FORMAT_VERSION - 1]

    def failing(connection):
        last_step(connection)
        connection.execute("nonsense")

    monkeypatch.setitem(migrations.STEPS, migrations.FORMAT_VERSION - 1, failing)
    assert "It is unchanged" in cli("status", "campaign", expect=2).err
    assert contents("campaign/ledger.sqlite") == before
    assert {p for p in stored.glob("campaign/*") if not p.name.endswith(("-wal", "-shm"))} == files


def test_it_cannot_become_another_task(stored, cli):
    file = stored / "campaign/campaign.toml"
    file.write_text(file.read_text().replace('task = "ner"', 'task = "parse"'))
    assert "made for the task ner" in cli("status", "campaign", expect=2).err


def test_an_answer_that_it_withdrew_is_shown_and_can_be_brought_back(stored, cli):
    assert "1 answer(s) are withdrawn" in cli("status", "campaign").out
    assert "I stopped feeling my feet" in cli("withdrawals", "campaign").out
    assert "Three Weirs" not in cli("export", "campaign", "--to=jsonl").out
    cli("withdrawals", "campaign", "--undo")
    assert "Three Weirs" in cli("export", "campaign", "--to=jsonl").out
