"""The span screen: a request as regions, and regions as an answer."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ls_partial_al._config.settings import TRIGGER, Schema
from ls_partial_al._data.request import Question, Request
from ls_partial_al._data.sentence import Extent, Sentence, overlap
from ls_partial_al._labelstudio.screens import span_config as config
from ls_partial_al._labelstudio.screens.base import Screen
from ls_partial_al._labelstudio.screens.controls import ALL_RIGHT, Result, is_chosen, offered
from ls_partial_al._labelstudio.screens.reading import (
    UNPLACED,
    Reading,
    Slip,
    asked_again,
    quoted,
    with_slips,
)
from ls_partial_al._labelstudio.screens.span_marks import Mark, answer_from_marks, marked_twice
from ls_partial_al._tasks.links.mentions import STAGE_OF
from ls_partial_al._tasks.spans.stage import SpanStage


class SpanScreen(Screen):
    goes_by_text = True

    def __init__(self, schema: Schema) -> None:
        self._labels = schema.labels
        # Else it is the top of the screen with links.
        self._is_alone = schema.task == "ner"

    def label_config(self) -> str:
        return config.span_config(self._labels)

    def is_own(self, label_config: str) -> bool:
        return config.WITH_QUESTIONS[1] in offered(label_config, config.WITH_QUESTIONS[0])

    def lack(self, label_config: str) -> str | None:
        if not self.is_own(label_config):
            return "the controls that show questions"
        shown = offered(label_config, config.LABELS_CONTROL)
        missing = [x for x in self._labels if not {x, config.GUESS_MARK + x} <= shown]
        return f"the label(s) {', '.join(missing)}" if missing else None

    def data(self, request: Request) -> dict[str, Any]:
        reason = {config.REASON_FIELD: asked_again(request)} if request.reason else {}
        return {"text": request.sentence.text} | reason

    def result(self, request: Request) -> Result:
        text, in_full = request.sentence.text, request.in_full
        marks = _guesses_in_full(request) if in_full else _marks_sent(request)
        regions = [
            _item(
                mark.id,
                config.LABELS_CONTROL,
                "labels",
                start=mark.extent[0],
                end=mark.extent[1],
                text=text[slice(*mark.extent)],
                labels=[mark.label],
            )
            for mark in marks
        ]
        if in_full:
            return regions
        control, choice = config.WITH_QUESTIONS
        return [*regions, _item(control, control, "choices", choices=[choice])]

    def had_questions(self, result: Result) -> bool:
        return is_chosen(result, *config.WITH_QUESTIONS)

    def reading(self, result: Result, request: Request, from_prediction: bool) -> Reading:
        answer, slips = self.answer_and_slips(result, request, from_prediction)
        asked = [question.extents[0] for slip in slips for question in slip.questions]
        others = (s for s in answer.spans or () if not any(overlap(s.extent, e) for e in asked))
        shown = replace(answer, spans=tuple(others)) if answer.spans else answer
        return with_slips(answer, request, shown, slips)

    def answer_and_slips(
        self, result: Result, request: Request, from_prediction: bool
    ) -> tuple[Sentence, list[Slip]]:
        sentence = request.sentence.unlabelled()
        marks, is_vouched_for = marks_in(result, sentence.text), is_chosen(result, *ALL_RIGHT)
        sent = self.sent(request, marks)
        if len(marks) < len(_regions(result)):
            # It may have been one of ours, so none is taken as deleted and nothing as vouched for.
            kept = [mark for mark in sent if mark.id in {each.id for each in marks}]
            return answer_from_marks(sentence, kept, marks, in_full=False), [UNPLACED]
        drawn = [mark for mark in marks if mark.id not in {each.id for each in sent}]
        slips = [self._slip(sentence, group) for group in marked_twice(sentence.text, drawn)]
        if request.in_full:
            return _read_in_full(sentence, marks, is_vouched_for), slips
        kept_ours = not {mark.id for mark in sent}.isdisjoint(mark.id for mark in marks)
        # If our regions never reached the screen, their absence is no deletion. Nor is the rest
        # taken as O: a script that sends only what it adds looks just the same.
        if sent and not (from_prediction or kept_ours or self.had_questions(result)):
            foreign = {item.get("id") for item in result if item.get("origin") == "prediction"}
            sent, marks = [], [mark for mark in marks if mark.id not in foreign]
        return answer_from_marks(sentence, sent, marks, is_vouched_for), slips

    def _slip(self, sentence: Sentence, marks: Sequence[Mark]) -> Slip:
        stage = STAGE_OF["trigger" if marks[0].label.startswith(TRIGGER) else "entity"]
        reason = f"{quoted(sentence, marks[0].extent)} was marked with more than one label."
        question = Question(SpanStage.name if self._is_alone else stage, (marks[0].extent,))
        return Slip(reason, (question,))

    def sent(self, request: Request, returned: Sequence[Mark]) -> list[Mark]:
        """The regions that a task showed. Their ids in `returned` tell which release sent it."""
        if request.in_full:
            return _guesses_in_full(request)
        if any(config.is_old_id(mark.id) for mark in returned):
            # Under those ids, the entity screen showed a person's earlier answers grey too.
            return _plain_marks(request, all_grey=self._is_alone)
        return _marks_sent(request)


def marks_in(result: Result, text: str) -> list[Mark]:
    """The regions that have a label and a place in the text."""
    return [mark for item in _regions(result) if (mark := _mark(item, text))]


def _regions(result: Result) -> Result:
    return [item for item in result if item.get("type") == "labels"]


def _marks_sent(request: Request) -> list[Mark]:
    marks = _plain_marks(request, all_grey=False)
    return [
        replace(mark, id=config.OWN_ID + mark.id + (config.NESTED_ID if touching > 1 else ""))
        for mark in marks
        for touching in [sum(overlap(mark.extent, other.extent) for other in marks)]
    ]


def _plain_marks(request: Request, all_grey: bool) -> list[Mark]:
    """Questions first, since Alt+. goes through the regions in this order."""
    questions = [
        Mark(f"q{n}", question.extents[0], config.QUESTION)
        for n, question in enumerate(request.questions)
    ]
    guesses = [
        Mark(f"g{n}", span.extent, (config.GUESS_MARK if is_grey else "") + span.label)
        for n, span in enumerate(request.sentence.spans or ())
        for is_grey in [all_grey or span.source == "model"]
    ]
    return questions + guesses


def _guesses_in_full(request: Request) -> list[Mark]:
    spans = request.sentence.spans or ()
    return [Mark(guess_id(s.extent), s.extent, config.GUESS_MARK + s.label) for s in spans]


def guess_id(extent: Extent) -> str:
    """It tells a guess that nobody moved, also on a task for which we have no request."""
    return f"guess-{extent[0]}-{extent[1]}"


def _read_in_full(sentence: Sentence, marks: list[Mark], is_vouched_for: bool) -> Sentence:
    """A guess that nobody touched or vouched for says as little as an unanswered question."""
    sent, returned = [], []
    for mark in marks:
        if place := re.fullmatch(r"guess-(\d+)-(\d+)", mark.id):
            question = Mark(mark.id, (int(place[1]), int(place[2])), config.QUESTION)
            is_left = mark.extent == question.extent and mark.label.startswith(config.GUESS_MARK)
            sent.append(mark if is_left and is_vouched_for else question)
            mark = sent[-1] if is_left else mark
        returned.append(mark)
    return answer_from_marks(sentence, sent, returned, in_full=True)


def _item(item_id: str, control: str, kind: str, **value: Any) -> dict[str, Any]:
    names = {"from_name": control, "to_name": config.TEXT_OBJECT}
    return {"id": item_id, **names, "type": kind, "value": value}


def _mark(item: dict[str, Any], text: str) -> Mark | None:
    match item.get("value"):
        case {"start": int(start), "end": int(end), "labels": [str(label), *_]} if (
            0 <= start <= end <= len(text) and label.strip(config.GUESS_MARK).strip()
        ):
            return Mark(str(item.get("id")), (start, end), label)
    return None
