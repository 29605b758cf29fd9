"""From sentences to a table with a row for each document, or for each sentence that has none."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from typing import Any

from ls_partial_al._data.codec import SENTENCE_KEYS
from ls_partial_al._data.json_field import without
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._formats import fields
from ls_partial_al._formats.conversion_warnings import (
    ConversionWarnings,
    count_parted,
    count_rivals_lost,
)
from ls_partial_al._formats.details import count_lost_in_joining
from ls_partial_al._formats.documents import join_document, whole_documents
from ls_partial_al._formats.jsonl import FORMAT_VERSION
from ls_partial_al._formats.model_marks import record_of
from ls_partial_al._formats.other_annotations import RIVALS_KEY
from ls_partial_al._formats.tables.cells import DOCUMENT_TOKENS, VERSION_COLUMN, guarded

_TAKEN = (*SENTENCE_KEYS, VERSION_COLUMN, DOCUMENT_TOKENS)


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[str]:
    keys: dict[str, None] = {}
    all_names = set()
    for record, names in _records(sentences, ConversionWarnings()):
        keys |= dict.fromkeys(record)
        all_names.add(names)
    text, id = all_names.pop() if len(all_names) == 1 else ("text", "id")
    others = sorted(without(keys, ("id", "text", VERSION_COLUMN)), key=_TAKEN.__contains__)
    yield _line([id, text, VERSION_COLUMN, *others])
    for record, _ in _records(sentences, warnings):
        cells = [record.get("id"), record["text"], FORMAT_VERSION, *map(record.get, others)]
        warnings["rows with a NUL character, written as a space"] += any(
            isinstance(cell, str) and "\0" in cell for cell in cells
        )
        yield _line(cells)


def _records(
    sentences: Iterable[Sentence], warnings: ConversionWarnings
) -> Iterator[tuple[dict[str, Any], tuple[str, str]]]:
    for group, is_document in whole_documents(sentences):
        if is_document and not any(sentence.heads or sentence.deprels for sentence in group):
            for sentence in group:
                count_rivals_lost(sentence, warnings)
            document = join_document(group)
            count_lost_in_joining(group, document, warnings)
            record = without(_record(document), [RIVALS_KEY])
            tokens = record.pop("tokens")
            if document.unknown_tokens or document.model_tokens or document.columns:
                record[DOCUMENT_TOKENS] = tokens
            yield record, fields.own_names(document)
            continue
        for sentence in group:
            if not is_document:
                count_parted(sentence, warnings)
            yield _record(sentence), fields.own_names(sentence)


def _record(sentence: Sentence) -> dict[str, Any]:
    record = without(record_of(sentence), without(sentence.extra, SENTENCE_KEYS))
    return record | fields.given_back(without(sentence.extra, _TAKEN), _TAKEN)


def _line(values: Iterable[object]) -> str:
    cells = (
        "" if v is None else v if isinstance(v, str) else json.dumps(v, ensure_ascii=False)
        for v in values
    )
    line = io.StringIO()
    csv.writer(line).writerow(guarded(cell.replace("\0", " ")) for cell in cells)
    # The carriage return stays, as RFC 4180 has it.
    return line.getvalue().removesuffix("\n")
