"""Requests that an answer gives rise to: on a slip, a contradiction, or a new mention's links."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.ending import ending
from ls_partial_al._data.request import AUDIT_ROUND, KEY_LENGTH, Question, Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._ledger.bodies import digest
from ls_partial_al._selection.uncertainty import AcquisitionFunction, measured_by

if TYPE_CHECKING:
    from ls_partial_al._learning.model import Model

# Someone who insists on a cycle is left in peace. `status` goes on listing it.
_MOST_REPEATS = 2
_MOST_CANDIDATES = 3


def ask_again(campaign: Campaign) -> list[Request]:
    """Asks again about answers that no structure can satisfy together. This needs no model."""
    seen, queued = _new_answers(campaign, "disputes_seen_to"), []
    for known, asked in _finished(campaign, seen):
        if not (dispute := campaign.task.dispute(known)):
            continue
        if sum(r.reason == dispute.reason and r.page[0] == 1 for r in asked) < _MOST_REPEATS:
            questions = tuple(_with_earlier_candidates(q, asked) for q in dispute.questions)
            labels = campaign.task.schema.all_labels
            request = Request(
                dispute.undisputed, "again", labels, "questions", questions, reason=dispute.reason
            )
            queued.append(request)
    return _queue(campaign, queued, "disputes_seen_to", seen)


def ask_about_slips(campaign: Campaign, again: Request, first: Request) -> None:
    """Queues `again`, which asks about the marks that could not be read in an answer to `first`."""
    ledger, number = campaign.ledger, campaign.ledger.rounds.current_number()
    if first.round == AUDIT_ROUND:
        again, number = replace(again, purpose=first.purpose), AUDIT_ROUND
    for page in _pages(campaign, again):
        # The same slip gets the same key, so an update or a rebuilt ledger does not ask it twice.
        mark = digest(f"{first.key}/{page.page[0]}/{page.reason}/{page.sentence.text}").hex()
        if not ledger.requests.state_of(key := first.key[:KEY_LENGTH] + mark[:KEY_LENGTH]):
            ledger.requests.add(page, number, key)


def second_stage(
    campaign: Campaign, model: Callable[[], "Model"], acquisition: AcquisitionFunction | None = None
) -> list[Request]:
    """Infers again, and asks about what rests on a new or corrected mention, at the same ratio."""
    from ls_partial_al._selection.batches import request_for
    from ls_partial_al._selection.questions import choose_questions

    ledger, task = campaign.ledger, campaign.task
    if not (later_stages := [stage for stage in task.stages if stage.level]):
        return []
    if not (ratios := next((r.ratios for r in reversed(ledger.rounds.all()) if r.ratios), None)):
        return []
    if (end := ending(campaign)) and end[0] != "target":
        return []
    seen = _new_answers(campaign, "second_stage_to")
    finished = [
        (known, asked[0])
        for known, asked in _finished(campaign, seen)
        if asked[0].purpose == "selected" and asked[0].mode == "questions"
        if all(r.purpose in ("selected", "again") for r in asked)
    ]
    settings = replace(campaign.settings.rounds, spot_check_share=0.0)
    answered = [known for known, _ in finished]
    batch = model().predict(answered, None, settings.acquisition == "bald") if answered else []
    batch = [measured_by(acquisition, prediction) for prediction in batch]
    chosen: list[list[Question]] = [[] for _ in finished]
    for stage in later_stages:
        new = [
            stage.new_parts(prediction.sentence, first.sentence)
            for prediction, (_, first) in zip(batch, finished, strict=True)
        ]
        ratio = ratios[stage.name]
        chosen = choose_questions(stage, batch, ratio, settings, random.Random(0), chosen, new)
    requests = [
        request_for(task, p.sentence, asked, "second", settings.most_screens)
        for p, asked in zip(batch, chosen, strict=True)
        if asked
    ]
    return _queue(campaign, requests, "second_stage_to", seen)


def add_pages(campaign: Campaign, request: Request, round_number: int) -> list[Request]:
    """Stores one request for each screen that its questions fill."""
    return [campaign.ledger.requests.add(page, round_number) for page in _pages(campaign, request)]


def _pages(campaign: Campaign, request: Request) -> list[Request]:
    pages = campaign.task.pages(request.questions) if request.questions else ()
    requests = [
        replace(request, questions=tuple(questions), page=(n, len(pages)))
        for n, questions in enumerate(pages, 1)
    ]
    return requests or [request]


def _finished(campaign: Campaign, seen: range) -> list[tuple[Sentence, list[Request]]]:
    """The sentences whose last open request these answers closed: what is known, and was asked."""
    ledger = campaign.ledger
    texts = ledger.answers.texts_answered(seen.start, to_requests=True)
    merged = campaign.merger.answers_about(texts, seen.stop)
    asked = [
        ledger.requests.all_for(t) for t in merged.by_text() if not ledger.requests.any_open_for(t)
    ]
    # An answer that came meanwhile may have closed a request. Its sentence waits for the next pass.
    texts &= ledger.answers.texts_answered(seen.stop, to_requests=True)
    newer = campaign.merger.answers_about(texts, seen.stop).by_text()
    return [
        (replace(known, uid=requests[-1].sentence.uid), requests)
        for requests in asked
        if requests and (known := merged.about(requests[-1].sentence)) and known.text not in newer
    ]


def _new_answers(campaign: Campaign, note: str) -> range:
    """From the last answer that the note has seen, to the newest."""
    return range(campaign.ledger.notes.get(note) or 0, campaign.ledger.answers.last_id())


def _queue(
    campaign: Campaign, requests: Sequence[Request], note: str, seen: range
) -> list[Request]:
    ledger = campaign.ledger
    if not seen:
        return []
    with ledger.transaction():
        # Another thread may have been quicker.
        if _new_answers(campaign, note).start != seen.start:
            return []
        ledger.notes.set(note, seen.stop)
        number = ledger.rounds.current_number()
        return [page for request in requests for page in add_pages(campaign, request, number)]


def _with_earlier_candidates(question: Question, asked: Sequence[Request]) -> Question:
    earlier = [q for r in asked for q in r.questions if q.extents == question.extents]
    candidates = dict.fromkeys(c for q in (question, *earlier) for c in q.candidates)
    return replace(question, candidates=tuple(candidates)[:_MOST_CANDIDATES])
