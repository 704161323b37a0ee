"""The things in a frame that could be a dog or a person."""

from collections.abc import Iterator

import numpy as np

from mmrgbtdog.depth.animal import has_animal_size
from mmrgbtdog.depth.blob import Blob, find_blobs
from mmrgbtdog.depth.pen import Pen
from mmrgbtdog.depth.sightings import stands_clear

_MAX_AREA_M2 = 3.0  # a person beside a large dog


def find_things(depth_m: np.ndarray, pen: Pen) -> Iterator[Blob]:
    """Largest first. A loose part that has joined one thing is not given again."""
    claimed = np.zeros(depth_m.shape, bool)
    for blob in find_blobs(depth_m, pen, _MAX_AREA_M2, claimed):
        if (has_animal_size(blob) or _is_tall(blob)) and stands_clear(blob, pen):
            claimed[tuple(blob.pixels.T[::-1])] = True
            yield blob


def _is_tall(blob: Blob) -> bool:
    return bool(blob.points_m[:, 2].max() > 0.9 and blob.distance_m.max() > 0.05)
