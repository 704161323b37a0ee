"""From the dog's place in a video's pixels to its track on the floor."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from mmrgbtdog.welfare.floor import LevelCamera, guess_camera, to_floor
from mmrgbtdog.welfare.hours import hours_as_spells
from mmrgbtdog.welfare.keypoint_net import AHEAD_LENGTHS, PREDICTION
from mmrgbtdog.welfare.pens import PenLayout, inside
from mmrgbtdog.welfare.track import FRAME, Track, read_track, write_track

# A frame whose place, heading, postures and zones are still to be taken from its prediction.
PICTURED = np.dtype([("frame", FRAME), ("prediction", PREDICTION)])
_MOST_SAMPLES = 4000
_CUTOFF_HZ = 0.7  # lower than a depth camera's, since a place from one picture is less exact
_SPINE_HEIGHTS = np.array([0.58, 0.36, 0.24, 0.75])  # in body lengths, for each of `POSTURES`
_HIGH_LENGTHS = (1.5, 2.5)  # a camera's height, from where the spine first helps to where it is used alone
_SHALLOW, _STEEP = 0.26, 0.82  # the sines of 15 and 55 degrees


def store_pictured_track(
    path: Path,
    blocks: Iterable[np.ndarray],
    pen: PenLayout,
    clock_s: float | None,
    start: datetime | time | None,
    cautions: Sequence[str],
) -> Track:
    """Write to `path` the track of `blocks` of `PICTURED`. `start` is the first frame's time of day."""
    # The floor is known only when every frame has been read, so the predictions wait on disk.
    with TemporaryFile() as spool:
        first_s, end_s, last_px = np.inf, -np.inf, np.nan
        sample = standing = np.zeros(0, PREDICTION)
        for block in blocks:
            # Where two files overlap, the moment counts once.
            if not len(rows := block[block["frame"]["time_s"] > end_s]):
                continue
            frames, lengths_px = rows["frame"], rows["prediction"]["length_px"]
            first_s, end_s = min(first_s, frames["time_s"][0]), frames["time_s"][-1]
            spool.write(rows.tobytes())
            # Hours of one sleeping pose count once.
            fresh = np.isfinite(lengths_px) & (np.diff(lengths_px, prepend=last_px) != 0)
            seen = rows["prediction"][fresh & (frames["flag"] == 0)]
            # The first are kept, so that adding a night changes none before it.
            sample, last_px = np.concatenate([sample, seen])[:_MOST_SAMPLES], lengths_px[-1]
            standing = np.concatenate([standing, seen[seen["shapes"][:, 0] > 0.8]])[:_MOST_SAMPLES]
        sample = standing if len(standing) >= 20 else sample  # The size of a dog on its feet is the surest.
        camera, homography, body_length = _calibrate(sample, pen)

        def on_floor() -> Iterator[np.ndarray]:
            spool.seek(0)
            while len(rows := np.frombuffer(spool.read(3000 * PICTURED.itemsize), PICTURED)):
                yield _on_floor(rows, camera, homography, body_length, pen)

        track = Track(
            on_floor,
            "m" if pen.floor else "body lengths",
            body_length,
            clock_s,
            (*cautions, *_cautions(sample, pen)),
            tuple(zone.name for zone in pen.zones),
            hours_as_spells(pen.leave_out, start, first_s, end_s)
            if start is not None and pen.leave_out
            else (),
            _CUTOFF_HZ,
        )
        write_track(path, track)
    return read_track(path)


def _calibrate(sample: np.ndarray, pen: PenLayout) -> tuple[LevelCamera | None, np.ndarray, float]:
    """A guess at the camera, the homography to the floor, and the dog's length there."""
    if not len(sample):
        return None, np.eye(3), np.nan
    # The pen is taken for the whole picture, so that its results do not depend on what lies beside it.
    corners_px = np.clip(pen.outline_px, 0, pen.picture_size)
    low, high = corners_px.min(axis=0), corners_px.max(axis=0)
    camera = guess_camera(sample, tuple((low + high) / 2), (high - low).max())
    if pen.floor is None:
        return camera, camera.homography, 1.0
    homography, half_px = pen.floor.homography, sample["length_px"][:, None] * (0.5, 0)
    left, right = (to_floor(homography, sample["ground_px"] + side * half_px) for side in (-1, 1))
    return camera, homography, float(np.median(np.linalg.norm(right - left, axis=1)))


def _ground_px(predictions: np.ndarray, camera: LevelCamera | None) -> np.ndarray:
    """From a high camera the paws are hidden, and the floor is found more steadily beneath the spine."""
    if camera is None:
        return predictions["ground_px"]
    beneath_px = camera.beneath(predictions["trunk_px"], predictions["shapes"] @ _SPINE_HEIGHTS)
    share = np.interp(camera.lengths_up, _HIGH_LENGTHS, (0, 1))
    return predictions["ground_px"] + share * np.nan_to_num(beneath_px - predictions["ground_px"])


def _on_floor(
    rows: np.ndarray, camera: LevelCamera | None, homography: np.ndarray, body_length: float, pen: PenLayout
) -> np.ndarray:
    frames, predictions = rows["frame"].copy(), rows["prediction"]
    ground_px = _ground_px(predictions, camera)
    frames["position"], frames["shapes"] = to_floor(homography, ground_px), predictions["shapes"]
    ahead = to_floor(homography, ground_px + predictions["ahead_px"]) - frames["position"]
    frames["facing"] = ahead / (AHEAD_LENGTHS * body_length)
    for bit, zone in enumerate(pen.zones):
        frames["zones"] |= inside(zone.outline_px, ground_px).astype(np.uint16) << bit
    return frames


def _cautions(sample: np.ndarray, pen: PenLayout) -> list[str]:
    cautions = [
        "Video is read less surely than depth: some bouts are missed or mistaken, so watch each clip."
    ]
    if pen.floor is None:
        cautions.append("The floor's corners were not given, so distance and the map are estimates.")
    if len(sample) and np.median(sample["steepness"]) < _SHALLOW:
        cautions.append("The camera looks nearly level, so distance and the shapes of routes are unreliable.")
    if len(sample) and np.median(sample["steepness"]) > _STEEP:
        cautions.append("The camera looks nearly straight down, so postures and wall bouncing are less sure.")
    return cautions
