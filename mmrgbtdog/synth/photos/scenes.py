"""Puts a scene together: the dog, the photographer, the place, the company and the light."""

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.render.scene import Scene, Surface
from mmrgbtdog.synth.photos import bystanders, props
from mmrgbtdog.synth.photos.backdrops import Backdrop, Backdrops
from mmrgbtdog.synth.photos.cameras import sample_camera, sample_viewpoint, side_view
from mmrgbtdog.synth.photos.dogs import DogSampler, StagedDog
from mmrgbtdog.synth.photos.draws import direction, either_sign, pick
from mmrgbtdog.synth.photos.lights import sample_light

_LOOKS_AT_CAMERA = 0.6
_PLAIN_POSTURES = {"stand": 0.45, "sit": 0.25, "lie": 0.15, "walk": 0.15}
_COMPANY = {"none": 0.77, "person": 0.13, "dog": 0.07, "cat": 0.03}
_STRIDES, _HANDLER = {"walk": 0.65, "run": 0.35}, {"none": 0.55, "person": 0.45}
_OCCLUDERS = {"none": 0.89, "bars": 0.04, "cut-out": 0.07}


def sample_scene(
    rng: np.random.Generator,
    dog_sampler: DogSampler,
    backdrops: Backdrops,
    size: int,
    plain: bool,
    stride: bool = False,
) -> Scene:
    """A `size` x `size` scene whose subject is its first dog; with `stride`, one that walks or runs past."""
    view = side_view(rng) if stride else sample_viewpoint(rng, plain)
    gaze = None
    if stride:
        gaze = (rng.normal(0, 0.3), rng.normal(-0.2, 0.2)) if rng.random() < 0.5 else None
    elif rng.random() < _LOOKS_AT_CAMERA and abs(view.azimuth) < 2.4:
        gaze = (
            view.azimuth * rng.uniform(0.55, 1) + rng.normal(0, 0.2),
            0.7 * view.elevation + rng.normal(-0.3, 0.15),
        )
    elif plain or rng.random() < 0.6:
        # The captured dog mostly holds its head low; photographed ones hold it up.
        gaze = (rng.normal(0, 0.35), rng.normal(-0.12, 0.18))
    postures = _STRIDES if stride else _PLAIN_POSTURES if plain else None
    dog = dog_sampler.sample(rng, 0, gaze, pick(rng, postures) if postures else None)
    camera = sample_camera(rng, view, dog, size)
    backdrop = backdrops.sample(rng, camera, dog.size_m)

    dogs = [dog]
    others = [] if plain else _sample_props(rng, dog, camera, view.azimuth, backdrop, backdrops)
    company = "none" if plain else pick(rng, _HANDLER if stride else _COMPANY)
    # Company stands beside or behind the dog, as the camera sees it.
    bearing = view.azimuth + either_sign(rng) * rng.uniform(1.2, np.pi)
    clear_m = float((dog.surfaces[0].vertices_m[::4] @ direction(bearing)).max())
    if company == "person":
        place_m = direction(bearing) * (clear_m + rng.uniform(0.25, 0.45))
        withers_m = dog.skeleton.keypoints_m[2] + (0, 0, 0.07 * dog.size_m)
        others.append(bystanders.person(rng, place_m, bearing + np.pi + rng.normal(0, 0.7), withers_m))
    elif company == "cat":
        place_m = direction(bearing) * (clear_m + rng.uniform(0.12, 0.25))
        others.append(bystanders.cat(rng, place_m, view.azimuth + rng.normal(0, 0.7)))
    elif company == "dog":
        second, heading = dog_sampler.sample(rng, 1), rng.normal(0, 1.2)
        half_m = -float(np.min(second.surfaces[0].vertices_m @ direction(bearing - heading)))
        dogs.append(second.moved(heading, direction(bearing) * (clear_m + half_m) * rng.uniform(0.95, 1.15)))

    return Scene(
        camera,
        sample_light(rng, camera, backdrop),
        backdrop.rgb,
        [surface for each in dogs for surface in each.surfaces] + others,
        [each.skeleton for each in dogs],
        props.grass_blades(rng, dog) if backdrop.floor == "grass" else None,
        int(rng.integers(2**63)),
    )


def _sample_props(
    rng: np.random.Generator,
    dog: StagedDog,
    camera: Camera,
    azimuth: float,
    backdrop: Backdrop,
    backdrops: Backdrops,
) -> list[Surface]:
    things = []
    if backdrop.floor == "blanket" and rng.random() < 0.5:
        things.append(props.sofa(rng, dog, azimuth, backdrop.floor_colour))
    if len(dog.surfaces) > 1 and rng.random() < 0.35:
        things.append(props.leash(rng, dog))
    if rng.random() < 0.1:
        things.append(props.toy(rng, dog))
    occluder = pick(rng, _OCCLUDERS)
    if occluder == "bars":
        things.append(props.bars(rng, dog, azimuth))
    elif occluder == "cut-out":
        things.append(props.cut_out(rng, dog, camera, backdrops.picture(rng, camera.width, camera.height)))
    return things
