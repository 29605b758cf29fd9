"""Seconds from Ctrl+Enter until the next task is on the screen, in Chromium.

Give it a folder that `benchmarks.live_rounds` has left. Its answers are not the gold ones.
"""

import argparse
import os
import shutil
import statistics
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.running_demo import running_demo

# From the key to the frame after the new lines, and any regions of the prediction, are drawn.
_STOPWATCH = """() => {
    const lines = () => document.querySelector(".lines .lsf-htx-richtext");
    const drawn = () => !document.querySelector(".mentions")
        || !document.querySelector(".questions") || document.querySelector(".htx-highlight");
    const old = lines();
    window.waited = new Promise(done => document.addEventListener("keydown", () => {
        const started = performance.now();
        const look = () => lines() && lines() !== old && drawn()
            ? requestAnimationFrame(() => done((performance.now() - started) / 1000))
            : requestAnimationFrame(look);
        look();
    }, {once: true, capture: true}));
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tasks", type=int, default=15, help="fewer than the open round has")
    arguments = parser.parse_args()
    (arguments.folder / "demo.json").unlink(missing_ok=True)
    with running_demo(arguments.folder) as (_, details), sync_playwright() as playwright:
        chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(f"{details['url']}/projects/{details['project_id']}/data?labeling=1")
        page.fill("#email", details["username"])
        page.fill("#password", details["password"])
        page.keyboard.press("Enter")
        seconds = [submit(page) for _ in range(arguments.tasks)]
    print(f"median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")


def submit(page: Page) -> float:
    page.wait_for_selector(".banner")
    page.wait_for_timeout(1000)
    page.keyboard.press("q")
    page.wait_for_timeout(500)
    page.evaluate(_STOPWATCH)
    page.keyboard.press("Control+Enter")
    return float(page.evaluate("window.waited"))


if __name__ == "__main__":
    main()
