"""Seconds from the key that sends a sentence until the next is drawn, in Chromium."""

import os
import shutil
from collections.abc import Mapping
from typing import Any

from playwright.sync_api import Page, sync_playwright

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._labelstudio.addresses import LOOPBACK, free_port
from ls_partial_al._labelstudio.client import Studio
from ls_partial_al._labelstudio.connection import KEY_VARIABLE
from ls_partial_al._labelstudio.sync import Sync
from ls_partial_al._server.addresses import project_url
from ls_partial_al._server.backend import Backend
from ls_partial_al._server.connect import connect
from ls_partial_al._server.web import listening

_SENTENCES = 9
# No one answers sooner, and the editor fetches the next sentence meanwhile.
_READING_MS = 2500
# To the frame after the first sign of the next sentence. Label Studio draws its marks later still.
_STOPWATCH = """selector => {
    const shown = () => document.querySelector(selector)?.textContent;
    const old = shown();
    window.waited = new Promise(done => document.addEventListener("keydown", () => {
        const started = performance.now();
        const look = () => shown() && shown() !== old
            ? requestAnimationFrame(() => done((performance.now() - started) / 1000))
            : requestAnimationFrame(look);
        requestAnimationFrame(look);
    }, {once: true, capture: true}));
}"""


def waits(campaign: Campaign, demo: Mapping[str, Any]) -> tuple[list[float], list[float]]:
    """The waits in the editor, and in Label Studio's stream. The campaign takes no answer in."""
    os.environ[KEY_VARIABLE] = demo["token"]
    port, studio = free_port(), Studio(demo["url"], demo["token"])
    with listening([Backend(campaign.folder)], LOOPBACK, port), sync_playwright() as playwright:
        connection = connect(campaign.folder, studio, None, f"http://{LOOPBACK}:{port}")
        sync = Sync(campaign, connection)
        sync.send_requests(sync.read_answers())
        chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_viewport_size({"width": 1366, "height": 768})
        found = []
        for url, selector, first_key in (
            (f"http://{LOOPBACK}:{port}/annotate", "#picture svg", "="),
            (f"{project_url(connection)}?labeling=1", ".pal :is(.sentence, .lines)", "y"),
        ):
            page.goto(url)
            page.fill("#email", demo["username"])
            page.fill("#password", demo["password"])
            page.keyboard.press("Enter")
            found.append([_wait(page, selector, first_key) for _ in range(_SENTENCES)])
        studio.api.projects.delete(connection.project_id)
    return found[0], found[1]


def _wait(page: Page, selector: str, first_key: str) -> float:
    page.wait_for_selector(selector, state="attached")
    page.keyboard.press(first_key)
    page.wait_for_timeout(_READING_MS)
    page.evaluate(_STOPWATCH, selector)
    page.keyboard.press("Control+Enter")
    return float(page.evaluate("window.waited"))
