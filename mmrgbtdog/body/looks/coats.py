"""Coats painted in layers, as genetics stacks them: ground colour, pattern, white, then the face."""

from dataclasses import dataclass

import numba
import numpy as np

from mmrgbtdog.body.looks.markings import NOISE_VARIANTS, marking_fields
from mmrgbtdog.body.model import BodyModel

# Each pigment ranges between two sRGB colours.
_PIGMENTS = {
    "black": ((20, 19, 21), (42, 39, 39)),
    "liver": ((62, 38, 30), (112, 68, 48)),
    "blue": ((78, 78, 86), (136, 128, 126)),
    "grey": ((104, 100, 98), (176, 170, 162)),
    "red": ((112, 62, 38), (178, 122, 78)),
    "tan": ((142, 96, 60), (196, 154, 110)),
    "fawn": ((162, 128, 94), (210, 184, 150)),
    "golden": ((174, 126, 78), (218, 186, 140)),
    "cream": ((206, 186, 154), (228, 216, 196)),
    "white": ((208, 201, 186), (234, 232, 227)),
    "skin": ((104, 74, 68), (206, 150, 140)),
    "tongue": ((186, 84, 98), (226, 132, 144)),
    "iris": ((20, 13, 10), (78, 46, 24)),
    "shadow": ((6, 6, 6), (14, 11, 11)),
}


@dataclass(frozen=True)
class Layer:
    """Paint `pigment` where `field`, roughened by noise, passes a threshold drawn from `threshold`."""

    field: str
    pigment: str
    threshold: tuple[float, float] = (0.5, 0.5)
    softness: float = 1
    opacity: tuple[float, float] = (1, 1)
    noise: str = "mottle"
    roughness: float = 0
    chance: float = 1


def _ground(pigment: str) -> Layer:
    return Layer("all", pigment)


def _shaded(pigment: str, darker: str, paler: str) -> tuple[Layer, ...]:
    return (
        _ground(pigment),
        Layer("saddle", darker, (0.4, 0.8), 1, (0.1, 0.65), roughness=0.08),
        Layer("ears", darker, opacity=(0.1, 0.7)),
        Layer("mask", "liver", (0.6, 0.9), 0.9, (0.1, 0.5), chance=0.4),
        Layer("under", paler, (0.5, 0.8), 0.9, (0.25, 0.85), roughness=0.05),
    )


_BIB = Layer("white", "white", (0.7, 0.92), 0.08, roughness=0.05, chance=0.35)
_BLAZE = Layer("blaze", "white", (0.25, 0.8), 0.15, roughness=0.05, chance=0.8)
_IRISH = (
    Layer("white", "white", (0.35, 0.7), 0.07, roughness=0.06),
    Layer("collar", "white", (0.4, 0.9), 0.1, noise="patches", roughness=0.25, chance=0.7),
    _BLAZE,
)
_PIEBALD = (Layer("piebald", "white", (0.2, 0.65), 0.05, noise="patches", roughness=0.25), _BLAZE)
_POINTS = Layer("points", "tan", (0.35, 0.6), 0.25, roughness=0.04)
_MASK = Layer("mask", "black", (0.35, 0.7), 0.6, (0.75, 1), roughness=0.04)
_SADDLE = Layer("saddle", "black", (0.35, 0.65), 0.3, (0.85, 1), roughness=0.06)
_GREYING = Layer("mask", "grey", (0.6, 0.9), 0.7, (0.2, 0.7), "specks", 0.08, chance=0.25)


def _scatter(pigment: str, noise: str, threshold: tuple[float, float], softness: float) -> Layer:
    """Marks anywhere: thresholds are 1 plus standard deviations of the noise."""
    return Layer("all", pigment, threshold, softness, (0.7, 1), noise, 1)


COATS: dict[str, tuple[Layer, ...]] = {
    "black": (_ground("black"), _BIB, _GREYING),
    "liver": (_ground("liver"), _BIB, _GREYING),
    "blue": (_ground("blue"), _BIB),
    "white": (_ground("white"), Layer("ears", "cream", opacity=(0, 1))),
    "cream": _shaded("cream", "fawn", "white"),
    "yellow": _shaded("cream", "golden", "cream"),
    "golden": _shaded("golden", "tan", "cream"),
    "fawn": (*_shaded("fawn", "tan", "cream"), _BIB),
    "red": (*_shaded("red", "liver", "tan"), _BIB, _GREYING),
    "masked": (*_shaded("fawn", "red", "fawn"), _MASK, Layer("ears", "black", opacity=(0.4, 0.95)), _BIB),
    "sable": (
        *_shaded("tan", "black", "cream"),
        Layer("saddle", "black", (0.4, 0.8), 1, (0.4, 0.8), "specks", 0.2),
    ),
    "saddle": (*_shaded("tan", "liver", "fawn"), _SADDLE, _MASK),
    "black_tan": (_ground("black"), _POINTS),
    "liver_tan": (_ground("liver"), _POINTS),
    "tricolour": (
        _ground("black"),
        _POINTS,
        Layer("white", "white", (0.62, 0.8), 0.07, roughness=0.05),
        _BLAZE,
    ),
    "hound": (
        _ground("tan"),
        _SADDLE,
        *_IRISH,
        Layer("piebald", "white", (0.55, 0.95), 0.05, (1, 1), "patches", 0.2),
    ),
    "irish": (_ground("black"), *_IRISH),
    "red_irish": (*_shaded("red", "tan", "tan"), *_IRISH),
    "piebald": (_ground("black"), *_PIEBALD),
    "red_piebald": (*_shaded("red", "tan", "tan"), *_PIEBALD),
    "ticked": (_ground("liver"), *_PIEBALD, _scatter("liver", "specks", (1.2, 2.4), 1.2)),
    "dalmatian": (
        _ground("white"),
        _scatter("black", "specks", (2, 2.4), 0.3),
        Layer("ears", "black", chance=0.6),
    ),
    "brindle": (_ground("tan"), _scatter("black", "stripes", (-0.1, 1), 2.6), _MASK, _BIB),
    "merle": (_ground("grey"), _scatter("black", "mottle", (1.1, 1.7), 0.4), _POINTS, *_IRISH),
    "wolf": (
        *_shaded("grey", "black", "grey"),
        Layer("piebald", "black", (0.1, 0.2), -1.6, (0.2, 1)),
        Layer("under", "white", (0.25, 0.5), 0.3, roughness=0.04),
        _BLAZE,
    ),
    "urajiro": (_ground("tan"), Layer("under", "cream", (0.35, 0.6), 0.4, roughness=0.03)),
    "grizzle": (
        *_shaded("grey", "black", "white"),
        _scatter("blue", "specks", (1, 2), 4),
        Layer("points", "white", (0.4, 0.7), 0.5, (0.3, 0.9)),
    ),
}

_FINISH = (
    Layer("all", "shadow", (1.3, 1.3), 3.5, (0.05, 0.2), "mottle", 1),
    Layer("under", "fawn", (0.7, 0.9), 1.2, (0, 0.22), "patches", 0.3),  # stains and faded hair
    Layer("all", "liver", (1.5, 1.5), 3, (0.05, 0.25), "patches", 1),
    Layer("ear_inside", "skin", opacity=(0.3, 0.8)),
    Layer("pads", "black", opacity=(0.5, 0.9)),
    Layer("eye_shade", "black", opacity=(0.15, 0.75)),
    Layer("lips", "black", opacity=(0.75, 1)),
    Layer("tongue", "tongue"),
    Layer("teeth", "white", opacity=(0.3, 0.9)),
    Layer("nose", "black"),
    Layer("nose", "skin", opacity=(0.2, 0.7), chance=0.12),
    Layer("nostrils", "shadow"),
    Layer("eye", "shadow"),
    Layer("iris", "iris"),
)


class CoatPainter:
    """Call it with a name in `COATS` and a generator for (T, 3) sRGB texels, different every time."""

    def __init__(self, model: BodyModel) -> None:
        fields = marking_fields(model)
        names = list(fields)
        self._fields = np.array(list(fields.values()), np.float32)
        self._palette = np.array(list(_PIGMENTS.values())) / 255
        self._recipes = {
            name: np.array(
                [
                    (
                        *(
                            names.index(layer.field),
                            names.index(f"{layer.noise}0"),
                            list(_PIGMENTS).index(layer.pigment),
                        ),
                        *(*layer.threshold, *layer.opacity, layer.softness, layer.roughness, layer.chance),
                    )
                    for layer in (*layers, *_FINISH)
                ]
            )
            for name, layers in COATS.items()
        }

    def __call__(self, coat: str, rng: np.random.Generator) -> np.ndarray:
        recipe = self._recipes[coat]
        # One shade of each pigment for the whole dog.
        dark, light = self._palette[:, 0], self._palette[:, 1]
        shades = (dark + rng.random((len(dark), 1)) * (light - dark)) * rng.normal(1, 0.006, dark.shape)
        return _paint(
            self._fields, recipe, shades.clip(0, 1).astype(np.float32), rng.random((len(recipe), 6))
        )


@numba.njit(cache=True, fastmath=True)
def _paint(fields: np.ndarray, recipe: np.ndarray, shades: np.ndarray, dice: np.ndarray) -> np.ndarray:
    count = fields.shape[1]
    planes, cover = np.zeros((3, count), np.float32), np.empty(count, np.float32)
    for layer, roll in zip(recipe, dice):  # noqa: B905 (numba has no strict zip)
        if roll[0] > layer[9]:
            continue
        threshold = layer[3] + roll[1] * (layer[4] - layer[3])
        opacity = np.float32(layer[5] + roll[2] * (layer[6] - layer[5]))
        # Two different noises, mixed at a random angle, make a new one of the same strength.
        first = int(roll[3] * NOISE_VARIANTS)
        second = (first + 1 + int(roll[4] * (NOISE_VARIANTS - 1))) % NOISE_VARIANTS
        field, noise_a, noise_b = (
            fields[int(layer[0])],
            fields[int(layer[1]) + first],
            fields[int(layer[1]) + second],
        )
        gain, bias = np.float32(1 / layer[7]), np.float32(0.5 - threshold / layer[7])
        a = np.float32(gain * layer[8] * np.cos(2 * np.pi * roll[5]))
        b = np.float32(gain * layer[8] * np.sin(2 * np.pi * roll[5]))
        for texel in range(count):
            level = gain * field[texel] + a * noise_a[texel] + b * noise_b[texel] + bias
            cover[texel] = opacity * min(max(level, np.float32(0)), np.float32(1))
        for channel in range(3):
            plane, shade = planes[channel], shades[int(layer[2]), channel]
            for texel in range(count):
                plane[texel] += cover[texel] * (shade - plane[texel])
    texels = np.empty((count, 3), np.float32)
    for texel in range(count):
        for channel in range(3):
            texels[texel, channel] = max(planes[channel, texel], np.float32(0))
    return texels
