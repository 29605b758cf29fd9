"""A sentence's spans and links as the relation formats see them, and what those lose."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from ls_partial_al._data.sentence import Link, Sentence, Span
from ls_partial_al._formats.conversion_warnings import ConversionWarnings, count_links, count_trees


class Relation(NamedTuple):
    link: Link
    # Positions in the entities.
    head: int
    tail: int


class Argument(NamedTuple):
    link: Link
    entity: int


class Event(NamedTuple):
    trigger: Span
    arguments: list[Argument]


class Graph(NamedTuple):
    entities: list[Span]
    relations: list[Relation]
    events: list[Event]


def graph_of(
    sentence: Sentence, warnings: ConversionWarnings, *, with_events: bool = True
) -> Graph:
    spans = sentence.spans or ()
    entities = [span for span in spans if span.kind == "entity" or not with_events]
    events = [Event(span, []) for span in spans if span.kind == "trigger" and with_events]
    warnings["triggers written as entities"] += sum(span.kind == "trigger" for span in entities)
    positions = {span.id: position for position, span in enumerate(entities)}
    arguments = {event.trigger.id: event.arguments for event in events}
    relations = []
    for link in sentence.links or ():
        if link.to_id not in positions:
            warnings["links to a trigger left out"] += 1
        elif link.from_id in positions:
            relations.append(Relation(link, positions[link.from_id], positions[link.to_id]))
        else:
            arguments[link.from_id].append(Argument(link, positions[link.to_id]))
    return Graph(entities, relations, events)


def labels_in(sentences: Iterable[Sentence]) -> set[str]:
    return {span.label for sentence in sentences for span in sentence.spans or ()}


def kept(format: str, extra: Mapping[str, Any], written_keys: Collection[str]) -> dict[str, Any]:
    """The keys that the format's reader kept."""
    others = extra.get(format)
    if not isinstance(others, dict):
        return {}
    return {key: value for key, value in others.items() if key not in written_keys}


def count_losses(
    sentence: Sentence,
    labels: set[str],
    warnings: ConversionWarnings,
    *,
    spans_written: bool,
    links_written: bool,
) -> None:
    """A layer that is written is complete and a person's: these formats cannot say otherwise."""
    count_trees(sentence, warnings)
    count_marks_lost(sentence, labels if spans_written else set(), warnings)
    spans = sentence.spans or ()
    if spans_written:
        outside = _outside(sentence)
        unknown = outside if sentence.spans is None else outside & sentence.unknown_tokens
        warnings["unknown tokens that read back as O"] += len(unknown)
    if links_written:
        partly_known = sentence.links is None or not sentence.links_complete
        warnings["sentences whose unknown pairs read back as having no link"] += partly_known
    else:
        count_links(sentence, warnings)
    warnings["open spans that read back as closed"] += sum(
        s.open_start or s.open_end for s in spans
    )


def count_marks_lost(sentence: Sentence, labels: set[str], warnings: ConversionWarnings) -> None:
    """Who said a thing, and which labels they had to choose from."""
    seen = sentence.labels_seen
    if sentence.spans is not None and seen is not None and not labels.issubset(seen):
        known = _outside(sentence) - sentence.unknown_tokens
        warnings["O tags that now also rule out labels added later"] += len(known)
    warnings["sentences that no longer show that only a model ruled out their other links"] += (
        sentence.model_no_links and sentence.links is not None
    )
    warnings["O tags that no longer show they are a model's"] += len(sentence.model_tokens)
    warnings["spans that no longer show they are a model's"] += sum(
        span.source == "model" for span in sentence.spans or ()
    )
    warnings["links that no longer show they are a model's"] += sum(
        link.source == "model" for link in sentence.links or ()
    )


def _outside(sentence: Sentence) -> set[int]:
    marked = (sentence.tokens_in(span.extent) for span in sentence.spans or ())
    return set(range(len(sentence.tokens))).difference(*marked)
