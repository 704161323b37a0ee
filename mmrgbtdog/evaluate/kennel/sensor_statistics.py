"""Measures of a structured-light sensor's faults, which need no ground truth.

Each takes (N, H, W) depth in millimetres, with 0 for no reading, so that real and simulated frames
go through the same code.
"""

import numpy as np
from scipy import ndimage

_EDGE_PER_M = 0.1


def _inverse_per_m(frames_mm: np.ndarray) -> np.ndarray:
    return (frames_mm > 0) * np.float32(1000) / np.maximum(frames_mm, 1).astype(np.float32)


def step_per_m(frames_mm: np.ndarray) -> float:
    """The spacing of the values that occur, in inverse depth."""
    values = np.unique(frames_mm[frames_mm > 1300])
    return float(np.median(-np.diff(1000 / values)))


def flicker(frames_mm: np.ndarray) -> tuple[float, float, float]:
    """On still surfaces: the spread over time in steps, and its correlation 1 and 4 pixels apart."""
    steps = _inverse_per_m(frames_mm) / step_per_m(frames_mm)
    still = (steps > 0).all(axis=0) & (np.ptp(steps, axis=0) < 5)
    change = (steps - steps.mean(axis=0)) * still
    near, far = (np.sum(change[..., lag:] * change[..., :-lag]) / np.sum(change**2) for lag in (1, 4))
    return float(np.sqrt(steps[:, still].var(axis=0, ddof=1).mean())), float(near), float(far)


def roughness_steps(frames_mm: np.ndarray) -> float:
    """The median over unbroken 15-pixel patches of their spread about the local mean."""
    steps, patch = _inverse_per_m(frames_mm) / step_per_m(frames_mm), (1, 15, 15)
    spread = ndimage.uniform_filter((steps - ndimage.uniform_filter(steps, patch)) ** 2, patch)
    unbroken = ndimage.minimum_filter(steps, (1, 29, 29)) > 0
    return float(np.sqrt(np.median(spread[unbroken])))


def edge_jitter_px(frames_mm: np.ndarray) -> float:
    """The spread over time of where a still outline crosses a row."""
    seen = frames_mm > 0
    outline = np.median(seen, axis=0) > 0.5
    rows, columns = np.nonzero(outline[:, 6:-6] != outline[:, 7:-5])
    across = seen[:, rows[:, None], columns[:, None] + np.arange(1, 13)]
    clean = (np.ptp(across[..., [0, -1]].astype(int), axis=0) == 0).all(axis=1)
    clean &= (across[0, :, 0] != across[0, :, -1]) & (columns < frames_mm.shape[2] - 60) & (columns > 10)
    return float(np.sqrt(across[:, clean].sum(axis=2).var(axis=0, ddof=1).mean()))


def _gaps(frames_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Between each two readings in a row: the pixels missing, and the rise in inverse depth."""
    inverse = _inverse_per_m(frames_mm).reshape(-1, frames_mm.shape[2])
    rows, columns = np.nonzero(inverse)
    missing, rise = np.diff(columns) - 1, np.diff(inverse[rows, columns])
    close = (np.diff(rows) == 0) & (missing < 30)
    return missing[close], rise[close]


def shadows(frames_mm: np.ndarray) -> tuple[float, float]:
    """Pixels missing for each 1/m of an edge's jump, on the left of a near object and on its right."""
    missing, rise = _gaps(frames_mm)
    left, right = rise > _EDGE_PER_M, rise < -_EDGE_PER_M
    return missing[left].sum() / rise[left].sum(), missing[right].sum() / -rise[right].sum()


def dropout_percent(frames_mm: np.ndarray) -> float:
    """The share of a surface's pixels that lie in holes, away from edges."""
    missing, rise = _gaps(frames_mm)
    inside = missing[np.abs(rise) < _EDGE_PER_M / 4]
    return 100 * inside.sum() / (inside.sum() + len(inside))
