"""Learn the cascade from 2D labels.

A label fixes only the ray on which an end lies. Its place along the ray starts from the depth image,
and is then taken from the regression itself, which sees the same poses from other sides.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from mmrgbtdog.depth.scene.blob import Blob
from mmrgbtdog.depth.scene.cloud import cloud_size_m, even_cloud
from mmrgbtdog.depth.ssvm.candidates import MIRRORED_PARTS
from mmrgbtdog.depth.ssvm.cascade import BodyFrames, Cascade, Round, describe
from mmrgbtdog.depth.ssvm.estimator import lift_segments

_FORWARDNESS = np.array([[-1, 1], [1, 1], [-1, -1], [1, 1], [1, 1], [-1, -1], [-1, -1]]).ravel()
_HEADING_JITTER = np.radians(22)
_LARGEST_PULL = 0.5  # in cloud sizes: a wild label or a failed blob pulls no harder than this


@dataclass(frozen=True)
class CascadeSettings:
    rounds: int = 3
    examples: int = 4000  # mirrored and stretched copies of the frames, in all
    components: int = 160
    landmarks: int = 500
    ridge: float = 0.1
    stretch: float = 0.12
    folds: int = 4


class CascadeExample(NamedTuple):
    """`ends_m` is (14, 3), NaN for hidden parts; only its direction from `eye_m` is certain."""

    cloud_m: np.ndarray
    eye_m: np.ndarray
    ends_m: np.ndarray
    heading: float


def lift(blob: Blob, truth: np.ndarray) -> CascadeExample:
    ends_m = lift_segments(blob, truth).reshape(-1, 3)
    seen = np.isfinite(ends_m[:, 0])
    forward = (_FORWARDNESS[seen] - _FORWARDNESS[seen].mean()) @ ends_m[seen]
    return CascadeExample(
        even_cloud(blob.points_m), blob.camera.position_m, ends_m, np.arctan2(forward[1], forward[0])
    )


def vary(example: CascadeExample, mirror: bool, stretch: float, rng: np.random.Generator) -> CascadeExample:
    """Another dog in the same pose, heading along +X: longer, wider or taller, and perhaps mirrored."""
    cos, sin = np.cos(example.heading), np.sin(example.heading)
    scales = np.exp(rng.normal(0, stretch, 3)) * (1, -1 if mirror else 1, 1)
    change = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) * scales
    ends_m = example.ends_m.reshape(7, 2, 3)[MIRRORED_PARTS].reshape(-1, 3) if mirror else example.ends_m
    return CascadeExample(example.cloud_m @ change, example.eye_m @ change, ends_m @ change, 0.0)


def train_cascades(
    examples: Sequence[CascadeExample], folds: np.ndarray, settings: CascadeSettings, seed: int = 0
) -> list[Cascade]:
    """One cascade without each fold's examples, then one with them all.

    Later rounds, and the SSVM, must learn from the errors made on frames that were not trained on.
    """
    rng = np.random.default_rng(seed)
    copies = 2 * max(1, round(settings.examples / len(examples) / 2))
    varied = [
        vary(example, copy % 2 == 1, settings.stretch, rng) for example in examples for copy in range(copies)
    ]
    folds = np.repeat(folds, copies)
    eyes_m, targets_m = np.array([v.eye_m for v in varied])[:, None], np.array([v.ends_m for v in varied])
    frames = BodyFrames(
        np.array([v.cloud_m.mean(axis=0) for v in varied]),
        rng.normal(0, _HEADING_JITTER, len(varied)),
        np.array([cloud_size_m(v.cloud_m) for v in varied]),
    )
    targets = frames.to_body(targets_m)
    start = np.nansum(targets, axis=0) / np.maximum(np.isfinite(targets).sum(axis=0), 1)
    ends = np.tile(start, (len(varied), 1, 1))

    trained: list[list[Round]] = []
    for _ in range(settings.rounds):
        descriptions = np.vstack(
            [describe(v.cloud_m, v.eye_m, frames.one(i), ends[i : i + 1]) for i, v in enumerate(varied)]
        )
        basis = _choose_basis(descriptions, settings, rng)
        sights = frames.to_body(targets_m) - frames.to_body(eyes_m)
        weights, steps = _regress(
            basis.expand(descriptions), frames.to_body(targets_m) - ends, sights, folds, settings
        )
        trained.append([replace(basis, weights=fold_weights) for fold_weights in weights])
        ends_m = frames.to_floor(ends + steps)
        frames = BodyFrames.of(ends_m.reshape(-1, 7, 2, 3), frames.sizes_m)
        ends = frames.to_body(ends_m)
    return [Cascade(start, rounds) for rounds in zip(*trained, strict=True)]


def _choose_basis(descriptions: np.ndarray, settings: CascadeSettings, rng: np.random.Generator) -> Round:
    mean = descriptions.mean(axis=0)
    centred = descriptions - mean
    variances, directions = np.linalg.eigh(centred.T @ centred / len(centred))
    kept = slice(-1, -1 - settings.components, -1)
    # Two typical examples end up a distance of 1 apart, which is the kernel's width.
    components = directions[:, kept] / np.sqrt(2 * variances[kept].sum() + 1e-9, dtype=np.float32)
    landmarks = rng.permutation(centred)[: settings.landmarks] @ components
    return Round(mean, np.ascontiguousarray(components), landmarks, np.zeros(0))


def _regress(
    inputs: np.ndarray, wanted: np.ndarray, sights: np.ndarray, folds: np.ndarray, settings: CascadeSettings
) -> tuple[list[np.ndarray], np.ndarray]:
    """Each cascade's weights for the (N, 14, 3) `wanted` steps, and the steps made on held-out examples."""
    rays = sights / np.linalg.norm(sights, axis=-1, keepdims=True)
    members = [folds == fold for fold in range(settings.folds)]
    blocks = [inputs[member].astype(float) for member in members]
    grams = [block.T @ block for block in blocks]
    whole = sum(grams) + settings.ridge * np.eye(inputs.shape[1])
    factors = [cho_factor(whole - gram, check_finite=False) for gram in (*grams, 0)]
    targets, steps = np.nan_to_num(wanted), np.zeros_like(wanted)
    for _ in range(4):
        moments = [
            block.T @ targets[member].reshape(-1, 42) for block, member in zip(blocks, members, strict=True)
        ]
        weights = [
            cho_solve(factor, sum(moments) - moment, check_finite=False)
            for factor, moment in zip(factors, (*moments, 0), strict=True)
        ]
        for block, member, fold_weights in zip(blocks, members, weights, strict=False):
            steps[member] = (block @ fold_weights).reshape(-1, 14, 3)
        pulls = wanted - steps
        pulls = np.nan_to_num(pulls - rays * np.sum(pulls * rays, axis=-1, keepdims=True))
        targets = steps + pulls / np.maximum(1, np.linalg.norm(pulls, axis=-1, keepdims=True) / _LARGEST_PULL)
    return [fold_weights.astype(np.float32) for fold_weights in weights], steps
