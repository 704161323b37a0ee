"""Draws poses from the prior, by posture, without torch."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.special import expit

from mmrgbtdog.body.kinematics import forward_kinematics
from mmrgbtdog.body.motion.pose_variation import vary
from mmrgbtdog.body.motion.prior_file import MOVING_JOINTS, PRIOR_CLASSES, SHIPPED_PRIOR, read_prior
from mmrgbtdog.body.motion.tail import TAIL, lift_tail
from mmrgbtdog.body.retarget import LEGS
from mmrgbtdog.body.skeleton import TEMPLATE_JOINTS
from mmrgbtdog.schema import JOINTS

# "side" is lying flat with the legs out: a walking pose, rolled over. "sprawl" is any flat pose of sleep.
PHOTO_SHARES = {
    **{"stand": 0.33, "sit": 0.22, "lie": 0.16, "side": 0.01, "walk": 0.11, "run": 0.07, "jump": 0.02},
    **{"curl": 0.025, "sprawl": 0.025, "squat": 0.01, "rear": 0.02},
}
ASLEEP = ("side", "curl", "sprawl")
UNSUPPORTED = ("run", "jump", "rear", *ASLEEP)  # need not have both ends on their paws
SEEN_AS = {
    **dict.fromkeys(("stand", "walk", "run", "jump", "squat"), "standing"),
    **dict.fromkeys(("lie", *ASLEEP), "lying"),
    **{"sit": "sitting", "rear": "rearing"},
}
_PAWS = LEGS[:, 3].reshape(2, 2)
_RAISED_M = 0.08
_DRAWS = 10
_SPREAD = 0.85  # below 1, to stay clear of the thin edges of each cluster


@dataclass(frozen=True)
class PoseSample:
    pose: np.ndarray  # (43, 3)
    root_rotation: np.ndarray  # (3,) pitch and roll; the dog heads along +X
    posture: str


class PoseSampler:
    """Codes come from a mixture of Gaussians fitted to each posture's codes."""

    def __init__(self, path: Path = SHIPPED_PRIOR) -> None:
        self._arrays = read_prior(path)
        self._postures = [
            p for p in PHOTO_SHARES if p not in PRIOR_CLASSES[len(self._arrays["cluster_shares"]) :]
        ]
        self._cumulative_shares = np.cumsum([PHOTO_SHARES[name] for name in self._postures])

    def sample(
        self, rng: np.random.Generator, posture: str | None = None, head_turns: bool = True
    ) -> PoseSample:
        """One pose. Without a `posture`, one is drawn by PHOTO_SHARES."""
        shares = self._cumulative_shares
        posture = posture or self._postures[np.searchsorted(shares, rng.random() * shares[-1])]
        if posture not in self._postures:
            raise ValueError(f"The posture must be one of {', '.join(self._postures)}, not {posture!r}.")
        for _ in range(_DRAWS):
            sample, heights_m = self._draw(rng, posture, head_turns)
            # Begging, or a nose through the floor, would tip the dog over when it is settled.
            if posture in UNSUPPORTED or heights_m[_PAWS].min(axis=1).max() < _RAISED_M:
                break
        return sample

    def _draw(
        self, rng: np.random.Generator, posture: str, head_turns: bool
    ) -> tuple[PoseSample, np.ndarray]:
        """A sample, and its joints' heights on the template."""
        pose, tilt = self.decode(
            self._code(PRIOR_CLASSES.index("walk" if posture == "side" else posture), rng)
        )
        # A curled dog's tail is part of its pose.
        poses = (
            pose[None] if posture == "curl" else vary(pose[None], rng, head_turns and posture not in ASLEEP)
        )
        if posture == "side":
            roll = Rotation.from_rotvec((rng.choice((-1, 1)) * rng.uniform(1.35, 1.55), 0, 0))
            tilt = (roll * Rotation.from_rotvec(tilt)).as_rotvec()
        joints, rotations = forward_kinematics(TEMPLATE_JOINTS, poses, tilt)
        heights_m = joints[0, :, 2] - joints[0, : TAIL[0], 2].min()
        lift_tail(poses, rotations[:, 0].copy(), heights_m[TAIL[0], None], TEMPLATE_JOINTS)
        return PoseSample(poses[0], tilt, posture), heights_m

    def decode(self, code: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`PosePrior.forward` for one code."""
        arrays, hidden = self._arrays, code.astype(np.float32)
        outputs = arrays["decoder_shortcut.weight"] @ hidden + arrays["decoder.4.bias"]
        for layer in ("decoder.0", "decoder.2"):
            hidden = arrays[f"{layer}.weight"] @ hidden + arrays[f"{layer}.bias"]
            hidden *= expit(hidden)
        outputs += arrays["decoder.4.weight"] @ hidden
        pose = np.zeros((len(JOINTS), 3))
        pose[MOVING_JOINTS] = (outputs[:-3] * arrays["scale"] + arrays["mean"]).reshape(-1, 3)
        return pose, outputs[-3:].astype(float)

    def _code(self, posture: int, rng: np.random.Generator) -> np.ndarray:
        cluster = np.searchsorted(self._arrays["cluster_shares"][posture].cumsum()[:-1], rng.random())
        mean = self._arrays["cluster_means"][posture, cluster]
        factor = self._arrays["cluster_factors"][posture, cluster]
        return mean + _SPREAD * factor @ rng.standard_normal(len(mean))
