"""Means over strides and differences between legs, with Student's 95% intervals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, values: ArrayLike, independent: int | None = None) -> "Estimate":
        """From two or more values. Where legs repeat each other, `independent` counts one leg's strides."""
        sample = np.asarray(values, float)
        mean, margin = float(sample.mean()), float(mean_margin(sample, independent))
        return cls(mean, mean - margin, mean + margin)

    @classmethod
    def of_difference(cls, first: ArrayLike, second: ArrayLike, view_margin: float = 0) -> "Estimate":
        """The first mean less the second. `view_margin` is for errors that more strides do not lessen."""
        a, b = np.asarray(first, float), np.asarray(second, float)
        freedom = len(a) + len(b) - 2
        variance = (len(a) * a.var() + len(b) * b.var()) / freedom * (1 / len(a) + 1 / len(b))
        margin = float(np.hypot(stdtrit(freedom, 0.975) * np.sqrt(variance), view_margin))
        difference = float(a.mean() - b.mean())
        return cls(difference, difference - margin, difference + margin)


def mean_margin(sample: np.ndarray, independent: int | None = None) -> np.ndarray:
    """Half the width of the interval of the mean along the first axis."""
    count = independent or len(sample)
    return stdtrit(count - 1, 0.975) * sample.std(axis=0, ddof=1) / np.sqrt(count)
