"""The dog's state, place and heading ten times a second, whatever the rate of its frames."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_dilation, gaussian_filter1d, maximum_filter1d

from mmrgbtdog.welfare.measures import ACTIVITIES, SEEN, STATES
from mmrgbtdog.welfare.rest import is_still
from mmrgbtdog.welfare.settings import Settings
from mmrgbtdog.welfare.smoothing import SAMPLE_S, cheapest_states, resample, smooth_path, unwrap_heading
from mmrgbtdog.welfare.track import Track

STANDING, MOVING, SITTING, LYING, REARING, UNCLEAR = range(len(SEEN))
NOT_VISIBLE, LEFT_OUT, NOT_RECORDED = map(STATES.index, ("not_visible", "left_out", "not_recorded"))
_HALF_TORSO_LENGTHS = 0.25
_EDGE_SHARE, _EDGE_SAMPLES = 0.4, 7
_LEG_SAMPLES, _LEG_LENGTHS = 6, 0.12
_SETTLING, _UNSETTLED_SHARE = 2.5, 0.18
_LONG_STILL_S, _LONG_STILL_ODDS = 8, (0.1, 0.1, 1, 0.01)  # for each of `POSTURES`
_ROUNDING_S = 0.002  # of stored times
_LONE_FRAME_S = 0.1
JITTER = 1.1  # a camera set to one frame a second is often a little late
_SLOWEST_STEP_S, _LOST_FRAMES = 10, 5


class Samples(NamedTuple):
    """Lengths are body lengths. `position` and `heading` are NaN with no dog scored, or a moving camera."""

    state: np.ndarray  # indices of STATES
    position: np.ndarray  # (N, 2)
    heading: np.ndarray  # radians
    rearing: np.ndarray  # its probability, not smoothed
    step: np.ndarray  # the distance travelled by the next sample
    ends_path: np.ndarray
    still: np.ndarray
    zones: np.ndarray  # as in a frame
    camera_moved: np.ndarray


def runs(mask: np.ndarray) -> np.ndarray:
    """(R, 2) the start and stop of each run of True."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def sample_track(frames: np.ndarray, start_s: float, count: int, track: Track, settings: Settings) -> Samples:
    """`count` samples from `start_s`, of some of the `track`'s frames."""
    times_s, sample_s = frames["time_s"], start_s + SAMPLE_S * np.arange(count) + _ROUNDING_S
    gaps_s = np.diff(times_s)
    usual_s = np.median(gaps_s) if len(gaps_s) else _LONE_FRAME_S
    usual_s = usual_s if usual_s <= JITTER * _SLOWEST_STEP_S else settings.longest_gap_s
    # A slow camera, or one that loses a few frames, is not off.
    longest_s = max(JITTER * settings.longest_gap_s, _LOST_FRAMES * usual_s)
    holds_s = np.append(np.where(gaps_s <= longest_s + _ROUNDING_S, gaps_s, usual_s), usual_s)
    # A frame stands for the time until the next one.
    firsts, stops = np.searchsorted(sample_s, times_s), np.searchsorted(sample_s, times_s + holds_s)
    latest = (np.searchsorted(times_s, sample_s, "right") - 1).clip(0)
    recorded = (firsts[latest] <= np.arange(count)) & (np.arange(count) < stops[latest])
    flags = _steady_flags(frames, settings)
    states = np.where(flags > 0, len(SEEN) - 1 + flags, NOT_VISIBLE)
    for spell_s in track.left_out_s:
        states[slice(*np.searchsorted(times_s, spell_s))] = LEFT_OUT
    samples = Samples(
        np.where(recorded, states[latest], NOT_RECORDED),
        np.full((count, 2), np.nan),
        np.full(count, np.nan),
        np.zeros(count),
        np.zeros(count),
        np.zeros(count, bool),
        np.zeros(count, bool),
        np.zeros(count, int),
        recorded & frames["camera_moved"][latest],
    )
    for rows in _visible_runs(frames, states != NOT_VISIBLE, settings):
        first, stop = firsts[rows[0]], stops[rows[-1]]
        if first < stop:
            at = (times_s[rows] - start_s) / SAMPLE_S - first
            for whole, part in zip(
                samples, _follow(frames[rows], at, stop - first, track, settings), strict=True
            ):
                whole[first:stop] = part
    return samples


def _steady_flags(frames: np.ndarray, settings: Settings) -> np.ndarray:
    """Each frame's flag. A visitor who is missed for a moment is still there."""
    flags = frames["flag"].astype(int)
    for start, stop in runs(flags == 0):
        inside = start > 0 and stop < len(flags)
        if inside and frames["time_s"][stop] - frames["time_s"][start - 1] <= settings.longest_gap_s:
            flags[start:stop] = flags[start - 1]
    return flags


def _visible_runs(frames: np.ndarray, unscored: np.ndarray, settings: Settings) -> list[np.ndarray]:
    """The frames of each spell in which the dog is followed without a break."""
    known = np.isfinite(np.hstack([frames["position"], frames["facing"], frames["shapes"]])).all(axis=1)
    seen = np.flatnonzero(known & ~unscored)
    parted = np.diff(np.cumsum(frames["cut"] | unscored)[seen]) > 0
    parted |= np.diff(frames["camera_moved"][seen])
    lost = np.diff(frames["time_s"][seen]) > JITTER * settings.longest_gap_s + _ROUNDING_S
    return np.split(seen, np.flatnonzero(parted | lost) + 1) if len(seen) else []


def _follow(frames: np.ndarray, at: np.ndarray, count: int, track: Track, settings: Settings) -> Samples:
    """`at` is each frame's time, in samples from the first of `count`."""
    lead = max(0, -int(np.floor(at[0] + _ROUNDING_S / SAMPLE_S)))
    places = frames["position"] / track.body_length
    path = smooth_path((at + lead).clip(0), places, count + lead + 1, track.cutoff_hz)[lead:]
    # Nothing is known of where the dog went after the last frame.
    position = path[np.minimum(np.arange(count + 1), max(round(at[-1]), 0))]
    heading = unwrap_heading(frames["time_s"], frames["facing"])
    heading = gaussian_filter1d(resample(at, heading[:, None], count)[:, 0], 0.15 / SAMPLE_S, mode="nearest")
    step = np.linalg.norm(np.diff(position, axis=0), axis=1)
    probabilities = resample(at, frames["shapes"], count)
    shown = frames[(np.searchsorted(at, np.arange(count) + _ROUNDING_S / SAMPLE_S, "right") - 1).clip(0)]
    ends, moved = np.arange(count) == count - 1, shown["camera_moved"]
    if moved[0]:
        # On its feet, it may be standing or moving, unless its own picture holds still now and then.
        held = maximum_filter1d(shown["motion"] <= settings.still_share, round(1 / SAMPLE_S))
        state = _postures(probabilities, 0 * step, 0 * heading, settings)
        state, nothing = np.where(np.isin(state, (STANDING, MOVING)) & ~held, UNCLEAR, state), np.zeros(count)
        return Samples(
            state, position[:-1] * np.nan, heading * np.nan, nothing, nothing, ends, ~moved, nothing, moved
        )
    # Few dogs hold any other posture so long without stirring.
    for first, stop in runs(is_still(np.nan_to_num(shown["motion"], nan=1), np.zeros(count, bool), settings)):
        if (stop - first) * SAMPLE_S >= _LONG_STILL_S:
            weighted = probabilities[first:stop] * _LONG_STILL_ODDS
            probabilities[first:stop] = weighted / weighted.sum(axis=1, keepdims=True)
    state = _postures(_afoot_while_travelling(probabilities, position), step, heading, settings)
    for first, stop in runs(state == LYING):
        # From above, a dog that turns on the spot looks curled up. One that lies down also settles.
        if np.quantile(shown["motion"][first:stop], 0.25) > _UNSETTLED_SHARE:
            state[first:stop] = UNCLEAR
    travels = np.isin(state, (MOVING, REARING))
    rearing = probabilities[:, 3] * (state != LYING)
    still = is_still(shown["motion"], state == MOVING, settings)
    return Samples(state, position[:-1], heading, rearing, step * travels, ends, still, shown["zones"], moved)


def _afoot_while_travelling(probabilities: np.ndarray, position: np.ndarray) -> np.ndarray:
    """A dog that is crossing the pen is not sitting or lying, however it looks from above."""
    now = np.arange(len(probabilities))
    # Both before and after, or a detector's one slip from place to place would count.
    legs = [
        np.linalg.norm(position[(now + way * _LEG_SAMPLES).clip(0, len(now))] - position[now], axis=1)
        for way in (-1, 1)
    ]
    share = (np.minimum(*legs) / _LEG_LENGTHS - 1).clip(0, 1)[:, None]
    return probabilities + share * probabilities[:, 1:3] @ [[1, -1, 0, 0], [1, 0, -1, 0]]


def _postures(
    probabilities: np.ndarray, step: np.ndarray, heading: np.ndarray, settings: Settings
) -> np.ndarray:
    """The likeliest postures that seldom change. Turning on the spot is moving."""
    swing = _HALF_TORSO_LENGTHS * np.diff(heading, append=heading[-1])
    speed = np.hypot(step, swing) / SAMPLE_S
    # Smoothing spreads a quick start back in time, so beside one the bar is higher.
    bar = np.maximum(settings.moving_lengths_per_s, _EDGE_SHARE * maximum_filter1d(speed, _EDGE_SAMPLES))
    moving = (speed / bar - 0.5).clip(0, 1)
    # Doubt between standing and moving must not count against being on its feet.
    splits = np.stack([1 - moving, moving], axis=1) / np.maximum(moving, 1 - moving)[:, None]
    likelihood = np.hstack([probabilities[:, :1] * splits, probabilities[:, 1:]])
    changes = (1 - np.eye(len(ACTIVITIES))) * settings.shortest_posture_s / SAMPLE_S / 2
    # Sitting down and lying down take a while.
    changes[[SITTING, LYING], :REARING] *= _SETTLING
    changes[:SITTING, [SITTING, LYING]] *= _SETTLING
    # A jump is brief, but starts and ends on the feet.
    changes[REARING] = changes[:, REARING] = changes[REARING] * (1 / 3, 1 / 3, 1, 2, 0)
    state = cheapest_states(-likelihood, np.tile(changes, (len(step), 1, 1)))
    # Pushing off and landing are not standing still.
    state = np.where((state == STANDING) & binary_dilation(state == REARING, iterations=2), MOVING, state)
    for first, stop in pairwise(np.flatnonzero(np.diff(state, prepend=-1, append=-1))):
        if (posture := state[first]) in (STANDING, SITTING, LYING):
            chance = probabilities[first:stop, max(posture - 1, 0)].mean()
            state[first:stop] = posture if chance >= settings.clear_posture_chance else UNCLEAR
    return state
