"""The cost model, against actions that are counted by hand."""

import random
from dataclasses import replace

import pytest

from ls_partial_al._demo.sample import sample_schema
from ls_partial_al._effort import PROFILES, Actions, editing, reading, refitted
from ls_partial_al._tasks import make_task
from tests.support import TASK, asking, blank, correcting, sentence, written

EDITOR, STUDIO = PROFILES["editor"], PROFILES["label-studio"]
TREES, RELATIONS = (make_task(sample_schema(name)) for name in ("parse", "relations"))


def actions(task, request, gold, profile=EDITOR):
    return dict(editing(task, profile, request, task.reveal(gold, request)[0]))


def test_from_blank_an_item_takes_the_seconds_that_were_published():
    gold = sentence("[Ada|PER] left")
    assert EDITOR.price(actions(TASK, blank(TASK, gold), gold)) == pytest.approx(4.9, abs=0.05)
    tree = written("parse", "Go/0/root")
    assert EDITOR.price(actions(TREES, blank(TREES, tree), tree)) == pytest.approx(8.1, abs=0.05)


def test_correcting_checks_each_guess_and_mends_each_kind_of_error():
    gold = sentence("[Ada|PER] left [Acme|ORG] for [New York|LOC] in May with [Bo|PER]")
    guess = sentence("[Ada|PER] left [Acme|PER] for [New|LOC] York in [May|PER] with Bo")
    # A type by a click and a key, two mentions by a drag and a key, and a deletion as the type.
    assert actions(TASK, correcting(TASK, guess), gold) == {
        "check_mention": 4,
        "decide_mention": 3,
        "point": 1 + 2 * 2 + 1,
        "key": 4,
    }
    assert actions(TASK, correcting(TASK, gold), gold) == {"check_mention": 4}


def test_a_question_takes_one_key_if_its_answer_is_on_offer_and_other_guesses_take_nothing():
    gold = sentence("[Ada|PER] left [Acme|ORG] for [Oslo|LOC]")
    guess = sentence("[Ada|PER] left [Acme|PER] for [Oslo|LOC]")
    request = asking(TASK, guess, ("Acme", ["PER", "ORG"]), ("Oslo", ["LOC"]))
    expected = {"check_mention": 2, "decide_mention": 1, "key": 2}
    assert actions(TASK, request, gold) == expected
    assert actions(TASK, request, gold, STUDIO) == expected | {"key": 4}


def test_an_arc_that_is_not_on_offer_is_drawn():
    gold = written("parse", "Ada/2/nsubj saw/0/root boats/2/obj")
    offered = asking(TREES, gold, ("boats", [("obl", 2), ("obj", 2)]))
    assert actions(TREES, offered, gold) == {"check_arc": 1, "decide_arc": 1, "key": 1}
    lacking = asking(TREES, gold, ("boats", [("nmod", 1)]))
    drawn = {"check_arc": 1, "decide_arc": 1, "key": 1 + 3, "point": 2}
    assert actions(TREES, lacking, gold) == drawn


def test_a_link_moves_with_its_mention_and_goes_with_it():
    gold = written("relations", "[Ada|PER] joined [Acme Labs|ORG] in May.\t1 works_for 2")
    line = "[Ada|PER] joined [Acme|ORG] Labs in [May|LOC].\t1 works_for 2; 2 based_in 3"
    assert actions(RELATIONS, correcting(RELATIONS, written("relations", line)), gold) == {
        "check_mention": 3,
        "check_link": 1,
        "decide_mention": 1,
        "point": 3,
        "key": 2,
    }


def test_a_later_screen_reads_half_the_sentence_again():
    first = blank(TASK, sentence("one two three four"))
    assert reading(first) == {"screen": 1, "word": 4}
    assert reading(replace(first, page=(2, 2))) == {"screen": 1, "word": 2}


def test_a_refit_finds_a_teams_pace_and_its_dear_action_in_spite_of_breaks():
    rng, screens = random.Random(0), []
    true = {name: 1.5 * seconds for name, seconds in EDITOR.seconds.items()}
    true["decide_mention"] *= 4
    for n in range(300):
        own = Actions(screen=1, word=rng.randint(3, 40), decide_mention=rng.randint(0, 3))
        own["check_mention"] = rng.randint(0, 6)
        seconds = sum(true[name] * count for name, count in own.items()) * rng.uniform(0.8, 1.2)
        screens.append((own, seconds + 1800 * (n % 25 == 0)))
    fitted = refitted(EDITOR, screens).seconds
    for name in ("word", "check_mention", "decide_mention"):
        assert fitted[name] == pytest.approx(true[name], rel=0.25)
    assert refitted(EDITOR, []) == EDITOR
    assert refitted(EDITOR, [(Actions(screen=1), 3.2)]).seconds["word"] == pytest.approx(0.56)
