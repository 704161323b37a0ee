"""Walk, trot, pace or gallop, from the order and timing of the footfalls (after Hildebrand)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_GALLOP_OFFSET = 0.14  # of a stride: how far from alternating evenly the paws of a pair land
_LEAST_AGREEMENT = 0.75  # the length of the mean of the phases as unit vectors


class Phase(NamedTuple):
    """A mean phase from -0.25 to 0.75 of a stride, and how well the strides agree on it, from 0 to 1."""

    mean: float
    agreement: float

    @classmethod
    def of(cls, phases: Sequence[float]) -> "Phase":
        vector = np.exp(2j * np.pi * np.array(phases)).mean() if len(phases) else 0j
        return cls(float((np.angle(vector) / (2 * np.pi) + 0.25) % 1 - 0.25), float(abs(vector)))


def symmetric_gait(limb_phase: float) -> str | None:
    """By how long after a rear paw the front paw of its side lands. None for an order unknown in dogs."""
    if not -0.12 <= limb_phase <= 0.64:
        return None
    return "pace" if limb_phase < 0.0625 else "walk" if limb_phase < 0.375 else "trot"


def name_gait(limb_phases: Sequence[float], *pair_phases: Sequence[float]) -> str | None:
    """None if a leg is missing or the strides disagree. A pair's phases run from left paw to right."""
    pairs = [Phase.of(phases) for phases in pair_phases]
    if min(pair.agreement for pair in pairs) < _LEAST_AGREEMENT:
        return None
    # A limp unbalances one pair; a gallop or a canter, both.
    if min(abs(pair.mean % 1 - 0.5) for pair in pairs) > _GALLOP_OFFSET:
        return "gallop"
    limb = Phase.of(limb_phases)
    return symmetric_gait(limb.mean) if limb.agreement >= _LEAST_AGREEMENT else None
