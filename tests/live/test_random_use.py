"""Random keys and clicks on each screen. The export is what the page showed, or it asks again."""

import os
import random
from dataclasses import replace

import pytest

from ls_partial_al._data.sentence import overlap
from ls_partial_al._demo.sample import sample_schema
from ls_partial_al._tasks import make_task
from ls_partial_al._tasks.links.graph import edges_of
from ls_partial_al._tasks.trees.arcs import arcs_of
from tests.live.seeing import CANT_TELL, NO_LINK, arcs_seen, links_seen, look, mentions_seen
from tests.support import blank, request_on, sentence, written

pytestmark = pytest.mark.studio
SEED = int(os.environ.get("SEED", "0"))
SENTENCES, MOVES = int(os.environ.get("SENTENCES", "6")), 9
# By task: a guess that ends in a number, the questions on it, and the keys of its mentions' labels.
SCREENS = {
    "ner": (
        "[Sir Ada|PER] Lund of [Acme|ORG] Labs met [Bo|PER] in [New|LOC] [York|LOC] {}",
        [("Sir Ada", []), ("New", []), ("York", [])],
        "12340c",
    ),
    "parse": (
        "Birds/2/nsubj sing/0/root old/4/amod songs/2/obj {}/2/obl",
        [("Birds", [("nsubj", 2), ("obj", 4)]), ("songs", [("obj", 2), ("nmod", 1)])],
        "",
    ),
    "relations": (
        "[Ada Lund|PER] and [Bo|PER] left [Acme|ORG] for [Oslo|LOC] {}\t3 based_in 4",
        [("Oslo", []), *((x, "Acme", ["works_for", None]) for x in ("Ada Lund", "Bo"))],
        "1230n",
    ),
    "events": (
        "[Ada|PER] {{flew|Travel}} from [New York|LOC] to [Oslo|LOC] {}\t2 Person 1",
        [
            ("Ada", []),
            *(("flew", x, ["Origin", "Destination", None]) for x in ("New York", "Oslo")),
        ],
        "12560n",
    ),
}
LINE_LABELS = {
    "parse": ["nsubj", "obj", "amod", "root", CANT_TELL],
    "relations": ["works_for", "lives_in", "based_in", "married_to", NO_LINK, CANT_TELL],
    "events": ["Person", "Origin", "Destination", NO_LINK, CANT_TELL],
}


class Fidget:
    """Makes moves that each mean something on the screen, in any order and on any words."""

    def __init__(self, stream, name, request):
        self.stream, self.rng = stream, random.Random(f"{SEED}/{request.sentence.text}")
        self.tokens, self.keys = request.sentence.tokens, SCREENS[name][2]
        self.labels, self.done = LINE_LABELS.get(name), []
        self.moves = [self.any_key]
        if name == "parse":
            # Arcs at random hardly ever make a tree, and then nothing would be compared.
            self.moves += [self.give_fitting_arc] * 6
        if self.keys:
            self.moves += [self.answer_box, self.mark_text, self.mark_text, self.click_or_stretch]
        if self.labels:
            self.moves += [self.click_in_line, self.start_and_end, self.start_and_end]
        if self.labels and request.questions:
            self.moves += [self.answer_row] * 2

    def move(self):
        self.rng.choice(self.moves)()

    def press(self, *keys):
        self.done.append(keys)
        self.stream.press(*keys)

    def any_key(self):
        vouch = "y" if self.labels else "a"
        keys = [vouch, vouch, "Escape", "Backspace", "Control+z", "Alt+.", "t", *self.keys[:1]]
        self.press(self.rng.choice(keys))

    def answer_row(self):
        self.press(self.rng.choice("qwerasdf"))

    def answer_box(self):
        self.press("Alt+.", self.rng.choice([*self.keys, "Backspace"]))

    def mark_text(self):
        first = self.rng.randrange(len(self.tokens))
        last = min(first + self.rng.randrange(2), len(self.tokens) - 1)
        self.press(*["Escape"] * self.rng.randrange(2), self.rng.choice(self.keys))
        self.done.append(("mark", first, last))
        self.stream.mark(self.tokens[first][0], self.tokens[last][1])

    def click_or_stretch(self):
        word = self.rng.choice(self.tokens)
        if self.stream.page.locator("area.__resize_right:visible").count():
            self.done.append(("stretch", word))
            self.stream.drag_handle("right", word[1])
        else:
            self.done.append(("click", word))
            self.stream.click_text(self.stream.text[slice(*word)])

    def start_and_end(self):
        line = self.lines()[-1] if self.lines() else None
        if line and line.evaluate("line => line.matches('.free')"):
            self.press("t")
            self.click_in(line)
        self.click_in_line(line)

    def give_fitting_arc(self):
        """Hangs a word on the verb, by any relation, or makes the verb the root."""
        if not self.lines():
            return
        line = self.rng.choice(self.lines())
        subject = line.locator('b.from, b:has([data-label$=":?from"])')
        if not subject.count():
            self.press("t")
            self.click_on(self.rng.choice(line.locator("b").all()[1:]))
        is_verb = subject.all_inner_texts() == ["sing"]
        self.done.append(label := "root" if is_verb else self.rng.choice(self.labels[:3]))
        self.stream.pick(label)
        self.click_on(line.locator("b").nth(0 if is_verb else 2))

    def click_in_line(self, line=None):
        if self.rng.random() < 0.85:
            self.done.append(label := self.rng.choice(self.labels))
            self.stream.pick(label)
        if line or self.lines():
            self.click_in(line or self.rng.choice(self.lines()))

    def lines(self):
        lines = self.stream.page.locator(".lines .line").all()
        return [line for line in lines if line.is_visible()]

    def click_in(self, line):
        """Mostly on a word that stands out."""
        words = line.locator("b.mention, b.to") if self.rng.random() < 0.8 else None
        self.click_on(self.rng.choice((words and words.all()) or line.locator("b").all()))

    def click_on(self, word):
        if word.is_visible():
            self.done.append(("click", word.inner_text()))
            word.click(force=True, delay=40)
            self.stream.page.wait_for_timeout(550)


def check_tree(seen, request, answer, is_back):
    stored = {(n, *arc[:2]) for n, arc in enumerate(arcs_of(answer), 1) if arc.source}
    assert stored <= arcs_seen(seen, request)
    assert is_back or stored == arcs_seen(seen, request)
    return len(stored)


def check_mentions(seen, request, answer, asked_again):
    given = mentions_seen(seen, request)
    stored = {(*span.extent, span.label) for span in answer.spans or () if span.source == "human"}
    ends = {end.extent for edge in edges_of(answer) if edge.link for end in edge[:2]}
    confirmed = {mention for mention in stored - given if mention[:2] in ends}
    assert stored - confirmed <= given
    assert all((mention[:2],) in asked_again for mention in given - stored)
    guesses = {(*span.extent, span.label) for span in request.sentence.spans or ()}
    assert confirmed <= guesses

    is_whole = request.in_full or seen.is_vouched_for
    first_shown = [q.extents[0] for q in request.questions] + [g[:2] for g in guesses]
    for n, token in enumerate(answer.tokens):
        captions = {r.label for r in seen.regions if overlap((r.start, r.end), token)}
        is_known = answer.spans is not None and n not in answer.unknown_tokens
        was_boxed = any(overlap(extent, token) for extent in first_shown)
        if "none" in captions or (is_whole and not captions and not was_boxed):
            assert is_known, token
        elif not any(overlap(mention[:2], token) for mention in stored):
            # A box that was stretched and then replaced has settled the words that it covered.
            may_be_outside = not captions and (is_whole or was_boxed or seen.was_stretched)
            assert may_be_outside or not is_known, token
    return len(stored)


def check_links(seen, request, answer, is_back):
    def joins(ends, said):
        """In either direction, since some links have none."""
        return any(
            overlap(one.extent, said[0]) and overlap(other.extent, said[2])
            for one, other in (ends, ends[::-1])
        )

    given = links_seen(seen, request)
    guessed = [
        (a.extent, link.label, b.extent) for a, b, link in edges_of(request.sentence) if link
    ]
    stored = [(ends, link.label) for *ends, link in edges_of(answer) if link]
    for ends, label in stored:
        on_pair = [said[1] for said in given if joins(ends, said)]
        is_vouched_for = seen.is_vouched_for and any(joins(ends, said) for said in guessed)
        assert label in on_pair or (is_vouched_for and NO_LINK not in on_pair), (ends, label)
    for said in given:
        if said[1] not in (NO_LINK, CANT_TELL) and not is_back:
            assert any(label == said[1] and joins(ends, said) for ends, label in stored), said
    if request.mode == "questions" and not seen.is_vouched_for:
        for *ends, link in edges_of(replace(answer, links_complete=False)):
            assert link or any(said[1] == NO_LINK and joins(ends, said) for said in given), ends
    return len(stored)


@pytest.mark.parametrize("name", SCREENS)
def test_the_export_is_what_the_page_showed_or_the_sentence_is_asked_again(working, name):
    task, (line, questions, _) = make_task(sample_schema(name)), SCREENS[name]
    guesses = [
        sentence(line.format(n)) if name == "ner" else written(name, line.format(n))
        for n in range(SENTENCES)
    ]
    requests = [
        blank(task, guess) if n % 3 == 2 else request_on(task, guess, *questions)
        for n, guess in enumerate(guesses)
    ]
    sittings = []
    with working(task, requests) as (stream, exported):
        for request in requests:
            assert stream.text == request.sentence.text
            fidget = Fidget(stream, name, request)
            for _ in range(MOVES):
                fidget.move()
            seen = look(stream.page)
            seen.was_stretched = any("stretch" in move for move in fidget.done)
            sittings.append((request, seen, fidget.done))
            stream.photograph(f"random-{name}-{len(sittings)}")
            stream.finish()
        answers = {answer.text: answer for answer in exported()}
        back = {}
        for again in stream.campaign.open_requests():
            back.setdefault(again.sentence.text, []).extend(q.extents for q in again.questions)

    labels = 0
    for request, seen, moves in sittings:
        text = request.sentence.text
        answer = answers.get(text, request.sentence.unlabelled())
        print(text, text in back, moves, seen, answer, sep="\n")
        if name == "parse":
            labels += check_tree(seen, request, answer, text in back)
        else:
            labels += check_mentions(seen, request, answer, back.get(text, ()))
            labels += check_links(seen, request, answer, text in back)
    assert labels >= len(sittings) and len(back) < len(sittings), "too little was compared"
