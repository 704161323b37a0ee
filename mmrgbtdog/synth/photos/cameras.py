"""Where people stand to photograph a dog, and how they frame it."""

import math
from dataclasses import dataclass

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.schema import KEYPOINT_INDEX
from mmrgbtdog.synth.photos.dogs import StagedDog
from mmrgbtdog.synth.photos.draws import direction, either_sign, log_uniform, pick

# Ranges in degrees, with their shares. Azimuth 0 faces the dog.
_AZIMUTHS = {(0, 20): 0.15, (20, 70): 0.42, (70, 105): 0.3, (105, 140): 0.08, (140, 180): 0.05}
_ELEVATIONS = {(-8, 3): 0.08, (3, 18): 0.4, (18, 35): 0.32, (35, 55): 0.15, (55, 80): 0.05}
_FRAMINGS = {"whole": 0.76, "far": 0.05, "cut": 0.09, "close-up": 0.1}


@dataclass(frozen=True)
class Viewpoint:
    azimuth: float
    elevation: float
    framing: str


def sample_viewpoint(rng: np.random.Generator, plain: bool) -> Viewpoint:
    if plain:
        return Viewpoint(either_sign(rng) * rng.uniform(0.4, 1.5), rng.uniform(0.05, 0.4), "whole")
    framing = pick(rng, _FRAMINGS)
    azimuth = either_sign(rng) * rng.uniform(*pick(rng, _AZIMUTHS)) * (0.6 if framing == "close-up" else 1)
    return Viewpoint(math.radians(azimuth), math.radians(rng.uniform(*pick(rng, _ELEVATIONS))), framing)


def side_view(rng: np.random.Generator) -> Viewpoint:
    return Viewpoint(either_sign(rng) * rng.normal(math.pi / 2, 0.3), rng.uniform(-0.03, 0.45), "whole")


def sample_camera(rng: np.random.Generator, view: Viewpoint, dog: StagedDog, size: int) -> Camera:
    """A square camera on a dog at the origin."""
    points_m, head_m = dog.surfaces[0].vertices_m[::6], dog.skeleton.keypoints_m[KEYPOINT_INDEX["head"]]
    target_m = np.array([0, 0, points_m[:, 2].max() / 2])
    if view.framing == "close-up":
        target_m = head_m - (0, 0, 0.06 * dog.size_m)
        points_m = points_m[
            np.linalg.norm(points_m - target_m, axis=1) < dog.size_m * rng.uniform(0.25, 0.42)
        ]
    # Those who look steeply down stand close.
    distance_m = dog.size_m * log_uniform(rng, 0.9, 1.5 + 3 * math.cos(view.elevation) ** 6)
    position_m = target_m + distance_m * direction(view.azimuth, view.elevation)
    position_m[2] = max(position_m[2], 0.1 * dog.size_m)
    up = direction(view.azimuth + math.pi / 2, math.pi / 2 + rng.normal(0, 0.05) * math.cos(view.elevation))
    camera = Camera.centred(size, size, 50).looking_at(target_m, position_m, up)

    pixels = np.ascontiguousarray(camera.project(points_m).T)
    low, high = pixels.min(axis=1), pixels.max(axis=1)
    side = (high - low).max() * rng.uniform(
        *{"far": (1.6, 2.8), "cut": (0.75, 1.1)}.get(view.framing, (1.12, 1.38))
    )
    slack = np.abs(side - (high - low)) * 0.3 + 0.1 * side * (view.framing == "cut")
    left, top = (low + high - side) / 2 + np.minimum(slack, 0.15 * side) * rng.uniform(-1, 1, 2)
    return camera.cropped((left, top, side, side), size, size)
