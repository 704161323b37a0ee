"""A structured-light depth sensor of the first Kinect's kind.

It measures disparity, so its errors are even in inverse depth. `tools/compare_depth_sensor.py` sets
the effect of these constants beside real frames.
"""

from functools import lru_cache

import cv2
import numpy as np
from numba import njit

METRES_PER_UNIT = 0.001
STEP_PER_M = 0.0029  # one step of disparity, in inverse depth
_RANGE_M = (0.5, 6.0)
_FLICKER_STEPS, _PATTERN_STEPS = 0.45, 0.62  # noise that changes with each frame, and noise that stays
_JITTER_PX = 0.7
_SHADOW_BASELINE_M = 0.016  # what is left of the projector's 75 mm in frames registered to colour
_LEAST_RETURN = 0.0045  # reflectance x cosine / distance squared, below which half the pixels drop out
_RETURN_SPREAD = 0.75  # of its logarithm
_EDGE_PER_M = 0.04  # a jump in inverse depth that counts as an edge
_EDGE_DROPOUT = 0.3  # in standard deviations of the dropout field
_BLIND_COLUMNS = 8
_SUBSTEPS = 16

Window = tuple[slice, slice]  # rows and columns
WHOLE_PICTURE = (slice(0, None), slice(0, None))


class Sensor:
    """`ambient` is how much stronger than indoors a return must be: sunlight drowns the pattern."""

    def __init__(self, shape: tuple[int, int], focal_px: float, seed: int, ambient: float = 1.0) -> None:
        self._shape, self._focal_px, self._seed, self._ambient = shape, focal_px, seed, ambient

    def read(
        self, depth_m: np.ndarray, reflectance: np.ndarray, frame: int, window: Window = WHOLE_PICTURE
    ) -> np.ndarray:
        """uint16 millimetres, 0 for no reading, from true depth that is infinite where there is nothing.

        The same `frame` gives the same noise. Only the `window` of the picture is read and returned.
        """
        rng = np.random.default_rng([self._seed, frame])
        speckle, ragged, blotchy, pattern, fixed_blotches = _noise_fields(self._shape, self._seed)

        def fresh(field: np.ndarray) -> np.ndarray:
            return _cut(field, self._shape, rng)[window]

        steps = np.divide(_SUBSTEPS / STEP_PER_M, np.maximum(depth_m[window], 0.1))
        # Matching a window of the pattern rounds corners, and loses what is under three pixels wide.
        steps = cv2.medianBlur(steps.astype(np.uint16), 5)
        blotches = 0.85 * fixed_blotches[window] + 0.53 * fresh(blotchy)
        least_return = _LEAST_RETURN * self._ambient * np.exp(_RETURN_SPREAD * blotches)
        _drop_out(steps, reflectance[window], least_return, blotches, self._focal_px)
        noise = _FLICKER_STEPS * fresh(speckle) + _PATTERN_STEPS * pattern[window]
        depth = _measure(steps, noise, fresh(ragged), fresh(ragged))
        depth[:, max(self._shape[1] - _BLIND_COLUMNS - window[1].start, 0) :] = 0
        return depth


@lru_cache(maxsize=4)
def _noise_fields(shape: tuple[int, int], seed: int) -> tuple[np.ndarray, ...]:
    """Frames take cuts from the first three, which costs far less than fresh noise; the last two stay."""
    rng = np.random.default_rng(seed)
    speckle = _field(shape, rng, {0.0: 0.08, 1.0: 0.48, 3.0: 0.32, 12.0: 0.12})
    ragged = _field(shape, rng, {0.0: 0.2, 1.6: 0.8})
    blotchy = _field(shape, rng, {1.6: 0.35, 5.0: 0.65})
    pattern = _cut(_field(shape, rng, {2.0: 0.6, 8.0: 0.2, 30.0: 0.2}), shape, rng)
    return speckle, ragged, blotchy, pattern, _cut(blotchy, shape, rng)


def _field(
    shape: tuple[int, int], rng: np.random.Generator, variance_by_blur_px: dict[float, float]
) -> np.ndarray:
    height, width = (size + 256 for size in shape)
    field = np.zeros((height, width), np.float32)
    for blur_px, variance in variance_by_blur_px.items():
        layer: np.ndarray = rng.standard_normal((height, width), np.float32)
        layer = cv2.GaussianBlur(layer, (0, 0), blur_px) if blur_px else layer
        field += layer * np.sqrt(variance) / layer.std()
    return field


def _cut(field: np.ndarray, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    top, left = rng.integers(np.subtract(field.shape, shape))
    return field[top : top + shape[0], left : left + shape[1]]


@njit(cache=True, fastmath=True)
def _drop_out(
    steps: np.ndarray,
    reflectance: np.ndarray,
    least_return: np.ndarray,
    blotches: np.ndarray,
    focal_px: float,
) -> None:
    """Zero, in place, what is in the projector's shadow, returns too little light or frays at an edge."""
    inverse = steps.astype(np.float32) * np.float32(STEP_PER_M / _SUBSTEPS)
    height, width = steps.shape
    for y in range(height):
        above, below = max(y - 2, 0), min(y + 2, height - 1)
        lit_before = np.inf  # the projector is to the right, so shadows fall to the left
        for x in range(width - 1, -1, -1):
            here = inverse[y, x]
            if here == 0:
                continue
            projector_x = x - focal_px * _SHADOW_BASELINE_M * here
            shadowed = projector_x > lit_before
            lit_before = min(lit_before, projector_x)
            left, right = abs(inverse[y, max(x - 2, 0)] - here), abs(inverse[y, min(x + 2, width - 1)] - here)
            up, down = abs(inverse[above, x] - here), abs(inverse[below, x] - here)
            # The gentler side gives the surface's slope, even beside an edge.
            tangent_squared = (min(left, right) ** 2 + min(up, down) ** 2) * (focal_px / 2 / here) ** 2
            weak = (reflectance[y, x] * here**2) ** 2 < least_return[y, x] ** 2 * (1 + tangent_squared)
            frayed = max(left, right, up, down) > _EDGE_PER_M and blotches[y, x] > _EDGE_DROPOUT
            if shadowed or weak or frayed or not 1 / _RANGE_M[1] < here < 1 / _RANGE_M[0]:
                steps[y, x] = 0


@njit(cache=True, fastmath=True)
def _measure(steps: np.ndarray, noise: np.ndarray, shift_x: np.ndarray, shift_y: np.ndarray) -> np.ndarray:
    height, width = steps.shape
    depth = np.zeros((height, width), np.uint16)
    for y in range(height):
        for x in range(width):
            own = np.float32(steps[y, x])
            row = min(max(int(y + 0.5 + _JITTER_PX * shift_y[y, x]), 0), height - 1)
            column = min(max(int(x + 0.5 + _JITTER_PX * shift_x[y, x]), 0), width - 1)
            shifted = np.float32(steps[row, column])
            # Jitter frays edges; it does not roughen a sloping floor.
            value = shifted if abs(shifted - own) > _EDGE_PER_M / STEP_PER_M * _SUBSTEPS else own
            if value > 0:
                whole_steps = np.floor(value / _SUBSTEPS + noise[y, x] + 0.5)
                depth[y, x] = int(1 / (whole_steps * STEP_PER_M * METRES_PER_UNIT) + 0.5)
    return depth
