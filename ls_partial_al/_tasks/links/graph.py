"""A sentence's links by the mentions that they join, since ids mean nothing outside it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count, permutations
from typing import NamedTuple

from ls_partial_al._data.sentence import Extent, Link, Sentence, Span, cannot_nest, in_text_order
from ls_partial_al._tasks.spans.task import known_tokens

# A mention's extent and kind. Its type may be corrected, and it is still the same mention.
Place = tuple[Extent, str]
Pair = tuple[Place, Place]


class Edge(NamedTuple):
    """An ordered pair of mentions, with its link or the knowledge that it has none."""

    source: Span
    target: Span
    # None where the pair is known to have no link. The ids in a link are not to be trusted.
    link: Link | None

    @property
    def pair(self) -> Pair:
        """The places of its two ends."""
        return pair_of(self.source, self.target)


def place_of(span: Span) -> Place:
    """What identifies a mention, whatever its type and id."""
    return span.extent, span.kind


def pair_of(source: Span, target: Span) -> Pair:
    """What identifies an ordered pair of mentions."""
    return place_of(source), place_of(target)


def edges_of(sentence: Sentence) -> list[Edge]:
    """All that is known of the sentence's pairs, the links first."""
    if sentence.links is None:
        return []
    by_id = {span.id: span for span in sentence.spans or ()}
    edges = [Edge(by_id[link.from_id], by_id[link.to_id], link) for link in sentence.links]
    linked = {edge.pair for edge in edges}
    others: Iterable[Sequence[Span]] = ((by_id[a], by_id[b]) for a, b in sentence.no_links)
    if sentence.links_complete:
        others = permutations(sentence.spans or (), 2)
    unlinked = (Edge(source, target, None) for source, target in others)
    return edges + [edge for edge in unlinked if edge.pair not in linked]


def with_edges(sentence: Sentence, edges: Iterable[Edge], complete: bool = False) -> Sentence:
    """The sentence with these edges and no others, less those with an end that it lacks."""
    spans = _with_ids(sentence.spans or ())
    by_place = {place_of(span): span.id for span in reversed(spans)}
    by_type = {(place_of(span), span.label): span.id for span in reversed(spans)}

    def id_of(end: Span) -> str | None:
        if end.id and end in spans:
            return end.id
        return by_type.get((place_of(end), end.label)) or by_place.get(place_of(end))

    links: dict[tuple[str, str, str], Link] = {}
    no_links: dict[tuple[str, str], None] = {}
    for source, target, link in edges:
        if (from_id := id_of(source)) and (to_id := id_of(target)):
            if link:
                own = replace(link, from_id=from_id, to_id=to_id)
                links.setdefault((from_id, to_id, link.label), own)
            else:
                no_links[from_id, to_id] = None
    if not (links or no_links or complete):
        return replace(sentence, links=None, links_complete=True, no_links=(), model_no_links=False)
    linked = {key[:2] for key in links}
    return replace(
        sentence,
        spans=spans,
        links=tuple(links.values()),
        links_complete=complete,
        no_links=tuple(pair for pair in no_links if pair not in linked),
        model_no_links=False,
    )


def _with_ids(spans: Sequence[Span]) -> tuple[Span, ...]:
    taken = {span.id for span in spans}
    free = (name for n in count(1) if (name := f"s{n}") not in taken)
    named: dict[str, Span] = {}
    for span in spans:
        name = next(free) if not span.id or span.id in named else span.id
        named[name] = replace(span, id=name)
    return tuple(named.values())


def repaired(
    end: Span, mentions: Iterable[Span], sentence: Sentence, beside: Iterable[Span] = ()
) -> Span | None:
    """The mention of its kind with the best Jaccard overlap of tokens, if any overlaps.

    `beside` are those that stood with it. One that was inside or around it is not its correction.
    """
    own = set(sentence.tokens_in(end.extent))
    others = {place_of(span) for span in beside if not cannot_nest(span.extent, end.extent)}
    mentions = (mention for mention in mentions if place_of(mention) not in others)

    def fit(mention: Span) -> tuple[float, bool]:
        other = set(sentence.tokens_in(mention.extent))
        return len(own & other) / len(own | other), mention.label == end.label

    best = max((m for m in mentions if m.kind == end.kind), key=fit, default=None)
    return best if best and fit(best)[0] else None


def with_ends(answer: Sentence, edges: Iterable[Edge], beside: Sequence[Span] = ()) -> Sentence:
    """Adds the edges. An end that the answer lacks is added too, unconfirmed, if it may be one.

    `beside` are the mentions that stood with the ends, as `repaired` takes them.
    """
    edges, spans = list(edges), list(answer.spans or ())
    unknown = frozenset(range(len(answer.tokens))) - known_tokens(answer)

    def settled(end: Span) -> Span | None:
        confirmed = [span for span in spans if span.source == "human"]
        if end in confirmed:
            return end
        if mention := repaired(end, confirmed, answer, beside):
            return mention
        return (
            replace(end, source="model") if unknown >= set(answer.tokens_in(end.extent)) else None
        )

    kept = [
        Edge(source, target, edge.link)
        for edge in edges
        if (source := settled(edge.source)) and (target := settled(edge.target))
        if source != target or edge.source == edge.target
    ]
    if not kept:
        return with_edges(answer, ())
    guessed = {place_of(end): end for edge in kept for end in edge[:2] if end.source == "model"}
    spans += guessed.values()
    return with_edges(replace(answer, spans=in_text_order(spans), unknown_tokens=unknown), kept)
