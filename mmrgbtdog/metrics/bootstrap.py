"""Confidence intervals for the figures that the project reports."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

_ENDS = (2.5, 97.5)


def resampled(values: ArrayLike, statistic: Callable[[np.ndarray], Any], resamples: int = 2000) -> np.ndarray:
    """`statistic` of each resampling of the independent rows of `values`. Seeded."""
    sample, rng = np.asarray(values, float), np.random.default_rng(0)
    return np.array([statistic(rng.choice(sample, len(sample))) for _ in range(resamples)])


def interval(
    values: ArrayLike, statistic: Callable[[np.ndarray], float], resamples: int = 2000
) -> tuple[float, float]:
    """The 95% percentile-bootstrap interval of `statistic` over the independent rows of `values`."""
    low, high = np.percentile(resampled(values, statistic, resamples), _ENDS)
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
    return _written(statistic(sample), interval(sample, statistic), form)


def each_with_interval(values: np.ndarray, statistics: Callable[[np.ndarray], np.ndarray]) -> list[str]:
    """`with_interval` for many figures of the same rows. A figure is NaN for rows that say nothing of it."""
    return [
        _written(figure, np.nanpercentile(drawn, _ENDS), ".1f") if np.isfinite(figure) else "-"
        for figure, drawn in zip(statistics(values), resampled(values, statistics).T, strict=True)
    ]


def _written(figure: float, ends: Iterable[float], form: str) -> str:
    low, high = ends
    return f"{figure:{form}} ({low:{form}} to {high:{form}})"
