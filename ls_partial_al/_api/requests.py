"""Requests as a Python program sees them, and the answers that it gives."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ls_partial_al._api.records import Record, as_json, sentence_of
from ls_partial_al._campaign.campaign import SETTINGS_FILE, Campaign
from ls_partial_al._campaign.export import as_copy
from ls_partial_al._data import request as stored
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._formats.jsonl import ModelMarks, record_of
from ls_partial_al._tasks import check_labels
from ls_partial_al._tasks.base import Task, says_anything


@dataclass(frozen=True)
class Request:
    """One sentence to annotate, as `Campaign.ask` returns it.

    `record` is the sentence, with your own id and fields, and the model's pre-fills.
    `mode` is "blank" (label all of it), "correct" (mend the guess) or "questions".
    Each of the `questions` has a `stage`, the `extents` that it is about, their `texts`, the
    model's `guess` and its likeliest `candidates`. In the mode "correct" they are the parts
    that the model is unsure of. `reason` says why a sentence is asked again.

    >>> from ls_partial_al import Campaign
    >>> campaign = Campaign.create("names", labels=["PER"], encoder="encoder")
    >>> _ = campaign.add([{"id": 7, "text": "Ada left"}])
    >>> [(each.record["id"], each.mode, each.questions) for each in campaign.ask()]
    [(7, 'blank', [])]
    """

    key: str
    round: int
    purpose: stored.Purpose
    mode: stored.Mode
    record: Record
    questions: list[dict[str, Any]]
    reason: str | None
    _task: Task = field(repr=False, compare=False)
    _stored: stored.Request = field(repr=False, compare=False)

    def reveal(self, gold: Mapping[str, Any]) -> Record:
        """Simulates an annotator: returns the part of a gold record that this request asks for."""
        sentence = _about(self._stored, gold, "gold")
        return record_of(self._task.reveal(sentence, self._stored)[0])


def shown(campaign: Campaign, request: stored.Request) -> Request:
    """A stored request in its public form."""
    sentence = request.sentence
    if copy := campaign.ledger.sentences.find(sentence.text, sentence.uid):
        sentence = as_copy(sentence, copy)
    if request.mode == "questions":
        # So that a program which replaces `spans` does not call each pre-fill's words O.
        guessed = _tokens_marked(sentence, "model") - _tokens_marked(sentence, "human")
        sentence = replace(sentence, unknown_tokens=sentence.unknown_tokens | guessed)
    elif request.mode == "correct" and campaign.task.schema.task != "parse":
        # As on the screens, what the answer leaves unmarked is no mention and no link.
        links = (sentence.links or ()) if campaign.task.schema.link_labels else None
        sentence = replace(sentence.unlabelled(), spans=sentence.spans or (), links=links)
    questions = [
        {
            "stage": question.stage,
            "extents": [list(extent) for extent in question.extents],
            "texts": [sentence.text[start:end] for start, end in question.extents],
            "guess": question.guess and asdict(question.guess),
            "candidates": list(map(asdict, question.candidates)),
        }
        for question in request.asked
    ]
    return Request(
        request.key,
        request.round,
        request.purpose,
        request.mode,
        record_of(sentence),
        questions,
        request.reason,
        campaign.task,
        request,
    )


def answer_in(record: Mapping[str, Any], request: stored.Request, task: Task) -> Sentence:
    """What a person says in the record. The model's labels that it still holds are left out."""
    given = _about(request, record, "record")
    if changed := _guesses(given) - _guesses(request.sentence):
        raise UserError(
            f"{min(changed)} has the source `model`, but is not among the request's pre-fills.",
            "If a person chose it, give it the source `human`. Else leave it out.",
            place=given.place,
        )
    # To mark a span is to answer for its tokens, whatever the request's record said of them.
    given = replace(given, unknown_tokens=given.unknown_tokens - _tokens_marked(given, "human"))
    answer = replace(task.answers_only(given), id=None, extra={}, columns=None, uid=None)
    check_labels(task, [answer], f"Correct it, or add it to the labels in {SETTINGS_FILE}.")
    if not says_anything(task, answer):
        name = task.schema.task
        keys = '"heads" and "deprels"' if name == "parse" else '"spans", or [] for no mention'
        raise UserError(
            f"it has no label of a person's for the task {name}, so it answers nothing.",
            f"Give {keys}; confirm a pre-fill with the source `human`; or pass None to skip.",
            place=given.place,
        )
    return answer


def _about(request: stored.Request, record: Mapping[str, Any], name: str) -> Sentence:
    """Reads a record of the request's sentence. It has the request's tokens unless it gives any."""
    asked, copy = request.sentence, as_json(record, name)
    if not isinstance(copy, dict):
        remedy = 'Give a dictionary, such as {"spans": [...]}.'
        raise UserError(f"it is a {type(record).__name__}.", remedy, place=name)
    if copy.setdefault("text", asked.text) != asked.text:
        cause = f"its text is {copy['text']!r}, but the request is about {asked.text!r}."
        raise UserError(cause, "Give the record of the request's sentence.", place=name)
    copy.setdefault("tokens", [list(token) for token in asked.tokens])
    return sentence_of(copy, name, ModelMarks(lambda: [copy]))


def _tokens_marked(sentence: Sentence, source: str) -> set[int]:
    spans = (span for span in sentence.spans or () if span.source == source)
    return {token for span in spans for token in sentence.tokens_in(span.extent)}


def _guesses(sentence: Sentence) -> set[str]:
    """Names each label whose source is `model`."""
    spans, links = sentence.spans or (), sentence.links or ()
    starts = {span.id: span.start for span in spans}
    blank = (None,) * len(sentence.tokens)
    arcs = zip(
        sentence.heads or blank,
        sentence.deprels or blank,
        sentence.head_sources or blank,
        strict=True,
    )
    return {
        *(f"the span {s.label} from {s.start} to {s.end}" for s in spans if s.source == "model"),
        *(
            f"the link {link.label} from offset {starts[link.from_id]} to {starts[link.to_id]}"
            for link in links
            if link.source == "model"
        ),
        *(
            f"the arc {relation} from word {head} to {word}"
            for word, (head, relation, source) in enumerate(arcs, 1)
            if source == "model"
        ),
    }
