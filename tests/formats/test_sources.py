import gzip
import io
import json
import os
import sys
import threading
import tracemalloc
from pathlib import Path

import pytest

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._formats import detect_format, read_sentences, stream_sentences, write_sentences

PARAGRAPH = "The rowers left the harbour at dawn, and were not seen for a week. " * 6


def texts(sentences):
    return [sentence.text for sentence in sentences]


def test_standard_input_can_be_detected_and_then_read(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"Mira B-PER\n"))))
    assert detect_format(Path("-")) == "conll"
    assert read_sentences(Path("-"))[0].place == "standard input, line 1"


def test_named_pipe_is_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["Mira B-PER\n"], daemon=True).start()
    assert texts(read_sentences(pipe)) == ["Mira"]


def test_glob_reads_each_file_in_its_own_format(saved, tmp_path, refusal):
    saved("Go O\non O\n", "b.txt")
    saved('{"text": "Mira"}', "a.txt")
    assert texts(read_sentences(tmp_path / "*.txt")) == ["Mira", "Go on"]
    assert texts(read_sentences(saved("Bo", "[a].txt"))) == ["Bo"]
    assert "no file matches" in refusal(tmp_path / "*.csv")


def test_each_text_of_a_folder_is_a_document(saved, tmp_path, caplog):
    (tmp_path / "may").mkdir()
    for name in ("may/a.txt", "README.txt", "b.pdf", ".hidden.txt"):
        saved("Mira left. Bo wept.", name)
    saved("", "empty.txt")
    found = [(s.extra["doc_id"], s.extra["doc_start"]) for s in read_sentences(tmp_path)]
    assert found == [("may/a", 0), ("may/a", 11)]
    assert "other kinds left out: 2" in caplog.text and "empty files left out: 1" in caplog.text


def test_sentence_of_a_document_knows_its_line(read):
    sentences = read("One. Two.\r\n\r\nThree went\r\non. Four.", documents=True)
    assert [sentence.place[-1] for sentence in sentences] == ["1", "1", "3", "4"]


def test_one_folder_does_not_serve_as_both_train_and_dev(saved, refusal):
    assert "only a folder of ACE" in refusal(saved("Go").parent, split="dev")


@pytest.mark.parametrize(
    ("content", "documents", "count"),
    [
        ("Mira left. Bo wept.\n", None, 1),
        ("Mira left. Bo wept.\n", True, 2),
        (PARAGRAPH, None, 6),
        (PARAGRAPH, False, 1),
        ('{"text": "Mira left. Bo wept."}', None, 1),
        ('{"text": "Mira left. Bo wept."}', True, 2),
        ("id,text\n1,Mira left. Bo wept.", False, 1),
    ],
)
def test_lines_are_split_only_when_asked_or_clearly_paragraphs(read, content, documents, count):
    assert len(read(content, documents=documents)) == count


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: "Go\n" + "a" * 10_100_000, "line 2: this line is longer than the limit"),
        (lambda: '[{"data": {"text": "' + "a" * 20_000_000, "record is longer than the limit"),
        (lambda: "Go\n" + "a " * 60_000, "line 2: this sentence has 119,999 characters"),
        (lambda: "a O\n" * 110_000, "line 1: this sentence is longer than the limit"),
        (lambda: '{"text": "a", "x": ' + "[" * 101 + "]" * 101 + "}", "nested too deeply"),
        (lambda: gzip.compress(b"a" * 10**6) * 10_000, "over 200 times its size"),
        (
            lambda: json.dumps(
                {"text": "a", "spans": [{"start": 0, "end": 1, "label": "X"}] * 101}
            ),
            "more spans lie on one word",
        ),
    ],
)
def test_file_beyond_a_limit_is_refused(saved, refusal, content, cause):
    assert cause in refusal(saved(content()))


@pytest.mark.parametrize("format", ["text", "conll", "csv", "spert", "label-studio"])
def test_where_a_chunk_ends_changes_nothing(saved, written, monkeypatch, format):
    sentences = read_sentences(saved("Zoë B-PER\n😀 O\n\n李 O\n"))
    path = saved(written(sentences, format).replace("\r", "").replace("\n", "\r\n"))
    expected = [(sentence, sentence.place) for sentence in read_sentences(path, format)]
    monkeypatch.setattr("ls_partial_al._formats.io.sources._CHUNK_BYTES", 1)
    assert [(each, each.place) for each in read_sentences(path, format, "utf-8")] == expected


def test_memory_does_not_grow_with_the_file(saved, tmp_path):
    def peak(count):
        path = saved(f"{'word' * 250} O\n\n" * count)
        tracemalloc.start()
        write_sentences(stream_sentences(path), "conllu", tmp_path / "out")
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    # Both are longer than the sample by which the layout is found.
    assert peak(4500) < 1.2 * peak(1500)


@pytest.mark.parametrize("error", [OSError(5, "theirs"), UserError("theirs.", "Fix it.")])
@pytest.mark.parametrize("format", ["jsonl", "conll"])
def test_fault_in_the_sentences_is_no_write_error_and_keeps_the_old_file(saved, format, error):
    def sentences():
        yield Sentence("a", ((0, 1),))
        raise error

    path = saved("old")
    with pytest.raises(type(error), match="theirs") as caught:
        write_sentences(sentences(), format, path)
    assert caught.value is error
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
