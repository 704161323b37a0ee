"""A gait cycle played over and over, as unevenly as a dog would, with every footfall's time known."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mmrgbtdog.body.motion.axes import about
from mmrgbtdog.body.motion.performance import Performance
from mmrgbtdog.synth.walks.cycles import GaitCycle

_CAPTURED_LEG_M = 0.45
_TEMPO_SPREAD = 0.03
_FOOTFALL_SPREAD = 0.007  # of a stride, for each touchdown and lift-off by itself
_HEAD_SHARES = np.array([0, 0, 0.1, 0.6, 1])  # of a turn of the head, over `SEGMENTS`


@dataclass(frozen=True)
class Walk:
    """It runs along +X, with its middle at the origin."""

    performance: Performance
    touchdown_s: np.ndarray  # (4, K), from before the first frame to after the last
    lift_off_s: np.ndarray  # (4, K), each the end of that touchdown's stance


def wander(rng: np.random.Generator, time_s: np.ndarray, spread: float, seconds: float) -> np.ndarray:
    """Smooth noise at even times, with a standard deviation of `spread`, that changes over `seconds`."""
    width = seconds / (time_s[1] - time_s[0])
    return spread * gaussian_filter1d(rng.normal(0, np.sqrt(3.5 * width), len(time_s)), width, mode="wrap")


def animate(
    rng: np.random.Generator, cycle: GaitCycle, time_s: np.ndarray, leg_m: float, stance_shares: np.ndarray
) -> Walk:
    """The walk of a dog whose legs are `leg_m` long, at even times.

    `stance_shares` (4,) scales each leg's stance: 0.9 lands that paw later and lifts it sooner.
    """
    # Dynamic similarity: a stride's time goes with the root of the leg's length.
    stride_s = cycle.stride_s * np.sqrt(leg_m / _CAPTURED_LEG_M) * rng.uniform(0.93, 1.1)
    tempo = (1 + wander(rng, time_s, _TEMPO_SPREAD, 0.6)) / stride_s
    phases = rng.random() + np.cumsum(tempo) * (time_s[1] - time_s[0])

    strides = np.arange(-3, np.ceil(phases[-1]) + 2)
    captured = strides[:, None] + cycle.touchdowns[:, None, None] + cycle.duty_factors[:, None, None] * (0, 1)
    lost, late_share = cycle.duty_factors * (1 - stance_shares), rng.uniform(0.2, 0.8)
    played = captured + lost[:, None, None] * (late_share, late_share - 1)
    played += rng.normal(0, _FOOTFALL_SPREAD, played.shape)
    leg_phases = [np.interp(phases, played[leg].ravel(), captured[leg].ravel()) for leg in range(4)]
    planted = [np.searchsorted(events.ravel(), phases) % 2 for events in played]
    performance = replace(cycle.at(phases, np.column_stack(leg_phases)), planted=np.column_stack(planted))

    beyond = np.array([-5.0, 5.0])
    known_phases = np.insert(phases[[0, -1]] + beyond, 1, phases)
    times_s = np.interp(played, known_phases, np.insert(time_s[[0, -1]] + beyond * stride_s, 1, time_s))
    return Walk(_enliven(rng, performance, time_s), times_s[..., 0], times_s[..., 1])


def _enliven(rng: np.random.Generator, performance: Performance, time_s: np.ndarray) -> Performance:
    """The path bends a little, and the head and the tail go their own way."""
    bearing = wander(rng, time_s, 0.05, 1.0)
    path = np.cumsum(np.gradient(performance.position @ (1, 1j)) * np.exp(1j * bearing))
    path -= (path[0] + path[-1]) / 2
    yaw, nod = wander(rng, time_s, 0.25, 0.6), wander(rng, time_s, 0.08, 0.6) + rng.uniform(-0.1, 0.35)
    head = about(2, np.outer(yaw, _HEAD_SHARES)) @ about(1, np.outer(nod, _HEAD_SHARES))
    tail = about(2, wander(rng, time_s, 0.3, 0.2)) @ about(1, rng.uniform(-0.2, 0.6))
    return replace(
        performance,
        position=np.c_[path.real, path.imag],
        heading=performance.heading + bearing,
        segments=performance.segments @ head.swapaxes(-1, -2),
        tail=performance.tail @ tail.swapaxes(-1, -2),
    )
