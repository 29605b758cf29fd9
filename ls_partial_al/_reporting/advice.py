"""Whether to go on or to stop, and why."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.ending import ending

# The curve is flat if this many models in a row have not beaten the earlier ones by this much.
_PATIENCE, _GAIN = 3, 0.3
# On less, one entity is worth more than that gain.
_LEAST_DEV_TOKENS = 2000


def advice(campaign: Campaign, rare_labels: Sequence[str]) -> dict[str, Any]:
    """The `advice` of `status`: an action, a key for why, and the reason in words."""

    def said(action: str, why: str, reason: str) -> dict[str, Any]:
        return {"action": action, "why": why, "reason": reason}

    ledger, target = campaign.ledger, campaign.settings.rounds.target_score
    if ended := ending(campaign):
        return said("stop", *ended)
    if not ledger.texts.sizes().untaken and ledger.texts.sizes().texts:
        more = f"add text: ls-partial-al import {campaign.folder} FILE"
        if not campaign.merger.counts()["tokens_asked"] and not ledger.rounds.latest():
            return said(
                "go on", "no text", f"All the text came labelled. To be asked anything, {more}"
            )
        return said(
            "stop", "pool", f"The pool is empty: every sentence has been asked. To go on, {more}"
        )
    # On a small dev set the estimate is the steadier, as it also rests on the answered questions.
    gain, score = _estimated_gain(campaign), "corpus's estimated score"
    if gain is None or campaign.merger.counts()["dev_tokens"] >= _LEAST_DEV_TOKENS:
        gain, score = _recent_gain(campaign), "dev score"
    if gain is None:
        reason = "It is too early to tell: that takes more rounds, and more of the dev set."
        return said("go on", "early", reason)
    if gain > _GAIN:
        reason = f"The last {_PATIENCE} rounds added {gain:.1f} to the {score}."
        return said("go on", "rising", reason)
    if rare_labels:
        reason = f"The {score} has stalled, with too few examples of {', '.join(rare_labels)}."
        return said("go on", "rare labels", reason)
    reason = f"The curve is flat: {_PATIENCE} rounds have not added {_GAIN} to the {score}."
    return said("stop", "flat", reason + f" The target of {target:g} is not met." * bool(target))


def latest_estimate(campaign: Campaign) -> dict[str, float] | None:
    """The newest estimate of the completed corpus's score."""
    notes, models = campaign.ledger.notes, reversed(campaign.ledger.models.all())
    return next(filter(None, (notes.get(f"estimate/{model.version}") for model in models)), None)


def _estimated_gain(campaign: Campaign) -> float | None:
    """The last rounds' gain in the estimate of the completed corpus's score."""
    notes, models = campaign.ledger.notes, campaign.ledger.models.all()
    by_round = {
        m.round: found["score"] for m in models if (found := notes.get(f"estimate/{m.version}"))
    }
    if len(curve := list[float](by_round.values())) <= _PATIENCE:
        return None
    return max(curve[-_PATIENCE:]) - max(curve[:-_PATIENCE])


def _recent_gain(campaign: Campaign) -> float | None:
    """The last rounds' gain, chained from model to model since the dev set grows."""
    by_round = {m.round: m for m in campaign.ledger.models.all() if m.teacher is None}
    gains = [
        # The next model is measured against the same rival as one that was held back.
        0
        if campaign.ledger.models.why_held_back(model)
        else model.dev_score - model.baseline_dev_score
        for model in by_round.values()
        if model.dev_score is not None and model.baseline_dev_score is not None
    ]
    least = min(_LEAST_DEV_TOKENS, campaign.settings.rounds.dev_tokens)
    if len(gains) < _PATIENCE or list(by_round.values())[-_PATIENCE].dev_tokens < least:
        return None
    curve = list(accumulate(gains, initial=0.0))
    return max(curve[-_PATIENCE:]) - max(curve[:-_PATIENCE])
