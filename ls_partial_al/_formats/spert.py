"""Reads and writes SpERT's JSON: an array of sentences, whose relations index their entities."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ls_partial_al._data.document import DOCUMENT_KEY
from ls_partial_al._data.json_field import Field, without_nulls
from ls_partial_al._data.sentence import Link, Sentence
from ls_partial_al._formats.conversion_warnings import ConversionWarnings, count_unknowns
from ls_partial_al._formats.graphs import Draft, graph_of, kept, kept_under, note_unread_layers
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.json_records import json_array, records
from ls_partial_al._formats.reading import Reading, Remarks

_NAME = "spert"
_SENTENCE_KEYS = ("tokens", "entities", "relations", "orig_id", "doc_id")
_ENTITY_KEYS = ("type", "start", "end")
_RELATION_KEYS = ("type", "head", "tail")


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    """Reads a sentence from each record."""
    return (_sentence(record, reading.remarks) for record in records(file))


def _sentence(record: Field, remarks: Remarks) -> Sentence:
    draft = Draft(record["tokens"], remarks, record.get("text", "sentence"))
    note_unread_layers(record, _SENTENCE_KEYS, remarks)
    span_ids = [
        draft.add_span(
            draft.tokens_of(entity),
            entity["type"].label(),
            extra=kept_under(_NAME, entity, _ENTITY_KEYS),
        )
        for entity in record.items_under("entities")
    ]
    for relation in record.items_under("relations"):
        head, tail = (_span_id(relation[end], span_ids) for end in ("head", "tail"))
        extra = kept_under(_NAME, relation, _RELATION_KEYS)
        draft.links.append(Link(head, tail, relation["type"].label(), extra=extra))
    return draft.finished(
        record.id_under("orig_id"),
        without_nulls({DOCUMENT_KEY: record.id_under("doc_id")})
        | kept_under(_NAME, record, _SENTENCE_KEYS),
        has_spans=bool(record.get("entities")),
        has_links=bool(record.get("relations")),
    )


def _span_id(end: Field, span_ids: Sequence[str]) -> str:
    position = end.integer()
    if not 0 <= position < len(span_ids):
        cause = f"is {position}, but the sentence has {len(span_ids)} entities"
        raise end.error(cause, 'Give a position in "entities", counted from 0.')
    return span_ids[position]


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[str]:
    """Yields the lines of the array. Triggers are written as entities."""
    return json_array(_record(sentence, warnings) for sentence in sentences)


def _record(sentence: Sentence, warnings: ConversionWarnings) -> dict[str, Any]:
    graph = graph_of(sentence, warnings, with_events=False)
    has_links = sentence.links is not None
    has_spans = has_links or sentence.spans is not None
    count_unknowns(sentence, warnings, has_spans=has_spans, has_links=has_links)
    entities = [
        {"type": span.label, "start": tokens.start, "end": tokens.stop}
        | kept(_NAME, span.extra, _ENTITY_KEYS)
        for span in graph.entities
        for tokens in [sentence.tokens_in(span.extent)]
    ]
    relations = [
        {"type": link.label, "head": head, "tail": tail} | kept(_NAME, link.extra, _RELATION_KEYS)
        for link, head, tail in graph.relations
    ]
    fields = {
        "tokens": sentence.words,
        "entities": entities if has_spans else None,
        "relations": relations if has_links else None,
        "orig_id": sentence.id,
        "doc_id": sentence.extra.get(DOCUMENT_KEY),
    }
    return without_nulls(fields) | kept(_NAME, sentence.extra, _SENTENCE_KEYS)
