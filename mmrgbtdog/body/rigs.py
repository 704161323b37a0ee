"""The motion-capture skeletons that we know, and how a performance is read from each."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.ndimage import binary_opening, gaussian_filter1d

from mmrgbtdog.body.motion.axes import about, frame, rotate, unit
from mmrgbtdog.body.motion.performance import FPS, Performance
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.bvh import read_bvh

_Z_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])  # from BVH's +Y up
_MIN_FRAMES = 3
_LONGEST_FRAME_S = 0.101
_FLOOR_TOLERANCE, _LEAST_RISE = 0.15, 0.05  # in leg lengths; real clips have under 0.06 and over 0.4


@dataclass(frozen=True)
class MocapRig:
    """A skeleton whose bones lie along their local X and bend about their local Z."""

    name: str
    segments: tuple[str, ...]  # the joints that carry SEGMENTS
    standing_pitch_deg: tuple[float, ...]  # how far each one's X points above +X in a square stand
    head_left: tuple[int, int, int]  # in the head's own axes
    tail: tuple[str, str, str]
    legs: tuple[tuple[str, ...], ...]  # top, elbow or stifle, wrist or hock, paw
    hinge_signs: tuple[int, ...]  # 1 where a leg's Z points left, as the spine's does
    standing_share: tuple[float, float]  # of a front and a rear leg's length that a stand uses
    front_inset: float  # how far inside its shoulder joint a front paw stands, in legs

    @property
    def joints(self) -> set[str]:
        return {*self.segments, *self.tail, *(joint for leg in self.legs for joint in leg)}


def _both(*joints: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(joint.format(side) for joint in joints) for side in ("Left", "Right"))


RIGS = (
    MocapRig(
        "MANN",
        ("Hips", "Spine", "Spine1", "Neck", "Head"),
        (180, -8, 2, 20, -3),
        (0, 1, 0),
        ("Tail", "Tail1", "Tail1/end"),
        _both("{}Arm", "{}ForeArm", "{}Hand", "{}Hand/end")
        + _both("{}UpLeg", "{}Leg", "{}Foot", "{}Foot/end"),
        (1, 1, 1, 1),
        (0.89, 0.86),
        0.09,
    ),
    MocapRig(
        "Tencent Labrador",
        ("b_Hips", "b_Spine1", "b_Spine3", "b__Neck1", "b_Head"),
        (-14, -4, 6, 47, -11),
        (0, 0, 1),
        ("b_Tail001", "b_Tail003", "b_Tail005"),
        (
            ("b_LeftArm", "b_LeftForeArm", "b_LeftHand", "b__LeftFinger"),
            ("b_RightArm", "b_RightForeArm", "b_RightHand", "b_RightFinger"),
            *_both("b_{}LegUpper", "b_{}Leg", "b_{}Leg1", "b_{}Ankle"),
        ),
        (1, 1, -1, -1),
        (1.05, 1.02),
        0.02,
    ),
)


def read_performance(path: Path) -> Performance:
    """Read a BVH file on one of RIGS, in any unit of length."""
    capture = read_bvh(path)
    rig = next((rig for rig in RIGS if rig.joints <= set(capture.names)), None)
    if rig is None:
        nearest = min(RIGS, key=lambda rig: len(rig.joints - set(capture.names)))
        missing = ", ".join(sorted(nearest.joints - set(capture.names))[:3])
        raise InputError(
            f"{path} has an unknown skeleton (no {missing}). "
            f"Use a capture on the {' or '.join(rig.name for rig in RIGS)} skeleton."
        )
    if capture.frame_time_s > _LONGEST_FRAME_S:
        raise InputError(f"{path}: frames are {capture.frame_time_s:g} s apart. Give 10 or more a second.")
    frames = np.arange(0, len(capture.values) - 0.5, 1 / (FPS * capture.frame_time_s)).round().astype(int)
    if len(frames) < _MIN_FRAMES:
        raise InputError(f"{path} lasts under {_MIN_FRAMES / FPS} s. Use a longer clip.")
    positions, rotations = capture.world(frames)
    positions, rotations = positions @ _Z_UP.T, _Z_UP @ rotations

    def pick(values: np.ndarray, names: tuple) -> np.ndarray:
        return values[:, np.vectorize(capture.names.index)(names)]

    legs = pick(positions, rig.legs)
    if not np.diff(legs[0], axis=1).any(axis=-1).all():
        raise InputError(f"{path}: bones of its legs have no length. Export it again with its OFFSETs.")
    if not _on_the_floor(legs):
        raise InputError(
            f"{path}: the dog is not on a floor at Y = 0. Export it again with +Y up and no root offset."
        )
    return _describe(
        rig,
        legs=legs,
        hinges=pick(rotations, rig.legs)[:, :, 0, :, 2],
        segments=pick(rotations, rig.segments),
        tail=pick(positions, rig.tail),
    )


def _on_the_floor(legs: np.ndarray) -> bool:
    """Whether a paw is often near z = 0, and the legs' tops are at times above their paws."""
    heights = legs[..., 2] / np.linalg.norm(np.diff(legs[0], axis=1), axis=-1).sum(axis=1).mean()
    tops, paws = heights[..., 0], heights[..., 3]
    floor, rise = np.percentile(paws.min(axis=1), 20), np.percentile((tops - paws).mean(axis=1), 90)
    return bool(abs(floor) < _FLOOR_TOLERANCE and rise > _LEAST_RISE)


def _describe(
    rig: MocapRig, legs: np.ndarray, hinges: np.ndarray, segments: np.ndarray, tail: np.ndarray
) -> Performance:
    lengths = np.linalg.norm(np.diff(legs[0], axis=1), axis=-1).sum(axis=1)
    standing = lengths.reshape(2, 2).mean(axis=1) * rig.standing_share
    legs = legs / standing.mean()
    tops, paws = legs[:, :, 0], legs[:, :, 3]
    girdles = tops.reshape(-1, 2, 2, 3).mean(axis=2)

    # The line across the legs keeps the heading steady when the trunk is upright.
    across = unit((tops[:, 0::2] - tops[:, 1::2]).sum(axis=1))
    ahead = unit(girdles[:, 0] - girdles[:, 1]) + 0.2 * np.cross(across, (0, 0, 1))
    heading = np.unwrap(np.arctan2(ahead[:, 1], ahead[:, 0]))
    level = about(2, -heading)[:, None]

    lefts = rotate(segments, np.array([(0, 0, 1)] * 4 + [rig.head_left]))
    frames = frame(rotate(level, segments[..., 0]), rotate(level, lefts))
    frames = frames @ about(1, np.radians(rig.standing_pitch_deg))

    # Markers sit differently in every take, so each paw's floor is found from the clip.
    floors = np.percentile(paws[..., 2], 20, axis=0)
    lift = np.maximum(paws[..., 2] - np.minimum(floors, floors.min() + 0.1), 0)
    reach = rotate(level, paws - tops)
    reach[:, :2, 1] += (rig.front_inset, -rig.front_inset)
    reach[..., 2] = lift
    position = girdles.mean(axis=1)[:, :2]
    return Performance(
        position=position,
        heading=heading,
        heights=girdles[..., 2] * standing.mean() / standing,
        segments=frames[..., :2].swapaxes(-1, -2),
        tail=rotate(level, unit(np.diff(tail, axis=1))),
        paws=reach,
        pasterns=rotate(level, unit(paws - legs[:, :, 2])),
        hinges=rotate(level, hinges) * np.array(rig.hinge_signs)[:, None],
        planted=_planted(paws[..., :2], lift, position),
    )


def _planted(paws: np.ndarray, lift: np.ndarray, position: np.ndarray) -> np.ndarray:
    def speed(points: np.ndarray) -> np.ndarray:
        return np.linalg.norm(np.gradient(points, axis=0), axis=-1) * FPS

    limit = 0.3 + 0.3 * gaussian_filter1d(speed(position), 3)[:, None]
    still = (speed(paws) < limit) & (lift < 0.1)
    return binary_opening(still, np.ones((2, 1))).astype(float)
