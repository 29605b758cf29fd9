"""How far a campaign has come, and the hours that it still needs."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.ending import ending, tokens_left
from ls_partial_al._campaign.hours import HOURS_AT
from ls_partial_al._data.sentence import count_tokens

_LEAST_POINTS = 3
# The interval runs from the forecast divided by this, to it multiplied by this.
_SPREAD = 2.0
# The same, where only the pace is in doubt.
_PACE_SPREAD = 1.25


class Forecast(NamedTuple):
    """Hours still needed, with their interval."""

    hours: float
    low: float
    high: float


def hours_to_target(curve: Sequence[tuple[float, float]], target: float) -> Forecast | None:
    """Extends a curve of hours and scores to the target. None if it is too short, or not rising.

    Errors are taken to fall as a power of the hours, on a line through the last point.
    """
    points = {hours: 100 - score for hours, score in curve if hours > 0 and score < 100}
    if len(points) < _LEAST_POINTS or target >= 100:
        return None
    hours, errors = np.array(sorted(points.items())).T
    # The first hours are mostly the dev set's, which teach nothing: they count as one more round.
    hours -= max(0, 2 * hours[0] - hours[1])
    if (fall := math.log((100 - target) / errors[-1])) >= 0:
        return Forecast(0.0, 0.0, 0.0)
    if (slope := np.polyfit(np.log(hours), np.log(errors), 1)[0]) >= 0:
        return None
    return _around(float(hours[-1]) * math.expm1(min(fall / slope, 50)), _SPREAD)


def progress(campaign: Campaign, hours: Mapping[str, Any]) -> dict[str, Any]:
    """The `progress` of `status`. `hours` is its field of that name."""
    limits, spent = campaign.settings.rounds, hours["spent"] or 0.0
    counts, tokens = campaign.merger.counts(), campaign.ledger.texts.sizes().tokens
    read = counts["train_tokens"] + counts["dev_tokens"]
    paid = read - counts["tokens_imported"]
    until, left = _tokens_to_read(campaign)
    share: float | None = paid / (paid + left) if paid + left else float(bool(tokens))
    # Of the things that would end the campaign, the soonest counts.
    ends = [(until, _around(spent * left / paid, _PACE_SPREAD))] if spent and paid else []
    if limits.budget_hours:
        ends.append(("budget", _around(max(0.0, limits.budget_hours - spent), 1)))
    if found := limits.target_score and hours_to_target(_curve(campaign), limits.target_score):
        ends.append(("target", found))
    forecast = None
    if ended := ending(campaign):
        until, forecast, share = ended[0], Forecast(0.0, 0.0, 0.0), 1.0
    elif (
        limits.target_score and left and not (found or limits.budget_tokens or limits.budget_hours)
    ):
        until, share = "target", None
    elif ends:
        until, forecast = min(ends, key=lambda end: end[1].hours)
        share = spent / (spent + forecast.hours) if spent + forecast.hours else share
    return {
        "until": until,
        "target_score": limits.target_score or None,
        "share_done": share,
        "share_read": min(1.0, read / tokens) if tokens else 0.0,
        "hours_left": forecast.hours if forecast else None,
        "hours_left_interval": [forecast.low, forecast.high] if forecast else None,
    }


def _tokens_to_read(campaign: Campaign) -> tuple[str, float]:
    """Whether the pool or the budget runs out first, and the tokens until then, open ones too."""
    counts, sizes = campaign.merger.counts(), campaign.ledger.texts.sizes()
    pool = sizes.tokens - counts["whole_tokens"] - counts["tokens_asked"] if sizes.untaken else 0
    budget, waiting = (
        tokens_left(campaign),
        count_tokens(r.sentence for r in campaign.open_requests()),
    )
    return "budget" if budget < pool else "pool", max(0, min(pool, budget)) + waiting


def _around(hours: float, spread: float) -> Forecast:
    return Forecast(hours, hours / spread, hours * spread)


def _curve(campaign: Campaign) -> list[tuple[float, float]]:
    """For each round, the hours spent and the score that has to reach the target."""
    notes, by_round = campaign.ledger.notes, {}
    for model in campaign.ledger.models.all():
        found = notes.get(f"estimate/{model.version}")
        if found and (spent := notes.get(f"{HOURS_AT}/{model.teacher or model.version}")):
            by_round[model.round] = spent, found["at_least"]
    return list(by_round.values())
