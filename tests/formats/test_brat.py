import pytest

from ls_partial_al._data.codec import sentence_from_json
from ls_partial_al._errors import UserError
from ls_partial_al._formats import read_sentences, write_sentences
from tests.support import links

TEXT = "Mira hired Bo and Li.\r\nNorth and South Korea\r\nwept."
ANNOTATION = """\
R1\tknows Arg1:T1 Arg2:T3\t
T1\tPER 0 4\tMira
T2\tHire 5 10\thired
T3\tPER 11 13\tBo
T9\tPER 18 20\tLi
T4\tLOC 23 28;39 44\tNorth Korea
E1\tHire:T2 Agent:T1 Person:T3 Person2:T9
R2\tfrom Arg1:T9 Arg2:T4
A1\tSpeculated E1
#1\tAnnotatorNotes T1\tcheck this
"""


@pytest.fixture
def pair(saved):
    def save(annotation=ANNOTATION, text=TEXT, name="a"):
        saved(text, f"{name}.txt")
        return saved(annotation, f"{name}.ann")

    return save


def test_either_file_or_the_folder_gives_spans_relations_and_events(pair, chunks, caplog):
    path = pair()
    first, second = sentences = read_sentences(path)
    assert sentences == read_sentences(path.with_suffix(".txt")) == read_sentences(path.parent)
    assert sentences == read_sentences(path.parent / "a.*")
    assert links(first) == [
        "Mira knows Bo",
        "hired Agent Mira",
        "hired Person Bo",
        "hired Person Li",
    ]
    assert chunks([second]) == [("North", "LOC"), ("Korea", "LOC")]
    assert "discontinuous" in caplog.text and "links across sentences" in caplog.text


def test_a_document_comes_back_whole(pair, tmp_path):
    write_sentences(read_sentences(pair()), "brat", tmp_path / "out")
    assert (tmp_path / "out" / "a.txt").read_bytes() == TEXT.encode()
    assert sorted((tmp_path / "out" / "a.ann").read_text().splitlines()) == [
        "#1\tAnnotatorNotes T1\tcheck this",
        "A1\tSpeculated E1",
        "E1\tHire:T4 Agent:T1 Person:T2 Person2:T3",
        "R1\tknows Arg1:T1 Arg2:T2",
        "R2\tfrom Arg1:T3 Arg2:T5",
        "T1\tPER 0 4\tMira",
        "T2\tPER 11 13\tBo",
        "T3\tPER 18 20\tLi",
        "T4\tHire 5 10\thired",
        "T5\tLOC 23 28;39 44\tNorth Korea",
    ]


@pytest.mark.parametrize(
    ("text", "start"), [("Go.\r\nMira", 4), ("Go.\nMira", 5), ("😀 Mira", 3), ("\ufeffGo Mira", 4)]
)
def test_offsets_that_were_counted_another_way_still_mark_their_words(pair, chunks, text, start):
    path = pair(f"T1\tPER {start} {start + 4}\tMira", text)
    assert chunks(read_sentences(path)) == [("Mira", "PER")]


def test_no_link_is_an_answer_only_in_a_collection_with_links(pair):
    path = pair("T1\tPER 0 4\tMira")
    assert read_sentences(path)[0].links is None
    pair(name="b")
    assert read_sentences(path)[0].links == ()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T2\tPER 0 3\tOslo", "offsets mark 'Mir'"),
        ("T1\tPER 0 4\tMira", "used twice"),
        ("R1\tknows Arg1:T1 Arg2:T5", "has the id 'T5'"),
        ("T2\tPER 4", "not a line of a brat annotation"),
    ],
)
def test_broken_line_is_named(pair, refusal, line, cause):
    message = refusal(pair(f"T1\tPER 0 4\tMira\n{line}\n"))
    assert "a.ann, line 2: " in message and cause in message


def test_unknown_tokens_are_not_written_in_silence(tmp_path, caplog):
    sentence = sentence_from_json({"text": "a b", "spans": [], "unknown_tokens": [1]})
    write_sentences([sentence], "brat", tmp_path)
    assert "unknown tokens that read back as O: 1" in caplog.text


def test_output_stays_inside_a_new_folder(tmp_path):
    sentences = [sentence_from_json({"text": "a", "doc_id": name}) for name in ("../x", "..?X")]
    write_sentences(sentences, "brat", tmp_path / "out")
    assert sorted(file.name for file in tmp_path.rglob("*.txt")) == ["_._X-2.txt", "_._x.txt"]
    for path in (tmp_path / "out", None):
        with pytest.raises(UserError, match="new or empty folder"):
            write_sentences(sentences, "brat", path)
