"""Whether a measure changes from night to night: a least-squares line, with Student's interval."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

FEWEST_NIGHTS = 3
RISING, FALLING, NO_CHANGE = "rising", "falling", "no clear change"
TOO_FEW, OUT_OF_SIGHT = "too few to tell", "cannot tell"


class Trend(NamedTuple):
    """The change a day, and its 95% interval. The line passes through `middle`: a day and a value."""

    verdict: str
    nights: int
    slope: float = math.nan
    low: float = math.nan
    high: float = math.nan
    middle: tuple[float, float] = (math.nan, math.nan)

    def at(self, day: int) -> float:
        return self.middle[1] + self.slope * (day - self.middle[0])


def fit_trend(days: Sequence[int], values: Sequence[float], seen: Sequence[float], least: float) -> Trend:
    """Fit the nights that have a value.

    Args:
        values: Some activity, as a rate over the time seen.
        seen: The share of each night in which the dog was seen. A dog that takes to sleeping out of sight
            seems more active, so a change must also show in the activity over the whole night.
        least: A smaller change, from the first night to the last, is not worth telling.
    """
    known = np.isfinite(values)
    x, y, shares = (np.array(column, float)[known] for column in (days, values, seen))
    if len(x) < FEWEST_NIGHTS:
        return Trend(TOO_FEW, len(x))
    offsets = x - x.mean()
    slope, whole_slope = offsets @ np.c_[y - y.mean(), y * shares / shares.mean()] / (offsets @ offsets)
    variance = ((y - y.mean() - slope * offsets) ** 2).sum() / (len(x) - 2)
    margin = stdtrit(len(x) - 2, 0.975) * math.sqrt(variance / (offsets @ offsets))
    verdict = RISING if slope > 0 else FALLING
    if abs(slope) <= margin or abs(slope) * np.ptp(x) < least:
        verdict = NO_CHANGE
    elif whole_slope / slope < 0.5:
        verdict = OUT_OF_SIGHT
    middle = float(x.mean()), float(y.mean())
    return Trend(verdict, len(x), float(slope), float(slope - margin), float(slope + margin), middle)


def opposite(trend: Trend, whole: float) -> Trend:
    """The trend of what is left of `whole`."""
    verdict = {RISING: FALLING, FALLING: RISING}.get(trend.verdict, trend.verdict)
    middle = trend.middle[0], whole - trend.middle[1]
    return Trend(verdict, trend.nights, -trend.slope, -trend.high, -trend.low, middle)
