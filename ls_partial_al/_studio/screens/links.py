"""The screen of relations and events: the span screen for mentions, and rows for their links."""

import html
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ls_partial_al._records.request import Question, Request
from ls_partial_al._records.sentence import Sentence, Span, overlap
from ls_partial_al._settings import TRIGGER, Schema
from ls_partial_al._studio.screens import row_config, rows
from ls_partial_al._studio.screens.controls import ALL_RIGHT, Result, is_chosen
from ls_partial_al._studio.screens.lines import NO_LINK, Line, Lines, free_lines, tag
from ls_partial_al._studio.screens.link_marks import answer_with_links
from ls_partial_al._studio.screens.span_config import GUESS_MARK
from ls_partial_al._studio.screens.spans import SpanScreen, marks_in
from ls_partial_al._tasks.base import full_label
from ls_partial_al._tasks.links.graph import edges_of
from ls_partial_al._tasks.links.reveal import ends_of
from ls_partial_al._tasks.links.rules import Rules

# A line for each mention that links start from: in a whole sentence, and beside questions.
_LINES_IN_FULL, _LINES_BESIDE = 40, 8
_MENTION_HINT = "Wrong or missing mention: Esc, its label's key, then mark it in the top sentence."
_OTHER_HINT = "Another label: pick it below, then click the blue mention in that row."
_IN_FULL_HINTS = (
    "Press a label's key, then mark the text in the top sentence. Links go in the lines below it.",
    "What you leave unmarked counts as no mention and no link. Ctrl+Enter submits.",
)


class _Wording(NamedTuple):
    in_full: str
    row: str
    free_line: str
    source: str


_RELATIONS = _Wording(
    "Mark every entity, then the links between them.",
    "How does yellow relate to blue?",
    "To add or reject a link: press T and click one word of its start, "
    "then pick a label and click one word of its end.",
    "from",
)
_EVENTS = _Wording(
    "Mark every trigger and entity, then each event's arguments.",
    "Yellow is a trigger: which role does blue have?",
    "To add or reject arguments: press T and click the trigger, "
    "then for each pick a role and click one of its words.",
    "trigger",
)


class LinkScreen:
    goes_by_text = False

    def __init__(self, schema: Schema) -> None:
        self._rules = Rules(schema)
        self._wording = _EVENTS if schema.trigger_labels else _RELATIONS
        # Event types come first, and so get the digits.
        captions = _subtypes(schema.trigger_labels)
        self._types = {TRIGGER + label: f"⚡{short}" for label, short in captions.items()}
        self._types |= {label: label for label in schema.labels}
        self._mentions = SpanScreen(Schema(schema.task, tuple(self._types)), shows_answers=True)

    def label_config(self) -> str:
        return row_config.link_config(self._types, self._rules.labels, self._wording.source)

    def is_own(self, label_config: str) -> bool:
        return row_config.has_rows(label_config) and self._mentions.is_own(label_config)

    def lack(self, label_config: str) -> str | None:
        return row_config.lacking(label_config, self._rules.labels) or self._mentions.lack(
            label_config
        )

    def data(self, request: Request) -> dict[str, Any]:
        sentence, asked = request.sentence, _on_links(request)
        plain = self._styles(sentence, ())
        lines = [
            Line(
                rows.row_attributes(row), self._styles(sentence, ends_of(q, sentence, self._rules))
            )
            for row, q in enumerate(asked)
        ]
        most = _LINES_IN_FULL if request.questions is None else _LINES_BESIDE
        lines += free_lines(min(len(sentence.tokens), most), self._wording.free_line, plain)
        return {
            "text": sentence.text,
            "heading": self._banner(request),
            "lines": _other_links(sentence) + "".join(map(Lines(sentence).html, lines)),
        } | rows.row_fields([_options(question) for question in asked])

    def result(self, request: Request) -> Result:
        return self._mentions.result(_as_spans(request))

    def had_questions(self, result: Result) -> bool:
        return self._mentions.had_questions(result)

    def read(self, result: Result, request: Request, from_prediction: bool) -> Sentence:
        # With questions on other screens too, no one can vouch for the whole sentence.
        if request.page[1] > 1:
            result = [item for item in result if item.get("from_name") != ALL_RIGHT[0]]
        mentions = self._mentions.read(result, _as_spans(request), from_prediction)
        if mentions.spans:
            mentions = replace(mentions, spans=tuple(map(_from_label, mentions.spans)))
        left, shown = marks_in(result, mentions.text), request.sentence.spans or ()
        # A later screen still shows a guess that was corrected on the first. And to confirm one
        # of two nested mentions would deny the other.
        confirmable = [
            span
            for span in shown
            if request.page[0] == 1
            if sum(overlap(span.extent, other.extent) for other in shown) == 1
            if [(mark.extent, mark.label) for mark in left if overlap(mark.extent, span.extent)]
            == [(span.extent, GUESS_MARK + full_label(span))]
        ]
        asked = [
            (ends_of(q, request.sentence, self._rules), rows.row_choice(result, row, _options(q)))
            for row, q in enumerate(_on_links(request))
        ]
        marks = Lines(request.sentence).marks(result)
        in_full = request.questions is None or is_chosen(result, *ALL_RIGHT)
        return answer_with_links(
            self._rules, request.sentence, mentions, confirmable, asked, marks, in_full
        )

    def _banner(self, request: Request) -> str:
        if request.questions is None:
            return rows.banner(request, self._wording.in_full, _IN_FULL_HINTS)
        jobs, hints = [], [_MENTION_HINT]
        if len(request.questions) > len(_on_links(request)):
            jobs.append("Label each orange box: Alt+. selects it, then press its key.")
        if _on_links(request):
            jobs.append(f"{self._wording.row} One key a row.")
            hints.append(_OTHER_HINT)
        return rows.banner(request, " ".join(jobs), hints)

    def _styles(self, sentence: Sentence, ends: Iterable[Span]) -> dict[int, dict[str, str]]:
        """For the words of a line: which are in a mention, and which in the two asked about."""
        spans = sentence.spans or ()
        styles = {n: {"class": "mention"} for s in spans for n in sentence.tokens_in(s.extent)}
        # The longer first, so that a mention inside the other still shows.
        both = zip(("from", "to"), ends, strict=False)
        for kind, end in sorted(both, key=lambda styled: styled[1].start - styled[1].end):
            words = sentence.tokens_in(end.extent)
            styles |= {n: {"class": kind} for n in words}
            styles[words[-1]]["data-type"] = self._types.get(full_label(end), end.label).lstrip(
                "⚡"
            )
        return styles


def _subtypes(labels: Sequence[str]) -> dict[str, str]:
    """Of `Conflict:Attack` the second half is caption enough, where it tells the types apart."""
    short = {label: label.rpartition(":")[2] for label in labels}
    return short if len(set(short.values()) - {""}) == len(labels) else {x: x for x in labels}


def _on_links(request: Request) -> list[Question]:
    return [question for question in request.questions or () if len(question.extents) > 1]


def _options(question: Question) -> list[rows.Option]:
    return [(c.label or NO_LINK, html.escape(c.label or "no link")) for c in question.candidates]


def _from_label(span: Span) -> Span:
    if span.label.startswith(TRIGGER):
        return replace(span, label=span.label.removeprefix(TRIGGER), kind="trigger")
    return span


def _as_spans(request: Request) -> Request:
    """The request as the span screen takes it: without links, and no guess under a question."""
    if request.questions is None:
        return request
    questions = tuple(question for question in request.questions if len(question.extents) == 1)
    guesses = tuple(
        replace(span, label=full_label(span))
        for span in request.sentence.spans or ()
        if not any(overlap(span.extent, question.extents[0]) for question in questions)
    )
    sentence = replace(request.sentence.unlabelled(), spans=guesses)
    return replace(request, sentence=sentence, questions=questions)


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
