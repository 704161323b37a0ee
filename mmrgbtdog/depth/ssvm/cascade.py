"""From a guessed heading to a 3D skeleton, by a few rounds of ridge regression.

A skeleton is (7, 2, 3): the segments' ends in the floor frame. Each round looks at the cloud from the
frame of the skeleton so far, so that what it learns at one heading holds at every other.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import njit

from mmrgbtdog.depth.scene.cloud import occupancy, surroundings
from mmrgbtdog.depth.ssvm.larank import rbf_kernel


@dataclass(frozen=True, eq=False)
class BodyFrames:
    """H frames: X along the heading, Y to the dog's left, Z up, in units of `sizes_m`."""

    origins_m: np.ndarray
    headings: np.ndarray
    sizes_m: np.ndarray

    @classmethod
    def of(cls, skeletons_m: np.ndarray, sizes_m: np.ndarray) -> "BodyFrames":
        """The frames of (H, 7, 2, 3) skeletons. The legs give the heading of a dog that sits upright."""
        torsos, hips = skeletons_m[:, 0], skeletons_m[:, 3:, 0]
        forward = 2 * (torsos[:, 1] - torsos[:, 0]) + hips[:, 0] + hips[:, 1] - hips[:, 2] - hips[:, 3]
        return cls(torsos.mean(axis=1), np.arctan2(forward[:, 1], forward[:, 0]), sizes_m)

    def one(self, index: int) -> "BodyFrames":
        chosen = slice(index, index + 1)
        return BodyFrames(self.origins_m[chosen], self.headings[chosen], self.sizes_m[chosen])

    @cached_property
    def axes(self) -> np.ndarray:
        """(H, 3, 3) each frame's axes, as columns."""
        axes = np.zeros((len(self.headings), 3, 3))
        axes[:, 0, 0] = axes[:, 1, 1] = np.cos(self.headings)
        axes[:, 1, 0] = np.sin(self.headings)
        axes[:, 0, 1], axes[:, 2, 2] = -axes[:, 1, 0], 1
        return axes

    def to_body(self, points_m: np.ndarray) -> np.ndarray:
        """(H, N, 3) for (N, 3) or (H, N, 3) points."""
        return (points_m - self.origins_m[:, None]) @ (self.axes / self.sizes_m[:, None, None])

    def to_floor(self, points: np.ndarray) -> np.ndarray:
        return points @ (self.axes * self.sizes_m[:, None, None]).transpose(0, 2, 1) + self.origins_m[:, None]


@njit(cache=True, nogil=True)
def _describe(clouds: np.ndarray, ends: np.ndarray, eyes: np.ndarray, heights: np.ndarray) -> np.ndarray:
    rows = []
    for h in range(len(clouds)):
        view = eyes[h] / np.sqrt(np.sum(eyes[h] ** 2))
        near, wide = surroundings(clouds[h], ends[h], 0.6), surroundings(clouds[h], ends[h, 3::2].copy(), 1.2)
        parts = (
            occupancy(clouds[h]),
            near.ravel(),
            wide.ravel(),
            0.5 * ends[h].ravel(),
            view,
            heights[h : h + 1],
        )
        rows.append(np.concatenate(parts))
    result = np.empty((len(rows), len(rows[0])), np.float32)
    for h in range(len(rows)):
        for d in range(len(rows[0])):
            result[h, d] = rows[h][d]
    return result


def describe(cloud_m: np.ndarray, eye_m: np.ndarray, frames: BodyFrames, ends: np.ndarray) -> np.ndarray:
    """(H, D): the cloud as each frame sees it, how it lies about the (H, 14, 3) ends so far, and the view."""
    local = frames.to_body(np.vstack([cloud_m, eye_m]))
    heights = frames.origins_m[:, 2] / frames.sizes_m
    return _describe(np.ascontiguousarray(local[:, :-1]), ends, local[:, -1].copy(), heights)


@dataclass(frozen=True, eq=False)
class Round:
    """Descriptions are cut to their principal components, and set beside RBF kernels about some of them."""

    mean: np.ndarray
    components: np.ndarray
    landmarks: np.ndarray
    weights: np.ndarray

    def expand(self, descriptions: np.ndarray) -> np.ndarray:
        reduced = (descriptions - self.mean) @ self.components
        return np.hstack([reduced, rbf_kernel(reduced, self.landmarks), np.ones_like(reduced[:, :1])])


class Regression(NamedTuple):
    """(H, 7, 2, 3) skeletons, with the last round's expanded descriptions and the step that it took."""

    skeletons_m: np.ndarray
    expanded: np.ndarray
    last_steps: np.ndarray


@dataclass(frozen=True, eq=False)
class Cascade:
    """`start` is the (14, 3) mean skeleton, in the frame of a cloud's middle and a guessed heading."""

    start: np.ndarray
    rounds: Sequence[Round]

    def fit(self, cloud_m: np.ndarray, eye_m: np.ndarray, frames: BodyFrames) -> Regression:
        ends = np.tile(self.start.astype(float), (len(frames.headings), 1, 1))
        for regression in self.rounds:
            expanded = regression.expand(describe(cloud_m, eye_m, frames, ends))
            steps = (expanded @ regression.weights).reshape(ends.shape)
            ends_m = frames.to_floor(ends + steps)
            frames = BodyFrames.of(ends_m.reshape(-1, 7, 2, 3), frames.sizes_m)
            ends = frames.to_body(ends_m)
        return Regression(ends_m.reshape(-1, 7, 2, 3), expanded, steps)
