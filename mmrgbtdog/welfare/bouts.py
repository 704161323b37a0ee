"""Repetitive bouts: a route that is followed again and again, and jumps in quick succession."""

from collections.abc import Iterable, Iterator

import numba
import numpy as np

from mmrgbtdog.welfare.measures import Bout
from mmrgbtdog.welfare.settings import Settings
from mmrgbtdog.welfare.smoothing import TICK_S
from mmrgbtdog.welfare.ticks import MOVING, Ticks, runs

_STRIDE = 0.1  # body lengths between the samples of a route
_FACING_LENGTHS = 0.35  # how much the heading counts, beside the place
_SHORTEST_LAP, _LONGEST_LAP = 15, 400  # in samples
_WARP_COST = 0.1
_FEWEST_LAPS = 1.4


def find_repeats(ticks: Ticks, start_s: float, settings: Settings) -> list[Bout]:
    """Everything repetitive, however few its repeats."""
    return [
        Bout(start_s + first * TICK_S, start_s + stop * TICK_S, kind, repeats)
        for first, stop, kind, repeats in (*_routes(ticks, settings), *_jumps(ticks, settings))
    ]


def clip_bouts(bouts: Iterable[Bout], start_s: float, end_s: float) -> Iterator[Bout]:
    """The parts between two times, each with its share of the repeats."""
    for bout in bouts:
        first_s, last_s = max(bout.start_s, start_s), min(bout.end_s, end_s)
        if last_s - first_s > TICK_S / 2:
            share = (last_s - first_s) / (bout.end_s - bout.start_s)
            yield Bout(first_s, last_s, bout.kind, bout.repeats * share)


def join_bouts(parts: Iterable[Bout], settings: Settings) -> list[Bout]:
    """Parts that touch made one, and of those the ones with enough repeats, to the nearest whole one."""
    joined: list[Bout] = []
    for part in sorted(parts, key=lambda part: (part.kind, part.start_s)):
        if joined and joined[-1].kind == part.kind and part.start_s - joined[-1].end_s < TICK_S / 2:
            joined[-1] = joined[-1]._replace(end_s=part.end_s, repeats=joined[-1].repeats + part.repeats)
        else:
            joined.append(part)
    return sorted(
        Bout(round(start_s, 3), round(end_s, 3), kind, round(repeats))
        for start_s, end_s, kind, repeats in joined
        if round(repeats) >= getattr(settings, f"{kind}_repeats")
    )


def _close_together(ticks: np.ndarray, settings: Settings) -> list[np.ndarray]:
    return np.split(ticks, np.flatnonzero(np.diff(ticks) * TICK_S > settings.longest_pause_s) + 1)


def _routes(ticks: Ticks, settings: Settings) -> Iterator[tuple[float, float, str, float]]:
    for rows in _close_together(np.flatnonzero(ticks.state == MOVING), settings):
        facing = _FACING_LENGTHS * np.stack(
            [np.cos(ticks.heading[rows]), np.sin(ticks.heading[rows])], axis=1
        )
        poses = np.hstack([ticks.position[rows], facing])
        along = np.cumsum(np.linalg.norm(np.diff(poses, axis=0, prepend=poses[:1]), axis=1))
        if len(rows) < 2 or along[-1] < _FEWEST_LAPS * _SHORTEST_LAP * _STRIDE:
            continue
        # Sampled by distance, laps match whatever their pace.
        marks = np.arange(0, along[-1], _STRIDE)
        route = np.transpose([np.interp(marks, along, column) for column in poses.T])
        when = np.interp(marks, along, rows)
        for first, last, laps in _laps(route, 0, settings.route_tolerance_lengths):
            yield when[first], when[last] + 1, _kind(route[first : last + 1, :2], laps, settings), laps


def _laps(route: np.ndarray, offset: int, tolerance: float) -> Iterator[tuple[int, int, float]]:
    """The first and last sample and the laps of each stretch that repeats itself."""
    first, last, lap = _best_repeat(route, tolerance, _LONGEST_LAP)
    if last > first:
        # What repeats every lap also repeats every two, and that may have matched better.
        while True:
            start, end, shorter = _best_repeat(route[first : last + 1], tolerance, int(0.7 * lap))
            if end - start < 0.7 * (last - first):
                break
            lap = shorter
        if (laps := (last - first) / lap) >= _FEWEST_LAPS:
            yield offset + first, offset + last, laps
        yield from _laps(route[:first], offset, tolerance)
        yield from _laps(route[last + 1 :], offset + last + 1, tolerance)


@numba.njit(cache=True)
def _best_repeat(route: np.ndarray, tolerance: float, longest_lap: int) -> tuple[int, int, float]:
    """Smith-Waterman alignment of a route with itself a lap later: first and last sample, and the lap."""
    # For each lag, the best alignment that ends here: its score, first sample and summed lags.
    before, now = np.zeros((longest_lap + 2, 3)), np.zeros((longest_lap + 2, 3))
    best, found = 0.0, (0, 0, 1.0)
    for sample in range(len(route) - _SHORTEST_LAP):
        for lag in range(_SHORTEST_LAP, min(longest_lap, len(route) - sample - 1) + 1):
            square = 0.0
            for axis in range(route.shape[1]):
                square += (route[sample, axis] - route[sample + lag, axis]) ** 2
            score, first, lags = 0.0, float(sample), 0.0
            for earlier in range(lag - 1, lag + 2):
                carried = before[earlier, 0] - _WARP_COST * abs(earlier - lag)
                if carried > score:
                    score, first, lags = carried, before[earlier, 1], before[earlier, 2]
            score += 1 - np.sqrt(square) / tolerance
            now[lag, 0], now[lag, 1], now[lag, 2] = score, first, lags + lag
            if score > best:
                best, found = score, (int(first), sample + lag, (lags + lag) / (sample - first + 1))
        before, now = now, before
    return found


def _kind(places: np.ndarray, laps: float, settings: Settings) -> str:
    """By the size and the shape of a lap, taken one at a time because a bout may drift."""
    spreads = [np.linalg.eigvalsh(np.cov(lap.T)) for lap in np.array_split(places, max(round(laps), 1))]
    narrow, wide = np.sqrt(8 * np.median(spreads, axis=0).clip(0))
    if wide < settings.spinning_width_lengths:
        return "spinning"
    return "circling" if narrow > settings.circling_roundness * wide else "pacing"


def _jumps(ticks: Ticks, settings: Settings) -> Iterator[tuple[float, float, str, float]]:
    jumps = np.array(
        [
            (first, stop)
            for first, stop in runs(ticks.rearing > 0.3)
            if ticks.rearing[first:stop].max() > 0.6 and (stop - first) * TICK_S <= settings.longest_jump_s
        ]
    ).reshape(-1, 2)
    pauses_s = (jumps[1:, 0] - jumps[:-1, 1]) * TICK_S
    for series in np.split(jumps, np.flatnonzero(pauses_s > settings.longest_between_jumps_s) + 1):
        if len(series):
            yield series[0, 0], series[-1, 1], "wall_bouncing", len(series)
