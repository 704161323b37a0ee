"""Finds where a route repeats itself, by aligning it with itself a lap later."""

from collections.abc import Iterator

import numba
import numpy as np

STRIDE_LENGTHS = 0.1  # between the samples of a route
_SHORTEST_LAP, _LONGEST_LAP = 20, 400  # in samples
_FEWEST_LAPS = 1.4
_WARP_COST = 0.1
_MOST_LOSS = 6.0  # of score since its peak: past this the dog has left the route


def find_laps(route: np.ndarray, tolerance: float) -> Iterator[tuple[int, int, float]]:
    """The first and last sample, and the laps, of each stretch of (N, D) `route` that repeats."""
    pending = [(0, len(route))]
    while pending:
        offset, stop = pending.pop()
        first, last, lap = _best_repeat(route[offset:stop], tolerance, _LONGEST_LAP)
        if (last - first) / lap < _FEWEST_LAPS:
            continue
        first, last = offset + first, offset + last
        # What repeats every lap also repeats every two, and that may have matched better.
        while True:
            start, end, shorter = _best_repeat(route[first : last + 1], tolerance, int(0.7 * lap))
            if end - start < 0.6 * (last - first):
                break
            lap = shorter
        yield first, last, (last - first) / lap
        pending += [(offset, first), (last + 1, stop)]


@numba.njit(cache=True)
def _best_repeat(route: np.ndarray, tolerance: float, longest_lap: int) -> tuple[int, int, float]:
    """Smith-Waterman: the first and last sample of the best alignment, and its mean lag."""
    # For each lag, the best alignment that ends here: its score, peak score, first sample and summed lags.
    before, now = np.zeros((longest_lap + 2, 4)), np.zeros((longest_lap + 2, 4))
    best, found = 0.0, (0, 0, 1.0)
    for sample in range(len(route) - _SHORTEST_LAP):
        for lag in range(_SHORTEST_LAP, min(longest_lap, len(route) - sample - 1) + 1):
            square = 0.0
            for axis in range(route.shape[1]):
                square += (route[sample, axis] - route[sample + lag, axis]) ** 2
            score, peak, first, lags = 0.0, 0.0, float(sample), 0.0
            for other in range(lag - 1, lag + 2):
                carried = before[other, 0] - _WARP_COST * abs(other - lag)
                if carried > max(score, before[other, 1] - _MOST_LOSS):
                    score, peak, first, lags = carried, before[other, 1], before[other, 2], before[other, 3]
            score += 1 - np.sqrt(square) / tolerance
            now[lag, 0], now[lag, 1], now[lag, 2], now[lag, 3] = score, max(peak, score), first, lags + lag
            if score > best:
                best, found = score, (int(first), sample + lag, (lags + lag) / (sample - first + 1))
        before, now = now, before
    return found
