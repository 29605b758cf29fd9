"""Each format gives back the layers that it can hold, whatever the text."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ls_partial_al._data.sentence import Link, Sentence, Span, outermost
from ls_partial_al._data.tokenizer import tokenize
from ls_partial_al._formats import DOCUMENT_FORMATS, stream_sentences, write_sentences
from ls_partial_al._formats.documents import join_document, split_document

WORDS = [
    "Mira",
    "left.",
    "👩\u200d🔬",
    "e\u0301",
    "שלום",
    "مرحبا",
    "李明。",
    "#",
    "=1+1",
    "<b>",
    "$text",
]
WORDS += ['"', ",", "'", "\\n", "_", "O"]
GAPS = [" ", " ", "  ", "\r\n", "\n\n", "\t", "\u2028", "\xa0"]
LABELS = ["PER", "=1+1", "<b>", "$text", '"', "שם"]
HOLDS = {
    "jsonl": "text nesting unknown links events tree",
    "csv": "text nesting unknown links events tree",
    "huggingface": "text nesting unknown links events tree",
    "label-studio": "text nesting unknown links events",
    "brat": "text nesting links events",
    "doccano": "text nesting links",
    "prodigy": "text nesting links",
    "pubtator": "nesting",
    "spacy": "text nesting unknown tree",
    "oneie": "text nesting links events",
    "dygie": "nesting links",
    "spert": "nesting links",
    "conll": "unknown",
    "conllu": "tree",
}
ONLY_DOCUMENTS = ("brat", "doccano", "pubtator")


@st.composite
def sentences(draw, holds, most_words=6):
    pieces = st.tuples(st.sampled_from(WORDS), st.sampled_from(GAPS))
    text = "".join(w + gap for w, gap in draw(st.lists(pieces, min_size=1, max_size=most_words)))
    made = Sentence(text := text.strip(), tokenize(text), "d")
    token, label = st.integers(0, len(made.tokens) - 1), st.sampled_from(LABELS)
    if "tree" in holds:
        heads = (0, *(draw(st.none() | st.integers(1, n)) for n in range(1, len(made.tokens))))
        relations = ("root", *(head and draw(label) for head in heads[1:]))
        made = replace(made, heads=heads, deprels=relations)
    if holds == ["tree"]:
        return made
    kind = st.sampled_from(["entity", "trigger"] if "events" in holds else ["entity"])
    ranges = draw(st.lists(st.tuples(token, token).map(sorted), max_size=4, unique_by=tuple))
    spans = [
        Span(*made.extent_of(range(first, last + 1)), draw(label), id=f"s{n}", kind=draw(kind))
        for n, (first, last) in enumerate(ranges)
    ]
    made = replace(made, spans=tuple(spans if "nesting" in holds else outermost(spans)))
    if "unknown" in holds:
        marked = (made.tokens_in(span.extent) for span in made.spans)
        unknown = draw(st.frozensets(token, max_size=len(made.tokens) - 1))
        made = replace(made, unknown_tokens=unknown.difference(*marked))
    if "links" in holds:
        pairs = [(a.id, b.id) for a in spans for b in spans if a != b and b.kind == "entity"]
        chosen = draw(st.lists(st.sampled_from(pairs), max_size=3, unique=True)) if pairs else []
        made = replace(made, links=tuple(Link(*pair, draw(label)) for pair in chosen))
    return made


def layers(sentence):
    spans = sentence.spans or ()
    named = {s.id: (*sentence.tokens_in(s.extent), s.label, s.kind) for s in spans}
    return (
        sorted(repr((sentence.tokens_in(s.extent), s.label, s.kind)) for s in spans),
        sorted(repr((named[k.from_id], named[k.to_id], k.label)) for k in sentence.links or ()),
        sentence.unknown_tokens,
        sentence.heads,
        sentence.deprels,
    )


def through(format, given):
    with tempfile.TemporaryDirectory() as folder:
        write_sentences(given, format, Path(folder, "out"))
        return list(stream_sentences(Path(folder, "out")))


@pytest.mark.parametrize("format", [format for format in HOLDS if format not in ONLY_DOCUMENTS])
@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(st.data())
def test_sentence_survives_a_format_that_can_hold_it(format, data):
    if format == "spacy":
        pytest.importorskip("spacy", reason="needs spaCy: pip install '.[spacy]'")
    holds = HOLDS[format].split()
    sentence = data.draw(sentences(holds))
    [back] = through(format, [sentence])
    assert layers(back) == layers(sentence)
    if "text" in holds:
        assert (back.id, back.text, back.tokens) == (sentence.id, sentence.text, sentence.tokens)
    elif format == "conllu":
        assert back.words == [word.replace("e\u0301", "é") for word in sentence.words]
    else:
        assert back.words == sentence.words


@pytest.mark.parametrize("format", [*DOCUMENT_FORMATS, "jsonl", "huggingface", "prodigy"])
@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(st.data())
def test_document_survives_being_split_and_written(format, data):
    holds = [layer for layer in HOLDS[format].split() if layer != "tree"]
    document = data.draw(sentences(holds, most_words=14))
    # These two take a file with no span at all for one that nobody has labelled.
    assume(document.spans or format not in ("doccano", "pubtator"))
    back = join_document(through(format, split_document(document)))
    text = document.text if "text" in holds else re.sub("[\t\r\n]", " ", document.text)
    assert (back.id, back.text, back.tokens) == (document.id, text, document.tokens)
    assert layers(back) == layers(document)
