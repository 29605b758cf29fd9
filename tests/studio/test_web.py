import json
import os
import subprocess
import sys

import pytest

from ls_partial_al._loop.intake import take_in
from ls_partial_al._loop.signals import Signal, is_running
from ls_partial_al._studio.backend import Backend
from ls_partial_al._studio.connection import Connection, save_connection
from ls_partial_al._studio.web import create_app
from tests.loop.driving import next_round
from tests.support import eventually


@pytest.fixture
def campaign(new_campaign, gold):
    made = new_campaign()
    take_in(made, gold[:30], "answers")
    return made


@pytest.fixture
def web(campaign):
    return create_app(Backend(campaign.folder)).test_client()


def task_of(request):
    return {"id": 1, "data": {"text": request.sentence.text, "pal_key": request.key}}


def test_predict_serves_the_rounds_questions_and_leaves_a_stranger_bare(campaign, web):
    next_round(campaign)
    request = campaign.open_requests()[0]
    tasks = [task_of(request), {"data": {"text": "Never seen."}}, {"data": {"image": 3}}]
    ours, *others = web.post("/predict", json={"tasks": tasks}).json["results"]
    questions = [item["value"] for item in ours["result"] if item["value"].get("labels") == ["?"]]
    assert [(q["start"], q["end"]) for q in questions] == [q.extents[0] for q in request.questions]
    assert others == [{"model_version": ours["model_version"], "result": []}] * 2


def test_predict_all_looks_up_no_more_than_a_thousand_tasks(web):
    replies = web.post("/predict", json={"tasks": [{"data": {"text": "x"}}] * 1002}).json["results"]
    assert all(replies[:1000]) and replies[1000:] == [[], []]


def test_webhook_and_predict_answer_while_the_ledger_is_locked(campaign, web):
    with campaign.ledger.transaction():
        campaign.ledger.notes.set("held", True)
        assert web.post("/webhook", json={"action": "START_TRAINING"}).status_code == 201
        assert web.post("/predict", json={"tasks": [{"data": {"text": "x"}}]}).status_code == 200
    assert eventually(Signal(campaign.folder, "sync").take) == "START_TRAINING"
    assert Signal(campaign.folder, "start-training").is_waiting()


@pytest.mark.parametrize("route", ["/predict", "/webhook", "/setup"])
@pytest.mark.parametrize("body", ["{", "[]", "{}", '{"tasks": 1, "action": 1, "schema": 1}'])
def test_a_malformed_body_gets_a_message(web, route, body):
    reply = web.post(route, data=body, content_type="application/json")
    assert reply.status_code in (400, 409) and reply.json["error"]


def test_setup_says_in_its_status_line_what_a_project_lacks(campaign, web):
    reply = web.post("/setup", json={"project": "7.1", "schema": "<View/>"})
    assert reply.status.startswith("409 the project's labeling interface lacks")
    assert "label-config" in reply.status
    save_connection(campaign.folder, Connection("http://localhost", 3, 1))
    assert "another project" in web.post("/setup", json={"project": "7.1", "schema": ""}).status


def test_credentials_guard_every_route_but_health(campaign, monkeypatch):
    monkeypatch.setenv("BASIC_AUTH_USER", "team")
    monkeypatch.setenv("BASIC_AUTH_PASS", "pässword")
    web = create_app(Backend(campaign.folder)).test_client()
    assert web.get("/health").json["status"] == web.get("/").json["status"] == "UP"
    for route in ("/predict", "/setup", "/webhook", "/metrics"):
        assert web.post(route, json={}, auth=("team", "wrong")).status_code == 401
    assert web.get("/metrics", auth=("team", "pässword")).json == {}


def test_help_and_the_web_process_do_not_import_torch():
    modules = "ls_partial_al._cli.main, ls_partial_al._studio.web, ls_partial_al._loop.status"
    code = f"import sys, {modules}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


UNDER_LABEL_STUDIO_ML = """
import json, sys
from label_studio_ml.api import init_app
from ls_partial_al.ml_backend import PartialAnnotationBackend

in_version_1 = {"model_dir": "."} if "kwargs" in init_app.__code__.co_varnames else {}
web = init_app(model_class=PartialAnnotationBackend, **in_version_1).test_client()
for line in sys.stdin:
    route, body = json.loads(line)
    reply = web.post(route, json=body)
    print("reply", json.dumps([reply.status_code, reply.json]), flush=True)
"""


def test_the_subclass_runs_under_label_studio_mls_own_server(campaign, web, tmp_path):
    pytest.importorskip("label_studio_ml", reason="needs label-studio-ml, which .ci/run installs")
    next_round(campaign)
    # Nothing listens there: the worker only reports that it has no key.
    save_connection(campaign.folder, Connection("http://127.0.0.1:9", 1, 1))
    config = Backend(campaign.folder).screen.label_config()
    environment = os.environ | {"LS_PARTIAL_AL_CAMPAIGN": str(campaign.folder)}
    environment.pop("LABEL_STUDIO_API_KEY", None)
    command = [sys.executable, "-c", UNDER_LABEL_STUDIO_ML]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment, cwd=tmp_path, **pipes) as server:

        def post(route, **body):
            print(json.dumps([route, body]), file=server.stdin, flush=True)
            return json.loads(next(x for x in server.stdout if x.startswith("reply "))[6:])

        assert post("/setup", project="1.1", schema=config)[0] == 200
        tasks = [task_of(campaign.open_requests()[0])]
        _, reply = post("/predict", tasks=tasks, project="1.1", label_config=config)
        assert reply["results"] == web.post("/predict", json={"tasks": tasks}).json["results"]
        project = {"id": 1, "label_config": config}
        assert post("/webhook", action="START_TRAINING", project=project)[0] == 201
        eventually(lambda: campaign.ledger.rounds.latest().number == 2)
    eventually(lambda: not is_running(campaign.folder, "worker"))
