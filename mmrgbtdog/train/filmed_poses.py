"""What the pose model predicts in filmed pens, beside the truth. From above, its errors are systematic."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from tqdm import trange

from mmrgbtdog.body.motion.performance import Performance
from mmrgbtdog.predict.network import DogNetwork
from mmrgbtdog.schema import JOINTS, POSTURES
from mmrgbtdog.synth.kennel.nights.filming import film_night
from mmrgbtdog.synth.kennel.nights.floor_tracks import joints_in_view
from mmrgbtdog.synth.kennel.nights.night import sample_looks, sample_night
from mmrgbtdog.synth.kennel.nights.script import ACTS
from mmrgbtdog.welfare.keypoint_net import AHEAD_LENGTHS

_FRAMES_A_PEN = {"standing": 7, "moving": 13, "sitting": 9, "lying": 22, "rearing": 9}
_LEFT_OUT = "pacing", "circling", "outing", "blanket", "cleaning", "person", "second_dog"
_ACTS = [act for act in ACTS if not act.startswith(_LEFT_OUT)]


class FilmedPoses(NamedTuple):
    predictions: np.ndarray  # (N, 43, 3) x, y and score
    truth: np.ndarray  # (N, 6) the numbers of a `PREDICTION`
    shapes: np.ndarray  # (N,) indices of SHAPES


def film_poses(pens: int, clips: Mapping[str, Performance]) -> FilmedPoses:
    """Some frames of each of so many dogs and pens of the training split."""
    network = DogNetwork("fast")
    each = [_one_pen(seed, clips, network) for seed in trange(pens, disable=None)]
    return FilmedPoses(*map(np.concatenate, zip(*each, strict=True)))


def _one_pen(seed: int, clips: Mapping[str, Performance], network: DogNetwork) -> FilmedPoses:
    night, rng = sample_night(seed, fps=3, acts=_ACTS, clips=clips, sleep_s=6), np.random.default_rng(seed)
    camera, postures, shown = (
        night.pen.camera,
        night.truth["posture"],
        joints_in_view(night).mean(axis=1) > 0.6,
    )
    picks = [
        rng.permutation(np.flatnonzero(shown & (postures == posture)))[:count]
        for posture, count in _FRAMES_A_PEN.items()
    ]
    frames, predictions = np.sort(np.concatenate(picks)), []
    pictures = film_night(night, sample_looks(seed), seed, bool(seed % 2), frames)
    for (_, rgb, _), dog in zip(pictures, night.dogs(frames), strict=True):
        outline = camera.project(dog.vertices[::20])
        low, high = np.nanmin(outline, axis=0), np.nanmax(outline, axis=0)
        # A tracker's box lags, and shrinks slowly.
        box = np.r_[low, high] + (high - low).max() * rng.normal((-0.03, -0.03, 0.03, 0.03), 0.04)
        read = network(rgb, box, mirror=False)
        predictions.append(np.column_stack([read.keypoints, read.keypoint_scores])[: len(JOINTS)])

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
    return FilmedPoses(np.array(predictions, np.float32), np.column_stack(truth), np.array(shapes))
