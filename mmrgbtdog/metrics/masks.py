"""Silhouettes in part maps, and their overlap."""

import numpy as np

from mmrgbtdog import schema


def on_dog(part_map: np.ndarray) -> np.ndarray:
    """The silhouette in a part map."""
    return (part_map != schema.BACKGROUND) & (part_map != schema.UNLABELLED)
