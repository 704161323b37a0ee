"""Sun, cloud, windows and flash."""

import math

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.render.scene import Light
from mmrgbtdog.synth.photos.backdrops import Backdrop
from mmrgbtdog.synth.photos.draws import direction, pick

# Ranges of: the key light's strength, the sky's, the softness of shadows, the elevation in degrees.
_KINDS = {
    "sun": ((1.0, 1.7), (0.15, 0.4), (0, 0.25), (20, 65)),
    "cloud": ((0.35, 0.7), (0.5, 0.85), (0.7, 1), (35, 85)),
    "window": ((0.6, 1.2), (0.2, 0.5), (0.5, 1), (20, 55)),
    "flash": ((0.7, 1.1), (0.1, 0.3), (0, 0.3), (0, 0)),
}
_OUTDOORS, _INDOORS = {"sun": 0.45, "cloud": 0.55}, {"window": 0.65, "flash": 0.35}


def sample_light(rng: np.random.Generator, camera: Camera, backdrop: Backdrop) -> Light:
    """A light that suits the backdrop, most often from the photographer's side of the dog."""
    kind = pick(rng, _OUTDOORS if backdrop.outdoors else _INDOORS)
    key, sky, softness, elevation_deg = (rng.uniform(*limits) for limits in _KINDS[kind])
    x, y, z = camera.position_m
    azimuth = math.atan2(y, x) + rng.normal(0, 0.1 if kind == "flash" else 1.2)
    if kind == "flash":
        elevation_deg = max(math.degrees(math.atan2(z, math.hypot(x, y))) + 5, 20)
    warmth = np.array([1, 0.1, -1.2]) * rng.uniform(-0.03, 0.16)
    bounce = (0.5 * backdrop.floor_colour**2 + 0.1) * (sky + 0.5 * key)
    # A dog in a dim or tinted place is dim or tinted too.
    place = (backdrop.floor_colour / 0.5 + 0.2) ** 0.15 * rng.uniform(0.8, 1.1)
    towards = direction(azimuth, math.radians(elevation_deg))
    sky_colour = 1 - warmth * (0.8 if backdrop.outdoors else -0.5)
    return Light(towards, key * (1 + warmth) * place, sky * sky_colour * place, bounce, softness)
