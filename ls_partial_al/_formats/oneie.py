"""Reads and writes the JSON of OneIE and TextEE, which has a sentence a line."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ls_partial_al._data.document import DOCUMENT_KEY
from ls_partial_al._data.json_field import Field, without, without_nulls
from ls_partial_al._data.sentence import Link, Sentence, Span
from ls_partial_al._formats.conversion_warnings import ConversionWarnings, count_unknowns
from ls_partial_al._formats.fields import plain
from ls_partial_al._formats.graphs import (
    Draft,
    Graph,
    graph_of,
    kept,
    kept_under,
    note_unread_layers,
)
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.json_records import json_line, records
from ls_partial_al._formats.names import UniqueNames
from ls_partial_al._formats.reading import Reading, Remarks

_NAME = "oneie"
LAYERS = ("entity_mentions", "relation_mentions", "event_mentions")
# Our own key. OneIE's and TextEE's loaders need every layer, and an empty one says "no link".
_LINKS_UNKNOWN = "links_unknown"
_SENTENCE_KEYS = (
    *("doc_id", "sent_id", "wnd_id", "sentence", "text", "tokens"),
    *(*LAYERS, _LINKS_UNKNOWN),
)
# OneIE's type for a mention that is not known to be a name, a noun or a pronoun.
_NO_MENTION_TYPE = {"mention_type": "UNK"}
_ENTITY_KEYS = ("id", "text", "entity_type", "start", "end")
_RELATION_KEYS = ("relation_type", "arguments")
_EVENT_KEYS = ("id", "event_type", "trigger", "arguments")
_ARGUMENT_KEYS = ("entity_id", "text", "role", "start", "end")
_RELATION_ROLES = ("Arg-1", "Arg-2")


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    """Reads a sentence from each record."""
    return (_sentence(record, reading.remarks) for record in records(file))


def _sentence(record: Field, remarks: Remarks) -> Sentence:
    draft = Draft(record["tokens"], remarks, record.get("sentence", "text"))
    note_unread_layers(record, _SENTENCE_KEYS, remarks)
    span_ids = _add_entities(record.items_under("entity_mentions"), draft)
    for relation in record.items_under("relation_mentions"):
        head, tail = (_span_id(end, span_ids, draft) for end in _ends(relation, remarks))
        extra = kept_under(_NAME, relation, _RELATION_KEYS)
        draft.links.append(Link(head, tail, relation["relation_type"].label(), extra=extra))
    for event in record.items_under("event_mentions"):
        _add_event(event, span_ids, draft)
    name, window = record.id_under("sent_id", "wnd_id"), record.mapping().get("wnd_id")
    fillers = _fillers(record, _whole_words(draft.bare))
    any_links = any(record.items_under(layer) for layer in LAYERS[1:])
    links_unknown = record.mapping().get(_LINKS_UNKNOWN) and not any_links
    return draft.finished(
        # OneIE needs a string, so a number keeps its type only in TextEE's key.
        window if type(window) is int and str(window) == name else name,
        without_nulls({DOCUMENT_KEY: record.id_under("doc_id")})
        | kept_under(_NAME, record, (*_SENTENCE_KEYS, *fillers)),
        has_spans=bool(record.get("entity_mentions")),
        has_links=bool(record.get(*LAYERS[1:])) and not links_unknown,
    )


def _fillers(record: Field, defaults: Mapping[str, Any]) -> list[str]:
    """The keys of `defaults`, if the record has just those values: they say nothing."""
    is_default = all(record.mapping().get(key) == value for key, value in defaults.items())
    return list(defaults) if is_default else []


def _add_entities(entities: Sequence[Field], draft: Draft) -> dict[str, str]:
    """Adds the entities to the draft, and returns the span's id for each id in the file."""
    span_ids: dict[str, str] = {}
    for entity in entities:
        given = entity.id_under("id")
        if given is not None and str(given) in span_ids:
            raise entity.error(f"repeats the id {given!r}", "Give each mention its own id.")
        tokens, label = draft.tokens_of(entity), entity["entity_type"].label()
        extra = kept_under(_NAME, entity, (*_ENTITY_KEYS, *_fillers(entity, _NO_MENTION_TYPE)))
        span_id = draft.add_span(tokens, label, id=given, extra=extra)
        if given is not None:
            span_ids[str(given)] = span_id
    return span_ids


def _ends(relation: Field, remarks: Remarks) -> list[Field]:
    arguments = relation["arguments"].items()
    roles = [plain(str(argument.mapping().get("role"))) for argument in arguments]
    wanted = [plain(role) for role in _RELATION_ROLES]
    if all(roles.count(role) == 1 for role in wanted):
        for _ in arguments[2:]:
            remarks.add("relation arguments besides Arg-1 and Arg-2 left out", relation.place)
        return [arguments[roles.index(role)] for role in wanted]
    if len(arguments) != 2 or set(roles) & set(wanted):
        cause = "does not have one Arg-1 and one Arg-2"
        raise relation.error(cause, 'Give it two arguments, and each of them one "role".')
    remarks.add("relations with no Arg-1 and Arg-2, read from first to second", relation.place)
    return arguments


def _add_event(event: Field, span_ids: Mapping[str, str], draft: Draft) -> None:
    trigger = draft.add_span(
        draft.tokens_of(event["trigger"]),
        event["event_type"].label(),
        "trigger",
        id=event.id_under("id"),
        extra=kept_under(_NAME, event, _EVENT_KEYS),
    )
    for argument in event["arguments"].items():
        entity = _span_id(argument, span_ids, draft)
        extra = kept_under(_NAME, argument, _ARGUMENT_KEYS)
        draft.links.append(Link(trigger, entity, argument["role"].label(), extra=extra))


def _span_id(argument: Field, span_ids: Mapping[str, str], draft: Draft) -> str:
    given = argument.id_under("entity_id")
    if given is not None and str(given) in span_ids:
        return span_ids[str(given)]
    if argument.get("start", "end"):
        return draft.entity_at(draft.tokens_of(argument))
    raise argument["entity_id"].error(
        f"is {given!r}, but no entity mention of this record has that id",
        'Add the mention, or give the argument its own "start" and "end".',
    )


def with_pieces(sentence: Sentence, pieces_of: Callable[[str], list[str]]) -> Sentence:
    """The sentence with each word's sub-words, which OneIE gives its encoder as they are."""
    by_word = [pieces_of(word) for word in sentence.words]
    pieces = {
        "pieces": [piece for word in by_word for piece in word],
        "token_lens": [len(word) for word in by_word],
    }
    own = kept(_NAME, sentence.extra, ()) | pieces
    return replace(sentence, extra={**sentence.extra, _NAME: own})


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[str]:
    """Yields a line for each sentence, which the loaders of both programs read."""
    ids = UniqueNames((str(each.id) for each in sentences if each.id is not None), on_disk=True)
    for number, sentence in enumerate(sentences, 1):
        sent_id = ids.claim(str(number)) if sentence.id is None else sentence.id
        graph = graph_of(sentence, warnings)
        has_links = sentence.links is not None or bool(graph.events)
        has_spans = has_links or sentence.spans is not None
        count_unknowns(sentence, warnings, has_spans=has_spans, has_links=has_links)
        layers = dict(zip(LAYERS, _layers(sentence, graph), strict=True)) if has_spans else {}
        yield json_line(
            {
                "doc_id": sentence.extra.get(DOCUMENT_KEY, sent_id),
                "sent_id": str(sent_id),
                "wnd_id": sent_id,
                "sentence": sentence.text,
                "text": sentence.text,
                "tokens": sentence.words,
                **_whole_words(sentence),
                **layers,
                **({_LINKS_UNKNOWN: True} if has_spans and not has_links else {}),
                **_kept_of(sentence, warnings),
            }
        )


def _whole_words(sentence: Sentence) -> dict[str, Any]:
    return {"pieces": sentence.words, "token_lens": [1] * len(sentence.tokens)}


def _kept_of(sentence: Sentence, warnings: ConversionWarnings) -> dict[str, Any]:
    others = kept(_NAME, sentence.extra, _SENTENCE_KEYS)
    lengths = others.get("token_lens")
    if isinstance(lengths, list) and len(lengths) != len(sentence.tokens):
        warnings["sentences whose sub-words no longer fit their words"] += 1
        return without(others, ("pieces", "token_lens"))
    return others


def _layers(sentence: Sentence, graph: Graph) -> tuple[list[dict[str, Any]], ...]:
    ids = UniqueNames(span.id for span in sentence.spans or ())

    def located(span: Span) -> dict[str, Any]:
        tokens = sentence.tokens_in(span.extent)
        text = sentence.text[span.start : span.end]
        return {"text": text, "start": tokens.start, "end": tokens.stop}

    entities = [
        {"id": span.id or ids.claim(f"E{number}"), "entity_type": span.label, **located(span)}
        | _NO_MENTION_TYPE
        | kept(_NAME, span.extra, _ENTITY_KEYS)
        for number, span in enumerate(graph.entities)
    ]

    def argument(position: int, role: str) -> dict[str, Any]:
        entity = entities[position]
        return {"entity_id": entity["id"], "text": entity["text"], "role": role}

    relations = [
        {
            "id": ids.claim(f"R{number}"),
            "relation_type": link.label,
            "arguments": list(map(argument, (head, tail), _RELATION_ROLES)),
        }
        | kept(_NAME, link.extra, _RELATION_KEYS)
        for number, (link, head, tail) in enumerate(graph.relations)
    ]
    events = [
        {
            "id": trigger.id or ids.claim(f"V{number}"),
            "event_type": trigger.label,
            "trigger": located(trigger),
            "arguments": [
                argument(entity, link.label) | kept(_NAME, link.extra, _ARGUMENT_KEYS)
                for link, entity in arguments
            ],
        }
        | kept(_NAME, trigger.extra, _EVENT_KEYS)
        for number, (trigger, arguments) in enumerate(graph.events)
    ]
    return entities, relations, events
