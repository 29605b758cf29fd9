"""The adaptive ratio: ask about as large a share of the parts as the model gets wrong."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from ls_partial_al._data.sentence import Sentence
from ls_partial_al._selection.calibration import Calibration, shown_parts
from ls_partial_al._selection.uncertainty import margins
from ls_partial_al._tasks.base import Marginals, PerPart, Prediction, Stage, Task

# A part that is right by less than this was a lucky guess, and counts as wrong.
SAFE_MARGIN = 0.5
_MIN_DEV_PARTS = 100


def judged_parts(stage: Stage, prediction: Prediction, truth: Sentence | None) -> NDArray[np.intp]:
    """The parts of which an error rate is a share. With `truth`, only those that it decides."""
    parts = stage.deciding_parts(1 - margins(prediction.marginals[stage.name]))
    if truth is None:
        return parts
    return np.asarray(parts[stage.allowed(prediction.sentence, truth)[parts].sum(1) == 1])


def outcomes(
    stage: Stage, predictions: Sequence[Prediction], gold: Sequence[Sentence]
) -> tuple[PerPart, NDArray[np.bool_]]:
    """For each part whose gold value is known: its margin, and whether its top value is right."""
    all_margins: list[PerPart] = [np.empty(0)]
    all_right = [np.empty(0, dtype=bool)]
    for prediction, truth in zip(predictions, gold, strict=True):
        allowed = stage.allowed(prediction.sentence, truth)
        known = judged_parts(stage, prediction, truth)
        all_margins.append(margins(prediction.marginals[stage.name])[known])
        all_right.append((prediction.ranked(stage.name)[0][:, 0] == allowed.argmax(1))[known])
    return np.concatenate(all_margins), np.concatenate(all_right)


class ErrorEstimator:
    """Learns on the dev set how often a part with a given margin is wrong."""

    def __init__(
        self, stage: Stage, predictions: Sequence[Prediction], dev: Sequence[Sentence]
    ) -> None:
        self._stage = stage
        dev_margins, right = outcomes(stage, predictions, dev)
        safe = right & (dev_margins > SAFE_MARGIN)
        # Why the model's own confidence stands in for the regression, if it does.
        self.fallback: str | None = None
        if len(safe) < _MIN_DEV_PARTS:
            self.fallback = f"the dev set has {len(safe)} parts, fewer than {_MIN_DEV_PARTS}"
        elif safe.all() or not safe.any():
            self.fallback = f"the dev set's parts are all {'right' if safe.all() else 'wrong'}"
        else:
            self._regression = LogisticRegression(C=1.0).fit(log_feature(1 - dev_margins), safe)

    def error_rate(self, predictions: Sequence[Prediction]) -> float:
        return self._error_rate([self._judged(p, None) for p in predictions])

    def error_rate_where_known(
        self, predictions: Sequence[Prediction], gold: Sequence[Sentence]
    ) -> float:
        """Of the parts that `outcomes` judges, which leaves out the pairs of a wrong mention."""
        pairs = zip(predictions, gold, strict=True)
        return self._error_rate([self._judged(*pair) for pair in pairs])

    def _judged(self, prediction: Prediction, truth: Sentence | None) -> Marginals:
        return prediction.marginals[self._stage.name][judged_parts(self._stage, prediction, truth)]

    def _error_rate(self, by_sentence: Sequence[Marginals]) -> float:
        each = [marginals for marginals in by_sentence if len(marginals)]
        if not each:
            return 0.0
        if self.fallback:
            return float(1 - np.concatenate([marginals.max(1) for marginals in each]).mean())
        part_margins = np.concatenate([margins(marginals) for marginals in each])
        right = self._regression.predict_proba(log_feature(1 - part_margins))[:, 1]
        return float(1 - np.where(part_margins > SAFE_MARGIN, right, 0).mean())


class CalibratedErrorEstimator(ErrorEstimator):
    """The same rate from a calibration, which has also learnt from the questions answered."""

    def __init__(self, stage: Stage, calibration: Calibration) -> None:
        self._stage, self._calibration, self.fallback = stage, calibration, None

    def _error_rate(self, by_sentence: Sequence[Marginals]) -> float:
        if not (each := [marginals for marginals in by_sentence if len(marginals)]):
            return 0.0
        by_part = np.concatenate([margins(marginals) for marginals in each])
        is_shown = np.concatenate([shown_parts(self._stage, marginals) for marginals in each])
        wrong = self._calibration.wrong(by_part, is_shown)
        return float(np.where(by_part > SAFE_MARGIN, wrong, 1).mean())


class NilRateEstimator:
    """The NIL adjustment: how often a pair rests on a token that is in no mention after all."""

    def __init__(
        self, task: Task, predictions: Sequence[Prediction], dev: Sequence[Sentence]
    ) -> None:
        stages = {stage.name: stage for stage in task.stages}
        probabilities, nil = [], []
        for prediction, truth in zip(predictions, dev, strict=True):
            decoded = prediction.sentence
            supports = {
                part for s in task.stages for parts in s.supports(decoded) for part in parts
            }
            names = {name for name, _ in supports}
            gold = {name: stages[name].allowed(decoded, truth) for name in names}
            for name, part in sorted(supports):
                if gold[name][part].sum() == 1:
                    probabilities.append(prediction.marginals[name][part, 0])
                    nil.append(gold[name][part, 0])
        # Without enough to learn from, the model's own marginal stands in.
        self._regression = None
        if len(nil) >= _MIN_DEV_PARTS and any(nil) and not all(nil):
            self._regression = LogisticRegression(C=1.0).fit(
                log_feature(np.array(probabilities)), nil
            )

    def nil_rate(self, stage: Stage, predictions: Sequence[Prediction]) -> float:
        by_part = [
            [prediction.marginals[name][part, 0] for name, part in supports]
            for prediction in predictions
            for supports in stage.supports(prediction.sentence)
        ]
        if not by_part:
            return 0.0
        probabilities = np.concatenate(by_part)
        if self._regression:
            probabilities = self._regression.predict_proba(log_feature(probabilities))[:, 1]
        starts = np.cumsum([0, *map(len, by_part[:-1])])
        return float(1 - np.multiply.reduceat(1 - probabilities, starts).mean())


def log_feature(probabilities: PerPart) -> NDArray[np.float64]:
    return np.reshape(np.log(np.maximum(probabilities, 1e-10)), (-1, 1))
