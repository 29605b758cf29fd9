"""`load(...).annotate` on whole documents."""

import pytest

from ls_partial_al import UserError, load
from ls_partial_al._data.codec import sentence_from_json

SENTENCES = ["Ada joined 😀 Acme in Oslo.", "She met Bo.", "Mira left Lisbon"]
TEXT = "\n  {} {}\r\n\r\n{} \n".format(*SENTENCES)


def spans_and_links(record, shift=0):
    spans = [(s["start"] + shift, s["end"] + shift, s["label"]) for s in record.get("spans", ())]
    by_id = {s.get("id"): span for s, span in zip(record.get("spans", ()), spans, strict=True)}
    return spans, [(by_id[k["from"]], by_id[k["to"]], k["label"]) for k in record.get("links", ())]


@pytest.mark.parametrize("task", ["ner", "parse", "events"])
def test_a_document_gets_its_sentences_labels_at_its_own_offsets(task, random_model):
    model = load(random_model(task)[1])
    empty, whole = model.annotate([" ", {"text": TEXT, "id": 7, "by": "me"}], documents=True)
    assert empty == {"text": " ", "tokens": [], "sentence_offsets": []}
    assert (whole["text"], whole["id"], whole["by"]) == (TEXT, 7, "me")
    assert [TEXT[start:end] for start, end in whole["sentence_offsets"]] == SENTENCES
    spans, links, heads, words = [], [], [], 0
    for alone in model.annotate(SENTENCES):
        own = spans_and_links(alone, TEXT.index(alone["text"]))
        spans, links = spans + own[0], links + own[1]
        heads += [head and head + words for head in alone.get("heads", ())]
        words += len(alone["tokens"])
    assert {"ner": spans, "parse": heads, "events": links}[task]
    assert (*spans_and_links(whole), whole.get("heads", [])) == (spans, links, heads)
    assert sentence_from_json(whole).text == TEXT
    assert "sentence_offsets" not in model.annotate([TEXT])[0]


def test_a_documents_own_spans_and_links_are_kept(random_model):
    spans = [
        {"id": "s1", "start": (at := TEXT.index("Mira")), "end": at + 4, "label": "PER"},
        {"id": "x", "start": (at := TEXT.index("Acme")), "end": at + 4, "label": "ORG"},
    ]
    link = {"from": "s1", "to": "x", "label": "works_for", "source": "human"}
    record = {"text": TEXT, "spans": spans, "links": [link], "unknown_tokens": [0, 1, 7, 8, 9]}
    [whole] = load(random_model("relations")[1]).annotate([record], documents=True)
    kept = [span for span in whole["spans"] if span["source"] == "human"]
    assert kept == [span | {"source": "human"} for span in reversed(spans)]
    assert len(whole["spans"]) > 2 and link in whole["links"]


def test_a_parser_cuts_no_given_arc_and_names_a_sentence_that_is_too_long(random_model):
    model = load(random_model("parse")[1])
    record = {"text": "Ada left. Bo came. Go.", "heads": [None] * 4 + [2] + [None] * 3}
    [whole] = model.annotate([record], documents=True)
    assert whole["heads"][4] == 2 and whole["sentence_offsets"] == [[0, 18], [19, 22]]
    with pytest.raises(UserError, match=r"texts\[0\], sentence 2: this sentence has 300"):
        model.annotate(["Ada left. " + "Go " * 300], documents=True)
