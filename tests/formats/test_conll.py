from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ls_partial_al._data.codec import sentence_from_json
from ls_partial_al._data.sentence import Sentence, Span
from ls_partial_al._formats import read_sentences


def tagged(tags):
    return "".join(f"{word} {tag}\n" for word, tag in zip("abcdefg", tags.split(), strict=False))


def chunks(sentence):
    return [(sentence.text[span.start : span.end], span.label) for span in sentence.spans]


def record(text, *spans, **fields):
    spans = [dict(zip(("start", "end", "label", "source"), span, strict=False)) for span in spans]
    return sentence_from_json({"text": text, "spans": spans, **fields})


@pytest.mark.parametrize(
    "tags",
    [
        "I-X I-X I-X B-X I-Y O",
        "B-X I-X I-X B-X B-Y O",
        "B-X I-X E-X S-X S-Y O",
        "B-X I-X L-X U-X U-Y O",
        "B-X M-X E-X S-X S-Y O",
        "I-X I-X E-X I-X I-Y O",
        "b-X i-X i-X b-X b-Y o",
    ],
)
def test_every_scheme_gives_the_same_spans(saved, tags):
    [sentence] = read_sentences(saved(tagged(tags)))
    assert chunks(sentence) == [("a b c", "X"), ("d", "X"), ("e", "Y")]


def test_tags_without_a_prefix_are_read_as_runs(saved, caplog):
    [sentence] = read_sentences(saved(tagged("PER PER O LOC O")))
    assert chunks(sentence) == [("a b", "PER"), ("d", "LOC")]
    assert "no B- or I- prefix" in caplog.text


@pytest.mark.parametrize(
    ("tags", "open_sides"),
    [
        ("_ I-X _", (True, True)),
        ("_ B-X _", (False, True)),
        ("_ E-X _", (True, False)),
        ("_ S-X _", (False, False)),
        ("O I-X O _", (False, False)),
    ],
)
def test_span_beside_an_unknown_token_is_open_unless_its_tag_closes_it(saved, tags, open_sides):
    [sentence] = read_sentences(saved(tagged(tags)))
    assert [(span.open_start, span.open_end) for span in sentence.spans] == [open_sides]
    assert sentence.unknown_tokens == {i for i, tag in enumerate(tags.split()) if tag == "_"}


@pytest.mark.parametrize("content", ["a _\nb _\n", "a\nb\n"])
def test_sentence_with_no_known_tag_is_unlabelled(saved, content):
    assert read_sentences(saved(content), "conll") == [Sentence("a b", ((0, 1), (2, 3)))]


def test_tab_file_keeps_hashes_spaces_and_empty_words(saved):
    [sentence] = read_sentences(saved("#\tO\nSan Remo\tB-LOC\n\tO\n#fun\tO\t\n"))
    assert sentence.words == ["#", "San Remo", " ", "#fun"]
    assert chunks(sentence) == [("San Remo", "LOC")]


def test_word_may_hold_a_space_in_a_file_without_tabs(saved, caplog):
    [sentence] = read_sentences(saved("to TO O\nSan Remo NNP B-LOC\n# SYM O\n"))
    assert (sentence.words, chunks(sentence)) == (["to", "San Remo", "#"], [("San Remo", "LOC")])
    assert "word with a space: 1 (first in line 2)" in caplog.text


def test_sentence_with_a_further_column_is_not_taken_for_such_words(saved, refusal):
    assert "line 5: " in refusal(saved("a O\nb O\nc O\n\nMira NNP B-PER\nleft VBD O\n"))


def test_columns_may_be_lined_up(saved):
    [sentence] = read_sentences(saved("Mira\t\tNNP\tB-PER\ndeparted\tVBD\tO\n  .   .  O\n"))
    assert sentence.columns == (("NNP",), ("VBD",), (".",))


def test_docstart_lines_and_columns_survive(saved, written, caplog):
    start = "-DOCSTART-\t-X-\tO\n\n"
    content = f"{start}Mira\tNNP\tB-PER\n\nGo\tVB\tO\n\n{start}{start}Oslo\tNNP\t_\n\n{start}"
    path = saved(content)
    sentences = read_sentences(path)
    assert [sentence.text for sentence in sentences] == ["Mira", "Go", "Oslo"]
    assert sentences[1].place == f"{path}, line 5"
    assert written(read_sentences(saved(written(sentences, "jsonl"))), "conll") == content
    assert not caplog.records


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("left", "has 1 column, but other lines have 2"),
        ("San B-LOC Remo I-LOC", "has 4 columns"),
        ("left 0", "'0', which is not a tag"),
        ("left B-", "'B-', which is not a tag"),
        ("left PER", "'PER', which is not a tag"),
    ],
)
@pytest.mark.parametrize("number", [1, 3])
def test_one_broken_line_is_named(saved, refusal, line, cause, number):
    lines = ["Mira B-PER", "then O", "Oslo B-LOC"]
    lines.insert(number - 1, line)
    message = refusal(saved("\n".join(lines)))
    assert f"line {number}: " in message
    assert cause in message


@pytest.mark.parametrize("tag", ["I", "b_per", "per-b"])
def test_misplaced_prefix_is_not_taken_for_a_label(saved, refusal, tag):
    assert f"{tag!r}, which is not a tag" in refusal(saved(tagged(f"O {tag} O")))


def test_every_written_line_has_the_same_columns(written):
    sentences = [record("a", columns=[["NN", "x"]]), record("b").unlabelled()]
    assert written(sentences, "conll") == "a\tNN\tx\tO\n\nb\t_\t_\t_\n\n"


def test_rest_of_a_span_that_was_left_out_is_unknown(written):
    sentence = record("a b c d e", (0, 5, "X"), (4, 7, "Y"))
    assert written([sentence], "conll").split()[1::2] == ["B-X", "I-X", "I-X", "_", "O"]


def test_open_start_does_not_merge_with_the_span_before(written):
    sentence = replace(record("a b"), spans=(Span(0, 1, "X"), Span(2, 3, "X", open_start=True)))
    assert written([sentence], "conll").split()[1::2] == ["B-X", "B-X"]


def test_losses_are_told_once_with_counts(written, caplog):
    sentence = record(
        "a b c", (0, 3, "X", "model"), (0, 1, "Y"), unknown_tokens=[2], heads=[0, 1, 1]
    )
    older = record("a b c", labels_seen=["Y"])
    written([sentence, sentence, older], "conll")
    [message] = caplog.messages
    for loss in ("spans left out: 2", "trees left out: 2", "model's: 2", "open: 2", "later: 3"):
        assert loss in message


def test_awkward_words_and_labels_do_not_corrupt_the_file(saved, written, caplog):
    tokens = [[0, 3], [4, 14], [15, 18]]
    sentence = record("a\nb -DOCSTART- c\td", (0, 3, "job title"), tokens=tokens)
    [back] = read_sentences(saved(written([sentence], "conll")))
    assert back.words == ["a b", "DOCSTART", "c d"]
    assert chunks(back) == [("a b", "job title")]
    assert "respelled to fit a line: 3" in caplog.text


WORDS = st.sampled_from(["#", "_", "O", "a b", "👩\u200d🔬", "e\u0301", "שלום", "a\u2028b", "\xa0"])
TAGS = st.sampled_from(["O", "_", "B-X", "I-X", "B-y z", "I-y z"])


@settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.lists(st.lists(st.tuples(WORDS, TAGS), min_size=1, max_size=6), min_size=1, max_size=3))
def test_what_was_read_reads_back_the_same(saved, written, blocks):
    content = "\n".join("".join(f"{word}\t{tag}\n" for word, tag in rows) for rows in blocks)
    sentences = read_sentences(saved(content), "conll")
    assert [each.words for each in sentences] == [[word for word, _ in rows] for rows in blocks]
    for format in ("conll", "jsonl"):
        assert read_sentences(saved(written(sentences, format))) == sentences
