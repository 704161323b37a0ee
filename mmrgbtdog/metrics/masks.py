"""Silhouettes in part maps, and their overlap."""

import numpy as np
from numpy.typing import ArrayLike

from mmrgbtdog import schema


def on_dog(part_map: np.ndarray) -> np.ndarray:
    """The silhouette in a part map."""
    return (part_map != schema.BACKGROUND) & (part_map != schema.UNLABELLED)


def iou_of_areas(intersection: ArrayLike, union: ArrayLike) -> np.ndarray:
    """From 0 to 1. NaN where both masks are empty, which says nothing about a model."""
    with np.errstate(invalid="ignore"):
        return np.divide(intersection, union)


def mask_iou(one: np.ndarray, other: np.ndarray) -> float:
    """The intersection over union of two boolean masks; NaN if both are empty."""
    return float(iou_of_areas(np.count_nonzero(one & other), np.count_nonzero(one | other)))
