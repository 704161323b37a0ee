"""A pen as a fixed camera sees it: from high up, turned any way, with bars, beds and toys."""

import math

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.render.scene import Scene, Surface
from mmrgbtdog.synth.photos import bystanders, furnishings
from mmrgbtdog.synth.photos.backdrops import Backdrops
from mmrgbtdog.synth.photos.dogs import DogSampler
from mmrgbtdog.synth.photos.draws import direction, log_uniform, pick
from mmrgbtdog.synth.photos.lights import sample_light

_ELEVATIONS_DEG = {(20, 45): 0.25, (45, 68): 0.33, (68, 89): 0.42}
_ANY_ROLL_DEG = 65  # a camera that looks down this steeply has no way up
_POSTURES = {
    **{"stand": 0.18, "walk": 0.17, "squat": 0.08, "sit": 0.14, "rear": 0.07},
    **{"lie": 0.13, "curl": 0.15, "sprawl": 0.08},
}
_THINGS = (furnishings.heap, furnishings.heap, furnishings.plush_toy, furnishings.bowl)


def sample_pen_scene(
    rng: np.random.Generator,
    dog_sampler: DogSampler,
    backdrops: Backdrops,
    size: int,
    dogs: int = 1,
    spans: tuple[float, float] = (0.85, 1.2),
    visitor: bool = False,
) -> Scene:
    """A `size` x `size` scene of up to two `dogs`, whose picture `spans` between so many dogs' sizes.

    With a `visitor`, the last surface is a person. With no dog, a heap or a bed takes its place.
    """
    staged = [dog_sampler.sample(rng, number, None, pick(rng, _POSTURES)) for number in range(dogs)]
    size_m = staged[0].size_m if staged else rng.uniform(0.6, 1.2)
    if dogs > 1:
        apart_m = rng.uniform(0.25, 0.7) * (size_m + staged[1].size_m)
        staged[1] = staged[1].moved(rng.normal(0, 0.8), apart_m * direction(rng.normal(np.pi / 2, 0.5)))
    span_m = size_m * log_uniform(rng, *spans)
    camera = _camera(rng, size, size_m, span_m)
    backdrop = backdrops.floor(rng, camera)

    def place(least: float, most: float) -> np.ndarray:
        return direction(rng.uniform(0, 2 * np.pi)) * size_m * rng.uniform(least, most)

    things: list[Surface] = [surface for dog in staged for surface in dog.surfaces]
    if not staged:
        things.append(_THINGS[rng.integers(len(_THINGS))](rng, np.zeros(3), size_m))
    heading, reach = rng.uniform(0, np.pi), max(span_m / size_m / 2, 0.9)
    for is_bed in (False, False, True)[rng.integers(4) :]:
        centre_m = place(0, 0.15) if rng.random() < 0.5 else place(0.5, reach)
        extent_m = size_m * rng.uniform(0.75, 1.2 if is_bed else 2.2, 2)
        corners_m = furnishings.rectangle(centre_m, extent_m, heading + rng.normal(0, 0.2))
        furnishings.lay_mat(rng, backdrop.rgb, camera, corners_m, backdrops.picture(rng, 96, 96, "blanket"))
        if is_bed and rng.random() < 0.7:
            things.append(furnishings.bolster(rng, corners_m, size_m))
    for _ in range(rng.integers(2 + round(reach))):
        things.append(_THINGS[rng.integers(len(_THINGS))](rng, place(0.55, reach), size_m))
    if rng.random() < 0.6:
        extent = rng.uniform(1.3, 3.2, 2)
        centre_m = (
            (extent / 2 - 0.45) * rng.uniform(-1, 1, 2) @ [direction(heading), direction(heading + 1.57)]
        )
        corners_m = furnishings.rectangle(size_m * centre_m, size_m * extent, heading)
        things.append(furnishings.fence(rng, corners_m, size_m))
    if visitor:
        things.append(bystanders.person(rng, place(0.6, reach), rng.uniform(0, 2 * np.pi), np.full(3, 0.3)))
    light = sample_light(rng, camera, backdrop)
    skeletons = [dog.skeleton for dog in staged]
    return Scene(camera, light, backdrop.rgb, things, skeletons, None, int(rng.integers(2**63)))


def _camera(rng: np.random.Generator, size: int, size_m: float, span_m: float) -> Camera:
    elevation_deg, azimuth = rng.uniform(*pick(rng, _ELEVATIONS_DEG)), rng.uniform(0, 2 * np.pi)
    # The horizon stays out of the picture.
    half_view = math.radians(rng.uniform(0.4, 1) * min(0.65 * elevation_deg, 45))
    distance_m = max(span_m / 2 / math.tan(half_view), 1.6 * size_m)
    target_m = np.append(rng.uniform(-0.4, 0.4, 2) * max(span_m - 0.9 * size_m, 0), 0.2 * size_m)
    towards = direction(azimuth, math.radians(elevation_deg))
    roll = rng.uniform(-np.pi, np.pi) if elevation_deg > _ANY_ROLL_DEG else rng.normal(0, 0.15)
    up = direction(azimuth, math.radians(elevation_deg + 90))
    up = math.cos(roll) * up + math.sin(roll) * direction(azimuth + np.pi / 2)
    lens = Camera.centred(size, size, math.degrees(2 * math.atan(span_m / 2 / distance_m)))
    return lens.looking_at(target_m, target_m + distance_m * towards, up)
