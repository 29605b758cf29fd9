"""Reads and writes CSV and TSV: a text a row, or a token a row."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ls_partial_al._data.codec import SENTENCE_KEYS
from ls_partial_al._data.document import START_KEY
from ls_partial_al._data.json_field import Field, without
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._data.tokenizer import is_spacing
from ls_partial_al._errors import UserError, log
from ls_partial_al._formats import fields, jsonl, label_studio
from ls_partial_al._formats.conversion_warnings import (
    RIVALS_LOST,
    ConversionWarnings,
    count_lost_in_joining,
    count_parted,
)
from ls_partial_al._formats.documents import join_document, split_document, whole_documents
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.json_records import parse_line
from ls_partial_al._formats.jsonl import FORMAT_VERSION, ModelMarks, record_of
from ls_partial_al._formats.label_studio.reading import are_regions
from ls_partial_al._formats.names import UniqueNames
from ls_partial_al._formats.other_annotations import RIVALS_KEY, count_rivals
from ls_partial_al._formats.reading import Reading
from ls_partial_al._formats.table_rows import (
    VERSION_COLUMN,
    Table,
    find_table,
)
from ls_partial_al._formats.token_tables import read_tokens

# For a document whose layers count tokens. A row with "tokens" is one sentence.
DOCUMENT_TOKENS = "doc_tokens"

_FORMULA = re.compile(r"'*+(?:[\t\r]|\s*+[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?")
_JSON_COLUMNS = (
    *(key for key in SENTENCE_KEYS if key not in ("id", "text")),
    VERSION_COLUMN,
    DOCUMENT_TOKENS,
)
_TAKEN = (*SENTENCE_KEYS, VERSION_COLUMN, DOCUMENT_TOKENS)


def guarded(cell: str) -> str:
    """The cell, with an apostrophe before it if a spreadsheet would run it as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def unguarded(cell: str) -> str:
    """The cell without the apostrophe that `guarded` gave it."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read(file: TextFile, reading: Reading) -> Iterator[Sentence]:
    """Reads a table of texts, of tokens and tags, or from Label Studio's CSV export."""
    table = find_table(file, reading.text_field)
    if table.header_line > 1:
        reading.remarks.add("titles above a header left out", file.place(1))
    if (tokens := read_tokens(table, reading)) is not None:
        return tokens
    is_ours = table.is_ours
    names = _column_names(table, is_ours)
    text = _text_column(names, is_ours, table, reading)
    if not is_ours and "spans" not in names and _is_from_label_studio(table):
        rows = lambda: _reduced_rows(table, names, text)  # noqa: E731
        return label_studio.read_rows(rows, file, replace(reading, text_field=text))
    if "spans" not in names and {"start", "end"} <= set(map(fields.plain, names)):
        log.warning(
            '%s: if "start" and "end" give a span a row, those are not read. Give each text one '
            'row, with a column "spans" that holds them as jsonl does.',
            file.name,
        )
    sentences = _sentences(table, names, text, reading)
    return jsonl.with_warnings(sentences, only_lists_are_labels=True)


def _column_names(table: Table, is_ours: bool) -> list[str]:
    unique = UniqueNames()
    names = (unguarded(name) if is_ours else name for name in table.names)
    if is_ours or "spans" in map(str.lower, table.names):
        names = (key if (key := name.lower()) in _JSON_COLUMNS else name for name in names)
    return [unique.claim(name or f"column {n}") for n, name in enumerate(names, 1)]


def _text_column(names: list[str], is_ours: bool, table: Table, reading: Reading) -> str:
    if is_ours and reading.text_field is None and names[2:3] == [VERSION_COLUMN]:
        return "text" if "text" in names[:2] else names[1]
    texts = fields.text_fields(names, reading.text_field)
    if len(texts) != 1:
        place = table.file.place(table.header_line or 1)
        raise fields.unclear_text(names, reading.text_field, place)
    return texts[0]


def _sentences(table: Table, names: list[str], text: str, reading: Reading) -> Iterator[Sentence]:
    is_ours = table.is_ours
    others = [name for name in names if name != text]
    id = names[0] if is_ours and names[1:3] == [text, VERSION_COLUMN] else fields.id_field(others)
    layers = [name for name in others if name in _JSON_COLUMNS and (is_ours or "spans" in names)]
    unnamed = {name for name, given in zip(names, table.names, strict=True) if not given}
    marks = ModelMarks(lambda: (_layers(row, layers, "") for _, row in _filled_rows(table, names)))
    for count, (place, row) in enumerate(_filled_rows(table, names), 1):
        record = _layers(row, layers, place)
        is_sentence = "tokens" in record
        if is_spacing(row[text]) and not is_sentence:
            reading.remarks.leave_out("rows with no text", place)
            continue
        if DOCUMENT_TOKENS in record:
            record["tokens"] = record.pop(DOCUMENT_TOKENS)
        record |= {"text": row[text], "id": row.get(id or "") or None}
        row = without(row, [*layers, *(name for name in unnamed if not row[name])])
        if is_sentence:
            row = {key: _decoded(key, cell) for key, cell in row.items() if cell}
        extra = fields.as_extra(row, text, id, is_sentence)
        sentence = replace(jsonl.sentence_of(record, place, marks), extra=extra)
        if not reading.splits(by_default=not is_sentence):
            yield sentence
        else:
            name = f"{reading.document_name(table.file.path)}-{count}"
            yield from split_document(sentence, name, language=reading.language)


def _filled_rows(table: Table, names: list[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """The place of each row that is not blank, and its cells by their column."""
    is_ours = table.is_ours
    for line_number, cells in table.rows():
        if any(cell.strip() for cell in cells):
            plain = map(unguarded, cells) if is_ours else cells
            yield table.file.place(line_number), dict(zip(names, plain, strict=True))


def _layers(row: dict[str, str], layers: list[str], place: str) -> dict[str, Any]:
    return {key: _json(key, cell, place) for key in layers if (cell := row[key].strip())}


def _json(column: str, cell: str, place: str) -> Any:
    try:
        # Spreadsheets write TRUE and FALSE.
        return parse_line(cell.lower() if cell.isalpha() else cell, place)
    except UserError as error:
        remedy = "Write the cell as JSON, as in the jsonl format, or rename the column."
        raise UserError(f"in the column {column!r}, {error.cause}", remedy, place=place) from None


def _decoded(column: str, cell: str) -> Any:
    """The cell's value: lists and objects were written as JSON."""
    if cell.startswith(("[", "{")) or column == START_KEY:
        with suppress(UserError):
            return parse_line(cell, "")
    return cell


def _is_from_label_studio(table: Table) -> bool:
    return any(
        '"start"' in cell and are_regions(_decoded("", cell))
        for row in table.rows()
        for cell in row.cells
    )


def _reduced_rows(table: Table, names: list[str], text: str) -> Iterator[Field]:
    for place, row in _filled_rows(table, names):
        regions = [name for name, cell in row.items() if name != text and '"labels"' in cell]
        yield Field(row | {name: _json(name, row[name], place) for name in regions}, place)


def write(sentences: Iterable[Sentence], warnings: ConversionWarnings) -> Iterator[str]:
    """Yields a header, and a row for each document or lone sentence."""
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
            warnings[RIVALS_LOST] += sum(map(count_rivals, group))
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
