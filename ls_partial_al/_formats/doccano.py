"""Reads and writes doccano's JSON lines: a document a line, with spans, and perhaps relations."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import regex

from ls_partial_al._data.codec import sentence_from_json, with_labels
from ls_partial_al._data.json_field import Field, without, without_nulls
from ls_partial_al._data.sentence import Extent, Sentence
from ls_partial_al._formats import fields
from ls_partial_al._formats.conversion_warnings import (
    ConversionWarnings,
    count_unknowns,
    joined_documents,
)
from ls_partial_al._formats.documents import split_document
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.json_records import json_line, records
from ls_partial_al._formats.locating import from_utf16
from ls_partial_al._formats.reading import Reading, Remarks

# Its releases and kinds of project differ in these names.
SPAN_KEYS = ("entities", "label", "labels", "annotations")
_INSIDE_A_WORD = regex.compile(r"(?<=\w)\w")
_TEXT_KEYS = ("text", "data")
_TAKEN = ("id", "text", "relations", *SPAN_KEYS)


def spans_key(record: Mapping[str, Any]) -> str | None:
    """The key under which the record has spans in one of doccano's shapes, if it has any."""
    for key in SPAN_KEYS:
        match record.get(key):
            case [[int() | float(), int() | float(), _], *_] | [{"start_offset": _}, *_]:
                return key
    return None


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    """Reads each example, and splits it into sentences."""
    key = next(filter(None, (spans_key(record.mapping()) for record in records(file))), None)
    for number, record in enumerate(records(file), 1):
        document = _document(record, spans_key(record.mapping()) or key, reading)
        if not document.tokens:
            reading.remarks.leave_out("examples with no text", record.place)
        elif reading.splits(by_default=True):
            name = f"{reading.document_name(file.path)}-{number}"
            yield from split_document(document, name, language=reading.language)
        else:
            yield document


def _document(record: Field, key: str | None, reading: Reading) -> Sentence:
    names = [reading.text_field] if reading.text_field else _TEXT_KEYS
    text = record.get(*names) or record[names[0]]
    bare = sentence_from_json({"text": text.string(), "id": record.id_under("id")}, record.place)
    others = record.without(["id", text.path, key or "", "relations"])
    if not others.get("Comments"):
        others.pop("Comments", None)
    others = {k: v for k, v in others.items() if not (k in SPAN_KEYS and v in ([], None))}
    bare = replace(bare, extra=fields.set_apart(others))
    if key is None:
        remark = "examples read as unlabelled, as the file has no span at all"
        reading.remarks.add(remark, record.place)
    if key is None or not (given := record.get(key)):
        return bare
    if not given.items() and bare.tokens:
        remark = 'examples with no span, read as "nothing here" (export only the approved ones)'
        reading.remarks.add(remark, record.place)
    spans = _in_code_points([_span(item) for item in given.items()], bare, reading.remarks)
    links = record.optional("relations", lambda field: list(map(_link, field.items())))
    document = with_labels(bare, {"spans": spans, "links": links})
    for edge in (edge for span in document.spans or () for edge in span.extent):
        if _INSIDE_A_WORD.match(bare.text, edge) and len(bare.tokens_in((edge - 1, edge + 1))) == 1:
            remark = "span edges inside a word (check that the text is as it was annotated)"
            reading.remarks.add(remark, record.place)
    return document


def _span(item: Field) -> dict[str, Any]:
    if isinstance(item.value, list):
        if len(item.value) != 3:
            raise item.wrong('a start, an end and a label, as in [0, 4, "PER"]')
        start, end, label = item.items()
        id = None
    else:
        start, end, label = (item[key] for key in ("start_offset", "end_offset", "label"))
        id = item.id_under("id")
    if type(label.value) is int:
        remedy = "Export the project as JSONL(TextLabel), which has the names."
        raise label.error("is a label's number, and not its name", remedy)
    return {"id": id, "start": start.integer(), "end": end.integer(), "label": label.label()}


def _link(item: Field) -> dict[str, Any]:
    return {"from": item["from_id"].id(), "to": item["to_id"].id(), "label": item["type"].label()}


def _in_code_points(
    spans: list[dict[str, Any]], bare: Sentence, remarks: Remarks
) -> list[dict[str, Any]]:
    """A browser counts an emoji twice. No span quotes its text, so the tokens' borders tell."""
    if not spans or max(bare.text, default="") <= "\uffff":
        return spans
    starts, ends = ({token[side] for token in bare.tokens} for side in (0, 1))

    def fit(extents: Sequence[Extent]) -> int:
        return sum((start in starts) + (end in ends) for start, end in extents)

    given = [(span["start"], span["end"]) for span in spans]
    if fit(other := from_utf16(given, bare.text)) <= fit(given):
        return spans
    remarks.add(
        "examples whose offsets are read as UTF-16, which fits their words", bare.place or ""
    )
    return [span | {"start": s, "end": e} for span, (s, e) in zip(spans, other, strict=True)]


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[str]:
    """Yields an example for each document. If any has links, all suit a project with relations."""
    has_relations = any(sentence.links is not None for sentence in sentences)
    has_spans = any(sentence.spans for sentence in sentences)
    numbers = count(1)
    for document in joined_documents(sentences, warnings):
        is_labelled, is_linked = document.spans is not None, document.links is not None
        count_unknowns(document, warnings, has_spans=is_labelled, has_links=is_linked)
        warnings["texts with no span that read back as unlabelled"] += is_labelled and not has_spans
        record = without_nulls({"id": document.id, "text": document.text})
        if is_labelled and has_relations:
            record |= _graph(document, numbers)
        elif is_labelled:
            record["label"] = [[*span.extent, span.label] for span in document.spans or ()]
        others = fields.given_back(document.extra, _TAKEN)
        clashing = others.keys() & (record.keys() | {"relations"})
        warnings["fields left out, as doccano uses their names"] += len(clashing)
        yield json_line(record | without(others, clashing))


def _graph(document: Sentence, numbers: Iterator[int]) -> dict[str, Any]:
    spans = document.spans or ()
    entities = [
        {"id": next(numbers), "label": s.label, "start_offset": s.start, "end_offset": s.end}
        for s in spans
    ]
    ids = {span.id: entity["id"] for span, entity in zip(spans, entities, strict=True)}
    relations = [
        {"id": next(numbers), "from_id": ids[k.from_id], "to_id": ids[k.to_id], "type": k.label}
        for k in document.links or ()
    ]
    return {"entities": entities} | ({} if document.links is None else {"relations": relations})
