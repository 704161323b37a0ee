"""Soft masks over points, for shaping and painting."""

import numpy as np
from numpy.typing import ArrayLike


def ramp(values: np.ndarray, zero_at: float, one_at: float) -> np.ndarray:
    """A smooth step from 0 to 1, in either direction."""
    t = np.clip((values - zero_at) / (one_at - zero_at), 0, 1)
    return t * t * (3 - 2 * t)


def spot(points: np.ndarray, centre: ArrayLike, radii: ArrayLike) -> np.ndarray:
    """A bell that is 1 at `centre` and 0.5 on the ellipsoid of `radii`."""
    return 0.5 ** (((points - np.asarray(centre)) / np.asarray(radii)) ** 2).sum(-1)
