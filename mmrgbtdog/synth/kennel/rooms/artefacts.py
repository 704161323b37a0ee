"""The faults of any depth sensor, drawn afresh for each frame: structured light, stereo or time of flight.

Unlike `Sensor`, it models no one device. Its errors are in pixels and in shares of the depth.
"""

from functools import cache

import cv2
import numpy as np

from mmrgbtdog.synth.kennel.rooms.shapes import log_uniform

_FIELD_PX = 640
_BLURS_PX = (0.01, 0.8, 2.0, 5.0, 12.0)
_EDGE = 0.06  # the jump in log depth that counts as one
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@cache
def _fields() -> list[np.ndarray]:
    white = np.random.default_rng(0).standard_normal((len(_BLURS_PX), _FIELD_PX, _FIELD_PX), np.float32)
    fields = [cv2.GaussianBlur(one, (0, 0), blur_px) for one, blur_px in zip(white, _BLURS_PX, strict=True)]
    return [field / field.std() for field in fields]


def misread(depth_m: np.ndarray, coat: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A reading of true float32 depth, in which 0 is nothing. The (H, W) mask `coat` may be rough or dark."""
    height, width = depth_m.shape

    def field(finest: int, coarsest: int) -> np.ndarray:
        top, left = rng.integers(_FIELD_PX - height), rng.integers(_FIELD_PX - width)
        return _fields()[rng.integers(finest, coarsest + 1)][top : top + height, left : left + width]

    there = depth_m > 0
    if not there.any():
        return depth_m
    typical_m = np.median(depth_m[coat if coat.any() else there][::3])
    nearness = np.where(there, typical_m / np.maximum(depth_m, 1e-3), np.float32(0.2))
    nearness = _fray(nearness, field(0, 1), field(0, 1), rng)
    edges = cv2.morphologyEx(np.log(nearness), cv2.MORPH_GRADIENT, _CROSS) > _EDGE
    lost = (nearness < 0.21) | (edges & (field(0, 2) > rng.uniform(-0.7, 3.5)))
    if rng.random() < 0.6:
        lost |= _shadows(nearness, rng.choice((-1, 1)) * log_uniform(rng, 1, 9))
    if rng.random() < 0.5:  # flying pixels, or a stereo matcher's webs
        blurred = cv2.GaussianBlur(nearness, (0, 0), rng.uniform(0.5, 1.3))
        nearness = nearness + edges * (rng.uniform(0, 1) + 0.6 * field(0, 1)).clip(0, 1) * (
            blurred - nearness
        )
    if rng.random() < 0.25:  # a wet floor, or anything seen at a glancing angle
        slopes = cv2.morphologyEx(np.log(nearness.clip(0.1)), cv2.MORPH_GRADIENT, _CROSS)
        lost |= ~coat & (slopes / log_uniform(rng, 0.02, 0.15) + 0.5 * field(0, 3) > 1.2)
    nearness = nearness + log_uniform(rng, 2e-4, 7e-3) * field(0, 1)
    nearness += log_uniform(rng, 2e-4, 1.3e-2) * field(2, 4)
    if rng.random() < 0.25:
        nearness += coat * np.float32(rng.uniform(0, 0.008)) * field(0, 2)
    if rng.random() < 0.5:
        step = log_uniform(rng, 0.002, 0.013)
        nearness = np.rint(nearness / step) * step

    lost |= field(1, 3) + coat * np.float32(rng.uniform(0, 1.8) * (rng.random() < 0.2)) > rng.uniform(1.4, 6)
    if rng.random() < 0.15:  # specks, as in a cloud that was filtered, or put back on a grid of pixels
        lost |= field(0, 0) > rng.uniform(0.3, 2)
    if rng.random() < 0.3:  # the end of its range
        lost |= nearness + rng.uniform(0, 0.03) * field(1, 2) < rng.uniform(0.5, 0.9)
    return np.where(lost | _beyond_rim(height, width, rng), 0, typical_m / nearness.clip(0.1)).astype("f4")


def _fray(nearness: np.ndarray, across: np.ndarray, down: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Edges wander, and near things may swell; slopes stay smooth."""
    rows, columns = np.indices(nearness.shape, np.float32)
    jitter_px = rng.uniform(0, 0.7)
    swollen = cv2.dilate(nearness, np.ones((2, 2))) if rng.random() < 0.25 else nearness
    maps = columns + jitter_px * across, rows + jitter_px * down
    shifted = cv2.remap(swollen, *maps, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    return np.where(np.abs(shifted - nearness) > _EDGE * nearness, shifted, nearness)


def _shadows(nearness: np.ndarray, disparity_px: float) -> np.ndarray:
    """What a projector or a second lens, to one side, cannot see."""
    flip = np.s_[:, :: 1 if disparity_px > 0 else -1]
    columns = np.arange(nearness.shape[1], dtype=np.float32) + abs(disparity_px) * nearness[flip]
    return (columns < np.maximum.accumulate(columns, axis=1) - 0.01)[flip]


def _beyond_rim(height: int, width: int, rng: np.random.Generator) -> np.ndarray:
    """Blind margins, and the corners that a wide lens does not light."""
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]  # type: ignore[misc]
    top, bottom, left, right = 1 - rng.uniform(0, 0.4, 4) * (rng.random(4) < 0.25)
    return (y < -top) | (y > bottom) | (x < -left) | (x > right) | (x * x + y * y > rng.uniform(1, 7))
