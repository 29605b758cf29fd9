"""Bodies too large, malformed, and as large as Label Studio really sends them."""

import http.client
import json
import socket
import tracemalloc
from contextlib import closing
from dataclasses import replace

import httpx
import hypothesis
import pytest
from hypothesis import strategies as st

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.signals import Signal
from ls_partial_al._config.settings import Schema
from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._labelstudio.addresses import free_port
from ls_partial_al._labelstudio.connection import Connection, Source, save_connection
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.web import create_app, listening
from tests.support import eventually

MB = 2**20
JSON = {"Content-Type": "application/json"}
PLAIN_CONFIG = """<View><Labels name="l" toName="t"><Label value="PER"/></Labels>
<Text name="t" value="$text"/></View>"""


@pytest.fixture
def backend(new_campaign, gold):
    return Backend(new_campaign(gold[:5]).folder)


@pytest.fixture
def port(backend):
    with listening([backend], "127.0.0.1", port := free_port()):
        yield port


def post(port, path, content):
    address = f"http://127.0.0.1:{port}{path}"
    return httpx.post(address, content=content, headers=JSON, trust_env=False, timeout=60)


def reply_to_unfinished(port, path, headers, start=b""):
    """The status of a request whose body never ends. The limit keeps a failure from hanging."""
    with socket.create_connection(("127.0.0.1", port), timeout=10) as client:
        client.sendall(f"POST {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode() + start)
        return int(client.recv(20).split()[1])


def test_a_body_that_will_be_refused_is_not_waited_for(port):
    for path, size in (("/predict", 200), ("/webhook", 200), ("/setup", 5), ("/health", 5)):
        for more in ("", "\r\nExpect: 100-continue"):
            assert reply_to_unfinished(port, path, f"Content-Length: {size * MB}{more}") == 413
    foreign = f"Host: foreign.example\r\nContent-Length: {MB}"
    assert reply_to_unfinished(port, "/predict", foreign) == 403


def test_a_body_without_the_password_is_not_waited_for(backend, monkeypatch):
    monkeypatch.setenv("BASIC_AUTH_USER", "team")
    monkeypatch.setenv("BASIC_AUTH_PASS", "secret")
    with listening([backend], "127.0.0.1", port := free_port()):
        assert reply_to_unfinished(port, "/predict", f"Content-Length: {MB}") == 401


def test_a_chunked_body_is_cut_off_at_the_limit(port):
    chunked, chunk = "Transfer-Encoding: chunked", b"100000\r\n" + b" " * MB + b"\r\n"
    assert reply_to_unfinished(port, "/setup", chunked, chunk * 5) == 413
    assert reply_to_unfinished(port, "/predict", chunked, b"1" * MB) == 400
    assert post(port, "/predict", iter([b'{"tasks":', b" " * 5 * MB, b"[]}"])).status_code == 200


def test_a_caller_that_sends_all_before_it_reads_still_gets_the_reason(port):
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as client:
        client.request("POST", "/setup", b" " * 20 * MB, JSON)
        reply = client.getresponse()
        assert (reply.status, json.load(reply)) == (413, {"error": "The body is over 4 MB."})


def test_millions_of_tiny_values_are_refused_unparsed(port):
    assert post(port, "/predict", b'{"tasks": [' + b"{}," * 2_500_000 + b"{}]}").status_code == 413


def test_a_thousand_long_tree_tasks_get_their_predictions(tmp_path, settings):
    schema = Schema("parse", ("root", "dep"))
    with Campaign.creating(tmp_path / "trees", replace(settings, schema=schema)) as campaign:
        backend = Backend(campaign.folder)
    text = " ".join(["word"] * 40)
    data = backend.screen.data(Request(Sentence(text, tokenize(text)), "random", ()))
    body = json.dumps({"tasks": [{"id": n, "data": data} for n in range(1000)]})
    with listening([backend], "127.0.0.1", port := free_port()):
        results = post(port, "/predict", body).json()["results"]
    assert len(results) == 1000 and all(results)


def test_a_thousand_whole_documents_with_earlier_predictions_are_taken(backend, port, gold):
    save_connection(backend.folder, Source("http://127.0.0.1:9", 1, 1, None, PLAIN_CONFIG))
    value = {"start": 0, "end": 3, "text": "Ada", "labels": ["PER"]}
    region = {"id": "pal-0-3", "from_name": "l", "to_name": "t", "type": "labels", "value": value}
    text = (" ".join(sentence.text for sentence in gold) * 9)[:50_000]
    task = {"project": 1, "data": {"text": text}, "predictions": [{"result": [region] * 100}]}
    body = '{"tasks": [' + ",".join([json.dumps(task)] * 1000) + "]}"
    assert len(body) > 60_000_000 and len(post(port, "/predict", body).json()["results"]) == 1000


def test_the_webhook_of_a_large_import_wakes_every_worker_unparsed(backend, new_campaign, gold):
    backends = [backend, Backend(new_campaign(gold[:5], "other").folder)]
    for number, each in enumerate(backends, 1):
        save_connection(each.folder, Connection("http://127.0.0.1:9", number, 1))
    task = json.dumps({"id": 1, "data": {"text": "word " * 3000}}).encode() + b","
    pieces = [b'{"action": "TASKS_CREATED", "tasks": [', *[task * 50] * 100]
    with listening(backends, "127.0.0.1", port := free_port()):
        tracemalloc.start()
        reply = post(port, "/webhook", iter([*pieces, b'{}], "project": {"id": 2}}']))
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert reply.status_code == 201 and peak < 20 * MB
    assert eventually(Signal(backends[1].folder, "sync").take) == "TASKS_CREATED"


@pytest.mark.parametrize(
    ("path", "body"),
    [
        *((path, "[" * 100_000) for path in ("/setup", "/predict", "/webhook")),
        ("/setup", json.dumps({"project": "9" * 300, "schema": ""})),
        ("/setup", '{"project": ' + "9" * 5000 + "}"),
        ("/setup", json.dumps({"project": "1.1", "schema": "<View>\ud800</View>"})),
        ("/setup", json.dumps({"project": "1.1", "schema": "<View>" * 999 + "</View>" * 999})),
        ("/setup", json.dumps({"project": "1.1", "hostname": "http://\ud800"})),
        ("/setup", json.dumps({"project": "1.1", "access_token": "é"})),
        ("/predict", json.dumps({"project": "9" * 300, "tasks": []})),
        ("/webhook", json.dumps({"action": "A" * 1000})),
        ("/webhook", json.dumps({"action": "A", "project": "\ud800"})),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_body_gets_400_and_its_cause(backend, path, body):
    reply = create_app(backend).test_client().post(path, data=body, headers=JSON)
    assert reply.status_code == 400 and reply.json["error"]


ODD = st.sampled_from(
    ["", "1.1", "²", "٣", "\ud800", "a\0b", "Ada \udfff", "9" * 60, 10**300, -1.5]
)
VALUES = st.recursive(
    ODD | st.none() | st.booleans(),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["id", "text", "pal_key"]), inner, max_size=2)
    ),
    max_leaves=4,
)
DATA = st.fixed_dictionaries({"text": ODD}, optional={"pal_key": VALUES})
TASKS = st.lists(st.fixed_dictionaries({"data": DATA | VALUES, "project": VALUES}), max_size=2)
FIELDS = dict.fromkeys(["project", "action", "schema", "hostname", "access_token"], VALUES)


@hypothesis.settings(
    max_examples=60,
    derandomize=True,
    deadline=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
@hypothesis.given(body=st.fixed_dictionaries({"tasks": TASKS}, optional=FIELDS))
def test_no_odd_value_is_a_server_error(backend, body):
    web = create_app(backend).test_client()
    for path in ("/setup", "/predict", "/webhook"):
        assert web.post(path, data=json.dumps(body), headers=JSON).status_code < 500
