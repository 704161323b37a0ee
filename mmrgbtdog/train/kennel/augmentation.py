"""From a stored example to a training sample: another build, bent, cut, and placed with a guess's errors."""

import numpy as np
from numba import njit
from scipy.spatial.distance import cdist

from mmrgbtdog.depth.best.frustum import in_view, narrowed
from mmrgbtdog.depth.best.grid import (
    DOG,
    MIRRORED_PARTS,
    PERSON,
    TWO_DOGS,
    fill_grid,
    skeleton_heading,
    to_grid,
    unaligned_placement,
)
from mmrgbtdog.synth.kennel.truth import SEGMENT_JOINTS
from mmrgbtdog.train.kennel.examples import Example

_BONES = np.concatenate([np.arange(first, last) for first, last in SEGMENT_JOINTS[[0, 1, 3, 5]]])
_BENT_AT = np.array([0, 2, 8, 14, 19, 20, 29, 34, 39, 42])
_SIZE_PER_BONES = 0.58
_UNALIGNED_SHARE, _ASTRAY_SHARE = 0.2, 0.08
_DOCKED_SHARE = 0.22
_CUT_SHARE = 0.15  # by the picture's edge


def dog_size_m(joints_m: np.ndarray) -> float:
    """About the length from nose to tail base, from bones, whose lengths no pose changes."""
    bones_m = joints_m[_BONES + 1] - joints_m[_BONES]
    return _SIZE_PER_BONES * float(np.sqrt((bones_m**2).sum(axis=1)).sum())


def true_placement(joints_m: np.ndarray) -> np.ndarray:
    skeleton_m = joints_m[SEGMENT_JOINTS]
    x, y, _ = (skeleton_m[0, 0] + skeleton_m[0, 1]) / 2
    return np.array([x, y, skeleton_heading(skeleton_m), dog_size_m(joints_m)], float)


@njit(cache=True, fastmath=True)
def _bend(points: np.ndarray, centres: np.ndarray, pushes: np.ndarray, radius: float) -> None:
    """Push, in place, what is near each centre; what is on the floor stays on it."""
    for point in points:
        for c in range(len(centres)):
            x, y, z = point[0] - centres[c, 0], point[1] - centres[c, 1], point[2] - centres[c, 2]
            share = max(0.0, 1 - (x * x + y * y + z * z) / radius**2) ** 2
            point[0] += share * pushes[c, 0]
            point[1] += share * pushes[c, 1]
            point[2] += share * pushes[c, 2] * min(point[2] / radius * 2, 1.0)


@njit(cache=True, fastmath=True)
def _fatten(points: np.ndarray, spine: np.ndarray, gain: float, radius: float) -> None:
    """Move points, in place, away from the (2, 3) spine: most at `radius`, and hardly at a leg's length."""
    axis = spine[1] - spine[0]
    inverse = 1 / (np.sum(axis**2) + 1e-9)
    for point in points:
        x, y, z = point[0] - spine[0, 0], point[1] - spine[0, 1], point[2] - spine[0, 2]
        share = min(max((x * axis[0] + y * axis[1] + z * axis[2]) * inverse, 0.0), 1.0)
        x, y, z = x - share * axis[0], y - share * axis[1], z - share * axis[2]
        push = gain / (1 + ((x * x + y * y + z * z) / radius**2) ** 2)
        point[0], point[1], point[2] = point[0] + push * x, point[1] + push * y, max(point[2] + push * z, 0)


def _dock_tail(points: np.ndarray, joints: np.ndarray, kept_share: float) -> np.ndarray:
    """The points without the end of the tail. `joints` are changed in place."""
    steps = np.arange(8)
    stump, lost = (
        np.column_stack([np.interp(np.linspace(first, last, 8), steps, axis) for axis in joints[35:].T])
        for first, last in ((0, 7 * kept_share), (7 * kept_share + 0.7, 7))
    )
    joints[35:] = stump
    # A thigh that the tail hung against is farther from its own bones than fur is from the tail's.
    to_lost, to_stump, to_body = (cdist(points, some).min(axis=1) for some in (lost, stump, joints[:35]))
    return points[(to_lost > to_stump) | (to_lost > 0.65 * to_body)]


def _rebuild(
    example: Example, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Points, view, joints and which parts are seen, in a frame that runs along the dog or the cloud."""
    cloud, is_dog, seen = example.cloud, example.kind == DOG, example.seen
    placement = (
        true_placement(example.joints_m) if is_dog else unaligned_placement(cloud.points_m, cloud.view_m[0])
    )
    size_m = placement[3] * np.exp(rng.normal(0, 0.07))
    view, joints, points = (
        to_grid(some, placement) for some in (cloud.view_m, example.joints_m, cloud.points_m)
    )
    if is_dog:
        centres, pushes = joints[_BENT_AT[rng.integers(len(_BENT_AT), size=4)]], rng.normal(0, 0.03, (4, 3))
        for some in joints, points:
            _bend(some, centres, pushes, 0.4)
        if (draw := rng.random()) < 0.2:
            _fatten(points, joints[[0, 2 if rng.random() < 0.5 else 17]], rng.uniform(-0.2, 0.6), 0.2)
        elif draw > 1 - _DOCKED_SHARE and seen[2]:
            points = _dock_tail(points, joints, rng.triangular(0.12, 0.2, 0.7))
    stretch = (np.exp(rng.normal(0, (0.04, 0.07, 0.07))) * size_m).astype(np.float32)
    bed_m = rng.uniform(0, 0.25) * size_m * (rng.random() < 0.08)
    view, joints, points = (some * stretch + np.array([0, 0, bed_m], "f4") for some in (view, joints, points))
    kept = rng.random(len(points)) < rng.uniform(0.75, 1.5)
    if rng.random() < 0.15:  # a black patch, or something in the way
        gaps_m = np.linalg.norm(points - points[rng.integers(len(points))], axis=1)
        kept &= gaps_m > rng.uniform(0.05, 0.16) * size_m
    if rng.random() < _CUT_SHARE:
        cut = narrowed(view, int(rng.integers(4)), points[rng.integers(len(points))])
        if (inside := in_view(points, cut)).mean() > 0.4:
            view, kept, seen = cut, kept & inside, seen & in_view(joints[SEGMENT_JOINTS], cut).all(axis=1)
    return (points[kept] if kept.sum() > 10 else points), view, joints, seen


def _set_beside(
    points: np.ndarray, eye: np.ndarray, distractor: Example, rng: np.random.Generator
) -> np.ndarray:
    """The distractor's points, seen from the same side, and moved up until they touch `points`."""
    cloud = distractor.cloud
    middle_m = cloud.points_m.mean(axis=0)
    turn = np.arctan2(*(cloud.view_m[0] - middle_m)[1::-1]) - np.arctan2(eye[1], eye[0])
    moved = to_grid(cloud.points_m, np.array([*middle_m[:2], turn, 1.0]))
    angle = rng.uniform(0, 2 * np.pi)
    way = np.array([np.cos(angle), np.sin(angle), 0], np.float32)
    return moved + way * rng.uniform(0.6, 1) * ((points @ way).max() - (moved @ way).min())


def make_sample(
    example: Example, distractor: Example | None, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """The network's inputs and targets. A `distractor`, a dog or a person, joins a dog in one blob."""
    points, view, joints, seen = _rebuild(example, rng)
    kind, eye = int(example.kind), view[0].astype(float)
    if distractor and kind == DOG and distractor.kind in (DOG, PERSON):
        points = np.vstack([points, _set_beside(points, eye, distractor, rng)])[::2]
        kind = TWO_DOGS if distractor.kind == DOG else PERSON
    if kind != DOG:
        joints = np.arange(129, dtype=np.float32).reshape(43, 3)  # any finite joints: they weigh nothing
    truth, draw = true_placement(joints), rng.random()
    unaligned = bool(kind != DOG or draw < _UNALIGNED_SHARE)
    placement = unaligned_placement(points, eye) if unaligned else truth.copy()
    errors = rng.normal(0, (0.035, 0.03, 0.17, 0.06)) * (0.6 if rng.random() < 0.5 else 1.3)
    placement += errors * (placement[3], placement[3], 1, placement[3])
    if not unaligned and draw > 1 - _ASTRAY_SHARE:
        placement[2] += np.pi + rng.normal(0, 0.7)
    mirror = rng.random() < 0.5
    order, side = (MIRRORED_PARTS, -1) if mirror else (slice(None), 1)
    if mirror and unaligned:
        placement[2] += np.pi  # keeps the camera to the left
    placement[3] *= side
    return {
        "grid": fill_grid(points, view, placement, unaligned),
        "kind": np.array(kind, np.int64),
        "ends": to_grid(joints, placement)[SEGMENT_JOINTS[order]] * np.float32(kind == DOG),
        "seen": seen[order].astype(np.float32),
        "posture": np.array(example.posture, np.int64),
        "heading": np.array(side * (truth[2] - placement[2]), np.float32),
        "log_size": np.array(np.log(truth[3] / abs(placement[3])), np.float32),
    }
