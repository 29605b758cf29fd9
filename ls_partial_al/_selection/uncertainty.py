"""Acquisition functions: how unsure the model is of a part or a sentence, from 0 to 1.

Margin, least confidence and entropy are those of Settles (2009), Active Learning Literature Survey.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ls_partial_al._config.settings import Acquisition, RoundSettings
from ls_partial_al._errors import UserError
from ls_partial_al._tasks.base import Marginals, PerPart, Prediction, Task

# From one sentence's marginals [part, value] to each part's uncertainty. Higher is asked sooner.
AcquisitionFunction = Callable[[Marginals], ArrayLike]


def measured_by(acquisition: AcquisitionFunction | None, prediction: Prediction) -> Prediction:
    """The prediction with the uncertainties that a caller's function gives, if there is one."""
    if acquisition is None:
        return prediction
    by_stage = {}
    for stage, marginals in prediction.marginals.items():
        given = np.asarray(acquisition(marginals.copy()) if len(marginals) else (), dtype=float)
        if given.shape != (len(marginals),) or not np.isfinite(given).all():
            raise UserError(
                f"the acquisition function gave {np.array2string(given, threshold=6)}, of shape "
                f"{given.shape}, for marginals of shape {marginals.shape}.",
                "Return one finite number for each part, that is, for each row.",
            )
        by_stage[stage] = given
    return replace(prediction, uncertainty=by_stage)


def margins(marginals: Marginals) -> PerPart:
    """Each part's best marginal less its second best."""
    ordered = np.sort(marginals, axis=1)
    return np.asarray(ordered[:, -1] - ordered[:, -2:-1].sum(1))


def part_uncertainty(marginals: Marginals, acquisition: Acquisition) -> PerPart:
    """Each part's uncertainty, by one of the built-in functions of its marginals."""
    if acquisition == "margin":
        return 1 - margins(marginals)
    if acquisition == "least-confidence":
        return np.asarray(1 - marginals.max(1))
    entropy = -(marginals * np.log(np.maximum(marginals, 1e-300))).sum(1)
    return np.asarray(entropy / np.log(max(2, marginals.shape[1])))


def uncertainty_of(prediction: Prediction, stage: str, acquisition: Acquisition) -> PerPart:
    """The uncertainty of a stage's parts: as measured with the prediction, or from marginals."""
    if stage in prediction.uncertainty:
        return prediction.uncertainty[stage]
    return part_uncertainty(prediction.marginals[stage], acquisition)


def sentence_uncertainty(task: Task, prediction: Prediction, settings: RoundSettings) -> float:
    """A sentence's uncertainty: its mentions' or words', weighed against its links'."""
    by_level: dict[int, list[float]] = {}
    for stage in task.stages:
        uncertainties = uncertainty_of(prediction, stage.name, settings.acquisition)
        pooled = stage.pooled(prediction.sentence, uncertainties) if len(uncertainties) else 0.0
        by_level.setdefault(stage.level, []).append(pooled)
    means = [sum(uncertainties) / len(uncertainties) for uncertainties in by_level.values()]
    return (1 - settings.link_weight) * means[0] + settings.link_weight * means[-1]
