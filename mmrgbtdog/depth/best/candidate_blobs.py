"""The blobs in a frame that could be a dog or a person."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mmrgbtdog.depth.scene.animal import has_animal_size
from mmrgbtdog.depth.scene.blob import Blob, distance_transform, find_blobs
from mmrgbtdog.depth.scene.detections import stands_clear
from mmrgbtdog.depth.scene.pen import Pen

_MAX_AREA_M2 = 3.0  # a person beside a large dog
_STOUT_M = 0.06


def find_candidate_blobs(depth_m: np.ndarray, pen: Pen) -> Iterator[Blob]:
    """Largest first. A loose part that has joined one candidate is not given again."""
    claimed = np.zeros(depth_m.shape, bool)
    for blob in find_blobs(depth_m, pen, _MAX_AREA_M2, claimed):
        sized = has_animal_size(blob) or _is_tall(blob)
        if not sized and blob.distance_m.max() > _STOUT_M:
            blob = _stout_part(blob)
            sized = has_animal_size(blob)
        if sized and stands_clear(blob, pen):
            claimed[tuple(blob.pixels.T[::-1])] = True
            yield blob


def _stout_part(blob: Blob) -> Blob:
    """Without long thin objects, such as a kerb that a dog lies against before the background is known."""
    core = blob.distance_m > 0.6 * blob.distance_m.max()
    depth_m = blob.depth_m * (distance_transform(~core) < 2.5 * blob.distance_px[core].max())
    return replace(blob, depth_m=depth_m, distance_px=distance_transform(depth_m > 0))


def _is_tall(blob: Blob) -> bool:
    return bool(blob.points_m[:, 2].max() > 0.9 and blob.distance_m.max() > 0.05)
