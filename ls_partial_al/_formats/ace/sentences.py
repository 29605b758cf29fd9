"""Cutting a document into sentences, by rule."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ls_partial_al._data.sentence import Extent

# Broadcast transcripts are in lower case, so the next word's capital cannot be asked for.
_END = re.compile(r"""(?<![.!?])[.!?]++["'”’)\]]*+(?=\s)|[。！？]++[”’」』]*+|\n[^\S\n]*\n""")
_SHORT_FORM = re.compile(
    r"""(?<![\w'’])(?:[^\W\d]|mrs?|ms|dr|prof|st|mt|ft|jr|sr|vs|gen|col|lt|sgt|maj|capt|adm|cmdr
    |sen|rep|gov|rev|inc|corp|co|ltd|jan|feb|aug|sept?|oct|nov|dec)\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_SHORT_FORM = 4


def sentence_extents(
    text: str, tag_offsets: Iterable[int], mentions: Iterable[Extent]
) -> Iterator[Extent]:
    """A tag, a blank line or a full stop ends a sentence, unless it is inside a mention."""
    inside = {offset for start, end in mentions for offset in range(start + 1, end)}
    ends = (match.end() for match in _END.finditer(text) if not _ends_a_short_form(match))
    for start, end in pairwise(sorted({0, *tag_offsets, *ends, len(text)} - inside)):
        piece = text[start:end]
        if piece.strip():
            yield end - len(piece.lstrip()), start + len(piece.rstrip())


def _ends_a_short_form(end: re.Match[str]) -> bool:
    earliest = max(end.start() - _LONGEST_SHORT_FORM, 0)
    return end[0] == "." and bool(_SHORT_FORM.search(end.string, earliest, end.start()))
