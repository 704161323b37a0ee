"""Where a dog or a person is, and how it holds itself, at each tick of a script.

Complex numbers stand for points on the floor, in metres. There are `FPS` ticks a second.
"""

import cmath
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mmrgbtdog.body.motion.performance import FPS
from mmrgbtdog.synth.kennel.pen import SimulatedPen

NONE = -1
_FIELDS = [
    ("place", complex),
    ("heading", float),  # unwrapped
    ("pose", np.int8),  # an index of the track's stances
    ("rear_rad", np.float32),  # how far the trunk is raised on the hind legs
    ("hop_m", np.float32),
    ("resting", np.int32),  # an index of the script's resting poses
    ("captured", np.int32),  # a frame of the script's motion capture
    ("borrowed_gait", bool),  # the legs follow a captured walk
]
_EASING_S = 0.18
_LONGEST_WALK_S = 15  # to one goal: a wall may keep the walker from ever reaching it
_ABOUT_TURN_RAD = 2.2


class Trajectory:
    """`stances` holds each pose's numbers, and `spreads` how much they vary from one time to the next.

    `ends_m` are the walker's reach ahead and behind, which the walls hold in.
    """

    def __init__(
        self,
        pen: SimulatedPen,
        ends_m: tuple[float, float],
        stances: Mapping[str, Sequence[float]],
        spreads: Sequence[float],
        start: tuple[complex, float],
        rng: np.random.Generator,
    ) -> None:
        self._pen, self._ends_m, self._stances, self._spreads, self._rng = pen, ends_m, stances, spreads, rng
        self.place, self.heading = start
        self._speed = self._turn_rate = 0.0
        self._blocks: list[np.ndarray] = []
        self.length = 0

    def add(self, pose: str, count: int, **values: Any) -> None:
        """Append `count` ticks. Fields that `values` does not give stay as they are, or at rest."""
        block = np.zeros(count, [*_FIELDS, ("stance", np.float32, (len(self._spreads),))])
        block["stance"] = self._rng.normal(self._stances[pose], self._spreads)
        block["pose"], block["place"], block["heading"] = (
            list(self._stances).index(pose),
            self.place,
            self.heading,
        )
        block["resting"] = block["captured"] = NONE
        for name, value in values.items():
            block[name] = value
        if count:
            self._blocks.append(block)
            self.length += count
            self.place, self.heading = complex(block["place"][-1]), float(block["heading"][-1])

    def hold(self, pose: str, seconds: float, **values: Any) -> None:
        self._speed = self._turn_rate = 0.0
        self.add(pose, round(seconds * FPS), **values)

    def walk(
        self,
        goals: Sequence[complex],
        speed: float,
        pose: str = "walk",
        turn_sign: float = 0,
        near_m: float = 0.1,
        walled: bool = True,
        **values: Any,
    ) -> None:
        """Pass within `near_m` of each goal, at up to `speed` m/s, slowing for turns.

        `turn_sign` is the way to turn about: 1 left, -1 right, or 0 for the shorter.
        """
        top_rate, ease = 2.2 + 1.1 * speed / self._ends_m[0], 1 / (_EASING_S * FPS)
        place, heading, rows = self.place, self.heading, []
        for goal in goals:
            for _ in range(_LONGEST_WALK_S * FPS):
                if abs(goal - place) < near_m:
                    break
                error = cmath.phase((goal - place) * cmath.exp(-1j * heading))
                if turn_sign and abs(error) > _ABOUT_TURN_RAD:
                    error = turn_sign * math.pi
                self._turn_rate += 2 * ease * (min(max(4 * error, -top_rate), top_rate) - self._turn_rate)
                self._speed += ease * (speed * max(math.cos(error), 0.15) - self._speed)
                heading += self._turn_rate / FPS
                place += self._speed / FPS * cmath.exp(1j * heading)
                place = self._inside(place, heading) if walled else place
                rows.append((place, heading))
        path = np.array(rows, complex).reshape(-1, 2)
        self.add(pose, len(path), place=path[:, 0], heading=path[:, 1].real, **values)

    def turn(self, angle: float, rate: float = 3.0, **values: Any) -> None:
        """On the spot, at about `rate` radians a second."""
        if abs(angle) > 0.3:
            headings = self.heading + np.linspace(0, angle, math.ceil(abs(angle) / rate * FPS) + 1)[1:]
            self.follow(np.full(len(headings), self.place), headings, **values)

    def face(self, direction: complex, **values: Any) -> None:
        self.turn(cmath.phase(direction * cmath.exp(-1j * self.heading)), **values)

    def follow(self, places: np.ndarray, headings: np.ndarray, pose: str = "walk", **values: Any) -> None:
        """A given path, as far as the walls allow."""
        self._speed = self._turn_rate = 0.0
        inside = list(map(self._inside, places.tolist(), headings.tolist()))
        self.add(pose, len(inside), place=inside, heading=headings, **values)

    def cut(self, length: int) -> None:
        """Take back what was added since the track was this long."""
        while self.length > length:
            self.length -= len(last := self._blocks.pop())
            self.place, self.heading = complex(last["place"][0]), float(last["heading"][0])

    def ticks(self) -> np.ndarray:
        return np.concatenate(self._blocks)

    def _inside(self, place: complex, heading: float) -> complex:
        (ahead_m, behind_m), half_m, flank_m = self._ends_m, self._pen.width_m / 2, 0.2 * self._ends_m[0]

        def held(value: float, along: float, low: float, high: float) -> float:
            low += max(-ahead_m * along, behind_m * along, flank_m)
            high -= max(ahead_m * along, -behind_m * along, flank_m)
            return min(max(value, low), high)

        return complex(
            held(place.real, math.cos(heading), -half_m, half_m),
            held(place.imag, math.sin(heading), 0, self._pen.depth_m),
        )
