"""Scaling a picture down."""

import cv2
import numpy as np


def shrink(rgb: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The picture at `size` (width, height), without aliasing. Halving is quicker than an area resize."""
    while (rgb.shape[1::-1] >= 2 * size).all():
        rgb = cv2.resize(rgb, (rgb.shape[1] // 2, rgb.shape[0] // 2))
    return cv2.resize(rgb, size.tolist())


def shrink_to_fit(rgb: np.ndarray, pixels: int) -> np.ndarray:
    """The picture with a longer side of at most `pixels`."""
    size = np.array(rgb.shape[1::-1])
    return shrink(rgb, (size * min(1, pixels / size.max())).round().clip(2).astype(int))
