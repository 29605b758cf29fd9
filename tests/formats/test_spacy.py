import sys

import pytest

from ls_partial_al._data.codec import sentence_from_json
from ls_partial_al._errors import UserError
from ls_partial_al._formats import read_sentences, write_sentences

spacy = pytest.importorskip("spacy", reason="needs spaCy: pip install '.[spacy]'")

SENTENCE = sentence_from_json(
    {
        "text": "👩‍🔬  Bank of Oslo\r\nwept today",
        "spans": [
            {"start": 5, "end": 17, "label": "ORG"},
            {"start": 13, "end": 17, "label": "LOC"},
        ],
        "unknown_tokens": [5],
    }
)


def test_spacy_loads_the_same_spans_and_sees_unknown_as_missing(tmp_path):
    write_sentences([SENTENCE], "spacy", tmp_path / "a.spacy")
    [doc] = spacy.tokens.DocBin().from_disk(tmp_path / "a.spacy").get_docs(spacy.vocab.Vocab())
    assert doc.text == SENTENCE.text
    assert [(span.text, span.label_) for span in doc.ents] == [("Bank of Oslo", "ORG")]
    assert [span.text for span in doc.spans["sc"]] == ["Bank of Oslo", "Oslo"]
    assert [token.ent_iob_ for token in doc[-2:]] == ["O", ""]


def test_parsed_document_is_split_where_its_trees_end(tmp_path, chunks):
    doc = spacy.tokens.Doc(
        spacy.vocab.Vocab(),
        words=["Mira", "left", "Bo", "wept"],
        heads=[1, 1, 3, 3],
        deps=["nsubj", "ROOT", "nsubj", "ROOT"],
        ents=["O", "O", "B-PER", "O"],
    )
    spacy.tokens.DocBin(docs=[doc]).to_disk(tmp_path / "a")
    sentences = read_sentences(tmp_path / "a")
    assert [(s.text, s.heads) for s in sentences] == [("Mira left", (2, 0)), ("Bo wept", (2, 0))]
    assert chunks(sentences) == [("Bo", "PER")]


def test_without_spacy_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy.tokens", None)
    with pytest.raises(UserError, match="pip install"):
        write_sentences([SENTENCE], "spacy", tmp_path / "a.spacy")
