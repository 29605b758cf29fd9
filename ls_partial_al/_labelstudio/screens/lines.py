"""Copies of a sentence, a line each, in which a label and a click on a word make an arc or a link.

Label Studio runs no script of ours, and a list of choices for each word takes seconds to load.
So each line is about one word or mention, and where a mark falls in it says what the other is.
"""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._labelstudio.screens.controls import Result

CONTROL = "link"
# No label of a schema begins with a question mark.
FROM, NO_LINK = "?from", "?none"
# A browser drops or merges some of these, which would shift every offset.
_UNSTEADY = re.compile(r"[\s\x00-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Line:
    attributes: Mapping[str, str]
    # The attributes of some of its words.
    words: Mapping[int, Mapping[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class LineMark:
    line: int
    words: range
    label: str


def tag(name: str, attributes: Mapping[str, str], content: str = "") -> str:
    """`content` is HTML already."""
    written = "".join(f' {key}="{html.escape(value)}"' for key, value in attributes.items())
    return f"<{name}{written}>{content}</{name}>"


class Lines:
    """Only the words are text. All else is drawn from attributes, so every line is as long."""

    def __init__(self, sentence: Sentence, first_word: str | None = None) -> None:
        following = [start for start, _ in sentence.tokens[1:]]
        self._words = [_UNSTEADY.sub("\xa0", word) for word in sentence.words]
        self._gaps = [" " * (end not in following) for _, end in sentence.tokens]
        if first_word:
            self._words, self._gaps = [first_word, *self._words], [" ", *self._gaps]
        sizes = (len(word + gap) for word, gap in zip(self._words, self._gaps, strict=True))
        *self._starts, self._length = accumulate(sizes, initial=0)

    def html(self, line: Line) -> str:
        words = (
            tag("b", line.words.get(n, {}), html.escape(word)) + gap
            for n, (word, gap) in enumerate(zip(self._words, self._gaps, strict=True))
        )
        return tag("p", line.attributes, "".join(words))

    def marks(self, result: Result) -> dict[int, list[LineMark]]:
        """By line. A label on words that have one already takes its place, as it does on screen."""
        made = filter(None, map(self._mark, _values(result)))
        by_line: dict[int, list[LineMark]] = {}
        for mark in {(m.line, m.words, m.label == FROM): m for m in made}.values():
            by_line.setdefault(mark.line, []).append(mark)
        return by_line

    def has_unplaced_mark(self, result: Result) -> bool:
        """Whether a mark lacks a label, or is not on the words of one line."""
        return not all(map(self._mark, _values(result)))

    def _mark(self, value: object) -> LineMark | None:
        match value:
            case {
                "globalOffsets": {"start": int(start), "end": int(end)},
                "hypertextlabels": [str(label), *_],
            } if 0 <= start < end and label.strip():
                line, offset = divmod(start, self._length)
                ends = [at + len(word) for at, word in zip(self._starts, self._words, strict=True)]
                stop = bisect_left(self._starts, offset + end - start)
                words = range(bisect_right(ends, offset), stop)
                if words and offset + end - start <= self._length:
                    return LineMark(line, words, label)
        return None


def _values(result: Result) -> list[object]:
    return [item.get("value") for item in result if item.get("from_name") == CONTROL]


def starts_and_ends(marks: Sequence[LineMark]) -> tuple[list[LineMark], list[LineMark]]:
    """A line's `FROM` marks, and its others. The screen shows no order, so none is read."""
    return [m for m in marks if m.label == FROM], [m for m in marks if m.label != FROM]


def arrows_in(result: Result) -> Result:
    """Label Studio's own relations, which carry no label on these screens."""
    return [item for item in result if item.get("type") == "relation"]


def free_lines(count: int, hint: str, words: Mapping[int, Mapping[str, str]]) -> list[Line]:
    """Each is about whatever is marked as `FROM` in it, and shows once the one before is used."""
    return [Line({"class": "line free", "data-hint": hint}, words)] * count
