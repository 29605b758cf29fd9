from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ls_partial_al._config.settings import Schema
from ls_partial_al._data.request import Question, Request
from ls_partial_al._data.sentence import Sentence, Span
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._labelstudio.screens import make_screen
from ls_partial_al._labelstudio.screens.spans import guess_id
from ls_partial_al._ledger.bodies import dump_sentence, load_sentence
from tests.support import ROOT, SCHEMA, TASK, markup, sentence

SCREEN = make_screen(SCHEMA)
TEXT = "Sir Ada joined Acme Labs in Oslo"
ALL_RIGHT = {"from_name": "sentence", "type": "choices", "value": {"choices": ["all_right"]}}


def at(words, text=TEXT):
    return text.index(words), text.index(words) + len(words)


# A question on "Sir Ada", and the guesses "Acme Labs" and "Oslo".
REQUEST = Request(
    Sentence(
        TEXT,
        tokenize(TEXT),
        spans=(Span(*at("Acme Labs"), "ORG", "model"), Span(*at("Oslo"), "PER", "model")),
    ),
    "selected",
    SCHEMA.labels,
    "questions",
    (Question("spans", (at("Sir Ada"),)),),
)


def drawn(words, label, text=TEXT):
    start, end = at(words, text)
    value = {"start": start, "end": end, "labels": [label]}
    return {"id": f"x{start}{label}", "from_name": "label", "type": "labels", "value": value}


def read(*added, **edits):
    """An edit is None to delete a region, a label, or the new text and the label."""
    result = []
    for item in SCREEN.result(REQUEST):
        edit = edits.get(item["id"].removeprefix("pal-"), ...)
        if isinstance(edit, str):
            item["value"]["labels"] = [edit]
        elif isinstance(edit, tuple):
            item["value"] = drawn(*edit)["value"]
        if edit is not None:
            # Label Studio's flag is not to be trusted, so it says "untouched" here throughout.
            result.append(item | {"origin": "prediction"})
    return markup(SCREEN.reading([*result, *added], REQUEST, True).answer)


def read_in_full(text, *marks):
    request = Request(Sentence(text, tokenize(text)), "random", SCHEMA.labels)
    return SCREEN.reading([drawn(*mark, text) for mark in marks], request, True).answer


MEANINGS = {
    "an untouched pre-fill is no answer": ([], {}, "_Sir _Ada _joined _Acme _Labs _in _Oslo"),
    "labelling a question confirms its borders": (
        [], {"q0": "PER"}, "[Sir Ada|PER] _joined _Acme _Labs _in _Oslo"),
    "not an entity": ([], {"q0": "O"}, "Sir Ada _joined _Acme _Labs _in _Oslo"),
    "can't tell": ([], {"q0": "unsure"}, "_Sir _Ada _joined _Acme _Labs _in _Oslo"),
    "marking over a question replaces it": (
        [drawn("Ada", "PER")], {}, "Sir [Ada|PER] _joined _Acme _Labs _in _Oslo"),
    "marking over a labelled question replaces it": (
        [drawn("Ada", "PER")], {"q0": "PER"}, "Sir [Ada|PER] _joined _Acme _Labs _in _Oslo"),
    "a resized question": (
        [], {"q0": ("Ada", "PER")}, "Sir [Ada|PER] _joined _Acme _Labs _in _Oslo"),
    "a resized question without a label": (
        [], {"q0": ("Ada", "?")}, "_Sir _Ada _joined _Acme _Labs _in _Oslo"),
    "O on a piece of a box replaces it": (
        [drawn("Sir", "O")], {"q0": "PER"}, "Sir _Ada _joined _Acme _Labs _in _Oslo"),
    "O on a piece of a guess says nothing of the rest": (
        [drawn("Labs", "O")], {}, "_Sir _Ada _joined _Acme Labs _in _Oslo"),
    "a guess that O has replaced is not vouched for": (
        [drawn("Labs", "O"), ALL_RIGHT], {}, "_Sir _Ada joined Acme Labs in [Oslo|PER]"),
    "a copy of a guess is still a guess": (
        [drawn("Oslo", "~PER")], {"g1": None}, "_Sir _Ada _joined _Acme _Labs _in _Oslo"),
    "a corrected guess": ([], {"g1": "LOC"}, "_Sir _Ada _joined _Acme _Labs _in [Oslo|LOC]"),
    "a confirmed guess": ([], {"g0": "ORG"}, "_Sir _Ada _joined [Acme Labs|ORG] _in _Oslo"),
    "a resized guess": (
        [], {"g0": ("Acme", "~ORG")}, "_Sir _Ada _joined [Acme|ORG] Labs _in _Oslo"),
    "a deleted guess": ([], {"g0": None}, "_Sir _Ada _joined Acme Labs _in _Oslo"),
    "a missing entity": (
        [drawn("joined", "EVENT")], {}, "_Sir _Ada [joined|EVENT] _Acme _Labs _in _Oslo"),
    "a label that reaches a replaced box does not bring it back": (
        [drawn("Ada", "PER")], {"q0": "LOC"}, "Sir [Ada|PER] _joined _Acme _Labs _in _Oslo"),
    "two marks nest": (
        [drawn("Acme", "LOC"), drawn("Acme Labs", "ORG")], {},
        "_Sir _Ada _joined [[Acme|LOC] Labs|ORG] _in _Oslo"),
    "a box stretched over another replaces it": (
        [], {"g0": ("Acme Labs in Oslo", "ORG"), "g1": "LOC"},
        "_Sir _Ada _joined [Acme Labs in Oslo|ORG]"),
    "another label on the same text replaces": (
        [drawn("Sir Ada", "ORG")], {"q0": "PER"}, "[Sir Ada|ORG] _joined _Acme _Labs _in _Oslo"),
    "all of this is right": (
        [ALL_RIGHT], {"q0": "PER"}, "[Sir Ada|PER] joined [Acme Labs|ORG] in [Oslo|PER]"),
    "all right leaves an open question open": (
        [ALL_RIGHT], {"g1": "unsure"}, "_Sir _Ada joined [Acme Labs|ORG] in _Oslo"),
    "all right does not revive a replaced guess": (
        [ALL_RIGHT, drawn("Acme", "LOC")], {"q0": "O"},
        "Sir Ada joined [Acme|LOC] Labs in [Oslo|PER]"),
}  # fmt: skip


@pytest.mark.parametrize(("added", "edits", "answer"), MEANINGS.values(), ids=MEANINGS)
def test_what_an_annotation_means(added, edits, answer):
    assert read(*added, **edits) == answer


def test_regions_that_never_reached_the_screen_were_not_deleted():
    of_another_model = drawn("Ada", "PER") | {"origin": "prediction"}
    answer = SCREEN.reading([drawn("Oslo", "LOC"), of_another_model], REQUEST, False).answer
    assert markup(answer) == "_Sir _Ada _joined _Acme _Labs _in [Oslo|LOC]"


@pytest.mark.parametrize(
    ("text", "marks", "answer"),
    [
        ("Nothing here", [], "Nothing here"),
        ("👩‍🔬 Ada joined", [("Ada", "PER")], "👩‍🔬 [Ada|PER] joined"),
        ("Hi\r\nAda left", [("Ada", "PER")], "Hi [Ada|PER] left"),
        ("At Acme today", [(" Acme ", "ORG")], "At [Acme|ORG] today"),
        ("A Paris-based firm", [("Paris", "LOC")], "A [Paris|LOC] -based firm"),
        ("李明在北京", [("北京", "LOC")], "李 明 在 [北 京|LOC]"),
        ("Ada left", [(" ", "PER"), ("Ada", "unsure")], "_Ada left"),
        ("Ada left", [("Ada", "ORG"), ("Ada", "O")], "Ada left"),
        ("Ada left", [("Ada", "LOC"), ("Ada", "PER")], "[Ada|PER] left"),
        ("Bank of X", [("Bank of X", "ORG"), ("X", "LOC")], "[Bank of [X|LOC]|ORG]"),
    ],
)
def test_a_sentence_in_full(text, marks, answer):
    read_back = read_in_full(text, *marks)
    assert markup(read_back) == answer
    assert {text[s.start : s.end] for s in read_back.spans} <= {m[0].strip() for m in marks}


extents = st.tuples(st.integers(0, len(TEXT)), st.integers(0, len(TEXT))).map(sorted)
any_label = st.sampled_from(["PER", "LOC", "O", "unsure", "?", "~ORG"])
any_id = st.sampled_from(["pal-q0", "pal-g0", "pal-g1", "a", "b", "c"])


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.dictionaries(any_id, st.none() | st.tuples(extents, any_label)), st.booleans())
def test_any_regions_give_an_answer_that_can_be_stored_and_learnt(edits, all_right):
    result = {item["id"]: item for item in SCREEN.result(REQUEST)}
    for name, edit in edits.items():
        result.pop(name, None)
        if edit:
            value = {"start": edit[0][0], "end": edit[0][1], "labels": [edit[1]]}
            result[name] = {"id": name, "type": "labels", "value": value}
    answer = SCREEN.reading([*result.values(), *[ALL_RIGHT] * all_right], REQUEST, True).answer
    merged, _ = TASK.merge(sentence("Sir [Ada|PER] _joined [Acme Labs|ORG] in _Oslo"), answer)
    (stage,) = TASK.stages
    for labelled in (answer, merged):
        assert load_sentence(dump_sentence(labelled)) == labelled
        reachable, can_follow = stage.grammar()
        for allowed in stage.allowed(labelled, labelled):
            assert (reachable & allowed).any(), "no tag sequence agrees with the answer"
            reachable = can_follow[reachable & allowed].any(0)


def test_a_region_outside_the_text_is_asked_again_and_costs_no_other():
    outside = drawn("Oslo", "LOC")
    outside["value"]["end"] = 999
    request = replace(REQUEST, sentence=REQUEST.sentence.unlabelled(), mode="blank", questions=())
    reading = SCREEN.reading([outside, drawn("Ada", "PER")], request, True)
    assert markup(reading.answer) == "_Sir [Ada|PER] _joined _Acme _Labs _in _Oslo"
    assert "no place" in reading.again.reason and reading.again.in_full


def test_of_two_labels_on_the_same_text_the_later_counts_until_it_is_asked_again():
    result = [*SCREEN.result(REQUEST), drawn("joined", "LOC"), drawn("joined ", "EVENT")]
    reading = SCREEN.reading(result, REQUEST, True)
    assert "[joined|EVENT]" in markup(reading.answer)
    assert [question.extents for question in reading.again.questions] == [(at("joined"),)]
    assert [item["value"].get("labels") for item in SCREEN.result(reading.again)] == [["?"], None]


def test_a_guess_on_a_task_without_a_request_is_read_like_any_other():
    request = Request(REQUEST.sentence.unlabelled(), "random", SCHEMA.labels)
    guess = drawn("Oslo", "~PER") | {"id": guess_id(at("Oslo"))}
    over = SCREEN.reading([guess, drawn("Oslo", "LOC")], request, True)
    assert markup(over.answer) == "Sir Ada joined Acme Labs in [Oslo|LOC]" and not over.again
    assert (
        SCREEN.reading([guess, {"type": "labels", "value": {}}], request, True).answer.spans is None
    )


def test_an_open_task_of_the_first_releases_is_read_as_its_screen_showed_it():
    def old(region_id, words, label):
        return drawn(words, label) | {"id": region_id}

    result = [old("q0", "Sir Ada", "PER"), old("g0", "Acme Labs", "ORG"), drawn("Acme", "LOC")]
    review = replace(REQUEST.sentence.spans[1], source="human")
    shown = replace(REQUEST.sentence, spans=(REQUEST.sentence.spans[0], review))
    answer = SCREEN.reading(
        [*result, old("g1", "Oslo", "~PER")], replace(REQUEST, sentence=shown), True
    ).answer
    assert markup(answer) == "[Sir Ada|PER] _joined [[Acme|LOC] Labs|ORG] _in _Oslo"


def test_questions_come_before_guesses():
    labels = [item["value"].get("labels") for item in SCREEN.result(REQUEST)]
    assert labels == [["?"], ["~ORG"], ["~PER"], None]
    assert (
        SCREEN.result(
            replace(REQUEST, sentence=REQUEST.sentence.unlabelled(), mode="blank", questions=())
        )
        == []
    )


def test_fifty_labels_each_have_a_key_of_their_own():
    config = make_screen(Schema("ner", tuple(f"L{n}" for n in range(50)))).label_config()
    visible = ElementTree.fromstring(config).findall("./Labels/Label")
    keys = {label.get("hotkey") for label in visible}
    assert len(keys) == len(visible) == 52 and keys.isdisjoint({"a", "u", "f19"})


def test_a_config_says_what_it_lacks():
    grown = make_screen(Schema("ner", (*SCHEMA.labels, "DATE")))
    assert SCREEN.lack(SCREEN.label_config()) is None
    assert grown.lack(SCREEN.label_config()) == "the label(s) DATE"
    assert "controls" in SCREEN.lack("<View/>")


def test_the_committed_config_is_the_generated_one():
    generated = make_screen(Schema("ner", ("PER", "ORG", "LOC", "MISC"))).label_config()
    assert (ROOT / "label_configs" / "ner.xml").read_text() == generated
