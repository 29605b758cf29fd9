"""What boxes mean, with no front end."""

from dataclasses import replace

import pytest

from ls_partial_al._data.request import Request
from ls_partial_al._edits import read_edits
from ls_partial_al._edits.base import OUTSIDE, UNSURE, Box, Edits
from ls_partial_al._edits.spans import shown_boxes
from tests.support import SCHEMA, TASK, blank, guessed, markup, request_on, sentence

GOLD = sentence("[Sir Ada|PER] joined [Acme Labs|ORG] today")
ASKED = request_on(TASK, GOLD, ("Sir Ada", []))
TO_CORRECT = Request(guessed(GOLD), "random", SCHEMA.labels, "correct")
QUESTION, GUESS = shown_boxes(ASKED)


def at(words):
    return GOLD.text.index(words), GOLD.text.index(words) + len(words)


def drawn(words, label):
    return Box(words + label, at(words), label)


def reading(request, *boxes, **more):
    return read_edits(SCHEMA, request, Edits(shown_boxes(request), boxes, **more))


def test_questions_are_shown_first_and_guesses_marked():
    assert (QUESTION.extent, QUESTION.label) == (at("Sir Ada"), "?")
    assert (GUESS.extent, GUESS.label) == (at("Acme Labs"), "~ORG")


@pytest.mark.parametrize(
    ("boxes", "meant"),
    [
        ([QUESTION, GUESS], "_Sir _Ada _joined _Acme _Labs _today"),
        ([replace(QUESTION, label="PER"), GUESS], "[Sir Ada|PER] _joined _Acme _Labs _today"),
        ([replace(QUESTION, label=OUTSIDE), GUESS], "Sir Ada _joined _Acme _Labs _today"),
        ([replace(QUESTION, label=UNSURE), GUESS], "_Sir _Ada _joined _Acme _Labs _today"),
        ([QUESTION], "_Sir _Ada _joined Acme Labs _today"),
        ([QUESTION, replace(GUESS, label="LOC")], "_Sir _Ada _joined [Acme Labs|LOC] _today"),
        ([QUESTION, replace(GUESS, extent=at("Acme"))], "_Sir _Ada _joined [Acme|ORG] Labs _today"),
        ([QUESTION, GUESS, drawn("Ada", "PER")], "Sir [Ada|PER] _joined _Acme _Labs _today"),
        ([QUESTION, GUESS, drawn("day", "EVENT")], "_Sir _Ada _joined _Acme _Labs _to [day|EVENT]"),
    ],
    ids=["kept", "labelled", "denied", "unsure", "deleted", "relabelled", "moved", "over", "split"],
)
def test_an_edit_speaks_only_of_its_own_text(boxes, meant):
    found = reading(ASKED, *boxes)
    assert (markup(found.answer), found.again) == (meant, None)


def test_all_right_vouches_for_guesses_and_the_rest_but_answers_no_question():
    answer = reading(ASKED, QUESTION, GUESS, all_right=True).answer
    assert markup(answer) == "_Sir _Ada joined [Acme Labs|ORG] today"


def test_in_a_blank_sentence_what_is_unmarked_is_no_entity():
    answer = reading(blank(TASK, GOLD), drawn("Ada", "PER"), drawn("Labs", UNSURE)).answer
    assert markup(answer) == "Sir [Ada|PER] joined Acme _Labs today"


def test_a_guess_to_correct_counts_only_once_it_is_confirmed():
    boxes = shown_boxes(TO_CORRECT)
    assert markup(reading(TO_CORRECT, *boxes).answer) == "_Sir _Ada joined _Acme _Labs today"
    assert reading(TO_CORRECT, *boxes, all_right=True).answer == GOLD


def test_two_labels_on_one_text_are_asked_again():
    found = reading(ASKED, QUESTION, GUESS, drawn("today", "LOC"), drawn("today", "EVENT"))
    assert found.again.reason == "“today” was marked with more than one label."
    assert [question.extents for question in found.again.questions] == [(at("today"),)]


def test_beside_an_unplaced_box_nothing_is_deleted_or_vouched_for():
    found = reading(ASKED, replace(QUESTION, label="PER"), all_right=True, has_unplaced_box=True)
    assert markup(found.answer) == "[Sir Ada|PER] _joined _Acme _Labs _today"
    assert "no place in the sentence" in found.again.reason


@pytest.mark.parametrize("has_unplaced_box", [False, True])
def test_another_systems_box_is_no_answer(has_unplaced_box):
    theirs = replace(drawn("today", "EVENT"), is_foreign=True)
    found = reading(ASKED, QUESTION, GUESS, theirs, has_unplaced_box=has_unplaced_box)
    assert found.answer.spans is None


def test_a_box_that_allows_nesting_stands_around_another_label():
    outer, inner = replace(GUESS, label="ORG", allows_nesting=True), drawn("Acme", "PER")
    answer = reading(ASKED, QUESTION, outer, inner).answer
    assert markup(answer) == "_Sir _Ada _joined [[Acme|PER] Labs|ORG] _today"
