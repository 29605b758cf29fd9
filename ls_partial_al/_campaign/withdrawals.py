"""Answers whose annotations are gone: listing them, withdrawing them, and bringing them back.

An answer that outlives its annotation is copied to an origin of its own, `kept/ORIGIN#ROW`. No
sync withdraws that, and Label Studio is free to give the old ids to something else.
"""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Literal

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.dev_reserve import adopt
from ls_partial_al._campaign.intake import file_as_answered
from ls_partial_al._campaign.origins import KEPT, SOURCE, annotation_of, copy_origin, original_row
from ls_partial_al._errors import log
from ls_partial_al._ledger import Ledger
from ls_partial_al._ledger.answers import Row

# Notes: the rows that wait for the user's word, and when it last came. The 1 is their format.
_UNCONFIRMED, DECIDED_AT = "unconfirmed-1", "withdrawals_decided-1"
# Only `withdrawn` does not count.
State = Literal["unconfirmed", "withdrawn", "kept"]


@dataclass(frozen=True)
class Withdrawal:
    """An answer whose annotation is gone."""

    answer: Row
    state: State
    # When its annotation was found gone, in seconds since 1970.
    noticed_at: float


def withdrawals(ledger: Ledger) -> list[Withdrawal]:
    """Every answer that has lost its annotation, the oldest first. An edited one has not."""
    rows, unconfirmed = ledger.answers.revised(KEPT), set(ledger.notes.get(_UNCONFIRMED) or ())
    copies = {original_row(row.origin): row for row in rows if row.origin.startswith(KEPT)}
    found = []
    for origin, members in groupby(rows, lambda row: row.origin):
        history = [] if origin.startswith(KEPT) else list(members)
        for n, row in enumerate(history[:-1]):
            later, copy = history[n + 1 :], copies.get(row.id)
            is_lost = copy.why != "replaced" if copy else _was_lost(ledger, row, later)
            state: State = "withdrawn"
            if copy and copy.kind == "answer":
                state = "unconfirmed" if row.id in unconfirmed else "kept"
            if is_lost:
                found.append(Withdrawal(row, state, later[0].given_at))
    return sorted(found, key=lambda withdrawal: withdrawal.answer.id)


def _was_lost(ledger: Ledger, row: Row, later: Sequence[Row]) -> bool:
    """Whether the row is an answer that was deleted, reverted, or overwritten by another's id."""
    successor = later[0]
    if row.kind != "answer" or successor.why == "replaced":
        return False
    if any(r.kind == "answer" and r.text == row.text and r.given_at >= row.given_at for r in later):
        return False
    if not row.origin.startswith(SOURCE) or successor.why:
        return True
    # A document's sentences also come and go when an edit splits it anew.
    if successor.kind == "answer":
        return successor.text == row.text
    return ledger.answers.last_under(annotation_of(row.origin) + "/") < successor.id


def hold(campaign: Campaign, answers: Sequence[Row]) -> None:
    """Lets answers count without their annotations, until the user confirms or keeps them."""
    notes = campaign.ledger.notes
    with campaign.ledger.transaction():
        for answer in answers:
            _keep_copy(campaign, answer)
        rows = {*(notes.get(_UNCONFIRMED) or ()), *(answer.id for answer in answers)}
        notes.set(_UNCONFIRMED, sorted(rows) or None)


def confirm(campaign: Campaign, chosen: Sequence[Withdrawal]) -> None:
    """Withdraws answers that were unconfirmed or kept."""
    ledger = campaign.ledger
    with ledger.transaction():
        with_task = ledger.deliveries.with_task()
        for answer in (each.answer for each in chosen):
            campaign.retract(copy_origin(answer.origin, answer.id))
            if answer.request_key and answer.request_key not in with_task:
                ledger.requests.withdraw(answer.request_key)
        if any(each.answer.origin.startswith(SOURCE) for each in chosen):
            ledger.texts.release_unanswered()
        _note_decision(campaign, chosen)


def keep(campaign: Campaign, chosen: Sequence[Withdrawal]) -> None:
    """Makes unconfirmed or withdrawn answers count for good."""
    with campaign.ledger.transaction():
        for each in chosen:
            if each.state == "withdrawn":
                _keep_copy(campaign, each.answer)
        _note_decision(campaign, chosen)


def ask_again(campaign: Campaign, keys: Sequence[str]) -> None:
    """Opens withdrawn requests again, for the next sync to deliver."""
    with campaign.ledger.transaction():
        for key in keys:
            campaign.ledger.requests.reopen(key)
        campaign.ledger.deliveries.lose(keys)
        _note_decision(campaign, [])


def unconfirmed_notice(folder: Path, found: Iterable[Withdrawal]) -> tuple[str, str] | None:
    """Says that answers have vanished, and what to do about it. None if none have."""
    if not (count := sum(each.state == "unconfirmed" for each in found)):
        return None
    command = withdrawals_command(folder)
    return (
        f"{count} answer(s) have vanished from Label Studio or cannot be read there, as after a "
        "mass deletion or a restored database. They still count.",
        f"`{command} --keep` keeps them for good, and `{command} --confirm` withdraws them.",
    )


def warn_of_unconfirmed(campaign: Campaign) -> None:
    """Logs a warning if answers have vanished."""
    if notice := unconfirmed_notice(campaign.folder, withdrawals(campaign.ledger)):
        log.warning("%s\n%s", *notice)


def warn_of_withdrawals(campaign: Campaign) -> None:
    """Logs a warning if answers have vanished or are withdrawn."""
    warn_of_unconfirmed(campaign)
    if count := sum(each.state == "withdrawn" for each in withdrawals(campaign.ledger)):
        log.warning("%s", withdrawn_notice(campaign.folder, count))


def withdrawn_notice(folder: Path, count: int) -> str:
    """Says how many answers are withdrawn, and how to bring them back."""
    return (
        f"{count} answer(s) are withdrawn, since their annotations were deleted or cannot be read. "
        f"`{withdrawals_command(folder)}` lists them, and --undo brings them back."
    )


def withdrawals_command(folder: Path) -> str:
    """The command that lists this campaign's withdrawals."""
    return f"ls-partial-al withdrawals {folder}"


def _keep_copy(campaign: Campaign, answer: Row) -> None:
    ledger = campaign.ledger
    campaign.reinstate(answer, copy_origin(answer.origin, answer.id))
    # The origin may still hold this answer, or a version of it from before a restore.
    standing = ledger.answers.last_word(answer.origin)
    if standing and standing.text == answer.text and standing.given_at <= answer.given_at:
        campaign.retract(answer.origin, "replaced")
    sentence = ledger.answers.sentence_of(answer.id)
    if not answer.request_key:
        file_as_answered(campaign, sentence)
    # An export goes by the copies, and its document may have changed since.
    adopt(campaign, sentence)


def _note_decision(campaign: Campaign, chosen: Sequence[Withdrawal]) -> None:
    notes = campaign.ledger.notes
    rows = set(notes.get(_UNCONFIRMED) or ()) - {each.answer.id for each in chosen}
    notes.set(_UNCONFIRMED, sorted(rows) or None)
    notes.set(DECIDED_AT, time.time())
