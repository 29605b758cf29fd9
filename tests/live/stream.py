"""Label Studio's label stream, worked by keyboard and mouse."""

import os
import re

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

_KNOB = """side => {
    const area = document.querySelector(`area.__resize_${side}`);
    const box = area.getBoundingClientRect(), knob = getComputedStyle(area, "::after");
    const middle = (start, size) => parseFloat(start) + parseFloat(size) / 2;
    return [box.left + middle(knob.left, knob.width), box.top + middle(knob.top, knob.height)];
}"""
_WORDS_SHOWN = """() => {
    const screen = document.querySelector(".pal");
    const drawn = [...screen.querySelectorAll(".finished, .free, .line b")]
        .filter(each => each.checkVisibility())
        .map(each => getComputedStyle(each, "::before"))
        .filter(style => style.display != "none" && style.content != "none");
    return [screen.innerText, ...drawn.map(style => style.content)].join(" ");
}"""


def is_next_task(response):
    return "next_task" in response.url


class Stream:
    def __init__(self, page, task):
        self.page, self._address = page, page.url.split("?")[0] + "?labeling=1"
        self._show(task)

    def _show(self, task):
        self.task, self.project = task["id"], task["project"]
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

    def point(self, offset, is_end=False):
        """The outer edge of the letter that starts or ends at an offset of the top sentence."""
        in_utf16 = len(self.text[:offset].encode("utf-16-le")) // 2
        return self.page.evaluate(_POINT_AT, [in_utf16, int(is_end)])

    def drag(self, first, last):
        self.page.mouse.move(*first)
        self.page.mouse.down()
        self.page.mouse.move(*last, steps=6)
        self.page.mouse.up()
        self.page.wait_for_timeout(600)

    def mark(self, start, end):
        self.drag(self.point(start), self.point(end, is_end=True))

    def at(self, words):
        return self.text.index(words), self.text.index(words) + len(words)

    def drag_handle(self, side, offset):
        """Takes the selected box's left or right handle by its knob, to a letter's edge."""
        self.drag(self.page.evaluate(_KNOB, side), self.point(offset, is_end=side == "right"))

    def click_text(self, words):
        """On the middle letter of some words of the top sentence."""
        x, y = self.point(sum(self.at(words)) // 2)
        self.page.mouse.click(x + 2, y)
        self.page.wait_for_timeout(300)

    def words_shown(self):
        """All the text that a person can read on the screen, that of pseudo-elements too."""
        return self.page.evaluate(_WORDS_SHOWN)

    def click(self, line, word, times=1):
        """In the nth line of the screen, hidden ones counted."""
        words = self.page.locator(".lines .line").nth(line).locator("b")
        words.filter(has_text=re.compile(f"^{re.escape(word)}$")).first.click(
            click_count=times, delay=40
        )
        self.page.wait_for_timeout(600)

    def click_relation(self, word):
        """Under the nth word in the picture of a whole tree."""
        self.page.locator(".step").nth(word).locator(".htx-highlight").first.click(delay=40)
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
        return words in self.words_shown()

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
