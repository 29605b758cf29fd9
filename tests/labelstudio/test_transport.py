"""Where calls to Label Studio go, and the key with them."""

import time

import jwt
import pytest

from ls_partial_al._errors import UserError
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import load_connection
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.web import create_app
from tests.labelstudio.stand_in import recording


def set_proxy(monkeypatch, url):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", url)


def test_calls_to_this_machine_pass_by_http_proxy(stand_in, new_campaign, cli, monkeypatch):
    campaign = new_campaign()
    with recording() as (proxy, heard):
        set_proxy(monkeypatch, proxy)
        stand_in.connect(cli, campaign)
        Studio(stand_in.url.replace("127.0.0.1", "localhost"), "key").log_in()
        with pytest.raises(UserError):
            Studio(stand_in.url, "key").file("/data/upload/a.txt", 10)
        assert not heard
        # Only the proxy is called, and the name is never looked up.
        with pytest.raises(UserError):
            Studio("http://studio.example", "key").log_in()
        assert len(heard) == 1


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("http://projects.example", "http://projects.example"),
        ("http://a.example/studio/", "http://a.example/studio"),
        ("http://a.example/projects-2026", "http://a.example/projects-2026"),
        ("http://a.example/projects/nlp/projects/7/settings/ml", "http://a.example/projects/nlp"),
        ("http://a.example/studio/projects/7/data?tab=3#top", "http://a.example/studio"),
        ("http://a.example/projects/", "http://a.example"),
    ],
)
def test_an_address_loses_only_the_page_that_it_was_copied_from(
    new_campaign, cli, monkeypatch, given, meant
):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "the-users-key")
    options = "--url", given, "--backend-url", "http://127.0.0.1:9"
    with recording() as (proxy, _):
        set_proxy(monkeypatch, proxy)
        assert (
            f" at {meant} is not" in cli("connect", new_campaign().folder, *options, expect=2).err
        )


def test_a_redirect_takes_a_personal_token_to_no_other_server():
    token = jwt.encode({"exp": time.time() + 600, "token_type": "refresh"}, "secret" * 6)
    with (
        recording() as (elsewhere, heard),
        recording("307 Temporary Redirect", [("Location", elsewhere)]) as (url, _),
        pytest.raises(UserError) as refusal,
    ):
        Studio(url, token).log_in()
    assert not heard and f"redirects to {elsewhere}" in str(refusal.value)


@pytest.mark.parametrize("token", [None, "the-callers-token"])
def test_setup_sends_the_users_key_only_to_the_address_that_the_user_gave(
    stand_in, new_campaign, monkeypatch, token
):
    backend = Backend(new_campaign().folder)
    web = create_app(backend).test_client()
    stand_in.project = {"id": 1, "created_at": "2026-01-01T00:00:00Z", "label_config": ""}
    stand_in.project |= {"model_version": "", "show_collab_predictions": True, "description": ""}
    monkeypatch.delenv("LABEL_STUDIO_URL", raising=False)
    with recording() as (other_port, heard):
        body = {"project": "1.1", "schema": backend.screen.label_config()}
        body |= {"hostname": other_port, "access_token": token}
        refusal = web.post("/setup", json=body).json["error"]
        assert "the-users-key" not in "".join(heard) and "LABEL_STUDIO_URL" in refusal
        monkeypatch.setenv("LABEL_STUDIO_URL", stand_in.url)
        assert web.post("/setup", json=body).status_code == 200
    assert "the-users-key" not in "".join(heard)
    assert load_connection(backend.folder).url == stand_in.url
