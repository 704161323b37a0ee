"""How a dog spent a night: the result that the report is written from.

Times are the track's own `time_s`. Lengths are in `Measures.unit`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from mmrgbtdog.schema import POSTURES
from mmrgbtdog.welfare.settings import Settings

ACTIVITIES = (POSTURES[0], "moving", *POSTURES[1:])  # over time, moving is told from standing
SEEN = (*ACTIVITIES, "unclear")  # the dog is in view and alone; `unclear` is a posture that the view hides
FLAGS = ("person", "second_dog")  # something else is in the pen, so nothing is scored as the dog
STATES = (*SEEN, *FLAGS, "not_visible", "left_out", "not_recorded")
BOUT_KINDS = ("pacing", "circling", "spinning", "wall_bouncing")

Unit = Literal["m", "body lengths"]
_CELL = 0.1
_MAX_CELLS_OUT = 500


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

    @classmethod
    def along(cls, path: np.ndarray, end_s: float) -> "Occupancy":
        """From a `Measures.path`, each of whose points holds until the next, and the last until `end_s`."""
        stays_s, known = np.diff(path[:, 0], append=end_s), np.isfinite(path[:, 1])
        if not known.any():
            return cls(np.zeros((0, 0)), (0.0, 0.0), _CELL)
        cells = np.floor(path[known, 1:] / _CELL).clip(-_MAX_CELLS_OUT, _MAX_CELLS_OUT).astype(int)
        low = cells.min(axis=0)
        seconds = np.zeros((cells.max(axis=0) - low + 1)[::-1])
        np.add.at(seconds, tuple((cells - low).T[::-1]), stays_s[known])
        return cls(seconds.round(3), (float(low[0] * _CELL), float(low[1] * _CELL)), _CELL)


def clip_intervals(intervals: Iterable[Interval], start_s: float, end_s: float) -> list[Interval]:
    """The parts between two times."""
    return [
        Interval(max(first_s, start_s), min(last_s, end_s), state)
        for first_s, last_s, state in intervals
        if first_s < end_s and last_s > start_s
    ]


def total_s(intervals: Iterable[Interval]) -> float:
    return float(sum(interval.end_s - interval.start_s for interval in intervals))


@dataclass(frozen=True, eq=False)
class Measures:
    """`timeline` tiles the night with `STATES`, in order; it is empty when there were no frames.

    `path` is (N, 3): time, x, y, with y pointing away from the camera (up the page). A row whose x and y
    are NaN breaks the line. `travel` is (S, 2): the start of each second in which the dog was scored,
    and the distance covered in it, which is also a speed. `clock_s` is the Unix time at which `time_s`
    is 0, where the recording tells it. `body_length` is NaN when the dog was never seen. `cautions` are
    sentences that the reader of a report should see.

    `rests`, each of `zones` and `camera_moved` are spells that lie over the timeline, in order. While the
    camera moves there is no path, travel or bout. If it is not `fixed_camera`, there are none at all.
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
    rests: Sequence[Interval] = ()
    zones: Mapping[str, Sequence[Interval]] = field(default_factory=dict)
    camera_moved: Sequence[Interval] = ()
    fixed_camera: bool = True

    def between(self, start_s: float, end_s: float) -> "Measures":
        """The measures of a stretch of time, such as one night of a week.

        Spells are cut at its ends. A bout, and a second's travel, belong to the stretch in which they start,
        so that the totals of adjoining stretches add up.

        Example:
            `week.between(0, 8 * 3600).rest_s`
        """
        first, stop = np.searchsorted(self.path[:, 0], (start_s, end_s))
        path = self.path[max(first - 1, 0) : stop].copy()
        path[:, 0] = path[:, 0].clip(start_s)
        return replace(
            self,
            timeline=clip_intervals(self.timeline, start_s, end_s),
            bouts=[bout for bout in self.bouts if start_s <= bout.start_s < end_s],
            path=path,
            travel=self.travel[slice(*np.searchsorted(self.travel[:, 0], (start_s, end_s)))],
            occupancy=Occupancy.along(path, min(end_s, self.end_s)),
            rests=clip_intervals(self.rests, start_s, end_s),
            zones={name: clip_intervals(spells, start_s, end_s) for name, spells in self.zones.items()},
            camera_moved=clip_intervals(self.camera_moved, start_s, end_s),
        )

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
        """The seconds spent in each of `SEEN`."""
        return {state: seconds for state, seconds in self.states_s.items() if state in SEEN}

    @property
    def duration_s(self) -> float:
        """The time recorded, without the gaps between recordings and the hours that are left out."""
        return sum(s for state, s in self.states_s.items() if state not in ("not_recorded", "left_out"))

    @property
    def visible_s(self) -> float:
        """The time in which the dog was seen alone, and scored."""
        return sum(self.postures_s.values())

    @property
    def distance(self) -> float:
        """NaN unless the camera is fixed."""
        return float(self.travel[:, 1].sum()) if self.fixed_camera else np.nan

    @property
    def rest_s(self) -> float:
        return total_s(self.rests)

    @property
    def longest_rest_s(self) -> float:
        return max((rest.end_s - rest.start_s for rest in self.rests), default=0.0)

    @property
    def rest_interruptions(self) -> int:
        """The rests that the dog was seen to end. Losing sight of it, or a visit, is no interruption."""
        ends_s = np.array([rest.end_s for rest in self.rests]) + 1e-3
        unknown = {spell.start_s for spell in self.camera_moved}
        after = np.searchsorted([spell.end_s for spell in self.timeline], ends_s)
        return sum(
            index < len(self.timeline) and self.timeline[index].state in SEEN and rest.end_s not in unknown
            for rest, index in zip(self.rests, after.tolist(), strict=True)
        )

    @property
    def zones_s(self) -> dict[str, float]:
        """The time in which the dog was seen in each zone. Zones may overlap."""
        return {name: total_s(spells) for name, spells in self.zones.items()}
