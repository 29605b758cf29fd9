"""Writes sentences as tasks that Label Studio imports."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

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
from ls_partial_al._formats.label_studio.layout import (
    DEFAULT_TAGS,
    KEPT_KEY,
    META_KEY,
    SPAN_DETAILS,
    UNKNOWN_LABEL,
)
from ls_partial_al._formats.names import UniqueNames
from ls_partial_al._formats.other_annotations import versions_of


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
    tags = DEFAULT_TAGS | kept(KEPT_KEY, winner.extra, ())
    tags = {key: str(tags[key]) for key in DEFAULT_TAGS}
    meta = {
        "text": text,
        "id": id,
        "tokens": None if is_document else list(map(list, winner.tokens)),
        "links": None if winner.links is None else [],
        "links_complete": None if winner.links_complete else False,
        "no_links": list(map(list, winner.no_links)) or None,
    }
    return {
        "data": data | fields.given_back(without(winner.extra, [KEPT_KEY]), data),
        "meta": {META_KEY: without_nulls(meta)},
        "annotations": [
            # Label Studio takes an imported annotation for a ground truth unless told otherwise.
            {"result": _results(version, tags, warnings), "ground_truth": False}
            for version in versions
            if version.spans is not None
        ],
    }


def _results(
    sentence: Sentence, tags: dict[str, str], warnings: ConversionWarnings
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
            **tags,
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
    relations = [
        {
            "type": "relation",
            "from_id": link.from_id,
            "to_id": link.to_id,
            "direction": "right",
            "labels": [link.label],
        }
        for link in sentence.links or ()
    ]
    return [*regions, *relations]


def _unknown_stretches(sentence: Sentence) -> Iterator[Extent]:
    for _, run in groupby(enumerate(sorted(sentence.unknown_tokens)), lambda n: n[1] - n[0]):
        tokens = [token for _, token in run]
        yield sentence.extent_of(range(tokens[0], tokens[-1] + 1))


def _details(span: Span) -> dict[str, Any]:
    details = {key: value for key, value in span_to_json(span).items() if key in SPAN_DETAILS}
    return {"meta": {META_KEY: details}} if details else {}
