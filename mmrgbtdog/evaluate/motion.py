"""The video fit against the true joints of rendered walks."""

from pathlib import Path

import numpy as np
from scipy.ndimage import find_objects, label
from scipy.spatial.transform import Rotation

from mmrgbtdog.body.motion.axes import unit
from mmrgbtdog.body.retarget import LEGS
from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.fits import joint_error_percent
from mmrgbtdog.fit.motion import Motion, fit_motion
from mmrgbtdog.metrics.bootstrap import with_interval
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.schema import PARENTS
from mmrgbtdog.synth.walks.truth import SUFFIX, WalkTruth, read_truth

_IN_FRAME = 0.75  # of the keypoints, as for photos


def leg_angles_deg(joints_m: np.ndarray) -> np.ndarray:
    """(T, 4, 3) the angles between the bones at the shoulder or hip, elbow or stifle, and carpus or hock."""
    above = np.array(PARENTS)[LEGS[:, :3]]
    above[2:, 0] = 1  # The root lies too near the hips to give a direction.
    up, down = (unit(joints_m[:, ends] - joints_m[:, LEGS[:, :3]]) for ends in (above, LEGS[:, 1:4]))
    return np.degrees(np.arccos((up * down).sum(3).clip(-1, 1)))


def score_motion(motion: Motion, truth: WalkTruth) -> dict[str, float]:
    """One clip's figures, over the frames that show most of the dog. Lengths are in % of body length."""
    shown = truth.camera(0).contains(truth.keypoints).mean(1) >= _IN_FRAME
    rows = shown & motion.present
    found, true = motion.joints_m[rows].astype(float), truth.joints_m[rows]
    ours, theirs = ((joints - joints.mean(1, keepdims=True)).reshape(-1, 3) for joints in (found, true))
    turned = Rotation.align_vectors(theirs, ours)[0].apply(ours)
    scale = (turned * theirs).sum() / (turned**2).sum()
    percent = 100 / truth.body_length_m
    slides = [
        np.linalg.norm(places - places[:, None], axis=2).max()
        for paw, planted in zip(LEGS[:, 3], (truth.planted & rows[:, None]).T, strict=True)
        for stance in find_objects(label(planted)[0])
        if len(places := motion.joints_m[stance][:, paw, :2]) > 2
    ]
    travels = [np.linalg.norm(joints[-1, 1] - joints[0, 1]) for joints in (scale * found, true)]
    return {
        "frames fitted, %": 100 * rows.sum() / shown.sum(),
        "joint error, each frame aligned": np.mean(list(map(joint_error_percent, found, true))),
        "joint error, one rotation and scale": percent
        * np.linalg.norm(scale * turned - theirs, axis=1).mean(),
        "joint angle error, degrees": np.abs(leg_angles_deg(found) - leg_angles_deg(true)).mean(),
        "slide of a planted paw": percent * scale * np.mean(slides),
        "contacts right, %": 100 * np.mean((motion.contacts[rows] > 0.5) == truth.planted[rows]),
        "error of the distance gone, %": 100 * abs(travels[0] / travels[1] - 1),
        **_stance_errors(motion.contacts[rows] > 0.5, truth.planted[rows], truth),
    }


def _stance_errors(found: np.ndarray, true: np.ndarray, truth: WalkTruth) -> dict[str, float]:
    """Whether the fit invents an asymmetry or erases one. In % of a stance."""
    gains = 100 * (found.sum(0) - true.sum(0)) / true.sum(0)
    near, short = int(truth.near_side == "right"), int(truth.stance_shares.argmin())
    sound = truth.stance_shares[short] == 1
    return {
        "stance added to near legs against far ones": (gains[near::2] - gains[1 - near :: 2]).mean(),
        "stance added to a 10% short leg against its pair": np.nan
        if sound
        else gains[short] - gains[short ^ 1],
    }


def score_motions(clips: Path, model: str = "fast") -> None:
    """Print the means over a folder of rendered walks."""
    videos = [video for video in sorted(clips.glob("*.mp4")) if video.with_suffix(SUFFIX).exists()]
    if not videos:
        raise InputError(f"{clips}: no rendered walks there. Make them with tools/make_gait_clips.py.")
    predictor = Predictor(model)
    scores = [
        score_motion(motion, read_truth(video))
        for video in videos
        for motion in fit_motion(video, model=predictor)[:1]
    ]
    print(f"synthetic; a dog was fitted in {len(scores)} of {len(videos)} clips")
    for name in scores[0] if scores else ():
        values = np.array([clip[name] for clip in scores])
        print(f"{name}: {with_interval(values[np.isfinite(values)])}")
