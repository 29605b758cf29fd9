"""How often a guess with a given margin is wrong, learnt from the dev set and from answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._selection.uncertainty import margins
from ls_partial_al._tasks.base import Marginals, PerPart, Prediction, Stage

# Before there is evidence: the log odds of an error, as a line in log(1 - margin).
_PRIOR_SLOPE, _PRIOR_INTERCEPT = 0.6, 0.5
_PRIOR_MARGINS = 1 - np.logspace(-4, 0, 5)
# The prior counts for as much as this many outcomes.
_PRIOR_WEIGHT = 20


class Outcome(NamedTuple):
    """A guess that has been put to the test."""

    margin: float
    # Whether it was of a mention, a link or an arc, and not that there is none.
    is_shown: bool
    is_wrong: bool


@dataclass(frozen=True)
class Units:
    """A stage's parts in one sentence, in the runs that a person sees as one thing."""

    # Each one's first part, and its least certain.
    starts: NDArray[np.intp]
    parts: NDArray[np.intp]
    margins: PerPart
    is_shown: NDArray[np.bool_]

    @classmethod
    def of(cls, stage: Stage, prediction: Prediction) -> "Units":
        """The units of a prediction."""
        marginals, starts = prediction.marginals[stage.name], stage.units(prediction)
        by_part = margins(marginals)
        unit_of = np.searchsorted(starts, np.arange(len(by_part)), "right")
        parts = np.lexsort((by_part, unit_of))[starts]
        is_shown = np.maximum.reduceat(shown_parts(stage, marginals), starts)
        return cls(starts, parts, by_part[parts], is_shown)


def shown_parts(stage: Stage, marginals: Marginals) -> NDArray[np.bool_]:
    """For each part, whether its likeliest value belongs to a mention, a link or an arc."""
    return np.asarray((marginals.argmax(1) > 0) | (stage.item_kind == "arc"))


def outcomes_on(stage: Stage, prediction: Prediction, gold: Sentence) -> list[Outcome]:
    """How a prediction's units fare against a fully labelled sentence."""
    units, allowed = Units.of(stage, prediction), stage.allowed(prediction.sentence, gold)
    best = prediction.ranked(stage.name)[0][:, 0]
    is_wrong = ~allowed[np.arange(len(best)), best]
    if stage.item_kind == "link":
        # A pair of which nothing is known has a wrong end.
        is_wrong |= allowed.all(1) & (best > 0)
    columns = units.margins, units.is_shown, np.maximum.reduceat(is_wrong, units.starts)
    return list(map(Outcome, *(column.tolist() for column in columns)))


class Calibration:
    """A logistic regression from a guess's margin to the probability that it is wrong.

    Questions are chosen by margin, so they show the errors at each margin without much bias.
    """

    def __init__(self, outcomes: Sequence[Outcome], weights: ArrayLike = 1) -> None:
        # Here, since it takes a second to import and `status` has no need of it.
        from sklearn.linear_model import LogisticRegression

        prior = _probability(_PRIOR_SLOPE * _log_uncertainty(_PRIOR_MARGINS) + _PRIOR_INTERCEPT)
        weighted = [
            (margin, is_shown, is_wrong, share * _PRIOR_WEIGHT / len(prior) / 2)
            for margin, wrong in zip(_PRIOR_MARGINS, prior, strict=True)
            for is_shown in (False, True)
            for is_wrong, share in ((True, wrong), (False, 1 - wrong))
        ]
        rows = np.array([*weighted, *((*outcome, 1) for outcome in outcomes)], dtype=float)
        rows[len(weighted) :, 3] = weights
        features = np.column_stack([_log_uncertainty(rows[:, 0]), rows[:, 1]])
        fitted = LogisticRegression(C=1.0).fit(features, rows[:, 2], rows[:, 3])
        (self._slope, self._shown), self._intercept = fitted.coef_[0], fitted.intercept_[0]

    @classmethod
    def fitted(
        cls,
        stage: Stage,
        on_dev: Sequence[Prediction],
        dev: Sequence[Sentence],
        tested: Sequence[Outcome],
    ) -> "Calibration":
        """Learns from a model's predictions on the dev set, and from the questions answered."""
        pairs = zip(on_dev, dev, strict=True)
        return cls([*tested, *(each for pair in pairs for each in outcomes_on(stage, *pair))])

    def wrong(self, by_unit: PerPart, is_shown: NDArray[np.bool_]) -> PerPart:
        """The probability that each of the guesses with these margins is wrong."""
        odds = self._slope * _log_uncertainty(by_unit) + self._shown * is_shown + self._intercept
        # A margin of 1 is that of an answered part.
        return np.where(by_unit < 1, _probability(odds), 0.0)


def expected_errors(
    calibrations: Sequence[tuple[Stage, Calibration]], prediction: Prediction
) -> float:
    """The wrong guesses to expect in a prediction, over these stages."""
    each = ((Units.of(stage, prediction), calibration) for stage, calibration in calibrations)
    return sum(float(fit.wrong(units.margins, units.is_shown).sum()) for units, fit in each)


def _probability(log_odds: PerPart) -> PerPart:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def _log_uncertainty(by_unit: PerPart) -> PerPart:
    return np.asarray(np.log(np.maximum(1 - by_unit, 1e-10)))
