"""Evenly spaced, steady signals from noisy frames that come at any times."""

import numba
import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import median_filter

from mmrgbtdog.predict.tracking import viterbi

SAMPLE_S = 0.1
CUTOFF_HZ = 1.2  # keeps a quick turn; drops the detector's jitter
_OUTLIER_LENGTHS = 0.08
_NOISE_FRAMES, _NOISE_LENGTHS = 15, 0.015

cheapest_states = numba.njit(cache=True)(viterbi.cheapest_states)  # a night has up to a million steps


def smooth_path(
    at: np.ndarray, positions: np.ndarray, count: int, cutoff_hz: float = CUTOFF_HZ
) -> np.ndarray:
    """(count, 2) at samples 0, 1, 2... from (N, 2) `positions` in body lengths at fractional samples `at`.

    A Whittaker smoother whose cutoff is the same at any frame rate, but lower where the frames are noisy, as
    a video's are. It is reweighted to ignore wild frames.
    """
    size = max(count, int(at[-1]) + 2, 4)
    low = at.astype(int)
    high_share = at - low
    low_share = 1 - high_share
    stiffness = np.zeros((4, size))
    # A trace of first differences holds a run of one or two frames still.
    for stencil, weight in ((1, -3, 3, -1), (2 * np.pi * cutoff_hz * SAMPLE_S) ** -6), ((1, -1), 1e-3):
        for i, j in zip(*np.triu_indices(len(stencil)), strict=True):
            stiffness[j - i, i : size - len(stencil) + 1 + i] += weight * stencil[i] * stencil[j]

    def gather(at_low: np.ndarray, at_high: np.ndarray) -> np.ndarray:
        return np.bincount(low, at_low, size) + np.bincount(low + 1, at_high, size)

    weights = spans = np.gradient(at).clip(0.05) if len(at) > 1 else np.ones(1)
    noise = _excess_noise(positions, spans)
    # Few frames cannot tell a wild one from a sharp turn.
    tolerance = _OUTLIER_LENGTHS * spans.clip(1) * noise
    for _ in range(4):
        bands = stiffness.copy()
        bands[0] += gather(weights * low_share**2, weights * high_share**2)
        bands[1] += np.bincount(low, weights * low_share * high_share, size)
        targets = [gather(weights * low_share * axis, weights * high_share * axis) for axis in positions.T]
        path = solveh_banded(bands, np.transpose(targets), lower=True)
        fitted = low_share[:, None] * path[low] + high_share[:, None] * path[low + 1]
        misses = np.linalg.norm(fitted - positions, axis=1)
        weights = spans / (1 + (misses / tolerance) ** 2) / noise.clip(max=2) ** 4
    return path[:count]


def _excess_noise(positions: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """(N,) from 1: how many times a depth camera's the jitter is round each frame."""
    # Fourth differences, since the misses of a fit would take a quick circle for noise.
    jerks = np.diff(np.pad(positions, ((2, 2), (0, 0)), "edge"), 4, axis=0) / np.sqrt(70)
    jitter = median_filter(np.linalg.norm(jerks, axis=1), _NOISE_FRAMES, mode="nearest")
    return (jitter / (_NOISE_LENGTHS * spans.clip(2))).clip(1)


def resample(at: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """(count, C) from (N, C): frames that share a sample are averaged, and empty samples interpolated."""
    _, group, sizes = np.unique(at.round(), return_inverse=True, return_counts=True)
    middles = np.bincount(group, at) / sizes
    columns = [np.interp(np.arange(count), middles, np.bincount(group, c) / sizes) for c in values.T]
    return np.transpose(columns)


def unwrap_heading(times_s: np.ndarray, facing: np.ndarray) -> np.ndarray:
    """(N,) radians that run on through whole turns, with frames that swap head and tail put right."""
    angles = np.arctan2(facing[:, 1], facing[:, 0]).astype(float)
    gaps_s = np.diff(times_s, prepend=times_s[0]).clip(0.01)[:, None]
    # A state is whether the frame before is swapped, and whether this one is.
    before, now = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
    turns = (np.diff(angles, prepend=angles[0])[:, None] + np.pi * (1 + now - before)) % (2 * np.pi) - np.pi
    # Frames close in time tend to be wrong together, so each of them says less.
    costs = now * (0.5 + 10 * gaps_s.clip(max=0.4)) + (turns / (0.3 + 5 * gaps_s)) ** 2 / 2
    expected = np.roll(turns / gaps_s.clip(0.1), 1, axis=0) * gaps_s.clip(0.1)
    jerks = np.abs(turns[:, None] - expected[..., None]) / (0.3 + 0.8 * gaps_s[..., None])
    states = cheapest_states(costs, np.where(now[:, None] == before, jerks, np.inf))
    return np.unwrap(angles + np.pi * now[states])
