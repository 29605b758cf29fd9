"""What an audit has found so far, and the second look at where auditor and corpus differ."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ls_partial_al._checking.audit import Audit, Drawn, corpus_identity, latest_audit
from ls_partial_al._checking.differences import as_opinion, differences, request_about
from ls_partial_al._checking.intervals import Stratum, counts_of, estimates
from ls_partial_al._errors import UserError
from ls_partial_al._loop.campaign import Campaign
from ls_partial_al._loop.follow_ups import add_pages
from ls_partial_al._loop.signals import Signal
from ls_partial_al._loop.status import status
from ls_partial_al._records.request import AUDIT_ROUND, Request
from ls_partial_al._records.sentence import Sentence
from ls_partial_al._tasks.base import Task

_REASON = "The auditor and the corpus differ here."


@dataclass(frozen=True)
class _Case:
    drawn: Drawn
    # The auditor's word, and that with the second look's over it.
    first: Sentence | None
    final: Sentence | None
    # The second look that it needs, if any.
    dispute: Request | None
    was_sent: bool
    is_settled: bool


def findings(campaign: Campaign, audit: Audit) -> dict[str, Any]:
    """No measures while sentences are open: whoever saw them might stop at a good moment."""
    cases, requests = _cases(campaign, audit), campaign.ledger.requests
    waiting = {r.key: r for r in requests.in_state("open") if r.round == AUDIT_ROUND}
    to_annotate = sum(request.purpose == "audit" for request in waiting.values())
    answered = [case for case in cases if case.first]
    disputed = [case for case in answered if case.dispute]
    # Half a second look would mix two measures.
    is_adjudicated = bool(answered) and all(case.is_settled for case in disputed)
    kinds = {
        kind: Stratum(
            [
                counts_of(campaign.task, truth, case.drawn.sentence)
                for case in answered
                if case.drawn.kind == kind
                and (truth := case.final if is_adjudicated else case.first)
            ],
            size,
        )
        for kind, size in audit.sizes.items()
    }
    is_complete = not to_annotate and all(stratum.sample for stratum in kinds.values())
    return {
        "number": audit.number,
        "began": audit.began,
        "model_version": audit.model,
        "is_of_current_corpus": audit.corpus_identity == corpus_identity(campaign),
        "corpus_sentences": sum(audit.sizes.values()),
        "sample": len(cases),
        "answered": len(answered),
        "to_annotate": to_annotate,
        "differing": len(disputed),
        "to_adjudicate": len(waiting) - to_annotate,
        "result_is": ("accuracy" if is_adjudicated else "agreement") if is_complete else None,
        "measures": _measures(kinds.values()) if is_complete else None,
        "by_kind": {
            kind: {
                "sentences": stratum.size,
                "answered": len(stratum.sample),
                "measures": _measures([stratum]) if is_complete else None,
            }
            for kind, stratum in kinds.items()
        },
    }


def status_with_audit(campaign: Campaign) -> dict[str, Any]:
    facts = status(campaign)
    facts["audit"] = None
    try:
        if audit := latest_audit(campaign):
            facts["audit"] = findings(campaign, audit)
    except UserError as error:
        facts["caveats"].append(" ".join(str(error).split()))
    return facts


def send_for_second_look(campaign: Campaign, audit: Audit) -> int:
    """Returns the number of sentences. Those that were sent before are not sent again."""
    ledger = campaign.ledger
    with ledger.transaction():
        unsent = {
            case.drawn.request_key: case.dispute
            for case in _cases(campaign, audit)
            if case.dispute and not case.was_sent
        }
        for key, request in unsent.items():
            pages = add_pages(campaign, request, AUDIT_ROUND)
            ledger.notes.set(f"second_look/{key}", [page.key for page in pages])
    Signal(campaign.folder, "sync").send()
    return len(unsent)


def auditors_labels(campaign: Campaign, audit: Audit) -> list[Sentence]:
    return list({c.final.text: c.final for c in _cases(campaign, audit) if c.final}.values())


def _measures(strata: Iterable[Stratum]) -> dict[str, Any]:
    return {
        name: {"value": found.value, "interval": [found.low, found.high]}
        for name, found in estimates(list(strata)).items()
    }


def _cases(campaign: Campaign, audit: Audit) -> list[_Case]:
    ledger, task, cases = campaign.ledger, campaign.task, []
    for drawn in audit.sample:
        first = _merged(task, ledger.answers.to_request(drawn.request_key))
        keys = ledger.notes.get(f"second_look/{drawn.request_key}") or []
        looks = [ledger.answers.to_request(key) for key in keys]
        final = first and _merged(task, [first, *(answer for look in looks for answer in look)])
        dispute = _dispute(task, first, drawn.sentence) if first else None
        # Where the second look was skipped, the auditor's word stands.
        is_settled = bool(keys) and all(ledger.requests.state_of(key) != "open" for key in keys)
        cases.append(_Case(drawn, first, final, dispute, bool(keys), is_settled))
    return cases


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
