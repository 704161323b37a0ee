"""Random draws that scenes share."""

import colorsys
import math
from collections.abc import Mapping
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def pick(rng: np.random.Generator, shares: Mapping[T, float]) -> T:
    """One key, by its share. `Generator.choice` takes twenty times as long."""
    left = rng.random() * sum(shares.values())
    for key, share in shares.items():  # noqa: B007
        left -= share
        if left < 0:
            break
    return key


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def either_sign(rng: np.random.Generator) -> int:
    return 1 if rng.random() < 0.5 else -1


def dyed_colour(rng: np.random.Generator, vividness: float = 0.8) -> np.ndarray:
    """sRGB of something man-made: often drab, at times vivid."""
    saturation = vividness * rng.random() ** (1.5 / vividness - 1)
    return np.array(colorsys.hsv_to_rgb(rng.random(), saturation, rng.uniform(0.1, 0.9)))


def direction(azimuth: float, elevation: float = 0) -> np.ndarray:
    """The unit vector at these angles, in radians, from +X towards +Y and above the floor."""
    level = math.cos(elevation)
    return np.array([level * math.cos(azimuth), level * math.sin(azimuth), math.sin(elevation)])
