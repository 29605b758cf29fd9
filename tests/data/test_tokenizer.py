import time

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from ls_partial_al._data.tokenizer import is_spacing, tokenize

SCIENTIST = "👩\u200d🔬"


def words(text):
    return [text[start:end] for start, end in tokenize(text)]


@pytest.mark.parametrize(
    "word",
    [
        "Paris-based",
        "U.S.",
        "U.S.-led",
        "U.S.A",
        "Ph.D.",
        "e.g.",
        "3.5",
        "1,200",
        "10:30",
        "AT&T",
        "O'Sullivan",
        "don’t",
        "https://example.org/a_(b)?c=1&d=2#e",
        "www.example.org/",
        "ada.l+news@mail.example.org",
        "cafe\u0301",
        "हिन्दी",
        "می\u200cروم",
        "서울에서",
        SCIENTIST,
        "🇫🇷",
    ],
)
def test_word_stays_whole_between_punctuation(word):
    assert words(f"({word}), so") == ["(", word, ")", ",", "so"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ada's lab, IBM’S too.", "Ada 's lab , IBM ’S too ."),
        ("the U.S.'s dogs' 'sad' end", "the U.S. 's dogs ' ' sad ' end"),
        ("See http://example.org/a.", "See http://example.org/a ."),
        ("Ask ada@example.org.", "Ask ada@example.org ."),
        ("It ended.Then...no--yes", "It ended . Then ... no -- yes"),
        ("$3.50, or 4%", "$ 3.50 , or 4 %"),
        ("李明在IBM工作。", "李 明 在 IBM 工 作 。"),
        ("見てhttp://example.org、コーヒー", "見 て http://example.org 、 コ ー ヒ ー"),
        (f"{SCIENTIST}Ada🇫🇷🇩🇪1\ufe0f\u20e3a", f"{SCIENTIST} Ada 🇫🇷 🇩🇪 1\ufe0f\u20e3 a"),
        ("שלום, עולם!", "שלום , עולם !"),
        (" a\u00a0b\r\nc\u2028", "a b c"),
        (" \t", ""),
        ("a\u200bb \u200e \ufeffc\u200f. \u202b", "a b c ."),
    ],
)
def test_text_is_cut_where_a_reader_would(text, expected):
    assert words(text) == expected.split()


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text(st.characters() | st.sampled_from("as.'-@1 李\u0301\u200d👩🇫🇷א")))
def test_tokens_are_whole_clusters_that_cover_all_but_spacing(text):
    clusters = [cluster for word in words(text) for cluster in regex.findall(r"\X", word)]
    given = [cluster for part in text.split() for cluster in regex.findall(r"\X", part)]
    assert [c for c in clusters if not is_spacing(c)] == [c for c in given if not is_spacing(c)]
    assert not any(map(is_spacing, words(text)))


@pytest.mark.parametrize("unit", ["a", "A.", "a+", "a@", "1,", "www.(", "é-", "🇫", "\u0301", "'"])
def test_long_run_without_spaces_takes_linear_time(unit):
    started = time.process_time()
    tokens = tokenize(unit * 50_000)
    assert tokens[-1][1] == len(unit) * 50_000
    assert time.process_time() - started < 3
