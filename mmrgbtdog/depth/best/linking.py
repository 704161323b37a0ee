"""Time links the frames: a dog does not turn round between two of them, and a still one keeps its pose."""

from collections.abc import Sequence

import numpy as np

from mmrgbtdog.depth.best.clouds import Cloud
from mmrgbtdog.predict.tracking.viterbi import cheapest_states

_TURN_COST = 4.0  # of a half turn, in the SSVM's units, in which a wholly wrong body costs 2
_TURN_TIME_S = 1.5
_LYING_EVIDENCE = 0.03
_STILL_CHANGE = 0.03  # in dog sizes
_AVERAGING_S = 1.0
_DIRECTIONS = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.7, 0.7, 0], [0.7, 0, 0.7], [0, 0.7, 0.7]])


def outlines_m(clouds: Sequence[Cloud]) -> np.ndarray:
    """(N, 9) each cloud's middle and its spread in six directions, which change when the dog moves."""
    counts = np.array([len(one.points_m) for one in clouds])
    along, starts = _DIRECTIONS @ np.vstack([one.points_m for one in clouds]).T, np.cumsum(counts) - counts
    means, squares = (np.add.reduceat(values, starts, axis=1) / counts for values in (along, along**2))
    return np.vstack([means[:3], np.sqrt(np.maximum(squares - means**2, 0))]).T


def likeness(times_s: np.ndarray, outlines: np.ndarray) -> np.ndarray:
    """(N, N) from 0 to 1: how far each frame may stand in for each other. `outlines` are in dog sizes."""
    changes = np.square(outlines[:, None] - outlines).sum(axis=-1) / _STILL_CHANGE**2
    return np.exp(-np.minimum(changes + ((times_s[:, None] - times_s) / _AVERAGING_S) ** 2, 50) / 2)


def link_headings(
    scores: np.ndarray, headings: np.ndarray, times_s: np.ndarray, lying: np.ndarray
) -> np.ndarray:
    """(N,) the options, of (N, M), with the highest total score less the cost of their turns (Viterbi).

    `lying` is each frame's probability of that posture. A lying dog does not turn, however long the gap,
    and its frames repeat one another's mistakes: the way it faced as it lay down is better evidence.
    """
    evidence = scores * _LYING_EVIDENCE ** lying[:, None]
    holds = np.maximum(
        np.exp(-np.diff(times_s, prepend=0).clip(0, 50) / _TURN_TIME_S), np.minimum(lying, np.roll(lying, 1))
    )
    turns = (1 - np.cos(np.roll(headings, 1, axis=0)[:, :, None] - headings[:, None])) / 2
    return cheapest_states(-evidence, _TURN_COST * holds[:, None, None] * turns**2)


def nearest_sound(sound: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    """(N,) the frame whose pose each takes: its own, unless it is not `sound` and a near one is.

    The hourglass draws a poor skeleton along a heading that it does not believe, and that time chose for it.
    """
    gaps_s = np.where(sound, np.abs(times_s[:, None] - times_s), np.inf)
    return np.where(sound | (gaps_s.min(axis=1) > _TURN_TIME_S), np.arange(len(sound)), gaps_s.argmin(axis=1))


def average(values: np.ndarray, alike: np.ndarray) -> np.ndarray:
    """Each frame's (N, ...) values as their mean over the frames that are `alike`."""
    return np.tensordot(alike / alike.sum(axis=1, keepdims=True), values, 1)
