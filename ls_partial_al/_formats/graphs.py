"""Converts between sentences and the entities, relations and events of relation corpora."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from typing import Any, Literal, NamedTuple

from ls_partial_al._data.json_field import Field, without
from ls_partial_al._data.sentence import Link, Sentence, Source, Span
from ls_partial_al._formats.conversion_warnings import ConversionWarnings
from ls_partial_al._formats.jsonl import names_labels
from ls_partial_al._formats.names import UniqueNames
from ls_partial_al._formats.reading import Remarks
from ls_partial_al._formats.words import text_and_tokens

# The label of a link's end that the file does not list as an entity.
UNTYPED = "Untyped"


def note_unread_layers(record: Field, known_keys: tuple[str, ...], remarks: Remarks) -> None:
    """Remarks on keys that look like misspelled layers, which would pass for empty ones."""
    for key, value in record.without(known_keys).items():
        if value and isinstance(value, list) and _looks_like_a_layer(key, known_keys):
            remarks.add(f'records whose "{key}" is kept, but not read as labels', record.place)


@cache
def _looks_like_a_layer(key: str, known_keys: tuple[str, ...]) -> bool:
    spelled = key.strip().lower()
    return (
        names_labels(key)
        or spelled in ("events", "relations")
        or bool(get_close_matches(spelled, known_keys, n=1, cutoff=0.85))
    )


def kept_under(format: str, record: Field, read_keys: Collection[str]) -> dict[str, Any]:
    """An `extra` for the keys that are not read. They are nested, lest they clash with jsonl's."""
    others = record.without(read_keys)
    return {format: others} if others else {}


class Draft:
    """A sentence that is being read. Mentions are given as ranges of its tokens."""

    def __init__(self, words: Field, remarks: Remarks, text: Field | None = None) -> None:
        given = [word.string() for word in words.items()]
        own_text = text.string() if text and isinstance(text.value, str) else None
        # An empty word stays, as a space, so that the file's offsets still hold.
        self.bare = Sentence(
            *text_and_tokens([word or " " for word in given], own_text), place=words.place
        )
        if own_text is not None and own_text != self.bare.text:
            remarks.add("texts that differ from their tokens, replaced by the tokens", words.place)
        self._remarks = remarks
        self._ids = UniqueNames()
        self._spans: list[Span] = []
        self.links: list[Link] = []

    def tokens_of(self, mention: Field) -> range:
        """A mention's tokens, from its "start" and its exclusive "end"."""
        start, end = mention["start"].integer(), mention["end"].integer()
        if not 0 <= start < end <= len(self.bare.tokens):
            raise mention.error(
                f"runs from {start} to {end} in a sentence of {len(self.bare.tokens)} tokens",
                "Count the sentence's tokens from 0, and leave the end exclusive.",
            )
        quoted = mention.mapping().get("text")
        marked = self.bare.text[slice(*self.bare.extent_of(range(start, end)))]
        if isinstance(quoted, str) and "".join(quoted.split()) != "".join(marked.split()):
            self._remarks.add('mentions whose "text" is not what their offsets mark', mention.place)
        return range(start, end)

    def add_span(
        self,
        tokens: range,
        label: str,
        kind: Literal["entity", "trigger"] = "entity",
        *,
        id: str | int | None = None,
        source: Source = "human",
        confidence: float | None = None,
        extra: Mapping[str, Any] | None = None,
    ) -> str:
        """Adds a span, and returns an id for it that no other has."""
        span_id = self._ids.claim(f"s{len(self._spans) + 1}" if id is None else str(id))
        start, end = self.bare.extent_of(tokens)
        span = Span(start, end, label, source, confidence, span_id, kind, extra=extra or {})
        self._spans.append(span)
        return span_id

    def entity_at(self, tokens: range, source: Source = "human") -> str:
        """The id of the first entity on just these tokens, which is made if there is none."""
        extent = self.bare.extent_of(tokens)
        for span in self._spans:
            if span.id is not None and span.kind == "entity" and span.extent == extent:
                return span.id
        remark = f"link ends that are not among the entities, labelled {UNTYPED}"
        self._remarks.add(remark, self.bare.place or "")
        return self.add_span(tokens, UNTYPED, source=source)

    def finished(
        self, id: str | int | None, extra: Mapping[str, Any], *, has_spans: bool, has_links: bool
    ) -> Sentence:
        """The sentence. A layer that the record does not have is unknown, not empty."""
        return replace(
            self.bare,
            id=id,
            spans=tuple(self._spans) if has_spans or has_links else None,
            links=tuple(self.links) if has_links else None,
            extra=extra,
        )


class Relation(NamedTuple):
    """A link between two entities."""

    link: Link
    # Positions in the entities.
    head: int
    tail: int


class Argument(NamedTuple):
    """A link from a trigger, and the position of the entity that it leads to."""

    link: Link
    entity: int


class Event(NamedTuple):
    """A trigger and its arguments."""

    trigger: Span
    arguments: list[Argument]


class Graph(NamedTuple):
    """A sentence's spans and links, as the relation formats see them."""

    entities: list[Span]
    relations: list[Relation]
    events: list[Event]


def graph_of(
    sentence: Sentence, warnings: ConversionWarnings, *, with_events: bool = True
) -> Graph:
    """Sorts a sentence's spans and links. Without events, triggers count as entities."""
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
