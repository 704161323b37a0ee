"""A night's measures, written down by hand."""

import numpy as np

from mmrgbtdog.welfare.measures import ACTIVITIES, Bout, Interval, Measures, Occupancy
from mmrgbtdog.welfare.settings import Settings


def toy_measures(spells, bouts=(), start_s=0.0, clock_s=None, unit="m"):
    """`spells` are (state, seconds). The dog rests while it lies, and circles at half a metre a second."""
    edges_s = start_s + np.cumsum([0.0, *(seconds for _, seconds in spells)])
    timeline = [Interval(*edges_s[i : i + 2].tolist(), state) for i, (state, _) in enumerate(spells)]
    rows = [(t, s.state == "moving") for s in timeline if s.state in ACTIVITIES for t in np.arange(*s[:2])]
    times_s, moving = np.reshape(rows, (-1, 2)).T
    turn = np.cumsum(moving) / 2
    path = np.c_[times_s, 1 + np.cos(turn), 2 + np.sin(turn)]
    seconds = np.histogram2d(path[:, 2], path[:, 1], 20, [(1, 3), (0, 2)])[0] if rows else np.zeros((0, 0))
    occupancy, travel = Occupancy(seconds, (0.0, 1.0), 0.1), np.c_[times_s, moving / 2]
    bouts, body_length = [Bout(*bout) for bout in bouts], 0.8 if rows else np.nan
    rests = [
        spell._replace(state="rest")
        for spell in timeline
        if spell.state == "lying" and spell[1] - spell[0] >= 10
    ]
    return Measures(
        timeline, bouts, path, travel, occupancy, unit, body_length, clock_s, Settings(), rests=rests
    )
