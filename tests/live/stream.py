"""Label Studio's label stream, worked by keyboard and mouse."""

import os

from benchmarks.scripted_spans import extent

_POINT_AT = """([offset, isEnd]) => {
    const walker = document.createTreeWalker(
        document.querySelector(".lsf-richtext__line").parentNode, NodeFilter.SHOW_TEXT);
    let left = offset - isEnd;
    while (walker.nextNode() && left >= walker.currentNode.length)
        left -= walker.currentNode.length;
    const range = document.createRange();
    range.setStart(walker.currentNode, left);
    range.setEnd(walker.currentNode, left + 1);
    const box = range.getBoundingClientRect();
    return [isEnd ? box.right - 1 : box.left + 1, box.top + box.height / 2];
}"""
_SHOWS_REGIONS = """([text, regions]) =>
    document.querySelector(".lsf-richtext__line")?.parentNode.textContent
        === text.replace(/[\\r\\n]/g, "")
    && document.querySelectorAll(".htx-highlight[data-label]").length >= regions"""
_SHOWS_LINES = """html => {
    const sent = window.sent?.html === html ? window.sent : window.sent = {
        html, body: new DOMParser().parseFromString(html, "text/html").body};
    return document.querySelector(".lines .lsf-htx-richtext")?.innerHTML === sent.body.innerHTML;
}"""


def is_next_task(response):
    return "next_task" in response.url


class Stream:
    def __init__(self, page, task):
        self.page, self._address = page, page.url.split("?")[0] + "?labeling=1"
        self._show(task)

    def _show(self, task):
        self.task = task["id"]
        self.text = task["data"].get("text") or task["data"]["body"]
        self.round = task["data"].get("round")
        shown = task["predictions"][0]["result"] if task["predictions"] else []
        regions = [(extent(i), i["value"]["labels"][0]) for i in shown if i["type"] == "labels"]
        self.questions = [place for place, label in regions if label == "?"]
        self.guesses = [place for place, label in regions if label != "?"]
        if "lines" in task["data"]:
            self.page.wait_for_function(_SHOWS_LINES, arg=task["data"]["lines"])
        if regions or "lines" not in task["data"]:
            self.page.wait_for_function(_SHOWS_REGIONS, arg=[self.text, len(regions)])
        self.page.wait_for_timeout(500)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.page.wait_for_timeout(150)

    def mark(self, start, end):
        def point(offset, is_end):
            in_utf16 = len(self.text[:offset].encode("utf-16-le")) // 2
            return self.page.evaluate(_POINT_AT, [in_utf16, is_end])

        first, last = point(start, 0), point(end, 1)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        self.page.mouse.move(*last, steps=5)
        self.page.mouse.up()
        self.page.wait_for_timeout(600)

    def click(self, line, word, times=1):
        """In the nth line of the screen, hidden ones counted."""
        words = self.page.locator(".lines .line").nth(line).locator("b")
        words.get_by_text(word, exact=True).first.click(click_count=times, delay=40)
        self.page.wait_for_timeout(600)

    def pick(self, label):
        self.page.locator(".link-labels").get_by_text(label, exact=True).click()

    def reopen(self, task):
        self.page.goto(self.page.url.split("?")[0] + f"?task={task}")
        self.page.wait_for_selector(".htx-highlight")
        self.page.wait_for_timeout(500)

    def reload(self):
        """For tasks that came after the queue ran out."""
        with self.page.expect_response(is_next_task) as following:
            self.page.goto(self._address)
        self._show(following.value.json())

    def update(self):
        with self.page.expect_response(
            lambda response: response.request.method == "PATCH" and "/annotations/" in response.url
        ):
            self.page.get_by_text("Update", exact=True).click()

    def photograph(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.screenshot(path=f"{folder}/{name}.png")

    def says(self, words):
        return self.page.get_by_text(words).first.is_visible()

    def styles(self, selector, name, part=None):
        script = (
            "(all, [name, part]) => all.map(e => getComputedStyle(e, part).getPropertyValue(name))"
        )
        return set(self.page.locator(selector).evaluate_all(script, [name, part]))

    def context(self):
        return [text for text in self.page.locator(".context").all_inner_texts() if text]

    def finish(self, key="Control+Enter"):
        with self.page.expect_response(is_next_task) as following:
            self.press(key)
        if following.value.ok:
            self._show(following.value.json())
