"""A person made of rounded limbs, who walks, stands, bends, crouches and sits on the floor."""

import numpy as np
import trimesh
from scipy.ndimage import gaussian_filter1d

from mmrgbtdog.body.motion.axes import about, frame
from mmrgbtdog.body.motion.performance import FPS

# Radians forward of hanging, for thigh, shin, upper arm and forearm; and the trunk's lean.
PERSON_STANCES = {
    "stand": (0.0, -0.05, 0.05, 0.4, 0.03),
    "walk": (0.1, -0.1, 0.0, 0.4, 0.08),
    "bend": (0.35, -0.15, 0.3, 0.6, 1.15),
    "crouch": (1.6, -0.8, 0.5, 1.2, 0.55),
    "kneel": (1.0, -1.6, 0.4, 1.0, 0.35),
    "sit": (2.05, 0.85, 0.4, 1.3, 0.15),
}
PERSON_SPREADS = (0.06, 0.05, 0.25, 0.3, 0.08)
_BALL = trimesh.creation.icosphere(2)
_STRIDE_IN_HEIGHTS = 0.7


def dressed(skin: np.ndarray, hair: np.ndarray, shirt: np.ndarray, trousers: np.ndarray) -> np.ndarray:
    """(V, 3) a colour for each vertex of a `Person.mesh`."""
    side = [shirt, shirt, trousers, trousers, hair, shirt, skin]
    colours = np.repeat([skin, skin, *side, *side], len(_BALL.vertices), axis=0)
    colours[len(_BALL.vertices) + np.flatnonzero(_BALL.vertices[:, 0] > 0)] = hair
    return colours


class Person:
    def __init__(self, ticks: np.ndarray, rng: np.random.Generator) -> None:
        self._ticks, self._stances = ticks, gaussian_filter1d(ticks["stance"], 0.3 * FPS, axis=0)
        self._height_m, self._girth = rng.uniform(1.52, 1.9), rng.uniform(0.9, 1.3)
        steps_m = np.abs(np.gradient(ticks["place"]))
        self._phases = 2 * np.pi * np.cumsum(steps_m) / (_STRIDE_IN_HEIGHTS * self._height_m)
        self._swings = np.minimum(0.45 * FPS * gaussian_filter1d(steps_m, 3), 0.4)
        self.reflectance = rng.uniform(0.15, 0.6)

    def mesh(self, tick: int) -> tuple[np.ndarray, np.ndarray]:
        """Vertices in the pen, and faces."""
        limbs = [_limb(*ends_and_radii, self._girth) for ends_and_radii in self._limbs(tick)]
        vertices = np.concatenate(limbs) * self._height_m
        place = self._ticks["place"][tick]
        vertices = vertices @ about(2, self._ticks["heading"][tick]).T
        faces = _BALL.faces + len(_BALL.vertices) * np.arange(len(limbs))[:, None, None]
        return vertices + np.array([place.real, place.imag, -vertices[:, 2].min()]), faces.reshape(-1, 3)

    def _limbs(self, tick: int) -> list[tuple[np.ndarray, np.ndarray, float, float]]:
        """Each one's two ends and their radii, in the person's heights, from the hips."""
        thigh, shin, upper_arm, forearm, lean = self._stances[tick]
        up, ahead = _hanging(np.pi - lean), np.array([1.0, 0, 0])
        head = 0.34 * up + 0.06 * _hanging(np.pi - lean - 0.2)
        limbs = [
            (0.3 * up, head, 0.028, 0.026),
            (head - 0.012 * up + 0.008 * ahead, head + 0.022 * up, 0.042, 0.048),
        ]
        for side in (1, -1):
            left, phase = np.array([0.0, side, 0]), self._phases[tick] + (side > 0) * np.pi
            swing, lift = self._swings[tick] * np.sin(phase), self._swings[tick] * max(np.cos(phase), 0)
            hip, shoulder = 0.045 * left, 0.28 * up + 0.1 * left
            knee = hip + 0.245 * _hanging(thigh + swing + 0.4 * lift) + 0.03 * thigh * left
            ankle = knee + 0.245 * _hanging(shin + swing - 1.5 * lift)
            elbow = shoulder + 0.175 * _hanging(upper_arm - swing) + 0.025 * left
            hand = elbow + 0.21 * _hanging(forearm - swing) - 0.02 * left
            limbs += [
                (0.02 * up + 0.035 * left, 0.24 * up + 0.04 * left, 0.06, 0.063),
                (0.29 * up, shoulder, 0.04, 0.032),
                (hip, knee, 0.053, 0.036),
                (knee, ankle, 0.036, 0.025),
                (ankle, ankle + 0.1 * _hanging(1.45 + min(shin + 0.8, 0) * 3.5), 0.027, 0.02),
                (shoulder, elbow, 0.031, 0.025),
                (elbow, hand, 0.025, 0.018),
            ]
        return limbs


def _hanging(forward_rad: float) -> np.ndarray:
    return np.array([np.sin(forward_rad), 0, -np.cos(forward_rad)])


def _limb(
    start: np.ndarray, end: np.ndarray, start_radius: float, end_radius: float, girth: float
) -> np.ndarray:
    """A ball cut in two, with a half at each end."""
    ball = np.asarray(_BALL.vertices)
    turned = girth * ball @ frame(end - start, np.array([0.1, 1, 0.1])).T
    return np.where(ball[:, :1] > 0, end + end_radius * turned, start + start_radius * turned)
