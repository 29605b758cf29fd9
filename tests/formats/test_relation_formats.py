import json
from dataclasses import replace

import pytest

from ls_partial_al._data.codec import sentence_from_json
from ls_partial_al._formats import detect_format, read_sentences
from tests.support import corpus_file

WORDS = ["Mira", "left", "Norr", "Labs", "."]
SPERT = {
    "tokens": WORDS,
    "entities": [{"type": "PER", "start": 0, "end": 1}, {"type": "ORG", "start": 2, "end": 4}],
    "relations": [{"type": "worked_at", "head": 0, "tail": 1}],
    "orig_id": 7,
}
MIRA, LABS = {"entity_id": "a", "text": "Mira"}, {"entity_id": "b", "text": "Norr Labs"}
RELATION = {
    "id": "r",
    "relation_type": "worked_at",
    "arguments": [MIRA | {"role": "Arg-1"}, LABS | {"role": "Arg-2"}],
}
EVENT = {
    "id": "v",
    "event_type": "Quit",
    "trigger": {"text": "left", "start": 1, "end": 2},
    "arguments": [MIRA | {"role": "Who"}],
}
ONEIE = {
    "doc_id": "d",
    "sent_id": "d-first",
    "sentence": "Mira left Norr Labs.",
    "tokens": WORDS,
    "entity_mentions": [
        {"id": "a", "text": "Mira", "entity_type": "PER", "start": 0, "end": 1, "kind": "NAM"},
        {"id": "b", "text": "Norr Labs", "entity_type": "ORG", "start": 2, "end": 4},
    ],
    "relation_mentions": [RELATION],
    "event_mentions": [EVENT],
}
DYGIE = {
    "doc_key": "d",
    "sentences": [["Well", "."], WORDS],
    "ner": [[], [[2, 2, "PER"], [4, 5, "ORG"]]],
    "relations": [[], [[2, 2, 4, 5, "worked_at"]]],
    "events": [[], [[[3, "Quit"], [2, 2, "Who"]]]],
    "clusters": [[[2, 2], [4, 5]]],
}
RELATIONS = [("Mira", "worked_at", "Norr Labs")]
ARGUMENTS = [("left", "Who", "Mira")]
WRITTEN = ["spert", "oneie", "dygie"]


@pytest.fixture
def read(saved):
    return lambda content: read_sentences(saved(json.dumps(content)))


def spans(sentence):
    return [(sentence.text[s.start : s.end], s.label, s.kind) for s in sentence.spans]


def links(sentence):
    texts = {span.id: sentence.text[span.start : span.end] for span in sentence.spans}
    assert len(texts) == len(sentence.spans)
    return [(texts[link.from_id], link.label, texts[link.to_id]) for link in sentence.links]


def without(record, *keys):
    return {key: value for key, value in record.items() if key not in keys}


SAMPLES = [([SPERT], "spert"), (ONEIE, "oneie"), (DYGIE, "dygie")]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(("content", "format"), SAMPLES)
def test_format_is_detected_and_links_run_from_head_to_tail(saved, content, format, indent):
    path = saved(json.dumps(content, indent=indent))
    assert detect_format(path) == format
    assert links(read_sentences(path)[-1]) == RELATIONS + ARGUMENTS * (format != "spert")


@pytest.mark.parametrize(("content", "format"), SAMPLES)
def test_file_comes_back_by_way_of_jsonl(read, saved, written, caplog, content, format):
    sentences = read_sentences(saved(written(read(content), "jsonl")))
    if format == "oneie":
        entities = [entity | {"mention_type": "UNK"} for entity in content["entity_mentions"]]
        content = content | {"entity_mentions": entities, "pieces": WORDS, "token_lens": [1] * 5}
        content |= {"wnd_id": content["sent_id"], "text": content["sentence"]}
    assert json.loads(written(sentences, format)) == content
    assert not caplog.records


@pytest.mark.parametrize(
    "record",
    [
        {"text": "Mira", "tokens": [[0, 4]], "entity_mentions": []},
        {"text": "Mira", "entities": [], "relations": []},
        {"text": "Mira", "doc_key": "d", "sentences": [["Mira"]]},
    ],
)
def test_jsonl_with_another_formats_keys_is_still_jsonl(saved, record):
    assert detect_format(saved(json.dumps(record))) == "jsonl"


def test_own_text_is_used_only_if_the_tokens_align_with_it(read, caplog):
    assert read(ONEIE)[0].text == "Mira left Norr Labs."
    assert read(ONEIE | {"sentence": "Mira has left."})[0].text == "Mira left Norr Labs ."
    assert "texts that differ from their tokens" in caplog.text


def test_missing_layer_is_unknown_and_an_empty_one_is_complete(read):
    bare = {"tokens": WORDS}
    sentences = read([bare, bare | {"entities": []}, bare | {"relations": []}])
    assert [(s.spans, s.links) for s in sentences] == [(None, None), ((), None), ((), ())]


def test_relation_ends_go_by_role_and_not_by_order(read):
    swapped = RELATION | {"arguments": RELATION["arguments"][::-1]}
    assert links(read(ONEIE | {"relation_mentions": [swapped]})[0])[:1] == RELATIONS


def test_two_events_on_one_trigger_stay_two_spans(read):
    [sentence] = read(ONEIE | {"event_mentions": [EVENT, EVENT]})
    assert spans(sentence).count(("left", "Quit", "trigger")) == 2
    assert len({link.from_id for link in sentence.links if link.label == "Who"}) == 2


def test_textee_argument_that_is_no_entity_becomes_an_untyped_one(read, caplog):
    event = EVENT | {"arguments": [{"entity_id": "x", "role": "From", "start": 2, "end": 3}]}
    record = {"wnd_id": "w", "text": "Mira left Norr Labs.", "tokens": WORDS}
    [sentence] = read(record | {"entity_mentions": [], "event_mentions": [event]})
    assert (sentence.id, sentence.text) == ("w", record["text"])
    assert spans(sentence) == [("left", "Quit", "trigger"), ("Norr", "Untyped", "entity")]
    assert "labelled Untyped: 1" in caplog.text


def test_eeqa_offsets_count_from_s_start(read):
    event = [[11, 12, "Quit"], [10, 10, "Who"], [10, 10, "Agent"]]
    [sentence] = read({"sentence": WORDS, "s_start": 10, "ner": [], "event": [event]})
    assert links(sentence) == [("left Norr", "Who", "Mira"), ("left Norr", "Agent", "Mira")]
    assert len(sentence.spans) == 2


PREDICTED = {
    "predicted_ner": [[], [[2, 2, "PER", 7.5, 0.75]]],
    "predicted_relations": [[], [[2, 2, 4, 5, "worked_at", -1.0, 0.5]]],
}


def test_predictions_are_the_models(read):
    sentence = read(without(DYGIE, "relations", "events") | {"ner": [[], []]} | PREDICTED)[1]
    assert [(s.source, s.confidence) for s in sentence.spans] == [("model", 0.75), ("model", None)]
    assert [(link.source, link.confidence) for link in sentence.links] == [("model", 0.5)]
    assert (sentence.model_tokens, sentence.model_no_links) == ({1, 4}, True)


def test_gold_beside_predictions_is_read_with_a_warning(read, caplog):
    assert read(DYGIE | PREDICTED) == read(DYGIE)
    assert '"predicted_ner" is left out' in caplog.text


@pytest.mark.parametrize(
    ("content", "remark"),
    [
        (DYGIE | {"relations": [[], [[2, 2, 0, 0, "r"]]]}, "links across sentences left out: 1"),
        ([without(SPERT, "relations") | {"relation": [{}]}], '"relation" is kept, but not read'),
        (
            [{"tokens": WORDS, "entities": [{"type": "A", "start": 2, "end": 3, "text": "Labs"}]}],
            '"text" is not what their offsets mark: 1',
        ),
    ],
)
def test_what_is_not_read_is_warned_of_once(read, caplog, content, remark):
    read(content)
    [message] = caplog.messages
    assert remark in message


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([SPERT, 3], "line 1, item 2: the record is 3"),
        ([SPERT | {"tokens": ["a", "b"]}], "entities[1] runs from 2 to 4 in a sentence of 2"),
        ([SPERT | {"tokens": ["a", 1]}], "tokens[1] is 1"),
        ([SPERT | {"entities": SPERT["entities"][:1]}], "relations[0].tail is 1, but"),
        ([SPERT | {"entities": [{"start": 0, "end": 1}]}], 'entities[0] has no "type"'),
        (ONEIE | {"entity_mentions": []}, "entity_id is 'a', but no entity mention"),
        (ONEIE | {"entity_mentions": ONEIE["entity_mentions"] * 2}, "repeats the id 'a'"),
        (ONEIE | {"relation_mentions": [RELATION | {"arguments": []}]}, "one Arg-1 and one Arg-2"),
        (DYGIE | {"ner": [[]]}, '"ner" has 1 items, but the document has 2 sentences'),
        (DYGIE | {"ner": [[], [[0, 0, "PER"]]]}, "ner[1][0] runs from 0 to 0, but its sentence"),
        (DYGIE | {"ner": [[], [[2, "PER"]]]}, 'Write [start, end, "label"]'),
        (DYGIE | {"events": [[], [[]]]}, "events[1][0] is []"),
    ],
)
def test_fault_is_named_with_its_place(saved, refusal, content, message):
    assert message in refusal(saved(json.dumps(content)))


@pytest.mark.parametrize(("content", "format"), SAMPLES)
def test_file_that_was_cut_short_is_refused(saved, refusal, content, format):
    path = saved(json.dumps(content)[:-20])
    assert detect_format(path) == format
    assert "line 1: this is not valid JSON" in refusal(path)


def test_item_of_an_array_is_placed_by_line_and_number(saved):
    path = saved(f"[\n{json.dumps(SPERT)},\n\n{json.dumps(SPERT)}\n]")
    assert read_sentences(path)[1].place == f"{path}, line 4, item 2"


@pytest.mark.parametrize("format", WRITTEN)
def test_unlabelled_text_stays_unlabelled(saved, written, caplog, format):
    [again] = read_sentences(saved(written([sentence_from_json({"text": "Go on"})], format)))
    assert (again.words, again.spans, again.links) == (["Go", "on"], None, None)
    assert not caplog.records


@pytest.mark.parametrize("format", WRITTEN)
@pytest.mark.parametrize(
    ("change", "loss"),
    [
        ({"unknown_tokens": frozenset({1, 4})}, "unknown tokens that read back as O: 2"),
        ({"links_complete": False}, "unknown pairs read back as having no link: 1"),
        ({"model_no_links": True}, "only a model ruled out their other links: 1"),
        ({"model_tokens": frozenset({1})}, "O tags that no longer show they are a model's: 1"),
        ({"labels_seen": ("PER",)}, "rule out labels added later: 2"),
        ({"heads": (2, 0, 4, 2, 2)}, "trees left out: 1"),
    ],
)
def test_what_the_format_cannot_hold_is_warned_of(read, written, caplog, format, change, loss):
    written([replace(read([SPERT])[0], **change)], format)
    assert loss in caplog.text


def test_unlabelled_sentence_in_a_labelled_document_is_warned_of(read, written, caplog):
    first, second = read(DYGIE)
    written([first.unlabelled(), second], "dygie")
    assert "unknown tokens that read back as O: 2" in caplog.text
    assert "unknown pairs read back as having no link: 1" in caplog.text


def test_triggers_that_a_format_cannot_hold_are_warned_of(read, written, caplog):
    event = EVENT | {"trigger": {"start": 1, "end": 3}}
    sentences = read(ONEIE | {"event_mentions": [event]})
    assert json.loads(written(sentences, "dygie"))["events"] == [[[[1, "Quit"], [0, 0, "Who"]]]]
    written(sentences, "spert")
    assert "triggers cut to their first token: 1" in caplog.text
    assert "triggers written as plain spans: 1" in caplog.text


def test_part_of_a_document_loses_its_coreference_chains(read, written, caplog):
    assert "clusters" not in json.loads(written(read(DYGIE)[:1], "dygie"))
    assert "coreference chains: 1" in caplog.text


@pytest.mark.parametrize("format", WRITTEN)
def test_documents_and_ids_survive_every_format(read, saved, written, format):
    sentences = read(DYGIE) + read(ONEIE | {"doc_id": "e"})
    again = read_sentences(saved(written(sentences, format)))
    assert [s.id for s in again] == ["d-0", "d-1", "d-first"]
    assert [json.loads(line)["doc_key"] for line in written(again, "dygie").splitlines()] == [
        "d",
        "e",
    ]


@pytest.mark.parametrize(
    ("corpus", "counts"),
    [
        ("conll04", (231, 6993, 893, 0, 343)),
        ("scierc", (275, 6521, 811, 0, 455)),
        ("casie", (1492, 41048, 2276, 894, 2310)),
        ("phee", (961, 21221, 0, 1003, 5220)),
    ],
)
def test_corpus_has_its_published_counts(corpus, counts):
    sentences = read_sentences(corpus_file(f"{corpus}/dev.json.gz"))
    kinds = [span.kind for s in sentences for span in s.spans if span.label != "Untyped"]
    assert counts == (
        len(sentences),
        sum(len(s.tokens) for s in sentences),
        kinds.count("entity"),
        kinds.count("trigger"),
        sum(len(s.links) for s in sentences),
    )
