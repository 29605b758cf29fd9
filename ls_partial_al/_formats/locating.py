"""Finds a quoted span in its text, whichever unit its offsets count."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from ls_partial_al._data.sentence import Extent

# Label Studio quotes a line end as a backslash and an n.
_SPACE = re.compile(r"\s+|\\n")
# What a wide character, a carriage return and a line feed count, and where the count begins: in
# UTF-16, with other line ends, and after a byte-order mark.
_OTHER_WAYS = [(2, 1, 1, 0), (1, 0, 1, 0), (2, 0, 1, 0), (1, 1, 2, 0), (1, 1, 1, 1)]


def from_utf16(extents: Sequence[Extent], text: str) -> list[Extent]:
    """Extents that count UTF-16 units, in code points. An edge beyond the text stays beyond it."""
    units = list(accumulate((1 + (c > "\uffff") for c in text), initial=0))
    return [(bisect_right(units, s) - 1, bisect_left(units, e)) for s, e in extents]


class Locator:
    """Finds spans in one text."""

    def __init__(self, text: str) -> None:
        self.text = text

    def find(self, pieces: Sequence[Extent], quoted: str | None) -> list[Extent] | None:
        """The pieces in code points, by the way of counting that fits the quote, or None."""
        if any(not 0 <= start <= end for start, end in pieces):
            return None
        if self._fit(pieces, quoted):
            return list(pieces)
        for units in self._other_units if quoted else ():
            found = [(bisect_right(units, s) - 1, bisect_left(units, e)) for s, e in pieces]
            if all(0 <= start <= end for start, end in found) and self._fit(found, quoted):
                return found
        return None

    def _fit(self, pieces: Sequence[Extent], quoted: str | None) -> bool:
        if any(end > len(self.text) for _, end in pieces):
            return False
        marked = " ".join(self.text[start:end] for start, end in pieces)
        return not quoted or marked == quoted or _SPACE.sub("", marked) == _SPACE.sub("", quoted)

    @cached_property
    def _other_units(self) -> list[list[int]]:
        """For each other way of counting, the offset that it gives each code point."""
        return [self._offsets(*way) for way in _OTHER_WAYS]

    def _offsets(self, wide: int, carriage_return: int, line_feed: int, first: int) -> list[int]:
        widths = {"\r": carriage_return, "\n": line_feed}
        units = (wide if c > "\uffff" else widths.get(c, 1) for c in self.text)
        return list(accumulate(units, initial=first))
