import json
import os
import socket
import subprocess
import sys

import pytest
from prometheus_client.parser import text_string_to_metric_families

from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.signals import Signal, is_running
from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.addresses import free_port
from ls_partial_al._labelstudio.connection import Connection, save_connection
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.serving import sole_server
from ls_partial_al._server.web import create_app, listening
from tests.campaign.driving import next_round
from tests.support import eventually


@pytest.fixture
def campaign(new_campaign, gold):
    made = new_campaign()
    import_sentences(made, gold[:30], "answers")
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
    # The editor has its own sign-in.
    rules = web.application.url_map.iter_rules()
    rules = [rule for rule in rules if not rule.endpoint.startswith(("health", "editor."))]
    assert {"/predict", "/setup", "/webhook", "/metrics", "/status"} <= set(map(str, rules))
    for rule in rules:
        method = "POST" if "POST" in rule.methods else "GET"
        assert web.open(str(rule), method=method, auth=("team", "wrong")).status_code == 401
    assert web.get("/metrics", auth=("team", "pässword")).json == {}


def test_prometheus_gets_its_format(campaign, web):
    accept = "application/openmetrics-text;version=1.0.0,text/plain;version=0.0.4;q=0.5,*/*;q=0.1"
    families = text_string_to_metric_families(web.get("/metrics", headers={"Accept": accept}).text)
    found = {s.name: (s.labels, s.value) for family in families for s in family.samples}
    assert found["ls_partial_al_answers"] == ({"campaign": "campaign"}, 30)
    assert found["ls_partial_al_worker_up"][1] == 0 and "ls_partial_al_dev_score" not in found
    assert web.get("/metrics", headers={"Accept": "*/*"}).json == {}


def test_a_webhooks_body_is_never_an_answer(campaign, web, gold):
    value = {"start": 0, "end": 4, "labels": ["LOC"]}
    body = {
        "annotation": {"result": [{"type": "labels", "value": value}]},
        "task": {"data": {"text": gold[50].text}},
    }
    assert web.post("/webhook", json={"action": "ANNOTATION_CREATED", **body}).status_code == 201
    eventually(Signal(campaign.folder, "sync").take)
    assert campaign.merger.counts()["answers"] == 30


def test_a_huge_body_is_refused_before_it_is_sent(campaign):
    port = free_port()
    with (
        listening([Backend(campaign.folder)], "127.0.0.1", port),
        socket.create_connection(("127.0.0.1", port)) as client,
    ):
        client.sendall(b"POST /predict HTTP/1.1\r\nHost: x\r\nContent-Length: 300000000\r\n\r\n")
        assert b" 413 " in client.recv(100)


def test_each_call_reaches_the_campaign_of_its_project(campaign, new_campaign):
    other = new_campaign(name="other")
    for number, each in enumerate((campaign, other), 1):
        save_connection(each.folder, Connection("http://localhost", number, 9))
    next_round(campaign)
    web = create_app(Backend(other.folder), Backend(campaign.folder)).test_client()
    tasks = [task_of(campaign.open_requests()[0])]
    replies = [web.post("/predict", json={"tasks": tasks, "project": f"{n}.9"}) for n in (1, 2, 3)]
    assert [bool(reply.json["results"][0]["result"]) for reply in replies[:2]] == [True, False]
    assert replies[2].status_code == 409
    web.post("/webhook", json={"action": "START_TRAINING", "project": {"id": 1}})
    eventually(Signal(campaign.folder, "start-training").is_waiting)
    assert not Signal(other.folder, "start-training").is_waiting()
    assert "cannot tell" in web.post("/setup", json={"project": "3.9", "schema": ""}).status
    assert (
        "<h1>campaign" in web.get("/status/campaign").text
        and 'href="/status/other"' in web.get("/status").text
    )
    assert web.get("/status/none").status_code == 404


def test_help_and_the_web_process_do_not_import_torch():
    modules = "ls_partial_al._cli.main, ls_partial_al._server.web, ls_partial_al._reporting.status"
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


def test_a_campaign_has_one_server_at_a_time(campaign):
    with sole_server(campaign.folder):
        assert is_running(campaign.folder, "server")
        with pytest.raises(UserError, match="being served already"), sole_server(campaign.folder):
            pass
    assert not is_running(campaign.folder, "server")
