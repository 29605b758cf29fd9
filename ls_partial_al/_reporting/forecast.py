"""How far a campaign has come, and the hours that it still needs."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.ending import ending, tokens_left
from ls_partial_al._campaign.hours import HOURS_AT

_LEAST_POINTS = 3
# The interval runs from the forecast divided by this, to it multiplied by this.
_SPREAD = math.sqrt(2)


class Forecast(NamedTuple):
    """Hours still needed, with their interval."""

    hours: float
    low: float
    high: float


def hours_to_target(curve: Sequence[tuple[float, float]], target: float) -> Forecast | None:
    """Extends a curve of hours and scores to the target. None if it is too short, or not rising.

    Errors fall as a power of the hours while the model learns, and exponentially while people mend
    them. The forecast is the geometric mean of the two fits, each drawn through the last point.
    """
    points = [(hours, 100 - score) for hours, score in curve if hours > 0 and score < 100]
    if len(dict(points)) < _LEAST_POINTS or target >= 100:
        return None
    hours, errors = np.array(points).T
    if (fall := math.log((100 - target) / errors[-1])) >= 0:
        return Forecast(0.0, 0.0, 0.0)
    by_hours, by_log = (np.polyfit(x, np.log(errors), 1)[0] for x in (hours, np.log(hours)))
    if max(by_hours, by_log) >= 0:
        return None
    both = fall / by_hours, hours[-1] * math.expm1(min(fall / by_log, 50))
    middle = math.sqrt(math.prod(both))
    return Forecast(middle, middle / _SPREAD, middle * _SPREAD)


def progress(campaign: Campaign, hours: Mapping[str, Any]) -> dict[str, Any]:
    """The `progress` of `status`. `hours` is its field of that name."""
    ledger, limits, spent = campaign.ledger, campaign.settings.rounds, hours["spent"] or 0.0
    counts, tokens = campaign.merger.counts(), ledger.texts.sizes().tokens
    read = counts["train_tokens"] + counts["dev_tokens"]
    paid = read - counts["tokens_imported"]
    waiting = sum(len(request.sentence.tokens) for request in campaign.open_requests())
    to_ask = {"pool": max(0, tokens - counts["whole_tokens"] - counts["tokens_asked"])}
    if limits.budget_tokens:
        to_ask["budget"] = int(max(0, tokens_left(campaign)))
    until = min(to_ask, key=to_ask.__getitem__)
    left = to_ask[until] + waiting
    share, ends = paid / (paid + left) if paid + left else float(bool(tokens)), {}
    if spent and paid:
        ends[until] = _around(spent * left / paid)
    if limits.budget_hours:
        ends["hours budget"] = Forecast(*[max(0.0, limits.budget_hours - spent)] * 3)
    if limits.target_score:
        found = hours_to_target(_curve(campaign), limits.target_score)
        ends |= {"target": found} if found else {}
        until, ends = (
            ("target", {})
            if not found and not limits.budget_tokens and not limits.budget_hours
            else (until, ends)
        )
    forecast = None
    if ended := ending(campaign):
        until, forecast, share = ended[0], Forecast(0.0, 0.0, 0.0), 1.0
    elif ends:
        until, forecast = min(ends.items(), key=lambda end: end[1].hours)
        share = spent / (spent + forecast.hours) if spent + forecast.hours else share
    return {
        "until": until.removeprefix("hours "),
        "target_score": limits.target_score or None,
        "share_done": None if until == "target" and not forecast else share,
        "share_read": min(1.0, read / tokens) if tokens else 0.0,
        "hours_left": forecast and forecast.hours,
        "hours_left_interval": forecast and [forecast.low, forecast.high],
    }


def _around(hours: float) -> Forecast:
    return Forecast(hours, hours / _SPREAD, hours * _SPREAD)


def _curve(campaign: Campaign) -> list[tuple[float, float]]:
    """For each round, the hours spent and the score that has to reach the target."""
    notes, by_round = campaign.ledger.notes, {}
    for model in campaign.ledger.models.all():
        found = notes.get(f"estimate/{model.version}")
        if found and (spent := notes.get(f"{HOURS_AT}/{model.teacher or model.version}")):
            by_round[model.round] = spent, found["at_least"]
    return list(by_round.values())
