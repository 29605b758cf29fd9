"""What choices and marks mean on the screens of trees and links."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest

from benchmarks.scripted_annotator import result_for
from benchmarks.scripted_rows import Page
from benchmarks.scripted_spans import region
from ls_partial_al._config.settings import Schema
from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Link, Sentence, Span
from ls_partial_al._demo.sample import sample_schema, sample_sentences, usual_schema
from ls_partial_al._formats import read_sentences, write_sentences
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._tasks import make_task
from ls_partial_al._tasks.base import is_complete
from tests.support import ROOT, arcs, links, markup, request_on, written

ALL_RIGHT = {"from_name": "sentence", "type": "choices", "value": {"choices": ["all_right"]}}


class Sitting:
    """One request on a screen, and what is done to it."""

    def __init__(self, name, line, *questions, page=(1, 1)):
        self.task, self.screen = make_task(sample_schema(name)), make_screen(sample_schema(name))
        self.sentence = written(name, line)
        self.request = Request(self.sentence.unlabelled(), "random", ())
        if questions:
            self.request = replace(request_on(self.task, self.sentence, *questions), page=page)
        self.page = Page(self.screen.data(self.request))
        self.result = list(self.screen.result(self.request))
        self._words = ["ROOT"] * (name == "parse") + self.sentence.words

    def choose(self, row, value):
        self.result.append(self.page.choose(row, value))
        return self

    def click(self, line, **labels):
        for word, label in labels.items():
            self.result.append(self.page.lines[line].click(label, self._words.index(word)))
        return self

    def draw(self, **labels):
        for word, label in labels.items():
            start = self.sentence.text.index(word)
            self.result.append(region(Span(start, start + len(word), label)))
        return self

    def delete(self, text):
        self.result = [item for item in self.result if item["value"].get("text") != text]
        return self

    def read(self, *more):
        return self.screen.reading([*self.result, *more], self.request, True).answer

    def again(self, *more):
        """The reason why it comes back, and the words of each question."""
        request = self.screen.reading([*self.result, *more], self.request, True).again
        assert self.screen.data(request)
        asked = [[self.sentence.text[slice(*e)] for e in q.extents] for q in request.questions]
        return request.reason, asked


def tree(**options):
    line = "Birds/2/nsubj sing/0/root songs/2/obj"
    return Sitting("parse", line, ("songs", [("obj", 2), ("nmod", 1)]), **options)


def pair(**options):
    line = "[Ada|PER] left [Acme|ORG] in [Oslo|LOC]\t2 based_in 3"
    return Sitting("relations", line, ("Ada", "Acme", ["works_for", None]), **options)


def test_an_untouched_screen_says_nothing():
    assert tree().read() == tree().sentence.unlabelled()
    assert pair().read() == pair().sentence.unlabelled()
    assert pair().choose(0, "unsure").read() == pair().sentence.unlabelled()


def test_a_mark_overrules_the_choice_and_a_later_label_an_earlier_on_its_word():
    sitting = tree().choose(0, "2:obj").click(0, Birds="obl").click(0, Birds="conj")
    assert arcs(sitting.read()) == ["songs/1/conj"]


@pytest.mark.parametrize(
    ("sitting", "reason"),
    [
        (tree().click(0, sing="obl", Birds="conj"), "more than one head"),
        (tree().click(0, songs="obl"), "its own head"),
        (tree().choose(0, "2:obj").click(1, songs="?from", Birds="conj"), "more than one head"),
        (tree().click(1, songs="?from"), "given no head"),
    ],
)
def test_a_word_without_one_clear_arc_is_asked_again(sitting, reason):
    assert arcs(sitting.read(ALL_RIGHT)) == ["Birds/2/nsubj", "sing/0/root"]
    assert reason in sitting.again()[0] and sitting.again()[1] == [["songs"]]


def test_any_number_of_guessed_arcs_can_be_fixed():
    sitting = tree().click(1, Birds="?from", ROOT="root").click(2, sing="?from", Birds="acl")
    assert arcs(sitting.read()) == ["Birds/0/root", "sing/1/acl"]


def test_a_head_of_no_word_keeps_the_grey_arcs_from_being_vouched_for():
    sitting = tree().choose(0, "2:obj").click(1, songs="nmod")
    assert arcs(sitting.read(ALL_RIGHT)) == ["songs/2/obj"]
    assert sitting.again() == ("“songs” was marked as a head (nmod), but not of which word.", [])


def test_a_one_word_tree_has_a_question():
    sitting = Sitting("parse", "Yes/0/root")
    sitting.request = request_on(sitting.task, sitting.sentence)
    sitting.page = Page(sitting.screen.data(sitting.request))
    assert arcs(sitting.choose(0, "0:root").read()) == ["Yes/0/root"]


def test_two_candidates_never_read_alike():
    sitting = Sitting("parse", "go/0/root go/1/conj now/1/obl", ("now", [("obl", 1), ("obl", 2)]))
    captions = [option["html"] for option in sitting.screen.data(sitting.request)["row_0"]]
    assert captions[:2] == ["<b>go</b> (1 of 2) obl", "<b>go</b> (2 of 2) obl"]


def test_no_link_has_the_same_key_however_many_candidates():
    for offered in (["works_for", None], ["works_for", "lives_in", None]):
        sitting = Sitting("relations", "[Ada|PER] at [Acme|ORG]", ("Ada", "Acme", offered))
        options = sitting.screen.data(sitting.request)["row_0"]
        assert [option["hotkey"] for option in options if option["value"] == "?none"] == ["e"]


def test_all_right_makes_the_guesses_answers_but_not_an_open_question():
    assert arcs(tree().read(ALL_RIGHT)) == ["Birds/2/nsubj", "sing/0/root"]
    assert links(pair().read(ALL_RIGHT)) == ["Acme based_in Oslo", "Ada - Oslo"]
    answer = pair().choose(0, "?none").read(ALL_RIGHT)
    assert is_complete(pair().task, answer) and links(answer) == ["Acme based_in Oslo"]


def test_no_one_vouches_for_a_sentence_that_fills_several_screens():
    assert arcs(tree(page=(1, 2)).read(ALL_RIGHT)) == links(pair(page=(1, 2)).read(ALL_RIGHT)) == []


def test_a_link_confirms_its_guessed_ends_and_no_link_does_not():
    assert markup(pair().choose(0, "works_for").read()) == "[Ada|PER] _left [Acme|ORG] _in _Oslo"
    denial = pair().choose(0, "?none").read()
    assert markup(denial) == "[_Ada|~PER] _left [_Acme|~ORG] _in _Oslo"
    mentions, pairs = (stage.allowed(denial, denial) for stage in pair().task.stages)
    assert mentions.all() and pairs.sum(1).tolist() == [1]


def test_a_stale_guess_on_a_later_screen_does_not_undo_a_correction():
    first = pair(page=(1, 2)).draw(Acme="LOC").read()
    merged, clash = pair().task.merge(first, pair(page=(2, 2)).choose(0, "works_for").read())
    assert "[Acme|LOC]" in markup(merged) and not clash
    assert links(merged) == ["Ada works_for Acme"]


def test_a_link_in_a_row_about_a_deleted_mention_is_asked_again():
    sitting = pair().choose(0, "works_for").delete("Acme")
    answer = sitting.read()
    assert "no longer two mentions" in sitting.again()[0]
    assert (markup(answer), links(answer)) == ("_Ada _left Acme _in _Oslo", [])


def test_a_guessed_link_can_be_denied_and_an_unasked_one_given():
    sitting = pair().click(1, Acme="?from", Oslo="?none").click(0, Oslo="lives_in")
    assert links(sitting.read()) == ["Acme - Oslo", "Ada lives_in Oslo"]


def test_a_link_to_words_that_are_no_mention_leaves_its_neighbours_open():
    sitting = pair().choose(0, "?none").click(1, Ada="?from", **{"in": "lives_in"})
    assert links(sitting.read(ALL_RIGHT)) == ["Acme based_in Oslo", "Ada - Acme"]
    assert sitting.again()[1] == [["Ada", "Oslo"]]


def test_an_argument_may_be_named_before_its_trigger():
    sitting = Sitting("events", "Acme hired Ada").draw(Acme="ORG", hired="trigger:Hire", Ada="PER")
    assert links(sitting.click(0, Ada="?from", hired="Person").read()) == ["hired Person Ada"]


def test_two_roles_on_the_words_of_one_mention_are_asked_again():
    sitting = Sitting("events", "flew New York").draw(flew="trigger:Travel", **{"New York": "LOC"})
    sitting.click(0, flew="?from", New="Origin", York="Destination")
    assert links(sitting.read()) == [] and sitting.again()[1] == [["flew", "New York"]]


@pytest.mark.parametrize("name", ["parse", "relations", "events"])
def test_every_sample_sentence_can_be_given_from_blank(name):
    screen = make_screen(sample_schema(name))
    for gold in sample_sentences(name):
        request = Request(gold.unlabelled(), "dev", ())
        answer = screen.reading(
            result_for(name, gold, screen.data(request), []), request, True
        ).answer
        assert (markup(answer), links(answer), arcs(answer)) == (
            markup(gold),
            links(gold),
            arcs(gold),
        )


def test_a_sentence_stays_text_and_its_offsets_hold():
    text = '<i>"x"</i>\r\n&amp; $text\x00 北京'
    sentence = Sentence(text, ((0, 13), (13, 17), (18, 24), (25, 26), (26, 27)))
    screen, request = make_screen(sample_schema("parse")), Request(sentence, "dev", ())
    data = screen.data(request)
    assert "<i>" not in data["lines"] and not {"\r", "\0"} & set(
        "".join(data["lines"].split('"')[::2])
    )
    assert screen.reading([Page(data).lines[3].click("obj", 5)], request, True).answer.heads[3] == 5


@pytest.mark.parametrize("name", ["parse", "events"])
def test_no_key_has_two_meanings_however_many_labels(name):
    many = tuple(f'R&D <{n}> "$x"' for n in range(45))
    schema = Schema(name, many) if name == "parse" else Schema(name, many, many[:33], many[:22])
    screen = make_screen(schema)
    keys = [tag.get("hotkey") for tag in ElementTree.fromstring(screen.label_config()).iter()]
    keys = [key for key in (*keys, *"qwerasdfzxcvhjklu") if key]
    assert len(keys) == len(set(keys))
    assert screen.lack(screen.label_config()) is None
    assert "R&D <0>" in screen.lack(make_screen(sample_schema(name)).label_config())


@pytest.mark.parametrize(
    ("name", "file"), [("parse", "dependency"), ("relations", "relations"), ("events", "events")]
)
def test_the_committed_configs_are_the_generated_ones(name, file):
    generated = make_screen(usual_schema(name)).label_config()
    assert (ROOT / "label_configs" / f"{file}.xml").read_text() == generated


def test_a_line_with_two_starts_is_asked_again():
    sitting = pair().click(1, Ada="?from", Acme="?from", Oslo="lives_in")
    assert links(sitting.read()) == []
    assert sitting.again()[1] == [["Ada", "Oslo"], ["Acme", "Oslo"]]


def test_linking_a_mention_leaves_the_one_inside_it_alone():
    sitting = Sitting("relations", "[Ada|PER] joined [Oslo College|ORG]")
    outer = sitting.sentence
    older = replace(
        outer,
        spans=(*outer.spans, Span(11, 15, "LOC", id="s3")),
        links=(Link("s1", "s3", "lives_in"),),
        links_complete=False,
    )
    request = request_on(sitting.task, older, ("Ada", "Oslo College", ["works_for"]))
    result = [
        *sitting.screen.result(request),
        Page(sitting.screen.data(request)).choose(0, "works_for"),
    ]
    merged, clash = sitting.task.merge(older, sitting.screen.reading(result, request, True).answer)
    assert links(merged) == ["Ada lives_in Oslo", "Ada works_for Oslo College"] and not clash


@pytest.mark.parametrize("other_row", ["?none", "unsure"])
def test_two_guesses_that_were_one_mention_keep_its_link(other_row):
    def city(*words, **page):
        questions = (("Ada", word, ["lives_in", None]) for word in words)
        return Sitting("relations", "[Ada|PER] of [New|LOC] [York|LOC]", *questions, **page)

    answer = (
        city("New", "York")
        .draw(**{"New York": "LOC"})
        .choose(0, "lives_in")
        .choose(1, other_row)
        .read()
    )
    later = city("York", page=(2, 2)).choose(0, other_row).read()
    assert links(answer) == links(pair().task.merge(answer, later)[0]) == ["Ada lives_in New York"]


def test_an_entity_over_a_guessed_trigger_does_not_void_its_row():
    line = "[Acme|ORG] eyes Initech {purchase|Buy}"
    sitting = Sitting("events", line, ("purchase", "Acme", ["Agent", None]))
    answer = sitting.draw(**{"Initech purchase": "ORG"}).choose(0, "Agent").read()
    assert links(answer) == ["purchase Agent Acme"]


def test_a_guessed_trigger_that_was_marked_over_is_not_vouched_for():
    line = "[Acme|ORG] eyes Initech {purchase|Buy}\t2 Agent 1"
    sitting = Sitting("events", line, ("eyes", [])).draw(**{"eyes Initech purchase": "ORG"})
    answer = sitting.read(ALL_RIGHT)
    assert links(answer) == [] and {span.kind for span in answer.spans} == {"entity"}


def test_a_guessed_link_that_a_corrected_mention_rules_out_is_not_vouched_for():
    sitting = pair().choose(0, "?none").draw(Oslo="PER")
    assert links(sitting.read(ALL_RIGHT)) == ["Ada - Acme", "Ada - Oslo"]
    assert "based_in cannot run from “Acme” (ORG) to “Oslo” (PER)" in sitting.again(ALL_RIGHT)[0]


def test_a_word_can_be_trigger_and_entity_and_have_two_roles():
    sitting = Sitting("events", "a hire").draw(hire="trigger:Hire").draw(hire="PER")
    for line, role in enumerate(("Person", "Agent")):
        sitting.click(line, hire="?from").click(line, hire=role)
    answer = sitting.read()
    assert sorted(span.label for span in answer.spans) == ["Hire", "PER"]
    assert links(answer) == ["hire Agent hire", "hire Person hire"]


def test_a_link_to_an_open_guess_teaches_that_it_is_a_mention_but_not_its_type():
    line, row = "[Ada|PER] left [Acme|ORG]", ("Ada", "Acme", ["works_for"])
    answer = Sitting("relations", line, ("Acme", []), row).choose(0, "works_for").read()
    for doubted in (answer, pair().draw(Acme="unsure").choose(0, "works_for").read()):
        assert pair().task.stages[0].allowed(doubted, doubted)[2].tolist() == [False, *[True] * 6]


def test_label_studios_own_arrow_is_not_taken_for_no_link():
    arrow = {"type": "relation", "from_id": "pal-g0", "to_id": "pal-g2"}
    sitting = pair().choose(0, "works_for")
    answer = sitting.read(arrow, ALL_RIGHT)
    assert links(answer) == ["Acme based_in Oslo", "Ada works_for Acme"]
    assert not answer.links_complete and sitting.again(arrow)[1] == [["Ada", "Oslo"]]


def test_a_guess_with_no_link_is_not_exported_as_a_persons_mention(tmp_path):
    answer = pair().choose(0, "?none").draw(Oslo="LOC").read()
    for format, spans in (("jsonl", 3), ("spert", 1), ("conll", 1)):
        write_sentences([answer], format, tmp_path / "out")
        assert len(read_sentences(tmp_path / "out", format)[0].spans) == spans


def test_a_sentence_that_comes_back_shows_answers_as_answers():
    sitting = pair()
    back = replace(sitting.request, sentence=sitting.sentence, purpose="second")
    data, shown = sitting.screen.data(back), sitting.screen.result(back)
    assert "Answered before" in data["lines"] and "Guessed" not in data["lines"]
    assert [item["value"]["labels"] for item in shown[:3]] == [["PER"], ["ORG"], ["LOC"]]
    answer = sitting.screen.reading([*shown, Page(data).choose(0, "works_for")], back, True).answer
    merged, _ = sitting.task.merge(sitting.sentence, answer)
    assert markup(merged) == markup(sitting.sentence)
    assert links(merged) == ["Acme based_in Oslo", "Ada works_for Acme"]
