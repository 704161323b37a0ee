"""Confidence intervals for the figures that the project reports."""

import numpy as np
from numpy.typing import ArrayLike


def mean_interval(values: ArrayLike, resamples: int = 2000) -> tuple[float, float]:
    """The 95% percentile-bootstrap interval of the mean of independent `values`. Seeded."""
    sample = np.asarray(values, float)
    rng = np.random.default_rng(0)
    low, high = np.percentile([rng.choice(sample, len(sample)).mean() for _ in range(resamples)], (2.5, 97.5))
    return float(low), float(high)
