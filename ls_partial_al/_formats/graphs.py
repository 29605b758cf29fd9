"""A sentence's spans and links as the relation formats see them, and what those lose."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from ls_partial_al._data.json_field import without
from ls_partial_al._data.sentence import Link, Sentence, Span
from ls_partial_al._formats.conversion_warnings import ConversionWarnings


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


def kept(format: str, extra: Mapping[str, Any], written_keys: Collection[str]) -> dict[str, Any]:
    """The keys that the format's reader kept in `extra`, less those that its writer sets."""
    return without(others, written_keys) if isinstance(others := extra.get(format), dict) else {}
