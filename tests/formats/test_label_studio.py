import csv
import io
import json

import pytest

from ls_partial_al._formats import read_sentences
from ls_partial_al._formats.label_studio import read_task
from ls_partial_al._formats.other_annotations import versions_of
from tests.support import links, markup

TEXT = "👩‍🔬 Mira left Oslo-based Acme.\r\nBo wept."


def region(words, label, shift=0, **value):
    start = TEXT.index(words) + shift
    value = {"start": start, "end": start + len(words), "text": words, "labels": [label], **value}
    return {"id": words, "from_name": "ner", "to_name": "doc", "type": "labels", "value": value}


def relation(source, target, direction="right"):
    ends = {"from_id": source, "to_id": target}
    return {"type": "relation", **ends, "direction": direction, "labels": ["r"]}


def task(*annotations, id=1):
    annotations = [a if isinstance(a, dict) else {"result": a} for a in annotations]
    return {"id": id, "data": {"title": "News", "story": TEXT}, "annotations": annotations}


@pytest.fixture
def exported(read):
    return lambda *tasks, **options: read(json.dumps(tasks), "export.json", **options)


@pytest.mark.parametrize("shift", [0, 2])
def test_span_after_emoji_keeps_its_text_in_either_unit(exported, chunks, shift):
    results = [
        region("Mira ", "PER", shift),
        region("Oslo", "LOC", shift),
        region("Bo", "PER", shift),
    ]
    sentences = exported(task(results))
    assert chunks(sentences) == [("Mira", "PER"), ("Oslo", "LOC"), ("Bo", "PER")]
    assert [(s.id, s.extra["title"], s.links) for s in sentences] == [
        ("1-0", "News", None),
        ("1-1", "News", None),
    ]


def test_empty_annotation_is_an_answer_and_a_skip_is_none(exported):
    skip = {"result": [region("Bo", "PER")], "was_cancelled": True}
    tasks = task([]), task(skip, id=2), task(id=3), task([region("Mira", "PER")], id=4)
    assert [sentence.spans for sentence in exported(*tasks)[:6:2]] == [(), None, None]


def test_project_without_spans_vouches_for_nothing(exported):
    choice = {"type": "choices", "value": {"choices": ["sad"]}}
    assert exported(task([choice]), text_field="story")[0].spans is None


@pytest.mark.parametrize(
    ("direction", "expected"),
    [("right", ["Mira r Acme"]), ("left", ["Acme r Mira"]), ("bi", ["Acme r Mira", "Mira r Acme"])],
)
def test_relation_keeps_its_direction(exported, direction, expected):
    results = [relation("Mira", "Acme", direction), region("Mira", "PER"), region("Acme", "ORG")]
    first, second = exported(task(results))
    assert (links(first), second.links) == (expected, ())


def test_ground_truth_counts_then_the_latest_and_all_come_back(exported, written, chunks):
    def by(label, day, **more):
        return {"result": [region("Mira", label)], "updated_at": f"2026-01-0{day}", **more}

    sentences = exported(task(by("A", 1, ground_truth=True), by("B", 3), by("C", 2)))
    assert [label for _, label in chunks(versions_of(sentences[0]))] == ["C", "B", "A"]
    [back] = json.loads(written(sentences, "label-studio"))
    assert back["data"] == {"story": TEXT, "id": 1, "title": "News"}
    assert [a["result"] for a in back["annotations"]] == [[region("Mira", x)] for x in "CBA"]


def as_csv(rows):
    content = io.StringIO()
    writer = csv.DictWriter(content, rows[0])
    writer.writeheader()
    writer.writerows(r | {"ner": json.dumps(r["ner"])} if "ner" in r else r for r in rows)
    return content.getvalue()


@pytest.mark.parametrize("dump", [json.dumps, as_csv])
def test_reduced_export_is_read_and_says_what_it_lacks(read, chunks, caplog, dump):
    def row(id, annotation_id, *labels):
        regions = {"ner": [region("Mira", label)["value"] for label in labels]} if labels else {}
        return {"id": id, "text": TEXT, "annotation_id": annotation_id, **regions}

    sentences = read(dump([row(1, 5, "NEW"), row(1, 4, "OLD"), row(2, 6), row(3, "")]))
    assert chunks(versions_of(sentences[0])) == [("Mira", "OLD"), ("Mira", "NEW")]
    assert [sentence.spans for sentence in sentences[2::2]] == [(), None]
    assert "lacks relations" in caplog.text


def test_one_task_is_read_without_a_file():
    found = read_task(task([region("Mira", "PER"), region("left", "?")], {"skipped": True}), "here")
    plain, labelled = found.split()
    assert (found.skips, [sentence.spans for sentence in plain]) == (1, [None, None])
    assert markup(labelled[0]) == "👩‍🔬 [Mira|PER] _left Oslo-based Acme ."


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (task([region("Mira", "PER", text="Zed")]) | {"data": {"t": TEXT}}, "quotes 'Zed'"),
        (task(), "--text-field"),
        ({"data": {"text": "s3://bucket/a.txt"}}, "addresses of texts"),
        ({"data": {"text": "Mira", "pal_key": "k"}}, "a campaign's question"),
    ],
)
def test_task_that_would_be_misread_is_refused(saved, refusal, record, cause):
    assert cause in refusal(saved(json.dumps([record])))


def test_each_of_two_texts_is_a_document_with_its_own_regions(exported, chunks, caplog):
    value = {"start": 0, "end": 4, "text": "News", "labels": ["ORG"]}
    head = {"id": "h", "from_name": "top", "to_name": "head", "type": "labels", "value": value}
    body = [region("Mira", "PER"), region("Acme", "ORG"), relation("Mira", "Acme")]
    tasks = task([head, *body]), task([], id=2)
    sentences = exported(*tasks)
    assert chunks(sentences) == [("News", "ORG"), ("Mira", "PER"), ("Acme", "ORG")]
    assert [s.id for s in sentences[:4]] == ["1-title", "1-story-0", "1-story-1", "2-title"]
    assert (links(sentences[1]), caplog.text) == (["Mira r Acme"], "")
    assert chunks(exported(*tasks, text_field="title")) == [("News", "ORG")]
    assert "other texts are left out" in caplog.text


def test_target_storage_is_read_as_one_export(tmp_path, saved, chunks):
    stored = {9: (1, [region("Mira", "OLD")]), 10: (2, []), 11: (1, [region("Mira", "NEW")])}
    for id, (task_id, result) in stored.items():
        saved(json.dumps({"id": id, "result": result, "task": task(id=task_id)}), str(id))
    sentences = read_sentences(tmp_path)
    assert chunks(versions_of(sentences[0])) == [("Mira", "OLD"), ("Mira", "NEW")]
    assert [(s.id, s.spans) for s in sentences[2:]] == [("2-0", ()), ("2-1", ())]
    assert chunks(read_sentences(tmp_path / "9")) == [("Mira", "OLD")]


def test_offsets_that_grew_to_whole_words_count(exported, chunks, caplog):
    grown = region("Oslo-based Acme", "ORG", text="sed Ac")
    assert chunks(exported(task([grown]) | {"data": {"t": TEXT}})) == [("Oslo-based Acme", "ORG")]
    assert "the offsets count: 1" in caplog.text


@pytest.mark.parametrize("is_annotated", [False, True])
def test_dialogue_is_refused_as_one(saved, refusal, is_annotated):
    value = {"start": "0", "end": "0", "startOffset": 0, "endOffset": 2, "paragraphlabels": ["X"]}
    turns = {"data": {"chat": [{"author": "A", "text": "Hi"}]}}
    record = task([{"type": "paragraphlabels", "value": value}] * is_annotated) | turns
    assert "dialogues cannot be read" in refusal(saved(json.dumps([record])))
