"""How a dog spent a night: the result that the report is written from.

Times are the track's own `time_s`. Lengths are in `Measures.unit`.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from mmrgbtdog.schema import POSTURES
from mmrgbtdog.welfare.settings import Settings

ACTIVITIES = (POSTURES[0], "moving", *POSTURES[1:])  # over time, moving is told from standing
FLAGS = ("person", "second_dog")  # something else is in the pen, so nothing is scored as the dog
STATES = (*ACTIVITIES, *FLAGS, "not_visible", "not_recorded")
BOUT_KINDS = ("pacing", "circling", "spinning", "wall_bouncing")

Unit = Literal["m", "body lengths"]


class Interval(NamedTuple):
    start_s: float
    end_s: float
    state: str


class Bout(NamedTuple):
    """`repeats` counts trips there and back, laps, turns or jumps."""

    start_s: float
    end_s: float
    kind: str
    repeats: float


class Occupancy(NamedTuple):
    """`seconds[row, column]` were spent in the square whose low corner is `origin + cell * (column, row)`.

    It is (0, 0) when the dog was never seen.
    """

    seconds: np.ndarray
    origin: tuple[float, float]
    cell: float


@dataclass(frozen=True, eq=False)
class Measures:
    """`timeline` tiles the night with `STATES`, in order; it is empty when there were no frames.

    `path` is (N, 3): time, x, y, with y pointing away from the camera (up the page). A row whose x and y
    are NaN breaks the line. `travel` is (S, 2): the start of each second in which the dog was scored,
    and the distance covered in it, which is also a speed. `clock_s` is the Unix time at which `time_s`
    is 0, where the recording tells it. `body_length` is NaN when the dog was never seen. `cautions` are
    sentences that the reader of a report should see.
    """

    timeline: list[Interval]
    bouts: list[Bout]
    path: np.ndarray
    travel: np.ndarray
    occupancy: Occupancy
    unit: Unit
    body_length: float
    clock_s: float | None
    settings: Settings
    cautions: tuple[str, ...] = ()

    @property
    def start_s(self) -> float:
        return self.timeline[0].start_s if self.timeline else 0.0

    @property
    def end_s(self) -> float:
        return self.timeline[-1].end_s if self.timeline else 0.0

    @property
    def states_s(self) -> dict[str, float]:
        """The seconds spent in each of `STATES`."""
        totals = dict.fromkeys(STATES, 0.0)
        for start_s, end_s, state in self.timeline:
            totals[state] += end_s - start_s
        return totals

    @property
    def postures_s(self) -> dict[str, float]:
        return {state: seconds for state, seconds in self.states_s.items() if state in ACTIVITIES}

    @property
    def duration_s(self) -> float:
        """The time recorded: gaps between recordings are left out."""
        return sum(seconds for state, seconds in self.states_s.items() if state != "not_recorded")

    @property
    def visible_s(self) -> float:
        """The time in which the dog was seen alone, and scored."""
        return sum(self.postures_s.values())

    @property
    def distance(self) -> float:
        return float(self.travel[:, 1].sum())
