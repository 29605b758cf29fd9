"""`/status`: where the campaign stands, as one page that needs no script and no other file."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from flask import render_template

from ls_partial_al._campaign.campaign import Campaign
from ls_partial_al._campaign.withdrawals import withdrawn_notice
from ls_partial_al._config.settings import LINK
from ls_partial_al._reporting import status_wording, wording
from ls_partial_al._reporting.findings import status_with_audit

# The plot's area within a chart's 460 by 220.
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 448, 12, 182


def status_page(folder: Path, campaigns: Sequence[str]) -> str:
    """Renders the page. `campaigns` are the names of those that it links to."""
    with Campaign(folder) as campaign:
        facts, models = status_with_audit(campaign), campaign.ledger.models.all()
        schema = campaign.settings.schema
    by_round = {
        m.round: m.dev_score for m in models if m.teacher is None and m.dev_score is not None
    }
    ratios = {r["round"]: 100 * [*r["ratios"].values()][-1] for r in facts["rounds"] if r["ratios"]}
    # With links, the score is of the links alone, and goes by their bare labels.
    prefix = LINK if schema.link_labels else ""
    return render_template(
        "status.html",
        name=folder.resolve().name,
        campaigns=campaigns,
        facts=facts,
        wording=wording,
        status_wording=status_wording,
        flags=status_wording.flag_notices(facts["annotators"], folder),
        withdrawn=facts["withdrawn"] and withdrawn_notice(folder, facts["withdrawn"]),
        scores={prefix + label: scores for label, scores in facts["label_scores"].items()},
        curve=_chart(list(by_round.items())),
        ratios=_chart(list(ratios.items()), from_zero=True),
    )


def _chart(points: Sequence[tuple[int, float]], from_zero: bool = False) -> dict[str, Any] | None:
    if not points:
        return None
    xs, ys = zip(*points, strict=True)
    least = 0 if from_zero else min(ys)
    step: int = next(step for step in (1, 2, 5, 10, 20, 25) if max(ys) - least <= 4 * step)
    low: int = math.floor(least / step) * step
    high: int = max(math.ceil(max(ys) / step) * step, low + step)
    first: int = min(xs)
    last: int = max(*xs, first + 1)

    def across(x: float) -> float:
        return round(_LEFT + 8 + (x - first) / (last - first) * (_RIGHT - _LEFT - 16), 1)

    def down(y: float) -> float:
        return round(_BOTTOM - (y - low) / (high - low) * (_BOTTOM - _TOP), 1)

    return {
        "points": [(across(x), down(y), x, y) for x, y in points],
        "x_ticks": [
            (across(x), x) for x in range(first, max(xs) + 1, math.ceil((last - first) / 10))
        ],
        "y_ticks": [(down(y), y) for y in range(low, high + 1, step)],
    }
