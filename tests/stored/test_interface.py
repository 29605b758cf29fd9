"""The commands, flags, routes and fields of commit a94e282, as `make.py` listed them."""

import json
import shutil

import pytest

from ls_partial_al._cli.main import main
from ls_partial_al._errors import log
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.web import create_app
from tests.stored.interface import commands_of, fields_of, reply_to
from tests.stored.packing import FORMAT_2, records


def listing(name):
    return records((FORMAT_2 / f"{name}.jsonl").read_text(encoding="utf-8"))


def test_every_command_takes_the_flags_and_values_that_it_took(monkeypatch):
    for name in ("handlers", "propagate"):
        monkeypatch.setattr(log, name, getattr(log, name))
    commands = commands_of(main)
    for command in listing("commands"):
        arguments = commands[command["name"]]
        for flag, then in command["arguments"].items():
            now, place = arguments[flag], f"{command['name']} {flag}"
            assert (now["values"], now["repeatable"]) == (then["values"], then["repeatable"]), place
            assert not now["choices"] or set(now["choices"]) >= set(then["choices"] or [None]), (
                place
            )
        required = {flag for flag, now in arguments.items() if now["required"]}
        assert required <= {flag for flag, then in command["arguments"].items() if then["required"]}


@pytest.mark.parametrize("stored", ["ner"], indirect=True)
def test_every_route_answers_with_the_fields_and_metrics_that_it_had(stored, studio):
    client = create_app(Backend(stored / "campaign")).test_client()
    for route in listing("routes"):
        now, then = reply_to(client, route["call"]), route["reply"]
        assert (now["status"], now["type"]) == (then["status"], then["type"]), route["call"]["path"]
        assert set(now["names"]) >= set(then["names"]), route["call"]["path"]


@pytest.mark.parametrize("stored", ["ner"], indirect=True)
def test_predict_gives_a_task_the_prediction_that_the_release_stored_with_it(stored, studio):
    [call] = [route["call"] for route in listing("routes") if route["call"]["path"] == "/predict"]
    [task] = [t for t in studio.state["tasks"] if t["id"] == call["json"]["tasks"][0]["id"]]
    [now] = create_app(Backend(stored / "campaign")).test_client().open(**call).json["results"]
    [then] = task["predictions"]
    assert (now["model_version"], now["result"]) == (then["model_version"], then["result"])


def test_the_other_commands_print_the_fields_that_they_printed(cli, tmp_path, monkeypatch):
    """`test_format_2.py` compares those of `status`, `audit`, `review`, `export` and `simulate`."""
    monkeypatch.chdir(shutil.copytree(FORMAT_2, tmp_path / "stored"))
    for then in listing("fields"):
        for command in then["before"]:
            cli(*command.split())
        printed = cli(*then["command"].split(), expect=then["status"]).out
        assert fields_of(json.loads(printed)) >= set(then["fields"]), then["command"]
