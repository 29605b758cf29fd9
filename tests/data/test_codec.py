import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ls_partial_al._data.codec import sentence_from_json, sentence_to_json
from ls_partial_al._data.sentence import Link, Sentence, Span
from ls_partial_al._errors import UserError

FULL = {
    "id": 7,
    "text": "Mira left Oslo.",
    "tokens": [[0, 4], [5, 9], [10, 14], [14, 15]],
    "spans": [
        {"id": "a", "start": 0, "end": 4, "label": "PER", "source": "human", "note": None},
        {"id": "b", "start": 5, "end": 9, "label": "Move", "source": "human", "kind": "trigger"},
        {
            "start": 10,
            "end": 14,
            "label": "LOC",
            "source": "model",
            "confidence": 0.0,
            "open": ["end"],
        },
    ],
    "unknown_tokens": [3],
    "labels_seen": ["PER", "LOC"],
    "links": [{"from": "b", "to": "a", "label": "who", "source": "model", "by": "x"}],
    "links_complete": False,
    "no_links": [["a", "b"]],
    "heads": [2, 0, 2, None],
    "deprels": ["nsubj", "root", None, None],
    "head_sources": ["human", "model", "human", None],
    "columns": [["NNP"], ["VBD"], ["NNP"], ["."]],
    "meta": {"page": [1, None]},
}


def span(start, end, label="X", **more):
    return {"start": start, "end": end, "label": label, **more}


def marked(sentence):
    return [sentence.text[span.start : span.end] for span in sentence.spans]


def test_every_field_is_read_and_written_back():
    sentence = sentence_from_json(FULL)
    assert sentence.spans[2] == Span(10, 14, "LOC", "model", 0.0, open_end=True)
    assert sentence.links == (Link("b", "a", "who", "model", extra={"by": "x"}),)
    assert sentence.heads == (2, 0, 2, None)
    assert sentence.extra == {"meta": {"page": [1, None]}}
    assert sentence_to_json(sentence) == FULL


def test_defaults_are_left_out_and_no_id_is_invented():
    record = {"text": "Hi", "spans": [span(0, 2)], "unknown_tokens": [], "links_complete": True}
    assert sentence_to_json(sentence_from_json(record)) == {
        "text": "Hi",
        "tokens": [[0, 2]],
        "spans": [span(0, 2, source="human")],
    }


def test_no_spans_is_unlabelled_but_an_empty_list_is_an_answer():
    assert sentence_from_json({"text": "Hi"}).spans is None
    assert sentence_from_json({"text": "Hi", "spans": None}).spans is None
    assert sentence_from_json({"text": "Hi", "spans": []}).spans == ()


def test_span_inside_a_token_splits_it_and_indices_follow():
    record = {"text": "Oslo-based firm grew", "spans": [span(0, 4)], "unknown_tokens": [1]}
    sentence = sentence_from_json(record | {"model_tokens": [2]})
    assert sentence.words == ["Oslo", "-based", "firm", "grew"]
    assert (sentence.unknown_tokens, sentence.model_tokens) == ({2}, {3})


def test_white_space_at_a_span_edge_is_trimmed():
    record = {"text": "👩\u200d🔬\r\nMira left", "spans": [span(3, 10)]}
    assert marked(sentence_from_json(record)) == ["Mira"]


def test_overlapping_spans_are_kept():
    record = {"text": "Port of Oslo", "spans": [span(0, 12), span(8, 12)]}
    assert marked(sentence_from_json(record)) == ["Port of Oslo", "Oslo"]


def test_numbers_from_a_data_frame_are_read():
    sentence = sentence_from_json({"text": "Hi", "spans": [span(0.0, 2.0, id=1)]})
    assert sentence.spans == (Span(0, 2, "X", id="1"),)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": None}, 'has no "text"'),
        ({"text": "cut \ud83d"}, "half of a character"),
        ({"id": [1]}, '"id" is [1]'),
        ({"tokens": ["Mira", "left"]}, 'tokens[0] is "Mira"'),
        ({"tokens": [[0, 4], [3, 9]]}, "tokens[1] starts at 3"),
        ({"spans": [[0, 4, "PER"]]}, 'spans[0] is [0, 4, "PER"]'),
        ({"spans": [{"start": 0, "end": 4}]}, 'spans[0] has no "label"'),
        ({"spans": [span(0, 10)]}, "the text has 9 characters"),
        ({"spans": [span(-1, 4)]}, "from -1 to 4"),
        ({"spans": [span(2, 2)]}, "holds nothing"),
        ({"spans": [span(4, 5)]}, "only white space"),
        ({"spans": [span(False, 4)]}, "spans[0].start is false"),
        ({"spans": [span(0, 4, " ")]}, "spans[0].label"),
        ({"spans": [span(0, 4, source="gold")]}, 'source is "gold"'),
        ({"spans": [span(0, 4, confidence=97)]}, "confidence is 97"),
        ({"spans": [span(0, 4, open=["left"])]}, 'open[0] is "left"'),
        ({"spans": [span(0, 4, id="a"), span(5, 9, id="a")]}, 'two spans have the id "a"'),
        ({"spans": [span(0, 9)], "tokens": [[0, 4]]}, "in no token"),
        ({"spans": [span(0, 2)], "heads": [2, 0]}, "inside a word of the tree"),
        ({"unknown_tokens": [2]}, "lists token 2, but the sentence has 2"),
        ({"links": [{"from": "a", "to": "b", "label": "r"}]}, "no span has that id"),
        ({"links_complete": "no"}, '"links_complete" is "no"'),
        ({"heads": [0]}, '"heads" has 1 items'),
        ({"heads": [0, 3]}, "word 2 has head 3"),
        ({"heads": [2, 1]}, "in a circle"),
    ],
)
def test_bad_record_is_refused_with_place_and_cause(fields, cause):
    with pytest.raises(UserError) as caught:
        sentence_from_json({"text": "Mira left"} | fields, "a.jsonl, line 3")
    assert caught.value.place == "a.jsonl, line 3"
    assert cause in caught.value.cause


@st.composite
def sentences(draw):
    words = draw(st.lists(st.text("a \n李א\u0301👩\u200d", min_size=1, max_size=3), min_size=1))
    starts = [sum(len(word) + 1 for word in words[:index]) for index in range(len(words))]
    tokens = tuple((start, start + len(word)) for start, word in zip(starts, words, strict=True))
    indices = st.integers(0, len(words) - 1)
    spans = st.tuples(indices, indices).flatmap(
        lambda pair: st.builds(
            Span,
            st.just(tokens[min(pair)][0]),
            st.just(tokens[max(pair)][1]),
            st.sampled_from(["PER", "job title"]),
            source=st.sampled_from(["human", "model"]),
            confidence=st.none() | st.floats(0, 1),
            open_start=st.booleans(),
            open_end=st.booleans(),
            open_inside=st.booleans(),
        )
    )
    return Sentence(
        " ".join(words),
        tokens,
        draw(st.sampled_from([None, 0, "", "a-1"])),
        spans=draw(st.none() | st.lists(spans, max_size=3).map(tuple)),
        unknown_tokens=draw(st.frozensets(indices)),
        model_tokens=draw(st.frozensets(indices)),
        labels_seen=draw(st.sampled_from([None, (), ("PER",)])),
        links=draw(st.sampled_from([None, ()])),
    )


@settings(derandomize=True, deadline=None)
@given(sentences())
def test_round_trip_is_exact(sentence):
    assert sentence_from_json(json.loads(json.dumps(sentence_to_json(sentence)))) == sentence
