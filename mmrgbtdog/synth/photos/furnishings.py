"""What a pen holds besides its dog. Lengths are in units of the dog's size, about the origin."""

from dataclasses import replace

import cv2
import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.render.scene import Fur, Surface
from mmrgbtdog.synth.photos.draws import direction, dyed_colour, pick
from mmrgbtdog.synth.photos.shapes import assemble, ball, cushion, tube

_MAT_PX = 160
_PRINTS = {"plain": 2, "bones": 1.5, "paws": 1, "dots": 1, "blots": 1, "stripes": 1, "grid": 2, "photo": 1.5}
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


def lay_mat(
    rng: np.random.Generator, rgb: np.ndarray, camera: Camera, corners_m: np.ndarray, photo: np.ndarray
) -> None:
    """Draw a printed mat or a tray between (4, 3) corners on the floor, in place. `photo` is one print."""
    corners_px = camera.project(corners_m).astype(np.float32)
    if not np.isfinite(corners_px).all():
        return
    kind = pick(rng, _PRINTS)
    mat = cv2.resize(photo, (_MAT_PX, _MAT_PX)) if kind == "photo" else _printed(rng, kind)
    if rng.random() < 0.5:
        cv2.rectangle(mat, (0, 0), (_MAT_PX, _MAT_PX), (255 * dyed_colour(rng)).tolist(), rng.integers(5, 30))
    creases = cv2.resize(rng.normal(1, 0.09, (9, 9)), (_MAT_PX, _MAT_PX), interpolation=cv2.INTER_CUBIC)
    mat = cv2.blur((mat * creases[..., None]).clip(0, 255).astype(np.uint8), (2, 2))
    to_picture = cv2.getPerspectiveTransform(((_SQUARE + 0.5) * _MAT_PX).astype(np.float32), corners_px)
    cv2.warpPerspective(mat, to_picture, rgb.shape[1::-1], rgb, borderMode=cv2.BORDER_TRANSPARENT)


def rectangle(centre_m: np.ndarray, size_m: np.ndarray, heading: float) -> np.ndarray:
    """(4, 3) corners on the floor, anticlockwise."""
    return centre_m + (_SQUARE * size_m) @ np.array([direction(heading), direction(heading + np.pi / 2)])


def _printed(rng: np.random.Generator, kind: str) -> np.ndarray:
    mat = np.full((_MAT_PX, _MAT_PX, 3), 255 * dyed_colour(rng) ** 0.6, np.uint8)
    ink = (255 * dyed_colour(rng) ** rng.choice((0.2, 3))).tolist()
    step = int(rng.integers(5, 20) if kind in ("stripes", "grid") else rng.choice((20, 32, 50, 80, 160)))
    places = range(step // 2, _MAT_PX, step)
    if kind in ("stripes", "grid"):
        for place in places:
            mat[place : place + 1 + step // rng.integers(2, 9)] = ink
            mat[:, place : place + (kind == "grid")] = ink
    elif kind != "plain":
        radius = step * rng.uniform(0.05, 0.13)
        for centre in np.array([(x, y) for x in places for y in places]):
            along = direction(rng.uniform(0, np.pi))[:2] * radius
            across = along[::-1] * (-1, 1)
            discs = {
                "bones": [(x, 0, 0.7) for x in (-1.5, -0.5, 0.5, 1.5)]
                + [(x, y, 0.9) for x in (-2.4, 2.4) for y in (-0.7, 0.7)],
                "paws": [(0, 0, 1.4), (1.4, -1.8, 0.6), (2.3, -0.7, 0.6), (2.3, 0.7, 0.6), (1.4, 1.8, 0.6)],
                "dots": [(0, 0, 1.5)],
                "blots": rng.uniform((-2.5, -2, 0.6), (2.5, 2, 1.8), (5, 3)).tolist(),
            }[kind]
            for x, y, size in discs:
                middle = (centre + x * along + y * across).round().astype(int).tolist()
                cv2.circle(mat, middle, round(size * radius), ink, -1, cv2.LINE_AA)
    return mat


def bolster(rng: np.random.Generator, corners_m: np.ndarray, size_m: float) -> Surface:
    """The padded rim of a bed, round or square."""
    middle_m, turns = corners_m.mean(axis=0), np.linspace(0, 2 * np.pi, 25)
    circle = np.column_stack([np.cos(turns), np.sin(turns)])
    power = rng.choice((2, 4, 10))
    circle /= (np.abs(circle) ** power).sum(axis=1, keepdims=True) ** (1 / power)
    radius_m = size_m * rng.uniform(0.025, 0.09)
    path_m = middle_m + circle @ np.diff(corners_m[:3], axis=0) / 2 + (0, 0, 0.6 * radius_m)
    return _as_cloth(rng, tube(path_m, radius_m * rng.uniform(0.85, 1.15, 25), 0, steps=2), size_m)


def heap(rng: np.random.Generator, place_m: np.ndarray, size_m: float) -> Surface:
    """A bundled blanket or a cushion, about as large as a curled dog."""
    if rng.random() < 0.35:
        pieces = [cushion((0, 0, 0.05), rng.uniform((0.3, 0.25, 0.08), (0.8, 0.6, 0.2)), 0)]
    else:
        paths = rng.normal(0, (0.14, 0.1, 0.02), (rng.integers(2, 5), 4, 3)) + np.array([0, 0, 0.03])
        pieces = [tube(path, rng.uniform(0.03, 0.11, 4), 0, steps=4) for path in paths]
    return _as_cloth(rng, assemble(pieces, rng.uniform(0, np.pi), place_m, size_m), size_m)


def plush_toy(rng: np.random.Generator, place_m: np.ndarray, size_m: float) -> Surface:
    """A teddy on its back, or a bone."""
    colour = dyed_colour(rng, 0.95)
    if rng.random() < 0.4:
        knobs = [ball((x, y, 0.12), 0.14, colour) for x in (-0.45, 0.45) for y in (-0.1, 0.1)]
        pieces = [tube([(-0.4, 0, 0.1), (0.4, 0, 0.1)], 0.1, colour), *knobs]
    else:
        pieces = [ball((0, 0, 0.2), 0.24, colour), ball((0.38, 0, 0.2), 0.2, colour)]
        pieces.append(ball((0.36, 0, 0.38), 0.08, dyed_colour(rng)))
        for side in (-1, 1):
            pieces += [
                tube([(0.12, 0.15 * side, 0.15), (rng.uniform(0, 0.3), 0.4 * side, 0.1)], 0.08, colour),
                tube([(-0.15, 0.1 * side, 0.15), (-0.42, rng.uniform(0.1, 0.35) * side, 0.1)], 0.1, colour),
                ball((0.54, 0.15 * side, 0.22), 0.07, colour),
            ]
    return assemble(pieces, rng.uniform(0, 2 * np.pi), place_m, size_m * rng.uniform(0.15, 0.5))


def bowl(rng: np.random.Generator, place_m: np.ndarray, size_m: float) -> Surface:
    rim = [direction(turn) + np.array([0, 0, 0.4]) for turn in np.linspace(0, 2 * np.pi, 13)]
    pieces = [tube(rim, 0.22, dyed_colour(rng)), cushion((0, 0, 0.1), (1.5, 1.5, 0.2), dyed_colour(rng, 0.4))]
    return replace(assemble(pieces, 0, place_m, size_m * rng.uniform(0.07, 0.17)), sheen=0.3)


def fence(rng: np.random.Generator, corners_m: np.ndarray, size_m: float) -> Surface:
    """Railings, wire or panels along the sides between (4, 3) corners."""
    colour, top_m = (
        dyed_colour(rng, 0.4) ** rng.choice((0.3, 1)),
        np.array([0, 0, size_m * rng.uniform(0.5, 1)]),
    )
    gap_m = size_m * rng.uniform(0.07, 0.17)
    radius_m, pieces = gap_m * rng.uniform(0.04, 0.22), []
    for start_m, end_m in zip(corners_m, np.roll(corners_m, -1, axis=0), strict=True):
        side_m = end_m - start_m
        length_m = float(np.linalg.norm(side_m))
        if rng.random() < 0.2:
            panel = cushion(top_m / 2, (length_m, 0.03 * size_m, top_m[2]), dyed_colour(rng, 0.3) ** 0.5)
            pieces.append(assemble([panel], np.arctan2(side_m[1], side_m[0]), start_m + side_m / 2))
            continue
        post = tube([start_m, start_m + top_m], radius_m, colour, sides=4)
        for share in np.arange(0, 1, gap_m / length_m):
            pieces.append(replace(post, vertices_m=post.vertices_m + (share * side_m).astype(np.float32)))
        for share in (0.05, 1):
            pieces.append(tube(np.array([start_m, end_m]) + share * top_m, 1.4 * radius_m, colour, 4, 3))
    return assemble(pieces)


def _as_cloth(rng: np.random.Generator, surface: Surface, size_m: float) -> Surface:
    """Creased, plain or patterned, and at times as shaggy as a dog."""
    count = len(surface.vertices_m)
    waves = np.sin(surface.vertices_m @ rng.normal(0, rng.uniform(8, 50) / size_m, (3, 4))).sum(axis=1)
    colours = np.where(waves[:, None] > rng.uniform(0, 4), dyed_colour(rng), dyed_colour(rng, 0.6))
    creases = rng.normal(0, 0.004 * size_m, (count, 3)).astype(np.float32)
    fur = None
    if rng.random() < 0.25:
        length_m = np.full(count, size_m * rng.uniform(0.01, 0.04), np.float32)
        fur = Fur(length_m, np.full((count, 3), (0, 0, -1), np.float32), 0.5, rng.random(), 0.2)
    return replace(
        surface, vertices_m=surface.vertices_m + creases, colours=colours.astype(np.float32), fur=fur
    )
