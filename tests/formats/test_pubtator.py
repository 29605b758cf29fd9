import pytest

ARTICLES = """7|t|Kelvorin and sleep in a large cohort of the very old
7|a|doses of kelvorin were low. Insomnia fell.
7\t0\t8\tKelvorin\tDrug\tD1
7\t62\t70\tkelvorin\tDrug\tD1|D2\tkel|vorin
7\t81\t89\tInsomnia\tDisease
7\tTreats\tD1\tD9\tNovel

8|t|A note.
8|a|

"""


def test_title_ends_a_sentence_and_offsets_run_on_into_the_abstract(read, chunks):
    sentences = read(ARTICLES)
    assert [(s.id, len(s.spans)) for s in sentences] == [
        ("7-0", 1),
        ("7-1", 1),
        ("7-2", 1),
        ("8", 0),
    ]
    assert chunks(sentences)[1:] == [("kelvorin", "Drug"), ("Insomnia", "Disease")]


def test_concepts_and_their_relations_come_back(read, written):
    assert written(read(written(read(ARTICLES), "jsonl")), "pubtator") == ARTICLES


def test_file_with_no_mention_is_unlabelled(read):
    assert [each.spans for each in read("7|t|Sleep.\n7|a|It fell.\n")] == [None, None]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t81\t89", "\t80\t88", "line 5: this mention quotes 'Insomnia'"),
        ("\tDisease", "", "line 5: this mention lacks"),
        ("7\t0\t8", "9\t0\t8", "line 3: this line is about '9'"),
        ("8|a|", "stray", "line 9: this line is no title"),
    ],
)
def test_fault_is_named_with_its_line(saved, refusal, old, new, message):
    assert message in refusal(saved(ARTICLES.replace(old, new)))


def test_spaces_at_the_ends_of_lines_do_not_shift_the_mentions(read, chunks):
    assert chunks(read(ARTICLES.replace("\n", " \n"))) == chunks(read(ARTICLES))
