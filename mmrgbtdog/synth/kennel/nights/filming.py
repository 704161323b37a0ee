"""A scripted night as an ordinary or infrared camera sees it, for scoring the report from video."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.sampling import SampledDog, sample_dog
from mmrgbtdog.render.raster import rasterise
from mmrgbtdog.render.renderer import render
from mmrgbtdog.render.scene import Light, Scene, Surface
from mmrgbtdog.synth.kennel.nights.night import Night
from mmrgbtdog.synth.kennel.nights.person import dressed
from mmrgbtdog.synth.kennel.nights.stage import Body
from mmrgbtdog.synth.kennel.pen import CLOTH, SimulatedPen
from mmrgbtdog.synth.photos import textures
from mmrgbtdog.synth.photos.dogs import DogSampler
from mmrgbtdog.synth.photos.draws import direction, dyed_colour
from mmrgbtdog.synth.photos.film import develop

_PALE_SKIN = np.array([0.92, 0.73, 0.63])
_TEXELS_PER_M = 130
_GRAIN_LEVELS, _INFRARED_GRAIN_LEVELS = 2.5, 5
_POSED_TOGETHER = 50
_BED_M = 0.1


def _paint_pen(pen: SimulatedPen, light: Light, rng: np.random.Generator) -> np.ndarray:
    """(H, W, 3) the empty pen, with a texture and a tint for the floor, the walls, the steel and the bed."""
    vertices_m, faces, reflectance = pen.mesh()
    face, _, depth_m = rasterise(vertices_m, faces, pen.camera)
    normals = np.cross(*np.diff(vertices_m[faces], axis=1).swapaxes(0, 1))
    normals = (normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12))[face]
    x, y, z = np.moveaxis(pen.camera.unproject(pen.camera.pixel_grid(), depth_m.clip(0, 20)), -1, 0)
    level = np.abs(normals[..., 2]) > 0.7
    texels = (_TEXELS_PER_M * np.where(level, [y, x], [z, x + y])).astype(int) % textures.SIZE
    materials = reflectance[face] + (z < 0.002)
    rgb = np.empty((*face.shape, 3))
    for material in np.unique(materials):
        kind = rng.choice(("paving", "tiles", "carpet", "snow")) if material != CLOTH else "blanket"
        texture = textures.texture(kind, int(rng.integers(textures.VARIANTS)))[..., :3]
        rgb[materials == material] = texture[tuple(texels[:, materials == material])]
        rgb[materials == material] *= 0.7 + 0.3 * dyed_colour(rng)
    lit = light.sky + light.key * np.abs(normals @ light.direction)[..., None]
    return (rgb * lit**0.45).clip(0, 255).astype(np.uint8)


class FilmedFrame(NamedTuple):
    time_s: float
    rgb: np.ndarray
    visible_share: float  # of the dog: what is neither hidden nor outside the picture


def film_night(
    night: Night, looks: SampledDog, seed: int, infrared: bool, frames: np.ndarray | None = None
) -> Iterator[FilmedFrame]:
    """Each of `frames`, or all. `looks` is the night's dog, from `sample_looks`.

    Infrared is grey, grainier, and lit from the camera. Real coats are paler in it than these.
    """
    rng, camera, sampler = np.random.default_rng(seed), night.pen.camera, DogSampler()
    azimuth = np.arctan2(*(camera.position_m[:2] - (0, night.pen.depth_m / 2))[::-1])
    towards = direction(azimuth, 0.6) if infrared else direction(rng.uniform(0, 2 * np.pi), 1.1)
    light = Light(towards, np.full(3, 0.7), np.full(3, 0.3 if infrared else 0.55), np.full(3, 0.15), 0.6)
    backdrop, pen_depth_m = _paint_pen(night.pen, light, rng), night.pen.picture()[0]
    # The renderer lays the shadow on an endless floor, which walls hide.
    upright = camera.unproject(camera.pixel_grid(), pen_depth_m.clip(0, 20))[..., 2] > _BED_M
    visitors_looks, skin = sample_dog(load_body_model(), rng), rng.uniform(0.35, 1) * _PALE_SKIN
    colours = {
        "person": dressed(skin, rng.uniform(0.1, 0.6) * skin, dyed_colour(rng), dyed_colour(rng, 0.5)),
        "blanket": dyed_colour(rng),
        "prop": dyed_colour(rng),
    }

    def surface(body: Body) -> Surface:
        vertices_m = body.vertices_m.astype(np.float32)
        if body.rotations is not None:
            coat = looks if body.owner == "dog" else visitors_looks
            return sampler.body(np.random.default_rng(seed), coat, vertices_m, body.rotations, 0)
        # A sheet has one side, which must be the upper.
        upwards = np.cross(*np.diff(vertices_m[body.faces], axis=1).swapaxes(0, 1))[:, 2].sum() > -1e-3
        faces = np.ascontiguousarray(body.faces if upwards else body.faces[:, ::-1], np.int32)
        return Surface(vertices_m, faces, np.full(vertices_m.shape, colours[body.owner], np.float32))

    levels = _INFRARED_GRAIN_LEVELS if infrared else _GRAIN_LEVELS
    grains = rng.normal(0, levels, 3 * upright.size).round().astype(np.int16).repeat(3)
    frames = np.arange(len(night)) if frames is None else frames
    for numbers in np.split(frames, range(_POSED_TOGETHER, len(frames), _POSED_TOGETHER)):
        for number, dog in zip(numbers, night.dogs(numbers), strict=True):
            own, *others = night.bodies(number, dog)
            surfaces = [*map(surface, (own._replace(rotations=dog.rotations), *others))]
            rendering = render(Scene(camera, light, backdrop, surfaces, []))
            rgb, depth_m = rendering.rgb, rendering.depth_m
            hidden = np.where(depth_m > 0, depth_m > pen_depth_m + 0.03, upright)
            rgb = develop(np.random.default_rng(seed), cv2.copyTo(backdrop, hidden.view(np.uint8), rgb))
            if infrared:
                rgb = cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
            grain = grains[3 * rng.integers(2 * upright.size) :][: rgb.size].reshape(rgb.shape)
            visible_share = night.stage.view([own, *others]).visible_share
            yield FilmedFrame(night.times_s[number], cv2.add(rgb, grain, dtype=cv2.CV_8U), visible_share)
