"""The pen tracker's sightings as the track that the welfare measures read."""

from collections.abc import Sequence
from datetime import datetime, time
from pathlib import Path

import numpy as np

from mmrgbtdog.welfare.keypoint_net import opinion_features, predict_from_joints
from mmrgbtdog.welfare.pens import PenLayout
from mmrgbtdog.welfare.pictured import PICTURED, store_pictured_track
from mmrgbtdog.welfare.track import Track, empty_frames
from mmrgbtdog.welfare.tracking.occupants import Occupants, TrackedVideo, read_occupants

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
    # Examining a prediction changes its postures.
    _, firsts, which = np.unique(
        2 * sightings["prediction"] + sightings["examined"], return_index=True, return_inverse=True
    )
    rows["prediction"] = np.nan
    if seen.any():
        fresh = sightings[firsts]
        opinions = opinion_features(fresh["joint_scores"], fresh["postures"])
        rows["prediction"][seen] = predict_from_joints(fresh["joints_px"], opinions=opinions)[which]
    frames["motion"][seen], frames["flag"] = sightings["motion"], chunk.flags
    frames["camera_moved"] = chunk.present[:, -1] | (
        bool(pen.floor) & (chunk.looks["displacement"] > _DISPLACED)
    )
    rows["frame"] = frames
    return rows
