"""Repetitive movements. Each bout has its own size, speed and regularity, and each repeat differs."""

import cmath

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mmrgbtdog.body.motion.performance import FPS
from mmrgbtdog.synth.kennel.nights.script_builder import ScriptBuilder

_REARED_RAD = 0.5  # a trunk that is raised further counts as rearing


def pace(builder: ScriptBuilder, name: str, repeats: int) -> None:
    """There and back, along a wall or across the pen, turning in a loop or a figure of eight."""
    dog, rng, spots = builder.dog, builder.rng, builder.spots
    along = (
        cmath.exp(1j * (rng.choice((0, 0, 0.5, 0.2, -0.2)) * np.pi + rng.normal(0, 0.05))) * builder.sign()
    )
    # Of the lanes that run this way, one of the longer.
    offsets_m = (spots / along).imag
    lanes = [spots[np.abs(offsets_m - offset) < 0.12] for offset in rng.choice(offsets_m, 3)]
    lane = max(lanes, key=lambda lane: np.ptp((lane / along).real))
    near, far = lane[(lane / along).real.argmin()], lane[(lane / along).real.argmax()]
    near += rng.uniform(0, 0.15) * (far - near)
    speed, sloppiness, side = builder.speed(0.6, 1.4), rng.uniform(0.02, 0.09), builder.sign()
    eight, pauses, borrowed = rng.random() < 0.6, rng.random() < 0.3, builder.borrows_gait()
    builder.go(near)
    dog.face(far - near)
    with builder.event(name, repeats):
        for length in range(2 * repeats):
            goal = (near if length % 2 else far) + sloppiness * abs(far - near) * _scatter(rng)
            dog.walk(
                [builder.reachable(goal)],
                speed * rng.lognormal(0, 1.5 * sloppiness),
                turn_sign=side * (-1 if eight and length % 2 else 1),
                borrowed_gait=borrowed,
            )
            if pauses and length < 2 * repeats - 1 and rng.random() < 0.4:
                dog.hold("stand", rng.uniform(0.3, 1.2))


def circle(builder: ScriptBuilder, name: str, repeats: int) -> None:
    """Laps of an oval, from a tight one to the whole pen."""
    dog, rng, spots = builder.dog, builder.rng, builder.spots
    halves_m = np.array([np.ptp(spots.real), np.ptp(spots.imag)]) / 2
    radii_m = np.maximum(
        halves_m * rng.uniform(0.65, 1.1) * rng.uniform(0.9, 1.1, 2), 0.9 * builder.figure.trunk_m
    )
    centre = spots.mean() + rng.uniform(-1, 1, 2) * np.maximum(halves_m - radii_m, 0) @ (1, 1j)
    speed, sloppiness, side = builder.speed(0.6, 1.4), rng.uniform(0.03, 0.12), builder.sign()
    angles = cmath.phase(dog.place - centre) + side * np.linspace(0, 2 * np.pi, 9)
    lap = radii_m[0] * np.cos(angles) + 1j * radii_m[1] * np.sin(angles)
    borrowed = builder.borrows_gait()
    builder.go(builder.reachable(centre + lap[0]))
    dog.face(lap[1] - lap[0])
    with builder.event(name, repeats):
        for _ in range(repeats):
            goals = (
                centre + lap[1:] * rng.lognormal(0, sloppiness, 8) + sloppiness * radii_m[0] * _scatter(rng)
            )
            dog.walk(
                [builder.reachable(goal) for goal in goals],
                speed * rng.lognormal(0, sloppiness),
                near_m=0.1 + 0.15 * radii_m.min(),
                borrowed_gait=borrowed,
            )


def spin(builder: ScriptBuilder, name: str, repeats: int) -> None:
    builder.go(builder.spot())
    with builder.event(name, repeats):
        whirl(builder, repeats + builder.rng.uniform(0, 0.25), builder.rng.uniform(0.4, 1.1))


def whirl(builder: ScriptBuilder, turns: float, turns_per_s: float) -> None:
    """Turn about a point beside the trunk, unevenly, drifting a little."""
    dog, rng, side = builder.dog, builder.rng, builder.sign()
    count = round(turns / turns_per_s * FPS)
    rates = np.exp(rng.uniform(0.4, 1.5) * gaussian_filter1d(rng.normal(size=count), 0.3 * FPS))
    rates *= np.minimum(np.minimum(np.arange(count) + 1, count - np.arange(count)) / (0.25 * FPS), 1)
    headings = dog.heading + side * 2 * np.pi * turns * np.cumsum(rates) / rates.sum()
    orbit = -1j * side * rng.uniform(0.05, 0.35) * builder.figure.trunk_m * np.exp(1j * headings)
    drift = np.linspace(0, 0.04 * turns * _scatter(rng), count)
    dog.follow(dog.place + orbit - orbit[0] + drift, headings)


def bounce(builder: ScriptBuilder, name: str, repeats: int) -> None:
    """Jumps at a wall: on the spot, or rebounding from it and coming round for the next."""
    dog, rng, figure = builder.dog, builder.rng, builder.figure
    foot, outwards = at_a_wall(builder)
    rebounds, side, speed = rng.random() < 0.4, builder.sign(), builder.speed(1.0, 1.6)
    seconds, pitch, hop_m = (
        rng.uniform(0.7, 1.2),
        rng.uniform(0.85, 1.3),
        rng.uniform(0.05, 0.6) * figure.leg_m,
    )
    rest_s, run_up_m = rng.uniform(0.1, 0.6), rng.uniform(0.9, 1.6) * figure.trunk_m
    return_side = builder.sign()
    with builder.event(name, repeats):
        for repeat in range(repeats):
            wobble = rng.lognormal(0, 0.12, 3)
            twist = side * rng.uniform(1.2, 2.0) if rebounds else rng.normal(0, 0.15)
            jump(builder, seconds * wobble[0], min(pitch * wobble[1], 1.4), hop_m * wobble[2], twist)
            if repeat == repeats - 1:
                break
            if rebounds:
                dog.walk(
                    [builder.reachable(foot - outwards * run_up_m + 0.05 * _scatter(rng))],
                    speed,
                    near_m=0.15,
                )
                dog.walk([foot], speed, turn_sign=return_side)
            else:
                dog.hold("stand", rest_s * rng.lognormal(0, 0.3))
            dog.face(outwards, rate=6)


def jump(builder: ScriptBuilder, seconds: float, pitch: float, hop_m: float, twist: float = 0) -> None:
    """Up on the hind legs, off the floor by `hop_m`, and down again, turned by `twist`."""
    progress = np.linspace(0, 1, round(seconds * FPS))
    raised(
        builder,
        pitch * np.sin(np.pi * progress) ** 1.2,
        hop_m * np.maximum(1 - ((progress - 0.5) / 0.25) ** 2, 0),
        twist * np.clip(2 * progress - 0.8, 0, 1),
    )


def raised(builder: ScriptBuilder, rear_rad: np.ndarray, hop_m: np.ndarray, turned: np.ndarray) -> None:
    """Ticks on the hind legs, with the way up and the way down counted as moving."""
    dog = builder.dog
    headings = dog.heading + turned
    changes = np.flatnonzero(np.diff(rear_rad > _REARED_RAD)) + 1
    for ticks in np.split(np.arange(len(rear_rad)), changes):
        pose = "rear" if rear_rad[ticks[0]] > _REARED_RAD else "walk"
        dog.follow(
            np.full(len(ticks), dog.place),
            headings[ticks],
            pose,
            rear_rad=rear_rad[ticks],
            hop_m=hop_m[ticks],
        )


def at_a_wall(builder: ScriptBuilder) -> tuple[complex, complex]:
    """Bring the dog's nose up to a wall that the camera sees. Gives its place and the way it faces."""
    pen, spots, reach_m = builder.pen, builder.spots, builder.figure.reach_m
    walls = {1: pen.width_m / 2, -1: pen.width_m / 2, 1j: pen.depth_m, -1j: 0}
    gaps_m = np.array([distance - reach_m - (spots / outwards).real for outwards, distance in walls.items()])
    wall, spot = builder.rng.choice(np.argwhere(gaps_m < max(gaps_m.min(), 0) + 0.12))
    outwards = complex(list(walls)[wall])
    foot = builder.reachable(spots[spot] + outwards * gaps_m[wall, spot])
    builder.go(foot)
    builder.dog.face(outwards)
    return foot, outwards


def _scatter(rng: np.random.Generator) -> complex:
    return complex(*rng.normal(0, 0.7, 2))
