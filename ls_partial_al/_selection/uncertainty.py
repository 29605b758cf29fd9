"""How unsure the model is, from 0 to 1."""

import numpy as np

from ls_partial_al._config.settings import Acquisition, RoundSettings
from ls_partial_al._tasks.base import Marginals, PerPart, Prediction, Task


def margins(marginals: Marginals) -> PerPart:
    """The best marginal less the second best."""
    ordered = np.sort(marginals, axis=1)
    return np.asarray(ordered[:, -1] - ordered[:, -2:-1].sum(1))


def part_uncertainty(marginals: Marginals, acquisition: Acquisition) -> PerPart:
    if acquisition == "margin":
        return 1 - margins(marginals)
    if acquisition == "least-confidence":
        return np.asarray(1 - marginals.max(1))
    entropy = -(marginals * np.log(np.maximum(marginals, 1e-300))).sum(1)
    return np.asarray(entropy / np.log(max(2, marginals.shape[1])))


def uncertainty_of(prediction: Prediction, stage: str, acquisition: Acquisition) -> PerPart:
    if stage in prediction.uncertainty:
        return prediction.uncertainty[stage]
    return part_uncertainty(prediction.marginals[stage], acquisition)


def sentence_uncertainty(task: Task, prediction: Prediction, settings: RoundSettings) -> float:
    """The mean over the stages on words, weighed against that over the stages built on them."""
    by_level: dict[int, list[float]] = {}
    for stage in task.stages:
        uncertainties = uncertainty_of(prediction, stage.name, settings.acquisition)
        pooled = stage.pooled(prediction.sentence, uncertainties) if len(uncertainties) else 0.0
        by_level.setdefault(stage.level, []).append(pooled)
    means = [sum(uncertainties) / len(uncertainties) for uncertainties in by_level.values()]
    return (1 - settings.link_weight) * means[0] + settings.link_weight * means[-1]
