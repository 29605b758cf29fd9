"""The ways in which people lay out a token a line all give the same sentences."""

import pytest

from ls_partial_al._data.codec import sentence_from_json
from ls_partial_al._formats.io import limits
from tests.support import markup

SENTENCES = [
    [("#5", "O"), ("Ida", "B-PER"), ("Lund", "I-PER"), ("won", "O"), (".", "O")],
    [("Bergen", "B-LOC"), ("cheered", "O"), (".", "O")],
]
RIGHT = ["#5 [Ida Lund|PER] won .", "[Bergen|LOC] cheered ."]
RUNS = ["\t".join(map(" ".join, zip(*rows, strict=True))) for rows in SENTENCES]


def laid_out(line, between="\n", top="", before="", end="\n"):
    def row(s, n, word, tag):
        prefix, _, label = tag.partition("-")
        suffixed, scored = (f"{label}-{prefix}", f"{prefix}_{label}") if label else (tag, tag)
        return line.format(s=s, n=n, word=word, tag=tag, suffixed=suffixed, scored=scored) + end

    blocks = (
        before.format(s=s) + "".join(row(s, n, *each) for n, each in enumerate(rows, 1))
        for s, rows in enumerate(SENTENCES, 1)
    )
    return top + between.join(blocks)


LAYOUTS = {
    "suffixes": laid_out("{word}\t{suffixed}"),
    "underscores": laid_out("{word} {scored}"),
    "tag first": laid_out("{tag}\t{word}"),
    "tag in the middle": laid_out("{word} {tag} x"),
    "comments": laid_out("{word} {tag}", before="# checked\n# blood type O\n"),
    "comments for blank lines": laid_out("{word}\t{tag}", "", before="# sent_id = {s}\n"),
    "column names": laid_out("{word} X {tag}", top="TOKEN POS NER\n"),
    "word second": laid_out("X {word} {tag}", top="pos word tag\n"),
    "title": laid_out("{word} {tag}", top="Race reports\n\n"),
    "title with no gap": laid_out("{word}\t{tag}", top="Race reports of 2026\n"),
    "token numbers": laid_out("{n}\t{word}\t{tag}"),
    "token numbers alone": laid_out("{n} {word} {tag}", ""),
    "sentence numbers": laid_out("{s}\t{n}\t{word}\t{tag}", ""),
    "GermEval": laid_out("{n}\t{word}\t{tag}\tO", before="#\thttp://example.org\t[2010]\n"),
    "Universal NER": laid_out("{n}\t{word}\t{tag}\t-\t-", before="# sent_id = {s}\n"),
    "spaCy's IOB": laid_out("{word}|X|{tag}", end=" "),
    "bars": laid_out("{word}|{tag}", end=" "),
    "slashes": laid_out("{word}/{tag}", end=" "),
    "table whose ids restart": laid_out("{n},{word},X,{tag}", "", "id,text,upos,ner\n"),
    "table whose id is the sentence's": laid_out("{s};{word};{tag}", "", "id;word;tag\n"),
    "table of documents": laid_out("d{s},1,{word},{tag}", "", "doc,sentence,word,tag\n"),
    "table with ids such as 1.0": laid_out("{n}.0,{word},{tag}", "", "id,word,tag\n"),
    "table with stray empty rows": laid_out("{n},{word},{tag}\n,,", "", "id,word,tag\n"),
    "quotes and tabs": laid_out('"{word}"\t"{tag}"'),
    "named columns that end in _": laid_out("{word}\t{tag}\t_", top="TOKEN\tNE-LIT\tMISC\n"),
    "a cell of tags": "\n".join(RUNS),
    "table with a cell of tags": "\n".join(["sentence,tags", *RUNS]).replace("\t", ","),
    "table with no header": laid_out("{n},{word},{tag}", ""),
    "table with tags of any name": laid_out("{word},{tag}", top="text,gold\n"),
    "CoNLL-U Plus": laid_out("{n}\t{tag}\t{word}", top="# global.columns = ID X:NE FORM\n"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_does_not_change_the_sentences(read, layout):
    assert list(map(markup, read(LAYOUTS[layout]))) == RIGHT


def test_naming_the_words_column_keeps_the_tags(read, saved, refusal):
    content = laid_out("{word},{tag},x", top="Wort,Tag,comment\n")
    assert "--text-field" in refusal(saved(content, "a.csv"))
    assert list(map(markup, read(content, "a.csv", text_field="Wort"))) == RIGHT


def test_comments_give_ids_and_text_and_the_others_are_counted(read, caplog):
    content = "# newdoc id = d\n# sent_id = a\n# text = Go!\n# by Bo\nGo O\n! O\n\nOn O\n"
    found = [(each.id, each.text, each.extra) for each in read(content)]
    assert found == [("a", "Go!", {"doc_id": "d"}), (None, "On", {"doc_id": "d"})]
    assert "comments left out: 1 (first in line 4)" in caplog.text


@pytest.mark.parametrize(
    ("tags", "found"),
    [
        ("E-MAIL-B E-MAIL-I PER-B", [("a b", "E-MAIL"), ("c", "PER")]),
        ("B-TYPE-B I-TYPE-B O", [("a b", "TYPE-B")]),
        ("B I O", [("a b", "Entity")]),
    ],
)
def test_the_whole_file_settles_what_a_tag_means(read, chunks, tags, found):
    content = "".join(f"{word} {tag}\n" for word, tag in zip("abc", tags.split(), strict=True))
    assert chunks(read(content, format="conll")) == found


@pytest.mark.parametrize(
    "content", ["word,tag\n,B-PER\n,O\n", "\tB-PER\n\tO\n\tO\n", "1\t\tB-PER\tO\n2\t\tO\tO\n"]
)
def test_tags_without_words_are_refused(saved, refusal, content):
    assert "the column of the words is empty" in refusal(saved(content))


def test_file_without_blank_lines_advises_documents_which_splits_it(read, caplog):
    content = "-DOCSTART- O\n" + "Ida B-PER\nwon O\n. O\n" * 3
    assert len(read(content)) == 1
    assert "--documents splits them" in caplog.text
    sentences = read(content, documents=True)
    assert list(map(markup, sentences)) == ["[Ida|PER] won ."] * 3
    assert [list(each.extra) for each in sentences] == [["conll_docstart"], [], []]


def test_overlong_sentence_advises_documents_only_where_that_helps(saved, refusal, monkeypatch):
    monkeypatch.setattr(limits, "SENTENCE_CHARACTERS", 5)
    assert "--documents" in refusal(path := saved("Ida B-PER\nwon O\n"))
    assert "--documents" not in refusal(path, documents=True)
    assert "--documents" not in refusal(saved('[{"tokens": ["Ida", "won"], "entities": []}]'))


NESTED = [("Bergen Port Board", "ORG"), ("Bergen Port", "FAC"), ("Bergen", "LOC")]


def test_documents_may_differ_in_their_number_of_tag_columns(read, chunks):
    deep = "Bergen\tB-LOC\tB-FAC\tB-ORG\t\nPort\tO\tI-FAC\tI-ORG\t\nBoard\tO\tO\tI-ORG\t\n"
    assert chunks(read(f"Ida\tB-PER\tO\t\n\n{deep}")) == [("Ida", "PER"), *NESTED]


def test_nested_spans_get_a_column_each_unless_a_tag_is_unknown(written, read, chunks, caplog):
    spans = [{"start": 0, "end": len(words), "label": label} for words, label in NESTED]
    record = {"text": "Bergen Port Board met", "spans": spans}
    content = written([sentence_from_json(record)], "conll")
    assert content.startswith("Bergen\tB-LOC\tB-FAC\tB-ORG\n")
    assert chunks(read(content)) == NESTED and "WARNING" not in caplog.text
    content = written([sentence_from_json(record | {"unknown_tokens": [3]})], "conll")
    assert chunks(read(content)) == NESTED[:1]
    assert "nested or overlapping spans left out: 2" in caplog.text


def test_of_two_spans_on_the_same_words_the_outer_columns_stays_first(read, written, chunks):
    sentences = read("Bergen B-ORG B-LOC\nbeat O O\nBrann B-ORG O\n")
    for each in (sentences, read(written(sentences, "conll"))):
        assert [label for _, label in chunks(each)] == ["ORG", "LOC", "ORG"]


def test_a_cell_of_tags_must_have_one_for_each_word(saved, refusal):
    assert "line 2: this sentence has 3 words, but 2" in refusal(saved("a b\tO O\nc d e\tO O\n"))
