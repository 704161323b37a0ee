"""The track of a dog in ordinary or infrared video, from the keypoints that `predict` wrote."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
from tqdm import tqdm

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.labels.names import match_names
from mmrgbtdog.io.video_tracks import Tracks, iter_tracks
from mmrgbtdog.schema import JOINTS
from mmrgbtdog.welfare.floor import Floor, guess_homography, to_floor
from mmrgbtdog.welfare.keypoint_net import (
    AHEAD_LENGTHS,
    FEWEST_JOINTS,
    PREDICTION,
    confident_keypoints,
    predict_from_joints,
)
from mmrgbtdog.welfare.measures import FLAGS
from mmrgbtdog.welfare.track import FRAME, Track, empty_frames, read_track, write_track

_SAMPLES_A_BLOCK = 100
_SHALLOW, _STEEP = 0.26, 0.82  # the sines of 15 and 55 degrees
# A dog that does not stir for so long is likelier to be lying. The odds are for each of SHAPES.
_FROZEN_S, _FROZEN_ODDS = 8, (0.03, 0.1, 1, 0.003)
_SPOOLED = np.dtype([("frame", FRAME), ("prediction", PREDICTION)])


def store_video_track(
    path: Path,
    videos: Sequence[tuple[Path, float]],
    floor: Floor | None = None,
    clock_s: float | None = None,
    cautions: Sequence[str] = (),
) -> Track:
    """Write to `path` the track of one fixed camera's `videos`: each one's CSV, and its start in seconds.

    Lengths are metres with a `floor`, and body lengths without.
    """
    # The floor is known only when every frame has been read, so the predictions wait on disk.
    with TemporaryFile() as spool:
        kept, size = [np.zeros(0, PREDICTION)], (0, 0)
        for rows, size in _read_videos(videos):  # noqa: B007
            spool.write(rows.tobytes())
            seen = rows["prediction"][
                np.isfinite(rows["prediction"]["length_px"]) & (rows["frame"]["flag"] == 0)
            ]
            kept.append(seen[:: len(rows) // _SAMPLES_A_BLOCK + 1].copy())
        sample = np.concatenate(kept)
        homography, body_length = _calibrate(sample, size, floor)

        def blocks() -> Iterator[np.ndarray]:
            spool.seek(0)
            while len(rows := np.frombuffer(spool.read(3000 * _SPOOLED.itemsize), _SPOOLED)):
                yield _on_floor(rows, homography, body_length)

        cautions = (*cautions, *_cautions(sample, floor))
        write_track(path, Track(blocks, "m" if floor else "body lengths", body_length, clock_s, cautions))
    return read_track(path)


def _read_videos(videos: Sequence[tuple[Path, float]]) -> Iterator[tuple[np.ndarray, tuple[int, int]]]:
    """Blocks of `_SPOOLED`, and the size of the picture."""
    end_s, size = -np.inf, None
    with tqdm(unit="frame", disable=None, delay=2) as bar:
        for csv_path, start_s in sorted(videos, key=lambda video: video[1]):
            for block in iter_tracks(csv_path):
                size = size or (block.width, block.height)
                if size != (block.width, block.height):
                    raise InputError(f"{csv_path}: its video is of another size. Give one camera's videos.")
                if block.first_frame == 0:
                    names = _joint_names(csv_path, block.names)
                rows = _read_block(block, names, start_s)
                # Where two files overlap, the moment counts once.
                if len(rows := rows[rows["frame"]["time_s"] > end_s]):
                    end_s = rows["frame"]["time_s"][-1]
                    yield rows, size
                bar.update(len(block.times_s))


def _joint_names(csv_path: Path, names: Sequence[str]) -> dict[int, int]:
    """The joint that each column holds, for the columns that hold one."""
    found = {i: JOINTS.index(name) for i, name in enumerate(match_names(names, csv_path)) if name in JOINTS}
    if len(found) < FEWEST_JOINTS:
        raise InputError(
            f"{csv_path}: postures need {FEWEST_JOINTS} of the standard joints, and it has {len(found)}. "
            "Run `mmrgbtdog predict` with `keypoints='rgbt'`."
        )
    return found


def _read_block(block: Tracks, joints: dict[int, int], start_s: float) -> np.ndarray:
    present = np.isfinite(block.keypoints).any(axis=(2, 3))
    dog = np.arange(len(present)), present.argmax(axis=1)
    keypoints = confident_keypoints(block.keypoints[dog], block.scores[dog])
    joints_px = np.full((len(present), len(JOINTS), 2), np.nan, np.float32)
    joints_px[:, list(joints.values())] = keypoints[:, list(joints)]
    rows = np.zeros(len(present), _SPOOLED)
    rows["frame"], rows["prediction"] = empty_frames(block.times_s + start_s), predict_from_joints(joints_px)
    rows["frame"]["flag"] = (present.sum(axis=1) > 1) * (1 + FLAGS.index("second_dog"))
    rows["frame"]["cut"][0] = block.first_frame == 0
    return rows


def _calibrate(sample: np.ndarray, size: tuple[int, int], floor: Floor | None) -> tuple[np.ndarray, float]:
    """The homography to the floor, and the dog's length there."""
    if not len(sample):
        return np.eye(3), np.nan
    # The size of a dog on its feet is the surest.
    standing = sample[sample["shapes"][:, 0] > 0.8]
    sample = standing if len(standing) >= 20 else sample
    if floor is None:
        return guess_homography(sample, *size), 1.0
    half_px = sample["length_px"][:, None] * (0.5, 0)
    left, right = (to_floor(floor.homography, sample["ground_px"] + side * half_px) for side in (-1, 1))
    return floor.homography, float(np.median(np.linalg.norm(right - left, axis=1)))


def _on_floor(rows: np.ndarray, homography: np.ndarray, body_length: float) -> np.ndarray:
    frames, predictions = rows["frame"].copy(), rows["prediction"]
    frames["position"], frames["shapes"] = (
        to_floor(homography, predictions["ground_px"]),
        predictions["shapes"],
    )
    ahead = to_floor(homography, predictions["ground_px"] + predictions["ahead_px"]) - frames["position"]
    frames["facing"] = ahead / (AHEAD_LENGTHS * body_length)
    frames["shapes"][_frozen(frames["time_s"], predictions)] *= _FROZEN_ODDS
    frames["shapes"] /= frames["shapes"].sum(axis=1, keepdims=True)
    return frames


def _frozen(times_s: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """Whether the prediction has hardly changed for a while round each frame, as when the picture has not."""
    steps_px = np.linalg.norm(np.diff(predictions["ground_px"], axis=0, prepend=np.nan), axis=1)
    same = np.r_[0, np.cumsum(steps_px < 1e-4 * predictions["length_px"])]
    first, stop = np.searchsorted(times_s, [times_s - _FROZEN_S / 2, times_s + _FROZEN_S / 2])
    return same[stop] - same[first] > 0.7 * (stop - first)


def _cautions(sample: np.ndarray, floor: Floor | None) -> tuple[str, ...]:
    cautions = [
        "In ordinary video a person in the pen is not noticed, and the camera must not have moved.",
        "Video is read less surely than depth: some bouts are missed or mistaken, so watch each clip.",
    ]
    if floor is None:
        cautions.append("The floor's corners were not given, so distance and the map are estimates.")
    if len(sample) and np.median(sample["steepness"]) < _SHALLOW:
        cautions.append("The camera looks nearly level, so distance and the shapes of routes are unreliable.")
    if len(sample) and np.median(sample["steepness"]) > _STEEP:
        cautions.append(
            "The camera looks nearly straight down, so postures and wall bouncing are unreliable."
        )
    return tuple(cautions)
