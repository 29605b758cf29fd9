"""A term list: on each line a term, then a tab or a comma, then its label."""

import csv
from collections.abc import Sequence
from pathlib import Path

from ls_partial_al._errors import UserError
from ls_partial_al._formats.files import read_file


def read_terms(path: Path, labels: Sequence[str], encoding: str | None) -> dict[str, str]:
    terms: dict[str, str] = {}
    for place, line in read_file(path, encoding).filled_lines():
        term, label = _cells(line)
        if not terms and (term.lower(), label.lower()) == ("term", "label"):
            continue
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


def _cells(line: str) -> tuple[str, str]:
    """The label is the last cell, so a term needs no quotes around its commas."""
    mark = next((mark for mark in "\t," if mark in line), ";")
    try:
        *term, label = next(csv.reader([line], delimiter=mark, skipinitialspace=True))
    except csv.Error:
        return "", ""
    if mark == "," and term and '"' not in line:
        term = [line.rpartition(",")[0]]
    return " ".join(mark.join(term).split()), label.strip()
