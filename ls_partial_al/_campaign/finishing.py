"""Closes a campaign's queue for good, or opens it again. `final_model` trains its last model."""

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.recalls import put_back, recall
from ls_partial_al._campaign.retrain_policy import training_fingerprint
from ls_partial_al._data.request import AUDIT_ROUND
from ls_partial_al._ledger.history import FINISHED


def open_questions(campaign: Campaign) -> list[str]:
    """The keys of the open requests, but for an audit's."""
    return [request.key for request in campaign.open_requests() if request.round != AUDIT_ROUND]


def close_queue(campaign: Campaign) -> None:
    """Recalls the open requests, and has no more asked."""
    ledger = campaign.ledger
    with ledger.transaction():
        noted, keys = ledger.notes.get(FINISHED) or {"recalled": []}, open_questions(campaign)
        recall(ledger, keys)
        ledger.notes.set(FINISHED, noted | {"recalled": [*noted["recalled"], *keys]})


def reopen_queue(campaign: Campaign) -> None:
    """Undoes `close_queue`. The final model goes out of use, since it has seen the dev set."""
    ledger = campaign.ledger
    with ledger.transaction():
        put_back(ledger, ledger.notes.get(FINISHED)["recalled"])
        ledger.notes.set(FINISHED, None)


def final_fingerprint(campaign: Campaign) -> str:
    """Identifies a final model's training, which is on the dev set too."""
    counts = campaign.merger.counts()
    return training_fingerprint(campaign, counts["train_checksum"] + counts["dev_checksum"])


def final_is_stale(campaign: Campaign) -> bool:
    """Whether there is no final model, or it has learnt other answers than today's."""
    final = campaign.ledger.models.final()
    is_there = final and campaign.has_model(final.version)
    return not (final and is_there and final.fingerprint == final_fingerprint(campaign))


def outdated_final_notice(campaign: Campaign) -> str | None:
    """Says that the answers have changed since the final model was trained, if they have."""
    if campaign.ledger.models.final() and final_is_stale(campaign):
        return "The final model has not learnt today's answers. `finish` trains it again."
    return None


def restamp_final(campaign: Campaign) -> None:
    """Notes that the final model is up to date, though the answers' labels have other names."""
    if final := campaign.ledger.models.final():
        campaign.ledger.models.restamp(final, final_fingerprint(campaign))
