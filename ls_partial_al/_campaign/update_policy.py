"""Decides whether a model is updated within a round, and when."""

from collections.abc import Iterator
from contextlib import contextmanager

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.followed_documents import asks_no_questions
from ls_partial_al._campaign.queue import anything_to_ask
from ls_partial_al._campaign.retrain_policy import sentences_to_go

# The note of how far the answers had come when questions were last chosen.
_CHOSEN_AT = "chosen_at-1"


def updates_are_on(campaign: Campaign) -> bool:
    """Whether the settings ask for updates, and there are questions for a model to choose."""
    settings = campaign.settings.rounds
    is_chosen = settings.strategy not in ("rand", "espa") and not asks_no_questions(campaign.folder)
    return bool(settings.update_tokens) and is_chosen


@contextmanager
def noting_choice(campaign: Campaign) -> Iterator[None]:
    """Around a choice of questions. Answers that come meanwhile count towards the next one."""
    before = _progress(campaign)
    yield
    campaign.ledger.notes.set(_CHOSEN_AT, before)


def last_choice(campaign: Campaign) -> dict[str, int]:
    """The model, the answered tokens and the closed requests when questions were last chosen."""
    return campaign.ledger.notes.get(_CHOSEN_AT) or {}


def refill_is_due(campaign: Campaign) -> bool:
    """Whether the round goes on, and its last choice of questions is mostly answered."""
    ledger, settings = campaign.ledger, campaign.settings.rounds
    latest = ledger.rounds.latest()
    if not (latest and latest.model and sentences_to_go(campaign) and anything_to_ask(campaign)):
        return False
    now, then = _progress(campaign), last_choice(campaign)
    if not then or then["model"] != now["model"]:
        return True
    if now["tokens"] - then["tokens"] >= settings.closing_share * settings.update_tokens:
        return True
    # As after skips, which teach nothing.
    return now != then and not ledger.requests.count("open")


def _progress(campaign: Campaign) -> dict[str, int]:
    ledger = campaign.ledger
    in_use = ledger.models.in_use()
    return {
        "model": in_use.version if in_use else 0,
        "tokens": campaign.merger.counts()["train_tokens"],
        "closed": ledger.requests.count_closed(ledger.rounds.current_number()),
    }
