"""Tells which format a file is in.

Most lines decide, never all, so that a broken line reaches the right reader and is reported there.
Any file can be read as text, so whatever looks structured is refused before it comes to that.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, takewhile
from typing import Any

from ls_partial_al._errors import UserError, log
from ls_partial_al._formats import doccano, prodigy
from ls_partial_al._formats.ace import is_named_like_a_document
from ls_partial_al._formats.conll_layout import (
    CONLLU_WORD,
    DOCSTART,
    end_in_tag_runs,
    has_tag_column,
    inline_mark,
    split_cells,
)
from ls_partial_al._formats.conllu import comment_value
from ls_partial_al._formats.conllu_plus import DECLARATION
from ls_partial_al._formats.fields import text_fields
from ls_partial_al._formats.huggingface import has_tagged_words
from ls_partial_al._formats.io.files import TextFile
from ls_partial_al._formats.io.sources import unpacked_name
from ls_partial_al._formats.json_records import parse_line, records
from ls_partial_al._formats.jsonl import names_labels
from ls_partial_al._formats.label_studio.reading import are_regions, is_stored_annotation, is_task
from ls_partial_al._formats.oneie import LAYERS as ONEIE_LAYERS
from ls_partial_al._formats.pubtator import PASSAGE as PUBTATOR_PASSAGE
from ls_partial_al._formats.registry import BY_SUFFIX
from ls_partial_al._formats.table_rows import looks_like_a_table
from ls_partial_al._formats.tags import parse_tag
from ls_partial_al._formats.unreadable import JSON_ARRAY, check_is_unstructured, check_known_kinds
from ls_partial_al._formats.webanno_lines import HEADER as WEBANNO_HEADER

_SAMPLE_LINES = 1000
_MOST_TITLE_LINES = 20
_JSON_OBJECT = re.compile(r"""\s*\{\s*(?:["'“].*:|"\w|\w+\s*:|\}\s*$)""")
_BRAT_SPAN = re.compile(r"T\d+\t\S+ \d+ \d+")
_TAG_AFTER_COMMA = re.compile(r'(?:[,;|]"?|\t")(?:O|[BI]-[^\s,;]+)"?\s*$')
# Prose may end in "e-mail", "U-turn" or "I-95", but hardly in one of these.
_PLAIN_TAG = re.compile(r"[O_]|[BI]-\D.*|[ESLU]-[A-Z_]{2,}|[A-Z]{2,}[-_][BI]|[BI]_[A-Z]{2,}")
_SAMPLE_RECORDS = 50
_OWN_LAYERS = {"spans", "tokens", "heads", "format_version"}
_EEQA_TELLTALES = {"s_start", "event", "relation"}
# For a file whose first record is broken, so that the right reader says where.
_TELLTALES = {
    "huggingface": re.compile(r'"ner_tags"\s*:\s*\['),
    "oneie": re.compile(r'"(?:entity|event)_mentions"\s*:'),
    "dygie": re.compile(r'"(?:doc_key|s_start)"\s*:'),
    "label-studio": re.compile(r'"(?:annotation_id|from_name)"\s*:|"data"\s*:\s*\{'),
    "spert": re.compile(r'\A\s*\[\s*\{(?:[^{}]*)"(?:tokens|entities)"\s*:'),
}


def detect(file: TextFile, text_field: str | None = None) -> str:
    """The name of the file's format, by its content, or by its suffix if that is unclear."""
    sample = file.beginning[:_SAMPLE_LINES]
    suffix = unpacked_name(file.path).suffix.lower()
    if format := _json_format(file, text_field):
        return format
    if any(map(WEBANNO_HEADER.match, sample[:_MOST_TITLE_LINES])):
        return "webanno"
    if _is_pubtator(sample):
        return "pubtator"
    if not (text_field or suffix == ".csv" or is_named_like_a_document(file.path)):
        check_known_kinds(sample, file.name)
    if _most(sample, _JSON_OBJECT.match) and not JSON_ARRAY.match(sample[0].strip()):
        return "jsonl"
    if _is_conllu(sample, suffix):
        return "conllu"
    if is_named_like_a_document(file.path):
        return "ace"
    if _BRAT_SPAN.match(sample[0]) or suffix == ".ann":
        return "brat"
    if suffix == ".csv" or looks_like_a_table(file, text_field):
        return "csv"
    if _is_tagged(sample):
        return "conll"
    check_is_unstructured(sample, suffix, file.name)
    if suffix == ".tsv" or text_field or _most(sample, _TAG_AFTER_COMMA.search):
        return "csv"
    return BY_SUFFIX.get(suffix, "text")


def _json_format(file: TextFile, text_field: str | None) -> str | None:
    """Which of the JSON formats the file is in. None if it is no JSON, or does not tell."""
    first = file.beginning[0].strip()
    if not first.startswith(("{", "[")):
        return None
    in_array = first.startswith("[")
    sample = list(_sample(file, a_record_a_line=not in_array and first != "{"))
    votes = Counter(
        _format_of(record, in_array, text_field) for record in sample if isinstance(record, dict)
    )
    if votes["prodigy"]:
        return "prodigy"
    if votes["doccano"] or _has_doccano_spans_later(file, sample):
        return "doccano"
    if votes:
        # A record that fits no format is a broken one, and has no say.
        del votes[None]
        # In an array, a record with only a text would fit either.
        if in_array and votes["jsonl"]:
            return "jsonl"
        return max(+votes, key=votes.__getitem__, default=None)
    beginning = "\n".join(file.beginning[:1000])[:20_000]
    return next((name for name, telltale in _TELLTALES.items() if telltale.search(beginning)), None)


def _has_doccano_spans_later(file: TextFile, sample: Sequence[object]) -> bool:
    """An export may begin with any number of examples that have no span."""

    def is_empty(record: object) -> bool:
        if not isinstance(record, dict) or record.keys() & _OWN_LAYERS or is_task(record):
            return False
        return not doccano.spans_key(record) and [] in map(record.get, doccano.SPAN_KEYS)

    if not (sample and all(map(is_empty, sample))):
        return False
    with suppress(UserError):
        later = next((each.value for each in records(file) if not is_empty(each.value)), None)
        return isinstance(later, dict) and _format_of(later, False, None) == "doccano"
    return False


def _sample(file: TextFile, a_record_a_line: bool) -> Iterator[object]:
    if a_record_a_line:
        for place, line in islice(file.filled_lines(), _SAMPLE_RECORDS):
            with suppress(UserError):
                yield parse_line(line, place)
    else:
        with suppress(UserError):
            yield from (record.value for record in islice(records(file), _SAMPLE_RECORDS))


def _format_of(record: dict[str, Any], in_array: bool, text_field: str | None) -> str | None:
    if has_tagged_words(record) and record.keys().isdisjoint(ONEIE_LAYERS):
        return "huggingface"
    if not _are_words(record.get("tokens")):
        if tool := _annotation_tool(record, text_field):
            return tool
        has_text = isinstance(record.get("text"), str)
        if has_text and not text_field and (not in_array or record.keys() & _OWN_LAYERS):
            return "jsonl"
        if (
            is_task(record)
            or is_stored_annotation(record)
            or any(map(are_regions, record.values()))
        ):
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
    if "spans" in record or any(map(names_labels, record)):
        return None
    if "sent_id" in record or "wnd_id" in record:
        return "oneie"
    return "spert" if in_array else "huggingface"


def _annotation_tool(record: dict[str, Any], text_field: str | None) -> str | None:
    """Prodigy's and doccano's records have a "text", and would pass for ours."""
    if "format_version" in record:
        return None
    if isinstance(record.get("text"), str) and prodigy.is_example(record):
        return "prodigy"
    has_text = any(
        isinstance(record.get(key), str) for key in ("text", "data", text_field or "text")
    )
    is_doccano = has_text and doccano.spans_key(record) and record.keys().isdisjoint(_OWN_LAYERS)
    return "doccano" if is_doccano else None


def _are_words(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(item, str) for item in value)


def _most(lines: Sequence[str], test: Callable[[str], object]) -> bool:
    return bool(lines) and 2 * sum(1 for line in lines if test(line)) >= len(lines)


def _is_pubtator(sample: Sequence[str]) -> bool:
    """Whether a title or abstract comes early, and most lines begin with the id of one."""
    ids = {match[1].strip() for line in sample if (match := PUBTATOR_PASSAGE.match(line))}
    return any(map(PUBTATOR_PASSAGE.match, sample[:_MOST_TITLE_LINES])) and _most(
        sample, lambda line: re.split(r"[|\t]", line, maxsplit=1)[0].strip() in ids
    )


def _is_conllu(sample: Sequence[str], suffix: str) -> bool:
    if comment_value(list(takewhile(lambda line: line.startswith("#"), sample)), DECLARATION):
        return True
    rows = [line for line in sample if not line.startswith("#")]
    if suffix == ".conllu":
        # An editor may have turned the tabs into spaces, which the reader will point out.
        rows = [re.sub(" +", "\t", row) if "\t" not in row else row for row in rows]
    return _most(rows, CONLLU_WORD.match)


def _is_tagged(sample: Sequence[str]) -> bool:
    rows = [split_cells(line) for line in sample if not line.startswith("#")]
    rows = rows or [split_cells(line) for line in sample]
    if (
        any(cells[0] == DOCSTART for cells in rows)
        or inline_mark(sample)
        or end_in_tag_runs(sample)
    ):
        return True
    tags = [cells[-1] for cells in rows if len(cells) > 1 and parse_tag(cells[-1])]
    if 2 * len(tags) >= len(rows):
        return len(tags) > 2 or any(map(_PLAIN_TAG.fullmatch, tags))
    if has_tag_column(rows):
        return True
    # Tags with no prefix.
    same_width = len({len(cells) for cells in rows}) == 1
    return same_width and 4 * sum("O" in cells[1:] for cells in rows) >= max(len(rows), 8)


def warn_if_hardly_prose(file: TextFile) -> None:
    """Warns if a file that was taken for text looks like a list of words, or like a table."""
    sample = file.beginning[:_SAMPLE_LINES]
    # Scripts without spaces have one cell a line too, but their lines are not ASCII.
    one_word_a_line = all(len(split_cells(line)) == 1 for line in sample)
    if len(sample) >= 5 and one_word_a_line and _most(sample, str.isascii):
        log.warning(
            "%s: each line is one word, and is read as a sentence. "
            "If blank lines end the sentences, use --from conll.",
            file.name,
        )
    elif all("\t" in line.strip() for line in sample):
        log.warning(
            "%s: the lines hold tabs, but do not end in tags, so each whole line is read as a "
            "sentence. If this is a table, name its text column with --text-field.",
            file.name,
        )
