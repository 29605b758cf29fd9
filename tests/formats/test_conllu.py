import gzip
from dataclasses import replace

import pytest

from ls_partial_al._data.codec import sentence_from_json
from ls_partial_al._formats import read_sentences
from tests.support import corpus_file, validator_errors


def conllu(*lines):
    """Spaces stand for tabs, except in comments."""
    rows = [line if line.startswith("#") else line.replace(" ", "\t") for line in lines]
    return "\n".join(rows) + "\n\n"


def word(number, head="_", form="w"):
    return f"{number} {form} _ _ _ _ {head} _ _ _"


SAMPLE = conllu(
    "# newdoc",
    "# sent_id = a-1",
    "# text = Mira can't row.",
    "1 Mira Mira PROPN NNP Number=Sing 4 nsubj 4:nsubj _",
    "2-3 can't _ _ _ _ _ _ _ _",
    "2 ca can AUX MD _ 4 aux _ _",
    "3 n't not PART RB _ _ _ _ _",
    "4 row row VERB VB _ 0 root 0:root SpaceAfter=No",
    "4.1 row row VERB VB _ _ _ 4:conj _",
    "5 . . PUNCT . _ 4 _ _ _",
)


def with_a_flat_tree(sentence):
    others = len(sentence.tokens) - 1
    return replace(sentence, heads=(0,) + (1,) * others, deprels=("root",) + ("dep",) * others)


def test_words_are_the_tokens_and_an_underscore_is_unknown(saved):
    [sentence] = read_sentences(saved(SAMPLE))
    assert (sentence.id, sentence.text) == ("a-1", "Mira can't row.")
    assert sentence.words == ["Mira", "ca", "n't", "row", "."]
    assert sentence.heads == (4, 4, None, 0, 4)
    assert sentence.deprels == ("nsubj", "aux", None, "root", None)
    assert [cells[0] for cells in sentence.columns] == ["PROPN", "AUX", "PART", "VERB", "PUNCT"]


def test_sentence_with_nothing_known_has_no_tree(saved):
    [sentence] = read_sentences(saved(conllu(word(1), word(2))))
    assert (sentence.heads, sentence.deprels, sentence.text) == (None, None, "w w")


def test_several_roots_are_read_as_they_are(saved):
    assert read_sentences(saved(conllu(word(1, 0), word(2, 0))))[0].heads == (0, 0)


def test_everything_survives_jsonl_and_the_loss_of_the_tree(saved, written, caplog):
    [sentence] = read_sentences(saved(written(read_sentences(saved(SAMPLE)), "jsonl")))
    relabelled = replace(sentence.unlabelled(), heads=sentence.heads, deprels=sentence.deprels)
    assert written([sentence, relabelled], "conllu") == SAMPLE * 2
    assert not caplog.records


def test_text_is_built_from_words_that_do_not_align_with_it(saved, written):
    fused = "1-2 zum _ _ _ _ _ _ _ _"
    content = conllu("# text = zum", fused, word(1, form="zu"), word(2, form="dem"))
    [sentence] = read_sentences(saved(content))
    assert sentence.text == "zu dem"
    assert written([sentence], "conllu") == content


def test_further_columns_are_kept(saved, written):
    content = conllu(word(1, 0) + " go.01 V", word(2, 1) + " _ ")
    assert written(read_sentences(saved(content)), "conllu") == content


def test_models_head_reads_back_as_the_models(saved, written):
    [sentence] = read_sentences(saved(SAMPLE))
    sources = ("model", "human", None, "model", "human")
    content = written([replace(sentence, head_sources=sources)], "conllu")
    assert "\tSpaceAfter=No|HeadSource=Model\n" in content
    [again] = read_sentences(saved(content))
    assert again.head_sources == sources
    assert written([replace(again, head_sources=None)], "conllu") == SAMPLE


def test_ranges_are_not_written_for_words_that_were_split_since(saved, written, caplog):
    [sentence] = read_sentences(saved(SAMPLE))
    content = written([sentence.unlabelled().split_at([2])], "conllu")
    assert "2-3" not in content
    assert "no longer fit their words: 1" in caplog.text


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([word(1, 0), word(2, 31)], "line 2: word 2 has head 31, but the sentence has 2 words"),
        ([word(1, 0), word(2, -1)], "line 2: word 2 has head '-1'"),
        ([word(1, 0), word(2, 3), word(3, 2)], "line 2: the heads run in a circle"),
        ([word(1, 1)], "line 1: the heads run in a circle"),
        ([word(1), "2 w _ _"], "line 2: the line has 4 columns"),
        ([word(1), word(2, form="a b")], "line 2: the line has 11 columns"),
        ([word(1), word(3)], "line 2: the id '3' does not fit"),
        ([word(1), word(1)], "line 2: the id '1' does not fit"),
        ([word("1-3"), word(1), word(2)], "line 1: the id '1-3' does not fit"),
        ([word(1), word("2.1")], "line 2: the id '2.1' does not fit"),
        ([word(1), word(2, form="")], "line 2: word 2 is empty"),
        ([word(1), "# note", word(2)], "line 2: this comment is inside a sentence"),
        (["# global.columns = ID FORM HEAD", word(1)], "line 2: the line has 10 columns, but"),
        (["# global.columns = ID WORD", "1 w"], "declares no column FORM"),
        (["1 w _ _ _ _ _ _ 0 0 root root _ _"], "line 1: word 1 has its head in column 9"),
        (["# note"], "only comments"),
    ],
)
def test_fault_is_named_with_its_line(saved, refusal, lines, message):
    assert message in refusal(saved(conllu(*lines), "a.conllu"))


def test_spaces_for_tabs_are_named_as_the_fault(saved, refusal):
    assert "with a tab between" in refusal(saved(SAMPLE.replace("\t", "  "), "a.conllu"))


AWKWARD = [
    {"text": "Mira's lab, at last."},
    {"text": " Two  spaces\tand a\nbreak\u00a0here ", "id": "a b/c"},
    {"text": "Zoe\u0308 在北京 # _", "id": 1},
    {"text": "New  York, x", "tokens": [[0, 9], [9, 10], [10, 11]], "id": 1},
]


@pytest.mark.parametrize(("level", "allowed"), [(1, set()), (2, {"unknown-upos"})])
def test_plain_sentences_pass_the_ud_validator_but_for_tags(saved, written, level, allowed):
    sentences = [with_a_flat_tree(sentence_from_json(record)) for record in AWKWARD]
    assert validator_errors(saved(written(sentences, "conllu")), level) == allowed


def test_tagged_sentence_with_a_models_tree_passes_the_ud_validator(saved, written):
    sentence = sentence_from_json({"text": "Go!", "columns": [["VERB"], ["PUNCT"]]})
    sentence = replace(with_a_flat_tree(sentence), head_sources=("model", "model"))
    assert validator_errors(saved(written([sentence], "conllu")), level=2) == set()


def test_spans_are_warned_of(written, caplog):
    record = {"text": "Mira", "spans": [{"start": 0, "end": 4, "label": "PER"}]}
    written([sentence_from_json(record)], "conllu")
    assert "spans left out: 1" in caplog.text


@pytest.mark.parametrize(
    ("corpus", "count", "words"), [("ud-ewt", 2001, 25149), ("tweebank", 710, 11759)]
)
def test_treebank_comes_back_byte_for_byte(saved, written, corpus, count, words):
    path = corpus_file(f"{corpus}/dev.conllu.gz")
    sentences = read_sentences(saved(written(read_sentences(path), "jsonl")))
    assert (len(sentences), sum(len(s.tokens) for s in sentences)) == (count, words)
    assert written(sentences, "conllu").encode() == gzip.decompress(path.read_bytes())


def test_columns_after_the_tenth_keep_all_predicates_and_arguments():
    sentences = read_sentences(corpus_file("up-ewt/dev.conllu.gz"))
    rows = [row[6:] for sentence in sentences for row in sentence.columns]
    predicates = sum(cell not in ("_", "") for row in rows for cell in row[:1])
    arguments = sum(cell not in ("_", "", "V", "C-V") for row in rows for cell in row[1:])
    assert (len(sentences), len(rows), predicates, arguments) == (2002, 25148, 4977, 9662)


def test_own_columns_give_a_tree_and_spans_and_are_written_as_the_usual(read, written, chunks):
    top = "# global.columns = FORM NE HEAD SENSE\n"
    [sentence] = read(f"{top}Ida\tB-PER\t2\t_\nwon\t_\t0\twin.01\n")
    assert (chunks([sentence]), sentence.unknown_tokens) == ([("Ida", "PER")], set())
    [back] = read(written([sentence], "conllu"))
    assert (back.heads, back.columns[1][-1], back.spans) == ((2, 0), "win.01", None)
