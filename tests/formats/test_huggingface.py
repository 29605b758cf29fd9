import json

import pytest

from ls_partial_al._data.codec import sentence_from_json
from ls_partial_al._formats import read_sentences, write_sentences
from ls_partial_al._formats.huggingface import COLUMNS
from tests.formats.test_nothing_lost_in_silence import SPANS, THINGS

WORDS = ["Ida", "Lund", "saw", "Bergen"]
NAMES = ["O", "B-PER", "I-PER", "B-LOC"]
FOUND = [("Ida Lund", "PER"), ("Bergen", "LOC")]
NUMBERED = json.dumps({"tokens": WORDS, "ner_tags": [1, 2, 0, 3]})
CARD = """---
dataset_info:
  features:
  - name: pos_tags
    sequence:
      class_label:
        names: [A, B, C, D]
  - name: ner_tags
    sequence:
      class_label:
        names: {'0': O, '1': B-PER, '2': I-PER, '3': B-LOC}
---
"""


@pytest.mark.parametrize(("words", "tags"), [("tokens", "ner_tags"), ("words", "labels")])
def test_string_tags_are_spans_and_other_columns_are_kept(read, chunks, words, tags):
    row = {"id": "7", words: WORDS, tags: ["B-PER", "I-PER", "O", "B-LOC"], "spans": ["PER: Ida"]}
    [sentence] = read(json.dumps(row))
    assert chunks([sentence]) == FOUND
    assert (sentence.id, sentence.extra) == ("7", {"field:spans": ["PER: Ida"]})


def test_numbered_tags_are_refused_until_they_have_names(saved, refusal, read, chunks):
    assert "--tag-names" in refusal(saved(NUMBERED))
    assert "only 0 to 2 have names" in refusal(saved(NUMBERED), tag_names=NAMES[:3])
    assert chunks(read(NUMBERED, tag_names=NAMES)) == FOUND
    assert read(NUMBERED.replace("3]", "-100]"), tag_names=NAMES)[0].unknown_tokens == {3}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("README.md", CARD),
        (
            "dataset_info.json",
            json.dumps({"features": {"ner_tags": {"feature": {"names": NAMES}}}}),
        ),
        ("label.json", json.dumps({name: NAMES.index(name) for name in sorted(NAMES)})),
    ],
)
def test_names_are_found_in_the_datasets_own_files(tmp_path, saved, chunks, name, content):
    (tmp_path / "data").mkdir()
    saved(content, name)
    saved(NUMBERED, "data/train.jsonl")
    assert chunks(read_sentences(tmp_path)) == FOUND


@pytest.mark.parametrize(
    ("tags", "cause"), [(["O"], "has 1 tags"), (["B-PER", "I-PER", "O", "?"], "not a tag")]
)
def test_wrong_tags_are_refused(saved, refusal, tags, cause):
    assert cause in refusal(saved(json.dumps({"tokens": WORDS, "ner_tags": tags})))


def test_tags_that_were_changed_after_the_export_count(written, read, chunks, caplog):
    text = written([sentence_from_json(SPANS | {"topic": "work"})], "huggingface")
    [back] = read(text.replace("B-PER", "B-LOC"))
    assert chunks([back]) == [("Mira", "LOC"), ("Norr Labs", "ORG")]
    assert back.extra == {"topic": "work"}
    assert '"details" do not fit' in caplog.text


def test_datasets_loads_unlike_splits_as_one_and_saves_what_we_read_back(tmp_path, monkeypatch):
    datasets = pytest.importorskip("datasets")
    splits = {
        "train": [sentence_from_json({"text": "Nothing here", "spans": []})],
        "test": [sentence_from_json(record | {"id": 3}) for _, record in THINGS.values()],
    }
    files = {split: str(tmp_path / f"{split}.jsonl") for split in splits}
    for split, sentences in splits.items():
        write_sentences(sentences, "huggingface", tmp_path / f"{split}.jsonl")
    # Otherwise it reports each load to a server.
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    loaded = datasets.load_dataset("json", data_files=files, cache_dir=str(tmp_path / "cache"))
    types = {
        name: datasets.List(datasets.Value(*kind))
        if isinstance(kind, list)
        else datasets.Value(kind)
        for name, kind in COLUMNS.items()
    }
    assert loaded["train"].features == loaded["test"].features == types
    spans = loaded["test"][list(THINGS).index("spans")]
    assert spans["ner_tags"] == ["B-PER", "O", "B-ORG", "I-ORG", "O"]
    loaded["test"].to_json(tmp_path / "saved.jsonl")
    assert read_sentences(tmp_path / "saved.jsonl") == splits["test"]
