"""What a person who knows the gold labels would do on the screens of trees and links.

It goes by a task's data and prediction alone, as a person goes by the screen.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from html.parser import HTMLParser
from itertools import product
from typing import Any

from benchmarks.scripted_spans import Json, extent, gold_result, region
from ls_partial_al._data.sentence import Link, Sentence, Span, overlap

_ALL_RIGHT: Json = {
    "from_name": "sentence",
    "to_name": "lines",
    "type": "choices",
    "value": {"choices": ["all_right"]},
}


@dataclass
class Line:
    kinds: list[str]
    # Each word's class, and its offsets in the text of all the lines.
    words: list[tuple[str, int, int]] = field(default_factory=list)

    def having(self, kind: str) -> list[int]:
        return [n for n, word in enumerate(self.words) if word[0] == kind]

    def click(self, label: str, word: int) -> Json:
        _, start, end = self.words[word]
        value = {"globalOffsets": {"start": start, "end": end}, "hypertextlabels": [label]}
        return {"from_name": "link", "to_name": "lines", "type": "hypertextlabels", "value": value}


class Page(HTMLParser):
    def __init__(self, data: Json) -> None:
        super().__init__()
        self.lines: list[Line] = []
        # As "source → label → target".
        self.guessed_links: list[str] = []
        self.is_for_correction = "banner in-full correct" in data["heading"]
        self._data, self._offset, self._kind, self._start = data, 0, "", 0
        self.feed(data["lines"])

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._kind, self._start = dict(attrs).get("class") or "", self._offset
        if tag == "p":
            self.lines.append(Line(self._kind.split()))
        elif tag == "i" and not self._kind:
            self.guessed_links.append(dict(attrs).get("data-text") or "")

    def handle_data(self, data: str) -> None:
        self._offset += len(data)

    def handle_endtag(self, tag: str) -> None:
        if tag == "b":
            self.lines[-1].words.append((self._kind, self._start, self._offset))

    def choose(self, row: int, value: str) -> Json | None:
        """The row's choice with this value, if it offers one."""
        if not any(option["value"] == value for option in self._data.get(f"row_{row}", ())):
            return None
        names = {"from_name": f"answer_{row}", "to_name": "lines"}
        return names | {"type": "choices", "value": {"choices": [value]}}


def tree_result(gold: Sentence, data: Json) -> list[Json]:
    page, result = Page(data), []
    if page.is_for_correction:
        # A script need not spare its clicks, and so gives every arc afresh.
        arcs = zip(page.lines, gold.heads or (), gold.deprels or (), strict=True)
        for word, (line, head, relation) in enumerate(arcs, 1):
            result += [line.click("?from", word), line.click(relation or "", head or 0)]
        return [*result, _ALL_RIGHT]
    for row, line in enumerate(page.lines):
        for word in line.having("from"):
            head, relation = (gold.heads or ())[word - 1] or 0, (gold.deprels or ())[word - 1] or ""
            result.append(page.choose(row, f"{head}:{relation}") or line.click(relation, head))
    return result


def link_result(gold: Sentence, data: Json, shown: list[Json], events: bool) -> list[Json]:
    """Answer the boxes and the rows, and repair a row's mentions where they are wrong."""
    page = Page(data)
    mentions = tuple(
        replace(span, label="trigger:" * (span.kind == "trigger") + span.label)
        for span in gold.spans or ()
    )
    result = gold_result(replace(gold, spans=mentions), shown)
    if page.is_for_correction:
        rejected = _wrong_guesses(gold, page, shown, events)
        return [*result, *_all_links(gold, page, rejected), _ALL_RIGHT]
    if not shown:
        return result + _all_links(gold, page)
    labels = {(link.from_id, link.to_id): link.label for link in gold.links or ()}
    for row, line in enumerate(page.lines):
        if "row" not in line.kinds:
            continue
        ends = []
        for words, is_trigger in ((line.having("from"), events), (line.having("to"), False)):
            # Where a trigger and an entity coincide, the line shows one of them only.
            words = words or line.having("to")
            seen = gold.extent_of(range(words[0], words[-1] + 1))
            fitting = [m for m in mentions if (m.kind == "trigger") == is_trigger]
            ends.append(next((m for m in fitting if overlap(m.extent, seen)), None))
            result = _repaired(result, seen, ends[-1], mentions)
        if ends[0] and ends[1] and ends[0] != ends[1]:
            label = labels.get((ends[0].id or "", ends[1].id or ""), "?none")
            target = gold.tokens_in(ends[1].extent)[0]
            result.append(page.choose(row, label) or line.click(label, target))
    return result


def _repaired(
    result: list[Json], seen: tuple[int, int], right: Span | None, mentions: tuple[Span, ...]
) -> list[Json]:
    def is_guess(item: Json) -> bool:
        value: dict[str, Any] = item["value"]
        return (value.get("start"), value.get("end")) == seen and value["labels"][0][0] == "~"

    guess = next(filter(is_guess, result), None)
    # A guess that lies under an orange box shows in the row alone.
    marked = [extent(item) for item in result if item["type"] == "labels"]
    if right and seen not in marked and right.extent not in marked:
        return [*result, region(right)]
    if not guess or (
        right and (right.extent, f"~{right.label}") == (seen, *guess["value"]["labels"])
    ):
        return result
    # Delete the guess, and mark whatever really is there.
    drawn = [region(mention) for mention in mentions if overlap(mention.extent, seen)]
    return [item for item in result if item is not guess and item not in drawn] + drawn


def _wrong_guesses(gold: Sentence, page: Page, shown: list[Json], events: bool) -> list[Link]:
    """The pairs of gold mentions that a listed guess may be about, and that have no link."""

    def meant(text: str, kind: str) -> set[str]:
        places = [extent(item) for item in shown if item["value"]["text"] == text]
        spans = (s for s in gold.spans or () if any(overlap(s.extent, place) for place in places))
        return {span.id or "" for span in spans if span.kind == kind}

    linked = {(link.from_id, link.to_id) for link in gold.links or ()}
    kind = "trigger" if events else "entity"
    pairs = {
        pair
        for source, *_, target in (guess.split(" → ") for guess in page.guessed_links)
        for pair in product(meant(source, kind), meant(target, "entity"))
    }
    return [Link(one, other, "?none") for one, other in sorted(pairs - linked) if one != other]


def _all_links(gold: Sentence, page: Page, rejected: Sequence[Link] = ()) -> list[Json]:
    first_words = {span.id: gold.tokens_in(span.extent)[0] for span in gold.spans or ()}
    links, result = [*(gold.links or ()), *rejected], []
    for line, source in zip(page.lines, dict.fromkeys(k.from_id for k in links), strict=False):
        result.append(line.click("?from", first_words[source]))
        result += [line.click(k.label, first_words[k.to_id]) for k in links if k.from_id == source]
    return result
