"""Cells that a spreadsheet shows as text, and never runs as a formula."""

import re

# The column that marks a table as ours, so that the guards are taken off again.
VERSION_COLUMN = "format_version"
# For a document whose layers count tokens. A row with "tokens" is one sentence.
DOCUMENT_TOKENS = "doc_tokens"

_FORMULA = re.compile(r"'*+(?:[\t\r]|\s*+[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?")


def guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
