"""Turns a dog's ticks into joints. Any ticks can be asked for, in any order, with the same result."""

from dataclasses import fields, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from mmrgbtdog.body.kinematics import forward_kinematics
from mmrgbtdog.body.motion.axes import about, rotate
from mmrgbtdog.body.motion.performance import FPS, Performance
from mmrgbtdog.body.retarget import LEGS, retarget
from mmrgbtdog.schema import JOINTS, KEYPOINT_INDEX
from mmrgbtdog.synth.kennel.nights.figure import Figure
from mmrgbtdog.synth.kennel.nights.script import Script
from mmrgbtdog.synth.kennel.nights.trajectory import NONE
from mmrgbtdog.synth.kennel.pen import SimulatedPen

_WALK, _TROT = np.array([0.25, 0.75, 0, 0.5]), np.array([0.5, 1, 0, 0.5])  # footfalls, in strides
_SPINE_BEND = np.array([-0.3, -0.15, 0.3, 0.8, 1.15])  # radians for each segment, in the fastest spin
_HIP_ROLL = np.array([1, 0.65, 0.2, 0, 0])
_LOOK = np.array([0, 0, 0.1, 0.6, 1])
# Each joint's dip for one radian of rearing: the hind legs stay under the hips and the gaze stays level.
_REARING = {
    "root": -1,
    "leg": 0.8,
    "lower_leg": 0.15,
    "neck_1": 0.3,
    "neck_3": 0.15,
    "head": 0.3,
    "tail_base": 0.7,
}
REARING_DIPS = np.array(
    [_REARING.get(name.removeprefix("left_").removeprefix("right_"), 0) for name in JOINTS]
)
_HIPS = LEGS[2:, 0]


class Animator:
    def __init__(self, figure: Figure, script: Script, pen: SimulatedPen, rng: np.random.Generator) -> None:
        self._figure, self._script, self._pen = figure, script, pen
        ticks = script.ticks
        self.places = _eased(ticks["place"], 0.06)
        self.headings = _eased(ticks["heading"], 0.06)
        self._stances = _eased(ticks["stance"], 0.2)
        self._resting = maximum_filter1d(ticks["resting"], 3 * FPS)
        self._asleep = _eased(ticks["resting"] != NONE, 0.35)
        self._capture_share = np.clip(2 * _eased(ticks["captured"] != NONE, 0.2) - 1, 0, 1)

        # The velocity of shoulders and hips in the dog's own frame, in legs a second.
        turn_rates = np.gradient(self.headings) * FPS
        ahead = np.gradient(self.places) * FPS * np.exp(-1j * self.headings)
        sideways = 0.5j * figure.trunk_m * np.outer(turn_rates, (1, -1))
        self._velocities = _eased((ahead[:, None] + sideways) / figure.leg_m, 0.08)
        self._efforts = np.abs(self._velocities).mean(axis=1)
        self._stride_hz = rng.uniform(0.9, 1.2) + rng.uniform(0.35, 0.5) * self._efforts
        self._strides = np.cumsum(self._stride_hz) / FPS
        self._bends = np.tanh(_eased(turn_rates, 0.15) / 5) * rng.uniform(0.8, 1.3)

        self._walks = np.empty(0, int)
        if (capture := script.capture) is not None:
            self._walks = np.flatnonzero((capture.speed > 0.9) & (capture.heights.min(axis=1) > 0.8))
            self._walked = np.cumsum(capture.speed[self._walks]) / FPS
        self._borrowed = _eased(ticks["borrowed_gait"], 0.15) * np.minimum(self._efforts, 1)
        self._travelled = np.cumsum(self._efforts) / FPS

        self._sway_hz, self._sway_phases = rng.uniform(0.03, 0.35, (9, 4)), rng.uniform(0, 2 * np.pi, (9, 4))
        self._wag_hz, self._breath_hz = rng.uniform(1.2, 3), rng.uniform(12, 28) / 60

    def breath(self, tick: int) -> float:
        return float(np.sin(2 * np.pi * self._breath_hz * tick / FPS))

    def joints(self, ticks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """World positions (T, 43, 3) and rotations (T, 43, 3, 3)."""
        figure, rest, chosen = self._figure, self._figure.rest_joints, self._script.ticks[ticks]
        motion = retarget(
            self._performance(ticks), rest, figure.rest_vertices[figure.torso_vertices, 2].min()
        )
        pose = motion.pose.copy()
        pose[:, 0] = motion.root_rotation
        hips_m = forward_kinematics(rest, motion.pose, motion.root_rotation, motion.translation_m)[0][
            :, _HIPS, 2
        ]
        hips_m = hips_m.mean(axis=1) + chosen["hop_m"]
        pose[..., 1] += chosen["rear_rad"][:, None] * self._rearing_dips(ticks)
        for row in np.flatnonzero(self._asleep[ticks] > 0):
            resting, share = self._script.notes.resting[self._resting[ticks[row]]], self._asleep[ticks[row]]
            pose[row] += share * (resting.pose - pose[row])
            hips_m[row] += share * (resting.hips_m - hips_m[row])

        places, turn = self.places[ticks], about(2, self.headings[ticks])
        joints, rotations = forward_kinematics(rest, pose)
        joints -= joints[:, LEGS[:, 0]].mean(axis=1, keepdims=True)
        # With one end on the cushion, the whole dog tilts.
        girdles_m = joints[:, LEGS[:, 0], 0].reshape(-1, 2, 2).mean(axis=2)
        under = places[:, None] + girdles_m * np.exp(1j * self.headings[ticks, None])
        front_m, rear_m = self._pen.floor_height_m(np.dstack([under.real, under.imag])).T
        turn = (turn @ about(1, (rear_m - front_m) / figure.trunk_m))[:, None]
        joints = rotate(turn, joints)
        lift_m = hips_m + rear_m - joints[:, _HIPS, 2].mean(axis=1)
        return joints + np.c_[places.real, places.imag, lift_m][:, None], turn @ rotations

    def _sway(self, ticks: np.ndarray) -> np.ndarray:
        """(9, T, 1) slow, unrelated drifts, each with a spread of one."""
        angles = 2 * np.pi * self._sway_hz[:, None] * ticks[:, None] / FPS + self._sway_phases[:, None]
        return np.sin(angles).sum(axis=-1, keepdims=True) / np.sqrt(2)

    def _rearing_dips(self, ticks: np.ndarray) -> np.ndarray:
        """(T, 43). Each front leg paws at the wall in its own time."""
        dips, pawing = np.tile(REARING_DIPS, (len(ticks), 1)), self._sway(ticks)[7:, :, 0].T
        dips[:, LEGS[:2, 0]], dips[:, LEGS[:2, 1]] = 0.1 + 0.2 * pawing, -0.75 + 0.15 * pawing
        dips[:, LEGS[:2, 2]] = 0.55 + 0.25 * pawing[:, ::-1]
        dips[:, KEYPOINT_INDEX["head"]] += 0.1 * pawing[:, 0]
        return dips

    def _performance(self, ticks: np.ndarray) -> Performance:
        """On the spot. No paw is pinned, since the ticks need not follow one another."""
        performance = self._scripted(ticks)
        if (capture := self._script.capture) is not None:
            if len(self._walks):
                walks = self._walks[np.searchsorted(self._walked, self._travelled[ticks] % self._walked[-1])]
                performance = _mixed(performance, capture[walks], self._borrowed[ticks])
            performance = _mixed(
                performance, capture[self._script.ticks["captured"][ticks]], self._capture_share[ticks]
            )
        bends = about(2, self._bends[ticks, None] * _SPINE_BEND)[:, :, None]
        return replace(performance, segments=rotate(bends, performance.segments))

    def _scripted(self, ticks: np.ndarray) -> Performance:
        count, effort = len(ticks), self._efforts[ticks, None]
        heights, reach, lean, pitches, droop, roll, alert = np.split(
            self._stances[ticks].astype(float), [2, 4, 6, 11, 12, 13], axis=1
        )
        trotting = np.clip(effort - 2, 0, 1)
        down = 0.62 - 0.17 * trotting  # the share of a stride
        phase = (self._strides[ticks, None] - _WALK - trotting * (_TROT - _WALK)) % 1
        swing = np.clip((phase - down) / (1 - down), 0, 1)
        stroke = np.where(swing > 0, -np.cos(np.pi * swing) / 2, 0.5 - phase / down) * down
        stroke = stroke * self._velocities[ticks].repeat(2, axis=1) / self._stride_hz[ticks, None]
        lift = np.sin(np.pi * swing) * np.minimum(2 * effort, 1)
        leans = (
            lean.repeat(2, axis=1) + 1.3 * stroke.real - lift * (1.2, 1.2, 0.4, 0.4) * np.minimum(effort, 1)
        )

        look, nod, wagging, carriage, tilt, *feet = self._sway(ticks)[:7] * alert
        segments = about(2, 0.5 * look * _LOOK) @ about(1, 0.18 * nod * (_LOOK > 0.5) - pitches)
        segments = segments @ about(0, roll * _HIP_ROLL + 0.12 * tilt * _LOOK)
        wag = 0.35 * wagging * np.sin(2 * np.pi * self._wag_hz * ticks[:, None] / FPS - (0, 1))
        uneven = 0.05 * np.hstack(feet).repeat(2, axis=1) * (1, -1, 1, -1)
        across = stroke.imag + 0.3 * roll * (0, 0, 1, 1)
        return Performance(
            position=np.zeros((count, 2)),
            heading=np.zeros(count),
            heights=heights,
            segments=segments[..., :2].swapaxes(-1, -2),
            tail=-(about(2, wag) @ about(1, -droop - 0.25 * carriage))[..., 0],
            paws=np.stack([reach.repeat(2, axis=1) + stroke.real + uneven, across, 0.12 * lift], axis=-1),
            pasterns=np.stack([np.sin(leans), 0 * leans, -np.cos(leans)], axis=-1),
            hinges=np.tile([0.0, 1, 0], (count, 4, 1)),
            planted=np.zeros((count, 4)),
        )


def _eased(values: np.ndarray, seconds: float) -> np.ndarray:
    smoothed = values.astype(np.float32) if values.dtype == bool else values
    return gaussian_filter1d(smoothed, seconds * FPS, axis=0, mode="nearest")


def _mixed(ours: Performance, theirs: Performance, shares: np.ndarray) -> Performance:
    """Our path, with `shares` of their body."""
    names = [
        field.name for field in fields(Performance) if field.name not in ("position", "heading", "planted")
    ]
    mixed = {
        name: (getattr(ours, name).T * (1 - shares) + getattr(theirs, name).T * shares).T for name in names
    }
    return replace(ours, **mixed)
