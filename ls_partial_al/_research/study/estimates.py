"""A mean with its error bar."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit


class Estimate(NamedTuple):
    """A mean, with its 95% interval."""

    mean: float
    # Half the width of the 95% interval. None where there is none to give.
    error: float | None = None

    def __format__(self, form: str) -> str:
        bar = "" if self.error is None else f" ± {self.error:{form.lstrip('+')}}"
        return f"{self.mean:{form}}{bar}"


def estimate(samples: Iterable[float]) -> Estimate:
    """The mean of the samples, with an interval by Student's t."""
    values = np.array(list(samples))
    if len(values) < 2:
        return Estimate(float(values.mean()))
    standard_error = values.std(ddof=1) / np.sqrt(len(values))
    return Estimate(float(values.mean()), float(stdtrit(len(values) - 1, 0.975) * standard_error))
