"""The keys that OneIE's `IEDataset` and TextEE's `load_E2E_data` look up with no default."""

import json

import pytest

from ls_partial_al._demo.sample import sample_sentences
from ls_partial_al._formats import read_sentences, write_sentences

LAYERS = {"entity_mentions", "relation_mentions", "event_mentions"}


@pytest.fixture
def converted(cli, tmp_path):
    def convert(task, *options):
        write_sentences(sample_sentences(task)[:20], "jsonl", tmp_path / "in.jsonl")
        out = tmp_path / "out.json"
        told = cli("convert", tmp_path / "in.jsonl", "--to=oneie", "-o", out, *options).err
        return [json.loads(line) for line in out.read_text().splitlines()], told

    return convert


@pytest.mark.parametrize("task", ["ner", "relations", "events"])
def test_a_record_has_every_key_that_the_loaders_need(converted, task):
    records, told = converted(task)
    for record in records:
        assert record.keys() >= {"doc_id", "wnd_id", "text", "tokens", *LAYERS}
        assert len(record["token_lens"]) == len(record["tokens"])
        assert sum(record["token_lens"]) == len(record["pieces"])
        assert {entity["mention_type"] for entity in record["entity_mentions"]} <= {"UNK"}
    assert len({(record["doc_id"], record["wnd_id"]) for record in records}) == 20
    assert "--pieces" in told


def test_the_empty_layers_of_an_entity_corpus_do_not_come_back_as_no_link(converted, tmp_path):
    converted("ner")
    for sentence in read_sentences(tmp_path / "out.json"):
        assert sentence.links is None and "oneie" not in sentence.extra
        assert not any(span.extra for span in sentence.spans)


def test_a_numbered_sentence_has_a_string_for_oneie_and_comes_back_numbered(read, written):
    line = written(read('{"id": 7, "text": "Go on", "spans": []}'), "oneie")
    assert json.loads(line)["sent_id"] == "7"
    assert read(line)[0].id == 7


def test_pieces_are_the_sub_words_of_the_named_encoder(converted, cli, tiny_encoder, tmp_path):
    records, told = converted("events", "--pieces", tiny_encoder)
    assert "--pieces" not in told and any(max(r["token_lens"]) > 1 for r in records)
    for record in records:
        pieces = iter(record["pieces"])
        words = ["".join(next(pieces) for _ in range(n)) for n in record["token_lens"]]
        for word, token in zip(words, record["tokens"], strict=True):
            assert word.replace("##", "") == token or "[UNK]" in word
    wrong = cli("convert", tmp_path / "in.jsonl", "--to=conll", "--pieces", tiny_encoder, expect=2)
    assert "--to oneie" in wrong.err
