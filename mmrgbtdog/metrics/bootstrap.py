"""Confidence intervals for the figures that the project reports."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike


def interval(
    values: ArrayLike, statistic: Callable[[np.ndarray], float], resamples: int = 2000
) -> tuple[float, float]:
    """The 95% percentile-bootstrap interval of `statistic` over the independent rows of `values`. Seeded."""
    sample = np.asarray(values, float)
    rng = np.random.default_rng(0)
    low, high = np.percentile(
        [statistic(rng.choice(sample, len(sample))) for _ in range(resamples)], (2.5, 97.5)
    )
    return float(low), float(high)


def pooled_percent(counts: np.ndarray) -> float:
    """From rows of a count and what it is out of."""
    return float(100 * counts[:, 0].sum() / max(counts[:, 1].sum(), 1))


def mean_interval(values: ArrayLike, resamples: int = 2000) -> tuple[float, float]:
    """The interval of the mean."""
    return interval(values, np.mean, resamples)


def with_interval(
    values: ArrayLike, statistic: Callable[[np.ndarray], float] = np.mean, form: str = ".1f"
) -> str:
    """Such as "91.8 (87.7 to 95.1)", or "-" for no values. `form` is each number's format."""
    sample = np.asarray(values, float)
    if len(sample) == 0:
        return "-"
    low, high = interval(sample, statistic)
    return f"{statistic(sample):{form}} ({low:{form}} to {high:{form}})"
