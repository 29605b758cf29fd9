"""A second real Label Studio, set up as teams have it.

It stands under a path prefix, caps its pages, imports as the paid editions do, and finds the
backend by name. The proxy before it plays the hosted edition's rate limit.
"""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import count
from types import SimpleNamespace

import httpx
import pytest
from werkzeug.exceptions import NotFound, TooManyRequests
from werkzeug.middleware.http_proxy import ProxyMiddleware

from ls_partial_al._campaign.signals import Signal
from ls_partial_al._labelstudio.addresses import free_port
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import load_connection
from ls_partial_al._labelstudio.sync import Sync
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.exchange import exchange
from ls_partial_al._server.web import listening
from tests.campaign.driving import next_round
from tests.labelstudio.stand_in import on_loopback, recording
from tests.support import eventually

pytestmark = pytest.mark.studio

START = """
import socket
from django.conf import settings
from label_studio import server

# Every name is this machine's, as in a hosts file.
look_up = socket.getaddrinfo
socket.getaddrinfo = lambda _, *rest, **named: look_up("127.0.0.1", *rest, **named)
socket.gethostbyname = lambda _: "127.0.0.1"

def run(*arguments, as_shipped=server._app_run, **named):
    settings.VERSION_EDITION = "Enterprise"
    as_shipped(*arguments, **named)

server._app_run = run
server.main()
"""


@pytest.fixture(scope="module")
def studio(demo, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("second-studio"), free_port()
    # A copy of the demo's database has its user, and spares the migrations.
    with (
        closing(sqlite3.connect(demo.folder / "label-studio/label_studio.sqlite3")) as original,
        closing(sqlite3.connect(folder / "label_studio.sqlite3")) as copy,
    ):
        original.backup(copy)
        # A user can have one personal token, and the demo's were signed with another secret.
        with copy:
            copy.execute("DELETE FROM token_blacklist_blacklistedtoken")
            copy.execute("DELETE FROM token_blacklist_outstandingtoken")
    direct = f"http://127.0.0.1:{port}"
    proxy = ProxyMiddleware(NotFound(), {"/studio": {"target": direct, "remove_prefix": True}}, 120)
    state = SimpleNamespace(throttled=())
    calls = count()

    def front(environ, start_response):
        is_throttled = next(calls) % 9 in state.throttled
        return (TooManyRequests(retry_after=0) if is_throttled else proxy)(environ, start_response)

    with on_loopback(front) as address:
        state.url = f"{address}/studio"
        options = dict.fromkeys(["ML_BLOCK_LOCAL_IP", "SSRF_PROTECTION_ENABLED"], "false")
        options |= dict.fromkeys(["COLLECT_ANALYTICS", "LATEST_VERSION_CHECK"], "false")
        options |= {"SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": "", "BASE_DATA_DIR": str(folder)}
        options |= {"HOST": state.url, "TASK_API_PAGE_SIZE_MAX": "5"}
        environment = os.environ | {f"LABEL_STUDIO_{k}": value for k, value in options.items()}
        command = [sys.executable, "-c", START, "start", "--no-browser", "--port", str(port)]
        command += ["--internal-host", "127.0.0.1"]
        headers = {"Authorization": f"Token {demo.token}"}
        with (
            (folder / "log").open("w") as log,
            subprocess.Popen(
                command, env=environment | {"no_proxy": "*"}, stdout=log, stderr=log
            ) as process,
            httpx.Client(
                base_url=f"{direct}/api/", headers=headers, timeout=120, trust_env=False
            ) as state.api,
        ):
            try:
                eventually(lambda: process.poll() is not None or is_up(direct), 600)
                assert process.poll() is None, (folder / "log").read_text()
                state.personal_token = state.api.post("token/").raise_for_status().json()["token"]
                yield state
            finally:
                process.kill()


def is_up(url):
    try:
        return httpx.get(f"{url}/health", timeout=60, trust_env=False).is_success
    except httpx.HTTPError:
        return False


@pytest.fixture
def campaign(new_campaign):
    made = new_campaign(seed_tokens=150, dev_tokens_per_round=0, queue_floor=0)
    next_round(made)
    return made


@pytest.fixture
def connect(studio, campaign, cli, with_key):
    """Runs `connect` for a backend that is up, and that Label Studio is to call by this name."""
    with listening([Backend(campaign.folder)], "127.0.0.1", port := free_port()):

        def run(name="127.0.0.1"):
            address = f"http://{name}:{port}"
            said = cli("connect", campaign.folder, "--url", studio.url, "--backend-url", address)
            connection = load_connection(campaign.folder)
            hooks = studio.api.get("webhooks/", params={"project": connection.project_id}).json()
            return SimpleNamespace(err=said.err, connection=connection, hooks=hooks, url=address)

        yield run


def test_a_backend_name_without_a_dot_costs_only_the_webhook(connect):
    dotless = connect("backend")
    assert "warning" in dotless.err and "has a dot" in dotless.err and not dotless.hooks
    dotted = connect("backend.internal")
    assert "warning" not in dotted.err
    assert [hook["url"] for hook in dotted.hooks] == [f"{dotted.url}/webhook"]
    assert not connect("backend").hooks, "none is left that points to where the backend was"


def test_a_backend_added_by_hand_under_a_new_name_is_served(connect, studio):
    made = connect()
    url = made.url.replace("127.0.0.1", "gpu-box.example")
    fields = {"project": made.connection.project_id, "url": url, "title": "by hand"}
    backend = studio.api.post("ml/", json=fields).raise_for_status().json()
    assert backend["state"] == "CO"


def test_the_webhook_of_a_large_import_wakes_the_worker(connect, studio, campaign):
    project = connect("gpu-box.example").connection.project_id
    tasks = [{"text": "word " * 100_000}] * 12
    studio.api.post(f"projects/{project}/import", json=tasks).raise_for_status()
    eventually(lambda: Signal(campaign.folder, "sync").take() == "TASKS_CREATED", 30)


def test_a_personal_token_works_under_a_path_prefix(connect, studio, monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", studio.personal_token)
    assert connect().connection.url == studio.url


def test_http_proxy_is_not_used_for_a_label_studio_on_this_machine(connect, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with recording() as (proxy, heard):
        monkeypatch.setenv("http_proxy", proxy)
        connect()
    assert not heard


def test_capped_pages_hide_no_task(studio, demo):
    config = '<View><Text name="text" value="$text"/></View>'
    project = studio.api.post("projects/", json={"title": "pages", "label_config": config}).json()
    studio.api.post(f"projects/{project['id']}/import", json=[{"text": "a"}] * 12)
    page = studio.api.get("tasks", params={"project": project["id"], "page_size": 100}).json()
    assert len(page["tasks"]) == 5
    client = Studio(studio.url, demo.token)
    ids = list(client.stamps(project["id"]))
    assert len(ids) == len(list(client.tasks(project["id"], ids))) == 12


@pytest.mark.parametrize("throttled", [(), (0,)], ids=["freely", "throttled"])
def test_background_imports_deliver_each_question_once(
    connect, studio, campaign, demo, monkeypatch, throttled
):
    monkeypatch.setattr(studio, "throttled", throttled)
    connection = connect().connection
    sync, client = Sync(campaign, connection), Studio(studio.url, demo.token)
    for _ in range(2):
        exchange(sync)
    tasks = client.tasks(connection.project_id, list(client.stamps(connection.project_id)))
    assert [task["data"]["pal_key"] for task in tasks] == [r.key for r in campaign.open_requests()]
    address = f"projects/{connection.project_id}"
    number = studio.api.post(f"{address}/import", json=[{"text": "a"}]).json()["import"]
    job = studio.api.get(f"{address}/imports/{number}/").json()
    assert job["status"] == "completed", "this Label Studio does import as other editions do"
