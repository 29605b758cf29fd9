"""One split of each tagged corpus. `benchmarks/corpus_counts.py` goes through all of every one."""

import pytest

from benchmarks.corpus_counts import counted, published
from tests.support import corpus_file

NAMES = [
    "conll2003/test.txt.gz",
    "conll2000/test.txt.gz",
    "btc/test.conll.gz",
    "litbank/test.tsv.gz",
    "danplus/dev.tsv.gz",
    "resume/dev.bmes.gz",
    "biored/dev.pubtator.gz",
]


@pytest.mark.parametrize("name", NAMES)
def test_corpus_has_its_published_counts(name):
    found, expected = counted(corpus_file(name)), dict(published())[name]
    assert {what: found[what] for what in expected} == expected
