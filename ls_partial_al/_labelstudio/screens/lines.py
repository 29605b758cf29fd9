"""Copies of a sentence, a line each, in which a label and a click on a word make an arc or a link.

Label Studio runs no script of ours, and a list of choices for each word takes seconds to load.
So each line is about one word or mention, and where a mark falls in it says what the other is.
"""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate, count
from typing import NamedTuple

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._edits.base import Arrow, Box, End, Unread
from ls_partial_al._labelstudio.screens.controls import Result

CONTROL, TARGET = "link", "lines"
# No label of a schema begins with a question mark.
FROM = "?from"
# A browser drops or merges some of these, which would shift every offset.
_UNSTEADY = re.compile(r"[\s\x00-\x1f\x7f-\x9f]")


class Line(NamedTuple):
    """One copy of the sentence, as the HTML attributes of the line and of its words."""

    attributes: Mapping[str, str]
    # The attributes of some of its words.
    words: Mapping[int, Mapping[str, str]]


def tag(name: str, attributes: Mapping[str, str], content: str = "") -> str:
    """Writes an HTML element. `content` is HTML already."""
    written = "".join(f' {key}="{html.escape(value)}"' for key, value in attributes.items())
    return f"<{name}{written}>{content}</{name}>"


class Lines:
    """Writes a sentence's lines, and finds the line and the words that a mark is on.

    Only the words are text. All else is drawn from attributes, so every line is as long.
    """

    def __init__(self, sentence: Sentence, first_word: str | None = None) -> None:
        following = [start for start, _ in sentence.tokens[1:]]
        self._words = [_UNSTEADY.sub("\xa0", word) for word in sentence.words]
        self._gaps = [" " * (end not in following) for _, end in sentence.tokens]
        if first_word:
            self._words, self._gaps = [first_word, *self._words], [" ", *self._gaps]
        sizes = (len(word + gap) for word, gap in zip(self._words, self._gaps, strict=True))
        *self._starts, self._length = accumulate(sizes, initial=0)

    def html(self, line: Line) -> str:
        """Writes one line."""
        words = (
            tag("b", line.words.get(n, {}), html.escape(word)) + gap
            for n, (word, gap) in enumerate(zip(self._words, self._gaps, strict=True))
        )
        return tag("p", line.attributes, "".join(words))

    def arrows(self, result: Result) -> dict[int, Arrow]:
        """Gives each line's marks as an arrow. The screen shows no order, so none is read."""
        marks = filter(None, map(self._mark, _values(result)))
        # A label on words that have one already takes its place, as it does on screen.
        latest = {(line, end.tokens, end.label == FROM): end for line, end in marks}
        by_line: dict[int, list[End]] = {}
        for (line, _, _), end in latest.items():
            by_line.setdefault(line, []).append(end)
        return {
            line: Arrow(
                [m.tokens for m in own if m.label == FROM], [m for m in own if m.label != FROM]
            )
            for line, own in by_line.items()
        }

    def written(self, arrows: Sequence[Arrow], rows: int) -> Result:
        """The reverse of `arrows`. Those without a row take the free lines, after the rows."""
        free, values = count(rows), []
        for arrow in arrows:
            line = next(free) if arrow.row is None else arrow.row
            marks = (*(End(start, FROM) for start in arrow.starts), *arrow.ends)
            values += [self._value(line, mark) for mark in marks]
        names = {"from_name": CONTROL, "to_name": TARGET, "type": "hypertextlabels"}
        return [{"id": f"mark-{n}", **names, "value": value} for n, value in enumerate(values)]

    def has_unplaced_mark(self, result: Result) -> bool:
        """Whether a mark lacks a label, or is not on the words of one line."""
        return not all(map(self._mark, _values(result)))

    def _value(self, line: int, mark: End) -> dict[str, object]:
        words, gaps = self._words, self._gaps
        text = "".join(words[n] + gaps[n] for n in mark.tokens[:-1]) + words[mark.tokens[-1]]
        start = line * self._length + self._starts[mark.tokens[0]]
        return {
            "globalOffsets": {"start": start, "end": start + len(text)},
            "text": text,
            "hypertextlabels": [mark.label],
            # Label Studio needs these keys, but finds the place by the offsets.
            **{"start": "", "end": "", "startOffset": 0, "endOffset": 0},
        }

    def _mark(self, value: object) -> tuple[int, End] | None:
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
                    return line, End(words, label)
        return None


def _values(result: Result) -> list[object]:
    return [item.get("value") for item in result if item.get("from_name") == CONTROL]


def own_relations(result: Result, boxes: Sequence[Box] = ()) -> list[Unread]:
    """Finds Label Studio's own relations, which carry no label on these screens."""
    places = {box.id: box.extent for box in boxes}
    return [
        Unread("Label Studio's own arrows are not read here.", [places[n] for n in ids])
        for item in result
        if item.get("type") == "relation"
        for ids in [places.keys() & {str(item.get("from_id")), str(item.get("to_id"))}]
    ]


def free_lines(number: int, hint: str, words: Mapping[int, Mapping[str, str]]) -> list[Line]:
    """Makes the pale lines. Each is about what is marked as `FROM` in it, and shows in its turn."""
    return [Line({"class": "line free", "data-hint": hint}, words)] * number


def with_free_lines(html_of_lines: str, least: int) -> str:
    """A task's lines, with the last free one repeated until there are enough of them."""
    free = re.findall(r'<p class="line free".*?</p>', html_of_lines, re.DOTALL)
    return html_of_lines + "".join(free[-1:]) * (least - len(free))
