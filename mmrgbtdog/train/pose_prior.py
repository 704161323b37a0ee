"""Trains the pose prior on retargeted motion capture, scripted poses, and fits to real photos."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy.cluster.vq import kmeans2
from torch.distributions import Normal, kl_divergence
from tqdm import trange

from mmrgbtdog.body.kinematics import forward_kinematics
from mmrgbtdog.body.motion.axes import about, rotate
from mmrgbtdog.body.motion.performance import Performance, concatenate
from mmrgbtdog.body.motion.pose_variation import mirror, vary
from mmrgbtdog.body.motion.prior_file import MOVING_JOINTS, PRIOR_CLASSES
from mmrgbtdog.body.pose_prior import PosePrior
from mmrgbtdog.body.retarget import LEGS, retarget
from mmrgbtdog.body.skeleton import TEMPLATE_JOINTS
from mmrgbtdog.errors import InputError
from mmrgbtdog.train.scripted_poses import scripted_poses

# The capture is 9% lying and 5% running.
TRAINING_SHARES = {"stand": 0.22, "walk": 0.19, "run": 0.11, "sit": 0.21, "lie": 0.22, "jump": 0.05}
# As shares of the captured poses: each scripted posture, and all the fitted photos.
_SCRIPTED_SHARE, _FITTED_SHARE = 0.05, 0.4
_LIFTED_M = 0.18  # between the highest paw and the lowest: less may be an error of the fit
_CLUSTERS = 10
_BATCH = 256
_TILT_SPREAD_RAD = 0.05
_NOISE_RAD = 0.015


def train_prior(
    clips: Sequence[Performance],
    steps: int = 12_000,
    pose_count: int = 40_000,
    seed: int = 0,
    fitted: Mapping[str, np.ndarray] | None = None,
) -> dict[str, np.ndarray]:
    """The arrays of a weights file. `fitted` is from `fit.real_dogs.real_poses`."""
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    poses, tilts, postures = _balanced_poses(clips, pose_count, fitted or {}, rng)
    prior = PosePrior()
    angles = torch.tensor(vary(poses, rng)[:, MOVING_JOINTS]).flatten(1)
    prior.mean.copy_(angles.mean(dim=0))
    prior.scale.copy_(angles.std(dim=0).clamp(min=0.1))
    optimiser = torch.optim.AdamW(prior.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=steps, pct_start=0.1)
    for _ in trange(steps, disable=None, desc="pose prior"):
        rows = rng.integers(len(poses), size=_BATCH)
        batch = poses[rows]
        batch[_BATCH // 4 :] = vary(batch[_BATCH // 4 :], rng)
        pose = torch.tensor(batch, dtype=torch.float32)
        posterior = prior.posterior(pose + _NOISE_RAD * torch.randn_like(pose))
        decoded, tilt = prior(posterior.rsample())
        tilt_error = ((tilt - torch.tensor(tilts[rows], dtype=torch.float32)) / _TILT_SPREAD_RAD).abs()
        # Half the usual weight on the code buys the accuracy that a fitter needs.
        loss = 0.5 * kl_divergence(posterior, Normal(0.0, 1.0)).sum(dim=1) + tilt_error.sum(dim=1)
        optimiser.zero_grad()
        (loss - prior.log_likelihood(pose, decoded)).mean().backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        codes = prior.encode(torch.tensor(poses, dtype=torch.float32)).numpy()
    mixtures = zip(*(_fit_mixture(codes[postures == posture], rng) for posture in PRIOR_CLASSES), strict=True)
    names = ("cluster_shares", "cluster_means", "cluster_factors")
    arrays = {name: value.numpy() for name, value in prior.state_dict().items()}
    return arrays | {name: np.array(values) for name, values in zip(names, mixtures, strict=True)}


def _balanced_poses(
    clips: Sequence[Performance], count: int, fitted: Mapping[str, np.ndarray], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Poses on the template, half of them mirrored, with their root rotations and postures."""
    labels = [clip.postures for clip in clips]
    # A posture held for a minute in one take is not worth sixty seconds of different ones.
    held = [np.unique(clip, return_inverse=True, return_counts=True)[1:] for clip in labels]
    worth = np.concatenate([counts[which] ** -0.5 for which, counts in held])
    postures, frames = np.concatenate(labels), concatenate(clips)
    on_platform = (frames.heights.min(axis=1) > 1.3) & (frames.speed < 2)
    worth[on_platform] = 0
    for posture, share in TRAINING_SHARES.items():
        if not worth[postures == posture].any():
            raise InputError(f"The training clips never {posture}. Add a clip that does.")
        worth[postures == posture] *= share / worth[postures == posture].sum()
    rows = rng.choice(len(postures), count, p=worth / worth.sum())
    captured = _restage(frames[rows], postures[rows], rng)
    motion = retarget(captured, TEMPLATE_JOINTS)
    # Here row 0 of a pose holds the root's rotation.
    groups = [(postures[rows], np.concatenate([motion.root_rotation[:, None], motion.pose[:, 1:]], axis=1))]
    standing = rng.choice(np.flatnonzero(postures[rows] == "stand"), round(_SCRIPTED_SHARE * count))
    groups += [
        (np.full(len(own), name), own) for name, own in scripted_poses(captured[standing], rng).items()
    ]
    for seen_as, own in fitted.items():
        own = rng.choice(own, round(_FITTED_SHARE * count / len(fitted)))
        groups.append((_fitted_postures(seen_as, own), own))
    names, poses = map(np.concatenate, zip(*groups, strict=True))
    poses[::2] = mirror(poses[::2])
    tilts, poses[:, 0] = poses[:, 0].copy(), 0
    return poses, tilts, names


def _fitted_postures(seen_as: str, poses: np.ndarray) -> np.ndarray:
    """People call a dog that runs standing, too."""
    if seen_as != "standing":
        return np.full(len(poses), {"sitting": "sit", "lying": "lie", "rearing": "rear"}[seen_as])
    lift_m = np.ptp(forward_kinematics(TEMPLATE_JOINTS, poses)[0][:, LEGS[:, 3], 2], axis=1)
    return np.where(lift_m > _LIFTED_M, "run", "stand")


def _restage(frames: Performance, postures: np.ndarray, rng: np.random.Generator) -> Performance:
    """Separate frames with paws, spine and neck moved a little, as another dog might hold them.

    This comes before retargeting, so that the paws stay on the floor.
    """
    count, lying = len(frames), postures == "lie"
    paws = frames.paws + rng.normal(0, (0.06, 0.04, 0), frames.paws.shape)
    paws[..., :2] += rng.normal(0, 0.06, (count, 2, 2)).repeat(2, axis=1) * (1, 0)
    paws[..., 1] += rng.normal(0.02, 0.04, (count, 1)) * (1, -1, 1, -1)
    paws[postures == "sit", :2, 0] -= 0.06  # most dogs sit more upright than this one
    paws[frames.planted > 0.5, 2] = 0

    turning = np.isin(postures, ("stand", "walk")) & (rng.random(count) < 0.25)
    bends = rng.normal(0, np.where(lying | turning, 0.22, 0.08))[:, None] * (-1, -0.5, 0.7, 1.5, 2)
    arches = rng.normal(0, np.where(frames.heights[:, 1:] < 0.55, 0.14, 0.06), bends.shape)
    segments = rotate((about(2, bends) @ about(1, arches))[:, :, None], frames.segments)
    resting = lying & (rng.random(count) < 0.2)  # chin on the paws
    dips = rng.uniform(0.8, 1.1, (resting.sum(), 1)) * (1.15, 0.15)
    segments[resting, 3:] = (about(2, bends[resting, 3:]) @ about(1, dips))[..., :2].swapaxes(-1, -2)
    return replace(
        frames,
        position=np.zeros((count, 2)),
        heading=np.zeros(count),
        heights=frames.heights + rng.normal(0.01, 0.025, (count, 2)),
        segments=segments,
        paws=paws,
        pasterns=frames.pasterns + rng.normal(0, 0.09, paws.shape),
        hinges=frames.hinges + rng.normal(0, 0.1, paws.shape) + rng.uniform(0, 1, (count, 1, 1)) * (0, 1, 0),
        planted=np.zeros((count, 4)),
    )


def _fit_mixture(codes: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Shares, means and Cholesky factors of k-means clusters."""
    means, members = kmeans2(codes, _CLUSTERS, minit="++", seed=rng)
    counts = np.bincount(members, minlength=_CLUSTERS)
    offsets = [codes[members == cluster] - mean for cluster, mean in enumerate(means)]
    covariances = np.array([rows.T @ rows / max(len(rows), 1) for rows in offsets], float)
    return counts / len(codes), means, np.linalg.cholesky(covariances + 1e-4 * np.eye(codes.shape[1]))
