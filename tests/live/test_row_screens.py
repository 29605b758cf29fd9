"""Trees, relations and events in a real browser, from the keys pressed to the export."""

from dataclasses import replace

import pytest

from ls_partial_al._demo.sample import sample_schema
from ls_partial_al._tasks import make_task
from ls_partial_al._tasks.base import is_complete
from tests.support import arcs, blank, links, markup, request_on, written

pytestmark = pytest.mark.studio
NEIGHBOURS = ["It had been a long week.", "Nobody was surprised."]


def test_trees(working):
    task = make_task(sample_schema("parse"))
    guess = written(
        "parse",
        "The/2/det pilot/3/nsubj saw/0/root the/5/det harbour/3/obj with/8/case a/8/det "
        "telescope/5/nmod from/10/case Bergen/8/nmod yesterday/10/nmod ./10/punct",
    )
    loop = written("parse", "Birds/2/nsubj sing/0/root loudly/2/advmod")
    whole = written(
        "parse",
        "👩‍🔬/3/punct Ada/3/nsubj mended/0/root <b>/6/punct the/6/det kettle/3/obj ./3/punct",
    )
    requests = [
        request_on(
            task,
            guess,
            ("telescope", [("nmod", 5), ("obl", 3), ("obl", 5)]),
            ("Bergen", [("nmod", 8), ("obl", 3), ("nmod", 5)]),
            ("yesterday", [("nmod", 10), ("nmod", 8), ("nmod", 5)]),
            ("harbour", [("obj", 3), ("iobj", 3)]),
        ),
        request_on(task, loop, ("Birds", [("nsubj", 2)]), ("sing", [("root", 0), ("acl", 1)])),
        blank(task, whole),
    ]
    with working(task, requests, NEIGHBOURS) as (stream, exported):
        assert stream.context() == NEIGHBOURS
        assert stream.says("Which word is the head") and not stream.says("All answered")
        assert stream.page.locator(".arc:visible").count() == 8
        assert stream.styles(".arc.guess", "color") == {"rgb(156, 163, 175)"}
        assert stream.styles(".node.asked", "background-color", "::before") == {"rgb(252, 211, 77)"}
        stream.press("w", "a")
        assert stream.page.locator(".arc:visible").count() == 10, "an answer is drawn at once"
        stream.photograph("tree")
        stream.pick("obl")
        stream.click(2, "saw")
        stream.press("l")
        assert stream.says("All answered")
        stream.press("t")
        stream.click(4, ".")
        stream.pick("punct")
        stream.click(4, "saw")
        stream.photograph("tree-fixes")
        stream.finish()

        stream.press("q", "s")
        stream.finish()
        assert [arcs(tree) for tree in exported()] == [
            ["telescope/3/obl", "Bergen/8/nmod", "yesterday/3/obl", "./3/punct"],
            [],
        ]

        assert stream.says("Give the whole tree")
        for word, (head, relation) in enumerate(zip(whole.heads, whole.deprels, strict=True)):
            assert (
                stream.page.locator(".step b.from:visible").last.inner_text() == whole.words[word]
            )
            if word == 5:
                stream.photograph("whole-tree")
            stream.pick(relation)
            stream.click(word, ["ROOT", *whole.words][head])
        whole_task = stream.task
        stream.finish()

        assert stream.says("The heads run in a circle: “Birds” → “sing” → “Birds”.")
        stream.photograph("tree-again")
        stream.press("q", "s")
        stream.finish()
        assert [arcs(tree) for tree in exported()[1:]] == [
            ["Birds/2/nsubj", "sing/0/root"],
            arcs(whole),
        ]

        stream.reopen(whole_task)
        stream.page.locator(".step .htx-highlight").last.click()
        stream.press("Backspace")
        stream.pick("punct")
        stream.click(6, "kettle")
        stream.update()
        assert arcs(exported()[2]) == [*arcs(whole)[:-1], "./6/punct"]


def test_relations(working):
    schema, odd = sample_schema("relations"), '=1+1 <b> "$text"'
    task = make_task(replace(schema, link_labels=(*schema.link_labels, odd)))
    guess = written(
        "relations",
        "[Ines Varga|PER] joined [Corvo|ORG] Labs in [Porto|LOC], where [Tom Reed|PER] and "
        "Ana live.\t4 lives_in 3; 1 married_to 4",
    )
    whole = written(
        "relations", "[Ada|PER] of [Acme|ORG] wed [Bo|PER].\t1 works_for 2; 1 married_to 3"
    )
    requests = [
        request_on(
            task,
            guess,
            ("Porto", []),
            ("Ines Varga", "Corvo", ["works_for", None]),
            ("Tom Reed", "Corvo", ["works_for", None]),
            ("Corvo", "Porto", ["part_of", None]),
        ),
        blank(task, whole),
        request_on(task, written("relations", "[Cy|PER] $text <b> [Di|PER]"), ("Cy", "Di", [odd])),
    ]
    with working(task, requests, NEIGHBOURS) as (stream, exported):
        assert stream.context() == NEIGHBOURS
        assert stream.says("How does yellow relate to blue?")
        guessed_link = stream.page.locator(".guesses i:visible").first
        assert guessed_link.get_attribute("data-text") == "Tom Reed → lives_in → Porto"
        stream.press("Alt+.", "3", "q", "d")
        stream.photograph("relations")
        stream.pick("based_in")
        stream.click(2, "Porto")
        assert stream.says("All answered")
        for key, words in (("2", "Corvo Labs"), ("1", "Ana")):
            stream.press("Escape", key)
            stream.mark(guess.text.index(words), guess.text.index(words) + len(words))
        stream.press("t")
        stream.click(3, "Ana")
        stream.pick("lives_in")
        stream.click(3, "Porto")
        stream.photograph("relations-fixes")
        stream.finish()

        assert stream.says("Mark every entity") and not stream.says("All of this is right")
        for key, span in zip("121", whole.spans, strict=True):
            stream.press("Escape", key)
            stream.mark(*span.extent)
        for label, word in (("from", "Ada"), ("works_for", "Acme"), ("married_to", "Bo")):
            stream.pick(label)
            stream.click(0, word)
        stream.finish()

        assert stream.says(odd)
        stream.press("q")
        stream.finish()

        answer, in_full, oddly_named = exported()
    assert links(oddly_named) == [f"Cy {odd} Di"]
    assert markup(answer) == (
        "[Ines Varga|PER] _joined [Corvo Labs|ORG] _in [Porto|LOC] _, _where [_Tom _Reed|~PER] "
        "_and [Ana|PER] _live _."
    )
    assert links(answer) == [
        "Ana lives_in Porto",
        "Corvo Labs based_in Porto",
        "Ines Varga works_for Corvo Labs",
        "Tom Reed - Corvo Labs",
    ]
    assert (markup(in_full), links(in_full)) == (markup(whole), links(whole))
    assert is_complete(task, in_full) and not answer.links_complete


def test_events(working):
    task = make_task(sample_schema("events"))
    key = dict(zip((*task.schema.trigger_labels, *task.schema.labels), "123456789", strict=True))
    guess = written(
        "events",
        "On [Monday|TIME] [Ines Varga|PER] {flew|Travel} from [Porto|LOC] via [Oslo|LOC] to "
        "[Bergen|LOC].\t3 Time 1; 3 Person 2",
    )
    whole = written(
        "events",
        "[Acme|ORG] {hired|Hire} [Ada Lund|PER], who {moved|Travel} to [Oslo|LOC].\t"
        "2 Agent 1; 2 Person 3; 4 Person 3; 4 Destination 5",
    )
    requests = [
        request_on(
            task,
            guess,
            ("flew", []),
            ("flew", "Porto", ["Origin", "Destination", None]),
            ("flew", "Oslo", ["Destination", "Origin", None]),
            ("flew", "Bergen", ["Origin", None]),
        ),
        blank(task, whole),
    ]
    with working(task, requests, NEIGHBOURS) as (stream, exported):
        assert stream.context() == NEIGHBOURS
        stream.press("Alt+.", key["Travel"], "q", "d")
        stream.photograph("events")
        stream.pick("Destination")
        stream.click(2, "Bergen")
        stream.finish()

        for span in whole.spans:
            stream.press("Escape", key[span.label])
            stream.mark(*span.extent)
        events = (
            {"hired": "trigger", "Acme": "Agent", "Ada": "Person"},
            {"moved": "trigger", "Lund": "Person", "Oslo": "Destination"},
        )
        for line, marks in enumerate(events):
            for word, label in marks.items():
                stream.pick(label)
                # A double click must not leave the mark selected, for the next label to change.
                stream.click(line, word, times=1 + line)
        stream.photograph("whole-event")
        stream.finish()

        answer, in_full = exported()
    assert markup(answer) == (
        "_On _Monday _Ines _Varga [flew|Travel] _from [Porto|LOC] _via [_Oslo|~LOC] _to "
        "[Bergen|LOC] _."
    )
    assert links(answer) == ["flew - Oslo", "flew Destination Bergen", "flew Origin Porto"]
    assert (markup(in_full), links(in_full)) == (markup(whole), links(whole))
    assert [span.kind for span in in_full.spans] == [span.kind for span in whole.spans]
    assert is_complete(task, in_full)
