"""Comings and goings: the dog leaves by its flap, a person walks in, a second dog joins it."""

import numpy as np

from mmrgbtdog.body.motion.performance import FPS
from mmrgbtdog.synth.kennel.nights.person import PERSON_SPREADS, PERSON_STANCES
from mmrgbtdog.synth.kennel.nights.props import PROPS
from mmrgbtdog.synth.kennel.nights.script_builder import Director, Prop, Visit
from mmrgbtdog.synth.kennel.nights.trajectory import Track

_PERSON_M = 0.3  # a person's reach from the hips
_OUTSIDE_M = 1.2  # beyond the flap: any dog is wholly behind the wall


def go_out(director: Director, cleaned: bool = False) -> None:
    """Through the flap and back. If the pen is `cleaned`, a person comes meanwhile and leaves something."""
    dog, speed = director.dog, director.speed(0.7, 1.1)
    inside, outside = _flap(director)
    director.go(inside)
    dog.face(1j)
    with director.event("outing"):
        dog.walk([outside], speed, walled=False)
        dog.hold("stand", _call(director, None) + 3 if cleaned else director.rng.uniform(4, 10))
        dog.walk([inside], speed, walled=False)


def person(director: Director) -> None:
    director.go(director.spot(far_from=0j, choices=6))
    director.dog.face(-director.dog.place)
    _wait(director, "person", _call(director, director.dog.place))


def second_dog(director: Director) -> None:
    """It comes through the flap, looks round the part of the pen that is free, and goes."""
    rng, (inside, outside) = director.rng, _flap(director)
    director.go(director.spot(far_from=inside, choices=30))
    director.dog.face(inside - director.dog.place)
    guest, speed = director.dog_track(director.guest, (outside, -np.pi / 2)), director.speed()
    entry = inside - 1j * max(director.guest.reach_m - director.figure.reach_m, 0)
    guest.walk([entry], speed, walled=False)
    for _ in range(2):
        guest.walk([director.spot(director.dog.place, 5)], speed, near_m=0.15 + abs(entry - inside))
        guest.hold(rng.choice(("stand", "sniff", "sit", "bow")), rng.uniform(1.5, 3.5))
    guest.walk([entry, outside], speed, walled=False)
    director.notes.visits.append(Visit("second_dog", director.dog.length, guest.ticks()))
    _wait(director, "second_dog", guest.length / FPS)


def _flap(director: Director) -> tuple[complex, complex]:
    """A place just inside it, and one outside."""
    flap = complex(director.pen.flap_x_m, director.pen.depth_m)
    return director.reachable(flap), flap + 1j * _OUTSIDE_M


def _call(director: Director, dog_place: complex | None) -> float:
    """Script a person's visit, from the corridor by the front of the pen. Gives its seconds."""
    rng, pen, side = director.rng, director.pen, director.sign()
    corridor, door = complex(side * (pen.width_m / 2 + 1.8), -0.35), complex(side * pen.width_m / 4, -0.3)
    visitor = Track(
        pen, (_PERSON_M, _PERSON_M), PERSON_STANCES, PERSON_SPREADS, (corridor, np.pi * (side > 0)), rng
    )
    speed = rng.uniform(0.8, 1.2)
    visitor.walk([door, door + 0.7j], speed, near_m=0.2, walled=False)
    for _ in range(2):
        goal = director.spot(dog_place)
        if dog_place is not None and rng.random() < 0.5:  # near enough to stroke it
            goal = dog_place + (director.figure.reach_m + _PERSON_M) * np.exp(
                1j * np.angle(visitor.place - dog_place)
            )
        visitor.walk([goal], 0.7 * speed, near_m=0.2, walled=False)
        visitor.face((director.spot() if dog_place is None else dog_place) - visitor.place)
        visitor.hold(
            rng.choice(("stand", "bend", "bend", "crouch", "crouch", "kneel", "sit")), rng.uniform(2, 4)
        )
        visitor.hold("stand", 0.6)
    if dog_place is None:
        # By a side wall, where the dog seldom treads.
        place = complex(np.sign(visitor.place.real) * (pen.width_m / 2 - 0.25), visitor.place.imag)
        director.notes.props.append(Prop(str(rng.choice(PROPS)), director.dog.length + visitor.length, place))
    visitor.walk([door + 0.7j, door, corridor], speed, near_m=0.2, walled=False)
    director.notes.visits.append(Visit("person", director.dog.length, visitor.ticks()))
    return visitor.length / FPS


def _wait(director: Director, name: str, seconds: float) -> None:
    with director.event(name):
        for pose in director.rng.choice(("stand", "stand", "sit", "lie"), 2):
            director.dog.hold(pose, seconds / 2)
    director.dog.hold("stand", 0.8)
