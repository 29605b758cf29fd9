"""Who gets in. Every call goes to a server on loopback; other names are only in its headers."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
import waitress

from ls_partial_al._labelstudio.addresses import free_port
from ls_partial_al._labelstudio.connection import Connection, save_connection
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.web import listening

BROWSER = {"User-Agent": "Mozilla/5.0", "Accept-Language": "en"}
# As Label Studio names itself to the backend, and to a webhook.
STUDIO, HOOK = {"User-Agent": "heartex/1.23.2"}, {"User-Agent": "python-requests/2.32.5"}
FORWARDED = {"X-Forwarded-For": "192.0.2.7", "X-Forwarded-Proto": "https"}
ALL_SERVED, ALL_REFUSED = [200, 200, 201], [403] * 3


@pytest.fixture
def backend(new_campaign, gold):
    made = Backend(new_campaign(gold[:5]).folder)
    save_connection(made.folder, Connection("http://127.0.0.1:9", 1, 1))
    return made


@pytest.fixture
def serve(backend, monkeypatch):
    """Whatever `--host` the backend is told, its socket is on loopback."""
    create = waitress.create_server
    monkeypatch.setattr(
        waitress, "create_server", lambda *a, **k: create(*a, **k | {"host": "127.0.0.1"})
    )
    monkeypatch.setattr(socket, "getfqdn", lambda *_: "this-machine.example")

    @contextmanager
    def serving(host="127.0.0.1"):
        port = free_port()
        with (
            listening([backend], host, port),
            httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as web,
        ):
            web.port, web.config = port, backend.screen.label_config()
            yield web

    return serving


@pytest.fixture(params=[None, ("team", "secret")], ids=["open", "password"])
def credentials(request, monkeypatch):
    if request.param:
        monkeypatch.setenv("BASIC_AUTH_USER", request.param[0])
        monkeypatch.setenv("BASIC_AUTH_PASS", request.param[1])
    return request.param


def posts(web, headers, to_webhook=None):
    bodies = {
        "/setup": {"project": "1.1", "schema": web.config},
        "/predict": {"tasks": []},
        "/webhook": {"action": "TASKS_CREATED"},
    }
    return [
        web.post(
            path, json=body, headers=headers | ((path == "/webhook" and to_webhook) or {})
        ).status_code
        for path, body in bodies.items()
    ]


def pages(web, headers):
    return {web.get(path, headers=headers).status_code for path in ("/status", "/metrics")}


@pytest.mark.parametrize("host", ["127.0.0.1", "0.0.0.0"])
def test_a_page_whose_name_points_here_is_refused_whatever_it_forges(serve, host):
    with serve(host) as web:
        name = f"rebound.example:{web.port}"
        for forged in ({}, FORWARDED | {"X-Forwarded-Host": name}, STUDIO, HOOK):
            page = BROWSER | forged | {"Host": name}
            assert posts(web, page | {"Origin": f"http://{name}"}) == ALL_REFUSED
            assert pages(web, page) == {403}
        assert "LS_PARTIAL_AL_HOSTS" in web.get("/status", headers=page).json()["error"]


def test_on_loopback_a_foreign_host_is_refused_to_programs_too(serve):
    with serve() as web:
        for name in ("foreign.example", "localhost.example", "127.0.0.1.example:80", "a@localhost"):
            assert posts(web, {"Host": name}) == ALL_REFUSED and pages(web, {"Host": name}) == {403}


def test_a_page_of_another_site_is_refused_even_with_the_password(serve, credentials):
    with serve() as web:
        web.auth = credentials
        for origin in ("http://other.example", "null", "http://127.0.0.1:1"):
            assert posts(web, BROWSER | {"Origin": origin}) == ALL_REFUSED
        assert posts(web, BROWSER | {"Origin": f"http://127.0.0.1:{web.port}"}) == ALL_SERVED
        link = BROWSER | {"Referer": "http://other.example/", "Sec-Fetch-Site": "cross-site"}
        assert pages(web, link) == {200}


def test_a_proxy_in_front_needs_no_setting(serve, credentials):
    with serve() as web:
        web.auth = credentials
        for added in (
            {},
            FORWARDED | {"X-Forwarded-Host": "a.example"},
            FORWARDED | {"Host": "b.example"},
            {"Via": "1.1 proxy", "Host": "c.example:8443"},
        ):
            assert pages(web, BROWSER | added) == {200} and posts(web, added) == ALL_SERVED
        # One that passes the name on, and adds nothing.
        bare = {"Host": "d.example"}
        assert web.get("/health", headers=STUDIO | bare).status_code == 200
        assert posts(web, STUDIO | bare, HOOK) == ALL_SERVED and pages(web, BROWSER | bare) == {200}


def test_nginx_with_only_the_host_passed_on_is_known_by_its_protocol(serve):
    with serve() as web, socket.create_connection(("127.0.0.1", web.port)) as proxy:
        proxy.sendall(b"GET /status HTTP/1.0\r\nHost: a.example\r\nAccept-Language: en\r\n\r\n")
        assert b" 200 " in proxy.recv(20)


def test_names_that_cannot_be_a_strangers_need_no_setting(serve):
    with serve() as web:
        for name in ("gpu-box", "LOCALHOST.", "[::1]", "10.0.0.7", "host.docker.internal"):
            given = {"Host": f"{name}:{web.port}"}
            assert pages(web, BROWSER | given) == {200} and posts(web, given) == ALL_SERVED


def test_a_name_that_was_never_stored_serves_label_studio_and_from_then_on_browsers(serve):
    with serve("0.0.0.0") as web:
        name = {"Host": f"gpu-box.example:{web.port}"}
        assert pages(web, name) == {200} and posts(web, name) == ALL_SERVED
        assert pages(web, BROWSER | {"Host": f"this-machine.example:{web.port}"}) == {200}
        assert posts(web, STUDIO | name, HOOK) == ALL_SERVED
    with serve("0.0.0.0") as web:
        assert pages(web, BROWSER | {"Host": f"gpu-box.example:{web.port}"}) == {200}


def test_names_given_to_connect_or_in_the_variable_are_accepted(
    serve, backend, stand_in, cli, monkeypatch
):
    (backend.folder / "connection.json").unlink()
    cli("connect", backend.folder, "--url", stand_in.url, "--backend-url", "http://a.example:9090")
    monkeypatch.setenv("LS_PARTIAL_AL_HOSTS", "b.example, C.example")
    with serve() as web:
        found = [pages(web, BROWSER | {"Host": f"{x}.example:{web.port}"}) for x in "abcd"]
    assert found == [{200}, {200}, {200}, {403}]


UNDER_LABEL_STUDIO_ML = """
import json, sys
from label_studio_ml.api import init_app
from ls_partial_al import ml_backend

ml_backend._start_worker = lambda folder: None
in_version_1 = {"model_dir": "."} if "kwargs" in init_app.__code__.co_varnames else {}
web = init_app(model_class=ml_backend.PartialAnnotationBackend, **in_version_1).test_client()
replies = [
    web.post(path, data=body, headers=headers, content_type="application/json")
    for path, body, headers in json.load(sys.stdin)
]
print(json.dumps([reply.status_code for reply in replies]))
"""


def test_label_studio_mls_own_server_keeps_the_same_rules(backend, tmp_path, monkeypatch):
    pytest.importorskip("label_studio_ml", reason="needs label-studio-ml, which .ci/run installs")
    monkeypatch.setenv("LS_PARTIAL_AL_CAMPAIGN", str(backend.folder))
    setup = json.dumps({"project": "1.1", "schema": backend.screen.label_config()})
    calls = [
        ("/setup", setup, {"Host": "rebound.example", "Origin": "http://rebound.example"}),
        ("/setup", setup, {"Origin": "http://other.example"}),
        ("/setup", setup + " " * 5_000_000, {}),
        ("/predict", "[" * 100_000, {}),
        ("/webhook", "{}", {}),
        ("/setup", setup, STUDIO | {"Host": "gpu-box.example:9090"}),
    ]
    command = [sys.executable, "-c", UNDER_LABEL_STUDIO_ML]
    said = subprocess.check_output(command, input=json.dumps(calls), text=True, cwd=tmp_path)
    assert json.loads(said.splitlines()[-1]) == [403, 403, 413, 400, 400, 200]
