"""One real `demo` for the whole run. The other tests borrow its Label Studio."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from benchmarks.scripted_annotator import ScriptedAnnotator
from tests.support import SMALL_ENCODER, eventually


class Demo:
    def __init__(self, folder):
        self.folder, self.output = folder / "demo", folder / "output.txt"
        self.process = None

    def start(self):
        command = [sys.executable, "-m", "ls_partial_al", "demo", "--dir", self.folder]
        # With fewer layers the model may be sure of no entity in the whole first batch.
        command += ["--encoder", SMALL_ENCODER, "--layers", "4", "--steps", "80", "--preset", "cpu"]
        self.output = self.output.with_stem(self.output.stem + "+")
        with self.output.open("w") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=output)
        eventually(
            lambda: self.process.poll() is not None or "password:" in self.output.read_text(), 900
        )
        assert self.process.poll() is None, self.output.read_text()
        self.read_details()

    def read_details(self):
        details = json.loads((self.folder / "demo.json").read_text())
        self.url, self.token, self.details = details["url"], details["token"], details

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(60)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    pytest.importorskip("label_studio", reason="needs Label Studio: pip install '.[demo]'")
    running = Demo(tmp_path_factory.mktemp("live"))
    if folder := os.environ.get("RUNNING_DEMO"):
        running.folder = Path(folder)
        running.read_details()
        yield running
        return
    try:
        running.start()
        yield running
    finally:
        running.interrupt()


@pytest.fixture
def annotator_for(demo, gold):
    return lambda project, more=(): ScriptedAnnotator(demo.url, demo.token, project, [*gold, *more])


@pytest.fixture
def api(annotator_for):
    return annotator_for(None).api


@pytest.fixture
def with_key(demo, monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", demo.token)


@pytest.fixture
def stream_of(demo):
    """Opens a project's label stream in a real browser."""
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("needs Chromium: put `chromium` on PATH, or name it in CHROMIUM")
    from playwright.sync_api import sync_playwright

    from tests.live.stream import Stream, is_next_task

    @contextmanager
    def opened(project):
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium)
            page = browser.new_page(viewport={"width": 1280, "height": 760})
            page.set_default_timeout(90_000)
            page.route(lambda url: not url.startswith(demo.url), lambda route: route.abort())
            page.goto(f"{demo.url}/projects/{project}/data?labeling=1")
            page.fill("#email", demo.details["username"])
            page.fill("#password", demo.details["password"])
            with page.expect_response(is_next_task) as first:
                page.keyboard.press("Enter")
            yield Stream(page, first.value.json())
            browser.close()

    return opened
