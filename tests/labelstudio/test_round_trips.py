"""Odd text and odd labels, through each screen and back from Label Studio's results."""

import json
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.scripted_annotator import result_for
from ls_partial_al._config.settings import Schema
from ls_partial_al._data.request import Candidate, Question, Request
from ls_partial_al._data.sentence import Link, Sentence, Span
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._tasks import make_task
from tests.support import arcs, guessed, links, markup

LABELS = ("=1+1", "<u>", "a $text", 'say "x"', "&amp;", "שם")
WORDS = [
    *LABELS[:2],
    "$text",
    '"',
    "&lt;",
    "👩‍🔬",
    "🇳🇴",
    "e\u0301",
    "שלום",
    "\u200fمرحبا",
    "北",
    "Ada",
]
SCHEMAS = {
    "ner": Schema("ner", LABELS),
    "parse": Schema("parse", (*LABELS, "root")),
    "relations": Schema("relations", LABELS, (), LABELS),
    "events": Schema("events", LABELS, LABELS, LABELS),
}
ALL_RIGHT = {"from_name": "sentence", "type": "choices", "value": {"choices": ["all_right"]}}
labels = st.sampled_from(LABELS)
seeded = settings(derandomize=True, max_examples=40, deadline=None)


@st.composite
def records(draw, task):
    text, tokens = "", []
    for word in draw(st.lists(st.sampled_from(WORDS), min_size=2, max_size=7)):
        text += draw(st.sampled_from(["", " ", "\r\n", "\t ", "\u2028"]))
        tokens.append((len(text), len(text) + len(word)))
        text += word
    bare = Sentence(text, tuple(tokens))
    if task == "parse":
        heads = (0, *(draw(st.integers(1, n)) for n in range(1, len(tokens))))
        return replace(bare, heads=heads, deprels=("root", *(draw(labels) for _ in heads[1:])))
    cut = draw(st.integers(1, len(tokens) - 1))
    first = bare.extent_of(range(draw(st.integers(0, cut - 1)), cut))
    second = bare.extent_of(range(draw(st.integers(cut, len(tokens) - 1)), len(tokens)))
    kind = "trigger" if task == "events" else "entity"
    spans = Span(*first, draw(labels), id="a", kind=kind), Span(*second, draw(labels), id="b")
    return replace(
        bare, spans=spans, links=None if task == "ner" else (Link("a", "b", draw(labels)),)
    )


def request_about(name, gold):
    """The last part of the record is asked, and the rest guessed."""
    task = make_task(SCHEMAS[name])
    if name == "parse":
        extents, candidates = gold.tokens[-1:], (Candidate(gold.deprels[-1], gold.heads[-1]),)
    elif name == "ner":
        extents, candidates = (gold.spans[-1].extent,), ()
    else:
        extents, candidates = tuple(s.extent for s in gold.spans), (Candidate(gold.links[0].label),)
    asked = (Question(task.stages[-1].name, extents, candidates=candidates),)
    return Request(
        task.prefills(guessed(gold), asked), "selected", task.schema.all_labels, "questions", asked
    )


def said(record):
    if record.heads:
        return record.text, arcs(record)
    return record.text, markup(record), [s.extent for s in record.spans], links(record)


@pytest.mark.parametrize("name", SCHEMAS)
@seeded
@given(data=st.data(), in_full=st.booleans())
def test_a_record_survives_its_screen(name, data, in_full):
    gold, screen = data.draw(records(name)), make_screen(SCHEMAS[name])
    request = Request(gold.unlabelled(), "random", ()) if in_full else request_about(name, gold)
    shown = json.loads(json.dumps([screen.data(request), screen.result(request)]))
    result = [*result_for(name, gold, *shown), *[ALL_RIGHT] * (not in_full)]
    assert said(screen.reading(result, request, True).answer) == said(gold)


class Markup(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.names = set()
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.names |= {tag, *(name for name, _ in attributes if not name.startswith("data-"))}


@pytest.mark.parametrize("name", ["parse", "relations", "events"])
@seeded
@given(data=st.data())
def test_no_word_or_label_becomes_markup(name, data):
    request = replace(request_about(name, data.draw(records(name))), reason='"<u>" → <u x="')
    fields = make_screen(SCHEMAS[name]).data(request)
    for html in (fields["heading"], fields["lines"], *(o["html"] for o in fields["row_0"])):
        assert Markup(html).names <= {"div", "p", "b", "i", "class", "style"}
    assert all(o["alias"] == o["value"] for o in fields["row_0"] if "$" in o["value"])


@pytest.mark.parametrize("name", SCHEMAS)
def test_labels_stay_text_in_the_config(name):
    screen = make_screen(SCHEMAS[name])
    config = ElementTree.fromstring(screen.label_config())
    assert screen.lack(screen.label_config()) is None
    assert not {"<", "&"} & set(config.find("Style").text)
    assert not any(Markup(label.get("html", "")).names for label in config.iter("Label"))


@pytest.mark.parametrize("name", ["parse", "relations"])
@settings(seeded, max_examples=1)
@given(data=st.data())
def test_a_choice_that_was_not_offered_is_asked_again_and_not_taken(name, data):
    request = request_about(name, data.draw(records(name)))
    result = [{"from_name": "answer_0", "value": {"choices": ["a Ada left"]}}]
    screen = make_screen(SCHEMAS[name])
    reading = screen.reading([*screen.result(request), *result], request, True)
    assert reading.answer == request.sentence.unlabelled()
    assert [q.extents for q in reading.again.questions] == [request.questions[0].extents]
