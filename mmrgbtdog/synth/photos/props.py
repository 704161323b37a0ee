"""Things that stand around a dog at the origin, or between it and the camera."""

from dataclasses import replace

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.render.scene import Surface
from mmrgbtdog.schema import KEYPOINT_INDEX
from mmrgbtdog.synth.photos.dogs import StagedDog
from mmrgbtdog.synth.photos.draws import direction, dyed_colour
from mmrgbtdog.synth.photos.shapes import assemble, ball, cushion, tube

_CUT_OUT_CORNERS = 9
_CUT_OUT_FACES = np.array(
    [(0, 1 + (i + 1) % _CUT_OUT_CORNERS, 1 + i) for i in range(_CUT_OUT_CORNERS)], np.int32
)


def toy(rng: np.random.Generator, dog: StagedDog) -> Surface:
    """A ball or a stick on the floor."""
    radius_m = dog.size_m * rng.uniform(0.025, 0.07)
    centre_m = direction(rng.uniform(-2, 2)) * dog.size_m * rng.uniform(0.3, 0.5)
    if rng.random() < 0.6:
        return replace(
            ball(np.add(centre_m, (0, 0, radius_m)), radius_m, dyed_colour(rng, 0.95), 14), sheen=0.2
        )
    ends = centre_m + np.outer((-3, 3), direction(rng.uniform(0, np.pi))) * radius_m + (0, 0, radius_m / 4)
    return tube(ends, radius_m / 4, np.multiply((0.6, 0.48, 0.35), rng.uniform(0.5, 1.3)))


def leash(rng: np.random.Generator, dog: StagedDog) -> Surface:
    """A lead that sags from the neck to a hand outside the picture."""
    along = np.linspace(0, 1, 8)[:, None]
    reach_m = 2 * dog.size_m * direction(rng.uniform(0, 2 * np.pi), rng.uniform(0.2, 1.3))
    sag_m = along * (1 - along) * (0, 0, dog.size_m * rng.uniform(0, 1.3))
    path_m = dog.skeleton.keypoints_m[KEYPOINT_INDEX["neck_3"]] + along * reach_m - sag_m
    return tube(path_m, dog.size_m * rng.uniform(0.003, 0.007), dyed_colour(rng, 0.95), sides=4)


def sofa(rng: np.random.Generator, dog: StagedDog, azimuth: float, colour: np.ndarray) -> Surface:
    """The back and an arm of a sofa whose seat is the floor, facing a camera at `azimuth`."""
    colour = np.minimum(colour * rng.uniform(0.85, 1.15), 1)
    pieces = [cushion((-0.62, y, 0.26), (0.25, 0.82, 0.64), colour) for y in (-0.8, 0, 0.8)]
    pieces.append(cushion((-0.2, rng.uniform(0.6, 0.9), 0.1), (1, 0.25, 0.4), colour))
    return assemble(pieces, azimuth + rng.normal(0, 0.35), scale=dog.size_m)


def bars(rng: np.random.Generator, dog: StagedDog, azimuth: float) -> Surface:
    """Railings, or the legs of furniture, in front of the dog."""
    gap, colour = rng.uniform(0.13, 0.55), dyed_colour(rng, 0.35)
    radius = gap * rng.uniform(0.03, 0.07)
    places = np.arange(-0.7 + gap * rng.random(), 0.7, gap)
    posts = [tube([(0.5, y, radius), (0.5, y, 1.3)], radius, colour, sides=6, steps=3) for y in places]
    return assemble(posts, azimuth + rng.normal(0, 0.3), scale=dog.size_m)


def cut_out(rng: np.random.Generator, dog: StagedDog, camera: Camera, picture: np.ndarray) -> Surface:
    """An irregular piece of `picture` that hides some of the dog."""
    body_m = dog.surfaces[0].vertices_m
    turns = (
        (np.arange(_CUT_OUT_CORNERS) + rng.uniform(0, 0.8, _CUT_OUT_CORNERS)) * 2 * np.pi / _CUT_OUT_CORNERS
    )
    spokes = np.column_stack([np.cos(turns), np.sin(turns)]) * rng.uniform(0.8, 1.2, (_CUT_OUT_CORNERS, 1))
    centre = camera.project(body_m[rng.integers(len(body_m))]) + rng.normal(0, 0.1, 2) * camera.width
    centre[1] += 0.12 * camera.height
    outline = centre + np.vstack([(0, 0), spokes * rng.uniform(0.08, 0.26, 2) * camera.width])
    vertices_m = camera.unproject(outline, 0.95 * camera.to_camera(body_m)[:, 2].min()).astype(np.float32)
    return Surface(vertices_m, _CUT_OUT_FACES, np.zeros_like(vertices_m), picture=picture)


def grass_blades(rng: np.random.Generator, dog: StagedDog) -> np.ndarray:
    """(N, 2, 3) roots and tips of the blades near where the dog meets the lawn."""
    body_m = dog.surfaces[0].vertices_m
    height_m = dog.size_m * (0.012 + 0.06 * rng.random() ** 2.5)
    lowest_m = body_m[body_m[:, 2] < max(body_m[:, 2].min(), 0) + 2 * height_m]
    count = 250
    spread = rng.standard_normal((2, count, 3))
    roots_m = (
        lowest_m[rng.integers(len(lowest_m), size=count)] + (0.03 * dog.size_m + height_m) * spread[0]
    ) * (1, 1, 0)
    return np.stack([roots_m, roots_m + height_m * (0.3 * spread[1] + (0, 0, 1))], axis=1)
