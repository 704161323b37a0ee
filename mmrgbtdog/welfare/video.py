"""The track of a dog in video, from the keypoints that `predict`, or the report of 0.2.0, wrote."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.labels.names import match_names
from mmrgbtdog.io.video_tracks import Tracks, iter_tracks, read_info, tracks_files
from mmrgbtdog.schema import JOINTS
from mmrgbtdog.welfare.floor import Floor
from mmrgbtdog.welfare.keypoint_net import FEWEST_JOINTS, confident_keypoints, predict_from_joints
from mmrgbtdog.welfare.measures import FLAGS
from mmrgbtdog.welfare.pens import PenLayout
from mmrgbtdog.welfare.pictured import PICTURED, store_pictured_track
from mmrgbtdog.welfare.track import REST_WITHOUT_PIXELS, Track, empty_frames

# A dog that does not stir for so long is likelier to be lying. The odds are for each of `POSTURES`.
_FROZEN_S, _FROZEN_ODDS = 8, (0.03, 0.1, 1, 0.003)
_UNNOTICED = "In tracks from `predict` a person in the pen is not noticed, nor is a camera that moves."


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
    infos = [read_info(tracks_files(csv_path).info) for csv_path, _ in videos]
    sizes = [(info["width"], info["height"]) for info in infos]
    for (csv_path, _), size in zip(videos, sizes, strict=True):
        if size != sizes[0]:
            raise InputError(f"{csv_path}: its video is of another size. Give one camera's videos.")
    pen = replace(PenLayout.whole(sizes[0] if sizes else (1, 1)), floor=floor)
    cautions = *cautions, _UNNOTICED, REST_WITHOUT_PIXELS
    return store_pictured_track(path, _read_videos(videos), pen, clock_s, None, cautions)


def _read_videos(videos: Sequence[tuple[Path, float]]) -> Iterator[np.ndarray]:
    with tqdm(unit="frame", disable=None, delay=2) as bar:
        for csv_path, start_s in sorted(videos, key=lambda video: video[1]):
            for block in iter_tracks(csv_path):
                if block.first_frame == 0:
                    names = _joint_names(csv_path, block.names)
                yield _read_block(block, names, start_s)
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
    rows = np.zeros(len(present), PICTURED)
    rows["frame"], rows["prediction"] = empty_frames(block.times_s + start_s), predict_from_joints(joints_px)
    rows["frame"]["flag"] = (present.sum(axis=1) > 1) * (1 + FLAGS.index("second_dog"))
    rows["frame"]["cut"][0] = block.first_frame == 0
    postures = rows["prediction"]["shapes"]
    postures[_frozen(rows["frame"]["time_s"], rows["prediction"])] *= _FROZEN_ODDS
    postures /= postures.sum(axis=1, keepdims=True)
    return rows


def _frozen(times_s: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """Whether the prediction has hardly changed for a while round each frame, as when the picture has not."""
    steps_px = np.linalg.norm(np.diff(predictions["ground_px"], axis=0, prepend=np.nan), axis=1)
    same = np.r_[0, np.cumsum(steps_px < 1e-4 * predictions["length_px"])]
    first, stop = np.searchsorted(times_s, [times_s - _FROZEN_S / 2, times_s + _FROZEN_S / 2])
    return same[stop] - same[first] > 0.7 * (stop - first)
