"""The state that the acts of a night share while its script is written."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mmrgbtdog.body.motion.performance import FPS, Performance
from mmrgbtdog.synth.kennel.nights.figure import Figure
from mmrgbtdog.synth.kennel.nights.mounts import NightPen
from mmrgbtdog.synth.kennel.nights.resting import RestingPose
from mmrgbtdog.synth.kennel.nights.stances import DOG_SPREADS, DOG_STANCES
from mmrgbtdog.synth.kennel.nights.trajectory import Trajectory
from mmrgbtdog.synth.kennel.splicing import splice
from mmrgbtdog.synth.kennel.steering import floor_bounds

_REFERENCE_LEG_M = 0.45
_CAPTURE_S = 120  # spliced once; acts take stretches of it


@dataclass(frozen=True)
class Event:
    """One act. `repeats` is 0 for an act that is not repetitive."""

    kind: str
    start_s: float
    stop_s: float
    repeats: int = 0


@dataclass(frozen=True)
class Visit:
    kind: str  # person or second_dog
    start: int  # the tick of the night at which `ticks` begin
    ticks: np.ndarray


@dataclass(frozen=True)
class Cover:
    """The blanket is dragged to `centre`, and lies over the dog between two ticks."""

    start: int
    stop: int
    centre: complex


@dataclass(frozen=True)
class Prop:
    kind: str
    start: int  # the tick from which it stands at `place`
    place: complex


@dataclass
class Notes:
    """Everything in a script but the dog's own ticks."""

    events: list[Event] = field(default_factory=list)
    resting: list[RestingPose] = field(default_factory=list)
    visits: list[Visit] = field(default_factory=list)
    covers: list[Cover] = field(default_factory=list)
    props: list[Prop] = field(default_factory=list)


class ScriptBuilder:
    def __init__(
        self,
        figure: Figure,
        second_dog: Figure,
        pen: NightPen,
        clips: Mapping[str, Performance],
        sleep_s: float,
        rng: np.random.Generator,
    ) -> None:
        self.figure, self.second_dog, self.pen, self.clips, self.sleep_s, self.rng = (
            figure,
            second_dog,
            pen,
            clips,
            sleep_s,
            rng,
        )
        self.notes = Notes()
        # Places in the picture where the dog has room to turn round.
        normals, offsets_m = floor_bounds(pen, 0)
        spots = rng.uniform((-pen.width_m / 2, 0), (pen.width_m / 2, pen.depth_m), (600, 2))
        room_m = (spots @ normals.T + offsets_m).min(axis=1)
        self.spots = spots[room_m >= min(0.85 * figure.reach_m, np.quantile(room_m, 0.85))] @ (1, 1j)
        self.dog = self.dog_trajectory(figure, (self.spot(), rng.uniform(-np.pi, np.pi)))

    def dog_trajectory(self, figure: Figure, start: tuple[complex, float]) -> Trajectory:
        return Trajectory(
            self.pen, (figure.reach_m, 0.7 * figure.trunk_m), DOG_STANCES, DOG_SPREADS, start, self.rng
        )

    @cached_property
    def capture(self) -> Performance:
        return splice(self.clips, _CAPTURE_S * FPS, self.rng)[0]

    def spot(self, far_from: complex | None = None, choices: int = 3) -> complex:
        """A random place, or of `choices` the furthest from a point."""
        spots = self.rng.choice(self.spots, choices)
        return complex(spots[0 if far_from is None else np.abs(spots - far_from).argmax()])

    def reachable(self, goal: complex) -> complex:
        """The nearest place that the dog can get to, whichever way it faces."""
        reach_m = self.figure.reach_m - 0.04
        x_m, y_m = self.pen.width_m / 2 - reach_m, self.pen.depth_m - reach_m
        return complex(min(max(goal.real, -x_m), x_m), min(max(goal.imag, reach_m), y_m))

    def speed(self, slowest: float = 0.5, fastest: float = 1.0) -> float:
        """Metres a second, from the range for a Labrador. Like gaits scale with the root of leg length."""
        return self.rng.uniform(slowest, fastest) * float(np.sqrt(self.figure.leg_m / _REFERENCE_LEG_M))

    def borrows_gait(self) -> bool:
        return bool(self.clips) and self.rng.random() < 0.7

    def go(self, goal: complex) -> None:
        self.dog.walk([self.reachable(goal)], self.speed(), borrowed_gait=self.borrows_gait())

    def sign(self) -> int:
        return int(self.rng.choice((-1, 1)))

    @contextmanager
    def event(self, kind: str, repeats: int = 0) -> Iterator[None]:
        """Note what the dog does inside the block."""
        start = self.dog.length
        yield
        self.notes.events.append(Event(kind, start / FPS, self.dog.length / FPS, repeats))
