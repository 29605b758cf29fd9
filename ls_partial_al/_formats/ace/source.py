"""The text of a .sgm file, and where the annotation's offsets fall in it."""

import html
import re
from bisect import bisect_left, bisect_right

from ls_partial_al._data.sentence import Extent
from ls_partial_al._formats.io.files import TextFile, unified

_PIECE = re.compile(
    r"(?P<tag><[^<>]*>)|(?P<escape>&(?:amp|lt|gt|quot|apos|AMP|LT|GT);)|.", re.DOTALL
)
_MAX_SHIFT = 20


class SourceText:
    """Tags are gone and &amp; is one character, though the annotation counts it as five."""

    def __init__(self, file: TextFile) -> None:
        self._file = file
        self.tag_offsets: list[int] = []
        # For each character, its offset as the annotation counts, and its line.
        self._counted: list[int] = []
        self._lines: list[int] = []
        characters: list[str] = []
        body: dict[str, int] = {}
        counted, line = 0, 1
        for piece in _PIECE.finditer(unified(file.text())):
            if piece["tag"]:
                self.tag_offsets.append(len(characters))
                if piece[0].upper() == "</TEXT>" or piece[0].upper() not in body:
                    body[piece[0].upper()] = len(characters)
            else:
                characters.append(html.unescape(piece[0]) if piece["escape"] else piece[0])
                self._counted.append(counted)
                self._lines.append(line)
                counted += len(piece[0])
            line += piece[0].count("\n")
        self.text = "".join(characters)
        self.body: Extent = body.get("<TEXT>", 0), body.get("</TEXT>", len(self.text))

    def place(self, offset: int) -> str:
        return self._file.place(self._lines[offset])

    def extent_of(self, counted: Extent) -> Extent:
        """Without white space at its edges."""
        start = max(bisect_right(self._counted, counted[0]) - 1, 0)
        marked = self.text[start : bisect_left(self._counted, counted[1])]
        start += len(marked) - len(marked.lstrip())
        return start, start + len(marked.strip())

    def find(self, quoted: str, expected: Extent) -> Extent | None:
        """Where the quoted words stand, at the expected place or as near to it as can be."""
        for words in (quoted.split(), html.unescape(quoted).split()):
            if words and self.text[slice(*expected)].split() == words:
                return expected
        if not quoted.strip():
            return None
        pattern = re.compile(r"\s+".join(map(re.escape, quoted.split())))
        nearby = pattern.finditer(
            self.text, max(expected[0] - _MAX_SHIFT, 0), expected[1] + _MAX_SHIFT
        )
        extents = [match.span() for match in nearby if not self._cuts_a_word(match.span())]
        return min(extents, key=lambda extent: abs(extent[0] - expected[0]), default=None)

    def _cuts_a_word(self, extent: Extent) -> bool:
        pairs = (self.text[edge - 1 : edge + 1] for edge in extent if 0 < edge < len(self.text))
        return any(pair.isascii() and pair.isalnum() for pair in pairs)
