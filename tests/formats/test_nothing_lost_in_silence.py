"""Every writer against every thing that a record can hold: it is kept, or it is counted."""

import re
from dataclasses import replace

import pytest

from ls_partial_al._data.codec import sentence_from_json
from ls_partial_al._formats import WRITABLE_FORMATS, read_sentences, write_sentences
from ls_partial_al._formats.documents import join_document, split_document

MIRA = {"id": "a", "start": 0, "end": 4, "label": "PER"}
LABS = {"id": "b", "start": 10, "end": 19, "label": "ORG"}
LINK = {"from": "a", "to": "b", "label": "left"}
PLAIN = {"text": "Mira left Norr Labs today"}
SPANS = PLAIN | {"spans": [MIRA, LABS]}
LINKED = SPANS | {"links": [LINK]}
TREE = PLAIN | {"heads": [2, 0, 4, 2, 2], "deprels": ["nsubj", "root", "nmod", "obj", "obl"]}
NOTES = {"brat": {"notes": [["A", "Negated", ""], ["#", "AnnotatorNotes", "\tunsure"]]}}


def on_span(**fields):
    return SPANS, SPANS | {"spans": [MIRA | fields, LABS]}


def on_link(**fields):
    return LINKED, LINKED | {"links": [LINK | fields]}


def added(record, **fields):
    return record, record | fields


# Two records that differ in one thing.
THINGS = {
    "id": added(PLAIN, id="n-7"),
    "document id": added(PLAIN, doc_id="d"),
    "field": added(PLAIN, topic="work"),
    "nested field": added(PLAIN, meta={"topic": "work"}),
    "another format's field": added(PLAIN, spert={"topic": "work"}),
    "spacing": added(PLAIN, text="Mira  left Norr Labs today"),
    "tokens": added(PLAIN, tokens=[[0, 4], [5, 9], [10, 19], [20, 25]]),
    "columns": added(PLAIN, columns=[["PROPN"], ["VERB"], ["PROPN"], ["PROPN"], ["NOUN"]]),
    "no span": added(PLAIN, spans=[]),
    "spans": (PLAIN, SPANS),
    "nested span": added(SPANS, spans=[MIRA, LABS, {"start": 10, "end": 14, "label": "PER"}]),
    "unknown tokens": added(SPANS, unknown_tokens=[1]),
    "a model's O": added(SPANS, model_tokens=[1]),
    "labels seen": added(SPANS, labels_seen=["PER"]),
    "a model's span": on_span(source="model"),
    "span confidence": on_span(confidence=0.5),
    "trigger": on_span(kind="trigger"),
    "open span": tuple(record | {"unknown_tokens": [1]} for record in on_span(open=["end"])),
    "open inside": on_span(open=["inside"]),
    "span field": on_span(wikidata="Q1"),
    "span attributes": on_span(**NOTES),
    "mention type": on_span(oneie={"mention_type": "NAM"}),
    "discontinuous span": (
        SPANS | {"spans": [MIRA, LABS | {"label": "PER"}]},
        SPANS | {"spans": [MIRA, LABS | {"label": "PER", "brat": {"part_of": "a"}}]},
    ),
    "no link": added(SPANS, links=[]),
    "links": (SPANS, LINKED),
    "unknown pairs": added(LINKED, links_complete=False),
    "denied pair": added(SPANS, links=[], links_complete=False, no_links=[["b", "a"]]),
    "a model's no link": added(LINKED, model_no_links=True),
    "a model's link": on_link(source="model"),
    "link confidence": on_link(confidence=0.5),
    "link field": on_link(tense="past"),
    "link attributes": on_link(**NOTES),
    "tree": (PLAIN, TREE),
    "a model's head": added(TREE, head_sources=["model", *["human"] * 4]),
}


@pytest.fixture
def through(tmp_path, caplog):
    """What is read back of some sentences, and the warnings about writing them."""

    def run(sentences, format, name):
        if format == "spacy":
            pytest.importorskip("spacy", reason="needs spaCy: pip install '.[spacy]'")
        caplog.clear()
        write_sentences(sentences, format, tmp_path / name)
        return caplog.text, read_sentences(tmp_path / name, format)

    return run


def said(sentence):
    """All but the names that spans go by, which a format may choose."""
    places = {span.id: span.extent for span in sentence.spans or ()}
    spans = sentence.spans and tuple(replace(span, id=None) for span in sentence.spans)
    links = sentence.links and tuple(
        replace(link, from_id=places[link.from_id], to_id=places[link.to_id])
        for link in sentence.links
    )
    return replace(sentence, spans=spans, links=links)


def is_left_out_whole(record, warning):
    """A count of spans, links or trees that are left out stands for all that they hold."""
    layers = {"heads": "trees", "links": "links", "spans": "spans"}
    top = next((name for key, name in layers.items() if record.get(key)), None)
    return bool(top and re.search(f"[(;] ?{top} left out", warning))


@pytest.mark.parametrize("format", WRITABLE_FORMATS)
def test_each_thing_in_a_record_comes_back_or_changes_the_warning(through, format):
    lost = []
    for n, (thing, records) in enumerate(THINGS.items()):
        (warning, [back]), (other_warning, [other_back]) = (
            through([sentence_from_json(record)], format, f"{n}-{m}")
            for m, record in enumerate(records)
        )
        is_kept = said(back) != said(other_back)
        is_counted = other_warning != warning
        if not (is_kept or is_counted or is_left_out_whole(records[0], warning)):
            lost.append(thing)
    assert lost == []


@pytest.mark.parametrize("format", ["label-studio", "conll", "oneie", "spacy"])
def test_brats_attributes_are_counted_one_by_one(through, format):
    warning, _ = through([sentence_from_json(THINGS["span attributes"][1])], format, "out")
    assert "attributes and notes left out: 2" in warning


@pytest.mark.parametrize("format", sorted({*WRITABLE_FORMATS} - {"text", "conllu"}))
def test_an_open_inside_comes_back_or_is_counted(through, format):
    sentences = split_document(sentence_from_json(THINGS["open inside"][1]))
    warning, [back] = through(sentences, format, "out")
    is_held = format in ("jsonl", "csv", "label-studio", "huggingface")
    assert [span.open_inside for span in back.spans] == [is_held, False]
    assert ("unasked inside reads back as known: 1" in warning) != is_held


DOCUMENT = {
    "id": "d",
    "text": "Mira met Bo. Norr Labs grew.",
    "spans": [MIRA, MIRA | {"id": "c", "start": 9, "end": 11}, LABS | {"start": 13, "end": 22}],
    "links": [LINK | NOTES | {"source": "model", "confidence": 0.5}],
}


def test_a_link_across_sentences_keeps_its_source_and_its_notes(through):
    sentences = split_document(document := sentence_from_json(DOCUMENT))
    assert join_document(through(sentences, "csv", "table")[1]).links == document.links
    warning, back = through(sentences, "brat", "folder")
    assert join_document(back).links[0].extra == NOTES
    assert "links that no longer show they are a model's: 1" in warning


@pytest.mark.parametrize("format", ["csv", "brat", "label-studio"])
def test_a_link_across_sentences_whose_end_is_gone_is_counted(through, format):
    first, second = split_document(sentence_from_json(DOCUMENT))
    warning, _ = through([first, replace(second, spans=())], format, "out")
    assert "links across sentences left out: 1" in warning


@pytest.mark.parametrize("format", ["csv", "label-studio"])
def test_pairs_that_a_partly_linked_document_makes_unknown_are_counted(through, format):
    first, second = split_document(sentence_from_json(DOCUMENT | {"links": []}))
    warning, _ = through([first, replace(second, links=None)], format, "out")
    assert "pairs with no link read back as unknown: 1" in warning


def test_a_warning_names_only_what_is_lost(through):
    record = LINKED | {"id": "n-7"}
    for format in ("jsonl", "csv", "label-studio", "oneie", "dygie", "spert"):
        assert through([sentence_from_json(record)], format, format)[0] == ""
