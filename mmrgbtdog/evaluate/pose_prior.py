"""The pose prior and the retargeting, on held-out motion capture."""

from pathlib import Path

import numpy as np
import torch

from mmrgbtdog.body.kinematics import forward_kinematics
from mmrgbtdog.body.motion.mocap_split import find_clips
from mmrgbtdog.body.motion.performance import FPS, Performance
from mmrgbtdog.body.motion.prior_file import MOVING_JOINTS
from mmrgbtdog.body.pose_prior import PosePrior
from mmrgbtdog.body.retarget import LEGS, retarget
from mmrgbtdog.body.rigs import read_performance
from mmrgbtdog.body.skeleton import TEMPLATE_JOINTS
from mmrgbtdog.metrics.bootstrap import with_interval
from mmrgbtdog.schema import KEYPOINT_INDEX

LIMBS = (range(3, 9), range(9, 15), range(25, 30), range(30, 35))


def report(name: str, clip_values: list[float]) -> None:
    print(f"{name}: {with_interval(clip_values, form='.2f')}")


def reconstruction_percent(prior: PosePrior, poses: np.ndarray) -> float:
    decoded = prior.decode(prior.encode(torch.tensor(poses, dtype=torch.float32))).numpy()
    true, found = (forward_kinematics(TEMPLATE_JOINTS, pose)[0] for pose in (poses, decoded))
    nose, tail_base = TEMPLATE_JOINTS[[KEYPOINT_INDEX["nose"], KEYPOINT_INDEX["tail_base"]]]
    return 100 * np.linalg.norm(true - found, axis=-1).mean() / np.linalg.norm(nose - tail_base)


def scramble(kind: str, poses: np.ndarray, pool: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    scrambled = poses.copy()
    if kind == "rotations dealt to the wrong joints":
        for pose in scrambled:
            pose[MOVING_JOINTS] = rng.permutation(pose[MOVING_JOINTS])
        return scrambled
    for group in LIMBS if kind == "each leg from another frame" else [[joint] for joint in MOVING_JOINTS]:
        scrambled[:, group] = pool[rng.integers(len(pool), size=len(poses))][:, group]
    return scrambled


def report_prior(prior: PosePrior, clips: list[np.ndarray]) -> None:
    report("mean joint error, % of body length", [reconstruction_percent(prior, clip) for clip in clips])
    rng, pool = np.random.default_rng(0), np.concatenate(clips)
    for kind in (
        "rotations dealt to the wrong joints",
        "each joint from another frame",
        "each leg from another frame",
    ):
        pairs = [np.stack([clip, scramble(kind, clip, pool, rng)]) for clip in clips]
        scores = [prior.score(torch.tensor(pair, dtype=torch.float32)).numpy() for pair in pairs]
        report(f"% scored above {kind}", [100 * np.mean(real > fake) for real, fake in scores])


def report_paws(clips: list[Performance], leg_length: float) -> None:
    rest = TEMPLATE_JOINTS.copy()
    paw_m, top_m = rest[LEGS[0, 3], 2], rest[LEGS[0, 0], 2]
    rest[:, 2] += (leg_length - 1) * (rest[:, 2].clip(paw_m, top_m) - paw_m)
    slides, sinks = [], []
    for clip in clips:
        motion = retarget(clip, rest)
        joints, _ = forward_kinematics(rest, motion.pose, motion.root_rotation, motion.translation_m)
        steps_m = np.linalg.norm(np.diff(joints[:, LEGS[:, 3]], axis=0), axis=-1)
        slides.append(1000 * FPS * steps_m[clip.planted[1:] + clip.planted[:-1] > 1].mean())
        sinks.append(1000 * (paw_m - joints[:, LEGS[:, 3], 2]).max())
    report(f"legs x{leg_length}: slide of a planted paw, mm/s", slides)
    print(f"legs x{leg_length}: deepest a paw sinks in any frame, mm: {max(*sinks, 0):.1f}")


def score_pose_prior(mocap: Path, split: str | None, prior: Path) -> None:
    clips = [read_performance(path) for path in find_clips(mocap, split)]
    print(f"{len(clips)} clips, {sum(map(len, clips))} frames")
    report_prior(PosePrior.load(prior), [retarget(clip, TEMPLATE_JOINTS).pose for clip in clips])
    for leg_length in (0.45, 1.0, 1.25):
        report_paws(clips, leg_length)
