"""The screen of relations and events: the span screen for mentions, and rows for their links."""

import html
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ls_partial_al._config.settings import TRIGGER, Schema
from ls_partial_al._data.request import Question, Request
from ls_partial_al._data.sentence import Sentence, Span
from ls_partial_al._edits.base import Edits
from ls_partial_al._edits.links import can_vouch, link_rows
from ls_partial_al._labelstudio.screens import row_config, rows
from ls_partial_al._labelstudio.screens.controls import Result
from ls_partial_al._labelstudio.screens.lines import (
    TARGET,
    Line,
    Lines,
    free_lines,
    own_relations,
    tag,
)
from ls_partial_al._labelstudio.screens.span_config import (
    BORDERS_HINT,
    BY_CLICK,
    BY_KEY,
    NESTED_HINT,
)
from ls_partial_al._labelstudio.screens.spans import SpanScreen, missing_types
from ls_partial_al._tasks.base import full_label
from ls_partial_al._tasks.links.graph import edges_of
from ls_partial_al._tasks.links.reveal import ends_of
from ls_partial_al._tasks.links.rules import Rules

# A line for each mention that links start from: in a whole sentence, and beside questions.
_LINES_IN_FULL, _LINES_BESIDE = 40, 8
_MENTION_HINT = f"{BORDERS_HINT} Missing mention: Esc, a label's key, then mark it on top."
_OTHER_HINT = "Another label: pick it below, then click the blue mention in that row."
_IN_FULL_HINTS = (
    "Press a label's key, then mark the text in the top sentence. Links go in the lines below it.",
    "What you leave unmarked counts as no mention and no link. Ctrl+Enter submits.",
)
_CORRECT_HINTS = (
    "To change a grey mention, click it and press a label's key, or Backspace. "
    "Missing mention: Esc, a label's key, then mark it on top.",
    "Add or reject links in the pale line. Without Y, the guesses that you leave are no answer.",
)


class _Wording(NamedTuple):
    """The instructions that differ between relations and events."""

    in_full: str
    row: str
    free_line: str
    source: str


_RELATIONS = _Wording(
    "Mark every entity, then the links between them.",
    "How does yellow relate to blue?",
    "To add or reject a link: press T and click one word of its start, "
    "then pick a label and click one word of its end. One start a line.",
    "from",
)
_EVENTS = _Wording(
    "Mark every trigger and entity, then each event's arguments.",
    "Yellow is a trigger: which role does blue have?",
    "To add or reject arguments: press T and click the trigger, "
    "then for each pick a role and click one of its words. One trigger a line.",
    "trigger",
)


class LinkScreen(SpanScreen):
    """The span screen with rows below it: one for each question on a link, then free lines."""

    goes_by_text = False
    _all_right_to = TARGET

    def __init__(self, schema: Schema) -> None:
        super().__init__(schema)
        self._rules = Rules(schema)
        self._wording = _EVENTS if schema.trigger_labels else _RELATIONS
        # Event types come first, and so get the digits.
        captions = _subtypes(schema.trigger_labels)
        self._types = {TRIGGER + label: f"⚡{short}" for label, short in captions.items()}
        self._types |= {label: label for label in schema.labels}

    def label_config(self) -> str:
        """Makes the config with a text for the mentions, and rows for their links."""
        return row_config.link_config(
            self._types, self._rules.labels, self._wording.source, self._rules.nested
        )

    def is_own(self, label_config: str) -> bool:
        """Whether a config has both our rows and our controls for mentions."""
        return row_config.has_rows(label_config) and super().is_own(label_config)

    def missing_labels(self, label_config: str) -> list[str]:
        """Lists the links that a config does not offer, or else the types of mention."""
        links = row_config.missing_labels(label_config, self._rules.labels)
        return links or missing_types(label_config, self._types)

    def data(self, request: Request) -> dict[str, Any]:
        """Gives the text, the banner, the lines, and each row's choices."""
        sentence, asked = request.sentence, link_rows(request)
        styles = [self._styles(sentence, ends_of(q, sentence, self._rules)) for q in asked]
        lines = [Line(rows.row_attributes(row), own) for row, own in enumerate(styles)]
        underlined = self._styles(sentence, ())
        most = _LINES_IN_FULL if request.in_full else _LINES_BESIDE
        lines += free_lines(min(len(sentence.tokens), most), self._wording.free_line, underlined)
        return {
            "text": sentence.text,
            "heading": self._banner(request),
            "lines": _other_links(sentence) + "".join(map(Lines(sentence).html, lines)),
        } | rows.row_fields([_options(question) for question in asked])

    def edits(self, result: Result, request: Request, from_prediction: bool) -> Edits:
        """Gives the boxes, the choices, and each line's marks as an arrow."""
        edits, lines = super().edits(result, request, from_prediction), Lines(request.sentence)
        asked, by_line = link_rows(request), sorted(lines.arrows(result).items())
        return replace(
            edits,
            choices=rows.choices(result, asked),
            arrows=[arrow._replace(row=n) if n < len(asked) else arrow for n, arrow in by_line],
            has_unplaced_arrow=lines.has_unplaced_mark(result),
            unread=own_relations(result, edits.boxes),
        )

    def written(self, edits: Edits, request: Request) -> Result:
        """Makes the regions, the choices, and each arrow's marks."""
        marks = Lines(request.sentence).written(edits.arrows, len(link_rows(request)))
        return [*super().written(edits, request), *rows.choices_written(edits.choices), *marks]

    def _banner(self, request: Request) -> str:
        nesting = [NESTED_HINT] if self._rules.nested else []
        if request.mode == "correct":
            return rows.banner(
                request, rows.CORRECT_TITLE, [*_CORRECT_HINTS, *nesting], can_vouch=True
            )
        if request.in_full:
            return rows.banner(
                request, self._wording.in_full, [*_IN_FULL_HINTS, *nesting], can_vouch=False
            )
        jobs, hints = [], [_MENTION_HINT, *nesting]
        if len(request.questions) > len(link_rows(request)):
            jobs.append(tag("span", {"class": "by-key"}, BY_KEY))
            jobs.append(tag("span", {"class": "by-click", "style": "display:none"}, BY_CLICK))
        if link_rows(request):
            jobs.append(tag("div", {}, f"{self._wording.row} One key a row."))
            hints.append(_OTHER_HINT)
        title = "".join(jobs) or "Fix any mention, and give any link in the line below the labels."
        return rows.banner(request, title, hints, can_vouch(request))

    def _styles(self, sentence: Sentence, ends: Iterable[Span]) -> dict[int, dict[str, str]]:
        """For the words of a line: which are in a mention, and which in the two asked about."""
        spans = sentence.spans or ()
        styles = {n: {"class": "mention"} for s in spans for n in sentence.tokens_in(s.extent)}
        # The longer first, so that a mention inside the other still shows.
        both = zip(("from", "to"), ends, strict=False)
        for kind, end in sorted(both, key=lambda styled: styled[1].start - styled[1].end):
            words = sentence.tokens_in(end.extent)
            styles |= {n: {"class": kind} for n in words}
            caption = self._types.get(full_label(end), end.label)
            styles[words[-1]]["data-type"] = caption.lstrip("⚡")
        return styles


def _subtypes(labels: Sequence[str]) -> dict[str, str]:
    """Of `Conflict:Attack` the second half is caption enough, where it tells the types apart."""
    short = {label: label.rpartition(":")[2] for label in labels}
    return short if len(set(short.values()) - {""}) == len(labels) else {x: x for x in labels}


def _options(question: Question) -> list[rows.Option]:
    return [(rows.value_of(c), html.escape(c.label or "no link")) for c in question.candidates]


def _other_links(sentence: Sentence) -> str:
    def words(span: Span) -> str:
        return sentence.text[span.start : span.end]

    def listed(by: str, kind: str, title: str) -> str:
        chips = "".join(
            tag("i", {"data-text": f"{words(source)} → {link.label} → {words(target)}"})
            for source, target, link in edges_of(sentence)
            if link and link.source == by
        )
        return chips and tag("div", {"class": f"picture {kind}", "data-text": title}, chips)

    answered = listed("human", "guesses given", "Answered before: ")
    return answered + listed("model", "guesses", "Guessed links: ")
