"""How unsure the model is, from 0 to 1."""

import numpy as np
from numpy.typing import NDArray

from ls_partial_al._settings import Acquisition
from ls_partial_al._tasks.base import Marginals, Prediction, Task

PerPart = NDArray[np.float64]


def margins(marginals: Marginals) -> PerPart:
    """The best marginal less the second best."""
    ordered = np.sort(np.pad(marginals, ((0, 0), (1, 0))), axis=1)
    return ordered[:, -1] - ordered[:, -2]


def part_uncertainty(marginals: Marginals, acquisition: Acquisition) -> PerPart:
    if acquisition == "margin":
        return 1 - margins(marginals)
    if acquisition == "least-confidence":
        return np.asarray(1 - marginals.max(1))
    entropy = -(marginals * np.log(np.maximum(marginals, 1e-300))).sum(1)
    return np.asarray(entropy / np.log(max(2, marginals.shape[1])))


def sentence_uncertainty(task: Task, prediction: Prediction, acquisition: Acquisition) -> float:
    """The mean over each stage's parts, weighted by stage."""
    return sum(
        stage.weight * float(part_uncertainty(marginals, acquisition).mean())
        for stage in task.stages
        if len(marginals := prediction.marginals[stage.name])
    )
