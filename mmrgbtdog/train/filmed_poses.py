"""What the pose model predicts in filmed pens, beside the truth. From above, its errors are systematic."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import trange

from mmrgbtdog.body.motion.performance import Performance
from mmrgbtdog.io.images import read_photo
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.predict.network import DogNetwork
from mmrgbtdog.schema import JOINTS, POSTURES
from mmrgbtdog.synth.kennel.nights.filming import film_night
from mmrgbtdog.synth.kennel.nights.night import sample_looks, sample_night
from mmrgbtdog.welfare.keypoint_net import AHEAD_LENGTHS

_FRAMES_A_PEN = {"standing": 12, "moving": 20, "sitting": 9, "lying": 20, "rearing": 11}
_ACTS = [
    "stand",
    "sit",
    "lie",
    "rear",
    "curl",
    "flat",
    "doze",
    "wander",
    "roam",
    "play",
    "spinning",
    "wall_bouncing",
]
_MOUNTS = "overhead", "corner", "door", "overhead", "corner"


class FilmedPoses(NamedTuple):
    predictions: np.ndarray  # (N, 43, 3) x, y and score
    truth: np.ndarray  # (N, 6) the numbers of a `PREDICTION`
    postures: np.ndarray  # (N,) indices of `POSTURES`
    posture_scores: np.ndarray  # (N, 4) the pose model's own


def film_poses(pens: int, clips: Mapping[str, Performance]) -> FilmedPoses:
    """Some frames of each of so many dogs and pens of the training split."""
    network = DogNetwork("fast")
    each = [_one_pen(seed, clips, network) for seed in trange(pens, disable=None)]
    return FilmedPoses(*map(np.concatenate, zip(*each, strict=True)))


def photographed_poses(labels: Path, count: int) -> FilmedPoses:
    """Of so many dogs of a label file whose posture is given. Their `truth` is NaN."""
    network = DogNetwork("fast")
    dogs = [dog for dog in read_labels(labels) if dog.posture in POSTURES]
    dogs = dogs[:: max(len(dogs) // count, 1)][:count]
    seen = [network(read_photo(dog.photo), dog.box_xyxy, mirror=False) for dog in dogs]
    return FilmedPoses(
        np.array([np.c_[one.keypoints, one.keypoint_scores][: len(JOINTS)] for one in seen], np.float32),
        np.full((len(dogs), 6), np.nan),
        np.array([POSTURES.index(str(dog.posture)) for dog in dogs]),
        np.array([one.posture_scores for one in seen]),
    )


def _one_pen(seed: int, clips: Mapping[str, Performance], network: DogNetwork) -> FilmedPoses:
    night = sample_night(seed, fps=3, acts=_ACTS, clips=clips, sleep_s=3, mount=_MOUNTS[seed % len(_MOUNTS)])
    rng, camera, postures = np.random.default_rng(seed), night.pen.camera, night.truth["posture"]
    shown = camera.contains(
        camera.project(np.c_[night.truth["x_m"], night.truth["y_m"], 0.3 + 0 * night.times_s])
    )
    picks = [
        rng.permutation(np.flatnonzero(shown & (postures == posture)))[:count]
        for posture, count in _FRAMES_A_PEN.items()
    ]
    frames, predictions, scores = np.sort(np.concatenate(picks)), [], []
    pictures = film_night(night, sample_looks(seed), seed, bool(seed % 2), frames)
    for (_, rgb, _), dog in zip(pictures, night.dogs(frames), strict=True):
        outline = camera.project(dog.vertices[::20])
        low, high = np.nanmin(outline, axis=0), np.nanmax(outline, axis=0)
        low, high = (
            low.clip(0, (camera.width - 20, camera.height - 20)),
            high.clip(20, (camera.width, camera.height)),
        )
        box = np.r_[low, high] + (high - low).max() * rng.normal(0, 0.025, 4)  # A detector's is rough.
        read = network(rgb, box, mirror=False)
        predictions.append(np.column_stack([read.keypoints, read.keypoint_scores])[: len(JOINTS)])
        scores.append(read.posture_scores)

    hips_m, shoulders_m = night.joints_m(frames)[:, [0, 2]].swapaxes(0, 1)
    ground_m, torso = (hips_m + shoulders_m) / 2 * (1, 1, 0), shoulders_m - hips_m
    ahead_m = AHEAD_LENGTHS * night.figure.length_m * torso / np.linalg.norm(torso, axis=1, keepdims=True)
    ground_px = camera.project(ground_m)
    truth = [
        ground_px,
        camera.project(ground_m + ahead_m * (1, 1, 0)) - ground_px,
        night.figure.length_m * camera.fx / camera.to_camera(ground_m)[:, 2],
        camera.position_m[2] / np.linalg.norm(camera.position_m - ground_m, axis=1),
    ]
    shapes = [POSTURES.index(posture.replace("moving", "standing")) for posture in postures[frames]]
    return FilmedPoses(
        np.array(predictions, np.float32), np.column_stack(truth), np.array(shapes), np.array(scores)
    )
