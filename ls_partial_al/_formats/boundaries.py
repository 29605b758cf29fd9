"""Finds where the sentences of a raw text end, by the rules of the sentencex library."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ls_partial_al._config.languages import language_of
from ls_partial_al._formats.citations import is_inside_a_citation

_LINE = re.compile(r"[^\r\n]+")
_PARAGRAPH_BREAK = re.compile(r"(?:\r\n|\r(?!\n)|\n)[^\S\r\n]*[\r\n]|[\f\u2029]")
_CLOSED = re.compile(r"""[.!?:…。！？]["'”’)\]」』]*$""")
# In Japanese, a particle after a quotation carries the sentence on.
_QUOTED_ON = re.compile(r"[」』](?:と|って)")
# These write an ordinal with a full stop, as in "den 1. FC Köln".
_WITH_ORDINALS = (
    "cs",
    "da",
    "de",
    "et",
    "fi",
    "hr",
    "hu",
    "nb",
    "nn",
    "no",
    "pl",
    "sk",
    "sl",
    "tr",
)
_ORDINAL = re.compile(r"(?<!\S)\d\d?\.\s*$")
# A new page, or its number alone on a line, in the middle of a sentence.
_PAGE_BREAK = re.compile(
    r"(?<=[\w,-])(?:[^\S\f]*+\f\s*+(?:\d{1,4}[\r\n]\s*+)?|[ \t]*+[\r\n]\s*+\d{1,4} *+[\r\n\f]\s*+)"
    r"(?=[a-zà-ÿ])"
)
_WRAPPED_WIDTH = 50
# The library's time grows with the square of a Chinese text's length.
_WINDOW = 3000


def sentence_ends(text: str, language: str = "") -> Iterator[int]:
    """The offsets at which sentences end, in order. Some stretches are only white space."""
    rules = language_of(language) or "en"
    text = _PAGE_BREAK.sub(lambda match: " " * len(match[0]), text)
    breaks = (match.end() for match in _PARAGRAPH_BREAK.finditer(text))
    for start, end in pairwise([0, *breaks, len(text)]):
        lines = list(_LINE.finditer(text, start, end))
        blocks = [(start, end)] if _is_wrapped(lines) else [line.span() for line in lines]
        for first, last in blocks:
            yield from (first + offset for offset in _ends_in(text[first:last], rules))


def is_closed(line: str) -> bool:
    """Whether the line ends in the punctuation that ends a sentence."""
    return bool(_CLOSED.search(line[-8:]))


def _is_wrapped(lines: list[re.Match[str]]) -> bool:
    """Whether the line breaks only keep a paragraph narrow. Any others end a sentence."""
    filled = [stripped for line in lines if (stripped := line[0].strip())]
    run_on = sum(
        not is_closed(line) and (following[0].islower() or len(line) >= _WRAPPED_WIDTH)
        for line, following in pairwise(filled)
    )
    return run_on > 0 and 2 * run_on >= len(filled) - 1


def _ends_in(block: str, language: str) -> Iterator[int]:
    from sentencex import get_sentence_boundaries

    block = block.replace("\r", " ").replace("\n", " ")
    start = 0
    while start < len(block):
        window = block[start : start + _WINDOW]
        ends = [found["end_index"] for found in get_sentence_boundaries(language, window)]
        ends = [end for end in ends if 0 < end < len(window) and _may_part(window, end)]
        if language in _WITH_ORDINALS:
            ends = [end for end in ends if not _ORDINAL.search(window, max(0, end - 8), end)]
        if start + _WINDOW >= len(block):
            ends.append(len(window))
        elif not ends:
            ends.append(window.rfind(" ") + 1 or _WINDOW)
        yield from (start + end for end in ends)
        start += ends[-1]


def _may_part(text: str, offset: int) -> bool:
    """Whether a sentence may end here: only scripts without spaces end one without a space."""
    if _QUOTED_ON.match(text, offset - 1):
        return False
    if is_inside_a_citation(text, offset):
        return False
    around = text[offset - 1 : offset + 1]
    return not around.isascii() or around != around.strip()
