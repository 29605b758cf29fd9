"""The editor, worked by keyboard and mouse, and read from what is on the screen."""

import os
from contextlib import suppress

from playwright.sync_api import Error

from tests.support import eventually

_MIDDLE_OF = """([selector, text, nth]) => {
    const all = [...document.querySelectorAll(selector)].filter(each => each.checkVisibility());
    const found = all.filter(each => text === null || each.textContent === text).at(nth);
    if (!found) throw new Error(`no ${text} among ${all.map(each => each.textContent)}`);
    found.scrollIntoView({block: "nearest"});
    const {left, top, width, height} = found.getBoundingClientRect();
    return [left + width / 2, top + height / 2];
}"""
# Which words a box is around, and which boxes an arrow joins, are read from where they are drawn.
_PICTURE = """() => {
    const all = selector => [...document.querySelectorAll(`#picture ${selector}`)];
    const middle = r => [r.x + r.width / 2, r.y + r.height / 2];
    const has = (r, [x, y]) => r.x <= x && x <= r.x + r.width && r.y <= y && y <= r.y + r.height;
    const words = all(".word > rect").map(rect => middle(rect.getBBox()));
    const textOf = (kind, of) =>
        all(kind).find(each => each.dataset.part === of.dataset.part)?.textContent ?? "";
    const frames = all(".box").map(box => [...box.children].map(rect => rect.getBBox()));
    const boxes = all(".box").map((box, b) => {
        const inside = words.flatMap((at, n) => frames[b].some(r => has(r, at)) ? [n] : []);
        const looks = [...box.classList];
        return {first: inside[0], last: inside.at(-1), tag: textOf(".tag", box), looks};
    });
    const boxAt = ({x, y}) => {
        const b = frames.findIndex(([r]) => Math.abs(r.y - y) < 1 && has(r, [x, y + 2]));
        return b < 0 ? null : b;
    };
    const arrows = all(".arrow").map(arrow => {
        const line = arrow.querySelector(".line");
        const [from, to] = [0, line.getTotalLength()].map(at => boxAt(line.getPointAtLength(at)));
        return {from, to, label: textOf(".link", arrow), looks: [...arrow.classList]};
    });
    return {words: all(".word .text").map(word => word.textContent), boxes, arrows};
}"""
_FIT = """() => {
    const stage = document.getElementById("stage"), page = document.documentElement;
    const texts = [...document.querySelectorAll("#picture :is(.text, .label)")]
        .filter(text => text.textContent);
    // A text's own box is taller than its letters.
    const boxes = texts.map(text => {
        const {left, right, top, height} = text.getBoundingClientRect();
        return {left, right, top: top + height / 6, bottom: top + height * 5 / 6};
    });
    const meet = (a, b) =>
        a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom && b.top < a.bottom;
    const isOutside = boxes.some(box => box.left < 0 || box.right > innerWidth);
    return {
        sideways: page.scrollWidth > innerWidth || isOutside,
        downwards: stage.scrollHeight > stage.clientHeight || page.scrollHeight > innerHeight,
        overlapping: texts.filter((_, n) => boxes.slice(0, n).some(box => meet(box, boxes[n])))
            .map(text => text.textContent),
    };
}"""


class Editor:
    def __init__(self, page, sync):
        self.page, self.sync, self.url = page, sync, f"{sync.backend_url}/annotate"
        page.goto(self.url)

    def sign_in(self, email, password, then="#picture svg"):
        self.wait_for("#sign-in")
        self.click("#email")
        self.press("Control+a")
        self.page.keyboard.type(email)
        self.press("Tab")
        self.page.keyboard.type(password)
        self.press("Enter")
        self.wait_for(then)

    def _until(self, function, argument=None):
        def holds():
            # The page may be loading.
            with suppress(Error, RuntimeError):
                return self.page.evaluate(function, argument)

        eventually(holds, 60)

    def wait_for(self, selector):
        self._until("s => document.querySelector(s)?.checkVisibility()", selector)

    def wait_until_it_says(self, words):
        self._until("words => document.body.innerText.includes(words)", words)

    def says(self, words):
        return words in self.page.evaluate("() => document.body.innerText")

    @property
    def task(self):
        return self.page.evaluate("() => document.getElementById('work').dataset.task")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def label(self, letters):
        self.page.keyboard.type(letters)
        self.press("Enter")

    def middle_of(self, selector, text=None, nth=0):
        return self.page.evaluate(_MIDDLE_OF, [selector, text, nth])

    def word(self, text, nth=0):
        return self.middle_of("#picture .text", text, nth)

    def tag(self, text, nth=0):
        return self.middle_of("#picture .label", text, nth)

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    def click(self, place):
        place = self.middle_of(place) if isinstance(place, str) else place
        self.drag(place, place)

    def choose(self, caption):
        """Clicks an answer or a label in the panel. No one does so twice in a third of a second."""
        self.page.wait_for_timeout(400)
        self.click(self.middle_of("#panel button bdi", caption))

    def send(self, by="Enter"):
        """Sends by a key or a button, after a look at the picture, and waits for the next."""
        task = self.task
        self.page.wait_for_timeout(400)
        self.click(f"[data-action={by}]") if by.islower() else self.press(by)
        assert self.task != task, self.page.evaluate("() => document.body.innerText")
        self._until("() => !document.body.innerText.includes('Fetching')")

    def wait_until_sent(self):
        self._until("() => !Object.keys(localStorage).some(key => key.includes('/answer/'))")

    def picture(self, text):
        """As `tests.editor.pictures.shown_by` takes it."""
        picture, tokens = self.page.evaluate(_PICTURE), [(0, 0)]
        for word in picture["words"]:
            start = text.index(word.replace("\xa0", " "), tokens[-1][1])
            tokens.append((start, start + len(word)))
        is_whole = self.says("counts as none") or self.says("All that you see is your answer")
        return picture | {"tokens": tokens[1:], "isWhole": is_whole}

    def tags(self):
        return [
            box["tag"]
            for box in sorted(self.page.evaluate(_PICTURE)["boxes"], key=lambda b: b["first"])
        ]

    def fit(self):
        return self.page.evaluate(_FIT)

    def photograph(self, name):
        if (folder := os.environ.get("SCREENSHOTS")) and hasattr(self.page, "screenshot"):
            self.page.screenshot(path=f"{folder}/{name}.png")
