"""Trains `keypoint_net` on simulated dogs: joints with made-up faults, and those that `fast` predicted."""

from collections.abc import Iterator, Mapping
from pathlib import Path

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
from mmrgbtdog.welfare.keypoint_net import AHEAD_LENGTHS, FORMAT_VERSION, confident_keypoints, features

_SCRIPTED_A_DOG = {"standing": 45, "moving": 70, "sitting": 35, "lying": 90, "rearing": 35}
_PRIOR_A_DOG = {"stand": 12, "walk": 6, "run": 4, "sit": 20, "lie": 14, "side": 4}
_PRIOR_CLASSES = {"sit": "sitting", "lie": "lying", "side": "lying"}
_SETS = np.array([np.isin(range(len(JOINTS)), s.indices) for s in KEYPOINT_SETS.values()])
_SET_SHARES = (0.64, 0.16, 0.1, 0.1)
_BATCH = 512
_REARING_EXCESS = 5  # it is so much commoner in training than in a night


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


def _refilm(filmed: FilmedPoses, rows: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """As `photograph` gives, from those predictions in a mirror or not, and with the camera rolled."""
    predictions, truth = filmed.predictions[rows], filmed.truth[rows]
    pixels, mirrored = (
        confident_keypoints(predictions[..., :2], predictions[..., 2]),
        rng.random(len(rows)) < 0.5,
    )
    pixels[mirrored] = pixels[mirrored][:, JOINT_MIRROR]
    turn = about(2, rng.normal(0, 0.08, len(rows)))[:, :2, :2]
    turn[mirrored, 0] *= -1
    truth[:, :4] = (truth[:, :4].reshape(-1, 2, 2) @ turn).reshape(-1, 4)
    return (pixels @ turn).astype(np.float32), truth


def train_net(
    path: Path, joints: np.ndarray, shapes: np.ndarray, filmed: FilmedPoses, steps: int, seed: int = 0
) -> None:
    """Learn from `sample_poses` and `film_poses`, half and half, and write the network to `path`."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    layers = [nn.Linear(*sizes) for sizes in ((3 * len(JOINTS), 256), (256, 192), (192, 128), (128, 10))]
    net = nn.Sequential(*(part for layer in layers for part in (nn.ReLU(), layer)))[1:]
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.1)
    for _ in trange(steps, disable=None):
        rows, frames = (rng.integers(len(some), size=_BATCH // 2) for some in (shapes, filmed.shapes))
        halves = photograph(joints[rows], rng), _refilm(filmed, frames, rng)
        pixels, truth = map(np.concatenate, zip(*halves, strict=True))
        errors = truth[:, 4] * np.exp(
            rng.uniform(np.log(0.008), np.log(np.repeat([0.07, 0.025], _BATCH // 2)))
        )
        inputs, middle, spread = features(_hide(spoil(pixels, errors, rng), rng))
        targets = np.hstack(
            [
                (truth[:, :2] - middle) / spread,
                truth[:, 2:4] / spread,
                np.log(truth[:, 4:5] / spread),
                truth[:, 5:],
            ]
        )
        outputs = net(torch.from_numpy(inputs))
        loss = nn.functional.cross_entropy(
            outputs[:, :4], torch.from_numpy(np.r_[shapes[rows], filmed.shapes[frames]]).long()
        )
        loss += 4 * nn.functional.smooth_l1_loss(outputs[:, 4:], torch.from_numpy(targets).float(), beta=0.1)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    layers[-1].bias.data[POSTURES.index("rearing")] -= np.log(_REARING_EXCESS)
    matrices = [torch.vstack([layer.weight.T, layer.bias]).detach().half().numpy() for layer in layers]
    write_arrays(path, format_version=FORMAT_VERSION, **{f"layer_{i}": m for i, m in enumerate(matrices)})
