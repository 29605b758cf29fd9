"""The documents here are made up, after the published description of the format."""

import re
from xml.sax.saxutils import escape

import pytest

from ls_partial_al._errors import UserError
from ls_partial_al._formats import detect_format, read_sentences, write_sentences

SGM = """<DOC>
<DOCID> N1 </DOCID>
<HEADLINE>
Rower moves on
</HEADLINE>
<TEXT>
<QUOTE PREVIOUSPOST="an older
post"/>
R&amp;B fan Dr. Holm quit Yes! Boats on
Friday. The Oslo-based firm shrank.
</TEXT>
</DOC>
"""
COUNTED = re.sub(r"<[^>]*>", "", SGM)


def charseq(words):
    start = COUNTED.index(escape(words))
    end = start + len(escape(words)) - 1
    return f'<charseq START="{start}" END="{end}">{escape(words)}</charseq>'


def entity(id, label, head, extent=None):
    return f"""<entity ID="{id}" TYPE="{label}" SUBTYPE="Some">
<entity_mention ID="{id}-1" TYPE="NAM"><extent>{charseq(extent or head)}</extent>
<head>{charseq(head)}</head></entity_mention></entity>"""


def relation(label, first, second):
    return f"""<relation TYPE="{label}"><relation_mention ID="{label}-1">
<relation_mention_argument REFID="{second}-1" ROLE="Arg-2"/>
<relation_mention_argument REFID="{first}-1" ROLE="Arg-1"/></relation_mention></relation>"""


APF = f"""<?xml version="1.0"?>
<!DOCTYPE source_file SYSTEM "apf.v5.1.1.dtd">
<source_file URI="N1.sgm"><document DOCID="N1">
{entity("E1", "PER", "Holm", "R&B fan Dr. Holm")}
{entity("E2", "ORG", "Yes! Boats")}
{entity("E3", "GPE", "Oslo")}
{entity("E4", "ORG", "R&B")}
<timex2 ID="T1"><timex2_mention ID="T1-1"><extent>{charseq("Friday")}</extent></timex2_mention>
</timex2>
{relation("ORG-AFF", "E1", "E2")}
{relation("GEN-AFF", "E2", "E3")}
<event TYPE="Personnel" SUBTYPE="End-Position"><event_mention ID="V1-1">
<anchor>{charseq("quit")}</anchor>
<event_mention_argument REFID="E1-1" ROLE="Person"/>
<event_mention_argument REFID="T1-1" ROLE="Time-Within"/></event_mention></event>
</document></source_file>
"""


@pytest.fixture
def document(tmp_path):
    def save(name="N1", folder=".", sgm=SGM, apf=APF):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        (tmp_path / folder / f"{name}.apf.xml").write_bytes(apf.encode())
        (tmp_path / folder / f"{name}.sgm").write_bytes(sgm.encode())
        return tmp_path / folder / f"{name}.sgm"

    return save


def spans(sentence):
    return [(sentence.text[span.start : span.end], span.label) for span in sentence.spans]


def test_heads_and_triggers_are_marked_in_sentences_that_keep_them_whole(document):
    first, second = read_sentences(document())
    assert (first.id, first.text) == ("N1-0", "R&B fan Dr. Holm quit Yes! Boats on Friday.")
    assert spans(first) == [
        ("R&B", "ORG"),
        ("Holm", "PER"),
        ("quit", "Personnel:End-Position"),
        ("Yes! Boats", "ORG"),
    ]
    assert [(link.from_id, link.label, link.to_id) for link in first.links] == [
        ("E1-1", "ORG-AFF", "E2-1"),
        ("V1-1", "Person", "E1-1"),
    ]
    assert (second.words[:3], second.links) == (["The", "Oslo", "-based"], ())
    assert first.place.endswith("N1.sgm, line 9")


def test_what_is_left_out_is_counted_in_one_warning(document, caplog):
    read_sentences(document())
    [message] = caplog.messages
    for count in ("values and times", "values or times", "links across sentences"):
        assert f"{count} left out: 1" in message
    assert "outside <TEXT> left out: 2" in message


def test_either_file_or_the_folder_may_be_named(document, tmp_path):
    paths = [document(), tmp_path / "N1.apf.xml", tmp_path]
    assert [detect_format(path) for path in paths] == ["ace"] * 3
    assert read_sentences(paths[0]) == read_sentences(paths[1]) == read_sentences(paths[2], "ace")


def test_extension_may_be_in_capitals(document, tmp_path):
    assert read_sentences(document().rename(tmp_path / "N1.SGM"))


def test_windows_line_ends_do_not_shift_the_offsets(document):
    assert read_sentences(document()) == read_sentences(document(sgm=SGM.replace("\n", "\r\n")))


def test_only_the_final_annotation_pass_is_read(document, tmp_path, refusal):
    document(folder="nw/fp1")
    document(folder="nw/fp2")
    assert "the document is also in" in refusal(tmp_path)
    document(folder="nw/timex2norm")
    assert ["timex2norm" in sentence.place for sentence in read_sentences(tmp_path)] == [True] * 2


def test_split_is_seven_to_one_to_two_whatever_the_folders(document, tmp_path):
    for number in range(10):
        document(f"N{number}", "flat")
        document(f"N{number}", f"nested/{9 - number}")

    def names(folder):
        splits = (read_sentences(tmp_path / folder, split=s) for s in ("train", "dev", "test"))
        return [{sentence.extra["doc_id"] for sentence in split} for split in splits]

    train, dev, test = names("flat")
    assert (len(train), len(dev), len(test), len(train | dev | test)) == (7, 1, 2, 10)
    assert names("nested") == [train, dev, test]


def test_split_is_ignored_for_a_file_and_refused_if_empty(document, saved, tmp_path, refusal):
    assert read_sentences(document(), split="dev")
    assert read_sentences(saved("Go on."), split="dev")
    assert "the dev split is empty" in refusal(tmp_path, split="dev")
    assert "train, dev, test" in refusal(tmp_path, split="val")


def test_mention_a_little_off_is_moved_to_its_words(document, caplog):
    second = read_sentences(document(sgm=SGM.replace("The Oslo", "That Oslo")))[1]
    assert spans(second) == [("Oslo", "GPE")]
    assert "moved a few characters, to their words: 1" in caplog.text


def test_mention_whose_words_are_missing_leaves_its_place_unknown(document, caplog):
    second = read_sentences(document(sgm=SGM.replace("Oslo", "Rome")))[1]
    assert (second.spans, second.unknown_tokens) == ((), {1})
    assert "not at their offsets: 1" in caplog.text


def test_annotation_of_another_text_is_refused(document, refusal):
    assert "N1.apf.xml, line 6: the mention is 'Holm'" in refusal(document(sgm="<DOC>No.</DOC>"))


def test_missing_sibling_is_named(document, tmp_path, refusal):
    document().unlink()
    assert "there is no N1.sgm beside it" in refusal(tmp_path / "N1.apf.xml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</document>", "", "this is not valid XML (mismatched tag)"),
        ('.dtd">', '.dtd" [<!ENTITY a "b">]>', "line 2: the XML entity 'a'"),
        (">quit<", ">&a;<", "the XML entity 'a'"),
        (' TYPE="PER"', "", "line 4: <entity> has no TYPE"),
        ("head>", "top>", "line 5: <entity_mention> has no <head>"),
        ('START="', 'START="x', "line 6: <charseq> runs from x"),
        ('REFID="E3-1"', 'REFID="E9-1"', "no mention has the ID E9-1"),
        (' ID="E3-1"', ' ID="E1-1"', "the ID E1-1 is used twice"),
        ("Arg-1", "Arg-3", "lacks its Arg-1"),
    ],
)
def test_fault_in_the_annotation_is_named(document, refusal, old, new, message):
    assert message in refusal(document(apf=APF.replace(old, new)))


def test_dtd_is_not_loaded(document, saved):
    saved("not a DTD <", "apf.v5.1.1.dtd")
    assert read_sentences(document())


def test_sentences_survive_jsonl_and_oneie(document, saved, written):
    sentences = read_sentences(document())
    assert read_sentences(saved(written(sentences, "jsonl"))) == sentences
    assert '"entity_subtype": "Some"' in written(sentences, "oneie")


def test_ace_cannot_be_written():
    with pytest.raises(UserError, match="output format 'ace' is not supported"):
        write_sentences([], "ace", None)
