"""The paper's candidates: segments that gather the most distance transform, under every labelling."""

from itertools import product

import cv2
import numpy as np
from numba import njit

from mmrgbtdog.depth.scene.blob import Blob

_ANGLE_STEP = np.radians(7.5)
_SECTOR = np.radians(150)
_TORSO_LEVEL = 0.65  # of the largest distance: the area in which the torso lies
_PAW_LENGTH = 2.2  # in largest distances, which is about the trunk's radius


@njit(cache=True, nogil=True)
def _value_at(image: np.ndarray, x: float, y: float) -> float:
    row, column = int(np.floor(y + 0.5)), int(np.floor(x + 0.5))
    return image[row, column] if 0 <= row < image.shape[0] and 0 <= column < image.shape[1] else 0.0


@njit(cache=True, nogil=True)
def _ray(
    gains: np.ndarray, distance: np.ndarray, start: np.ndarray, angle: float, level: float
) -> tuple[float, np.ndarray]:
    """Walk from `start` while the distance transform is above `level`: the gains summed, and the end."""
    step_x, step_y = np.cos(angle), np.sin(angle)
    x, y, total = start[0], start[1], 0.0
    while _value_at(distance, x + step_x, y + step_y) > level:
        x, y = x + step_x, y + step_y
        total += _value_at(gains, x, y)
    return total, np.array([x, y])


@njit(cache=True, nogil=True)
def _gain_along(gains: np.ndarray, x: float, y: float, angle: float, length: float) -> float:
    step_x, step_y, total = np.cos(angle), np.sin(angle), 0.0
    for step in range(int(length)):
        total += _value_at(gains, x + step * step_x, y + step * step_y)
    return total


@njit(cache=True, nogil=True)
def find_torso(gains: np.ndarray, distance: np.ndarray, barycentre: np.ndarray) -> np.ndarray:
    """The segment through the barycentre, within the area of large distances, that gathers most."""
    level = min(_TORSO_LEVEL * distance.max(), 0.8 * _value_at(distance, barycentre[0], barycentre[1]))
    best, torso = -1.0, np.zeros((2, 2))
    for angle in np.arange(-np.pi / 2, np.pi / 2, _ANGLE_STEP):
        behind, start = _ray(gains, distance, barycentre, angle + np.pi, level)
        ahead, end = _ray(gains, distance, barycentre, angle, level)
        if behind + ahead > best:
            best, torso[0], torso[1] = behind + ahead, start, end
    return torso


@njit(cache=True, nogil=True)
def find_end_part(
    gains: np.ndarray, distance: np.ndarray, inner: np.ndarray, outer: np.ndarray
) -> np.ndarray:
    """A head or tail: from the torso's `outer` end, within a 150-degree sector about its direction."""
    direction = np.arctan2(outer[1] - inner[1], outer[0] - inner[0])
    best, part = -1.0, np.stack((outer, outer))
    for turn in np.arange(-_SECTOR / 2, _SECTOR / 2 + 1e-6, _ANGLE_STEP):
        total, end = _ray(gains, distance, outer, direction + turn, 0.0)
        if total > best:
            best, part[1] = total, end
    return part


@njit(cache=True, nogil=True)
def find_paw(gains: np.ndarray, distance: np.ndarray, torso: np.ndarray) -> np.ndarray:
    """The best upright segment below the torso, then turned about its start, middle or end and shrunk."""
    radius = distance.max()
    length = _PAW_LENGTH * radius
    best, top_x, top_y = -1.0, 0.0, 0.0
    for x in np.arange(torso[0, 0] - radius, torso[1, 0] + radius):
        share = min(max((x - torso[0, 0]) / max(torso[1, 0] - torso[0, 0], 1.0), 0.0), 1.0)
        y = torso[0, 1] + share * (torso[1, 1] - torso[0, 1]) + radius
        total = _gain_along(gains, x, y, np.pi / 2, length)
        if total > best:
            best, top_x, top_y = total, x, y
    best, start, heading = -1.0, np.zeros(2), np.zeros(2)
    for pivot in (0.0, 0.5 * length, length):
        for angle in np.pi / 2 + _ANGLE_STEP * np.arange(-4, 5):
            x, y = top_x - pivot * np.cos(angle), top_y + pivot - pivot * np.sin(angle)
            total = _gain_along(gains, x, y, angle, length)
            if total > best:
                best, start, heading = total, np.array([x, y]), np.array([np.cos(angle), np.sin(angle)])
    while (
        length > radius
        and _value_at(distance, start[0] + length * heading[0], start[1] + length * heading[1]) == 0
    ):
        length -= 1
    return np.stack((start, start + length * heading))


def _erase(gains: np.ndarray, segment: np.ndarray, width_px: float) -> None:
    start, end = segment.round().astype(int).tolist()
    cv2.line(gains, start, end, (0,), max(1, round(width_px)))


def search_segments(blob: Blob, rounds: int) -> np.ndarray:
    """(rounds, 7, 2, 2) unlabelled solutions: torso, its two end parts, and paws in the torso's order.

    Each round searches what the rounds before it left of the distance transform.
    """
    distance, remaining = blob.distance_px, blob.distance_px.copy()
    solutions = []
    for _ in range(rounds):
        torso = find_torso(remaining, distance, blob.barycentre_px - blob.corner)
        ends = [
            find_end_part(remaining, distance, *torso),
            find_end_part(remaining, distance, torso[1], torso[0]),
        ]
        paws, for_paws = [], remaining.copy()
        for _ in range(4):
            paws.append(find_paw(for_paws, distance, torso))
            _erase(for_paws, paws[-1], 0.35 * float(distance.max()))
        solutions.append([torso, *ends, *sorted(paws, key=lambda paw: -paw[0, 0])])
        for segment in solutions[-1]:
            _erase(remaining, segment, 1)
    return np.array(solutions) + blob.corner


def permute_labels(solutions: np.ndarray) -> np.ndarray:
    """(8 N, 7, 2, 2): either end as the head, and either paw of each pair as the left one."""
    turned = solutions[:, [0, 2, 1, 5, 6, 3, 4]]
    turned[:, 0] = turned[:, 0, ::-1]
    orders = [[0, 1, 2, *front, *rear] for front, rear in product(((3, 4), (4, 3)), ((5, 6), (6, 5)))]
    return np.stack([solutions, turned], axis=1)[:, :, orders].reshape(-1, 7, 2, 2)
