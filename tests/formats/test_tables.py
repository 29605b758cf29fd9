import csv
import io
import json

import pytest

from ls_partial_al._data.codec import sentence_from_json

TABLE = 'id,text,source\n7,"Zoë left, at last. She said ""no"".",web\n8,Go on,mail\n'
WAYS_TO_SAVE = {
    "semicolons": 'id;text;source\n7;"Zoë left, at last. She said ""no"".";web\n8;Go on;mail\n',
    "bare tabs": 'id\ttext\tsource\n7\tZoë left, at last. She said "no".\tweb\n8\tGo on\tmail\n',
    "title": f"Comments of May,,\nText\n\n{TABLE}",
    "spaces": TABLE.replace("id,text,", "id, text, ")
    .replace('7,"', '7, "')
    .replace(",m", ", m")
    .replace(",w", ", w"),
    "hint": f"sep=,\n{TABLE}",
    "empty rows": TABLE.replace("web\n", "web\n,,\n\n"),
    "empty column": TABLE.replace("\n", ",\n"),
    "other case": TABLE.replace("id,text", "ID, Text "),
    "header again": TABLE.replace("web\n", "web\nid,text,source\n"),
    "crlf": TABLE.replace("\n", "\r\n"),
    "no last newline": TABLE.rstrip(),
    "utf-16": TABLE.encode("utf-16"),
    "bom": TABLE.encode("utf-8-sig"),
    "cp1252": TABLE.encode("cp1252"),
}


def rows(content):
    return list(csv.DictReader(io.StringIO(content, newline="")))


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_way_of_saving_does_not_change_a_table(read, way, name):
    found = [(s.id, s.text, s.extra["source"]) for s in read(WAYS_TO_SAVE[way], name)]
    assert found == [
        ("7-0", "Zoë left, at last.", "web"),
        ("7-1", 'She said "no".', "web"),
        ("8", "Go on", "mail"),
    ]


def test_rows_come_back_with_their_columns_and_spans_in_the_whole_text(read, written):
    text = " Mira left.\r\n\r\n👩‍🔬 Oslo wept. "
    first, second = read(f'Doc ID,Body,links\r\nd,"{text}",none\r\n', "a.csv")
    spans = [{"start": 4, "end": 8, "label": "LOC"}]
    second = sentence_from_json({"text": second.text, "spans": spans, **second.extra})
    [row] = rows(written([first, second], "csv"))
    [span] = json.loads(row["spans"])
    assert (row["Doc ID"], row["Body"], row["field:links"]) == ("d", text, "none")
    assert text[span["start"] : span["end"]] == "Oslo"
    assert json.loads(row["unknown_tokens"]) == [0, 1, 2]


@pytest.mark.parametrize("text", ["=1+1", "+1 vote", "-x", "@me", " =1", "\tx", "'=1", "''@"])
def test_no_cell_is_a_formula_and_the_text_reads_back(read, written, text):
    content = written([sentence_from_json({"id": text, "text": text, text: text})], "csv")
    [row] = rows(content)
    assert row["text"] == row["id"] == row[f"'{text}"] == f"'{text}"
    [back] = read(content, "a.csv")
    assert (back.id, back.text, back.extra[text]) == (text, text, text)


def test_our_table_may_come_back_with_its_header_in_capitals(read, written):
    sentence = sentence_from_json({"text": "Go on", "spans": [], "unknown_tokens": [1]})
    header, row = written([sentence], "csv").splitlines()
    assert read(f"{header.upper()}\n{row}")[0].unknown_tokens == {1}


def test_text_that_was_edited_under_its_tokens_is_pointed_out(read, written, caplog):
    read(written([sentence_from_json({"text": "Go on"})], "csv").replace("Go", "Carry"))
    assert "line 2: the text goes on after its last token" in caplog.text


def test_a_value_is_not_taken_for_the_header(saved, refusal):
    assert "'kind', 'story'" in refusal(
        saved("kind,story\nmail,Go\ncomment,Stay\nmail,No", "a.csv")
    )


def test_apostrophe_in_the_users_table_is_text(read):
    assert read("text\n'-5 is cold', she said\n", "a.csv")[0].text == "'-5 is cold', she said"


@pytest.mark.parametrize(
    "content",
    [
        'Sentence #,Word,POS,Tag\nSentence: 1,San Remo,NNP,B-LOC\n,",",X,O\nSentence: 2,#,X,O\n',
        'text,label\nSan Remo,B-LOC\n",",O\n\n#,O',
        "Tags\n\nNER;TOKEN\nb-LOC;San Remo\nO;,\n;\nO;#\n",
        'San Remo,B-LOC\n",",O\n,\n#,O',
    ],
)
def test_table_of_tokens_is_read_like_conll(read, chunks, content):
    sentences = read(content, "a.csv")
    assert [sentence.words for sentence in sentences] == [["San Remo", ","], ["#"]]
    assert chunks(sentences) == [("San Remo", "LOC")]


def test_empty_tag_is_unknown(read):
    assert read("word,tag\nMira,B-PER\nleft,\n", "a.csv")[0].unknown_tokens == {1}


def test_unclear_text_column_is_settled_by_the_flag(saved, read, refusal):
    for content, field in (("body,comment\nx,Go on\n", "Comment"), ("7,Go on\n", "2")):
        assert "--text-field" in refusal(saved(content, "a.csv"))
        assert [s.text for s in read(content, "a.csv", text_field=field)] == ["Go on"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,Well, no,[]", "has 4 cells"),
        ('2,"Well,[]\n3,x,[]', "double quote"),
        ("2,a,[", "'spans'"),
    ],
)
def test_broken_row_is_named(saved, refusal, row, cause):
    message = refusal(saved(f'id,text,spans\n1,"a\nb",[]\n{row}\n', "a.csv"))
    assert "line 4: " in message and cause in message


def test_a_span_a_row_is_pointed_out(read, caplog):
    assert read("text,start,end,label\nIda won,0,3,PER\n", "a.csv")[0].spans is None
    assert 'a column "spans"' in caplog.text
