"""MATRES with its TimeML, and Universal Propositions."""

import tarfile

import pytest

from ls_partial_al._errors import UserError
from ls_partial_al._research.study.corpora.matres import Relation, read_matres
from ls_partial_al._research.study.corpora.propositions import read_propositions
from tests.research.study.corpora import proposition, timeml
from tests.support import corpus_file

DOCUMENT = timeml([("saw", "PAST"), ("fêted", "FUTURE")])
PAIR = "d\tsaw\tfêted\t10\t11\tBEFORE\n"


def matres(folder, pairs=PAIR, document=DOCUMENT):
    (folder / "news").mkdir()
    (folder / "news" / "d.tml").write_text(document, encoding="utf-8")
    (folder / "news.txt").write_text(pairs, encoding="utf-8")
    return folder / "news.txt"


def test_pair_finds_its_events_by_instance_in_a_folder_or_an_archive(tmp_path):
    path = matres(tmp_path)
    (timeline,) = read_matres(path)
    assert timeline.relations == [Relation("ei10", "ei11", "BEFORE")]
    event = timeline.document.instances["ei11"]
    assert (timeline.document.words[event.word], event.word, event.sentence) == ("fêted", 5, 1)
    assert (event.attributes["tense"], event.attributes["class"]) == ("FUTURE", "OCCURRENCE")
    with tarfile.open(tmp_path / "news.tml.tar.gz", "w:gz") as archive:
        archive.add((tmp_path / "news").rename(tmp_path / "moved"), "news")
    assert read_matres(path) == [timeline]


def test_quoted_cells_decomposed_letters_and_a_capital_suffix_read_the_same(tmp_path):
    path = matres(tmp_path, '"d"\t"saw"\t"fe\u0302ted"\t"10"\t"11"\t"BEFORE"\r\n')
    (tmp_path / "news" / "d.tml").rename(tmp_path / "news" / "d.TML")
    assert read_matres(path)[0].relations == [Relation("ei10", "ei11", "BEFORE")]


def test_pair_with_a_missing_instance_is_left_out_and_reported(tmp_path, caplog):
    (timeline,) = read_matres(matres(tmp_path, PAIR + PAIR.replace("11", "99")))
    assert len(timeline.relations) == 1 and "lacks: 1 (first in line 2)" in caplog.text


@pytest.mark.parametrize(
    ("pairs", "document", "told"),
    [
        ("d\tsaw\t10\t11\tBEFORE\n", DOCUMENT, "line 1: the line has 5 column"),
        (PAIR.replace("BEFORE", "DURING"), DOCUMENT, "line 1: 'DURING' is no temporal"),
        (PAIR.replace("11", "10"), DOCUMENT, "line 1: '10' and '10' are not two"),
        (PAIR + "d\tfêted\tsaw\t11\t10\tAFTER\n", DOCUMENT, "line 2: this pair is listed already"),
        (PAIR.replace("11", "１１"), DOCUMENT, "are not two instances"),
        (PAIR + "x" + PAIR, DOCUMENT, "line 2: there is no xd.tml"),
        (PAIR.replace("saw", "met"), DOCUMENT, "line 1: the instance ei10 is 'saw'"),
        (PAIR.replace("11", "99"), DOCUMENT, "no pair has both"),
        (PAIR, DOCUMENT.replace("us.", "us & you."), "d.tml, line 5: this is not valid XML"),
        (PAIR, DOCUMENT.replace('"e1"', '"e0"'), "d.tml, line 5: the eid e0 is used twice"),
        (PAIR, DOCUMENT.replace(">saw<", "><"), "d.tml, line 5: <EVENT> has no text"),
        (PAIR, DOCUMENT.replace("TEXT", "BODY"), "d.tml: this document has no <TEXT>"),
        (PAIR, DOCUMENT.replace(" ?>", ' encoding="gbk"?>'), "d.tml, line 1: the encoding"),
    ],
)
def test_faulty_pairs_and_documents_are_refused(tmp_path, pairs, document, told):
    with pytest.raises(UserError, match=told):
        read_matres(matres(tmp_path, pairs, document))


def test_each_predicate_takes_its_own_column(tmp_path):
    path = tmp_path / "roles.conllu"
    words = "Owls 2 nsubj _ ARG0 ARG0", "like 0 root like.01 V _", "flying 2 xcomp fly.01 ARG1 V"
    path.write_text(proposition("Hello 0 root _ ") + proposition(*words))
    assert [(each.predicate, each.sense, each.roles) for each in read_propositions(path)] == [
        (1, "like.01", {0: "ARG0", 2: "ARG1"}),
        (2, "fly.01", {0: "ARG0"}),
    ]
    path.write_text(path.read_text().replace("fly.01", "_"))
    with pytest.raises(UserError, match=r"line 3: this sentence has 1 predicate.*word 1 has 2"):
        read_propositions(path)
    path.write_text(proposition("Hello 0 root"))
    with pytest.raises(UserError, match="no word has a predicate's sense"):
        read_propositions(path)


@pytest.mark.parametrize(
    ("name", "documents", "pairs"),
    [("timebank", 182, 6336 - 4), ("aquaint", 73, 6404), ("platinum", 20, 837)],
)
def test_matres_has_its_published_counts(name, documents, pairs):
    timelines = read_matres(corpus_file(f"matres/{name}.txt.gz"))
    assert (len(timelines), sum(len(each.relations) for each in timelines)) == (documents, pairs)


@pytest.mark.parametrize(("name", "counts"), [("dev", (4977, 9662)), ("test", (4799, 9419))])
def test_universal_propositions_have_their_published_counts(name, counts):
    found = read_propositions(corpus_file(f"up-ewt/{name}.conllu.gz"))
    assert (len(found), sum(len(each.roles) for each in found)) == counts
