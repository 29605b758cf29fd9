"""Slips that people make, in a real browser: what is exported is what the screen showed."""

from dataclasses import replace

import pytest

from ls_partial_al._demo.sample import sample_schema
from ls_partial_al._tasks import make_task
from tests.support import TASK, arcs, blank, links, markup, request_on, sentence, written

pytestmark = pytest.mark.studio
PARSE, RELATIONS, EVENTS = (make_task(sample_schema(x)) for x in ("parse", "relations", "events"))
PER, ORG, LOC, EVENT = "1234"


def boxes(line, *asked):
    return request_on(TASK, sentence(line), *((words, []) for words in asked))


def select_next_box(stream):
    """As the banner says."""
    if stream.says("click the next one"):
        stream.page.locator('[data-label$=":?"]:not(:has(.htx-highlight))').first.click()
    else:
        assert stream.says("selects the next")
        stream.press("Alt+.")


def repair_next_box(stream, key, words):
    """As the banner says, for a box that ends too soon or too late."""
    if stream.says("label the box, then drag one of its round handles"):
        select_next_box(stream)
        stream.press(key)
        stream.drag_handle("right", stream.at(words)[1])
    else:
        assert stream.says("press the label's key, then mark the right text over the box")
        stream.press(key)
        stream.mark(*stream.at(words))


def comes_back(stream, exported):
    """Syncs, and shows the task that is next."""
    exported()
    stream.reload()
    return stream.says("Asked again.")


def test_to_repair_a_box_leaves_the_answer_before_it(working):
    request = boxes("[Ada|PER] joined [Acme|ORG] Labs", "Ada", "Acme")
    with working(TASK, [request]) as (stream, exported):
        select_next_box(stream)
        stream.press(PER)
        repair_next_box(stream, ORG, "Acme Labs")
        stream.finish()
        assert markup(*exported()) == "[Ada|PER] _joined [Acme Labs|ORG]"


def test_a_drag_from_the_edge_of_a_selected_box_marks_text(working):
    request = boxes("The [Karoo Stargazers|ORG]' Gathering began", "Karoo Stargazers")
    with working(TASK, [request]) as (stream, exported):
        stream.press("Alt+.", EVENT)
        stream.mark(*stream.at("Karoo Stargazers' Gathering"))
        stream.finish()
        assert markup(*exported()) == "_The [Karoo Stargazers ' Gathering|EVENT] _began"


def test_after_a_repair_the_banner_leads_to_the_next_open_box(working):
    first = boxes("[Ada Lund said|PER] so in [Oslo|LOC]", "Ada Lund said", "Oslo")
    second = boxes("[Sir Bo|PER] left [Rome|LOC]", "Sir Bo", "Rome")
    with working(TASK, [first, second]) as (stream, exported):
        repair_next_box(stream, PER, "Ada Lund")
        stream.press("Alt+.", LOC)
        stream.finish()

        stream.press(PER)
        stream.mark(*stream.at("Bo"))
        assert not stream.says("All answered")
        select_next_box(stream)
        stream.press(LOC)
        is_done = stream.says("All answered")
        stream.finish()
        assert list(map(markup, exported())) == [
            "[Ada Lund|PER] said _so _in [Oslo|LOC]",
            "Sir [Bo|PER] _left [Rome|LOC]",
        ]
        assert is_done


def test_a_corrected_relation_stands_when_the_next_word_is_given(working):
    gold = written("parse", "Birds/2/nsubj sing/0/root loudly/2/advmod")
    with working(PARSE, [blank(PARSE, gold)]) as (stream, exported):
        stream.pick("obj")
        stream.click(0, "sing")
        stream.click_relation(0)
        stream.pick("nsubj")
        if stream.says("Press Esc to go on"):
            assert not stream.page.locator(".step b.from:visible").count()
            stream.press("Escape")
        stream.pick("root")
        stream.click(1, "ROOT")
        stream.pick("obl")
        stream.click(2, "sing")
        stream.pick("advmod")
        stream.click_relation(2)
        stream.finish()
        assert arcs(*exported()) == arcs(gold)


def test_a_whole_tree_is_not_called_done_while_it_is_none(working):
    gold = written("parse", "Birds/2/nsubj sing/0/root")
    with working(PARSE, [blank(PARSE, gold)]) as (stream, exported):

        def yellow():
            return stream.page.locator(".step b.from:visible").all_inner_texts()

        stream.pick("nsubj")
        stream.click(0, "Birds")
        assert yellow() == ["Birds"], "the yellow word is no head of itself"
        stream.press("t")
        stream.click(0, "sing")
        assert yellow() == ["Birds"]
        stream.pick("nsubj")
        stream.click(0, "sing")
        stream.pick("acl")
        stream.click(1, "Birds")
        assert stream.says("No word has ROOT as its head") and not stream.says("Every word has")
        for word in (1, 0):
            stream.click_relation(word)
            stream.press("Backspace")
        for word in (0, 1):
            stream.pick("root")
            stream.click(word, "ROOT")
        assert stream.says("Two words have ROOT as their head")
        stream.finish()
        assert comes_back(stream, exported) and stream.says("A tree has one root")


def give_tree(stream, tree):
    for word, (head, relation) in enumerate(zip(tree.heads, tree.deprels, strict=True)):
        stream.pick(relation)
        stream.click(word, ["ROOT", *tree.words][head])


def test_a_change_to_the_first_annotation_does_not_bring_a_mended_cycle_back(working):
    cycle = written("parse", "Birds/2/nsubj sing/1/acl songs/2/obj")
    with working(PARSE, [blank(PARSE, cycle)]) as (stream, exported):
        give_tree(stream, cycle)
        first = stream.task
        stream.finish()
        assert comes_back(stream, exported)
        stream.press("q")
        stream.pick("root")
        stream.click(1, "ROOT")
        stream.finish()
        exported()

        stream.reopen(first)
        stream.click_relation(2)
        stream.press("Backspace")
        stream.pick("obl")
        stream.click(2, "sing")
        stream.update()
        assert arcs(*exported()) == ["Birds/2/nsubj", "sing/0/root", "songs/2/obl"]


def test_one_of_two_roots_can_be_left_unknown(working):
    two = written("parse", "Stop/0/root go/0/root now/2/advmod")
    with working(PARSE, [blank(PARSE, two)]) as (stream, exported):
        give_tree(stream, two)
        stream.finish()
        assert comes_back(stream, exported)
        stream.press("r", "a")
        stream.finish()
        assert arcs(*exported()) == ["go/0/root", "now/2/advmod"]
        assert not stream.campaign.open_requests()


def test_a_head_of_no_word_costs_no_other_answer(working):
    guess = written("parse", "Birds/2/nsubj sing/0/root songs/1/nmod")
    request = request_on(PARSE, guess, ("Birds", [("nsubj", 2)]))
    with working(PARSE, [request]) as (stream, exported):
        stream.press("q")
        stream.pick("obj")
        stream.click(1, "sing")
        assert not stream.says("All answered") and stream.says("A red line below")
        stream.finish()
        assert arcs(*exported()) == ["Birds/2/nsubj"]

        assert comes_back(stream, exported) and stream.says("but not of which word")
        stream.press("t")
        stream.click(0, "songs")
        stream.pick("obj")
        stream.click(0, "sing")
        stream.finish()
        assert arcs(*exported()) == ["Birds/2/nsubj", "songs/2/obj"]


def staff(links=""):
    return written("relations", f"[Ada|PER] and [Bo|PER] left [Acme|ORG] for [Oslo|LOC]{links}")


ADA_AT_ACME = "Ada", "Acme", ["works_for", None]


def test_a_links_end_without_its_start_costs_no_other_answer(working):
    with working(RELATIONS, [request_on(RELATIONS, staff(), ADA_AT_ACME)]) as (stream, exported):
        stream.press("q")
        stream.pick("lives_in")
        stream.click(1, "Oslo")
        assert not stream.says("All answered")
        stream.finish()
        assert links(*exported()) == ["Ada works_for Acme"]

        assert comes_back(stream, exported) and stream.says("its line had no start")
        stream.press("e", "a", "c")
        stream.finish()
        assert "Bo lives_in Oslo" in links(*exported())


def test_two_rows_can_have_the_same_answer(working):
    request = request_on(RELATIONS, staff(), ADA_AT_ACME, ("Bo", "Acme", ["works_for", None]))
    with working(RELATIONS, [request]) as (stream, exported):
        stream.press("q", "a")
        assert stream.says("All answered")
        stream.finish()
        assert links(*exported()) == ["Ada works_for Acme", "Bo works_for Acme"]


def test_a_guessed_link_can_be_rejected_from_its_other_end(working):
    request = request_on(RELATIONS, staff("\t3 based_in 4; 1 married_to 2"), ADA_AT_ACME)
    with working(RELATIONS, [request]) as (stream, exported):
        stream.press("q", "t")
        stream.click(1, "Oslo")
        stream.pick("no link")
        stream.click(1, "Acme")
        stream.press("y")
        stream.finish()
        assert links(*exported()) == ["Ada married_to Bo", "Ada works_for Acme"]


def mark_mentions(stream, task, gold):
    key = dict(zip((*task.schema.trigger_labels, *task.schema.labels), "123456789", strict=False))
    for span in gold.spans:
        stream.press(key[span.label])
        stream.mark(*span.extent)


def click_in_line(stream, *marks):
    for label, word in marks:
        stream.pick(label)
        stream.click(0, word)


def test_an_argument_in_a_line_with_two_triggers_is_asked_again(working):
    gold = written("events", "[Ada|PER] {flew|Travel} and {met|Meet} them")
    with working(EVENTS, [blank(EVENTS, gold)]) as (stream, exported):
        mark_mentions(stream, EVENTS, gold)
        click_in_line(stream, ("trigger", "flew"), ("trigger", "met"), ("Person", "Ada"))
        is_warned = stream.says("One start a line")
        stream.finish()
        assert links(*exported()) == [] and is_warned

        assert comes_back(stream, exported) and stream.says("its line had several starts")
        stream.press("q", "d")
        stream.finish()
        (answer,) = exported()
        assert links(answer) == ["flew Person Ada"] and answer.links_complete


def test_a_second_role_on_a_word_replaces_the_first(working):
    gold = written("events", "They {flew|Travel} to [Oslo|LOC]")
    with working(EVENTS, [blank(EVENTS, gold)]) as (stream, exported):
        mark_mentions(stream, EVENTS, gold)
        click_in_line(stream, ("trigger", "flew"), ("Origin", "Oslo"), ("Destination", "Oslo"))
        stream.finish()
        assert links(*exported()) == ["flew Destination Oslo"]


@pytest.mark.parametrize(
    ("start", "end", "reason"),
    [
        ("Ada", "joined", "“joined” was marked as works_for, but it is in no entity"),
        ("Acme", "Ada", "works_for cannot run from “Acme” (ORG) to “Ada” (PER)"),
    ],
    ids=["one word off", "against the schema"],
)
def test_a_link_that_cannot_be_is_asked_again_with_the_reason(working, start, end, reason):
    gold = written("relations", "[Ada|PER] joined [Acme|ORG]\t1 works_for 2")
    with working(RELATIONS, [blank(RELATIONS, gold)]) as (stream, exported):
        mark_mentions(stream, RELATIONS, gold)
        click_in_line(stream, ("from", start), ("works_for", end))
        stream.finish()
        (answer,) = exported()
        assert (markup(answer), links(answer)) == (markup(gold), [])
        assert answer.links is None, "the true pair does not count as unlinked"

        assert comes_back(stream, exported) and stream.says(reason)
        stream.press("q")
        stream.finish()
        (answer,) = exported()
        assert links(answer) == links(gold) and answer.links_complete


def test_a_choice_fades_only_if_it_no_longer_counts(working):
    with working(RELATIONS, [request_on(RELATIONS, staff(), ADA_AT_ACME)]) as (stream, exported):
        stream.press("q")
        stream.pick("lives_in")
        stream.click(0, "Oslo")
        is_faded = stream.styles(".answers-0", "opacity") != {"1"}
        stream.finish()
        assert ("Ada works_for Acme" in links(*exported())) != is_faded


def test_a_sentence_that_is_asked_again_comes_before_the_rest_of_the_queue(working, api):
    cycle = written("parse", "Birds/2/nsubj sing/1/acl")
    others = [blank(PARSE, written("parse", f"Go/0/root {n}/1/obj")) for n in range(48)]
    with working(PARSE, [blank(PARSE, cycle), *others]) as (stream, exported):
        give_tree(stream, cycle)
        stream.finish()
        assert stream.text == "Go 0"
        exported()
        # "Label All Tasks" draws from another queue than the address that the stream was opened by.
        assert api.get(f"projects/{stream.project}/next/").json()["data"]["text"] == "Go 0"
        stream.finish("Control+Space")
        assert stream.says("The heads run in a circle")
        stream.finish("Control+Space")
        assert stream.text == "Go 1"


def test_a_review_gives_its_reason_and_shows_answers_as_answers(working):
    said = sentence("[Ada|PER] left [Oslo|ORG]")
    request = boxes("[Ada|PER] left [Oslo|ORG]", "Oslo")
    shown = TASK.prefills(said, request.questions)
    review = replace(request, sentence=shown, purpose="review", reason="<b>$text</b> is disputed.")
    with working(TASK, [review]) as (stream, _):
        assert stream.says("Asked again. <b>$text</b> is disputed.")
        assert stream.page.locator('[data-label$=":PER"]').inner_text() == "Ada"
