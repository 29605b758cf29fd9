"""Reads a term list: a term and its label on each line, or a table with those two columns."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ls_partial_al._errors import UserError, log
from ls_partial_al._formats import workbooks
from ls_partial_al._formats.fields import plain
from ls_partial_al._formats.io.files import TextFile, read_file

_SEPARATORS = "\t;,"
_TERM_NAME = re.compile("(?:term|name|phrase|word|text|mention|entity|pattern|keyword)s?")
_LABEL_NAME = re.compile("(?:entity|ner)?(?:label|type|tag|category|class)s?")
_MOST_TITLE_LINES = 20
_EMPTY_CELLS = re.compile(r'(?:[\t;,]""){1,100}$')


class _Header(NamedTuple):
    """How a table's cells are separated, and which of them are the term and the label."""

    separator: str
    width: int
    term: int
    label: int


def read_terms(path: Path, labels: Sequence[str], encoding: str | None) -> dict[str, str]:
    """The label of each term in the file or workbook, which must be one of `labels`."""
    terms: dict[str, str] = {}
    files = workbooks.sheets(path) if workbooks.is_workbook(path) else [read_file(path, encoding)]
    for place, given, label in (entry for file in files for entry in _entries(file, labels)):
        term = " ".join(given.split())
        if not term or not label:
            cause = "a term and its label are needed."
            raise UserError(cause, f"Write, for example: Acme Ltd,{labels[0]}", place=place)
        if label not in labels:
            cause = f"the label '{label}' is not one of {', '.join(labels)}."
            raise UserError(cause, "Correct it, or add it to --labels.", place=place)
        if terms.setdefault(term, label) != label:
            cause = f"'{term}' is {label} here, and {terms[term]} above."
            raise UserError(cause, "Keep one of the two.", place=place)
    if not terms:
        raise UserError("there are no terms in it.", "Give one a line.", place=str(path))
    return terms


def _entries(file: TextFile, labels: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """The place, term and label of each line that is no title, header or empty row."""
    lines = list(file.lines())
    title = _title_length(lines[:_MOST_TITLE_LINES], labels)
    if not all(map(_is_empty, lines[:title])):
        log.warning("%s: its title is left out.", file.name)
    header = None
    for number, line in enumerate(lines[title:], title + 1):
        if found := _header(line, labels):
            header = found
        elif not _is_empty(line):
            yield file.place(number), *(_by_columns(line, header) if header else _by_order(line))


def _is_empty(line: str) -> bool:
    return not line.strip(_SEPARATORS + ' |"')


def _title_length(lines: Sequence[str], labels: Sequence[str]) -> int:
    """How many lines stand above the header. With none, a title has an empty row below it."""
    length, has_pairs = 0, False
    for number, line in enumerate(lines):
        if _header(line, labels):
            return number
        if _by_order(line)[1] in labels:
            break
        has_pairs = has_pairs or (not _is_empty(line) and bool(_by_order(line)[1]))
        length = number if _is_empty(line) and not has_pairs else length
    return length


def _header(line: str, labels: Sequence[str]) -> _Header | None:
    for separator in _SEPARATORS + "|":
        cells = _cells(line, separator)
        term, label = (
            [n for n, cell in enumerate(cells) if name.fullmatch(plain(cell))]
            for name in (_TERM_NAME, _LABEL_NAME)
        )
        if term and label and (cells[label[0]] not in labels or plain(cells[term[0]]) == "term"):
            exact = [
                [n for n in found if plain(cells[n]) in ("term", "label")]
                for found in (term, label)
            ]
            return _Header(separator, len(cells), (exact[0] or term)[0], (exact[1] or label)[0])
    return None


def _by_columns(line: str, header: _Header) -> tuple[str, str]:
    cells = _cells(line, header.separator)
    if any(cells[header.width :]):
        return _by_order(line)
    cells += [""] * header.width
    return cells[header.term], cells[header.label]


def _by_order(line: str) -> tuple[str, str]:
    """A line's term and label. The label comes last, so a term's commas need no quotes."""
    line = _EMPTY_CELLS.sub("", line.rstrip(_SEPARATORS + " "))
    at = max(map(line.rfind, _SEPARATORS))
    term, label = (next(iter(_cells(part, "\x1f")), "") for part in (line[:at], line[at + 1 :]))
    return (term, label) if at >= 0 else (line, "")


def _cells(line: str, separator: str) -> list[str]:
    try:
        row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []
    return [cell.strip() for cell in row]
