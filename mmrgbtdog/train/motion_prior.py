"""Learns the motion prior from retargeted motion capture."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from scipy.cluster.vq import kmeans2
from scipy.interpolate import interp1d
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation
from torch import Tensor, nn

from mmrgbtdog.body.kinematics import forward_kinematics
from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.motion.axes import about
from mmrgbtdog.body.motion.motion_prior import PATH_FEATURES, STRIDE_ANGLES, MotionPrior, paw_features
from mmrgbtdog.body.motion.performance import FPS, Performance
from mmrgbtdog.body.motion.pose_variation import mirror, vary
from mmrgbtdog.body.pose_sampler import PoseSampler
from mmrgbtdog.body.retarget import LEGS, leg_height_m, retarget
from mmrgbtdog.fit.priors import POSE_RESIDUALS_RAD
from mmrgbtdog.fit.skinning import TURNED_JOINTS
from mmrgbtdog.schema import JOINT_MIRROR, JOINTS

_CODE_SIZE, _BUILDS_A_CLIP, _POSES_A_CLUSTER, _WIDTH = 64, 3, 900, 64
# Each posture's share of filmed frames, and its clusters.
_POSTURES = {
    **{"walk": (0.35, 6), "run": (0.15, 4), "stand": (0.22, 3), "sit": (0.1, 2), "lie": (0.1, 3)},
    **dict.fromkeys(("jump", "side", "curl", "sprawl", "squat", "rear"), (0.08 / 6, 1)),
}
_SAMPLED_SHARE = 0.15  # of a captured posture's poses come from the pose prior, which has seen other dogs
_TEMPO_SPREAD = 0.25  # of its log: small dogs step more quickly
_LIMP_FRAMES = 1.0
_JOINT_NOISE, _JOINT_OFFSET, _TILT_NOISE_RAD = 0.022, 0.035, 0.05  # a fit's errors; the first two in legs


class _Take(NamedTuple):
    """A clip played by a dog of some build, on the spot."""

    performance: Performance
    poses: np.ndarray  # (T, 43, 3)
    joints: np.ndarray  # (T, 43, 3) in legs
    leg_m: float


def train_motion_prior(clips: Sequence[Performance], steps: int = 4000, seed: int = 0) -> MotionPrior:
    """`steps` are those of the two perceptrons; the rest is in closed form."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    takes = [_take(clip, rng) for clip in clips for _ in range(_BUILDS_A_CLIP)]
    by_posture = _poses_by_posture(takes, rng)
    slack = np.zeros((len(JOINTS), 3))
    slack[TURNED_JOINTS] = POSE_RESIDUALS_RAD
    mean, basis, encoder, signs = _linear_space(np.vstack(list(by_posture.values())), slack)
    clusters = [
        cluster
        for posture, poses in by_posture.items()
        for cluster in _clusters((poses - mean).reshape(len(poses), -1) @ encoder, *_POSTURES[posture], rng)
    ]
    shares, means, covariances = map(np.array, zip(*clusters, strict=True))
    limping = (_take(_limping(take.performance, rng), rng) for take in takes)
    examples = zip(*(_paw_examples(take, rng) for take in limping), strict=True)
    features, planted, poses, moving = (torch.tensor(np.concatenate(parts)) for parts in examples)
    return MotionPrior(
        mean,
        basis,
        signs,
        shares,
        means,
        covariances,
        encoder.T * slack.ravel() ** 2 @ encoder,
        _rate_covariance(takes, encoder, signs, rng),
        _travel_spreads(takes),
        *_train_contacts(features.float(), planted.float(), steps),
        *_train_strides(features[moving, :, :PATH_FEATURES].float(), poses[moving].float(), steps),
    )


def _take(clip: Performance, rng: np.random.Generator) -> _Take:
    model = load_body_model()
    rest = model.rest_joints(model.rest_vertices(rng.choice(model.exemplar_shapes)))
    played, unturn = retarget(clip, rest), about(2, -clip.heading)
    tilts = Rotation.from_matrix(unturn) * Rotation.from_rotvec(played.root_rotation)
    poses = np.concatenate([tilts.as_rotvec()[:, None], played.pose[:, 1:]], 1)
    joints = forward_kinematics(rest, poses)[0]
    joints[..., 2] += (
        Rotation.from_rotvec(played.root_rotation).apply(rest[0]) + played.translation_m - rest[0]
    )[:, 2:]
    return _Take(clip, poses, joints / leg_height_m(rest), leg_height_m(rest))


def _wander(rng: np.random.Generator, spread: float, frames: float, shape: tuple[int, ...]) -> np.ndarray:
    """Noise that is smooth along its first axis."""
    return gaussian_filter1d(rng.normal(0, spread * np.sqrt(3.5 * frames), shape), frames, axis=0)


def _limping(clip: Performance, rng: np.random.Generator) -> Performance:
    """Each leg runs early and late by itself. From sound steps alone, a network learns to overlook a limp."""
    frames, legs = np.arange(len(clip)), {}
    played = np.clip(frames + _wander(rng, _LIMP_FRAMES, 3, (len(clip), 4)).T, 0, len(clip) - 1)
    for name in ("paws", "pasterns", "hinges", "planted"):
        values = getattr(clip, name)
        legs[name] = np.stack([interp1d(frames, values[:, leg], axis=0)(played[leg]) for leg in range(4)], 1)
    return replace(clip, **legs)


def _moving(take: _Take) -> np.ndarray:
    return np.isin(take.performance.postures, ("walk", "run"))


def _poses_by_posture(takes: Sequence[_Take], rng: np.random.Generator) -> dict[str, np.ndarray]:
    captured, sampler = np.vstack([take.poses for take in takes]), PoseSampler()
    postures, found = np.concatenate([take.performance.postures for take in takes]), {}
    for posture, (_, clusters) in _POSTURES.items():
        count, own = clusters * _POSES_A_CLUSTER, captured[postures == posture]
        drawn = [
            sampler.sample(rng, posture) for _ in range(int(count * (_SAMPLED_SHARE if len(own) else 1)))
        ]
        poses = np.array([np.vstack([each.root_rotation, each.pose[1:]]) for each in drawn])
        if len(own):
            own = rng.choice(own, count - len(poses))
            own[::2] = vary(own[::2], rng)
            poses = np.vstack([poses, own])
        # A cluster stands for its mirror image too, so its poses should all lean one way.
        if posture not in ("stand", "sit"):
            ahead = poses[:, LEGS[0, 0], 1] - poses[:, LEGS[1, 0], 1]
            other = (ahead if posture in ("walk", "run") else poses[:, 0, 0]) < 0
            poses[other] = mirror(poses[other])
        found[posture] = poses
    return found


def _linear_space(poses: np.ndarray, slack: np.ndarray) -> tuple[np.ndarray, ...]:
    """Principal components, each symmetric or antisymmetric: the mean, basis, encoder and signs."""
    importance = np.ones((len(JOINTS), 3))
    importance[LEGS[:, :3]], importance[:3], importance[LEGS[:2, 0] - 1] = 2.5, 4, 2.5
    importance[JOINTS.index("left_ear") : LEGS[2, 0]] = 0.6
    both = np.vstack([poses, mirror(poses)])
    covariance = np.cov((both * importance).reshape(len(both), -1).T) + np.diag(
        (slack * importance).ravel() ** 2
    )
    identity = np.eye(importance.size)
    flip = mirror(identity.reshape(-1, *importance.shape)).reshape(identity.shape)
    halves = [
        np.linalg.eigh((identity + sign * flip) @ covariance @ (identity + sign * flip)) for sign in (1, -1)
    ]
    variances, axes = (np.hstack(parts) for parts in zip(*halves, strict=True))
    kept = np.argsort(-variances)[:_CODE_SIZE]
    basis = axes[:, kept].T.reshape(-1, *importance.shape) / importance
    return (
        both.mean(0),
        basis,
        axes[:, kept] * importance.reshape(-1, 1),
        np.where(kept < len(identity), 1, -1),
    )


def _clusters(
    codes: np.ndarray, share: float, count: int, rng: np.random.Generator
) -> list[tuple[float, np.ndarray, np.ndarray]]:
    members = kmeans2(codes, count, minit="++", seed=rng)[1]
    groups = (codes[members == cluster] for cluster in range(count))
    return [(share * len(own) / len(codes), own.mean(0), np.cov(own.T)) for own in groups if len(own) > 1]


def _rate_covariance(
    takes: Sequence[_Take], encoder: np.ndarray, signs: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    rows = []
    for take in takes:
        codes = take.poses.reshape(len(take.poses), -1) @ encoder
        rate_hz = FPS * rng.lognormal(0, _TEMPO_SPREAD, (len(codes) - 2, 1))
        rates = np.hstack([(codes[2:] - codes[:-2]) / 2 * rate_hz, np.diff(codes, 2, axis=0) * rate_hz**2])
        rows.append(rates[_moving(take)[1:-1]])
    rates, both = np.vstack(rows), np.tile(signs, 2)
    return rates.T @ rates / len(rates) * (np.outer(both, both) > 0)


def _travel_spreads(takes: Sequence[_Take]) -> np.ndarray:
    rows = []
    for take in takes:
        path = np.column_stack([take.performance.position, take.joints[:, :3, 2].mean(1)]) * take.leg_m
        rows.append(
            np.diff(np.column_stack([path, take.performance.heading]), 2, axis=0)[_moving(take)[1:-1]]
        )
    x, y, z, turn = np.mean(np.vstack(rows) ** 2, 0)
    return np.sqrt([(x + y) / 2, z, turn]) * FPS**2


def _paw_examples(take: _Take, rng: np.random.Generator) -> list[np.ndarray]:
    """Features of joints that are disturbed as a fit's are; contacts; poses; and whether the dog moves."""
    count = len(take.joints)
    # Some joints are well seen for a while, and others badly.
    noise = _wander(rng, _JOINT_NOISE, 1.5, take.joints.shape) * np.abs(
        _wander(rng, 1, 15, (count, len(JOINTS), 1))
    )
    noise += _wander(rng, _JOINT_OFFSET, 12, take.joints.shape)
    tilts = about(1, _wander(rng, _TILT_NOISE_RAD, 20, (count,)))
    joints = gaussian_filter1d(take.joints, rng.uniform(0.4, 1.0), axis=0, mode="nearest") + noise
    time_s = np.arange(count) / FPS / rng.lognormal(0, _TEMPO_SPREAD)
    kept = _moving(take) | (rng.random(count) < 0.3)
    columns = paw_features(time_s, joints @ tilts), take.performance.planted > 0.5, take.poses, _moving(take)
    return [column[kept] for column in columns]


def _train_contacts(features: Tensor, planted: Tensor, steps: int) -> list[np.ndarray]:
    def loss(outputs: Tensor, rows: Tensor) -> Tensor:
        return nn.functional.binary_cross_entropy_with_logits(outputs[..., 0], planted[rows])

    return _layers(_train_perceptron(features, 1, loss, steps))


def _train_strides(features: Tensor, poses: Tensor, steps: int) -> list[np.ndarray]:
    """The layers of `MotionPrior.stride_poses`, and the covariance of its errors."""
    own = torch.tensor(STRIDE_ANGLES[[0, 0, 2, 2]] | STRIDE_ANGLES[4])

    def errors(outputs: Tensor, rows: Tensor | slice) -> Tensor:
        shares = outputs.unflatten(2, (-1, 3)) * own
        mirrored = shares[:, 1::2].sum(1)[:, list(JOINT_MIRROR)] * torch.tensor([-1, 1, -1])
        return shares[:, ::2].sum(1) + mirrored - poses[rows]

    def loss(outputs: Tensor, rows: Tensor) -> Tensor:
        found = errors(outputs, rows)
        return nn.functional.smooth_l1_loss(found, torch.zeros_like(found), beta=0.1)

    network = _train_perceptron(features, 3 * len(JOINTS), loss, steps)
    with torch.no_grad():
        found = errors(network(features), slice(None)).numpy()
    return [*_layers(network), np.cov(np.vstack([found, mirror(found)]).reshape(2 * len(found), -1).T)]


def _train_perceptron(
    features: Tensor, outputs: int, loss: Callable[[Tensor, Tensor], Tensor], steps: int
) -> nn.Sequential:
    """`loss` takes the network's outputs and the rows of `features` that gave them."""
    first, second = nn.Linear(features.shape[-1], _WIDTH), nn.Linear(_WIDTH, _WIDTH)
    network = nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), nn.Linear(_WIDTH, outputs))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps)
    for rows in torch.randint(len(features), (steps, 128)):
        optimiser.zero_grad()
        loss(network(features[rows]), rows).backward()
        optimiser.step()
        schedule.step()
    return network


def _layers(network: nn.Sequential) -> list[np.ndarray]:
    linear = (layer for layer in network if isinstance(layer, nn.Linear))
    return [torch.vstack([layer.weight.T, layer.bias]).detach().numpy() for layer in linear]
