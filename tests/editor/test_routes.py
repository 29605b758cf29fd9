"""The editor's routes, as far as they can be tried without Label Studio."""

import re
from urllib.parse import urljoin

import pytest

from ls_partial_al._labelstudio.addresses import free_port
from ls_partial_al._labelstudio.connection import Connection, save_connection
from ls_partial_al._server.access import remember_host
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.web import create_app

LOGIN = {"campaign": "", "email": "a@example.com", "password": "x", "token": ""}


@pytest.fixture
def folders(new_campaign, gold, monkeypatch):
    monkeypatch.setenv("BASIC_AUTH_USER", "team")
    monkeypatch.setenv("BASIC_AUTH_PASS", "secret")
    made = [new_campaign(gold[:3], name).folder for name in ("news", "sport & more")]
    save_connection(made[0], Connection(f"http://127.0.0.1:{free_port()}", 1, 1))
    return made


@pytest.fixture
def web(folders):
    return create_app(*map(Backend, folders)).test_client()


@pytest.mark.parametrize("path", ["/annotate", "/annotate/", "/annotate/sport%20%26%20more"])
def test_the_page_and_its_files_need_no_basic_auth_and_nothing_from_outside(web, path):
    page = web.get(path)
    assert (
        page.status_code == 200 and "default-src 'self'" in page.headers["Content-Security-Policy"]
    )
    wanted = [urljoin(path, x) for x in re.findall(r'(?:href|src)="((?!data:)[^"]+)"', page.text)]
    for url in wanted:
        with web.get(url) as file:
            assert file.mimetype in ("text/css", "text/javascript"), url
            names = re.findall(r'from "([^"]+)"', file.text)
        wanted += {urljoin(url, name) for name in names} - set(wanted)
    assert len(wanted) > 15 and all(url.startswith("/annotate/-/") for url in wanted)


def test_the_other_routes_still_need_basic_auth(web):
    paths = "/status", "/annotated", "/annotate/-/..%2Froutes.py", "/annotate/other"
    assert [web.get(path).status_code for path in paths] == [401, 401, 404, 404]


def test_it_answers_only_under_a_name_that_it_knows(web, folders):
    def status():
        headers = {"Host": "label.example", "Origin": "https://label.example"}
        return web.post("/annotate/-/api/session", json=LOGIN, headers=headers).status_code

    as_studio = {"Host": "label.example", "User-Agent": "heartex/1.23.2"}
    web.post("/annotate/-/api/sign-out", json=LOGIN, headers=as_studio)
    assert status() == 403
    remember_host(folders[0], "label.example")
    assert status() == 401


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ({"json": LOGIN}, 502, "Label Studio does not answer"),
        ({"json": LOGIN | {"token": "é"}}, 401, "not an access token"),
        ({"json": LOGIN | {"campaign": "sport & more"}}, 503, "no project"),
        ({"json": LOGIN | {"email": 3}}, 400, "`email`"),
        ({"json": LOGIN | {"password": "\ud83d"}}, 400, "surrogate"),
        ({"json": []}, 400, "`campaign`"),
        ({"data": LOGIN}, 415, "JSON"),
    ],
)
def test_a_sign_in_that_cannot_work_says_why(web, options, status, words):
    reply = web.post("/annotate/-/api/sign-in", **options)
    assert reply.status_code == status and words in reply.json["error"]
    assert "Set-Cookie" not in reply.headers
