"""The limits in campaign.toml that end a campaign: its budgets and its target."""

import math
from typing import Literal

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.hours import hours_spent


def tokens_left(campaign: Campaign) -> float:
    """What is left of the budget. A sentence counts as soon as it is asked, the dev set's too."""
    budget = campaign.settings.rounds.budget_tokens
    return budget - campaign.merger.counts()["tokens_asked"] if budget else math.inf


def ending(campaign: Campaign) -> tuple[Literal["target", "budget"], str] | None:
    """Why nothing more is to be asked. A higher limit takes the campaign up again."""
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
