"""Poses that the capture lacks and a pen camera sees: curled, sprawled, squatting, reared."""

from dataclasses import replace

import numpy as np

from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.motion.axes import about, rotate
from mmrgbtdog.body.motion.performance import Performance
from mmrgbtdog.body.retarget import LEGS, retarget
from mmrgbtdog.body.sampling import sample_dog
from mmrgbtdog.body.skeleton import TEMPLATE_JOINTS
from mmrgbtdog.synth.kennel.nights.animation import REARING_DIPS
from mmrgbtdog.synth.kennel.nights.figure import model_figure
from mmrgbtdog.synth.kennel.nights.resting import resting_pose

_POSES_A_DOG = 20


def scripted_poses(standing: Performance, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """By posture, as many (N, 43, 3) poses as there are `standing` frames. Row 0 is the root's rotation."""
    return {
        "curl": _asleep(len(standing), True, rng),
        "sprawl": _asleep(len(standing), False, rng),
        "squat": _with_root(_squatting(standing, rng)),
        "rear": _reared(_with_root(standing), rng),
    }


def _with_root(frames: Performance) -> np.ndarray:
    motion = retarget(frames, TEMPLATE_JOINTS)
    return np.concatenate([motion.root_rotation[:, None], motion.pose[:, 1:]], axis=1)


def _asleep(count: int, curled: bool, rng: np.random.Generator) -> np.ndarray:
    figures = [model_figure(sample_dog(load_body_model(), rng)) for _ in range(1 + count // _POSES_A_DOG)]
    poses = np.array([resting_pose(figures[row // _POSES_A_DOG], curled, rng).pose for row in range(count)])
    if not curled:
        on_back = rng.random(count) < 0.2
        poses[on_back, 0, 0] *= rng.uniform(1.2, 1.9, on_back.sum())
    return poses


def _squatting(standing: Performance, rng: np.random.Generator) -> Performance:
    """Hips lowered over hind paws that are drawn forward and apart, with the back arched."""
    depth = rng.uniform(0.6, 1.1, (len(standing), 1))
    paws, pasterns = standing.paws.copy(), standing.pasterns.copy()
    paws[:, 2:] = depth[..., None] * np.array([(0.3, 0.1, 0), (0.3, -0.1, 0)])
    pasterns[:, 2:] = (about(1, -depth)[..., 2] * -1).repeat(2, axis=1)
    arch = about(1, depth * rng.uniform(0.3, 1.2, depth.shape) * (-0.75, -0.3, 0.25, 0.1, 0))
    return replace(
        standing,
        heights=1 - depth * (0.06, 0.48),
        segments=rotate(arch[:, :, None], standing.segments),
        paws=paws,
        pasterns=pasterns,
    )


def _reared(poses: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Up on the hind legs, each forepaw held in its own way."""
    dips = np.tile(REARING_DIPS, (len(poses), 1))
    dips[:, LEGS[:2, :3]] = rng.normal((0.1, -0.7, 0.55), 0.25, (len(poses), 2, 3))
    poses[..., 1] += rng.uniform(0.85, 1.4, (len(poses), 1)) * dips
    return poses
