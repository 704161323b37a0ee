"""The pen tracker's sightings as the track that the welfare measures read."""

from collections.abc import Sequence
from datetime import datetime, time
from pathlib import Path

import numpy as np

from mmrgbtdog.welfare.keypoint_net import predict_from_joints
from mmrgbtdog.welfare.pens import PenLayout
from mmrgbtdog.welfare.pictured import PICTURED, store_pictured_track
from mmrgbtdog.welfare.track import Track, empty_frames
from mmrgbtdog.welfare.tracking.occupants import Occupants, TrackedVideo, read_occupants

# The pose model's posture head has seen real dogs; the keypoint network has seen more pens from above.
_HEAD_WEIGHT, _JOINTS_WEIGHT, _LEAST_CHANCE = 0.6, 0.5, 0.01
_DISPLACED = 0.04  # of the picture: the floor's corners no longer hold


def store_pen_track(
    path: Path,
    videos: Sequence[TrackedVideo],
    pen: PenLayout,
    clock_s: float | None = None,
    start: datetime | time | None = None,
    cautions: Sequence[str] = (),
) -> Track:
    """Write to `path` the track of one pen's `videos`. `start` is the first frame's time of day."""
    blocks = (_pictured(chunk, pen) for chunk in read_occupants(videos))
    return store_pictured_track(path, blocks, pen, clock_s, start, cautions)


def _pictured(chunk: Occupants, pen: PenLayout) -> np.ndarray:
    rows, seen = np.zeros(len(chunk.looks), PICTURED), chunk.dog >= 0
    frames, sightings = empty_frames(chunk.times_s), chunk.sightings[chunk.dog[seen]]
    _, firsts, which = np.unique(sightings["prediction"], return_index=True, return_inverse=True)
    rows["prediction"] = np.nan
    if seen.any():
        predictions = predict_from_joints(sightings["joints_px"][firsts])[which]
        head = np.nan_to_num(sightings["postures"], nan=1).clip(_LEAST_CHANCE) ** _HEAD_WEIGHT
        both = head * predictions["shapes"].clip(_LEAST_CHANCE) ** _JOINTS_WEIGHT
        predictions["shapes"] = both / both.sum(axis=1, keepdims=True)
        rows["prediction"][seen] = predictions
    frames["motion"][seen], frames["flag"] = sightings["motion"], chunk.flags
    frames["camera_moved"] = chunk.present[:, -1] | (
        bool(pen.floor) & (chunk.looks["displacement"] > _DISPLACED)
    )
    rows["frame"] = frames
    return rows
