"""What boxes mean where mentions may nest."""

from dataclasses import replace

import pytest

from ls_partial_al._config.settings import Schema
from ls_partial_al._data.sentence import Link
from ls_partial_al._edits import read_edits
from ls_partial_al._edits.base import OUTSIDE, UNSURE, Box, Edits
from ls_partial_al._edits.spans import shown_boxes
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._tasks import make_task
from tests.nesting import SCHEMA, TASK, at, nested
from tests.support import correcting, links, markup, request_on

GUESS = nested("[[his|PER] old son|PER] saw [Oslo|LOC]")
ASKED = request_on(TASK, GUESS, ("old son", []))
QUESTION, OUTER, INNER, APART = shown_boxes(ASKED)


def drawn(words, label):
    return Box(words + label, at(GUESS, words), label)


def answer(request, *boxes, **more):
    return read_edits(SCHEMA, request, Edits(shown_boxes(request), boxes, **more)).answer


@pytest.mark.parametrize(
    ("boxes", "meant"),
    [
        ([QUESTION, OUTER, INNER], "_his _old _son"),
        ([replace(QUESTION, label="ORG"), OUTER, INNER], "[[his|PER] [old son|ORG]|PER]"),
        ([replace(QUESTION, label=OUTSIDE), OUTER, INNER], "[[his|PER] old son|PER]"),
        ([replace(QUESTION, label=UNSURE), OUTER, INNER], "_his _old _son"),
        ([replace(QUESTION, label="ORG"), INNER], "[his|PER] [old son|ORG]"),
        ([OUTER], "[his old son|PER]"),
        ([OUTER, INNER, drawn("son", "ORG")], "[[his|PER] old [son|ORG]|PER]"),
        ([OUTER, INNER, drawn("his", "ORG")], "[[his|ORG] old son|PER]"),
        ([QUESTION, OUTER, INNER, drawn("old", OUTSIDE)], "[his|PER] old son"),
    ],
    ids=["left", "labelled", "denied", "unsure", "outer gone", "inner gone", "in", "on", "none"],
)
def test_boxes_that_overlap_are_answered_together(boxes, meant):
    said = answer(ASKED, *boxes, APART)
    assert markup(said) == f"{meant} _saw _Oslo"
    assert not any(span.open_inside for span in said.spans or ())


def test_a_mark_replaces_a_guess_that_it_crosses_and_no_other():
    said = answer(ASKED, OUTER, INNER, APART, drawn("son saw Oslo", "ORG"))
    assert markup(said) == "[his|PER] old [son saw [Oslo|LOC]|ORG]"


def test_a_question_that_is_left_open_leaves_the_inside_of_the_answer_around_it_open():
    said = answer(ASKED, QUESTION, replace(OUTER, label="ORG"), INNER, APART)
    assert markup(said) == "[[his|PER] old son|ORG] _saw _Oslo"
    assert [span.open_inside for span in said.spans] == [True, False]


@pytest.mark.parametrize(
    ("all_right", "meant"),
    [(True, "[[his|PER] old son|PER] saw [Oslo|LOC]"), (False, "_his _old _son saw _Oslo")],
)
def test_nested_guesses_on_label_studios_screen_count_once_they_are_confirmed(all_right, meant):
    request, screen = correcting(TASK, GUESS), make_screen(SCHEMA)
    shown = shown_boxes(request)
    result = screen.written(Edits(shown, shown, all_right=all_right), request)
    assert markup(screen.reading(result, request, True).answer) == meant


def test_a_link_goes_with_its_deleted_end_and_stays_with_an_inner_one():
    schema = Schema("relations", ("PER", "LOC"), link_labels=("in", "from"), nested=True)
    guess = replace(GUESS, links=(Link("s1", "s2", "in"), Link("s0", "s2", "from")))
    request = correcting(make_task(schema), guess)
    _, *others = shown = shown_boxes(request, True, True)
    said = read_edits(schema, request, Edits(shown, others, all_right=True)).answer
    assert markup(said) == "[his|PER] old son saw [Oslo|LOC]"
    assert links(said) == ["his from Oslo"]


@pytest.mark.parametrize("flat", [Schema("ner", ("A",)), Schema("relations", ("A",), (), ("b",))])
def test_a_config_is_outdated_once_nested_is_changed(flat):
    screens = make_screen(flat), make_screen(replace(flat, nested=True))
    current = [[one.is_current(other.label_config()) for other in screens] for one in screens]
    assert current == [[True, False], [False, True]]
