"""Time links the frames: a dog does not turn round between two of them, and a still one keeps its pose."""

from collections.abc import Sequence

import numpy as np

from mmrgbtdog.depth.best.clouds import Cloud

_TURN_COST = 4.0  # of a half turn, in the SSVM's units, in which a wholly wrong body costs 2
_TURN_TIME_S = 1.5
_LYING_EVIDENCE = 0.03
_STILL_CHANGE = 0.03  # in dog sizes
_AVERAGING_S = 1.0
_DIRECTIONS = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.7, 0.7, 0], [0.7, 0, 0.7], [0, 0.7, 0.7]]).T


def outlines_m(clouds: Sequence[Cloud]) -> np.ndarray:
    """(N, 9) each cloud's middle and its spread in six directions, which change when the dog moves."""
    return np.array(
        [[*one.points_m.mean(axis=0), *(one.points_m @ _DIRECTIONS).std(axis=0)] for one in clouds]
    )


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
    totals, origins = evidence[0], []
    for frame in range(1, len(scores)):
        hold = max(
            np.exp(-(times_s[frame] - times_s[frame - 1]) / _TURN_TIME_S), lying[frame - 1 : frame + 1].min()
        )
        turns = (1 - np.cos(headings[frame, :, None] - headings[frame - 1])) / 2
        paths = totals - _TURN_COST * hold * turns**2
        origins.append(paths.argmax(axis=1))
        totals = paths.max(axis=1) + evidence[frame]
    picks = [totals.argmax()]
    for origin in reversed(origins):
        picks.append(origin[picks[-1]])
    return np.array(picks[::-1])


def average(values: np.ndarray, alike: np.ndarray) -> np.ndarray:
    """Each frame's (N, ...) values as their mean over the frames that are `alike`."""
    return np.tensordot(alike / alike.sum(axis=1, keepdims=True), values, 1)
