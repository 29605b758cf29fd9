import json
import os
from datetime import datetime, timedelta
from unittest.mock import Mock

import httpx
import psutil
import pytest
from label_studio_sdk.tokens import client_ext

from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._labelstudio.addresses import free_port
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import load_connection
from tests.live.syncing import served
from tests.support import eventually

pytestmark = pytest.mark.studio
NO_NER_CONFIG = """<View><Choices name="c" toName="t"><Choice value="glad"/></Choices>
<Text name="t" value="$text"/></View>"""


@pytest.fixture
def campaign(new_campaign):
    return new_campaign()


@pytest.fixture
def connect(cli, campaign, demo, with_key):
    address = f"http://127.0.0.1:{free_port()}"

    def run(*options, url=demo.url, expect=0):
        arguments = "--url", url, "--backend-url", address, *options
        return cli("connect", campaign.folder, *arguments, expect=expect)

    return run


def projects(api):
    return {p["id"]: p["label_config"] for p in api.get("projects/").json()["results"]}


def test_connecting_twice_makes_one_project_one_backend_and_one_webhook(
    connect, campaign, api, demo, monkeypatch
):
    before = projects(api)
    connect()
    monkeypatch.setenv("BASIC_AUTH_USER", "a")
    monkeypatch.setenv("BASIC_AUTH_PASS", "b")
    connect("--backend-url", f"http://127.0.0.1:{free_port()}", url=f"{demo.url}/projects/9/data")
    (project,) = projects(api).keys() - before.keys()
    (backend,) = api.get("ml/", params={"project": project}).json()
    (hook,) = api.get("webhooks/", params={"project": project}).json()
    assert hook["url"] == backend["url"] + "/webhook"
    assert hook["headers"] == {"Authorization": "Basic YTpi"}
    files = [path for path in campaign.folder.rglob("*") if path.is_file()]
    assert not any(demo.token.encode() in path.read_bytes() for path in files)


def test_a_personal_access_token_works_is_renewed_and_is_named_once_revoked(
    connect, campaign, api, demo, monkeypatch
):
    token = api.post("token/").raise_for_status().json()["token"]
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", token)
    connect()
    assert load_connection(campaign.folder).project_id in projects(api)

    studio = Studio(demo.url, token)
    first = studio.api._client_wrapper.get_headers()
    with monkeypatch.context() as patch:
        later = Mock(wraps=datetime, now=lambda zone: datetime.now(zone) + timedelta(minutes=10))
        patch.setattr(client_ext, "datetime", later)
        studio.log_in()
    assert studio.api._client_wrapper.get_headers() != first

    api.post("token/blacklist/", json={"refresh": token}).raise_for_status()
    assert "to a current token" in connect(expect=2).err


def test_each_mistake_gets_its_remedy_and_changes_nothing(
    connect, campaign, api, demo, monkeypatch
):
    plain = api.post("projects/", json={"title": "plain", "label_config": NO_NER_CONFIG}).json()[
        "id"
    ]
    before = projects(api)
    mistakes = {
        "Check the address": connect(url=f"http://127.0.0.1:{free_port()}", expect=2),
        "is not Label Studio's API": connect(url=demo.details["backend_url"], expect=2),
        "Write it like": connect(url="localhost:8080", expect=2),
        "has no project 999": connect("--project", "999", expect=2),
        "Leave out --project": connect("--project", plain, expect=2),
        # Label Studio's own address is no backend.
        "Start `serve` first": connect("--backend-url", demo.url, expect=2),
    }
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "wrong")
    mistakes["does not accept the API key"] = connect(expect=2)
    monkeypatch.delenv("LABEL_STUDIO_API_KEY")
    mistakes["LABEL_STUDIO_API_KEY is not set"] = connect(expect=2)
    for remedy, result in mistakes.items():
        assert remedy in result.err and len(result.err.splitlines()) == 2
    assert projects(api) == before and load_connection(campaign.folder) is None


def test_connected_by_hand_it_says_what_it_lacks_then_runs_and_survives_kills(
    new_campaign, gold, api, annotator_for, cli, monkeypatch
):
    monkeypatch.delenv("LABEL_STUDIO_API_KEY", raising=False)
    campaign = new_campaign([], seed_tokens=100, dev_tokens_per_round=30)
    project = api.post(
        "projects/", json={"title": "by hand", "label_config": NO_NER_CONFIG}
    ).json()["id"]
    annotator = annotator_for(project)
    with served(campaign.folder) as (server, url):

        def add_model():
            return api.post("ml/", json={"project": project, "url": url, "title": "mine"})

        assert "labeling interface lacks" in add_model().text
        config = cli("label-config", campaign.folder).out
        api.patch(f"projects/{project}/", json={"label_config": config}).raise_for_status()
        assert "has no text" in add_model().text
        import_sentences(campaign, gold, "pool")
        add_model().raise_for_status()
        seed = eventually(annotator.tasks)
        eventually(lambda: api.get(f"projects/{project}/").json()["model_version"] == "partial-al")
        assert (
            "served already" in cli("serve", campaign.folder, "--port", free_port(), expect=2).err
        )

        (worker,) = server.children()
        worker.kill()
        annotator.answer(seed[0])
        eventually(lambda: campaign.merger.counts()["answers"] == 1)
        assert httpx.get(f"{url}/health").json()["status"] == "UP"

    for task in seed[1:]:
        annotator.answer(task)
    with served(campaign.folder):
        eventually(lambda: any(task["data"]["round"] == 1 for task in annotator.tasks()))
        status = json.loads(cli("status", campaign.folder, "--json").out)
    assert (status["round"], status["answers"], status["last_error"]) == (1, len(seed), None)
    keys = [task["data"]["pal_key"] for task in annotator.tasks()]
    assert len(keys) == len(set(keys))


def test_ctrl_c_stops_all_of_the_demo_and_the_same_command_resumes_it(demo, annotator_for, cli):
    if os.name == "posix":
        assert (demo.folder / "demo.json").stat().st_mode & 0o777 == 0o600
    before, answers = demo.details, cli("export", demo.folder, "--to", "jsonl").out
    children = psutil.Process(demo.process.pid).children(recursive=True)
    assert len(children) >= 2
    assert demo.interrupt() == 0
    assert not [child for child in children if child.is_running()]
    assert "Traceback" not in demo.output.read_text()
    demo.start()
    assert demo.details == before
    assert cli("export", demo.folder, "--to", "jsonl").out == answers
    assert annotator_for(before["project_id"]).open_tasks()


def test_a_rule_in_the_labeling_interface_is_saved_when_a_label_is_added(connect, campaign, api):
    connect()
    project = load_connection(campaign.folder).project_id
    edited = projects(api)[project].replace("<Style>", '<Header value="No titles."/><Style>', 1)
    api.patch(f"projects/{project}/", json={"label_config": edited}).raise_for_status()
    settings = campaign.folder / "campaign.toml"
    settings.write_text(settings.read_text().replace('"EVENT"', '"EVENT", "WORK"'))
    assert "warning" in connect().err and 'value="WORK"' in projects(api)[project]
    assert [path.read_text() for path in campaign.folder.rglob("*.xml")] == [edited]

    settings.write_text(settings.read_text().replace('"WORK"', '"ARTWORK"'))
    assert "warning" not in connect().err and 'value="ARTWORK"' in projects(api)[project]
