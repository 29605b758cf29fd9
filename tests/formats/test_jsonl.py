import json

import pytest

from ls_partial_al._data.codec import sentence_from_json
from ls_partial_al._formats import read_sentences


def test_each_line_is_stamped_and_reads_back(saved, written):
    sentences = [sentence_from_json({"text": "李\u2028a\n", "cut": "\ud83d"})] * 2
    content = written(sentences, "jsonl")
    assert [json.loads(line)["format_version"] for line in content.splitlines()] == [1, 1]
    assert "李" in content
    assert read_sentences(saved(content)) == sentences


def test_newer_format_version_is_refused(saved, refusal):
    message = refusal(saved('{"format_version": 2, "words": []}'))
    assert "line 1: the record has format 2" in message
    assert "Upgrade" in message


@pytest.mark.parametrize("line", ['{"text": "cut', "plain words", "{'text': 'a'}", "3", "{}"])
@pytest.mark.parametrize("number", [1, 2])
def test_one_broken_line_is_named(saved, refusal, line, number):
    lines = ['{"text": "a"}']
    lines.insert(number - 1, line)
    assert f"line {number}: " in refusal(saved("\n".join(lines)))


def test_labels_under_another_key_are_warned_of_once(saved, caplog):
    sentences = read_sentences(saved('{"text": "Mira", "label": [{"from": 0, "to": 4}]}\n' * 3))
    assert [sentence.spans for sentence in sentences] == [None] * 3
    [message] = caplog.messages
    assert 'line 1: "label" seems to hold labels' in message


def test_users_own_fields_raise_no_warning(saved, caplog):
    content = '{"text": "a", "spans": [], "tags": ["news"], "link": "x", "url": "y"}'
    assert read_sentences(saved(content))[0].extra["tags"] == ["news"]
    assert not caplog.records


def test_misspelled_key_is_warned_of(saved, caplog):
    read_sentences(saved('{"text": "a", "spans": [], "unknown_token": [0]}'))
    assert 'Did you mean "unknown_tokens"?' in caplog.text


def test_offsets_that_miss_the_quoted_text_are_warned_of(saved, caplog):
    span = {"start": 3, "end": 7, "label": "PER", "text": "Mira"}
    read_sentences(saved(json.dumps({"text": "🙂 Mira left", "spans": [span]})))
    assert "is 'Mira', but its offsets mark 'ira'" in caplog.text


@pytest.mark.parametrize("text", ["Zoe\u0308 left", "A 👩\u200d🔬 left"])
def test_span_that_cuts_a_character_is_warned_of(saved, caplog, text):
    record = {"text": text, "spans": [{"start": 0, "end": 3, "label": "PER"}]}
    assert read_sentences(saved(json.dumps(record)))[0].spans[0].extent == (0, 3)
    assert "line 1: a span's edge parts a letter from its accent" in caplog.text
