"""The left half of the template dog, sculpted as a signed distance field.

Each mass of the body is an ellipsoid swept along a spline, given as rows of centre and radii in
millimetres, and is blended into the masses before it. The mouth is sculpted open so that it has an inside.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.interpolate import PchipInterpolator

from mmrgbtdog.body.looks import face
from mmrgbtdog.body.skeleton import TEMPLATE_JOINTS

VOXEL_M = 0.003
ORIGIN_M = np.array([-0.7305, 0, -0.0135])
_GRID = (422, 46, 286)
_REACH_M = 0.045  # farther from a mass than any blend reaches

REGIONS = ("trunk", "neck", "head", "jaw", "ear", "fore", "hind", "tail")


@dataclass(frozen=True)
class Mass:
    """`rows` are in a frame with the given `origin` and `axes` (one a row). `carve` subtracts."""

    region: str
    blend_mm: float
    rows: list[tuple[float, ...]]
    carve: bool = False
    origin: np.ndarray = field(default_factory=lambda: np.zeros(3))
    axes: np.ndarray = field(default_factory=lambda: np.eye(3))


def _paw(region: str, x: float, y: float) -> list[Mass]:
    toes = [
        Mass(region, 3, [(x + 4, y + side * 0.7, 23, 13, 9, 13), (x + reach, y + side, 11, 14, 9, 12)])
        for side, reach in ((-19, 15), (-8, 30), (8, 30), (19, 15))
    ]
    return [Mass(region, 10, [(x, y, 19, 27, 23, 21)]), *toes]


def _masses() -> list[Mass]:
    jaw = {"origin": face.JAW_HINGE, "axes": face.JAW_AXES}
    ear = {"origin": face.EAR_BASE, "axes": face.EAR_AXES}
    tail_radii = (22, 20, 19, 18, 17, 15, 12.5, 9)
    tail = [(*joint * 1000, r, r, r) for joint, r in zip(TEMPLATE_JOINTS[35:], tail_radii, strict=True)]
    # fmt: off
    return [
        Mass("trunk", 1, [
            (180, 0, 420, 72, 58, 82), (100, 0, 427, 90, 84, 131), (0, 0, 426, 90, 98, 125),
            (-90, 0, 441, 80, 90, 106), (-180, 0, 463, 70, 72, 86), (-260, 0, 466, 70, 70, 81),
            (-312, 0, 463, 60, 58, 69)]),
        Mass("trunk", 20, [(125, 0, 520, 80, 38, 50)]),  # withers
        Mass("neck", 25, [
            (172, 0, 478, 80, 68, 88), (226, 0, 560, 68, 58, 72), (277, 0, 630, 58, 53, 62),
            (315, 0, 664, 50, 51, 56)]),
        Mass("fore", 22, [
            (130, 44, 508, 40, 25, 42), (168, 60, 450, 56, 33, 55), (186, 64, 405, 50, 35, 48),
            (152, 70, 340, 51, 33, 45), (138, 72, 285, 37, 28, 36), (142, 69, 220, 28, 23, 30),
            (143, 65, 152, 20.5, 19, 20), (144, 64, 112, 22.5, 20, 20), (152, 64, 66, 19, 19, 18),
            (162, 64, 32, 21, 20, 20)]),
        Mass("fore", 14, [(114, 72, 298, 16, 16, 26)]),  # point of the elbow
        *_paw("fore", 168, 64),
        Mass("hind", 20, [
            (-292, 46, 472, 62, 35, 56), (-296, 65, 412, 82, 44, 68), (-285, 77, 345, 76, 40, 55),
            (-275, 81, 295, 60, 33, 40), (-304, 78, 240, 45, 25, 32), (-348, 74, 188, 28, 17, 24),
            (-374, 72, 150, 24, 19, 22), (-372, 73, 100, 17.5, 16.5, 18), (-365, 74, 38, 19, 18, 18)]),
        Mass("hind", 12, [(-325, 76, 280, 16, 14, 16), (-390, 72, 170, 13, 13, 16)]),  # tendon and hock
        Mass("trunk", 22, [(-236, 72, 358, 18, 13, 22), (-170, 52, 410, 30, 16, 26)]),  # flank fold
        *_paw("hind", -359, 74),
        Mass("tail", 12, [(-315, 0, 514, 30, 27, 22), *tail]),
        Mass("head", 14, [(338, 0, 688, 54, 58, 51), (376, 0, 690, 46, 48, 44)]),  # skull
        Mass("head", 14, [(350, 34, 662, 44, 31, 40), (390, 27, 661, 32, 24, 32)]),  # cheek
        Mass("head", 12, [(408, 0, 677, 30, 26, 29), (452, 0, 668, 26, 22, 21), (490, 0, 663, 20, 19, 18)]),
        Mass("head", 9, [(415, 23, 653, 26, 16, 22), (455, 18, 648, 24, 15, 21),
                         (488, 11, 648, 19, 15, 18)]),  # upper lip
        Mass("head", 9, [(397, 22, 710, 19, 16, 12)]),  # brow
        Mass("head", 4, [(501, 0, 667, 15, 18, 14)]),  # nose
        Mass("head", 9, [(427, 39, 700, 13, 12, 8)], carve=True),  # eye socket
        Mass("head", 3, [(*(face.EYE - 0.0095 * face.EYE_AXES[2]) * 1000, 11.5, 11.5, 11.5)]),
        Mass("jaw", 14, [(0, 0, -8, 40, 46, 30), (50, 0, -17, 30, 31, 19), (92, 0, -19, 22, 23, 13),
                         (114, 0, -18, 16, 19, 13)], **jaw),
        Mass("ear", 10, [(0, 1, -14, 26, 18, 16), (0, 0, 10, 30, 14, 16), (0, -1, 36, 31, 12, 16),
                         (0, -1, 62, 24, 9, 14), (0, 0, 88, 11, 6, 13)], **ear),
        Mass("ear", 6, [(0, 16, 14, 16, 13, 12), (0, 14, 36, 22, 13, 16), (0, 13, 62, 15, 10, 14),
                        (0, 13, 78, 7, 7, 10)], carve=True, **ear),
    ]
    # fmt: on


def _distance(mass: Mass) -> np.ndarray:
    """Approximate signed distance to a mass on the whole grid, exact at its surface."""
    rows = np.array(mass.rows, float) / 1000
    if len(rows) > 1:
        along = np.r_[0, np.linalg.norm(np.diff(rows[:, :3], axis=0), axis=1).cumsum()]
        step_m = max(0.003, rows[:, 3:].min() / 4)
        rows = PchipInterpolator(along, rows)(np.linspace(0, along[-1], int(along[-1] / step_m) + 2))
    distance = np.full(_GRID, _REACH_M, np.float32)
    for row in rows:
        centre, radii = mass.origin + row[:3] @ mass.axes, row[3:].astype(np.float32)
        reach = radii @ np.abs(mass.axes) + _REACH_M
        low = np.maximum((centre - reach - ORIGIN_M) // VOXEL_M, 0).astype(int)
        high = np.minimum((centre + reach - ORIGIN_M) // VOXEL_M + 1, _GRID).astype(int)
        box = tuple(map(slice, low, high))
        offsets = [i * VOXEL_M + o for i, o in zip(np.ogrid[box], ORIGIN_M - centre, strict=True)]
        squares = [
            (sum((a * o).astype(np.float32) for a, o in zip(axis, offsets, strict=True) if a) / r) ** 2
            for axis, r in zip(mass.axes, radii, strict=True)
        ]
        level = np.sqrt(sum(squares))
        slope = np.sqrt(sum(square / r**2 for square, r in zip(squares, radii, strict=True)))
        np.minimum(distance[box], (level - 1) * (level + 1e-9) / (slope + 1e-7), out=distance[box])
    return distance


def _smooth_minimum(a: np.ndarray, b: np.ndarray, blend_m: float) -> np.ndarray:
    return np.minimum(a, b) - np.maximum(blend_m - np.abs(a - b), 0) ** 2 / (4 * blend_m)


def sculpt() -> tuple[np.ndarray, np.ndarray]:
    """The signed distance of each voxel, and the index in `REGIONS` of its nearest mass."""
    body = np.full(_GRID, _REACH_M, np.float32)
    nearest, region = body.copy(), np.zeros(_GRID, np.uint8)
    for mass in _masses():
        distance = _distance(mass)
        near = distance < _REACH_M
        sign = -1 if mass.carve else 1
        body[near] = sign * _smooth_minimum(sign * body[near], distance[near], mass.blend_mm / 1000)
        if not mass.carve:
            region[distance < nearest] = REGIONS.index(mass.region)
            np.minimum(nearest, distance, out=nearest)
    height = ORIGIN_M[2] + VOXEL_M * np.arange(_GRID[2], dtype=np.float32)
    return np.maximum(body, -height), region
