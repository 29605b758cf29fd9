"""What choices and arrows mean in a tree, with no front end."""

from dataclasses import replace

import pytest

from ls_partial_al._data.request import Candidate, Request
from ls_partial_al._demo.sample import sample_schema
from ls_partial_al._edits import read_edits
from ls_partial_al._edits.base import UNSURE, Arrow, Edits, End, Unread
from ls_partial_al._tasks import make_task
from tests.support import arcs, blank, guessed, request_on, written

SCHEMA = sample_schema("parse")
TASK = make_task(SCHEMA)
GOLD = written("parse", "Birds/2/nsubj sing/0/root songs/2/obj")
ASKED = request_on(TASK, GOLD, ("songs", [("obj", 2), ("nmod", 1)]))


def arc(word, head, relation):
    return Arrow([range(word, word + 1)], [End(range(head, head + 1), relation)])


def reading(request=ASKED, **edits):
    return read_edits(SCHEMA, request, Edits(**edits))


def test_only_what_was_chosen_or_drawn_is_an_answer():
    assert reading().answer == GOLD.unlabelled()
    answer = reading(choices={0: Candidate("nmod", 1)}, arrows=[arc(2, 0, "root")]).answer
    assert arcs(answer) == ["sing/0/root", "songs/1/nmod"]


def test_an_arrow_in_a_row_overrules_its_choice():
    in_row = Arrow([], [End(range(2, 3), "obl")], row=0)
    assert arcs(reading(choices={0: Candidate("obj", 2)}, arrows=[in_row]).answer) == [
        "songs/2/obl"
    ]


def test_all_right_vouches_for_the_guesses_but_not_for_an_unsure_word():
    answer = reading(arrows=[arc(1, 2, UNSURE)], all_right=True).answer
    assert arcs(answer) == ["sing/0/root"]


def test_all_right_counts_for_nothing_on_one_of_several_screens():
    assert not arcs(reading(replace(ASKED, page=(1, 2)), all_right=True).answer)


def test_a_blank_tree_is_its_arrows():
    arrows = [arc(1, 2, "nsubj"), arc(2, 0, "root"), arc(3, 2, "obj")]
    assert arcs(reading(blank(TASK, GOLD), arrows=arrows).answer) == arcs(GOLD)


def test_a_tree_to_correct_counts_only_once_it_is_confirmed():
    request, fix = Request(guessed(GOLD), "random", SCHEMA.labels, "correct"), [arc(3, 2, "obl")]
    assert arcs(reading(request, arrows=fix).answer) == ["songs/2/obl"]
    confirmed = reading(request, arrows=fix, all_right=True).answer
    assert arcs(confirmed) == ["Birds/2/nsubj", "sing/0/root", "songs/2/obl"]


@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        ({"arrows": [arc(3, 3, "obj")]}, "its own head"),
        ({"arrows": [arc(3, 1, "obj"), arc(3, 2, "obj")]}, "more than one head"),
        ({"arrows": [Arrow([range(3, 4)], [])]}, "given no head"),
        ({"choices": {0: Candidate("obl", 1)}}, "none of its candidates"),
    ],
)
def test_a_word_without_one_clear_arc_stays_unknown_and_is_asked_again(edits, reason):
    found = reading(**edits)
    assert not arcs(found.answer) and reason in found.again.reason
    assert [question.extents for question in found.again.questions] == [(GOLD.tokens[2],)]


def test_an_unread_mark_keeps_all_right_from_counting():
    found = reading(all_right=True, unread=[Unread("What was that?")])
    assert not arcs(found.answer) and found.again.reason == "What was that?"
