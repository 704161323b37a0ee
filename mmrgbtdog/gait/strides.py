"""Each leg's strides, from one touchdown to the next, and why some are left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mmrgbtdog.gait.legs import OPPOSITE
from mmrgbtdog.gait.passage import Passage
from mmrgbtdog.gait.swings import Swing, find_swings

HIDDEN, NOT_SIDE_ON, TURNING, BADLY_TRACKED, UNEVEN = (
    "hidden",
    "not side-on",
    "turning",
    "badly tracked",
    "uneven",
)
_LEAST_SEEN = 0.6
_LEAST_SIDE_ON = 0.6  # the cosine of 53 degrees
_MOST_TURN_RAD = np.radians(30)
_MOST_MISFIT = 0.11
_LEAST_PASSING = 0.2  # of a paw's stroke: how far it must get ahead of its opposite, and behind it
_STRIDES_S, _DUTY_FACTORS = (0.15, 2.5), (0.15, 0.88)
_MOST_UNEVEN = 0.2
_ROLL_OFF = 0.04  # of a stride: a real paw starts to move this long before its toes leave the ground


@dataclass(frozen=True, eq=False)
class Stride:
    """A stance, then a swing."""

    passage: Passage
    leg: int
    touchdown_s: float
    lift_off_s: float
    end_s: float
    speed: float  # trunk lengths a second
    left_out: str | None = None

    @property
    def duration_s(self) -> float:
        return self.end_s - self.touchdown_s

    @property
    def stance_s(self) -> float:
        return self.lift_off_s - self.touchdown_s

    @property
    def duty_factor(self) -> float:
        return self.stance_s / self.duration_s

    @property
    def rows(self) -> slice:
        return self.passage.rows(self.touchdown_s, self.end_s)

    @property
    def shows_head(self) -> bool:
        return bool(self.passage.head_seen[self.rows].mean() >= _LEAST_SEEN)


def find_strides(passages: Sequence[Passage]) -> list[Stride]:
    """All the strides of one dog, in order of time. Those to be measured have no `left_out`."""
    strides = sorted((each for passage in passages for each in _strides(passage)), key=_start_s)
    logs = np.log([stride.duration_s for stride in strides if not stride.left_out])
    if not len(logs):
        return strides
    # The usual stride is the commonest, since the median of a walk and a trot may be neither.
    ordered = np.sort(logs)
    low, high = (np.searchsorted(ordered, ordered + sign * _MOST_UNEVEN / 2) for sign in (-1, 1))
    commonest = np.argmax(high - low)
    usual_s = np.exp(np.median(ordered[low[commonest] : high[commonest]]))
    return [
        stride
        if stride.left_out or abs(stride.duration_s / usual_s - 1) <= _MOST_UNEVEN
        else replace(stride, left_out=UNEVEN)
        for stride in strides
    ]


def _start_s(stride: Stride) -> float:
    return stride.touchdown_s


def _strides(passage: Passage) -> Iterator[Stride]:
    for leg, swings in enumerate(find_swings(passage.time_s, passage.reach, passage.weights)):
        for before, swing in pairwise(swings):
            # Swings that overlap are one movement of the tracker's, read twice.
            if before.touchdown_s < swing.lift_off_s:
                speed = (before.speed + swing.speed) / 2
                lift_off_s = swing.lift_off_s + _ROLL_OFF * (swing.touchdown_s - before.touchdown_s)
                stride = Stride(passage, leg, before.touchdown_s, lift_off_s, swing.touchdown_s, speed)
                yield replace(stride, left_out=_fault(stride, before, swing))


def _fault(stride: Stride, *swings: Swing) -> str | None:
    passage, rows, leg = stride.passage, stride.rows, stride.leg
    if passage.side_on[rows].mean() < _LEAST_SIDE_ON:
        return NOT_SIDE_ON
    if passage.forward[rows][0] @ passage.forward[rows][-1] < np.cos(_MOST_TURN_RAD):
        return TURNING
    windows = [rows, *(passage.rows(swing.lift_off_s, swing.touchdown_s) for swing in swings)]
    if min(passage.seen[window, leg].mean() for window in windows) < _LEAST_SEEN:
        return HIDDEN
    # A tracker that puts two paws on one leg, or always names the leading one "left", halves the stride.
    lead = passage.reach[rows, leg] - passage.reach[rows, OPPOSITE[leg]]
    passes = min(lead.max(), -lead.min()) >= _LEAST_PASSING * np.ptp(passage.reach[rows, leg])
    if not passes or max(swing.misfit for swing in swings) > _MOST_MISFIT:
        return BADLY_TRACKED
    possible = _STRIDES_S[0] < stride.duration_s < _STRIDES_S[1]
    return None if possible and _DUTY_FACTORS[0] < stride.duty_factor < _DUTY_FACTORS[1] else UNEVEN
