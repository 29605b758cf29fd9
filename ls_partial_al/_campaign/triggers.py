"""Finds an event's triggers among labels from a tool that knows only spans and arrows."""

from dataclasses import replace

from ls_partial_al._config.settings import TRIGGER, Schema
from ls_partial_al._data.sentence import Link, Sentence


def is_trigger(label: str, schema: Schema) -> bool | None:
    """Whether a span's label is a type of event. None if the schema has it as both, or not."""
    if schema.task != "events":
        return False
    if label.startswith(TRIGGER):
        return True
    is_event = label in schema.trigger_labels
    return None if is_event == (label in schema.labels) else is_event


def with_triggers(sentence: Sentence, schema: Schema) -> Sentence:
    """Makes a trigger of each plain span that has a type of event.

    An arrow between it and an entity is a role, whichever way it was drawn.
    """
    spans = sentence.spans or ()
    found = [span for span in spans if span.kind == "entity" and is_trigger(span.label, schema)]
    if not found:
        return sentence
    spans = tuple(
        replace(span, kind="trigger", label=span.label.removeprefix(TRIGGER))
        if span in found
        else span
        for span in spans
    )
    triggers, entities = {s.id for s in found}, {s.id for s in spans if s.kind == "entity"}
    links: dict[tuple[str, str, str], Link] = {}
    for given in sentence.links or ():
        is_backwards = given.from_id in entities and given.to_id in triggers
        link = replace(given, from_id=given.to_id, to_id=given.from_id) if is_backwards else given
        links.setdefault((link.from_id, link.to_id, link.label), link)
    return replace(sentence, spans=spans, links=sentence.links and tuple(links.values()))
