"""Where a region is, whichever unit its offsets count."""

import re
from bisect import bisect_left
from functools import cached_property
from itertools import accumulate

from ls_partial_al._records.sentence import Extent

# A region's quote has a backslash and an n for each line end.
_SPACE = re.compile(r"\s+|\\n")


class Locator:
    def __init__(self, text: str) -> None:
        self.text = text

    def find(self, start: int, end: int, quoted: str | None) -> Extent | None:
        """Code points, unless only UTF-16 units or one unit for CRLF fit the quote."""
        if 0 <= start <= end <= len(self.text) and self._fits((start, end), quoted):
            return start, end
        for units in self._other_units if quoted and 0 <= start <= end else ():
            extent = bisect_left(units, start), bisect_left(units, end)
            if extent[1] <= len(self.text) and self._fits(extent, quoted):
                return extent
        return None

    def _fits(self, extent: Extent, quoted: str | None) -> bool:
        marked = self.text[extent[0] : extent[1]]
        return not quoted or marked == quoted or _SPACE.sub("", marked) == _SPACE.sub("", quoted)

    @cached_property
    def _other_units(self) -> list[list[int]]:
        """For each way of counting, the offset that it gives to each code point."""
        return [
            [0, *accumulate(wide if c > "\uffff" else cr if c == "\r" else 1 for c in self.text)]
            for wide, cr in ((2, 1), (1, 0), (2, 0))
        ]
