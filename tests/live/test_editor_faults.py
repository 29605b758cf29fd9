"""No answer is lost or stored twice, and no one gets in without an account."""

import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import replace
from urllib.parse import urlsplit

import httpx
import pytest

from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._demo.sample import sample_schema
from ls_partial_al._editor import accounts
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import save_connection
from ls_partial_al._tasks import make_task
from tests.live.editor import Editor
from tests.support import blank, markup, sentence

pytestmark = pytest.mark.studio
TASK = make_task(sample_schema("ner"))
EMPTY = {"format_version": 1, "marks": [], "links": [], "arcs": [], "isWhole": True}


def requests(count):
    return [blank(TASK, sentence(f"Ada saw ship {n}")) for n in range(count)]


def annotations(demo, sync):
    studio, project = Studio(demo.url, demo.token), sync.connection.project_id
    return [task["annotations"] for task in studio.tasks(project, sorted(studio.stamps(project)))]


class Line:
    """Forwards a port to Label Studio. While it is cut, Label Studio seems to be stopped."""

    def __init__(self, url):
        self._listener, self._port = socket.create_server(("127.0.0.1", 0)), urlsplit(url).port
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.is_cut = self.drops_a_reply = False
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                ours, _ = self._listener.accept()
                theirs = socket.create_connection(("127.0.0.1", self._port))
                for ends in ((ours, theirs), (theirs, ours)):
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source, target):
        with suppress(OSError), source:
            while (data := source.recv(2**16)) and not self.is_cut:
                if self.drops_a_reply and b" 201 " in data[:16]:
                    self.drops_a_reply = False
                    break
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)


@contextmanager
def behind_a_line(demo, sync):
    line = Line(demo.url)
    save_connection(sync.campaign.folder, replace(sync.connection, url=line.url))
    try:
        yield line
    finally:
        line.close()


def test_slips_reloads_and_outages_lose_no_answer(demo, project_with, new_page, monkeypatch):
    login = demo.details["username"], demo.details["password"]
    with project_with(TASK, requests(7)) as (sync, exported), behind_a_line(demo, sync) as line:
        editor = Editor(new_page(), sync)
        editor.sign_in(*login)

        def answer_with_one_ahead():
            editor.wait_for("#picture svg")
            editor.press("1")
            editor.page.wait_for_timeout(1000)
            editor.send()

        editor.press("1")
        editor.page.reload()
        editor.wait_for("#picture svg")
        assert editor.tags() == ["PER"], "what was drawn survives a reload"
        editor.page.wait_for_timeout(1500)
        editor.press("Enter", "Enter")
        assert editor.picture("Ada saw ship 1")["words"][-1] == "1", "a double press sends one"

        line.drops_a_reply = True
        answer_with_one_ahead()
        editor.wait_until_sent()
        assert not line.drops_a_reply

        editor.page.wait_for_timeout(1000)
        line.is_cut = True
        answer_with_one_ahead()
        editor.wait_until_it_says("Label Studio does not answer. One answer waits")
        editor.page.reload()
        editor.wait_until_it_says("Label Studio does not answer")
        line.is_cut = False
        editor.wait_until_sent()

        editor.wait_for("#picture svg")
        sync.stop_backend()
        answer_with_one_ahead()
        editor.wait_until_it_says("The backend does not answer. One answer waits")
        sync.start_backend()
        editor.wait_until_it_says("Your unsent answers are kept")
        assert not editor.says("ship")
        editor.sign_in(*login)
        editor.wait_until_sent()

        with monkeypatch.context() as later:
            now = accounts.time.monotonic() + accounts.SESSION_SECONDS
            editor.press("1")
            editor.page.wait_for_timeout(400)
            later.setattr(accounts, "time", type("Clock", (), {"monotonic": lambda: now}))
            editor.press("Enter")
            editor.wait_until_it_says("You are signed out")
        editor.sign_in(*login)
        editor.wait_until_sent()

        # The way back survives too, and a change replaces the answer.
        editor.press("[")
        editor.wait_until_it_says("You have answered this one")
        editor.press("ArrowRight", "2")
        editor.page.wait_for_timeout(400)
        editor.press("]")
        assert editor.says("Your change is not stored yet"), "it is not dropped"
        editor.send()
        editor.send("]")
        editor.wait_until_sent()
        said = ["[Ada|PER]"] * 4 + ["[Ada|ORG]"]
        assert list(map(markup, exported())) == [f"{x} saw ship {n}" for n, x in enumerate(said)]
        stored = annotations(demo, sync)
    assert [[a["was_cancelled"] for a in own] for own in stored] == [[False]] * 5 + [[True], []]
    assert all(0.3 < own[0]["lead_time"] < 120 for own in stored[:5])


def test_an_empty_queue_says_why_and_wakes_by_itself(editing):
    with editing(TASK, requests(1)) as (editor, exported):
        editor.send()
        editor.wait_until_it_says("This page goes on by itself")
        import_sentences(editor.sync.campaign, [sentence("Bo came later")], "pool")
        exported()
        editor.wait_until_it_says("later")


def test_a_task_that_was_deleted_meanwhile_is_named(demo, editing):
    with editing(TASK, requests(2)) as (editor, _):
        Studio(demo.url, demo.token).api.tasks.delete(editor.task)
        editor.send()
        editor.wait_until_it_says("An answer is not stored. The campaign's project has no task")
        editor.page.reload()
        editor.wait_for("#picture svg")
        editor.press("[")
        editor.wait_until_it_says("It may have been deleted.\n")
        editor.press("[")
        assert editor.says("There is no earlier sentence")


def test_an_answer_that_was_made_a_skip_can_be_given_again(demo, editing):
    with editing(TASK, requests(1)) as (editor, exported):
        editor.send()
        editor.wait_until_sent()
        [[first]] = annotations(demo, editor.sync)
        Studio(demo.url, demo.token).api.annotations.update(first["id"], was_cancelled=True)
        editor.press("[", "1")
        editor.send()
        editor.wait_until_sent()
        assert list(map(markup, exported())) == ["[Ada|PER] saw ship 0"]


def test_a_task_that_was_added_in_label_studio_is_asked_from_blank(demo, editing):
    with editing(TASK, requests(1)) as (editor, exported):
        tasks = [{"text": " "}, {"text": "Bo was added"}]
        Studio(demo.url, demo.token).import_tasks(editor.sync.connection.project_id, tasks)
        editor.send("]")
        editor.wait_until_it_says("added")
        editor.press("1")
        editor.send()
        editor.wait_until_sent()
        assert list(map(markup, exported())) == ["[Bo|PER] was added"]


def test_only_someone_who_is_signed_in_gets_text_or_stores(demo, project_with, annotator_for):
    with project_with(TASK, requests(2)) as (sync, exported), httpx.Client(trust_env=False) as web:
        identity = {"campaign": "", "owner": ""}

        def call(name, headers=None, **fields):
            url = f"{sync.backend_url}/annotate/-/api/{name}"
            return web.post(url, json=identity | fields, headers=headers)

        def statuses():
            answer = {"task": item["task"], "stamp": item["stamp"], "drawing": EMPTY, "seconds": 1}
            calls = {"session": {}, "next": {"held": []}, "item": answer, "answer": answer}
            replies = [call(name, **fields) for name, fields in calls.items()]
            assert not any("ship" in reply.text for reply in replies)
            return {reply.status_code for reply in [*replies, call("progress", since=0)]}

        login = {"email": demo.details["username"], "password": "wrong", "token": ""}
        assert call("sign-in", **login).status_code == 401
        assert call("sign-in", **login | {"token": "wrong"}).status_code == 401
        cookie = call("sign-in", **login | {"token": demo.token}).headers["Set-Cookie"]
        assert "HttpOnly" in cookie and "SameSite=Strict" in cookie and demo.token not in cookie
        assert call("next", held=[], owner="1.1/99").status_code == 401, "another person's tab"
        identity["owner"] = call("session").json()["owner"]
        item = call("next", held=[]).json()["item"]
        assert item["text"] == "Ada saw ship 0"

        other_site = {"Origin": "http://127.0.0.1:1"}
        assert call("next", other_site, held=[]).status_code == 403
        foreign = annotator_for(demo.details["project_id"]).tasks()[0]["id"]
        assert call("item", task=foreign).status_code == 410
        beyond = EMPTY | {"marks": [[0, 99, "PER"]]}
        refused = call("answer", task=item["task"], stamp=item["stamp"], drawing=beyond, seconds=1)
        assert refused.status_code == 422

        kept = dict(web.cookies)
        call("sign-out")
        assert dict(web.cookies) == kept and statuses() == {401}, "the old cookie is worthless"
        web.cookies.clear()
        assert statuses() == {401}
        assert not exported() and annotations(demo, sync) == [[], []]
