"""What an audit has found so far, and the second look at where auditor and corpus differ."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.export import corpus_identity
from ls_partial_al._campaign.follow_ups import add_pages
from ls_partial_al._campaign.signals import Signal
from ls_partial_al._data.request import AUDIT_ROUND, Question, Request
from ls_partial_al._data.sentence import Sentence
from ls_partial_al._errors import UserError
from ls_partial_al._reporting.annotators import annotators
from ls_partial_al._reporting.audit import Audit, Drawn, latest_audit
from ls_partial_al._reporting.differences import as_opinion, differences, request_about
from ls_partial_al._reporting.intervals import Stratum, collapsed, counts_of, estimates
from ls_partial_al._reporting.status import status
from ls_partial_al._tasks.base import Task, says_anything

_REASON = "The auditor and the corpus differ here."
# So that `status` takes no longer as the answers grow. `annotators` judges them all.
_LATEST_JUDGED = 300


@dataclass(frozen=True)
class _Case:
    drawn: Drawn
    # The auditor's word, and that with the second look's over it.
    first: Sentence | None
    final: Sentence | None
    # The second look that it needs, if any.
    dispute: Request | None
    # Its questions that no second look has answered, and those of them that are not in the queue.
    unsettled: tuple[Question, ...]
    to_send: tuple[Question, ...]
    was_sent: bool


def findings(campaign: Campaign, audit: Audit) -> dict[str, Any]:
    """The audit's progress and, once no sentence is open, its measures.

    Whoever saw the measures sooner might stop at a good moment.
    """
    cases, requests = _cases(campaign, audit), campaign.ledger.requests
    waiting = {r.key: r for r in requests.in_state("open") if r.round == AUDIT_ROUND}
    to_annotate = sum(request.purpose == "audit" for request in waiting.values())
    answered = [case for case in cases if case.first]
    disputed = [case for case in answered if case.dispute]
    # Half a second look would mix two measures.
    is_adjudicated = bool(answered) and not any(case.unsettled for case in disputed)
    kinds: dict[str, list[Stratum]] = {}
    for number, band in enumerate(audit.bands):
        sample = [
            counts_of(campaign.task, truth, case.drawn.sentence)
            for case in answered
            if case.drawn.band == number and (truth := case.final if is_adjudicated else case.first)
        ]
        kinds.setdefault(band.kind, []).append(Stratum(sample, band.size, band.error_share))
    kinds = {kind: collapsed(own) for kind, own in kinds.items()}
    strata = [stratum for own in kinds.values() for stratum in own]
    is_complete = not to_annotate and all(stratum.sample for stratum in strata)
    return {
        "number": audit.number,
        "began": audit.began,
        "model_version": audit.model,
        "is_of_current_corpus": audit.corpus_identity == corpus_identity(campaign),
        "corpus_sentences": sum(band.size for band in audit.bands),
        "sample": len(cases),
        "answered": len(answered),
        "to_annotate": to_annotate,
        "differing": len(disputed),
        "to_adjudicate": len(waiting) - to_annotate,
        "skipped_second_look": sum(case.was_sent and bool(case.to_send) for case in disputed),
        "result_is": ("accuracy" if is_adjudicated else "agreement") if is_complete else None,
        "measures": _measures(strata) if is_complete else None,
        "by_kind": {
            kind: {
                "sentences": sum(stratum.size or 0 for stratum in own),
                "answered": sum(len(stratum.sample) for stratum in own),
                "measures": _measures(own) if is_complete else None,
            }
            for kind, own in kinds.items()
        },
    }


def status_with_audit(campaign: Campaign) -> dict[str, Any]:
    """The fields of `status`, with the annotators and the latest audit's findings."""
    facts = status(campaign)
    facts["annotators"], facts["audit"] = annotators(campaign, _LATEST_JUDGED), None
    try:
        if audit := latest_audit(campaign):
            facts["audit"] = findings(campaign, audit)
    except UserError as error:
        facts["caveats"].append(" ".join(str(error).split()))
    return facts


def send_for_second_look(campaign: Campaign, audit: Audit) -> int:
    """Queues what is neither settled nor in the queue. Returns the number of sentences."""
    ledger = campaign.ledger
    with ledger.transaction():
        unsent = {
            case.drawn.request_key: replace(case.dispute, questions=case.to_send)
            for case in _cases(campaign, audit)
            if case.dispute and case.to_send
        }
        for key, request in unsent.items():
            note, pages = f"second_look/{key}", add_pages(campaign, request, AUDIT_ROUND)
            ledger.notes.set(note, [*(ledger.notes.get(note) or ()), *(page.key for page in pages)])
    Signal(campaign.folder, "sync").send()
    return len(unsent)


def auditors_labels(campaign: Campaign, audit: Audit) -> list[Sentence]:
    """The sample as the auditors labelled it, after any second look."""
    return list({c.final.text: c.final for c in _cases(campaign, audit) if c.final}.values())


def _measures(strata: Iterable[Stratum]) -> dict[str, Any]:
    return {
        name: {"value": found.value, "interval": [found.low, found.high]}
        for name, found in estimates(list(strata)).items()
    }


def _cases(campaign: Campaign, audit: Audit) -> list[_Case]:
    ledger, task, cases = campaign.ledger, campaign.task, []
    for drawn in audit.sample:
        first = _merged(task, _answers(campaign, drawn.request_key))
        keys = ledger.notes.get(f"second_look/{drawn.request_key}") or []
        looks = {key: _answers(campaign, key) for key in keys}
        final = first and _merged(task, [first, *(a for look in looks.values() for a in look)])
        dispute = _dispute(task, first, drawn.sentence) if first else None
        questions = dispute.questions if dispute else ()
        unsettled = _not_asked(campaign, questions, (key for key in keys if looks[key]))
        waiting = (key for key in keys if ledger.requests.state_of(key) == "open")
        to_send = _not_asked(campaign, unsettled, waiting)
        cases.append(_Case(drawn, first, final, dispute, unsettled, to_send, bool(keys)))
    return cases


def _answers(campaign: Campaign, key: str) -> list[Sentence]:
    """The request's answers that say anything. An empty one is as good as a skip."""
    task, given = campaign.task, campaign.ledger.answers.to_request(key)
    return [said for said in given if says_anything(task, said)]


def _not_asked(
    campaign: Campaign, questions: Iterable[Question], keys: Iterable[str]
) -> tuple[Question, ...]:
    """The questions that none of these requests holds."""
    requests = filter(None, map(campaign.ledger.requests.get, keys))
    asked = {(q.stage, q.extents) for request in requests for q in request.questions}
    return tuple(q for q in questions if (q.stage, q.extents) not in asked)


def _merged(task: Task, answers: Iterable[Sentence]) -> Sentence | None:
    merged = None
    for answer in answers:
        merged = task.merge(merged, answer)[0] if merged else answer
    return merged


def _dispute(task: Task, said: Sentence, corpus: Sentence) -> Request | None:
    said, corpus = said.sharing_tokens(corpus.tokens), corpus.sharing_tokens(said.tokens)
    found = differences(task, said, as_opinion(task, corpus), unmatched_links=True)
    questions = [difference.question for difference in found]
    return request_about(task, corpus, questions, "second look", _REASON) if found else None
