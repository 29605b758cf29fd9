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

if TYPE_CHECKING:
    from ls_partial_al._learning.model import Model

# Someone who insists on a cycle is left in peace. `status` goes on listing it.
_MOST_REPEATS = 2
_MOST_CANDIDATES = 3


def ask_again(campaign: Campaign) -> list[Request]:
    """About answers that no structure can satisfy together. This needs no model."""
    ledger, queued = campaign.ledger, []
    last_answer = ledger.answers.last_id()
    for known, asked in _finished(campaign, "disputes_seen_to", last_answer):
        if not (dispute := campaign.task.dispute(known)):
            continue
        if sum(r.reason == dispute.reason and r.page[0] == 1 for r in asked) < _MOST_REPEATS:
            questions = tuple(_with_earlier_candidates(q, asked) for q in dispute.questions)
            labels = campaign.task.schema.all_labels
            request = Request(
                dispute.undisputed, "again", labels, "questions", questions, reason=dispute.reason
            )
            queued.append(request)
    return _queue(campaign, queued, "disputes_seen_to", last_answer)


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


def second_stage(campaign: Campaign, model: Callable[[], "Model"]) -> list[Request]:
    """Infer again, and ask about what rests on a new or corrected mention, at the same ratio."""
    from ls_partial_al._selection.questions import choose_questions

    ledger, task = campaign.ledger, campaign.task
    if not (later_stages := [stage for stage in task.stages if stage.level]):
        return []
    if not (ratios := next((r.ratios for r in reversed(ledger.rounds.all()) if r.ratios), None)):
        return []
    if (end := ending(campaign)) and end[0] == "budget":
        return []
    last_answer = ledger.answers.last_id()
    finished = [
        (known, asked[0])
        for known, asked in _finished(campaign, "second_stage_to", last_answer)
        if asked and asked[0].purpose == "selected" and asked[0].mode == "questions"
        if all(r.purpose in ("selected", "again") for r in asked)
    ]
    settings = replace(campaign.settings.rounds, spot_check_share=0.0)
    answered = [known for known, _ in finished]
    batch = model().predict(answered, None, settings.acquisition == "bald") if answered else []
    chosen: list[list[Question]] = [[] for _ in finished]
    for stage in later_stages:
        new = [
            stage.new_parts(prediction.sentence, first.sentence)
            for prediction, (_, first) in zip(batch, finished, strict=True)
        ]
        ratio = ratios[stage.name]
        chosen = choose_questions(stage, batch, ratio, settings, random.Random(0), chosen, new)
    requests = [
        Request(
            task.prefills(p.sentence, asked),
            "second",
            task.schema.all_labels,
            "questions",
            tuple(asked),
        )
        for p, asked in zip(batch, chosen, strict=True)
        if asked
    ]
    return _queue(campaign, requests, "second_stage_to", last_answer)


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


def _finished(
    campaign: Campaign, note: str, last_answer: int
) -> list[tuple[Sentence, list[Request]]]:
    """The sentences whose last open request was closed since the note: what is known, and asked."""
    ledger = campaign.ledger
    if (seen_to := ledger.notes.get(note) or 0) == last_answer:
        return []
    finished = [
        (known, ledger.requests.all_for(text))
        for text, known in campaign.knowledge(last_answer, seen_to).by_text().items()
        if not ledger.requests.any_open_for(text)
    ]
    # An answer that came meanwhile may have closed a request. Its sentence waits for the next pass.
    newer = campaign.knowledge(asked_after=last_answer).by_text()
    return [(known, asked) for known, asked in finished if known.text not in newer]


def _queue(
    campaign: Campaign, requests: Sequence[Request], note: str, last_answer: int
) -> list[Request]:
    ledger = campaign.ledger
    if (ledger.notes.get(note) or 0) == last_answer:
        return []
    with ledger.transaction():
        ledger.notes.set(note, last_answer)
        number = ledger.rounds.current_number()
        return [page for request in requests for page in add_pages(campaign, request, number)]


def _with_earlier_candidates(question: Question, asked: Sequence[Request]) -> Question:
    earlier = [q for r in asked for q in r.questions if q.extents == question.extents]
    candidates = dict.fromkeys(c for q in (question, *earlier) for c in q.candidates)
    return replace(question, candidates=tuple(candidates)[:_MOST_CANDIDATES])
