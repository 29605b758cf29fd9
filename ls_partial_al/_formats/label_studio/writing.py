"""Writes sentences as tasks that Label Studio imports."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from ls_partial_al._config.settings import TRIGGER
from ls_partial_al._data.codec import span_to_json
from ls_partial_al._data.json_field import without, without_nulls
from ls_partial_al._data.sentence import Extent, Sentence, Span
from ls_partial_al._formats import fields
from ls_partial_al._formats.conversion_warnings import (
    ConversionWarnings,
    count_lost_in_joining,
    count_parted,
)
from ls_partial_al._formats.documents import join_document, whole_documents
from ls_partial_al._formats.graphs import kept
from ls_partial_al._formats.json_records import json_array
from ls_partial_al._formats.label_studio.arrows import arrows
from ls_partial_al._formats.label_studio.layout import (
    DEFAULT_TAGS,
    KEPT_KEY,
    META_KEY,
    SPAN_DETAILS,
    UNKNOWN_LABEL,
)
from ls_partial_al._formats.names import UniqueNames
from ls_partial_al._formats.other_annotations import AUTHORS_KEY, authors_of, versions_of


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[str]:
    """Yields a JSON array with a task for each document, and for each lone sentence."""
    return json_array(_task(*each, warnings) for each in whole_documents(sentences))


def _task(
    sentences: Sequence[Sentence], is_document: bool, warnings: ConversionWarnings
) -> dict[str, Any]:
    own_versions = [versions_of(sentence) for sentence in sentences]
    if is_document:
        depth = max(map(len, own_versions))
        padded = (own[-1:] * (depth - len(own)) + own for own in own_versions)
        versions = [join_document(version) for version in zip(*padded, strict=True)]
        count_lost_in_joining(sentences, versions[-1], warnings)
    else:
        [versions] = own_versions
        count_parted(sentences[0], warnings)
    winner = versions[-1]
    text, id = fields.own_names(winner)
    data = {text: winner.text} | ({} if winner.id is None else {id: winner.id})
    own = kept(KEPT_KEY, winner.extra, ())
    meta = {
        "text": text,
        "id": id,
        "tokens": None if is_document else list(map(list, winner.tokens)),
        "links": None if winner.links is None else [],
        "links_complete": None if winner.links_complete else False,
        "no_links": list(map(list, winner.no_links)) or None,
    }
    return {
        **({"id": own["task"]} if "task" in own else {}),
        "data": data | fields.given_back(without(winner.extra, [KEPT_KEY, AUTHORS_KEY]), data),
        "meta": {META_KEY: without_nulls(meta)},
        "annotations": [
            annotation
            for version in versions
            if version.spans is not None
            for annotation in _annotations(version, _results(version, own, warnings))
        ],
    }


def _annotations(version: Sentence, result: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """One for each person who gave it. Label Studio takes an author's id, or their email."""
    for author in authors_of(version).values() or [None]:
        completed_by = {"email": author} if isinstance(author, str) else author
        # Label Studio takes an imported annotation for a ground truth unless told otherwise.
        yield without_nulls({"completed_by": completed_by, "result": result, "ground_truth": False})


def _tags(span: Span, own: dict[str, Any]) -> dict[str, str]:
    """The names of the control that offers the span's label, and of the text's tag."""
    tags = {key: own.get(key, name) for key, name in DEFAULT_TAGS.items()}
    if isinstance(controls := own.get("controls"), dict):
        as_trigger = controls.get(TRIGGER + span.label) if span.kind == "trigger" else None
        tags["from_name"] = as_trigger or controls.get(span.label, tags["from_name"])
    return {key: str(name) for key, name in tags.items()}


def _results(
    sentence: Sentence, own: dict[str, Any], warnings: ConversionWarnings
) -> list[dict[str, Any]]:
    spans = sentence.spans or ()
    ids = UniqueNames(span.id for span in spans)
    unknown = [Span(*extent, UNKNOWN_LABEL) for extent in _unknown_stretches(sentence)]
    warnings[f"spans labelled {UNKNOWN_LABEL}, which read back as unknown"] += sum(
        span.label == UNKNOWN_LABEL for span in spans
    )
    warnings[f'unknown stretches written as regions labelled "{UNKNOWN_LABEL}"'] += len(unknown)
    regions = [
        {
            "id": ids.claim(f"s{number}") if span.id is None else span.id,
            **_tags(span, own),
            "type": "labels",
            "value": {
                "start": span.start,
                "end": span.end,
                "text": sentence.text[span.start : span.end],
                "labels": [span.label],
            },
            **_details(span),
        }
        for number, span in enumerate((*spans, *unknown), 1)
    ]
    links = ((link.from_id, link.to_id, link.label) for link in sentence.links or ())
    return [*regions, *arrows(links)]


def _unknown_stretches(sentence: Sentence) -> Iterator[Extent]:
    for _, run in groupby(enumerate(sorted(sentence.unknown_tokens)), lambda n: n[1] - n[0]):
        tokens = [token for _, token in run]
        yield sentence.extent_of(range(tokens[0], tokens[-1] + 1))


def _details(span: Span) -> dict[str, Any]:
    details = {key: value for key, value in span_to_json(span).items() if key in SPAN_DETAILS}
    return {"meta": {META_KEY: details}} if details else {}
