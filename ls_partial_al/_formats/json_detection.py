"""Which of the JSON formats a file is in."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from ls_partial_al._errors import UserError
from ls_partial_al._formats.fields import text_fields
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.json_records import parse_line, records
from ls_partial_al._formats.jsonl import names_labels
from ls_partial_al._formats.label_studio.reduced import are_regions, is_task
from ls_partial_al._formats.oneie import LAYERS as ONEIE_LAYERS

_SAMPLE_RECORDS = 50
_OWN_LAYERS = {"spans", "tokens", "heads", "format_version"}
_EEQA_TELLTALES = {"s_start", "event", "relation"}
# For a file whose first record is broken, so that the right reader says where.
_TELLTALES = {
    "oneie": re.compile(r'"(?:entity|event)_mentions"\s*:'),
    "dygie": re.compile(r'"(?:doc_key|s_start)"\s*:'),
    "label-studio": re.compile(r'"(?:annotation_id|from_name)"\s*:|"data"\s*:\s*\{'),
    "spert": re.compile(r'\A\s*\[\s*\{(?:[^{}]*)"(?:tokens|entities)"\s*:'),
}


def json_format(file: TextFile, text_field: str | None) -> str | None:
    """None for a file that is not JSON, or whose records tell nothing."""
    first = file.beginning[0].strip()
    if not first.startswith(("{", "[")):
        return None
    in_array = first.startswith("[")
    sample = list(_sample(file, a_record_a_line=not in_array and first != "{"))
    votes = Counter(
        _format_of(record, in_array, text_field) for record in sample if isinstance(record, dict)
    )
    if votes:
        # A record that fits no format is a broken one, and has no say.
        del votes[None]
        # In an array, a record with only a text would fit either.
        if in_array and votes["jsonl"]:
            return "jsonl"
        return max(+votes, key=votes.__getitem__, default=None)
    beginning = "\n".join(file.beginning[:1000])[:20_000]
    return next((name for name, telltale in _TELLTALES.items() if telltale.search(beginning)), None)


def _sample(file: TextFile, a_record_a_line: bool) -> Iterator[object]:
    if a_record_a_line:
        for place, line in islice(file.filled_lines(), _SAMPLE_RECORDS):
            with suppress(UserError):
                yield parse_line(line, place)
    else:
        with suppress(UserError):
            yield from (record.value for record in islice(records(file), _SAMPLE_RECORDS))


def _format_of(record: dict[str, Any], in_array: bool, text_field: str | None) -> str | None:
    if not _are_words(record.get("tokens")):
        has_text = isinstance(record.get("text"), str)
        if has_text and not text_field and (not in_array or record.keys() & _OWN_LAYERS):
            return "jsonl"
        if is_task(record) or any(map(are_regions, record.values())):
            return "label-studio"
        texts = [key for key, value in record.items() if isinstance(value, str)]
        if (in_array or text_field) and text_fields(texts, text_field):
            return "label-studio"
        is_a_document = "doc_key" in record and "sentences" in record
        is_eeqa = _are_words(record.get("sentence")) and record.keys() & _EEQA_TELLTALES
        return "dygie" if is_a_document or is_eeqa else None
    if any(key in record for key in ONEIE_LAYERS):
        return "oneie"
    if "entities" in record or "relations" in record:
        return "spert"
    if any(map(names_labels, record)):
        return None
    if "sent_id" in record or "wnd_id" in record:
        return "oneie"
    return "spert" if in_array else None


def _are_words(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(item, str) for item in value)
