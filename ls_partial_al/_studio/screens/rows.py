"""Questions as rows: a line of the sentence, and under it the candidates, one key each."""

import html
from collections.abc import Sequence
from typing import Any

from ls_partial_al._errors import UserError
from ls_partial_al._records.request import Request
from ls_partial_al._studio.screens.controls import UNSURE, Result, chosen
from ls_partial_al._studio.screens.lines import tag

# For each of a task's ROWS: three candidates, then "can't tell".
KEYS = ("qwer", "asdf", "zxcv", "hjkl")
# A value, and its caption in HTML.
Option = tuple[str, str]


def row_attributes(row: int) -> dict[str, str]:
    return {"class": f"line row row-{row}"}


def row_fields(rows: Sequence[Sequence[Option]]) -> dict[str, Any]:
    # Label Studio will not submit while a list of choices is empty, even a hidden one.
    fields = {f"row_{row}": [{"value": UNSURE}] for row in range(len(KEYS))}
    for row, options in enumerate(rows):
        keyed = [*zip(options, KEYS[row], strict=False), ((UNSURE, "can't tell"), KEYS[row][-1])]
        fields[f"row_{row}"] = [
            # Label Studio puts a task's field in place of "$name" in a value, but not in an alias.
            {"value": value, "html": caption, "hotkey": key}
            | ({"alias": value} if "$" in value else {})
            for (value, caption), key in keyed
        ]
    return fields


def row_choice(result: Result, row: int, options: Sequence[Option]) -> str | None:
    choice = next(iter(chosen(result, f"answer_{row}")), None)
    if choice not in (None, UNSURE, *(value for value, _ in options)):
        raise UserError(
            f"row {row + 1} has the answer {choice!r}, which is none of its candidates.",
            "Open the task, take that choice back, and give the answer by a mark in the row.",
        )
    return choice


def any_row_chosen(result: Result) -> bool:
    return any(chosen(result, f"answer_{row}") for row in range(len(KEYS)))


def banner(request: Request, title: str, hints: Sequence[str]) -> str:
    """What is asked. It turns green once every question has an answer."""
    page, pages = request.page
    notes = [request.reason and f"Asked again. {request.reason}"]
    if request.purpose == "second":
        notes.append("This sentence is back for the links of a new or corrected mention.")
    if pages > 1:
        kept = " What you fixed before is kept, though it does not show here." * (page > 1)
        notes.append(f"Screen {page} of {pages} for this sentence.{kept}")
    parts = [("while-open", title), ("when-done", "All answered. Ctrl+Enter submits.")]
    parts += [("note", note) for note in notes if note] + [("hint", hint) for hint in hints]
    content = "".join(tag("div", {"class": kind}, html.escape(text)) for kind, text in parts)
    kind = "in-full" if request.questions is None else "questions"
    return tag("div", {"class": f"banner {kind}" + " sole" * (pages == 1)}, content)
