"""The paper's candidates: segments that gather the most distance transform, under every labelling."""

from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from mmrgbtdog.depth.scene.blob import Blob

LABELLINGS = 8
_ANGLE_STEP = np.radians(7.5)
_SECTOR = np.radians(150)


class HeuristicConstants(NamedTuple):
    """What the paper leaves open. Training searches for them, starting from these.

    Lengths are in radii: the blob's largest distance, which is about the trunk's radius.
    """

    barycentre_power: float = 3.0  # a pixel weighs its distance to this power, so legs count for little
    torso_level: float = 0.55  # the torso lies where the distance is over this
    end_tilt_deg: float = 15.0  # how far the sectors of head and tail are turned up, away from the legs
    end_skip: float = 1.5  # the start of a head or tail, which is still in the trunk and gathers nothing
    end_gap: float = 3.0  # the background that it may cross, as between a thigh and a hanging tail
    paw_drop: float = 1.0  # from the torso to the top of a paw
    paw_length: float = 1.8
    paw_shortest: float = 1.0
    paw_inward: float = 1.2  # how far to either side of its end of the torso a paw is sought
    paw_outward: float = 1.0
    paw_turn_deg: float = 30.0
    paw_width: float = 0.7  # what one paw takes out of the search for the next


@njit(cache=True, nogil=True)
def _value_at(image: np.ndarray, x: float, y: float) -> float:
    row, column = int(np.floor(y + 0.5)), int(np.floor(x + 0.5))
    return image[row, column] if 0 <= row < image.shape[0] and 0 <= column < image.shape[1] else 0.0


@njit(cache=True, nogil=True)
def _ray(
    gains: np.ndarray,
    distance: np.ndarray,
    start: np.ndarray,
    angle: float,
    level: float,
    skip_px: float,
    gap_px: float,
) -> tuple[float, float, float]:
    """Walk from `start` to the last pixel with a distance over `level`: the gains summed, then x and y."""
    step_x, step_y = np.cos(angle), np.sin(angle)
    x = end_x = start[0]
    y = end_y = start[1]
    total, steps, reached = 0.0, 0, 0
    while steps - reached <= gap_px:
        x, y, steps = x + step_x, y + step_y, steps + 1
        if _value_at(distance, x, y) > level:
            end_x, end_y, reached = x, y, steps
            if steps > skip_px:
                total += _value_at(gains, x, y)
        elif not (-1 < x < distance.shape[1] and -1 < y < distance.shape[0]):
            break
    return total, end_x, end_y


@njit(cache=True, nogil=True)
def _gain_along(gains: np.ndarray, x: float, y: float, angle: float, length: float) -> float:
    step_x, step_y, total = np.cos(angle), np.sin(angle), 0.0
    for step in range(int(length)):
        total += _value_at(gains, x + step * step_x, y + step * step_y)
    return total


@njit(cache=True, nogil=True)
def find_torso(
    gains: np.ndarray, distance: np.ndarray, barycentre: np.ndarray, level_px: float
) -> np.ndarray:
    """The segment through the barycentre, within the area of large distances, that gathers most."""
    level = min(level_px, 0.8 * _value_at(distance, barycentre[0], barycentre[1]))
    best, ends = -1.0, ((0.0, 0.0), (0.0, 0.0))
    for step in range(round(np.pi / _ANGLE_STEP)):
        angle = -np.pi / 2 + step * _ANGLE_STEP
        behind, x0, y0 = _ray(gains, distance, barycentre, angle + np.pi, level, 0.0, 0.0)
        ahead, x1, y1 = _ray(gains, distance, barycentre, angle, level, 0.0, 0.0)
        if behind + ahead > best:
            best, ends = behind + ahead, ((x0, y0), (x1, y1))
    return np.array(ends)


@njit(cache=True, nogil=True)
def find_end_part(
    gains: np.ndarray,
    distance: np.ndarray,
    inner: np.ndarray,
    outer: np.ndarray,
    turn: float,
    skip_px: float,
    gap_px: float,
) -> np.ndarray:
    """A head or tail: from the torso's `outer` end, in a 150-degree sector about its direction + `turn`."""
    direction = np.arctan2(outer[1] - inner[1], outer[0] - inner[0]) + turn
    best, tip = -1.0, (0.0, 0.0)
    for step in range(round(_SECTOR / _ANGLE_STEP) + 1):
        angle = direction - _SECTOR / 2 + step * _ANGLE_STEP
        total, x, y = _ray(gains, distance, outer, angle, 0.0, skip_px, gap_px)
        if total > best:
            best, tip = total, (x, y)
    return np.array(((outer[0], outer[1]), tip))


@njit(cache=True, nogil=True)
def find_paw(
    gains: np.ndarray, distance: np.ndarray, tops: np.ndarray, length: float, shortest: float, turns: int
) -> np.ndarray:
    """The best upright segment from (N, 2) `tops`, turned about its start, middle or end, and shrunk."""
    best, top_x, top_y = -1.0, 0.0, 0.0
    for i in range(len(tops)):
        total = _gain_along(gains, tops[i, 0], tops[i, 1], np.pi / 2, length)
        if total > best:
            best, top_x, top_y = total, tops[i, 0], tops[i, 1]
    best, start_x, start_y, heading = -1.0, 0.0, 0.0, 0.0
    for pivot in (0.0, 0.5 * length, length):
        for turn in range(-turns, turns + 1):
            angle = np.pi / 2 + _ANGLE_STEP * turn
            x, y = top_x - pivot * np.cos(angle), top_y + pivot - pivot * np.sin(angle)
            total = _gain_along(gains, x, y, angle, length)
            if total > best:
                best, start_x, start_y, heading = total, x, y, angle
    cos, sin = np.cos(heading), np.sin(heading)
    while length > shortest and _value_at(distance, start_x + length * cos, start_y + length * sin) == 0:
        length -= 1
    return np.array(((start_x, start_y), (start_x + length * cos, start_y + length * sin)))


def _erase(gains: np.ndarray, segment: np.ndarray, width_px: float) -> None:
    (x0, y0), (x1, y1) = segment.tolist()
    cv2.line(gains, (round(x0), round(y0)), (round(x1), round(y1)), (0,), max(1, round(width_px)))


def find_paws(
    gains: np.ndarray,
    distance: np.ndarray,
    torso: np.ndarray,
    radius_px: float,
    constants: HeuristicConstants,
) -> list[np.ndarray]:
    """Two paws below each end of a torso that runs from left to right. The rightmost comes first."""
    (left, left_y), (right, right_y) = torso.tolist()
    outward, inward = constants.paw_outward * radius_px, constants.paw_inward * radius_px
    x = np.arange(left - outward, right + outward)
    y = np.interp(x, (left, max(right, left + 1)), (left_y, right_y)) + constants.paw_drop * radius_px
    tops = np.array([x, y]).T
    lengths = constants.paw_length * radius_px, constants.paw_shortest * radius_px
    turns = round(np.radians(constants.paw_turn_deg) / _ANGLE_STEP)
    paws, gains = [], gains.copy()
    for below_end in 2 * [tops[x >= right - inward]] + 2 * [tops[x <= left + inward]]:
        paws.append(find_paw(gains, distance, below_end, *lengths, turns))
        _erase(gains, paws[-1], constants.paw_width * radius_px)
    return sorted(paws, key=lambda paw: -paw[0, 0])


def search_segments(
    blob: Blob, rounds: int, constants: HeuristicConstants, given_torso: np.ndarray | None = None
) -> np.ndarray:
    """(rounds, 7, 2, 2) unlabelled solutions: torso, its two end parts, and paws in the torso's order.

    Each round searches what the rounds before it left of the distance transform. A (2, 2) `given_torso`
    takes the place of the torso's search.
    """
    distance, remaining = blob.distance_px, blob.distance_px.copy()
    radius_px = float(distance.max())
    weights = cv2.moments((distance > 0) * (distance / radius_px) ** constants.barycentre_power)
    barycentre = np.array([weights["m10"], weights["m01"]]) / weights["m00"]
    skip_px, gap_px = constants.end_skip * radius_px, constants.end_gap * radius_px
    tilt = np.radians(constants.end_tilt_deg)
    solutions = []
    for _ in range(rounds):
        if given_torso is None:
            torso = find_torso(remaining, distance, barycentre, constants.torso_level * radius_px)
        else:
            torso = given_torso[given_torso[:, 0].argsort()] - blob.corner
        ends = [
            find_end_part(remaining, distance, inner, outer, turn, skip_px, gap_px)
            for inner, outer, turn in ((*torso, -tilt), (*torso[::-1], tilt))
        ]
        solutions.append([torso, *ends, *find_paws(remaining, distance, torso, radius_px, constants)])
        for segment in solutions[-1]:
            _erase(remaining, segment, 1)
    return np.array(solutions) + blob.corner


def permute_labels(solutions: np.ndarray) -> np.ndarray:
    """(LABELLINGS x N, 7, 2, 2): either end as the head, and either paw of each pair as the left one."""
    turned = solutions[:, [0, 2, 1, 5, 6, 3, 4]]
    turned[:, 0] = turned[:, 0, ::-1]
    orders = [[0, 1, 2, *front, *rear] for front, rear in product(((3, 4), (4, 3)), ((5, 6), (6, 5)))]
    return np.stack([solutions, turned], axis=1)[:, :, orders].reshape(-1, 7, 2, 2)
