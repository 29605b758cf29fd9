"""What choices and arrows mean between mentions, with no front end."""

from dataclasses import replace

import pytest

from ls_partial_al._data.request import Candidate, Request
from ls_partial_al._demo.sample import sample_schema
from ls_partial_al._edits import read_edits
from ls_partial_al._edits.base import NO_LINK, UNSURE, Arrow, Box, Edits, End
from ls_partial_al._edits.spans import shown_boxes
from ls_partial_al._tasks import make_task
from ls_partial_al._tasks.base import is_complete
from tests.support import blank, guessed, links, markup, request_on, written

SCHEMA = sample_schema("relations")
TASK = make_task(SCHEMA)
GOLD = written("relations", "[Ada|PER] left [Acme|ORG] Labs in [Oslo|LOC]\t2 based_in 3")
ASKED = request_on(TASK, GOLD, ("Ada", "Acme", ["works_for", None]))
ADA, ACME, OSLO = shown_boxes(ASKED, has_links=True)
WORKS_FOR = {0: Candidate("works_for")}


def arrow(start, label, end, words=GOLD.words):
    first, last = words.index(start), words.index(end)
    return Arrow([range(first, first + 1)], [End(range(last, last + 1), label)])


def reading(request=ASKED, schema=SCHEMA, **edits):
    shown = shown_boxes(request, has_links=True)
    return read_edits(schema, request, Edits(shown, **{"boxes": shown} | edits))


def test_an_untouched_or_unsure_row_says_nothing():
    assert reading().answer == GOLD.unlabelled()
    assert reading(choices={0: Candidate(UNSURE)}).answer == GOLD.unlabelled()


def test_a_link_confirms_its_ends_and_no_link_does_not():
    linked, denied = reading(choices=WORKS_FOR).answer, reading(choices={0: Candidate(None)}).answer
    assert links(linked) == ["Ada works_for Acme"] and links(denied) == ["Ada - Acme"]
    assert markup(linked) == "[Ada|PER] _left [Acme|ORG] _Labs _in _Oslo"
    assert markup(denied) == "[_Ada|~PER] _left [_Acme|~ORG] _Labs _in _Oslo"


def test_a_link_follows_a_corrected_mention():
    longer = replace(ACME, extent=GOLD.extent_of(range(2, 4)), label="ORG")
    answer = reading(boxes=[ADA, longer, OSLO], choices=WORKS_FOR).answer
    assert links(answer) == ["Ada works_for Acme Labs"]


def test_all_right_vouches_for_the_guessed_links_but_for_a_rejected_one():
    answer = reading(choices=WORKS_FOR, all_right=True).answer
    assert links(answer) == ["Acme based_in Oslo", "Ada works_for Acme"]
    assert is_complete(TASK, answer)
    rejected = reading(choices=WORKS_FOR, arrows=[arrow("Acme", NO_LINK, "Oslo")], all_right=True)
    assert links(rejected.answer) == ["Ada works_for Acme"]


def test_all_right_counts_for_nothing_in_a_sentence_that_is_back():
    assert reading(replace(ASKED, purpose="again"), all_right=True).answer == GOLD.unlabelled()


def test_links_to_correct_count_only_once_they_are_confirmed():
    request = Request(guessed(GOLD), "random", SCHEMA.all_labels, "correct")
    labelled = [replace(box, label=box.label[1:]) for box in shown_boxes(request)]
    answer = reading(request, boxes=labelled).answer
    assert "Acme based_in Oslo" not in links(answer) and "Acme - Oslo" not in links(answer)
    confirmed = reading(request, all_right=True).answer
    assert links(confirmed) == links(GOLD) and is_complete(TASK, confirmed)


def test_an_argument_may_be_drawn_towards_its_trigger():
    schema, gold = sample_schema("events"), written("events", "[Ada|PER] {flew|Travel}\t2 Person 1")
    boxes = [Box("a", gold.tokens[0], "PER"), Box("b", gold.tokens[1], "trigger:Travel")]
    arrows = [arrow("Ada", "Person", "flew", gold.words)]
    answer = reading(blank(make_task(schema), gold), schema, boxes=boxes, arrows=arrows).answer
    assert links(answer) == ["flew Person Ada"] and answer.links_complete


@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        ({"arrows": [arrow("Ada", "works_for", "left")]}, "it is in no entity"),
        ({"arrows": [arrow("Ada", "lives_in", "Acme")]}, "lives_in cannot run from “Ada”"),
        ({"arrows": [arrow("Ada", NO_LINK, "Acme")], "choices": WORKS_FOR}, "more than one answer"),
        ({"choices": {0: Candidate("part_of")}}, "not on offer"),
    ],
)
def test_a_pair_without_one_clear_answer_stays_unknown_and_is_asked_again(edits, reason):
    found = reading(**edits)
    assert not links(found.answer) and reason in found.again.reason
    assert [question.extents for question in found.again.questions] == [(ADA.extent, ACME.extent)]
