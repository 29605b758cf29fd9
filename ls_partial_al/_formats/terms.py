"""Reads a term list: a term and its label on each line, or a table with those two columns."""

import csv
from collections.abc import Sequence
from pathlib import Path

from ls_partial_al._errors import UserError
from ls_partial_al._formats.io.files import read_file

_SEPARATORS = "\t;,"


def read_terms(path: Path, labels: Sequence[str], encoding: str | None) -> dict[str, str]:
    """The label of each term in the file, which must be one of `labels`."""
    terms: dict[str, str] = {}
    header: tuple[str, list[str]] | None = None
    for place, line in read_file(path, encoding).filled_lines():
        if not line.strip(_SEPARATORS + " ") or (
            not (terms or header) and (header := _header(line))
        ):
            continue
        term, label = _by_columns(line, *header) if header else _by_order(line)
        term = " ".join(term.split())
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


def _header(line: str) -> tuple[str, list[str]] | None:
    for separator in _SEPARATORS:
        if {"term", "label"} <= set(names := _cells(line.lower(), separator)):
            return separator, names
    return None


def _by_columns(line: str, separator: str, names: list[str]) -> tuple[str, str]:
    row = dict(zip(names, cells := _cells(line, separator), strict=False))
    return (
        _by_order(line) if any(cells[len(names) :]) else (row.get("term", ""), row.get("label", ""))
    )


def _by_order(line: str) -> tuple[str, str]:
    """A line's term and label. The label comes last, so a term's commas need no quotes."""
    line = line.rstrip(_SEPARATORS + " ")
    at = max(map(line.rfind, _SEPARATORS))
    term, label = (next(iter(_cells(part, "\x1f")), "") for part in (line[:at], line[at + 1 :]))
    return (term, label) if at >= 0 else (line, "")


def _cells(line: str, separator: str) -> list[str]:
    try:
        row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []
    return [cell.strip() for cell in row]
