"""The network's predictions in a run of frames: one row for each dog in each frame."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.io.video_masks import Patch
from mmrgbtdog.nets.crop import Crop
from mmrgbtdog.predict.dog import Dog
from mmrgbtdog.predict.tracking.legs.body_frame import LEG_ROWS
from mmrgbtdog.predict.tracking.legs.candidates import CANDIDATES, leg_candidates

_MARGIN_CELLS = 2

Row = tuple[int, int, np.ndarray, np.ndarray, Patch | None, np.ndarray]


@dataclass(frozen=True)
class FramePredictions:
    frames: np.ndarray  # (N,) rising
    owners: np.ndarray  # (N,) the number of the tracklet or, once that is known, of the individual
    keypoints: np.ndarray  # (N, K, 2) float32
    scores: np.ndarray  # (N, K) float32
    patches: np.ndarray  # (N,) objects: a `Patch`, or None for no mask
    leg_candidates: np.ndarray  # (N, 8, C, 4) float32; NaN where there are none

    @classmethod
    def of(cls, rows: Sequence[Row], count: int) -> "FramePredictions":
        """From rows in the fields' order, each with `count` keypoints."""
        frames, owners, keypoints, scores, patches, candidates = zip(*rows, strict=True) if rows else [()] * 6
        return cls(
            np.array(frames, int),
            np.array(owners, int),
            np.array(keypoints, np.float32).reshape(-1, count, 2),
            np.array(scores, np.float32).reshape(-1, count),
            np.array(patches, object),
            np.array(candidates, np.float32).reshape(-1, len(LEG_ROWS), CANDIDATES, 4),
        )

    @classmethod
    def joined(cls, parts: Sequence["FramePredictions"]) -> "FramePredictions":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __getitem__(self, rows: np.ndarray) -> "FramePredictions":
        return FramePredictions(*(getattr(self, field.name)[rows] for field in fields(self)))

    def arrays(self) -> dict[str, np.ndarray]:
        """For an npz file, which cannot hold objects."""
        patches = [patch or Patch(0, 0, b"") for patch in self.patches]
        places = np.array([(patch.x, patch.y, len(patch.png)) for patch in patches], int).reshape(-1, 3)
        pngs = np.frombuffer(b"".join(patch.png for patch in patches), np.uint8)
        return {field.name: getattr(self, field.name) for field in fields(self)} | {
            "patches": places,
            "pngs": pngs,
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "FramePredictions":
        places = arrays["patches"]
        pngs = np.split(arrays["pngs"], places[:, 2].cumsum())
        patches = [
            Patch(x, y, png.tobytes()) if length else None
            for (x, y, length), png in zip(places.tolist(), pngs, strict=False)
        ]
        columns = arrays | {"patches": np.array(patches, object)}
        return cls(*(columns[field.name] for field in fields(cls)))


def as_row(frame: int, owner: int, dog: Dog, keypoint_set: schema.KeypointSet) -> Row:
    """The little that is kept of a dog. `keypoint_set` is that of the network's heatmaps."""
    candidates = leg_candidates(dog.heatmaps, keypoint_set, dog.crop)
    return frame, owner, dog.keypoints, dog.keypoint_scores, _cut_patch(dog), candidates


def _cut_patch(dog: Dog) -> Patch | None:
    """The dog's part labels within its outline's box, which costs far less than the whole frame's."""
    if dog.outline_xyxy is None:
        return None
    margin = _MARGIN_CELLS / dog.crop.zoom
    low = np.floor(dog.outline_xyxy[:2] - margin).astype(int).clip(0)
    high = np.minimum(np.ceil(dog.outline_xyxy[2:] + margin).astype(int), dog.photo_shape[::-1])
    from_window = np.column_stack([dog.crop.matrix[:, :2], dog.crop.to_crop(low)])
    labels = Crop(from_window, dog.crop.size).paste_labels(dog.parts, *(high - low)[::-1].tolist())
    return Patch.of(labels if dog.has_parts else np.uint8(schema.UNKNOWN_PART) * (labels > 0), *low.tolist())
