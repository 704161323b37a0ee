"""Procedural floors, and the walls and gardens behind them. Each is made once and then kept."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from mmrgbtdog.synth.photos.draws import dyed_colour

SIZE = 256
VARIANTS = 8
_ROWS, _COLUMNS = np.mgrid[:SIZE, :SIZE]


def _noise(rng: np.random.Generator, slope: float, stretch: float = 1) -> np.ndarray:
    """(SIZE, SIZE, 1) noise that tiles, of unit variance: white at slope 0, cloudy at 1.5."""
    frequency = np.hypot(fft.fftfreq(SIZE)[:, None] * stretch, fft.rfftfreq(SIZE)) + 2 / SIZE
    field = fft.irfft2(
        fft.rfft2(rng.standard_normal((SIZE, SIZE), np.float32)) / frequency.astype(np.float32) ** slope
    )
    return ((field - field.mean()) / field.std())[..., None]


def _mottled(rng: np.random.Generator, colour: ArrayLike, fine: float, broad: float) -> np.ndarray:
    return np.asarray(colour, np.float32) * (1 + fine * _noise(rng, 0.35) + broad * _noise(rng, 1.4))


def _strew(
    rng: np.random.Generator, picture: np.ndarray, count: int, colour: ArrayLike, radius: int
) -> np.ndarray:
    """Leaves, pebbles or petals, each over its own small shadow."""
    picture = np.ascontiguousarray(picture, np.float32)
    for x, y, turn in rng.integers(0, SIZE, (count, 3)).tolist():
        axes = rng.integers(1, radius + 1, 2).tolist()
        tint = np.multiply(colour, rng.uniform(0.6, 1.25)) + rng.normal(0, 0.02, 3)
        cv2.ellipse(picture, (x, y + 1), axes, turn, 0, 360, (0.35 * tint).tolist(), -1)
        cv2.ellipse(picture, (x, y), axes, turn, 0, 360, tint.tolist(), -1)
    return cv2.GaussianBlur(picture, (3, 3), 0.5)


def _blocks(
    rng: np.random.Generator, height: int, width: int, stagger: float, spread: float, joint: float
) -> np.ndarray:
    """(SIZE, SIZE, 1) brightness of planks, tiles or bricks, with `joint` in the gaps between them."""
    row = _ROWS // height
    shifted = (_COLUMNS + (row * stagger * width).astype(int)) % SIZE
    tone = 1 + spread * rng.standard_normal((SIZE, SIZE))[row, shifted // width]
    gaps = (_ROWS % height == 0) | (shifted % width == 0)
    return cv2.GaussianBlur(np.where(gaps, joint, tone), (3, 3), 0.7)[..., None]


def _grass(rng: np.random.Generator) -> np.ndarray:
    """Seen from the side, as blades stand up: it is laid on the floor with little foreshortening."""
    green = np.array([rng.uniform(0.37, 0.52), rng.uniform(0.53, 0.59), rng.uniform(0.22, 0.34)])
    straw, length = np.array([0.7, 0.66, 0.42]), rng.uniform(2.5, 7)
    picture = np.full((SIZE, SIZE, 3), 150 * green, np.uint8)
    for layer in np.linspace(0, 1, 12):
        roots = rng.uniform(-length, SIZE + length, (int(3300 / length), 1, 2))
        blades = np.hstack([roots, roots + length * rng.normal((0, -0.8), (0.45, 0.3), roots.shape)])
        colour = (
            (green + (straw - green) * 0.6 * rng.random() ** 3) * (0.6 + 0.7 * layer) * rng.uniform(0.8, 1.2)
        )
        cv2.polylines(
            picture, list((4 * blades).astype(np.int32)), False, (255 * colour).tolist(), 1, cv2.LINE_AA, 2
        )
    lawn = picture / 255 * (1 + 0.09 * _noise(rng, 1.2) + (0.09, 0.02, 0.07) * _noise(rng, 1.5))
    return _strew(rng, lawn, int(70 * rng.random() ** 3), (0.7, 0.55, 0.3), 3)


def _earth(rng: np.random.Generator) -> np.ndarray:
    soil = np.multiply((0.6, 0.5, 0.38), rng.uniform(0.6, 1.2))
    return _strew(rng, _mottled(rng, soil, 0.12, 0.12), int(rng.integers(20, 700)), 1.1 * soil, 4)


def _paving(rng: np.random.Generator) -> np.ndarray:
    stone = _mottled(rng, np.multiply((1, 0.98, 0.94), rng.uniform(0.38, 0.7)), rng.uniform(0.04, 0.12), 0.06)
    return stone * _blocks(rng, 32, 64, 0.5, 0.06, 0.6) if rng.random() < 0.4 else stone


def _snow(rng: np.random.Generator) -> np.ndarray:
    drifts = _noise(rng, 1.9)
    slopes = drifts - np.roll(drifts, 2, axis=0)
    return (0.86, 0.88, 0.93) + (0.06, 0.052, 0.035) * slopes / slopes.std()


def _wood(rng: np.random.Generator) -> np.ndarray:
    colour = np.multiply(
        np.add((0.7, 0.48, 0.3), np.multiply((0, 0.1, 0.16), rng.random())), rng.uniform(0.55, 1.1)
    )
    return colour * (1 + 0.07 * _noise(rng, 0.9, 0.06)) * _blocks(rng, 16, SIZE, 0.37, 0.08, 0.55)


def _tiles(rng: np.random.Generator) -> np.ndarray:
    colour = 0.25 * dyed_colour(rng, 0.4) + (0.58, 0.54, 0.48)
    return _mottled(rng, colour, 0.01, 0.04) * _blocks(rng, 64, 64, 0, 0.04, rng.uniform(0.55, 0.85))


def _carpet(rng: np.random.Generator) -> np.ndarray:
    return _mottled(rng, 0.5 * dyed_colour(rng, 0.5) + (0.3, 0.26, 0.2), 0.07, 0.04)


def _blanket(rng: np.random.Generator) -> np.ndarray:
    folds, pattern = _noise(rng, 2.8, 0.4), _noise(rng, 2.2) > rng.uniform(0, 2.5)
    slopes = np.abs(folds) - np.roll(np.abs(folds), 5, axis=1)
    cloth = 0.15 + 0.8 * np.where(pattern, dyed_colour(rng, 0.6), dyed_colour(rng, 0.6))
    return cloth * (1 + 0.13 * slopes / slopes.std() + 0.025 * _noise(rng, 0.2))


def _garden(rng: np.random.Generator) -> np.ndarray:
    height = 1 - _ROWS[..., None] / SIZE
    picture = (
        (0.86, 0.9, 0.93) + height * np.multiply((-0.45, -0.25, 0), rng.random()) + 0.03 * _noise(rng, 1.7, 2)
    )
    for top, leaves in ((0.7, (0.33, 0.43, 0.33)), (0.45, (0.25, 0.33, 0.19)), (0.13, (0.33, 0.41, 0.23))):
        crowns = _noise(rng, 1.35)
        foliage = np.multiply(leaves, rng.uniform(0.8, 1.2, 3) ** (1, 0.4, 1)) * np.exp(
            0.3 * _noise(rng, 0.9) - 0.15 * crowns
        )
        picture = np.where(height < top * (rng.uniform(0.8, 1.3) + 0.25 * crowns), foliage, picture)
    return picture


def _fence(rng: np.random.Generator) -> np.ndarray:
    boards = _wood(rng).swapaxes(0, 1)
    return boards + rng.random() * (boards.mean(axis=2, keepdims=True) - boards)


def _bricks(rng: np.random.Generator) -> np.ndarray:
    clay = (rng.uniform(0.5, 0.65), rng.uniform(0.33, 0.45), 0.29)
    return _mottled(rng, clay, 0.07, 0.07) * _blocks(rng, 16, 32, 0.5, 0.12, 1.35)


def _room(rng: np.random.Generator) -> np.ndarray:
    picture = _mottled(rng, 0.3 * dyed_colour(rng, 0.6) + (0.6, 0.58, 0.53), 0.005, 0.02).copy()
    picture[-26:], picture[-28:-26] = 0.86, 0.6
    for left, width, top in rng.integers((0, 40, 0), (SIZE, 130, SIZE - 80), (2, 3)):
        picture[top + 6 :, left : left + width + 8] *= 0.75
        picture[top:, left : left + width] = _wood(rng).swapaxes(0, 1)[top:, left : left + width]
    return picture


_MAKERS: dict[str, Callable[[np.random.Generator], np.ndarray]] = {
    maker.__name__.removeprefix("_"): maker
    for maker in (
        _grass,
        _earth,
        _paving,
        _snow,
        _wood,
        _tiles,
        _carpet,
        _blanket,
        _garden,
        _fence,
        _bricks,
        _room,
    )
}


@cache
def texture(kind: str, variant: int) -> np.ndarray:
    """(SIZE, SIZE, 4) uint8 RGBA, the same in every run. Do not write to it."""
    picture = _MAKERS[kind](np.random.default_rng([variant, *kind.encode()]))
    return cv2.cvtColor(np.clip(255 * picture, 0, 255).astype(np.uint8), cv2.COLOR_RGB2RGBA)
