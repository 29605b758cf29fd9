"""The screen of relations and events: the span screen for mentions, and rows for their links."""

import html
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any, NamedTuple

from ls_partial_al._config.settings import TRIGGER, Schema
from ls_partial_al._data.request import Question, Request
from ls_partial_al._data.sentence import Sentence, Span, overlap
from ls_partial_al._labelstudio.screens import row_config, rows
from ls_partial_al._labelstudio.screens.base import Screen
from ls_partial_al._labelstudio.screens.controls import ALL_RIGHT, Result, is_chosen
from ls_partial_al._labelstudio.screens.lines import (
    NO_LINK,
    Line,
    Lines,
    arrows_in,
    free_lines,
    tag,
)
from ls_partial_al._labelstudio.screens.link_marks import LinkReader
from ls_partial_al._labelstudio.screens.link_mentions import Mentions
from ls_partial_al._labelstudio.screens.reading import UNPLACED, Reading, Slip, with_slips
from ls_partial_al._labelstudio.screens.span_config import (
    BORDERS_HINT,
    BY_CLICK,
    BY_KEY,
    GUESS_MARK,
)
from ls_partial_al._labelstudio.screens.spans import SpanScreen, marks_in
from ls_partial_al._tasks.base import full_label
from ls_partial_al._tasks.links.graph import edges_of, place_of, with_edges
from ls_partial_al._tasks.links.reveal import ends_of
from ls_partial_al._tasks.links.rules import Rules
from ls_partial_al._tasks.spans.task import covered, partly_known

# A line for each mention that links start from: in a whole sentence, and beside questions.
_LINES_IN_FULL, _LINES_BESIDE = 40, 8
_MENTION_HINT = f"{BORDERS_HINT} Missing mention: Esc, a label's key, then mark it on top."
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


class LinkScreen(Screen):
    goes_by_text = False

    def __init__(self, schema: Schema) -> None:
        self._rules = Rules(schema)
        self._wording = _EVENTS if schema.trigger_labels else _RELATIONS
        # Event types come first, and so get the digits.
        captions = _subtypes(schema.trigger_labels)
        self._types = {TRIGGER + label: f"⚡{short}" for label, short in captions.items()}
        self._types |= {label: label for label in schema.labels}
        self._mentions = SpanScreen(Schema(schema.task, tuple(self._types)))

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
        most = _LINES_IN_FULL if request.in_full else _LINES_BESIDE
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

    def reading(self, result: Result, request: Request, from_prediction: bool) -> Reading:
        sentence, lines = request.sentence, Lines(request.sentence)
        arrows, is_unplaced = arrows_in(result), lines.has_unplaced_mark(result)
        if not _can_vouch(request):
            result = [item for item in result if item.get("from_name") != ALL_RIGHT[0]]
        mentions, slips = self._read_mentions(result, request, from_prediction)
        reader, asked = LinkReader(self._rules, mentions), []
        for row, question in enumerate(_on_links(request)):
            ends, choice = ends_of(question, sentence, self._rules), rows.row_choice(result, row)
            if not rows.is_offered(choice, _options(question)):
                reader.ask_again(f"The answer in row {row + 1} was not on offer.", [ends])
                choice = None
            asked.append((ends, choice))
        reader.read_lines(asked, lines.marks(result))
        places = {mark.id: mark.extent for mark in marks_in(result, sentence.text)}
        for arrow in arrows:
            ids = arrow.get("from_id"), arrow.get("to_id")
            joined = [s for s in mentions.standing if s.extent in map(places.get, map(str, ids))]
            is_unplaced |= len(joined) < 2
            reader.ask_again(
                "Label Studio's own arrows are not read here.", permutations(joined, 2)
            )
        slips += [UNPLACED] * is_unplaced
        in_full = request.in_full or is_chosen(result, *ALL_RIGHT)
        answer, unclear = reader.answer(in_full and UNPLACED not in slips)
        return with_slips(answer, request, _shown_again(answer, mentions), slips + unclear)

    def _read_mentions(
        self, result: Result, request: Request, from_prediction: bool
    ) -> tuple[Mentions, list[Slip]]:
        as_spans, shown = _as_spans(request), request.sentence.spans or ()
        answer, slips = self._mentions.answer_and_slips(result, as_spans, from_prediction)
        if answer.spans:
            answer = replace(answer, spans=tuple(map(_from_label, answer.spans)))
        left = marks_in(result, answer.text)
        gone = {
            (mark.extent, mark.label.removeprefix(GUESS_MARK))
            for mark in self._mentions.sent(as_spans, left)
            if self.had_questions(result) and mark.id not in {each.id for each in left}
        }
        deleted = [span for span in shown if (span.extent, full_label(span)) in gone]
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
        return Mentions(request.sentence, answer, deleted, confirmable), slips

    def _banner(self, request: Request) -> str:
        if request.in_full:
            return rows.banner(request, self._wording.in_full, _IN_FULL_HINTS, can_vouch=False)
        jobs, hints = [], [_MENTION_HINT]
        if len(request.questions) > len(_on_links(request)):
            jobs.append(tag("span", {"class": "by-key"}, BY_KEY))
            jobs.append(tag("span", {"class": "by-click", "style": "display:none"}, BY_CLICK))
        if _on_links(request):
            jobs.append(tag("div", {}, f"{self._wording.row} One key a row."))
            hints.append(_OTHER_HINT)
        title = "".join(jobs) or "Fix any mention, and give any link in the line below the labels."
        return rows.banner(request, title, hints, _can_vouch(request))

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


def _can_vouch(request: Request) -> bool:
    """Only a sentence's one first screen shows all that is known and guessed of its links."""
    is_back = request.purpose in ("again", "audit")
    return request.mode == "questions" and request.page[1] == 1 and not is_back


def _shown_again(answer: Sentence, mentions: Mentions) -> Sentence:
    """The mentions as the person left them, with the links that they gave."""
    spans = {place_of(span): span for span in (*mentions.standing, *(answer.spans or ()))}
    # An earlier answer is a mere guess in this one, which did not repeat it.
    spans |= {place_of(span): span for span in mentions.standing if span.source == "human"}
    shown = partly_known(answer, [*spans.values()], covered(answer, spans.values()))
    return with_edges(shown, (edge for edge in edges_of(answer) if edge.link))


def _on_links(request: Request) -> list[Question]:
    return [question for question in request.questions if len(question.extents) > 1]


def _options(question: Question) -> list[rows.Option]:
    return [(c.label or NO_LINK, html.escape(c.label or "no link")) for c in question.candidates]


def _from_label(span: Span) -> Span:
    if span.label.startswith(TRIGGER):
        return replace(span, label=span.label.removeprefix(TRIGGER), kind="trigger")
    return span


def _as_spans(request: Request) -> Request:
    """The request as the span screen takes it: without links, and no guess under a question."""
    if request.in_full:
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
