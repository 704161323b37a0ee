"""Spells of time, cut into the columns of a chart or the rows of a table."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np


def seconds_between(spells: Iterable[Sequence[Any]], edges_s: np.ndarray) -> np.ndarray:
    """How long the spells last between each two edges. They begin with start and end, and are in order."""
    ends_s = np.array([spell[:2] for spell in spells], float)
    if not len(ends_s):
        return np.zeros_like(edges_s[1:], float)
    totals_s = np.diff(ends_s).cumsum()
    return np.diff(np.interp(edges_s, ends_s.ravel(), np.r_[0, totals_s.repeat(2)[:-1]]))


def named(spells: Iterable[Sequence[Any]], name: str) -> list[Any]:
    """The spells of one state, or the bouts of one kind."""
    return [spell for spell in spells if spell[2] == name]


def outline(heights: np.ndarray, width: float = 1) -> str:
    """An SVG path of columns with these heights, in a box of 1 by 1."""
    levels = np.r_[1 - heights.round(2), 1]
    steps = np.flatnonzero(np.diff(levels, prepend=1))
    return "M0 1" + "".join(f"H{width * i / len(heights):.4f}V{levels[i]:.2f}" for i in steps) + "Z"
