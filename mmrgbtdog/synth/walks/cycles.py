"""Single strides of motion capture, made periodic and exactly symmetric.

Captured dogs favour a side by several per cent, and seldom go straight for long. A cycle takes one side's
legs from the capture and mirrors them for the other, so that any asymmetry in a clip was put there.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise

import numpy as np
from scipy.interpolate import CubicSpline

from mmrgbtdog.body.motion.performance import FPS, Performance, mirrored
from mmrgbtdog.gait.pattern import symmetric_gait
from mmrgbtdog.synth.photos.draws import pick

_PHASES = 32
_GAIT_SHARES = {"walk": 0.4, "trot": 0.4, "pace": 0.2}
_USUAL_LIMB_PHASES = {"walk": 0.2, "trot": 0.5, "pace": 0.0}
_REAR_LEFT = 2
_LEG_FIELDS = ("paws", "pasterns", "hinges")
_TRUNK_FIELDS = ("position", "heading", "heights", "segments", "tail")


@dataclass(frozen=True)
class GaitCycle:
    """A stride along +X. Phases are in strides, and lengths in legs."""

    frames: Performance  # at even phases from 0 to 1, with the steady travel taken out of `position`
    stride_s: float
    stride_legs: float
    touchdowns: np.ndarray  # (4,) phases
    duty_factors: np.ndarray  # (4,) the share of the stride for which each paw is down

    @property
    def limb_phase(self) -> float:
        """Hildebrand's: how long after a rear paw the front paw of its side lands, from -0.25 to 0.75."""
        return float((self.touchdowns[0] - self.touchdowns[_REAR_LEFT] + 0.25) % 1 - 0.25)

    @property
    def gait(self) -> str | None:
        return symmetric_gait(self.limb_phase)

    def retimed(self, limb_phase: float) -> "GaitCycle":
        """The same steps, with the front legs later or earlier against the rear."""
        delay, front = round((limb_phase - self.limb_phase) * _PHASES), np.array([1, 1, 0, 0])
        delayed = self.frames[np.roll(np.arange(_PHASES), delay)]
        legs = {
            name: np.where(front[:, None], getattr(delayed, name), getattr(self.frames, name))
            for name in _LEG_FIELDS
        }
        touchdowns = self.touchdowns + front * delay / _PHASES
        return replace(self, frames=replace(self.frames, **legs), touchdowns=touchdowns)

    def at(self, phases: np.ndarray, leg_phases: np.ndarray) -> Performance:
        """The trunk at (T,) phases and each leg at its own (T, 4), with no paw planted."""
        knots = np.linspace(0, 1, _PHASES + 1)

        def curve(values: np.ndarray) -> CubicSpline:
            return CubicSpline(knots, np.concatenate([values, values[:1]]), bc_type="periodic")

        arrays = {name: curve(getattr(self.frames, name))(phases) for name in _TRUNK_FIELDS}
        for name in _LEG_FIELDS:
            values = getattr(self.frames, name)
            arrays[name] = np.stack([curve(values[:, leg])(leg_phases[:, leg]) for leg in range(4)], axis=1)
        arrays["position"][:, 0] += phases * self.stride_legs
        return Performance(**arrays, planted=np.zeros(leg_phases.shape))


def find_cycles(performances: Iterable[Performance]) -> list[GaitCycle]:
    """Every steady, straight stride of a walk, trot or pace: once from its left legs, once from its right."""
    return [cycle for each in performances for side in (each, mirrored(each)) for cycle in _cycles(side)]


def draw_cycle(rng: np.random.Generator, cycles: Sequence[GaitCycle]) -> GaitCycle:
    """A walk, trot or pace. A gait that `cycles` lack is made by retiming one of them."""
    gait = pick(rng, _GAIT_SHARES)
    captured = [cycle for cycle in cycles if cycle.gait == gait]
    choices = captured or [cycle.retimed(_USUAL_LIMB_PHASES[gait]) for cycle in cycles]
    return choices[rng.integers(len(choices))]


def _cycles(performance: Performance) -> Iterator[GaitCycle]:
    planted = performance.planted > 0.5
    starts = 1 + np.flatnonzero(planted[1:, _REAR_LEFT] & ~planted[:-1, _REAR_LEFT])
    for start, stop in pairwise(starts):
        down, stride = planted[start:stop], performance[start : stop + 1]
        landings = down & ~np.roll(down, 1, axis=0)
        touchdowns = (landings.argmax(axis=0) - 0.5) / len(down)
        alternate = np.abs((touchdowns[1::2] - touchdowns[0::2]) % 1 - 0.5).max() < 0.13
        if (landings.sum(axis=0) == 1).all() and alternate and _is_steady(stride):
            yield GaitCycle(
                _symmetric(_periodic(stride)),
                len(down) / FPS,
                float(np.linalg.norm(stride.position[-1] - stride.position[0])),
                touchdowns[[0, 0, 2, 2]] + (0, 0.5, 0, 0.5),
                down.mean(axis=0)[[0, 0, 2, 2]],
            )


def _is_steady(stride: Performance) -> bool:
    first, second = (half.mean() for half in np.array_split(stride.speed, 2))
    return bool(
        min(first, second) > max(1.4, 0.72 * max(first, second))
        and np.ptp(stride.heading) < 0.3
        and stride.heights.min() > 0.72
        and stride.heights.max() < 1.2
        and np.abs(stride.paws[-1] - stride.paws[0]).max() < 0.35
    )


def _periodic(stride: Performance) -> Performance:
    """What differs between the stride's two ends is spread over it and taken out."""
    path = (stride.position - stride.position[0]) @ (1, 1j)
    path = path * np.exp(-1j * np.angle(path[-1]))
    stride = replace(stride, position=np.c_[path.real, path.imag], heading=stride.heading - stride.heading[0])
    along, arrays = np.linspace(0, 1, len(stride)), []
    for field in fields(stride):
        values = getattr(stride, field.name)
        values = values - np.multiply.outer(along - 0.5, values[-1] - values[0])
        arrays.append(CubicSpline(along, values)(np.arange(_PHASES) / _PHASES))
    return Performance(*arrays)


def _symmetric(cycle: Performance) -> Performance:
    other = mirrored(cycle)[np.roll(np.arange(_PHASES), _PHASES // 2)]
    arrays = {name: (getattr(cycle, name) + getattr(other, name)) / 2 for name in _TRUNK_FIELDS}
    left = np.array([True, False, True, False])[:, None]
    arrays |= {name: np.where(left, getattr(cycle, name), getattr(other, name)) for name in _LEG_FIELDS}
    # A dog that goes crabwise has both paws of a pair to one side, which would mirror as a splay.
    crab = cycle.paws[..., 1].mean(axis=0).reshape(2, 2).mean(axis=1)
    arrays["paws"][..., 1] -= np.outer(crab, (1, -1)).ravel()
    return replace(cycle, **arrays)
