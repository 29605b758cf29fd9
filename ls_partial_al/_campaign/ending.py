"""What ends a campaign: `finish`, and the budgets and the target in campaign.toml."""

import math
from typing import Literal

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.hours import hours_spent
from ls_partial_al._ledger.history import FINISHED


def tokens_left(campaign: Campaign) -> float:
    """What is left of the budget. A sentence counts as soon as it is asked, the dev set's too."""
    budget = campaign.settings.rounds.budget_tokens
    return budget - campaign.merger.counts()["tokens_asked"] if budget else math.inf


def is_finished(campaign: Campaign) -> bool:
    """Whether `finish` has closed the queue."""
    return campaign.ledger.notes.get(FINISHED) is not None


def ending(campaign: Campaign) -> tuple[Literal["finished", "target", "budget"], str] | None:
    """Why nothing more is to be asked. A higher limit takes the campaign up again."""
    if is_finished(campaign):
        return "finished", "The campaign is finished. `finish --undo` takes it up again."
    limits = campaign.settings.rounds
    best = campaign.ledger.notes.get("best_estimate") if limits.target_score else None
    if best and best["at_least"] >= limits.target_score:
        return "target", (
            f"The target of {limits.target_score:g} is met: the completed corpus is estimated "
            f"at {best['score']:.1f}, and probably at least {best['at_least']:.1f}."
        )
    if tokens_left(campaign) <= 0:
        return "budget", f"The budget of {limits.budget_tokens:,} tokens is spent."
    if limits.budget_hours and hours_spent(campaign) >= limits.budget_hours:
        return "budget", f"The budget of {limits.budget_hours:g} hours is spent."
    return None
