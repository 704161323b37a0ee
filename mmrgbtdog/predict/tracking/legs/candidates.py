"""The places where each leg joint may be in one frame, whichever side they belong to."""

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.decoding import find_modes
from mmrgbtdog.nets.crop import Crop
from mmrgbtdog.predict.tracking.legs.body_frame import LEG_ROWS

CANDIDATES = 4
# As fractions of the crop: a heatmap's bump, the reach of a candidate, and the least distance between two.
_BUMP, _REACH, _APART = 0.023, 0.045, 0.035
_UNCLAIMED = 0.08  # a cell that is this near to no candidate counts by half


def leg_candidates(heatmaps: np.ndarray | None, keypoint_set: schema.KeypointSet, crop: Crop) -> np.ndarray:
    """(8, CANDIDATES, 4) for each of `LEG_ROWS`: x and y in the photo, and the chances of left and of right.

    They are the modes of the two sides' heatmaps added together. The sum shows both legs even where the
    model cannot tell which is which. A joint that the model does not give is NaN.
    """
    candidates = np.full((len(LEG_ROWS), CANDIDATES, 4), np.nan, np.float32)
    if heatmaps is None:
        return candidates
    slots = np.full(len(schema.KEYPOINTS) + keypoint_set.own, -1)
    slots[keypoint_set.indices] = np.arange(len(heatmaps))
    maps = heatmaps[slots[LEG_ROWS]].clip(0)
    totals = maps.sum((2, 3), keepdims=True)
    given = (slots[LEG_ROWS] >= 0).all(1) & totals.all((1, 2, 3))
    if not given.any():
        return candidates
    maps = maps[given] / totals[given]
    places, _ = find_modes(maps.sum(1), _BUMP, CANDIDATES)
    repeated = np.tril(np.linalg.norm(places[:, :, None] - places[:, None], axis=3) < _APART, -1).any(2)
    across, down = (
        np.exp(np.maximum(-((((np.arange(cells) + 0.5) / cells - place[..., None]) / _REACH) ** 2) / 2, -20))
        for cells, place in zip(maps.shape[:1:-1], np.moveaxis(places, 2, 0), strict=True)
    )
    across, down = (across * ~repeated[..., None]).astype(np.float32), down.astype(np.float32)
    shared = maps / (down.swapaxes(1, 2) @ across + np.float32(_UNCLAIMED))[:, None]
    chances = ((down[:, None] @ shared) * across[:, None]).sum(3).swapaxes(1, 2) * (1 + 2 * _UNCLAIMED)
    candidates[given] = np.concatenate([crop.to_photo(places * crop.size - 0.5), chances], 2)
    return candidates
