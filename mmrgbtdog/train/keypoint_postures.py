"""Trains `keypoint_net` on joints with made-up faults, and on what `fast` predicts in renders and photos."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from tqdm import trange

from mmrgbtdog.body.kinematics import forward_kinematics
from mmrgbtdog.body.motion.axes import about
from mmrgbtdog.body.motion.performance import Performance
from mmrgbtdog.body.pose_sampler import PoseSampler
from mmrgbtdog.io.arrays import write_arrays
from mmrgbtdog.schema import JOINT_MIRROR, JOINTS, KEYPOINT_SETS, POSTURES
from mmrgbtdog.synth.kennel.nights.floor_tracks import spoil
from mmrgbtdog.synth.kennel.nights.night import sample_night
from mmrgbtdog.train.filmed_poses import FilmedPoses
from mmrgbtdog.welfare.keypoint_net import (
    AHEAD_LENGTHS,
    FEWEST_JOINTS,
    FORMAT_VERSION,
    OPINIONS,
    confident_keypoints,
    features,
    load_layers,
    opinion_features,
)

_SCRIPTED_A_DOG = {"standing": 45, "moving": 70, "sitting": 35, "lying": 90, "rearing": 35}
_PRIOR_A_DOG = {"stand": 12, "walk": 6, "run": 4, "sit": 20, "lie": 14, "side": 4}
_PRIOR_CLASSES = {"sit": "sitting", "lie": "lying", "side": "lying"}
_SETS = np.array([np.isin(range(len(JOINTS)), s.indices) for s in KEYPOINT_SETS.values()])
_SET_SHARES = (0.64, 0.16, 0.1, 0.1)
_JITTER, _BARE_SHARE = 0.04, 0.2
_REARING_EXCESS = 2  # it is commoner in training than in a night


class _Batch(NamedTuple):
    joints_px: np.ndarray
    opinions: np.ndarray
    truth: np.ndarray
    postures: np.ndarray


def sample_poses(
    dogs: int, clips: Mapping[str, Performance], split: str = "train"
) -> tuple[np.ndarray, np.ndarray]:
    """(N, 43, 3) joints in body lengths, the torso's middle over the origin, and (N,) `POSTURES` indices."""
    joints, shapes = zip(
        *(pose for seed in trange(dogs, disable=None) for pose in _one_dog(seed, clips, split)), strict=True
    )
    lengths = np.array(joints, np.float32)
    lengths[..., :2] -= lengths[:, [0, 2], :2].mean(axis=1, keepdims=True)
    return lengths, np.array([POSTURES.index(shape) for shape in shapes])


def _one_dog(seed: int, clips: Mapping[str, Performance], split: str) -> Iterator[tuple[np.ndarray, str]]:
    night, rng, prior = (
        sample_night(seed, split=split, clips=clips, sleep_s=6),
        np.random.default_rng(seed),
        PoseSampler(),
    )
    for posture, count in _SCRIPTED_A_DOG.items():
        frames = rng.choice(np.flatnonzero(night.truth["posture"] == posture), count)
        for joints_m in night.joints_m(frames):
            yield joints_m / night.figure.length_m, posture.replace("moving", "standing")
    for posture, count in _PRIOR_A_DOG.items():
        for _ in range(count):
            sample = prior.sample(rng, posture)
            joints_m = forward_kinematics(night.figure.rest_joints, sample.pose, sample.root_rotation)[0]
            joints_m[:, 2] -= joints_m[: JOINTS.index("tail_base"), 2].min()
            yield joints_m / night.figure.length_m, _PRIOR_CLASSES.get(posture, "standing")


def photograph(joints: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Each pose through its own camera: (N, 43, 2) joints, and the (N, 6) truth of its `PREDICTION`."""
    count = len(joints)
    torso = joints[:, 2] - joints[:, 0]
    ahead = AHEAD_LENGTHS * torso / np.linalg.norm(torso, axis=1, keepdims=True) * (1, 1, 0)
    points = np.concatenate([joints, 0 * ahead[:, None], ahead[:, None]], axis=1)
    elevation = np.radians(
        np.where(rng.random(count) < 0.6, rng.uniform(3, 55, count), rng.uniform(30, 90, count))
    )
    off_axis = about(1, rng.normal(0, 0.25, count).clip(-0.6, 0.6)) @ about(
        0, rng.normal(0, 0.2, count).clip(-0.5, 0.5)
    )
    aimed = about(0, np.pi / 2 + elevation) @ about(2, rng.uniform(0, 2 * np.pi, count))
    # Off the axis a level camera rolls about its line of sight, and by more the steeper it looks down.
    turn = about(2, rng.normal(0, 0.06 + 0.5 * np.sin(elevation) ** 3)) @ off_axis
    distance = np.exp(rng.uniform(np.log(2), np.log(12), count))
    seen = points @ (turn @ aimed).swapaxes(1, 2) + (distance[:, None] * turn[..., 2])[:, None]
    pixels = seen[..., :2] / seen[..., 2:]
    truth = np.column_stack(
        [pixels[:, -2], pixels[:, -1] - pixels[:, -2], 1 / seen[:, -2, 2], np.sin(elevation)]
    )
    return pixels[:, :-2].astype(np.float32), truth


def _hide(joints_px: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Only the joints of a published set; some dropped; and at times one side cut off."""
    count = len(joints_px)
    kept = _SETS[rng.choice(len(_SETS), count, p=_SET_SHARES)]
    kept &= rng.random(kept.shape) > rng.uniform(-0.3, 0.35, (count, 1))
    along = (joints_px @ rng.normal(size=(count, 2, 1)))[..., 0]
    kept &= along - along.mean(axis=1, keepdims=True) < rng.uniform(0.3, 12, (count, 1)) * along.std(
        axis=1, keepdims=True
    )
    kept[kept.sum(axis=1) < 6] = True
    return np.where(kept[..., None], joints_px, np.nan)


def _refilm(filmed: FilmedPoses, count: int, rng: np.random.Generator) -> _Batch:
    """Some of those predictions, in a mirror or not, and with the camera rolled."""
    rows = rng.integers(len(filmed.truth), size=count)
    predictions, truth, postures, posture_scores = (column[rows] for column in filmed)
    mirrored = rng.random(count) < 0.5
    predictions[mirrored] = predictions[mirrored][:, JOINT_MIRROR]
    # From straight above, any way is up.
    turn = about(2, rng.normal(0, 0.08 + 2 * np.nan_to_num(truth[:, 5]) ** 12))[:, :2, :2]
    turn[mirrored, 0] *= -1
    truth[:, :4] = (truth[:, :4].reshape(-1, 2, 2) @ turn).reshape(-1, 4)
    pixels, scores = predictions[..., :2] @ turn, predictions[..., 2]
    pixels += rng.normal(0, _JITTER, pixels.shape) * pixels.std(axis=1).mean(axis=1)[:, None, None]
    # A real dog's keypoints are less sure than a rendered one's.
    scores = scores * rng.uniform(0.5, 1.1, (count, 1)) + rng.normal(0, 0.08, scores.shape)
    opinions = opinion_features(scores.clip(0, 1), posture_scores)
    # As in `predict`'s files: the confident joints alone.
    bare = (rng.random(count) < _BARE_SHARE) & ((predictions[..., 2] > 0.3).sum(axis=1) >= FEWEST_JOINTS)
    pixels[bare], opinions[bare] = confident_keypoints(pixels[bare], predictions[bare, :, 2]), 0
    return _Batch(pixels, opinions, truth, postures)


def _project(joints: np.ndarray, postures: np.ndarray, count: int, rng: np.random.Generator) -> _Batch:
    rows = rng.integers(len(postures), size=count)
    pixels, truth = photograph(joints[rows], rng)
    errors = truth[:, 4] * np.exp(rng.uniform(np.log(0.008), np.log(0.07), count))
    return _Batch(_hide(spoil(pixels, errors, rng), rng), np.zeros((count, OPINIONS)), truth, postures[rows])


def train_net(
    path: Path,
    poses: tuple[np.ndarray, np.ndarray],
    filmed: FilmedPoses,
    photographed: FilmedPoses,
    steps: int,
    start: Path | None = None,
) -> None:
    """Learn from `sample_poses`, `film_poses` and `photographed_poses`, and write the network to `path`.

    It goes on from the weights in `start`, if given. Inputs that those lack begin with no weight.
    """
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    layers = [nn.Linear(*sizes) for sizes in pairwise((3 * len(JOINTS) + OPINIONS, 256, 192, 128, 10))]
    for layer, matrix in zip(layers, load_layers(start) if start else (), strict=False):
        layer.weight.data.zero_()[:, : len(matrix) - 1] = torch.from_numpy(matrix[:-1].T)
        layer.bias.data[:] = torch.from_numpy(matrix[-1])
    net = nn.Sequential(*(part for layer in layers for part in (nn.ReLU(), layer)))[1:]
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=steps, pct_start=0.1)
    for _ in trange(steps, disable=None):
        parts = _project(*poses, 128, rng), _refilm(filmed, 320, rng), _refilm(photographed, 64, rng)
        pixels, opinions, truth, postures = map(np.concatenate, zip(*parts, strict=True))
        values, middle, spread = features(pixels)
        places = (truth[:, :2] - middle) / spread, truth[:, 2:4] / spread
        targets = torch.from_numpy(np.hstack([*places, np.log(truth[:, 4:5] / spread), truth[:, 5:]])).float()
        inputs = torch.from_numpy(np.hstack([values, opinions])).float()
        outputs, placed = net(inputs), targets[:, 0].isfinite()
        logits = outputs[:, :4] + inputs[:, -len(POSTURES) :]
        loss = nn.functional.cross_entropy(logits, torch.from_numpy(postures).long(), label_smoothing=0.02)
        loss += 6 * nn.functional.smooth_l1_loss(outputs[placed, 4:], targets[placed], beta=0.1)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    layers[-1].bias.data[POSTURES.index("rearing")] -= np.log(_REARING_EXCESS)
    matrices = [torch.vstack([layer.weight.T, layer.bias]).detach().half().numpy() for layer in layers]
    write_arrays(path, format_version=FORMAT_VERSION, **{f"layer_{i}": m for i, m in enumerate(matrices)})
