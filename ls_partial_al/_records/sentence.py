"""A sentence, with all that is known of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

Source = Literal["human", "model"]
# Code points into the text; the end is exclusive.
Extent = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int
    label: str
    source: Source = "human"
    confidence: float | None = None
    id: str | None = None
    kind: Literal["entity", "trigger"] = "entity"
    # An open side may run on into the unknown tokens beside it.
    open_start: bool = False
    open_end: bool = False
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def extent(self) -> Extent:
        return self.start, self.end


@dataclass(frozen=True, slots=True)
class Link:
    from_id: str
    to_id: str
    label: str
    source: Source = "human"
    confidence: float | None = None
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class Sentence:
    """Tokens are in order, never empty and never overlap. Spans begin and end on token borders."""

    text: str
    tokens: tuple[Extent, ...]
    id: str | int | None = None
    # None is unlabelled. Otherwise a token outside every span is O, unless it is unknown.
    spans: tuple[Span, ...] | None = None
    unknown_tokens: frozenset[int] = frozenset()
    # The tokens that only a model calls O.
    model_tokens: frozenset[int] = frozenset()
    # The labels on offer when the O's were given, if others have been added since.
    labels_seen: tuple[str, ...] | None = None
    links: tuple[Link, ...] | None = None
    links_complete: bool = True
    no_links: tuple[tuple[str, str], ...] = ()
    heads: tuple[int | None, ...] | None = None
    deprels: tuple[str | None, ...] | None = None
    head_sources: tuple[Source | None, ...] | None = None
    # For each token, a CoNLL file's columns between word and tag. The first is the part of speech.
    columns: tuple[tuple[str, ...], ...] | None = None
    # The user's own fields, carried through untouched.
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    # "file, line N", for messages.
    place: str | None = field(default=None, compare=False)

    @property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.tokens]

    def tokens_in(self, extent: Extent) -> range:
        """The tokens that share a character with the extent."""
        first = bisect_right(self.tokens, extent[0], key=lambda token: token[1])
        return range(first, bisect_left(self.tokens, extent[1], key=lambda token: token[0]))

    def extent_of(self, tokens: range) -> Extent:
        return self.tokens[tokens[0]][0], self.tokens[tokens[-1]][1]

    def unlabelled(self) -> "Sentence":
        return Sentence(
            self.text,
            self.tokens,
            self.id,
            columns=self.columns,
            extra=self.extra,
            place=self.place,
        )

    def split_at(self, offsets: Iterable[int]) -> "Sentence":
        """Cut the tokens that hold an offset. Each piece keeps what was known of its token."""
        cuts = sorted(set(offsets))
        pieces: list[Extent] = []
        parents: list[int] = []
        for parent, (start, end) in enumerate(self.tokens):
            borders = [start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end]
            pieces += zip(borders, borders[1:], strict=False)
            parents += [parent] * (len(borders) - 1)
        if len(pieces) == len(self.tokens):
            return self
        if self.heads is not None or self.deprels is not None:
            raise ValueError("the words of a tree cannot be split")

        def inherited(marked: frozenset[int]) -> frozenset[int]:
            return frozenset(piece for piece, parent in enumerate(parents) if parent in marked)

        return replace(
            self,
            tokens=tuple(pieces),
            unknown_tokens=inherited(self.unknown_tokens),
            model_tokens=inherited(self.model_tokens),
            columns=self.columns and tuple(self.columns[parent] for parent in parents),
        )


def overlap(one: Extent, other: Extent) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def outermost(spans: Iterable[Span]) -> list[Span]:
    """A flat reading of spans that may overlap, in text order: the longer wins, then the earlier."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start - span.end, span.start)):
        if not any(overlap(span.extent, other.extent) for other in kept):
            kept.append(span)
    return sorted(kept, key=lambda span: span.start)


def count_tokens(sentences: Iterable[Sentence]) -> int:
    return sum(len(sentence.tokens) for sentence in sentences)
