"""Each task in each mode in the editor, by keyboard alone and by mouse alone."""

import pytest

from ls_partial_al._demo.sample import sample_schema
from ls_partial_al._tasks import make_task
from ls_partial_al._tasks.base import is_complete
from tests.support import arcs, asking, blank, correcting, links, markup, sentence, written

pytestmark = pytest.mark.studio
LEFT, RIGHT, UP = "ArrowLeft", "ArrowRight", "ArrowUp"


def both_ways(task, make, line):
    """Each request twice: about Ada for the keyboard, and about Eva for the mouse."""
    name = task.schema.task
    lines = line, line.replace("Ada", "Eva")
    return [make(sentence(x) if name == "ner" else written(name, x)) for x in lines]


def in_pairs(exported, shown):
    """What is stored of each request, which must be the same by keyboard and by mouse."""
    said = [repr(shown(each)).replace("Eva", "Ada") for each in exported]
    assert said[::2] == said[1::2]
    return [shown(each) for each in exported[::2]]


def test_entities(editing):
    task = make_task(sample_schema("ner"))
    requests = [
        *both_ways(
            task,
            lambda s: asking(
                task, s, ("Acme", ["PER"]), ("New", ["LOC"]), ("May", [None]), ("Bo", ["ORG"])
            ),
            "[Ada|PER] left [Acme|PER] for [New|LOC] York in May with [Bo|ORG]",
        ),
        *both_ways(task, lambda s: correcting(task, s), "[Ada|PER] saw [the|ORG] [Oslo|PER] Opera"),
        *both_ways(task, lambda s: blank(task, s), "Ada joined Bank of Oslo as Ada wished"),
    ]
    with editing(task, requests, neighbours=["It rained.", "It stopped."]) as (editor, exported):
        assert editor.says("It rained.") and editor.says("4 questions are open")
        assert editor.tags() == ["PER", "PER?", "LOC?", "none?", "ORG?"]
        editor.press("2", f"Shift+{RIGHT}", "Tab", "Space", "?")
        assert editor.tags() == ["PER", "ORG", "LOC", "none", "can't tell"]
        editor.send()
        editor.choose("ORG")
        editor.drag(editor.middle_of(".handle", nth=1), editor.word("York"))
        editor.click(editor.word("May"))
        editor.choose("none")
        editor.choose("can't tell")
        editor.send("send")

        editor.press(RIGHT, RIGHT, RIGHT, "0", RIGHT, f"Shift+{RIGHT}")
        editor.label("o")
        editor.send()
        editor.click(editor.word("the"))
        editor.choose("none")
        editor.drag(editor.word("Oslo"), editor.word("Opera"))
        editor.choose("ORG")
        editor.send("send")

        editor.press("1")
        assert editor.tags() == ["PER", "PER?"], "the label is proposed for the repeat"
        editor.press("Space", LEFT, LEFT, f"Shift+{LEFT}", f"Shift+{LEFT}", "2")
        editor.press("ArrowDown", RIGHT, RIGHT, "3")
        editor.send()
        editor.choose("PER")
        editor.choose("PER")
        editor.drag(editor.word("Bank"), editor.word("Oslo"))
        editor.choose("ORG")
        x, y = editor.word("Oslo")
        editor.drag((x - 10, y), (x + 10, y))
        editor.choose("LOC")
        editor.send("send")
        editor.wait_until_sent()
        assert editor.says("6 today")
        assert in_pairs(exported(), markup) == [
            "_Ada _left [Acme|ORG] _for [New York|LOC] _in May _with _Bo",
            "[Ada|PER] saw the [Oslo Opera|ORG]",
            "[Ada|PER] joined [Bank of [Oslo|LOC]|ORG] as [Ada|PER] wished",
        ]


def test_trees(editing):
    task = make_task(sample_schema("parse"))
    questions = [
        ("saw", [("root", 0)]),
        ("boats", [("obl", 2), ("obj", 2)]),
        ("fog", [("nmod", 3), ("obj", 2)]),
        ("today", [("advmod", 5)]),
    ]
    requests = [
        *both_ways(
            task,
            lambda s: asking(task, s, *questions),
            "Ada/2/nsubj saw/0/root boats/2/obl in/5/case fog/3/nmod today/5/advmod",
        ),
        *both_ways(task, lambda s: correcting(task, s), "Ada/2/obj is/0/root tired/2/xcomp"),
        *both_ways(task, lambda s: blank(task, s), "Ada/2/nsubj sings/0/root well/2/advmod"),
    ]
    with editing(task, requests) as (editor, exported):
        editor.press("Space", "2", f"Shift+{LEFT}")
        editor.label("obl")
        editor.press("?")
        editor.send()
        editor.choose("root")
        editor.choose("obj of “\u2068saw\u2069” (2)")
        editor.drag(editor.word("fog"), editor.word("saw"))
        editor.choose("obl")
        editor.choose("can't tell")
        editor.send("send")

        editor.press(LEFT, "0")
        assert editor.tags() == ["obj", "?", "root"], "the guessed root gives way"
        editor.press("3")
        editor.label("cop")
        editor.press(LEFT, UP, "3")
        editor.label("ns")
        editor.send()
        editor.click(editor.word("tired"))
        editor.choose("it is the root")
        editor.drag(editor.word("is"), editor.word("tired"))
        editor.choose("cop")
        editor.drag(editor.word("Eva"), editor.word("tired"))
        editor.choose("nsubj")
        editor.send("send")

        editor.press("2")
        editor.label("ns")
        editor.press("1")
        editor.label("obj")
        assert editor.says("The heads run in a circle")
        editor.page.wait_for_timeout(400)
        editor.press("Enter")
        assert editor.says("The heads run in a circle"), "it is not sent"
        editor.press("-", "Escape", "0", f"Shift+{LEFT}")
        editor.label("advm")
        editor.send()
        editor.drag(editor.word("Eva"), editor.word("sings"))
        editor.choose("nsubj")
        editor.choose("it is the root")
        editor.drag(editor.word("well"), editor.word("sings"))
        editor.choose("advmod")
        editor.send("send")
        editor.wait_until_sent()
        assert in_pairs(exported(), arcs) == [
            ["saw/0/root", "boats/2/obj", "fog/2/obl"],
            ["Ada/3/nsubj", "is/3/cop", "tired/0/root"],
            ["Ada/2/nsubj", "sings/0/root", "well/2/advmod"],
        ]


def test_relations(editing):
    task = make_task(sample_schema("relations"))
    requests = [
        *both_ways(
            task,
            lambda s: asking(task, s, ("Bo", "Acme", ["works_for", None])),
            "[Bo|PER] joined [Acme|ORG] in Oslo before Ada\t1 works_for 2",
        ),
        *both_ways(
            task,
            lambda s: correcting(task, s),
            "[Ada|PER] left [Rome|LOC] for [Oslo|LOC] with [Bo|PER]\t1 lives_in 2; 1 married_to 4",
        ),
        *both_ways(task, lambda s: blank(task, s), "[Acme|ORG] hired [Ada|PER]\t2 works_for 1"),
    ]
    with editing(task, requests) as (editor, exported):
        editor.press("Space", "ArrowDown", RIGHT, RIGHT, RIGHT, RIGHT, "3")
        assert editor.says("2 questions are open"), "the new mention brings its links"
        editor.press("3", "0") if editor.says("Acme\u2069” to") else editor.press("0", "3")
        editor.send()
        editor.choose("works_for")
        editor.click(editor.word("Oslo"))
        editor.choose("LOC")
        for caption in (
            ("based_in", "no link") if editor.says("Acme\u2069” to") else ("no link", "based_in")
        ):
            editor.choose(caption)
        editor.send("send")

        editor.press(RIGHT, UP, f"Shift+{RIGHT}", "Space")
        editor.send()
        editor.click(editor.tag("lives_in"))
        editor.choose("no link")
        editor.drag(editor.word("Eva"), editor.word("Oslo"))
        editor.choose("lives_in")
        editor.send("send")

        editor.press("2", RIGHT, RIGHT, "1", UP)
        editor.label("w")
        editor.send()
        editor.choose("ORG")
        editor.click(editor.word("Eva"))
        editor.choose("PER")
        editor.drag(editor.tag("ORG"), editor.tag("PER"))
        editor.choose("works_for")
        editor.send("send")
        editor.wait_until_sent()
        stored = exported()
    assert in_pairs(stored, lambda s: (markup(s), [x.replace("Eva", "Ada") for x in links(s)])) == [
        (
            "[Bo|PER] _joined [Acme|ORG] _in [Oslo|LOC] _before _Ada",
            ["Acme based_in Oslo", "Bo - Oslo", "Bo works_for Acme"],
        ),
        (
            "[Ada|PER] left [Rome|LOC] for [Oslo|LOC] with [Bo|PER]",
            ["Ada lives_in Oslo", "Ada married_to Bo"],
        ),
        ("[Acme|ORG] hired [Ada|PER]", ["Ada works_for Acme"]),
    ]
    assert [is_complete(task, each) for each in stored[::2]] == [False, True, True]


def test_events(editing):
    task = make_task(sample_schema("events"))
    requests = [
        *both_ways(
            task,
            lambda s: asking(
                task,
                s,
                ("flew", "Rome", ["Destination", "Origin", None]),
                ("flew", "May", [None, "Time"]),
            ),
            "[Ada|PER] {flew|Travel} from [Rome|LOC] in [May|TIME]\t2 Person 1; 2 Destination 3",
        ),
        *both_ways(
            task,
            lambda s: correcting(task, s),
            "[Acme|ORG] {hired|Buy} [Ada|PER]\t2 Agent 1",
        ),
        *both_ways(task, lambda s: blank(task, s), "[Ada|PER] {met|Meet} friends\t2 Person 1"),
    ]
    with editing(task, requests) as (editor, exported):
        editor.label("or")
        editor.press("Space")
        editor.send()
        editor.choose("Origin")
        editor.choose("no link")
        editor.send("send")

        editor.press(RIGHT, RIGHT)
        editor.label("hi")
        editor.press("Space", "1")
        editor.send()
        editor.click(editor.word("hired"))
        editor.choose("⚡Hire")
        editor.choose("Agent")
        editor.choose("Person")
        editor.send("send")

        editor.label("pe")
        editor.press(RIGHT)
        editor.label("me")
        editor.press(UP, "1")
        editor.send()
        editor.choose("PER")
        editor.click(editor.word("met"))
        editor.choose("⚡Meet")
        editor.drag(editor.word("Eva"), editor.word("met"))
        editor.choose("Person")
        editor.send("send")
        editor.wait_until_sent()
        assert in_pairs(
            exported(), lambda s: (markup(s), [x.replace("Eva", "Ada") for x in links(s)])
        ) == [
            (
                "_Ada [flew|Travel] _from [Rome|LOC] _in [_May|~TIME]",
                ["flew - May", "flew Origin Rome"],
            ),
            ("[Acme|ORG] [hired|Hire] [Ada|PER]", ["hired Agent Acme", "hired Person Ada"]),
            ("[Ada|PER] [met|Meet] friends", ["met Person Ada"]),
        ]
