"""Entries and exits: the dog leaves by its flap, a person walks in, a second dog joins it."""

import numpy as np

from mmrgbtdog.body.motion.performance import FPS
from mmrgbtdog.synth.kennel.nights.person import PERSON_SPREADS, PERSON_STANCES
from mmrgbtdog.synth.kennel.nights.props import PROPS
from mmrgbtdog.synth.kennel.nights.script_builder import Prop, ScriptBuilder, Visit
from mmrgbtdog.synth.kennel.nights.trajectory import Trajectory

_PERSON_M = 0.3  # a person's reach from the hips
_OUTSIDE_M = 1.2  # beyond the flap: any dog is wholly behind the wall


def go_out(builder: ScriptBuilder, cleaned: bool = False) -> None:
    """Through the flap and back. If the pen is `cleaned`, a person comes meanwhile and leaves something."""
    dog, speed = builder.dog, builder.speed(0.7, 1.1)
    inside, outside = _flap(builder)
    builder.go(inside)
    dog.face(1j)
    with builder.event("outing"):
        dog.walk([outside], speed, walled=False)
        dog.hold("stand", _call(builder, None) + 3 if cleaned else builder.rng.uniform(4, 10))
        dog.walk([inside], speed, walled=False)


def person(builder: ScriptBuilder) -> None:
    builder.go(builder.spot(far_from=0j, choices=6))
    builder.dog.face(-builder.dog.place)
    _wait(builder, "person", _call(builder, builder.dog.place))


def second_dog(builder: ScriptBuilder) -> None:
    """It comes through the flap, looks round the part of the pen that is free, and goes."""
    rng, (inside, outside) = builder.rng, _flap(builder)
    builder.go(builder.spot(far_from=inside, choices=30))
    builder.dog.face(inside - builder.dog.place)
    visitor, speed = builder.dog_trajectory(builder.second_dog, (outside, -np.pi / 2)), builder.speed()
    entry = inside - 1j * max(builder.second_dog.reach_m - builder.figure.reach_m, 0)
    visitor.walk([entry], speed, walled=False)
    for _ in range(2):
        visitor.walk([builder.spot(builder.dog.place, 5)], speed, near_m=0.15 + abs(entry - inside))
        visitor.hold(rng.choice(("stand", "sniff", "sit", "bow")), rng.uniform(1.5, 3.5))
    visitor.walk([entry, outside], speed, walled=False)
    builder.notes.visits.append(Visit("second_dog", builder.dog.length, visitor.ticks()))
    _wait(builder, "second_dog", visitor.length / FPS)


def _flap(builder: ScriptBuilder) -> tuple[complex, complex]:
    """A place just inside it, and one outside."""
    flap = complex(builder.pen.flap_x_m, builder.pen.depth_m)
    return builder.reachable(flap), flap + 1j * _OUTSIDE_M


def _call(builder: ScriptBuilder, dog_place: complex | None) -> float:
    """Script a person's visit, from the corridor by the front of the pen. Gives its seconds."""
    rng, pen, side = builder.rng, builder.pen, builder.sign()
    corridor, door = complex(side * (pen.width_m / 2 + 1.8), -0.35), complex(side * pen.width_m / 4, -0.3)
    visitor = Trajectory(
        pen, (_PERSON_M, _PERSON_M), PERSON_STANCES, PERSON_SPREADS, (corridor, np.pi * (side > 0)), rng
    )
    speed = rng.uniform(0.8, 1.2)
    visitor.walk([door, door + 0.7j], speed, near_m=0.2, walled=False)
    for _ in range(2):
        goal = builder.spot(dog_place)
        if dog_place is not None and rng.random() < 0.5:  # near enough to stroke it
            goal = dog_place + (builder.figure.reach_m + _PERSON_M) * np.exp(
                1j * np.angle(visitor.place - dog_place)
            )
        visitor.walk([goal], 0.7 * speed, near_m=0.2, walled=False)
        visitor.face((builder.spot() if dog_place is None else dog_place) - visitor.place)
        visitor.hold(
            rng.choice(("stand", "bend", "bend", "crouch", "crouch", "kneel", "sit")), rng.uniform(2, 4)
        )
        visitor.hold("stand", 0.6)
    if dog_place is None:
        # By a side wall, where the dog seldom treads.
        place = complex(np.sign(visitor.place.real) * (pen.width_m / 2 - 0.25), visitor.place.imag)
        builder.notes.props.append(Prop(str(rng.choice(PROPS)), builder.dog.length + visitor.length, place))
    visitor.walk([door + 0.7j, door, corridor], speed, near_m=0.2, walled=False)
    builder.notes.visits.append(Visit("person", builder.dog.length, visitor.ticks()))
    return visitor.length / FPS


def _wait(builder: ScriptBuilder, name: str, seconds: float) -> None:
    with builder.event(name):
        for pose in builder.rng.choice(("stand", "stand", "sit", "lie"), 2):
            builder.dog.hold(pose, seconds / 2)
    builder.dog.hold("stand", 0.8)
