"""Debian's Firefox over WebDriver BiDi, with as much of Playwright's `Page` as the editor needs.

Playwright itself drives only its own build.
"""

import json
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import count
from types import SimpleNamespace

_KEYS = {
    "Backspace": "\ue003",
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Shift": "\ue008",
    "Control": "\ue009",
    "Alt": "\ue00a",
    "Escape": "\ue00c",
    "Space": " ",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
    "Delete": "\ue017",
    "F1": "\ue031",
}


class FirefoxPage:
    def __init__(self, socket):
        self._socket, self._ids = socket, count()
        self._call("session.new", capabilities={})
        self._context = self._call("browsingContext.create", type="tab")["context"]
        self._here("browsingContext.setViewport", viewport={"width": 1366, "height": 768})
        self.keyboard = SimpleNamespace(
            press=self._press,
            type=self._type,
            down=lambda key: self._keys([{"type": "keyDown", "value": _KEYS[key]}]),
            up=lambda key: self._keys([{"type": "keyUp", "value": _KEYS[key]}]),
        )
        self.mouse = SimpleNamespace(
            move=lambda x, y, steps=1: self._point(type="pointerMove", x=round(x), y=round(y)),
            down=lambda: self._point(type="pointerDown", button=0),
            up=lambda: self._point(type="pointerUp", button=0),
        )

    def _call(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(60))).get("id") != number:
            pass
        if reply["type"] == "error":
            raise RuntimeError(reply["message"])
        return reply["result"]

    def _here(self, method, **params):
        return self._call(method, context=self._context, **params)

    def _press(self, chord):
        keys = [_KEYS.get(key, key) for key in re.split(r"(?<=\w)\+", chord)]
        actions = [{"type": "keyDown", "value": key} for key in keys]
        actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self._keys(actions)

    def _keys(self, actions):
        self._here("input.performActions", actions=[{"type": "key", "id": "k", "actions": actions}])

    def _type(self, text):
        for letter in text:
            self._press(letter)

    def _point(self, **action):
        source = {"type": "pointer", "id": "mouse", "actions": [action]}
        self._here("input.performActions", actions=[source])

    def goto(self, url):
        self._here("browsingContext.navigate", url=url, wait="complete")

    def reload(self):
        self._here("browsingContext.reload", wait="complete")

    def evaluate(self, function, argument=None):
        expression = (
            f"(async () => JSON.stringify(await ({function})({json.dumps(argument)}) ?? null))()"
        )
        target = {"context": self._context}
        found = self._call(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        if found["type"] != "success":
            raise RuntimeError(found["exceptionDetails"]["text"])
        return json.loads(found["result"]["value"])

    def wait_for_timeout(self, milliseconds):
        time.sleep(milliseconds / 1000)


@contextmanager
def firefox_page():
    from websockets.sync.client import connect

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        program = shutil.which("firefox-esr") or "firefox"
        command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as firefox:
            try:
                url = next(filter(None, (re.search(r"ws://\S+", x) for x in firefox.stderr)))[0]
                with connect(f"{url}/session", proxy=None) as socket:
                    yield FirefoxPage(socket)
            finally:
                firefox.terminate()
