"""Repetitive bouts: jumps in quick succession, turns on the spot, and a route followed again and again."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_opening, gaussian_filter1d

from mmrgbtdog.welfare.laps import STRIDE_LENGTHS, find_laps
from mmrgbtdog.welfare.measures import Bout
from mmrgbtdog.welfare.samples import MOVING, Samples, runs
from mmrgbtdog.welfare.settings import Settings
from mmrgbtdog.welfare.smoothing import SAMPLE_S

_FACING_LENGTHS = 0.35  # how much the heading counts in a route, beside the place
_SLOWEST_SPIN_RAD_S = 1.0
_BURST_RAD = 5.0  # most of a turn
_SHORTFALL = 0.4  # a last repeat that lacks this much still counts


class _Span(NamedTuple):
    first: int
    stop: int
    kind: str
    repeats: float


def find_repeats(samples: Samples, start_s: float, settings: Settings) -> list[Bout]:
    """Everything repetitive, however few its repeats. Jumps outrank spins, and spins outrank routes."""
    spans, taken = [], np.zeros(len(samples.state), bool)
    for find in _jumps, _spins, _routes:
        for span in list(find(samples, taken, settings)):
            spans.append(span)
            taken[span.first : span.stop] = True
    return [
        Bout(start_s + a * SAMPLE_S, start_s + b * SAMPLE_S, kind, repeats) for a, b, kind, repeats in spans
    ]


def clip_bouts(bouts: Iterable[Bout], start_s: float, end_s: float) -> Iterator[Bout]:
    """The parts between two times, each with its share of the repeats."""
    for bout in bouts:
        first_s, last_s = max(bout.start_s, start_s), min(bout.end_s, end_s)
        if last_s - first_s > SAMPLE_S / 2:
            share = (last_s - first_s) / (bout.end_s - bout.start_s)
            yield Bout(first_s, last_s, bout.kind, bout.repeats * share)


def join_bouts(parts: Iterable[Bout], settings: Settings) -> list[Bout]:
    """Parts that touch made one, and of those the ones with enough repeats."""
    joined: list[Bout] = []
    for part in sorted(parts, key=lambda part: (part.kind, part.start_s)):
        if joined and joined[-1].kind == part.kind and part.start_s - joined[-1].end_s < SAMPLE_S / 2:
            joined[-1] = joined[-1]._replace(end_s=part.end_s, repeats=joined[-1].repeats + part.repeats)
        else:
            joined.append(part)
    return sorted(
        Bout(round(start_s, 3), round(end_s, 3), kind, int(repeats + _SHORTFALL))
        for start_s, end_s, kind, repeats in joined
        if int(repeats + _SHORTFALL) >= getattr(settings, f"{kind}_repeats")
    )


def _spells(chosen: np.ndarray, taken: np.ndarray, settings: Settings) -> list[np.ndarray]:
    """The `chosen` samples that are not `taken`, split at long pauses and wherever one is taken."""
    rows = np.flatnonzero(chosen & ~taken)
    parted = (np.diff(rows) * SAMPLE_S > settings.longest_pause_s) | (np.diff(taken.cumsum()[rows]) > 0)
    return [spell for spell in np.split(rows, np.flatnonzero(parted) + 1) if len(spell) > 1]


def _jumps(samples: Samples, _: np.ndarray, settings: Settings) -> Iterator[_Span]:
    jumps = np.array(
        [
            (first, stop)
            for first, stop in runs(samples.rearing > 0.3)
            if samples.rearing[first:stop].max() > 0.6
            and (stop - first) * SAMPLE_S <= settings.longest_jump_s
        ]
    ).reshape(-1, 2)
    pauses_s = (jumps[1:, 0] - jumps[:-1, 1]) * SAMPLE_S
    for series in np.split(jumps, np.flatnonzero(pauses_s > settings.longest_between_jumps_s) + 1):
        if len(series) > 1:
            # A lone jump just before or after is out of step with the rest.
            beats = np.diff(series[:, 0])
            stray = beats > 2 * np.quantile(beats, 0.5, method="lower")
            kept = series[int(stray[0]) : len(series) - int(stray[-1])]
            yield _Span(kept[0, 0], kept[-1, 1], "wall_bouncing", len(kept))


def _spins(samples: Samples, taken: np.ndarray, settings: Settings) -> Iterator[_Span]:
    turn = np.nan_to_num(np.diff(samples.heading, append=np.nan)) * ~samples.ends_path
    rate, stride = (gaussian_filter1d(values, 0.2 / SAMPLE_S) for values in (turn, samples.step))
    moving, tight = samples.state == MOVING, stride < np.abs(rate) * settings.spinning_width_lengths / 2
    for side in 1, -1:
        turning = side * rate > _SLOWEST_SPIN_RAD_S * SAMPLE_S
        # A spin outlasts a pause, but not walking off or turning the other way.
        ended = taken | _lasting(moving & ~turning, 0.4) | _lasting(moving & ~tight, 0.8)
        for rows in _spells(moving & tight & turning, ended, settings):
            # Turning to leave, after a pause, is not part of the spin.
            bursts = np.split(rows, np.flatnonzero(np.diff(rows) * SAMPLE_S > 0.5) + 1)
            if whole := [
                burst for burst in bursts if side * turn[burst[0] : burst[-1] + 1].sum() > _BURST_RAD
            ]:
                first, stop = whole[0][0], whole[-1][-1] + 1
                if (turns := side * turn[first:stop].sum() / (2 * np.pi)) > 1.4:
                    yield _Span(first, stop, "spinning", turns)


def _lasting(mask: np.ndarray, seconds: float) -> np.ndarray:
    return binary_opening(mask, np.ones(round(seconds / SAMPLE_S)))


def _routes(samples: Samples, taken: np.ndarray, settings: Settings) -> Iterator[_Span]:
    for rows in _spells(samples.state == MOVING, taken, settings):
        facing = np.stack([np.cos(samples.heading[rows]), np.sin(samples.heading[rows])], axis=1)
        poses = np.hstack([samples.position[rows], _FACING_LENGTHS * facing])
        along = np.cumsum(np.linalg.norm(np.diff(poses, axis=0, prepend=poses[:1]), axis=1))
        # Sampled by distance, laps match whatever their pace.
        marks = np.arange(0, along[-1], STRIDE_LENGTHS)
        route = np.stack([np.interp(marks, along, column) for column in poses.T], axis=1)
        when = np.interp(marks, along, rows).round().astype(int)
        for first, last, laps in find_laps(route, settings.route_tolerance_lengths):
            # One lap at a time, because a bout may drift.
            each = np.array_split(route[first : last + 1, :2], round(laps))
            narrow, wide = np.median([np.linalg.eigvalsh(np.cov(lap.T)) for lap in each], axis=0)
            kind = "circling" if narrow > settings.circling_roundness**2 * wide else "pacing"
            yield _Span(when[first], when[last] + 1, kind, laps)
