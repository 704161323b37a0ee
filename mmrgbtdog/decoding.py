"""From a network's maps to keypoints, for every runtime. Positions are fractions of the crop."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from mmrgbtdog import schema

# Narrower than this, a Gaussian's centre can no longer be read between cells.
_MIN_SIGMA_CELLS = 0.55
_SMOOTHING = np.array([1, 2, 3, 2, 1], np.float32)


class CropPredictions(NamedTuple):
    """What a network makes of a batch of crops."""

    keypoints: np.ndarray  # (B, K, 2) in crop pixels
    scores: np.ndarray  # (B, K) from 0 to 1
    heatmaps: np.ndarray  # (B, K, h, w)
    parts: np.ndarray  # (B, parts, H, W) probabilities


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


def decode_maps(
    maps: Sequence[np.ndarray],
    mirrored_maps: Sequence[np.ndarray] | None,
    keypoint_mirror: Sequence[int],
    sigma: float,
    crop_size: tuple[int, int],
) -> CropPredictions:
    """Decode heatmaps and part probabilities, averaged with those of the mirrored crops if given."""
    heatmaps, parts = maps
    if mirrored_maps is not None:
        heatmaps = (heatmaps + mirrored_maps[0][:, list(keypoint_mirror), :, ::-1]) / 2
        parts = (parts + mirrored_maps[1][:, list(schema.PART_MIRROR[: len(schema.PARTS)]), :, ::-1]) / 2
    positions, scores = decode(heatmaps, sigma)
    return CropPredictions(positions * np.array(crop_size, np.float32) - 0.5, scores, heatmaps, parts)
