"""Excludes an annotator's answers, and asks others what they were asked."""

from collections.abc import Iterator

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.intake import file_as_answered
from ls_partial_al._campaign.recalls import put_back, recall
from ls_partial_al._campaign.steering import reconsider_answers
from ls_partial_al._data.request import AUDIT_ROUND, KEY_LENGTH, Request
from ls_partial_al._ledger.bodies import digest

# The note with the last answer that was checked for an excluded author.
_SEEN_TO = "excluded_seen_to-1"


def exclude(campaign: Campaign, annotator: str) -> int:
    """Has their answers no longer count. Returns the number of requests that are asked again."""
    ledger = campaign.ledger
    with ledger.transaction():
        ledger.annotators.set_excluded(annotator, True)
        reconsider_answers(campaign)
        # What no request asked for goes back to the pool, and is asked if it is worth it.
        ledger.texts.release_unanswered()
        return _ask_again(campaign, annotator, after=0)


def include(campaign: Campaign, annotator: str) -> None:
    """Has their answers count again, and recalls what is still open of the asking again."""
    ledger = campaign.ledger
    with ledger.transaction():
        ledger.annotators.set_excluded(annotator, False)
        reconsider_answers(campaign)
        recall(ledger, [_key_again(request) for request in _asked_of(campaign, annotator, 0)])
        for row, key in ledger.annotators.answered_by(annotator):
            if key is None:
                file_as_answered(campaign, ledger.answers.sentence_of(row))


def ask_again_after_excluded(campaign: Campaign) -> None:
    """Asks again whatever someone who is excluded has gone on to answer or skip."""
    ledger = campaign.ledger
    seen, last = ledger.notes.get(_SEEN_TO) or 0, ledger.answers.last_id()
    if seen == last or not (excluded := ledger.annotators.excluded()):
        return
    with ledger.transaction():
        for annotator in excluded:
            _ask_again(campaign, annotator, seen)
        ledger.notes.set(_SEEN_TO, last)


def _ask_again(campaign: Campaign, annotator: str, after: int) -> int:
    ledger, asked = campaign.ledger, 0
    excluded = set(ledger.annotators.excluded())
    for request in _asked_of(campaign, annotator, after):
        if ledger.annotators.of_request(request.key) - excluded:
            continue
        state = ledger.requests.state_of(key := _key_again(request))
        if state is None:
            is_audit = request.round == AUDIT_ROUND
            ledger.requests.add(
                request, AUDIT_ROUND if is_audit else ledger.rounds.current_number(), key
            )
        elif state == "withdrawn" and not after:
            put_back(ledger, [key])
        asked += ledger.requests.state_of(key) == "open"
    return asked


def _asked_of(campaign: Campaign, annotator: str, after: int) -> Iterator[Request]:
    """The requests that they answered or skipped, but for those that their own answers raised."""
    ledger = campaign.ledger
    for key in dict.fromkeys(key for _, key in ledger.annotators.answered_by(annotator, after)):
        request = key and ledger.requests.get(key)
        if request and request.purpose not in ("again", "second"):
            yield request


def _key_again(request: Request) -> str:
    """The same each time. An audit finds its answers by the beginning of the key."""
    mark = digest(f"again/{request.key}").hex()[:KEY_LENGTH]
    return request.key[:KEY_LENGTH] + mark if request.round == AUDIT_ROUND else mark
