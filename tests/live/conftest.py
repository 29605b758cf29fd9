"""One real `demo` for the whole run. The other tests borrow its Label Studio."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.scripted_annotator import ScriptedAnnotator
from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import import_sentences
from ls_partial_al._campaign.queue import open_round
from ls_partial_al._config.settings import preset_settings
from ls_partial_al._data.codec import sentence_from_json
from ls_partial_al._ledger.history import Round
from ls_partial_al._server.exchange import exchange
from tests.live.syncing import connected, in_a_document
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


@pytest.fixture(scope="session")
def browser(demo):
    """Chromium at the size of a small laptop's screen, signed in to Label Studio."""
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("needs Chromium: put `chromium` on PATH, or name it in CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium)
        context = launched.new_context(viewport={"width": 1366, "height": 768})
        context.set_default_timeout(60_000)
        context.route(lambda url: not url.startswith(demo.url), lambda route: route.abort())
        with context.new_page() as page:
            page.goto(f"{demo.url}/user/login/")
            page.fill("#email", demo.details["username"])
            page.fill("#password", demo.details["password"])
            with page.expect_navigation():
                page.keyboard.press("Enter")
        yield context
        launched.close()


@pytest.fixture
def stream_of(demo, browser):
    """Opens a project's label stream."""
    from tests.live.stream import Stream, is_next_task

    @contextmanager
    def opened(project, by_button=False):
        with browser.new_page() as page:
            with page.expect_response(is_next_task) as first:
                page.goto(f"{demo.url}/projects/{project}/data" + "?labeling=1" * (not by_button))
                if by_button:
                    page.get_by_text("Label All Tasks").click()
            yield Stream(page, first.value.json())
            page.evaluate("localStorage.clear()")

    return opened


@pytest.fixture
def project_with(demo, tmp_path, with_key, cli):
    """Puts requests in a project. Gives its sync, and a function that syncs and exports."""

    @contextmanager
    def made(task, requests, neighbours=()):
        folder = tmp_path / task.schema.task
        settings = preset_settings(task.schema, "cpu")
        settings = replace(settings, rounds=replace(settings.rounds, dev_tokens_per_round=0))
        with Campaign.creating(folder, settings) as campaign:
            first, *others = (request.sentence for request in requests)
            document = in_a_document(first, neighbours) if neighbours else [first]
            import_sentences(campaign, [*document, *others], "pool")
            for neighbour in neighbours:
                campaign.ledger.texts.take(neighbour)
            open_round(campaign, Round(1), requests)
            with connected(campaign, demo) as sync:

                def exported():
                    # Twice: a busy Label Studio can drop an import's predictions, to be mended.
                    exchange(sync)
                    exchange(sync)
                    lines = cli("export", folder, "--to", "jsonl").out.splitlines()
                    return [sentence_from_json(json.loads(line)) for line in lines]

                exchange(sync)
                yield sync, exported

    return made


@pytest.fixture
def working(project_with, stream_of):
    """Puts requests on Label Studio's screen. Gives the stream, and the function that exports."""

    @contextmanager
    def opened(task, requests, neighbours=()):
        with (
            project_with(task, requests, neighbours) as (sync, exported),
            stream_of(sync.connection.project_id) as stream,
        ):
            stream.campaign = sync.campaign
            yield stream, exported

    return opened


@pytest.fixture
def new_page(browser):
    """Opens a window that no one has signed in to. BROWSER=firefox makes it one of Firefox."""
    from tests.live.firefox import firefox_page

    with ExitStack() as stack:

        def opened(**options):
            if os.environ.get("BROWSER") == "firefox" and not options:
                return stack.enter_context(firefox_page())
            context = browser.browser.new_context(
                viewport={"width": 1366, "height": 768}, **options
            )
            return stack.enter_context(context).new_page()

        yield opened


@pytest.fixture
def editing(demo, project_with, new_page):
    """Puts requests in the editor. Gives it, signed in, and the function that exports."""
    from tests.live.editor import Editor

    @contextmanager
    def opened(task, requests, neighbours=(), **options):
        with project_with(task, requests, neighbours) as (sync, exported):
            editor = Editor(new_page(**options), sync)
            editor.sign_in(demo.details["username"], demo.details["password"])
            yield editor, exported

    return opened
