"""A sentence, with all that is known of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Literal, TypeVar

Source = Literal["human", "model"]
# Code points into the text; the end is exclusive.
Extent = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Span:
    """A labelled stretch of a sentence's text: a mention, or an event's trigger."""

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
    # Nothing is said of the mentions that may lie inside it.
    open_inside: bool = False
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def extent(self) -> Extent:
        """Its start and end."""
        return self.start, self.end

    def is_piece_of(self, whole: "Span") -> bool:
        """Whether it is that span, or would be if its open sides ran on."""
        return (
            whole.label == self.label
            and (whole.start == self.start or (self.open_start and whole.start < self.start))
            and (whole.end == self.end or (self.open_end and whole.end > self.end))
        )


@dataclass(frozen=True, slots=True)
class Link:
    """A labelled link from one span to another: a relation, or an event's argument."""

    from_id: str
    to_id: str
    label: str
    source: Source = "human"
    confidence: float | None = None
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class Sentence:
    """A text with its tokens, and whatever is known of its spans, links and tree.

    Tokens are in order, never empty and never overlap. Spans begin and end on token borders.
    """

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
    # Whether only a model says that the other pairs have no link.
    model_no_links: bool = False
    heads: tuple[int | None, ...] | None = None
    deprels: tuple[str | None, ...] | None = None
    head_sources: tuple[Source | None, ...] | None = None
    # For each token, a CoNLL file's columns between word and tag. The first is the part of speech.
    columns: tuple[tuple[str, ...], ...] | None = None
    # The user's own fields, carried through untouched.
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    # "file, line N", for messages.
    place: str | None = field(default=None, compare=False)
    # Its id in a campaign. None stands for every sentence that has this text.
    uid: str | None = field(default=None, compare=False)

    @property
    def words(self) -> list[str]:
        """The text of each token."""
        return [self.text[start:end] for start, end in self.tokens]

    def tokens_in(self, extent: Extent) -> range:
        """The tokens that share a character with the extent."""
        first = bisect_right(self.tokens, extent[0], key=lambda token: token[1])
        return range(first, bisect_left(self.tokens, extent[1], key=lambda token: token[0]))

    def extent_of(self, tokens: range) -> Extent:
        """The stretch of text that a run of tokens covers."""
        return self.tokens[tokens[0]][0], self.tokens[tokens[-1]][1]

    def tokens_outside_spans(self) -> frozenset[int]:
        """The tokens that no span covers."""
        marked = (self.tokens_in(span.extent) for span in self.spans or ())
        return frozenset(range(len(self.tokens))).difference(*marked)

    def is_unconfirmed(self, span: Span) -> bool:
        """Whether the span is a model's guess, kept only as the end of an answered pair."""
        tokens = self.tokens_in(span.extent)
        return span.source == "model" and not self.unknown_tokens.isdisjoint(tokens)

    def unlabelled(self) -> "Sentence":
        """The sentence without its spans, links and tree."""
        return Sentence(
            self.text,
            self.tokens,
            self.id,
            columns=self.columns,
            extra=self.extra,
            place=self.place,
            uid=self.uid,
        )

    def split_at(self, offsets: Iterable[int]) -> "Sentence":
        """Cuts the tokens that hold an offset. Each piece keeps what was known of its token."""
        cuts = sorted(set(offsets))
        pieces: list[Extent] = []
        for start, end in self.tokens:
            borders = [start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end]
            pieces += pairwise(borders)
        return self._with_tokens(pieces)

    def sharing_tokens(self, others: Sequence[Extent]) -> "Sentence":
        """The sentence with tokens cut so that another tokenisation of the text fits too."""
        if others == self.tokens:
            return self
        both = [*self.tokens, *others]
        covered = {offset for start, end in both for offset in range(start, end)}
        borders = sorted({offset for token in both for offset in token})
        return self._with_tokens([piece for piece in pairwise(borders) if piece[0] in covered])

    def _with_tokens(self, pieces: Sequence[Extent]) -> "Sentence":
        if len(pieces) == len(self.tokens):
            return self
        if self.heads is not None or self.deprels is not None:
            raise ValueError("the words of a tree cannot be split")
        # Text that no token covered has no parent, and nothing is known of it.
        parents = [next(iter(self.tokens_in(piece)), None) for piece in pieces]

        def inherited(marked: Container[int | None]) -> frozenset[int]:
            return frozenset(piece for piece, parent in enumerate(parents) if parent in marked)

        columns = self.columns
        if columns:
            blank = ("_",) * len(columns[0])
            columns = tuple(blank if parent is None else columns[parent] for parent in parents)
        return replace(
            self,
            tokens=tuple(pieces),
            unknown_tokens=inherited(
                self.unknown_tokens if self.spans is None else {None, *self.unknown_tokens}
            ),
            model_tokens=inherited(self.model_tokens),
            columns=columns,
        )


def overlap(one: Extent, other: Extent) -> bool:
    """Whether two extents share a character."""
    return one[0] < other[1] and other[0] < one[1]


def lies_in(inner: Extent, outer: Extent) -> bool:
    """Whether an extent lies in another, and is shorter."""
    return outer[0] <= inner[0] and inner[1] <= outer[1] and inner != outer


def cross(one: Extent, other: Extent) -> bool:
    """Whether two extents overlap, and each also has text of its own."""
    return one[0] < other[0] < one[1] < other[1] or other[0] < one[0] < other[1] < one[1]


def cannot_nest(one: Extent, other: Extent) -> bool:
    """Whether two extents cross or are the same, so that only one can be a nested mention."""
    return one == other or cross(one, other)


def in_text_order(spans: Iterable[Span]) -> tuple[Span, ...]:
    """The spans by their start, the longer first."""
    return tuple(sorted(spans, key=lambda span: (span.start, -span.end)))


def outermost(spans: Iterable[Span]) -> list[Span]:
    """Spans that may overlap made flat, in text order: the longer wins, then the earlier."""
    return _longest_first(spans, overlap)


def without_crossing(spans: Iterable[Span]) -> list[Span]:
    """Likewise, but spans may nest. Of those that cross or have the same text, one stays."""
    return _longest_first(spans, cannot_nest)


def inner_spans(spans: Sequence[Span]) -> list[Span]:
    """The spans that lie in another of their kind."""
    return [
        s for s in spans if any(s.kind == o.kind and lies_in(s.extent, o.extent) for o in spans)
    ]


def _longest_first(spans: Iterable[Span], clash: Callable[[Extent, Extent], bool]) -> list[Span]:
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start - span.end, span.start)):
        if not any(clash(span.extent, other.extent) for other in kept):
            kept.append(span)
    return sorted(kept, key=lambda span: span.start)


def head_cycles(heads: Sequence[int | None]) -> Iterator[list[int]]:
    """The words of each cycle, counted from 1 as heads are."""
    reached_from: dict[int, int] = {}
    for start in range(1, len(heads) + 1):
        path: list[int] = []
        word: int | None = start
        while word and word not in reached_from:
            reached_from[word] = start
            path.append(word)
            word = heads[word - 1]
        if word and reached_from[word] == start:
            yield path[path.index(word) :]


def count_tokens(sentences: Iterable[Sentence]) -> int:
    """How many tokens the sentences have in all."""
    return sum(len(sentence.tokens) for sentence in sentences)


_Item = TypeVar("_Item")


def token_batches(
    items: Iterable[_Item], tokens: int, sentence_of: Callable[[_Item], Sentence]
) -> Iterator[list[_Item]]:
    """Runs of items, each closed by the sentence that brings it to `tokens`."""
    batch: list[_Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len(sentence_of(item).tokens)
        if size >= tokens:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def first_tokens(sentences: Iterable[Sentence], tokens: int) -> list[Sentence]:
    """The first sentences, up to and with the one that reaches `tokens`."""
    return next(token_batches(sentences, tokens, lambda s: s), []) if tokens > 0 else []
