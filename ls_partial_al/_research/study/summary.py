"""Sums up the results of `study espa` over their seeds: scores, gains, and a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

from ls_partial_al._research.study.estimates import Estimate, estimate
from ls_partial_al._research.study.results import Result

BASELINE = "complete"


@dataclass(frozen=True)
class Point:
    """One arm's results at one budget, over the seeds."""

    budget: int
    score: Estimate
    # Over the baseline, seed by seed: the arms of a seed share their data.
    gain: Estimate
    # In percent of the pool.
    implied: float


def curves(results: Sequence[Result]) -> dict[str, list[Point]]:
    """Each arm's points, in order of budget."""
    baseline = {(each.seed, each.budget): each.score for each in results if each.arm == BASELINE}

    def point(arm: str, budget: int) -> Point:
        own = [each for each in results if (each.arm, each.budget) == (arm, budget)]
        return Point(
            budget,
            estimate(each.score for each in own),
            estimate(each.score - baseline[each.seed, budget] for each in own),
            mean(100 * each.implied / each.pool_parts for each in own),
        )

    budgets = sorted({each.budget for each in results})
    arms = dict.fromkeys(each.arm for each in results)
    return {arm: [point(arm, budget) for budget in budgets] for arm in arms}


def mean_gain(results: Sequence[Result], arm: str) -> Estimate:
    """An arm's gain over the baseline, averaged over the budgets, with its error over the seeds."""

    def mean_score(arm: str, seed: int) -> float:
        return mean(each.score for each in results if (each.arm, each.seed) == (arm, seed))

    seeds = sorted({each.seed for each in results})
    return estimate(mean_score(arm, seed) - mean_score(BASELINE, seed) for seed in seeds)


def table(results: Sequence[Result]) -> str:
    """The results as a table to print."""
    lines = [f"{'budget':>6}  {'arm':<10}{'score':>14}{'gain':>15}{'implied':>9}"]
    by_arm = curves(results)
    for points in zip(*by_arm.values(), strict=True):
        for arm, point in zip(by_arm, points, strict=True):
            score, gain = f"{point.score:.2f}", f"{point.gain:+.2f}" * (arm != BASELINE)
            lines.append(
                f"{point.budget:>5}%  {arm:<10}{score:>14}{gain:>15}{point.implied:>8.1f}%"
            )
    # With no answers, or with all, the arms cannot differ.
    if between := [each for each in results if 0 < each.budget < 100]:
        gains = (f"{arm} {mean_gain(between, arm):+.2f}" for arm in by_arm if arm != BASELINE)
        lines.append(f"Mean gain over the budgets between 0 and 100%: {', '.join(gains)}.")
    inferred, broken = sum(r.inferred for r in results), sum(r.broken for r in results)
    lines.append(f"{broken:,} of {inferred:,} inferred structures break their constraints.")
    return "\n".join(lines)
