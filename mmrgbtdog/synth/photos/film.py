"""What a camera does to the light it gathers. Nothing here moves a pixel, so the labels hold."""

from functools import cache

import cv2
import numpy as np
from numba import njit

from mmrgbtdog.synth.photos.draws import log_uniform

_GRAIN_SLACK = 4096


@cache
def _grain(count: int) -> np.ndarray:
    return np.random.default_rng(0).normal(0, 16, count + _GRAIN_SLACK).astype(np.int8)


def develop(rng: np.random.Generator, rgb: np.ndarray) -> np.ndarray:
    """Softening or sharpening, exposure, white balance, tone curve, haze and sensor noise."""
    padded = cv2.copyMakeBorder(rgb, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    gains = np.full(rgb.shape[1:], rng.normal(1, 0.02, 3) * rng.uniform(0.92, 1.15) / 255, np.float32).ravel()
    grain = _grain(rgb.size)[rng.integers(_GRAIN_SLACK) :][: rgb.size].reshape(len(rgb), -1)
    blur, contrast, haze = rng.uniform(-0.03, 0.17), rng.uniform(0, 0.4), 0.09 * rng.random() ** 2
    settings = np.array([blur, contrast, haze, log_uniform(rng, 0.7, 4) / 16], np.float32)
    return _develop(padded.reshape(len(padded), -1), gains, grain, *settings).reshape(rgb.shape)


@njit(cache=True, fastmath=True)
def _develop(
    padded: np.ndarray,
    gains: np.ndarray,
    grain: np.ndarray,
    blur: float,
    contrast: float,
    haze: float,
    noise: float,
) -> np.ndarray:
    """One vectorised pass over rows of interleaved channels."""
    result = np.empty(grain.shape, np.uint8)
    one, white = np.float32(1), np.float32(255)
    centre, floor = one - np.float32(4) * blur, white * haze
    for y in range(len(result)):
        above, here, below, out, specks = padded[y], padded[y + 1], padded[y + 2], result[y], grain[y]
        for x in range(len(out)):
            around = np.float32(np.int32(above[x + 3] + below[x + 3] + here[x] + here[x + 6]))
            level = min((centre * np.float32(here[x + 3]) + blur * around) * gains[x], one)
            level += contrast * level * (one - level) * (level + level - one)
            value = floor + (white - floor) * level + noise * np.float32(specks[x])
            out[x] = np.int32(min(max(value, np.float32(0)), white))
    return result
