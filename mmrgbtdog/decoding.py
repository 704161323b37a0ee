"""From a network's maps to keypoints, for every runtime. Positions are fractions of the crop."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from mmrgbtdog import schema

# Narrower than this, a Gaussian's centre can no longer be read between cells.
_MIN_SIGMA_CELLS = 0.55
_SMOOTHING = np.array([1, 2, 3, 2, 1], np.float32)
_KERNEL_SIGMAS, _SHIFTS = 1.7, 3  # mean shift's kernel, against a bump's width, and its steps
_LEG_CANDIDATES = 2
_LEGS = (("forearm", "wrist", "hand", "finger"), ("lower_leg", "ankle", "foot", "toe"))
# In negative log chances: two joints that are both in view on one spot, and a crop's width of bone
# that exchanging two joints would save.
_SHARED_SPOT_COST, _SPOT, _CROSSING_COST = 2.0, 0.03, 15.0
# From a peak's sharpness to the chance that it lies within PCK@0.05 of a person's label.
_SHARPNESS, _PLACED = (0, 0.2, 0.5, 0.8, 1), (0, 0.2, 0.7, 0.95, 1)
_CALIBRATION_POWER = 4 / 3  # The plain product is too sure on validation photos.
_CLEAR_POSTURE, _LIKELY_DOG = 0.5, 0.6


class CropPredictions(NamedTuple):
    """What a network makes of a batch of crops."""

    keypoints: np.ndarray  # (B, K, 2) in crop pixels
    scores: np.ndarray  # (B, K) from 0 to 1
    heatmaps: np.ndarray  # (B, K, h, w)
    parts: np.ndarray  # (B, parts, H, W) probabilities
    # Probabilities from the global heads, or None for a model that has none.
    in_view: np.ndarray | None = None  # (B, K)
    postures: np.ndarray | None = None  # (B, 4) of `schema.POSTURES`
    species: np.ndarray | None = None  # (B, 4) of `schema.SPECIES`, then nothing


def sigma_cells(sigma: float, width: int) -> float:
    """A bump's width in cells, from its width as a fraction of the map's."""
    return max(sigma * width, _MIN_SIGMA_CELLS)


def bump_mass(sigma: float, width: int) -> float:
    """The sum of a bump of height 1."""
    return 2 * np.pi * sigma_cells(sigma, width) ** 2


def decode(heatmaps: np.ndarray, sigma: float) -> tuple[np.ndarray, np.ndarray]:
    """(B, K, h, w) bumps to positions (B, K, 2), 0 and 1 at the crop's outer edges, and scores (B, K).

    The position is the centroid of the heaviest window, and the score is that window's share of a
    whole bump.
    """
    *leading, height, width = heatmaps.shape
    radius = round(3 * sigma_cells(sigma, width))
    padded = np.zeros((np.prod(leading), height + 2 * radius, width + 2 * radius), np.float32)
    inner = np.s_[:, radius:-radius, radius:-radius]
    np.maximum(heatmaps.reshape(-1, height, width), 0, out=padded[inner])
    # Smoothing first lets a broad mode outweigh a narrow spike. The padding keeps the stacked maps apart.
    stacked = padded.reshape(-1, padded.shape[-1])
    smooth = cv2.sepFilter2D(stacked, -1, _SMOOTHING, _SMOOTHING, borderType=cv2.BORDER_CONSTANT)
    row, column = np.divmod(smooth.reshape(padded.shape)[inner].reshape(len(padded), -1).argmax(1), width)
    steps = np.arange(-radius, radius + 1)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (1, len(steps), len(steps)))[:, :, :, 0]
    window = windows[np.arange(len(padded)), row, column]
    mass = window.sum((1, 2))
    shift = np.stack([window.sum(1), window.sum(2)], 1) @ steps / np.maximum(mass, 1e-12)[:, None]
    positions = (np.stack([column, row], 1) + 0.5 + shift) / (width, height)
    scores = np.minimum(mass / bump_mass(sigma, width), 1)
    return positions.astype(np.float32).reshape(*leading, 2), scores.reshape(leading)


def find_modes(heatmaps: np.ndarray, sigma: float, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The `count` highest modes of each of (K, h, w) heatmaps, by mean shift.

    Gives positions (K, count, 2) and sharpness (K, count), which is 1 for one whole, narrow bump.
    """
    maps, height, width = heatmaps.shape
    bump = sigma_cells(sigma, width)
    kernel = _KERNEL_SIGMAS * bump
    rows, columns = (np.arange(side, dtype=np.float32) for side in (height, width))
    smooth = _near(rows, rows, kernel) @ heatmaps @ _near(columns, columns, kernel)
    starts = np.empty((maps, count), int)
    for rank in range(count):
        starts[:, rank] = smooth.reshape(maps, -1).argmax(1)
        if rank + 1 < count:
            y, x = np.divmod(starts[:, rank], width)
            smooth *= 1 - _near(y, rows, 2 * kernel)[:, :, None] * _near(x, columns, 2 * kernel)[:, None]
    y, x = np.divmod(starts, width)
    for _ in range(_SHIFTS):
        down, across = _near(y, rows, kernel), _near(x, columns, kernel)
        by_column, by_row = (down @ heatmaps) * across, (across @ heatmaps.transpose(0, 2, 1)) * down
        mass = np.maximum(by_column.sum(2), 1e-12)
        x, y = by_column @ columns / mass, by_row @ rows / mass
    whole = bump_mass(sigma, width) * kernel**2 / (kernel**2 + bump**2)
    return (np.stack([x, y], 2) + 0.5) / np.array([width, height], np.float32), mass / whole


def _near(centres: np.ndarray, cells: np.ndarray, spread: float) -> np.ndarray:
    """(..., cells) Gaussians. The floor keeps them out of the denormal range, which is slow."""
    offsets = centres.astype(np.float32)[..., None] - cells
    return np.exp(np.maximum(offsets * offsets * np.float32(-0.5 / spread**2), -25))


@cache
def leg_pairs(keypoint_set: schema.KeypointSet) -> list[np.ndarray]:
    """For the fore and the hind legs, the (joints, 2) slots of left and right, from the body down.

    A fine-tuned model's legs come first, made of its own joints and the schema's others.
    """
    names = keypoint_set.ours
    sets = (names, names[: keypoint_set.first_own]) if keypoint_set.own else (names,)
    return [
        np.array([[slots[f"{side}_{joint}"] for side in ("left", "right")] for joint in joints])
        for slots in ({name: slot for slot, name in enumerate(ours)} for ours in sets)
        for leg in _LEGS
        if (joints := [joint for joint in leg if f"left_{joint}" in slots])
    ]


def choose_leg_modes(positions: np.ndarray, sharpness: np.ndarray, in_view: np.ndarray) -> np.ndarray:
    """(J, 2) the mode of each joint of a pair of legs, from (J, 2, C, 2), (J, 2, C) and (J, 2).

    Alone, a joint whose side is in doubt goes to the likelier leg, and so does its twin. Together, two
    joints in view seldom share a spot, and each keeps to the leg of the joint above it.
    """
    joints, _, count = sharpness.shape
    left, right = positions[:, 0], positions[:, 1]
    costs = -np.log(sharpness + 1e-4)
    apart = np.linalg.norm(left[:, :, None] - right[:, None], axis=3)
    shared = _SHARED_SPOT_COST * in_view.prod(1)[:, None, None] * np.exp(-((apart / _SPOT) ** 2) / 2)
    # There are so few ways, count ** (2 * joints), that all are added up at once.
    own = costs[:, 0, :, None] + costs[:, 1, None] + shared
    totals = own[0]
    for joint in range(1, joints):
        # From each side's modes above to each side's below: (side, mode, side, mode).
        bones = np.linalg.norm(positions[joint - 1, :, :, None, None] - positions[joint], axis=4)
        straight = bones[0, :, None, 0, :, None] + bones[1, None, :, 1, None, :]
        crossed = bones[0, :, None, 1, None, :] + bones[1, None, :, 0, :, None]
        totals = totals[..., None, None] + _CROSSING_COST * np.maximum(straight - crossed, 0) + own[joint]
    return np.reshape(np.unravel_index(totals.argmin(), (count,) * (2 * joints)), (joints, 2))


def decode_together(
    heatmaps: np.ndarray, in_view: np.ndarray, keypoint_set: schema.KeypointSet, sigma: float
) -> tuple[np.ndarray, np.ndarray]:
    """One crop's positions (K, 2), and the chance (K,) that each is in view and rightly placed."""
    positions, sharpness = find_modes(heatmaps, sigma, _LEG_CANDIDATES)
    slots, modes = np.arange(len(heatmaps)), np.zeros(len(heatmaps), int)
    for pair in leg_pairs(keypoint_set):
        modes[pair] = choose_leg_modes(positions[pair], sharpness[pair], in_view[pair])
    placed = np.interp(sharpness[slots, modes], _SHARPNESS, _PLACED)
    return positions[slots, modes], (in_view * placed) ** _CALIBRATION_POWER


def name_posture(scores: np.ndarray | None, dog_chance: float) -> str:
    """One of `schema.POSTURES` from their chances, or `unclear`, as it is for what is likely no dog."""
    if scores is None or min(scores.max(), dog_chance) < _CLEAR_POSTURE:
        return "unclear"
    return schema.POSTURES[scores.argmax()]


def dog_weight(chance: np.ndarray | float) -> np.ndarray:
    """What keypoint scores are multiplied by, for this chance that the crop holds a dog."""
    return np.minimum(np.divide(chance, _LIKELY_DOG), 1) ** 2


def decode_maps(
    maps: Sequence[np.ndarray],
    mirrored_maps: Sequence[np.ndarray] | None,
    keypoint_set: schema.KeypointSet,
    sigma: float,
    crop_size: tuple[int, int],
) -> CropPredictions:
    """Decode a network's outputs, averaged with those of the mirrored crops if given."""
    if mirrored_maps is not None:
        mirror, part_mirror = list(keypoint_set.mirror), list(schema.PART_MIRROR[: len(schema.PARTS)])
        heatmaps, parts, *others = mirrored_maps
        restored = [heatmaps[:, mirror, :, ::-1], parts[:, part_mirror, :, ::-1]]
        restored += [others[0][:, mirror], *others[1:]] if others else []
        maps = [(one + other) / 2 for one, other in zip(maps, restored, strict=True)]
    if len(maps) > 2:
        each = [decode_together(*crop, keypoint_set, sigma) for crop in zip(maps[0], maps[2], strict=True)]
        positions, scores = (np.array(column, np.float32) for column in zip(*each, strict=True))
    else:
        positions, scores = decode(maps[0], sigma)
    return CropPredictions(positions * np.array(crop_size, np.float32) - 0.5, scores, *maps)
