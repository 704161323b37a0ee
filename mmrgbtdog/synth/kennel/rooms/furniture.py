"""Things that stand in rooms and barns. Many are as large as a dog, and rounded, or have four legs."""

from itertools import pairwise

import numpy as np

from mmrgbtdog.synth.kennel.pen import square_grid
from mmrgbtdog.synth.kennel.rooms.shapes import (
    RING,
    TUBE,
    Solid,
    box,
    crumpled,
    joined,
    log_uniform,
    lump,
    rod,
)

_CORNERS = np.array([(-1, -1, 0), (-1, 1, 0), (1, -1, 0), (1, 1, 0)]) / 2
_SQUARE, _SQUARE_FACES = square_grid(28)


def sample_thing(rng: np.random.Generator, soft: bool = False) -> Solid:
    """One thing at its true size, standing on the origin. `soft` ones are the likest to a lying animal."""
    makers = (_sack, _sack, _heap, _bundle) if soft else _MAKERS
    mesh = makers[rng.integers(len(makers))](rng)
    return mesh.moved((0, 0, -mesh.vertices_m[:, 2].min()))


def dog_bed(length_m: float, rng: np.random.Generator) -> tuple[Solid, float]:
    """A cushion, a basket or a raised cot, and the height of what is lain on."""
    sides_m = length_m * rng.uniform((0.9, 0.7), (1.5, 1.1))
    height_m, style = length_m * rng.uniform(0.04, 0.14), rng.random()
    if style < 0.2:
        return _on_legs(box((*sides_m, 0.03)), sides_m, 2 * height_m, 0.015), 2 * height_m + 0.015
    parts = [lump((*sides_m, 2 * height_m), roundness=rng.uniform(0.25, 0.6))]
    if style < 0.55:
        parts.append(RING.moved((0, 0, height_m), scale=(*1.2 * sides_m, length_m * rng.uniform(0.6, 1.5))))
    return crumpled(joined(parts), 0.012 * rng.random(), 0.3, rng), 0.9 * height_m


def _on_legs(top: Solid, sides_m: np.ndarray, height_m: float, radius_m: float) -> Solid:
    legs = rod((0, 0, 0), (0, 0, height_m), radius_m).repeated(0.9 * _CORNERS * (*sides_m[:2], 0))
    return joined([top.moved((0, 0, height_m)), legs])


def _table(rng: np.random.Generator) -> Solid:
    """Or a stool, a bench or a desk, with things on it."""
    sides_m, height_m = rng.uniform((0.35, 0.25, 0.02), (1.5, 0.75, 0.12)), rng.uniform(0.3, 0.85)
    top = box(sides_m) if rng.random() < 0.7 else lump(sides_m, roundness=0.3, detail=2)
    parts = [_on_legs(top, sides_m, height_m, rng.uniform(0.012, 0.04))]
    if rng.random() < 0.4:
        parts.append(box((0.4 * sides_m[0], sides_m[1], height_m), (0.3 * sides_m[0], 0, height_m / 2)))
    for _ in range(rng.integers(3)):
        place_m = (*rng.uniform(-0.4, 0.4, 2) * sides_m[:2], height_m)
        parts.append(_small_thing(rng).moved(place_m, rng.uniform(0, 7)))
    return joined(parts)


def _small_thing(rng: np.random.Generator) -> Solid:
    mesh = (_pile, _pot, _sack, _crate)[rng.integers(4)](rng)
    return mesh.moved(scale=rng.uniform(0.25, 0.6))


def _chair(rng: np.random.Generator) -> Solid:
    sides_m, height_m = rng.uniform((0.38, 0.38, 0.03), (0.55, 0.55, 0.12)), rng.uniform(0.38, 0.52)
    roundness, back_m = rng.uniform(0.15, 0.7), rng.uniform(0.18, 0.55)
    seat, edge_m = lump(sides_m, roundness=roundness, detail=2), -sides_m[0] / 2
    middle_m = height_m + back_m / 2 + rng.uniform(0, 0.18)
    parts = [
        lump((sides_m[2], sides_m[1], back_m), (edge_m, 0, middle_m), roundness, 2),
        rod((edge_m, 0, height_m), (edge_m, 0, middle_m), 0.025),
    ]
    if rng.random() < 0.4:
        arm = box((0.3, 0.05, 0.04), (0, 0, height_m + 0.2))
        parts.append(arm.repeated(np.outer((-0.55, 0.55), (0, sides_m[1], 0))))
    if rng.random() < 0.5:
        return joined([*parts, _on_legs(seat, sides_m, height_m, rng.uniform(0.01, 0.025))])
    spoke = rod((0, 0, 0.13), (0.32, 0, 0.04), 0.022)
    parts += [seat.moved((0, 0, height_m)), rod((0, 0, 0.1), (0, 0, height_m), 0.03)]
    return joined([*parts, *(spoke.moved(turn=0.4 * np.pi * k) for k in range(5))])


def _sofa(rng: np.random.Generator) -> Solid:
    width_m, roundness = rng.uniform(0.7, 1.9), rng.uniform(0.15, 0.55)
    arm = lump((0.8, 0.22, rng.uniform(0.45, 0.65)), (0, 0, 0.3), roundness, 2)
    return joined(
        [
            lump((0.8, width_m, 0.42), (0, 0, 0.23), roundness),
            lump((0.25, width_m, 0.7), (-0.35, 0, 0.5), roundness),
            arm.repeated(np.outer((-0.5, 0.5), (0, width_m, 0))),
        ]
    )


def _shelves(rng: np.random.Generator) -> Solid:
    depth_m, width_m, height_m = rng.uniform((0.25, 0.4, 0.6), (0.5, 1.3, 1.9))
    levels_m = np.linspace(0.05, height_m, rng.integers(2, 6))
    side = box((depth_m * rng.choice((0.1, 1)), 0.03, height_m), (0, 0, height_m / 2))
    parts = [
        box((depth_m, width_m, 0.025)).repeated(np.outer(levels_m, (0, 0, 1))),
        side.repeated(np.outer((-0.5, 0.5), (0, width_m, 0))),
    ]
    for level_m in rng.choice(levels_m, rng.integers(4)):
        parts.append(_small_thing(rng).moved((0, rng.uniform(-0.4, 0.4) * width_m, level_m)))
    return joined(parts)


def _stairs(rng: np.random.Generator) -> Solid:
    """Or a ladder, or a stack of pallets."""
    count, width_m = rng.integers(3, 11), rng.uniform(0.4, 1.1)
    step_m = np.array([rng.uniform(0, 0.28), 0, rng.uniform(0.15, 0.25)])
    tread = box((rng.uniform(0.05, 0.3), width_m, rng.choice((0.04, step_m[2]))))
    stringer = rod((0, 0, 0), count * step_m, rng.uniform(0.02, 0.06), 4)
    parts = [
        tread.repeated(np.outer(np.arange(count) + 0.5, step_m)),
        stringer.repeated(np.outer((-0.5, 0.5), (0, width_m, 0))),
    ]
    return joined(parts).moved((-count * step_m[0] / 2, 0, 0))


def _plant(rng: np.random.Generator) -> Solid:
    height_m, spread_m = rng.uniform(0.4, 1.6), rng.uniform(0.12, 0.35)
    parts = [_pot(rng).moved(scale=0.7), rod((0, 0, 0), (0, 0, height_m), 0.012)]
    leaf = lump(rng.uniform((0.08, 0.04, 0.01), (0.3, 0.15, 0.02)), detail=0)
    for _ in range(5):
        places_m = rng.uniform((-spread_m, -spread_m, 0.3), (spread_m, spread_m, height_m), (12, 3))
        turned = leaf.tilted(1, rng.uniform(0, 3)).moved(turn=rng.uniform(0, 7))
        parts.append(turned.repeated(places_m[: rng.integers(3, 13)]))
    return joined(parts)


def _pot(rng: np.random.Generator) -> Solid:
    """A bowl, a bucket, a drum or a jug, at times on its side."""
    width_m, height_m = rng.uniform(0.18, 0.55), rng.uniform(0.1, 0.8)
    closed = rod((0, 0, -0.5), (0, 0, 0.5), 0.5, 24)
    parts = [(TUBE if rng.random() < 0.5 else closed).moved(scale=(width_m, width_m, height_m))]
    if rng.random() < 0.3:
        parts.append(RING.tilted(0, np.pi / 2).moved((width_m / 2, 0, 0), scale=0.7 * height_m))
    if rng.random() < 0.2:
        return joined(parts).tilted(0, np.pi / 2).moved((0, 0, width_m / 2))
    return joined(parts).moved((0, 0, height_m / 2))


def _crate(rng: np.random.Generator) -> Solid:
    sides_m = rng.uniform(0.2, (1.0, 0.6, 0.9))
    return box(sides_m, (0, 0, sides_m[2] / 2))


def _post(rng: np.random.Generator) -> Solid:
    """Or a pillar or a pipe, with at times a rail that slopes up from it."""
    height_m, radius_m = rng.uniform(0.7, 2.6), log_uniform(rng, 0.03, 0.2)
    parts = [rod((0, 0, 0), (0, 0, height_m), radius_m, int(rng.choice((4, 16))))]
    for _ in range(rng.integers(3)):
        start_m = np.array([0, 0, rng.uniform(0.2, 1) * height_m])
        parts.append(rod(start_m, start_m + rng.uniform((-1, -1, 0), 1), rng.uniform(0.02, 0.08), 4))
    return joined(parts)


def _pile(rng: np.random.Generator) -> Solid:
    """Boards, boxes, posts and drums."""
    size_m, parts = rng.uniform(0.3, 1.0), []
    for _ in range(rng.integers(2, 8)):
        shape = rod((0, 0, -0.5), (0, 0, 0.5), 0.5, 14) if rng.random() < 0.3 else box(1)
        shape = shape.moved(scale=size_m * np.exp(rng.uniform(-2.5, 0.2, 3)))
        shape = shape.tilted(int(rng.integers(3)), rng.normal() * (rng.random() < 0.4))
        parts.append(shape.moved(size_m * rng.uniform((-0.4, -0.3, 0), (0.4, 0.3, 0.8))))
    return joined(parts)


def _tangle(rng: np.random.Generator) -> Solid:
    """Pipes, tools and wheels: a barrow, a bicycle or a machine."""
    knots_m = rng.uniform((-0.5, -0.25, 0), (0.5, 0.25, 0.9), (rng.integers(4, 9), 3))
    parts = [rod(a, b, rng.uniform(0.01, 0.05)) for a, b in pairwise(knots_m)]
    for knot_m in knots_m[: rng.integers(3)]:
        parts.append(RING.tilted(0, np.pi / 2).moved(knot_m, scale=rng.uniform(0.2, 0.65)))
    if rng.random() < 0.5:
        parts.append(lump(rng.uniform(0.15, 0.55, 3), knots_m[-1], rng.uniform(0.2, 0.6), 2))
    return joined(parts)


def _sack(rng: np.random.Generator) -> Solid:
    """Or a ball, a bolster or a beanbag."""
    sides_m = rng.uniform(0.25, 0.9) * rng.uniform((1, 0.35, 0.3), 1)
    mesh = lump(sides_m, (0, 0, 0.4 * sides_m[2]), min(rng.uniform(0.35, 1.3), 1))
    mesh = crumpled(mesh, max(rng.uniform(-0.015, 0.04), 0) * sides_m[0], rng.uniform(0.15, 0.6), rng)
    return Solid(mesh.vertices_m.clip((-9, -9, 0), 9), mesh.faces)


def _bundle(rng: np.random.Generator) -> Solid:
    places_m = rng.uniform((-0.3, -0.3, 0), (0.3, 0.3, 0.1), (rng.integers(2, 4), 3))
    return joined(_sack(rng).moved(place_m, rng.uniform(0, 7), 0.8) for place_m in places_m)


def _heap(rng: np.random.Generator) -> Solid:
    """Bedding or straw, or a cloth thrown over something."""
    mound = np.maximum(1 - 4 * np.square(_SQUARE).sum(axis=-1), 0) ** rng.uniform(0.3, 1.5)
    sides_m = rng.uniform((0.4, 0.35, 0.06), (1.1, 0.8, 0.45))
    mesh = Solid(np.dstack([_SQUARE, mound]).reshape(-1, 3) * sides_m, _SQUARE_FACES)
    folded_m = crumpled(mesh, rng.uniform(0.005, 0.04), rng.uniform(0.12, 0.4), rng).vertices_m
    folded_m[:, 2] = np.maximum(folded_m[:, 2], 0) * (mound.ravel() > 0)
    return Solid(folded_m, _SQUARE_FACES[(mound.ravel()[_SQUARE_FACES] > 0).any(axis=1)])


_MAKERS = (
    *(_table, _table, _chair, _chair, _sofa, _shelves, _stairs, _plant, _post, _post),
    *(_pot, _pot, _crate, _pile, _pile, _tangle, _sack, _bundle, _heap),
)
