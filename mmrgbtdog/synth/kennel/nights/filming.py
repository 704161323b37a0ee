"""A scripted night as an ordinary or infrared camera sees it, for scoring the report from video."""

from collections.abc import Iterator

import cv2
import numpy as np

from mmrgbtdog.body.sampling import SampledDog
from mmrgbtdog.render.raster import rasterise
from mmrgbtdog.render.renderer import render
from mmrgbtdog.render.scene import Light, Scene
from mmrgbtdog.synth.kennel.nights.night import Night
from mmrgbtdog.synth.kennel.nights.script import ACTS
from mmrgbtdog.synth.kennel.pen import CLOTH, SimulatedPen
from mmrgbtdog.synth.photos import textures
from mmrgbtdog.synth.photos.dogs import DogSampler
from mmrgbtdog.synth.photos.draws import direction, dyed_colour
from mmrgbtdog.synth.photos.film import develop

# Only the pen and its dog have colours.
FILMED_ACTS = tuple(act for act in ACTS if act not in ("blanket", "cleaning", "person", "second_dog"))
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


def film_night(
    night: Night, looks: SampledDog, seed: int, infrared: bool, frames: np.ndarray | None = None
) -> Iterator[tuple[float, np.ndarray]]:
    """The time and picture of each of `frames`, or of all. `looks` is the night's dog, from `sample_looks`.

    Infrared is grey, grainier, and lit from the camera. Real coats are paler in it than these.
    """
    rng, camera, sampler = np.random.default_rng(seed), night.pen.camera, DogSampler()
    azimuth = np.arctan2(*(camera.position_m[:2] - (0, night.pen.depth_m / 2))[::-1])
    towards = direction(azimuth, 0.6) if infrared else direction(rng.uniform(0, 2 * np.pi), 1.1)
    light = Light(towards, np.full(3, 0.7), np.full(3, 0.3 if infrared else 0.55), np.full(3, 0.15), 0.6)
    backdrop, pen_depth_m = _paint_pen(night.pen, light, rng), night.pen.picture()[0]
    # The renderer lays the shadow on an endless floor, which walls hide.
    upright = camera.unproject(camera.pixel_grid(), pen_depth_m.clip(0, 20))[..., 2] > _BED_M
    frames = np.arange(len(night)) if frames is None else frames
    for numbers in np.split(frames, range(_POSED_TOGETHER, len(frames), _POSED_TOGETHER)):
        for number, dog in zip(numbers, night.dogs(numbers), strict=True):
            vertices_m = dog.vertices.astype(np.float32)
            body = sampler.body(np.random.default_rng(seed), looks, vertices_m, dog.rotations, 0)
            rendering = render(Scene(camera, light, backdrop, [body], []))
            rgb, depth_m = rendering.rgb, rendering.depth_m
            hidden = np.where(depth_m > 0, depth_m > pen_depth_m + 0.03, upright)
            rgb[hidden] = backdrop[hidden]
            rgb = develop(np.random.default_rng(seed), rgb)
            if infrared:
                rgb = cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
            grain = rng.standard_normal((*hidden.shape, 1), np.float32)
            rgb = rgb + grain * (_INFRARED_GRAIN_LEVELS if infrared else _GRAIN_LEVELS)
            yield night.times_s[number], rgb.clip(0, 255).astype(np.uint8)
