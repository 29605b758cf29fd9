"""Scripted annotators with accounts of their own, and a network that mistreats webhooks."""

import random
import secrets
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import httpx

from benchmarks.scripted_annotator import result_for
from ls_partial_al._data.sentence import Sentence


class Member:
    """Takes tasks from the label stream, as a browser does."""

    def __init__(self, url: str, project: int, gold: Mapping[str, Sentence], seed: int) -> None:
        self._web = httpx.Client(base_url=url, timeout=120)
        self._project, self._gold, self._rng = project, gold, random.Random(seed)
        self._made: list[int] = []
        self._web.get("/user/signup/")
        account = {
            "email": f"script-{secrets.token_hex(4)}@example.com",
            "password": secrets.token_hex(8),
        }
        form = account | {"csrfmiddlewaretoken": self._web.cookies["csrftoken"]}
        self._web.post("/user/signup/", data=form)
        self._web.get("/api/current-user/whoami").raise_for_status()

    def annotate_next(self) -> bool:
        """False if there was no task, or Label Studio failed."""
        offered = self._web.get(f"/api/projects/{self._project}/next/")
        if not offered.is_success:
            return False
        task = offered.json()
        shown = task["predictions"][0] if task["predictions"] else {"result": [], "id": None}
        result = result_for("ner", self._gold[task["data"]["text"]], task["data"], shown["result"])
        body = {"result": result, "parent_prediction": shown["id"], "lead_time": 5.0}
        made = self._web.post(f"/api/tasks/{task['id']}/annotations/", json=body)
        if made.is_success:
            self._made.append(made.json()["id"])
        return made.is_success

    def think_again(self) -> None:
        """Now and then, empties or deletes an earlier annotation."""
        if self._made and (luck := self._rng.random()) < 0.06:
            address = f"/api/annotations/{self._made.pop(self._rng.randrange(len(self._made)))}/"
            self._web.request(
                *(("PATCH", address) if luck < 0.04 else ("DELETE", address)), json={"result": []}
            )


@contextmanager
def unreliable(backend_url: str, dropped: float, tally: dict[str, int]) -> Iterator[str]:
    """An address for the backend at which some webhooks are lost, and some come again, late."""
    rng, client = random.Random(0), httpx.Client(base_url=backend_url, timeout=30)

    def repeat_later(*call: Any, **details: Any) -> None:
        time.sleep(rng.uniform(0, 3))
        with suppress(httpx.HTTPError):
            client.request(*call, **details)

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            call = self.command, self.path
            headers = {
                n: v for n, v in self.headers.items() if n in ("Content-Type", "Authorization")
            }
            details: dict[str, Any] = {"content": content, "headers": headers}
            luck = rng.random() if self.path == "/webhook" else 1
            fate = "dropped" if luck < dropped else "repeated" if luck < dropped + 0.1 else "passed"
            tally[fate] = tally.get(fate, 0) + (self.path == "/webhook")
            if fate == "repeated":
                threading.Thread(
                    target=repeat_later, args=call, kwargs=details, daemon=True
                ).start()
            status, body = 502, b"{}"
            with suppress(httpx.HTTPError):
                if fate != "dropped":
                    reply = client.request(*call, **details)
                    status, body = reply.status_code, reply.content
            with suppress(OSError):
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(body)

        def do_GET(self) -> None:
            self.do_POST()

        def log_message(self, *_: Any, **__: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
