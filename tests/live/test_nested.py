"""Nested mentions in a browser, in both front ends."""

import pytest

from tests.nesting import TASK, nested
from tests.support import asking, correcting, markup

pytestmark = pytest.mark.studio
ASKED = nested("[the old house of [his|PER] young son|LOC] fell in [Oslo|LOC]")
GUESSED = nested("we saw [the Oslo office of [Acme|ORG]|ORG] today")
REQUESTS = [asking(TASK, ASKED, ("his young son", ["PER"])), correcting(TASK, GUESSED)]
MEANT = [
    "[the old house of [[his|PER] young son|PER]|LOC] _fell _in _Oslo",
    "we saw [the [Oslo|LOC] office of [Acme|ORG]|ORG] today",
]


def test_label_studio_shows_and_stores_boxes_inside_boxes(working):
    with working(TASK, REQUESTS) as (stream, exported):
        assert stream.says("Label each orange box") and stream.says("inside mentions too")
        stream.photograph("nested-question")
        stream.press("Alt+.", "1")
        assert stream.says("All answered")
        stream.finish()
        stream.press("3")
        stream.mark(*stream.at("Oslo"))
        captions = stream.styles(".sentence .htx-highlight", "content", "::after")
        assert captions == {'"ORG"', '"LOC"'}
        assert "none" not in stream.styles(".sentence .htx-highlight", "display", "::after")
        stream.photograph("nested-correct")
        stream.press("a")
        stream.finish()
        assert list(map(markup, exported())) == MEANT


def test_the_editor_asks_about_the_guesses_in_and_around_an_answer(editing):
    with editing(TASK, REQUESTS) as (editor, exported):
        editor.photograph("editor-nested")
        editor.press("Space")
        assert editor.says("2 questions are open")
        editor.press("Space", "Space")
        editor.send()
        editor.click(editor.tag("ORG"))
        editor.press("ArrowDown", "ArrowRight")
        editor.label("LOC")
        assert sorted(editor.tags()) == ["LOC", "ORG", "ORG?"]
        editor.photograph("editor-nested-correct")
        editor.send()
        editor.wait_until_sent()
        assert list(map(markup, exported())) == MEANT
