"""What one frame tells with no history: where the floor is, and which pixels may be alive."""

from collections.abc import Iterator

import cv2
import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.best.scene_network import ANIMAL, FLOOR, HUMAN, SceneNetwork
from mmrgbtdog.depth.scene.detections import farthest, update_background
from mmrgbtdog.depth.scene.pen import KINECT_NOISE_PER_M, TOLERANCE_M, Pen, find_floor, pen_on
from mmrgbtdog.depth.scene.planes import Plane, ransac_hypotheses, refine_plane

_MIN_FLOOR_SHARE = 0.01  # of the readings
_MIN_READINGS = 500
_SAMPLED_POINTS = 3000
_LIKELY_FLOOR = 0.35
_TRIPLES = 8000  # few lie wholly on a floor that shows only between bars
_STANDING_M = 0.12
_MIN_CAMERA_HEIGHT_M = 0.04
_MIN_UPWARD = 0.4  # of the floor's normal, in the picture: the camera looks down by under 66 degrees
_PEN_WALL_M = 1.5
_ZOOMS = (1, 2)
_LIVING = 0.4  # the chance from which a pixel is looked at; the classifier has the last word
_MARGIN_PX = 1
_RAIL_WIDTH_M, _RAIL_AHEAD_M, _RAIL_BEHIND_M = 0.12, 0.22, 0.05


def first_pens(scene: SceneNetwork, samples_m: np.ndarray, camera: Camera) -> Iterator[Pen]:
    """From (N, H, W) frames of a steady camera, or from one: all that does not look alive is background.

    None with no floor in view. A second pen, from several frames, gives a sleeper the benefit of the doubt.
    """
    if not (pen := _find_bare_pen(scene, farthest(samples_m), camera)):
        return
    # The median of an even number is the farther reading, before which noise looks like a dog's fringe.
    samples_m = samples_m if len(samples_m) % 2 else samples_m[:-1]
    living = np.array([find_living(scene, depth_m, camera) for depth_m in samples_m])
    yield update_background(pen, samples_m, living)
    if len(samples_m) > 1:
        yield update_background(pen, samples_m, _pooled(living, samples_m, pen))


def _pooled(living: np.ndarray, samples_m: np.ndarray, pen: Pen) -> np.ndarray:
    """What looks alive in one sample is so in all that read the same depth there.

    The masks flicker, and a sleeper would otherwise lose to the background all that a few of them miss.
    """
    same = (np.abs(samples_m - depth_m) < 2 * pen.tolerance_m(depth_m) for depth_m in samples_m)
    return np.array([(living & one).any(axis=0) for one in same])


def is_walled_in(pen: Pen) -> bool:
    """Whether long walls stand on the floor on two sides or more, as round a pen seen from overhead."""
    normals = pen.walls[pen.walls[:, 4] - pen.walls[:, 3] > _PEN_WALL_M, :2]
    return bool((normals @ normals.T < 0.5).any())


def could_be_a_wall(normal: np.ndarray) -> bool:
    """Whether a level camera could see a wall with this normal, which is in the camera's frame."""
    right, down, _ = normal
    return bool(-down < max(_MIN_UPWARD, abs(right)))


def find_living(scene: SceneNetwork, depth_m: np.ndarray, camera: Camera) -> np.ndarray:
    """(H, W) bool: the pixels that may be an animal's or a person's, and of any rail that presses on one."""
    return with_rails(_living(_survey(scene, depth_m, camera), depth_m), depth_m, camera.fx)


def _survey(scene: SceneNetwork, depth_m: np.ndarray, camera: Camera) -> np.ndarray:
    return np.mean([scene.survey(depth_m, camera, zoom) for zoom in _ZOOMS], axis=0)


def _living(chances: np.ndarray, depth_m: np.ndarray) -> np.ndarray:
    return (chances[..., ANIMAL] + chances[..., HUMAN] > _LIVING) & (depth_m > 0)


def with_rails(living: np.ndarray, depth_m: np.ndarray, focal_px: float) -> np.ndarray:
    """The mask with a margin, and with what crosses it close to the body, and so would cut it in two."""
    if not living.any():
        return living
    mask, side_px = living.astype(np.float32), int(_RAIL_WIDTH_M * focal_px / np.median(depth_m[living])) | 1
    body_m = cv2.blur(mask * depth_m, (side_px,) * 2) / (cv2.blur(mask, (side_px,) * 2) + 1e-6)
    closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((side_px,) * 2), borderValue=(0,)) > 0
    grown = cv2.dilate(mask, np.ones((2 * _MARGIN_PX + 1,) * 2)) > 0
    return grown | (closed & (depth_m > body_m - _RAIL_AHEAD_M) & (depth_m < body_m + _RAIL_BEHIND_M))


def _find_bare_pen(scene: SceneNetwork, depth_m: np.ndarray, camera: Camera) -> Pen | None:
    """The floor and walls, or None when no floor is in view."""
    if np.count_nonzero(depth_m) < _MIN_READINGS:
        return None
    chances, rng = _survey(scene, depth_m, camera), np.random.default_rng(0)
    cloud = camera.unproject(camera.pixel_grid(), np.where(depth_m > 0, depth_m, np.nan))
    floor, living = _fit_floor(cloud, chances[..., FLOOR], rng), _living(chances, depth_m)
    if not floor and _MIN_READINGS < living.sum() < np.count_nonzero(depth_m) - _MIN_READINGS:
        floor = _floor_beneath(cloud, living, rng)
    # A long flank would pass for a wall.
    return floor and pen_on(floor, depth_m * ~living, camera, rng)


def _floor_beneath(cloud: np.ndarray, living: np.ndarray, rng: np.random.Generator) -> Plane | None:
    """A plane that faces up the picture, and on which someone stands, is the floor whatever it looks like."""
    plane = find_floor(np.where(living[..., None], np.nan, cloud), rng)
    if not plane or could_be_a_wall(plane.normal):
        return None
    return plane if abs(np.quantile(plane.distances_m(cloud[living]), 0.01)) < _STANDING_M else None


def _fit_floor(cloud: np.ndarray, chances: np.ndarray, rng: np.random.Generator) -> Plane | None:
    """By RANSAC: the plane with most of the floor's pixels on it, and fewest of any kind beneath it."""
    read = np.isfinite(cloud[..., 0])
    likely = read & (chances > _LIKELY_FLOOR)
    if likely.sum() < _MIN_FLOOR_SHARE * read.sum():
        return None
    picks = rng.choice(np.flatnonzero(read), _SAMPLED_POINTS)
    points, weights = cloud.reshape(-1, 3)[picks], chances.flat[picks]
    tolerance_m = TOLERANCE_M + KINECT_NOISE_PER_M * points[:, 2] ** 2

    def support(heights_m: np.ndarray) -> np.ndarray:
        return (np.abs(heights_m) < tolerance_m) @ weights - (heights_m < -3 * tolerance_m) @ (1 - weights)

    normals, offsets_m = (
        some[:200] for some in ransac_hypotheses(np.where(likely[..., None], cloud, np.nan), _TRIPLES, rng)
    )
    leaders = np.argsort(-support(normals @ points.T + offsets_m[:, None]))[:3]
    on_floor = rng.choice(cloud[likely], _SAMPLED_POINTS)
    reach_m = TOLERANCE_M + KINECT_NOISE_PER_M * on_floor[:, 2] ** 2
    planes = [refine_plane(Plane(normals[i], offsets_m[i]), on_floor, reach_m) for i in leaders]
    planes = [one for one in planes if one.offset_m > _MIN_CAMERA_HEIGHT_M and abs(one.normal[0]) < 0.9]
    floor = max(planes, key=lambda one: float(support(one.distances_m(points))), default=None)
    if floor is None:
        return None
    on_plane = weights[np.abs(floor.distances_m(points)) < tolerance_m]
    believed = on_plane.sum() > max(_LIKELY_FLOOR * len(on_plane), _MIN_FLOOR_SHARE * len(points))
    return floor if believed else None
