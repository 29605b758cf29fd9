"""Questions as rows: a line of the sentence, and under it the candidates, one key each."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

from ls_partial_al._data.request import Candidate, Question, Request
from ls_partial_al._edits.base import NO_LINK, UNSURE
from ls_partial_al._labelstudio.screens.controls import Result, choice, chosen, notes_on
from ls_partial_al._labelstudio.screens.lines import TARGET, tag

# For each of a task's ROWS: three candidates, then "can't tell". "No link" is always the third.
KEYS = ("qwer", "asdf", "zxcv", "hjkl")
# The fields of a task that mean nothing outside its screen.
MARKUP_FIELDS = ("heading", "lines", *(f"row_{row}" for row in range(len(KEYS))))
CORRECT_TITLE = "Correct the grey guesses. Then Y confirms the rest, and Ctrl+Enter submits."
# A value, and its caption in HTML.
Option = tuple[str, str]


def row_attributes(row: int) -> dict[str, str]:
    """Gives the HTML attributes of a row's line."""
    return {"class": f"line row row-{row}"}


def row_fields(rows: Sequence[Sequence[Option]]) -> dict[str, Any]:
    """Makes the task's fields with each row's choices and their keys."""
    # Label Studio will not submit while a list of choices is empty, even a hidden one.
    fields = {f"row_{row}": [{"value": UNSURE}] for row in range(len(KEYS))}
    for row, options in enumerate(rows):
        fixed = {NO_LINK: KEYS[row][-2], UNSURE: KEYS[row][-1]}
        keyed = [
            (option, fixed.get(option[0]) or KEYS[row][n])
            for n, option in enumerate([*options, (UNSURE, "can't tell")])
        ]
        fields[f"row_{row}"] = [
            # Label Studio puts a task's field in place of "$name" in a value, but not in an alias.
            {"value": value, "html": caption, "hotkey": key}
            | ({"alias": value} if "$" in value else {})
            for (value, caption), key in keyed
        ]
    return fields


def value_of(candidate: Candidate) -> str:
    """Names a candidate among a row's choices."""
    label = candidate.label or NO_LINK
    return label if candidate.head is None else f"{candidate.head}:{label}"


def choices(result: Result, questions: Sequence[Question]) -> dict[int, Candidate]:
    """Gives the choice made in each row. One that was not on offer keeps its value as a label."""
    return {
        row: {value_of(each): each for each in question.candidates}.get(value, Candidate(value))
        for row, question in enumerate(questions)
        for value in chosen(result, f"answer_{row}")[:1]
    }


def choices_written(chosen: Mapping[int, Candidate]) -> Result:
    """The reverse of `choices`."""
    return [choice(f"answer_{row}", value_of(each), TARGET) for row, each in chosen.items()]


def any_row_chosen(result: Result) -> bool:
    """Whether a choice was made in any row."""
    return any(chosen(result, f"answer_{row}") for row in range(len(KEYS)))


def banner(request: Request, title: str, hints: Sequence[str], can_vouch: bool) -> str:
    """Writes the banner that says what is asked, and turns green when done. `title` is HTML."""
    page, pages = request.page
    notes = notes_on(request)
    if request.purpose == "second":
        notes.append("This sentence is back for the links of a new or corrected mention.")
    if pages > 1:
        kept = " What you fixed before is kept, though it does not show here." if page > 1 else ""
        notes.append(f"Screen {page} of {pages} for this sentence.{kept}")
    parts = [("when-done", "All answered. Ctrl+Enter submits.")]
    parts += [("note", note) for note in notes] + [("hint", hint) for hint in hints]
    content = tag("div", {"class": "while-open"}, title)
    content += "".join(tag("div", {"class": kind}, html.escape(text)) for kind, text in parts)
    classes = ["banner", "questions" if request.questions else "in-full"]
    if request.mode == "correct":
        classes.append("correct")
        # The first release's config offers the confirmation only beside questions.
        content += tag("style", {}, ".pal .all-right{display:block!important}")
    return tag("div", {"class": " ".join([*classes, "sole"] if can_vouch else classes)}, content)
