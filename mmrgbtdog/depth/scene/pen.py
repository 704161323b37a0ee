"""The pen's floor and walls, found in one depth image with or without a dog in it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.scene.planes import Plane, ransac_hypotheses, refine_plane
from mmrgbtdog.depth.scene.walls import find_walls

TOLERANCE_M = 0.015  # at no distance; `Pen.noise_per_m` adds the part that grows with depth squared
KINECT_NOISE_PER_M = 0.002
_MIN_FLOOR_SHARE = 0.02
_SAMPLED_POINTS = 3000


@dataclass(frozen=True, eq=False)
class Pen:
    """`camera` is posed in the floor frame: Z up, the origin on the floor beneath the lens.

    `walls` is as `find_walls` gives it. `background_m` is the depth of whatever stands still and is
    not the dog, 0 where that is unknown. `answers` marks the pixels at which it nearly always gives a
    reading.
    """

    camera: Camera
    noise_per_m: float
    walls: np.ndarray
    background_m: np.ndarray
    answers: np.ndarray

    def tolerance_m(self, depth_m: np.ndarray) -> np.ndarray:
        """How far noise can put a point at this depth from its surface."""
        return TOLERANCE_M + self.noise_per_m * depth_m**2

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            "pose": np.vstack([self.camera.rotation, self.camera.translation_m]),
            "noise": np.array(self.noise_per_m),
            "walls": self.walls,
            "background": self.background_m,
            "answers": self.answers,
        }

    @classmethod
    def from_arrays(cls, camera: Camera, arrays: Mapping[str, np.ndarray]) -> "Pen | None":
        """None if `arrays` hold no pen. `camera` gives the lens."""
        if "pose" not in arrays:
            return None
        posed = replace(camera, rotation=arrays["pose"][:3], translation_m=arrays["pose"][3])
        return cls(posed, float(arrays["noise"]), arrays["walls"], arrays["background"], arrays["answers"])

    def without(self, mask: np.ndarray) -> "Pen":
        """With no background known in an (H, W) mask."""
        return replace(self, background_m=self.background_m * ~mask, answers=self.answers & ~mask)


def find_pen(depth_m: np.ndarray, camera: Camera) -> Pen | None:
    """The floor and walls in a depth image, or None when it shows no floor."""
    if np.count_nonzero(depth_m) < _MIN_FLOOR_SHARE * depth_m.size:
        return None
    rng = np.random.default_rng(0)
    cloud = camera.unproject(camera.pixel_grid(), np.where(depth_m > 0, depth_m, np.nan))
    floor = find_floor(cloud, rng)
    return floor and pen_on(floor, depth_m, camera, rng)


def pen_on(floor: Plane, depth_m: np.ndarray, camera: Camera, rng: np.random.Generator) -> Pen:
    """The pen, as yet with no background, whose floor is this plane of the camera's frame."""
    noise_per_m = _floor_noise(floor, camera.unproject(camera.pixel_grid(), depth_m)[depth_m > 0])
    unknown = np.zeros_like(depth_m)
    pen = Pen(_stand_on(floor, camera), noise_per_m, np.zeros((0, 6)), unknown, unknown > 0)
    return replace(pen, walls=find_walls(depth_m, pen.tolerance_m(depth_m), pen.camera, rng))


def find_floor(cloud: np.ndarray, rng: np.random.Generator) -> Plane | None:
    """The plane, in the camera's frame, that holds the most points and has next to none beneath it.

    It faces up the image. Only when there is no such plane, or a ceiling to match it, is the camera
    taken to look straight down.
    """
    points = rng.choice(cloud[np.isfinite(cloud[..., 0])], _SAMPLED_POINTS)
    tolerance_m = TOLERANCE_M + KINECT_NOISE_PER_M * points[:, 2] ** 2
    normals, offsets_m = ransac_hypotheses(cloud, 1500, rng)

    def support(heights_m: np.ndarray) -> np.ndarray:
        beneath = np.mean(heights_m < -3 * tolerance_m, axis=-1)
        return np.mean(np.abs(heights_m) < tolerance_m, axis=-1) - 3 * beneath

    def best(allowed: np.ndarray) -> tuple[float, Plane | None]:
        guesses = np.flatnonzero(allowed & (offsets_m > 0.15))[:200]
        scores = support(normals[guesses] @ points.T + offsets_m[guesses, None])
        leaders = guesses[np.argsort(-scores)[:3]]
        planes = [refine_plane(Plane(normals[i], offsets_m[i]), points, tolerance_m) for i in leaders]
        scored = [(float(support(plane.distances_m(points))), plane) for plane in planes]
        # Refining a poor guess can swing it round to a wall.
        scored = [pair for pair, i in zip(scored, leaders, strict=True) if pair[1].normal @ normals[i] > 0.95]
        share, plane = max(scored, key=lambda pair: pair[0], default=(0.0, None))
        return (share, plane) if share > _MIN_FLOOR_SHARE else (0.0, None)

    right, down, forward = normals.T
    floor_share, floor = best(-down > np.maximum(0.25, np.abs(right)))
    if floor is not None and (-floor.normal[2] > 0.3 or best(down > 0.9)[0] < floor_share / 2):
        return floor
    return best(-forward > 0.9)[1] or floor


def _floor_noise(floor: Plane, points: np.ndarray) -> float:
    """Three standard deviations of the floor's points about it, per square metre of depth."""
    errors = np.abs(floor.distances_m(points)) / points[:, 2] ** 2
    near = errors[errors < 0.02]
    return float(np.clip(4.4 * np.median(near) if near.size else 0, KINECT_NOISE_PER_M, 0.006))


def _stand_on(floor: Plane, camera: Camera) -> Camera:
    right = np.array([1.0, 0, 0]) - floor.normal[0] * floor.normal
    right /= np.linalg.norm(right)
    rotation = np.column_stack([right, np.cross(floor.normal, right), floor.normal])
    return replace(camera, rotation=rotation, translation_m=-floor.offset_m * floor.normal)
