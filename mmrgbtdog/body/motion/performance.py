"""A dog's movement with its skeleton and its size taken out."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

MOTION_CLASSES = ("stand", "walk", "run", "sit", "lie", "jump")
SEGMENTS = ("pelvis", "loin", "chest", "neck", "head")
FPS = 30


@dataclass(frozen=True)
class Performance:
    """Frames at `FPS`. Lengths are in legs: the standing height of shoulder and hip joints.

    Vectors are in the dog's level frame (+X along its heading, +Z up). Legs come in the order front
    left, front right, rear left, rear right; girdles in the order shoulders, hips.
    """

    position: np.ndarray  # (T, 2) the middle of the trunk, on the floor
    heading: np.ndarray  # (T,) radians, unwrapped
    heights: np.ndarray  # (T, 2) of the girdles; 1 when standing
    segments: np.ndarray  # (T, 5, 2, 3) forward and left axes of SEGMENTS; +X and +Y when standing
    tail: np.ndarray  # (T, 2, 3) directions of the tail's near and far halves
    paws: np.ndarray  # (T, 4, 3) x and y from the top of the leg, z above the floor
    pasterns: np.ndarray  # (T, 4, 3) direction from wrist or hock to paw
    hinges: np.ndarray  # (T, 4, 3) the axis of elbow or stifle, pointing left
    planted: np.ndarray  # (T, 4) over one half where the paw stands still on the floor

    def __len__(self) -> int:
        return len(self.heading)

    def __getitem__(self, frames: slice | np.ndarray) -> "Performance":
        return Performance(*(getattr(self, field.name)[frames] for field in fields(self)))

    @property
    def speed(self) -> np.ndarray:
        """(T,) legs a second."""
        return np.linalg.norm(np.gradient(self.position, axis=0), axis=1) * FPS

    @property
    def postures(self) -> np.ndarray:
        """(T,) names from POSTURES, by thresholds on heights and speed."""
        shoulders, hips = self.heights.T
        rules = {
            "jump": self.heights.max(axis=1) > 1.4,
            "lie": (hips < 0.55) & (shoulders < 0.65),
            "sit": hips < 0.55,
            "run": self.speed > 3.2,
            "walk": self.speed > 0.5,
        }
        return np.select(list(rules.values()), list(rules), "stand")


def concatenate(parts: Sequence[Performance]) -> Performance:
    """The frames of `parts`, one after another."""
    names = [field.name for field in fields(Performance)]
    return Performance(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


def mirrored(performance: Performance) -> Performance:
    """The same movement with left and right exchanged."""
    flip, legs = np.array([1, -1, 1]), [1, 0, 3, 2]
    return Performance(
        position=performance.position * flip[:2],
        heading=-performance.heading,
        heights=performance.heights,
        segments=performance.segments * (flip, -flip),
        tail=performance.tail * flip,
        paws=performance.paws[:, legs] * flip,
        pasterns=performance.pasterns[:, legs] * flip,
        hinges=performance.hinges[:, legs] * -flip,
        planted=performance.planted[:, legs],
    )
