"""A drawing is all that a person has said on the page. This is its JSON, checked."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from ls_partial_al._config.settings import Schema
from ls_partial_al._data.request import Request
from ls_partial_al._data.sentence import Extent
from ls_partial_al._edits.base import NO_LINK, OUTSIDE, UNSURE

# The page stores drawings in the browser, and may send one after an upgrade.
FORMAT_VERSION = 1


class Mark(NamedTuple):
    """A stretch of text with a mention's label, `OUTSIDE` or `UNSURE`."""

    start: int
    end: int
    label: str

    @property
    def extent(self) -> Extent:
        """Where it is, in characters."""
        return self.start, self.end


class DrawnLink(NamedTuple):
    """Two mentions, and a link's label, `NO_LINK` or `UNSURE`."""

    source: Mark
    target: Mark
    label: str


class DrawnArc(NamedTuple):
    """A word from 0, its head from 1, and its relation. `UNSURE` has the head 0."""

    word: int
    head: int
    label: str


@dataclass(frozen=True)
class Drawing:
    """The person's own marks. It holds no guess that they did not accept."""

    marks: tuple[Mark, ...] = ()
    links: tuple[DrawnLink, ...] = ()
    arcs: tuple[DrawnArc, ...] = ()
    # All that it does not list is no mention and no link.
    is_whole: bool = False

    @classmethod
    def from_json(cls, given: Any, schema: Schema, request: Request) -> Self:
        """Reads a drawing on the request's sentence. Raises `ValueError` if it cannot be one."""
        length, words = len(request.sentence.text), len(request.sentence.tokens)

        def mark(value: Any) -> Mark:
            match value:
                case [int(start), int(end), str(label)] if 0 <= start < end <= length:
                    return Mark(start, end, _checked(label, OUTSIDE))
            raise ValueError(f"{value!r:.80} is no mark on this sentence")

        def link(value: Any) -> DrawnLink:
            match value:
                case [source, target, str(label)] if schema.link_labels:
                    return DrawnLink(mark(source), mark(target), _checked(label, NO_LINK))
            raise ValueError(f"{value!r:.80} is no link")

        def arc(value: Any) -> DrawnArc:
            match value:
                case [int(word), int(head), str(label)] if 0 <= word < words and 0 <= head <= words:
                    return DrawnArc(word, head, _checked(label, UNSURE))
            raise ValueError(f"{value!r:.80} is no arc in this sentence")

        match given:
            case {
                "format_version": int(version),
                "marks": list(marks),
                "links": list(links),
                "arcs": list(arcs),
                "isWhole": bool(is_whole),
            } if version == FORMAT_VERSION:
                parts = map(mark, marks), map(link, links), map(arc, arcs)
                return cls(tuple(parts[0]), tuple(parts[1]), tuple(parts[2]), is_whole)
        raise ValueError("it is no drawing of this release")

    def to_json(self) -> dict[str, Any]:
        """The reverse of `from_json`."""
        parts = {"marks": self.marks, "links": self.links, "arcs": self.arcs}
        return {"format_version": FORMAT_VERSION, **parts, "isWhole": self.is_whole}


def _checked(label: str, own_mark: str) -> str:
    """Any name will do: an answer may keep a label that the schema has lost since."""
    if label != own_mark and (not label.strip() or label[0] in "?~" or not label.isprintable()):
        raise ValueError(f"{label!r:.80} is no label")
    return label
