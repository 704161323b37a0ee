"""Walls, gates and rails. Each stands in the plane x = 0, with what it encloses towards -X."""

import numpy as np

from mmrgbtdog.synth.kennel.rooms.furniture import sample_thing
from mmrgbtdog.synth.kennel.rooms.shapes import Solid, box, joined, log_uniform, rod


def fence(length_m: float, height_m: float, solid_m: float, rng: np.random.Generator) -> Solid:
    """Upright bars, level rails or both, above a panel that is `solid_m` high."""
    half_m, style = length_m / 2, rng.random()
    sides, radius_m = int(rng.choice((4, 8))), height_m * log_uniform(rng, 0.007, 0.03)
    upright_gap_m = height_m * (rng.uniform(0.06, 0.22) if style < 0.5 else rng.uniform(0.5, 1.6))
    rails = rng.integers(2, 4) if style < 0.4 else rng.integers(3, 8)
    rail = rod((0, -half_m, 0), (0, half_m, 0), radius_m * rng.uniform(1, 1.6), sides)
    if rng.random() < 0.25:  # planks
        rail = box((0.03, length_m, height_m / rails * rng.uniform(0.2, 0.45)))
    uprights_m = np.arange(-half_m, half_m + 0.01, max(upright_gap_m, 4 * radius_m))
    parts = [
        rod((0, 0, 0), (0, 0, height_m), radius_m, sides).repeated(np.outer(uprights_m, (0, 1, 0))),
        rail.repeated(np.outer(np.linspace(max(solid_m, 0.12 * height_m), height_m, rails), (0, 0, 1))),
    ]
    if solid_m:
        parts.append(box((0.04, length_m, solid_m), (0, 0, solid_m / 2)))
    return joined(parts)


def wall(length_m: float, height_m: float, rng: np.random.Generator) -> Solid:
    """With at times a skirting, and doors, boards and piers that stand out of it."""
    parts = [box((0.1, length_m, height_m), (0.05, 0, height_m / 2))]
    if rng.random() < 0.3:
        parts.append(box((rng.uniform(0.03, 0.2), length_m, rng.uniform(0.1, 0.4))))
    for _ in range(rng.integers(4)):
        sides_m = (log_uniform(rng, 0.03, 0.6), rng.uniform(0.1, 1.3), height_m * rng.uniform(0.2, 1))
        middle_m = (0, rng.uniform(-1.5, 1.5), rng.uniform(0, height_m - sides_m[2]) + sides_m[2] / 2)
        parts.append(box(sides_m, middle_m))
    return joined(parts)


def hung_thing(rng: np.random.Generator) -> Solid:
    """A bag, a coat, a feeder or a boiler, on a wall at the origin."""
    thing = sample_thing(rng, soft=rng.random() < 0.75)
    thing = thing.moved(turn=rng.uniform(0, 7), scale=rng.uniform(0.6, 1.3))
    sunk_m = rng.uniform(0, 0.4) * thing.vertices_m[:, 2].max() * (rng.random() < 0.5)
    return thing.moved((0, 0, -sunk_m)).tilted(1, -np.pi / 2)
