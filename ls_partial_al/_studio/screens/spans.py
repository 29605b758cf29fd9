"""The span screen: a request as regions, and regions as an answer."""

from dataclasses import replace
from typing import Any

from ls_partial_al._errors import UserError
from ls_partial_al._records.request import Request
from ls_partial_al._records.sentence import Extent, Sentence
from ls_partial_al._settings import Schema
from ls_partial_al._studio.screens import span_config as config
from ls_partial_al._studio.screens.controls import ALL_RIGHT, Result, is_chosen, offered
from ls_partial_al._studio.screens.span_marks import Mark, answer_from_marks


class SpanScreen:
    goes_by_text = True

    def __init__(self, schema: Schema, shows_answers: bool = False) -> None:
        """With `shows_answers` a person's earlier spans have their colours, not a guess's grey."""
        self._labels, self._shows_answers = schema.labels, shows_answers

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
        return {"text": request.sentence.text}

    def result(self, request: Request) -> Result:
        text, in_full = request.sentence.text, request.questions is None
        marks = _guesses_in_full(request) if in_full else _marks_sent(request, self._shows_answers)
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

    def read(self, result: Result, request: Request, from_prediction: bool) -> Sentence:
        sentence = request.sentence.unlabelled()
        marks = marks_in(result, sentence.text)
        if request.questions is None:
            return _read_in_full(sentence, marks, is_chosen(result, *ALL_RIGHT))
        sent = _marks_sent(request, self._shows_answers)
        kept_ours = not {mark.id for mark in sent}.isdisjoint(mark.id for mark in marks)
        # If our regions never reached the screen, their absence is no deletion. Nor is the rest
        # taken as O: a script that sends only what it adds looks just the same.
        if sent and not (from_prediction or kept_ours or self.had_questions(result)):
            foreign = {item.get("id") for item in result if item.get("origin") == "prediction"}
            sent, marks = [], [mark for mark in marks if mark.id not in foreign]
        return answer_from_marks(sentence, sent, marks, is_chosen(result, *ALL_RIGHT))


def marks_in(result: Result, text: str) -> list[Mark]:
    return [_mark(item, text) for item in result if item.get("type") == "labels"]


def _marks_sent(request: Request, shows_answers: bool) -> list[Mark]:
    """Questions first, since Alt+. goes through the regions in this order."""
    questions = [
        Mark(f"q{n}", question.extents[0], config.QUESTION)
        for n, question in enumerate(request.questions or ())
    ]
    guesses = [
        Mark(f"g{n}", span.extent, config.GUESS_MARK * is_grey + span.label)
        for n, span in enumerate(request.sentence.spans or ())
        for is_grey in [span.source == "model" or not shows_answers]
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
    left_alone = {
        mark: replace(mark, label=config.QUESTION)
        for mark in marks
        if mark.label.startswith(config.GUESS_MARK) and mark.id == guess_id(mark.extent)
    }
    if is_vouched_for:
        return answer_from_marks(sentence, list(left_alone), marks, in_full=True)
    marks = [left_alone.get(mark, mark) for mark in marks]
    return answer_from_marks(sentence, list(left_alone.values()), marks, in_full=True)


def _item(item_id: str, control: str, kind: str, **value: Any) -> dict[str, Any]:
    names = {"from_name": control, "to_name": config.TEXT_OBJECT}
    return {"id": item_id, **names, "type": kind, "value": value}


def _mark(item: dict[str, Any], text: str) -> Mark:
    match item.get("value"):
        case {"start": int(start), "end": int(end), "labels": [str(label), *_]} if (
            0 <= start <= end <= len(text) and label.strip(config.GUESS_MARK).strip()
        ):
            return Mark(str(item.get("id")), (start, end), label)
    raise UserError(
        f"a region has no label, or no place in the text: {item.get('value')}.",
        "Open the task, and mark that region again or delete it.",
    )
