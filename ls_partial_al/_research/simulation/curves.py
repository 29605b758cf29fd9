"""Groups rows into learning curves, one for each variant and strategy."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean, stdev
from typing import NamedTuple, get_args

from ls_partial_al._research.simulation.plan import CEILING, Experiment, Row, StrategyName

_NAMES = {"rand": "Rand", "correct": "correct", "live": "live", CEILING: "trained on everything"}


class Point(NamedTuple):
    """One round of a curve, with a row for each seed."""

    round: int
    rows: list[Row]

    def values(self, field: str) -> list[float]:
        """The field's value in each row that has one."""
        return [row[field] for row in self.rows if row.get(field) is not None]

    def mean(self, field: str) -> float | None:
        """The field's mean over the seeds. None if no row has it."""
        return mean(values) if (values := self.values(field)) else None

    def spread(self, field: str) -> float:
        """The standard deviation over the seeds."""
        return stdev(values) if len(values := self.values(field)) > 1 else 0.0


@dataclass(frozen=True)
class Curve:
    """The rounds of one variant and strategy."""

    variant: str
    strategy: str
    label: str
    points: list[Point]

    def having(self, field: str) -> list[Point]:
        """The points that have a value for the field."""
        return [point for point in self.points if point.values(field)]

    def first_to_reach(self, score: float) -> Point | None:
        """The first point whose mean test score is at least this."""
        scored = self.having("test_score")
        return next((p for p in scored if mean(p.values("test_score")) >= score), None)


def curves_of(rows: Sequence[Row], experiment: Experiment) -> list[Curve]:
    """The curves of the rows, in a fixed order, whichever was named or finished first."""
    grouped: dict[tuple[str, str], dict[int, list[Row]]] = {
        (variant.name, strategy): {}
        for variant in experiment.variants
        for strategy in get_args(StrategyName)
    }
    for row in sorted(rows, key=lambda row: (row["round"], row["seed"])):
        by_round = grouped.setdefault((row["variant"], row["strategy"]), {})
        hours = {"hours": row["annotator_seconds"] / 3600} if "annotator_seconds" in row else {}
        by_round.setdefault(row["round"], []).append(row | hours)
    return [
        Curve(variant, strategy, _label(variant, strategy), [*map(Point._make, by_round.items())])
        for (variant, strategy), by_round in grouped.items()
        if by_round
    ]


def ceiling_of(curve: Curve, curves: Sequence[Curve]) -> float | None:
    """The score of training on the whole pool: the curve's own variant's, or else the first."""
    ceilings = [other for other in curves if other.strategy == CEILING]
    ceilings.sort(key=lambda other: other.variant != curve.variant)
    return ceilings[0].points[0].mean("test_score") if ceilings else None


def _label(variant: str, strategy: str) -> str:
    selection, plus, self_trains = strategy.partition("+")
    name = _NAMES.get(selection, selection.upper()) + plus + self_trains.upper()
    return f"{variant}: {name}" if variant else name
