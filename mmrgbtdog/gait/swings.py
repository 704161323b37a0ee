"""Lift-off and touchdown, to a fraction of a frame, from a curve fitted to each swing of a paw.

A planted paw goes back under the trunk at the dog's speed, and a swing carries it forward along an S-curve.
Every frame of the swing and of the stances around it helps to place the curve's two ends, so they hardly
depend on the few frames in which a far paw is hidden, as a threshold on its speed would.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import least_squares
from scipy.signal import find_peaks

from mmrgbtdog.gait.legs import OPPOSITE, is_front

# The swing is the smoothstep of time to this power, as in the training capture: a rear paw starts slower.
_FRONT_SKEW, _REAR_SKEW = 0.98, 1.08
_LEAST_STROKE = 0.2  # trunk lengths: a dog that shifts its weight moves a paw less
_PEAK_SMOOTHING_S, _SPEED_SMOOTHING_S = 0.025, 0.45
_PASSING = 0.35  # trunk lengths between the paws of a pair
_STANCE_USED = 0.75
_OUTLIER = 0.04  # of a stroke
_LEAST_FRAMES = 7
_LEAST_STANCE_FRAMES = 1.0  # on each side of the swing


@dataclass(frozen=True)
class Swing:
    lift_off_s: float
    touchdown_s: float
    speed: float  # of the trunk over the planted paws, in trunk lengths a second
    misfit: float  # the root mean square residual, as a share of the paw's stroke


@dataclass(frozen=True)
class _Stroke:
    """The frames around one forward movement of a paw."""

    leg: int
    time_s: np.ndarray
    reach: np.ndarray
    weights: np.ndarray
    start_s: float
    duration_s: float
    length: float

    def fit(self, speed: float | None = None) -> Swing:
        """With the dog's `speed` if that is known."""
        # In units of the stroke's own duration and length, all the parameters are near one.
        time, place = (self.time_s - self.start_s) / self.duration_s, self.reach / self.length
        skew, speed_unit = _FRONT_SKEW if is_front(self.leg) else _REAR_SKEW, self.length / self.duration_s
        known = [] if speed is None else [speed / speed_unit]

        def residuals(parameters: np.ndarray) -> np.ndarray:
            start, duration, offset, length, slope = parameters.tolist() + known
            progress = np.clip((time - start) / duration, 0, 1) ** skew
            return offset - slope * time + length * progress**2 * (3 - 2 * progress) - place

        free = slice(5 - len(known))
        fit = least_squares(
            lambda parameters: self.weights * residuals(parameters),
            (0, 1, place.min(), 1 + (*known, 0.8)[0], 0.8)[free],
            bounds=((-np.inf, 0.2, -np.inf, 0, 0)[free], np.inf),
            loss="soft_l1",
            f_scale=_OUTLIER,
            ftol=1e-4,
        )
        start, duration, _, _, slope = fit.x.tolist() + known
        misfit = float(np.sqrt(np.average(residuals(fit.x) ** 2, weights=self.weights**2)))
        lift_off_s = self.start_s + start * self.duration_s
        return Swing(lift_off_s, lift_off_s + duration * self.duration_s, slope * speed_unit, misfit)


def find_swings(time_s: np.ndarray, reach: np.ndarray, weights: np.ndarray) -> list[list[Swing]]:
    """Each leg's whole swings, in order. `reach` (T, 4) is from `paw_reach`; `weights` are from 0 to 1."""
    # As two legs pass, the tracker draws each paw towards the other.
    gaps = np.abs(reach - reach[:, OPPOSITE]) / _PASSING
    weights = weights * gaps.clip(0.1, 1) ** 1.5
    strokes = [each for leg in range(4) for each in _strokes(leg, time_s, reach[:, leg], weights[:, leg])]
    # One swing tells the speed poorly, and all the planted paws share it.
    alone = [stroke.fit() for stroke in strokes]
    starts_s = np.array([stroke.start_s for stroke in strokes])
    speeds, misfits = np.array([swing.speed for swing in alone]), np.array([swing.misfit for swing in alone])
    trust = 1 / (1 + (misfits / _OUTLIER) ** 2) ** 2
    least_s = _LEAST_STANCE_FRAMES * np.median(np.diff(time_s))
    swings: list[list[Swing]] = [[], [], [], []]
    for stroke in strokes:
        nearness = np.exp(-(((starts_s - stroke.start_s) / _SPEED_SMOOTHING_S) ** 2) / 2)
        swing = stroke.fit(float(np.average(speeds, weights=trust * nearness)))
        if min(swing.lift_off_s - time_s[0], time_s[-1] - swing.touchdown_s) >= least_s:
            swings[stroke.leg].append(swing)
    return swings


def _strokes(leg: int, time_s: np.ndarray, reach: np.ndarray, weights: np.ndarray) -> Iterator[_Stroke]:
    frame_s = float(np.median(np.diff(time_s)))
    smooth = gaussian_filter1d(reach, _PEAK_SMOOTHING_S / frame_s, mode="nearest")
    turns = _turning_points(smooth)
    for previous, back, forward, following in zip(turns, turns[1:], turns[2:], turns[3:], strict=False):
        before, after = back - previous, following - forward
        # A pause is no part of the stride.
        margin = max(round(_STANCE_USED * min(max(before, after), 3 * (forward - back))), 2)
        rows = slice(back - min(margin, before), forward + min(margin, after) + 1)
        length = float(smooth[forward] - smooth[back])
        if length >= _LEAST_STROKE and rows.stop - rows.start >= _LEAST_FRAMES:
            start_s, end_s = float(time_s[back] - frame_s / 2), float(time_s[forward] + frame_s / 2)
            yield _Stroke(leg, time_s[rows], reach[rows], weights[rows], start_s, end_s - start_s, length)


def _turning_points(reach: np.ndarray) -> list[int]:
    """The first frame, the frames at which the paw is furthest forward and back in turn, and the last."""
    least = max(_LEAST_STROKE, 0.3 * float(np.ptp(np.percentile(reach, (10, 90)))))
    turns = [0, len(reach) - 1]
    for sign in (1, -1):
        # A stroke may be cut short by the clip's end, so that side asks for no prominence.
        floor = (sign * reach).min() - least
        peaks = find_peaks(np.r_[floor, sign * reach, floor], prominence=least)[0] - 1
        turns += [peak for peak in peaks.tolist() if 0 < peak < len(reach) - 1]
    return sorted(turns)
