import json

import pytest

from ls_partial_al._data.codec import sentence_from_json
from tests.support import links, markup

TEXT = "Ida runs Norr Labs"
RIGHT = "[Ida|PER] runs [Norr Labs|ORG]"
TRIPLES = [[0, 3, "PER"], [9, 18, "ORG"]]
ENTITIES = [
    {"id": n, "start_offset": start, "end_offset": end, "label": label}
    for n, (start, end, label) in enumerate(TRIPLES)
]
SPANS = [dict(zip(("start", "end", "label"), each, strict=True)) for each in TRIPLES]
TOKENS = [{"start": s, "end": e} for s, e in [(0, 3), (4, 8), (9, 13), (14, 18)]]


@pytest.fixture
def lines(read):
    return lambda *records: read("\n".join(map(json.dumps, records)), "export.jsonl")


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "label": TRIPLES, "Comments": []},
        {"data": TEXT, "label": TRIPLES},
        {"text": TEXT, "labels": TRIPLES},
        {"text": TEXT, "entities": TRIPLES},
        {"text": TEXT, "entities": ENTITIES},
        {"text": TEXT, "spans": SPANS, "tokens": TOKENS, "answer": "accept"},
        {"text": TEXT, "spans": [s | {"source": "en_core"} for s in SPANS], "_input_hash": 1},
    ],
)
def test_each_shape_gives_the_spans_from_lines_or_an_array(lines, read, record):
    assert list(map(markup, lines(record) + read(json.dumps([record], indent=1)))) == [RIGHT] * 2


def test_doccano_is_recognised_after_many_examples_with_no_span(lines, caplog):
    *empty, last = lines(*[{"text": "Go", "label": []}] * 60, {"text": TEXT, "label": TRIPLES})
    assert ({each.spans for each in empty}, markup(last)) == ({()}, RIGHT)
    assert "export only the approved ones): 60" in caplog.text


@pytest.mark.parametrize("start", [3, 5])
def test_doccanos_offsets_may_count_an_emoji_once_or_twice(lines, chunks, start):
    record = {"text": "🙂🙂 Idun runs far", "label": [[start, start + 4, "PER"]]}
    assert chunks(lines(record)) == [("Idun", "PER")]


def test_doccanos_label_numbers_are_refused(saved, refusal):
    record = {"text": TEXT, "annotations": [ENTITIES[0] | {"label": 2}]}
    assert "JSONL(TextLabel)" in refusal(saved(json.dumps(record)))


def test_relations_are_read_and_written_in_each_tools_own_shape(lines, written):
    relation = {"id": 3, "from_id": 0, "to_id": 1, "type": "runs"}
    [sentence] = lines({"text": TEXT, "entities": ENTITIES, "relations": [relation]})
    assert links(sentence) == ["Ida runs Norr Labs"]
    record = json.loads(written([sentence], "doccano"))
    assert record["entities"] == [each | {"id": each["id"] + 1} for each in ENTITIES]
    assert record["relations"] == [relation | {"from_id": 1, "to_id": 2}]
    record = json.loads(written([sentence], "prodigy"))
    assert record["tokens"][3] == {"text": "Labs", "start": 14, "end": 18, "id": 3, "ws": False}
    assert record["relations"][0]["child_span"] == SPANS[1] | {"token_start": 2, "token_end": 3}


def test_only_what_was_accepted_in_prodigy_is_known(lines, caplog):
    def example(answer, view, **more):
        return {"text": TEXT, "answer": answer, "_view_id": view, **more}

    rejected, ignored, category, empty, yes = lines(
        example("reject", "ner_manual", spans=SPANS),
        example("ignore", "ner_manual", spans=[]),
        example("accept", "classification"),
        example("accept", "ner_manual"),
        example("accept", "ner", spans=SPANS[:1]),
    )
    assert [each.spans for each in (rejected, ignored, category, empty)] == [None, None, None, ()]
    assert markup(yes) == "[Ida|PER] _runs _Norr _Labs"
    assert "rejected examples, read as unlabelled: 1" in caplog.text
    assert "ignored examples, read as unlabelled: 1" in caplog.text


def test_prodigys_dependencies_are_a_tree_without_its_tokens_of_white_space(lines):
    tokens = [{"start": s, "end": e} for s, e in [(0, 3), (3, 4), (4, 7)]]
    arcs = [{"head": 2, "child": 0, "label": "nsubj"}, {"head": 2, "child": 2, "label": "ROOT"}]
    [sentence] = lines({"text": "Ida\nwon", "tokens": tokens, "relations": arcs})
    assert (sentence.heads, sentence.deprels) == ((2, 0), ("nsubj", "root"))


@pytest.mark.parametrize("format", ["doccano", "prodigy"])
def test_unlabelled_sentence_stays_so_beside_a_labelled_one(written, read, format):
    records = {"text": "Go on"}, {"text": TEXT, "spans": SPANS}
    first, second = read(written(list(map(sentence_from_json, records)), format))
    assert (first.spans, markup(second)) == (None, RIGHT)


def test_doccanos_offsets_that_cut_a_word_are_pointed_out(lines, caplog):
    lines({"text": TEXT, "label": TRIPLES}, {"text": f" {TEXT}", "label": TRIPLES})
    assert "as it was annotated): 2 (first in line 2)" in caplog.text
