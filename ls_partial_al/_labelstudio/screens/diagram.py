"""A tree as arcs over its words. `trees.css` draws them from the places worked out here."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import accumulate

from ls_partial_al._labelstudio.screens.lines import tag

# In pixels, at full size: a letter of a word, a letter of its relation, the space between words.
_LETTER, _SMALL_LETTER, _SPACE = 8.0, 6.4, 10


class Diagram:
    """Places a sentence's words in a row, and writes the HTML that draws a tree over them."""

    def __init__(self, words: Sequence[str], relations: Sequence[str]) -> None:
        """`relations` are what has to fit under each word."""
        self._words = words
        widths = [
            _SPACE + max(_LETTER * _columns(word), _SMALL_LETTER * max(3, _columns(relation)))
            for word, relation in zip(words, relations, strict=True)
        ]
        self._width = sum(widths)
        ends = zip(accumulate(widths), widths, strict=True)
        self.places = [round(end - width / 2) for end, width in ends]

    def node(self, word: int, relation: str = "", kind: str = "") -> str:
        """Draws a word, with its relation under it."""
        attributes = {"class": f"node {kind}".strip(), "style": f"--d:{self.places[word]}"}
        return tag("i", attributes | {"data-text": self._words[word], "data-relation": relation})

    def spotlight(self, word: int) -> str:
        """Draws a word in yellow, for the stylesheet to show. An older config leaves it hidden."""
        style = f"--d:{self.places[word]};display:none"
        return tag(
            "i", {"class": "node asked here", "style": style, "data-text": self._words[word]}
        )

    def arc(self, word: int, head: int, kind: str) -> str:
        """Draws the arc to a word, counted from 0, from its head, counted from 1."""
        own = self.places[word]
        start = f"--x:{self.places[head - 1]}" if head else f"--x:{own};--root:1"
        return tag("i", {"class": f"arc {kind}", "style": f"--d:{own};{start}"})

    def head_places(self) -> str:
        """Writes a style that tells each word of a line, ROOT first, where its arcs start."""
        rules = (f".step b:nth-child({n}){{--x:{x}}}" for n, x in enumerate(self.places, 2))
        return tag("style", {}, "".join(rules))

    def fading(self, words: Iterable[int]) -> str:
        """Writes a style that hides a word's arc once a pale line names it as one to fix."""
        named = '.pal:has(.free b:nth-child({}) [data-label$=":?from"]) .of-{}'
        rules = (named.format(word + 2, word) + "{--arc:hidden}" for word in words)
        return tag("style", {}, "".join(rules))

    def framed(self, content: str) -> str:
        """Wraps a drawing in a box that scrolls sideways."""
        # As high as an arc over the whole sentence.
        size = f"--w:{self._width:.0f};--tall:{3.4 * math.sqrt(self._width):.0f}"
        return tag(
            "div",
            {"class": "picture scroll"},
            tag("div", {"class": "wide", "style": size}, content),
        )


def _columns(text: str) -> float:
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return len(text) + wide + 0.3 * sum(map(str.isupper, text))
