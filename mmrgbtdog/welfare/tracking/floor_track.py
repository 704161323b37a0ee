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

_CLEAR_SCORES = (0.04, 0.2)  # the joints' mean, from no trust to full
_EXAMINED_DOUBT = 0.3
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
        rows["prediction"][seen] = _predict(sightings[firsts])[which]
    frames["motion"][seen], frames["flag"] = sightings["motion"], chunk.flags
    frames["camera_moved"] = chunk.present[:, -1] | (
        bool(pen.floor) & (chunk.looks["displacement"] > _DISPLACED)
    )
    rows["frame"] = frames
    return rows


def _predict(sightings: np.ndarray) -> np.ndarray:
    opinions = opinion_features(sightings["joint_scores"], sightings["postures"])
    predictions = predict_from_joints(sightings["joints_px"], opinions=opinions)
    # With no clear joint, the networks only guess: the box gives the place, and the posture is unclear.
    doubt = np.interp(sightings["joint_scores"].mean(axis=1, dtype=float), _CLEAR_SCORES, (1, 0))[:, None]
    shift_px = doubt * (sightings["box_xyxy"].reshape(-1, 2, 2).mean(axis=1) - predictions["trunk_px"])
    for name in "trunk_px", "ground_px":
        predictions[name] += np.nan_to_num(shift_px)
    grounded = predictions["shapes"][:, :3]
    evenness = doubt * np.where(sightings["examined"], _EXAMINED_DOUBT, 1)[:, None]
    grounded += evenness * (grounded.mean(axis=1, keepdims=True) - grounded)
    return predictions
