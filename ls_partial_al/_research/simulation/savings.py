"""The modelled time that a strategy needs for the corpus that correcting ends with."""

from collections.abc import Mapping
from itertools import pairwise
from statistics import mean
from typing import NamedTuple

from ls_partial_al._research.simulation.curves import Curve, Point

# By action: how many times its usual seconds it takes.
Factors = Mapping[str, float]
Seconds = Mapping[str, float]


class Needed(NamedTuple):
    """The seconds at which a curve reaches a score."""

    seconds: float
    # False if it ends below the score, and so needs more than this.
    is_reached: bool


def seconds_of(point: Point, usual: Seconds, factors: Factors) -> float:
    """The mean seconds of the point's recorded actions, priced again."""
    return mean(
        sum(count * usual[name] * factors.get(name, 1) for name, count in row["actions"].items())
        for row in point.rows
    )


def needed(curve: Curve, score: float, usual: Seconds, factors: Factors) -> Needed:
    """When the curve's mean corpus score first reaches that, interpolated between its rounds."""
    points = [
        (seconds_of(point, usual, factors), mean(point.values("corpus_score")))
        for point in curve.having("corpus_score")
    ]
    if points[0][1] >= score:
        return Needed(points[0][0], True)
    for (start, below), (end, above) in pairwise(points):
        if above >= score:
            return Needed(start + (end - start) * (score - below) / (above - below), True)
    return Needed(points[-1][0], False)


def worst_share(curve: Curve, baseline: Curve, usual: Seconds) -> tuple[float, str]:
    """The curve's greatest share of the baseline's seconds, with one price halved or doubled."""
    last = baseline.having("corpus_score")[-1]
    score = mean(last.values("corpus_score"))
    return max(
        (needed(curve, score, usual, changed).seconds / seconds_of(last, usual, changed), what)
        for name in usual
        for factor, word in ((0.5, "halved"), (2, "doubled"))
        for changed, what in [({name: factor}, f"{name} {word}")]
    )
