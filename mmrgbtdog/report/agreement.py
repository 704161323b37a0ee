"""How far the measures agree with a person's scoring: Cohen's kappa, and what is taken for what."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mmrgbtdog.metrics.bootstrap import interval
from mmrgbtdog.report.person import ScoredEvent
from mmrgbtdog.welfare.measures import ACTIVITIES, BOUT_KINDS, FLAGS, Measures

NOT_SCORED, NO_BOUT = "not_scored", "no_bout"
_UNSCORED_STATES = (*FLAGS, "not_visible", "left_out")
_BLOCK_S = 60  # Neighbouring seconds are not independent, so the bootstrap draws whole minutes.
_FEWEST_BLOCKS = 10

_Spell = tuple[float, float, str | None]


def kappa(confusion: np.ndarray) -> float:
    """Cohen's kappa. NaN when nothing was compared, or both sides gave one and the same class throughout."""
    total = confusion.sum()
    chance = confusion.sum(0) @ confusion.sum(1)
    if chance >= total**2 * (1 - 1e-12):
        return np.nan
    return float((total * np.trace(confusion) - chance) / (total**2 - chance))


@dataclass(frozen=True, eq=False)
class Comparison:
    """`minutes_s[minute, person's class, our class]`. The last class, `NOT_SCORED`, is left out of kappa."""

    classes: tuple[str, ...]
    minutes_s: np.ndarray

    @property
    def confusion_s(self) -> np.ndarray:
        return self.minutes_s.sum(0)

    @property
    def scored_s(self) -> np.ndarray:
        return self.confusion_s[:-1, :-1]

    @property
    def kappa(self) -> float:
        return kappa(self.scored_s)

    @property
    def chance(self) -> float:
        """How much would be the same if the two sides had nothing to do with one another."""
        return float(self.scored_s.sum(0) @ self.scored_s.sum(1) / (self.scored_s.sum() or 1) ** 2)

    def kappa_interval(self) -> tuple[float, float]:
        """95%; NaN with under ten minutes."""
        if len(self.minutes_s) < _FEWEST_BLOCKS:
            return np.nan, np.nan
        return interval(self.minutes_s[:, :-1, :-1], lambda minutes_s: kappa(minutes_s.sum(0)))

    def against_the_rest(self, name: str) -> np.ndarray:
        """The 2 x 2 confusion of one class, which comes first, with all the others."""
        chosen = np.array(self.classes[:-1]) == name
        sides = np.array([chosen, ~chosen], float)
        return sides @ self.scored_s @ sides.T


class BoutCounts(NamedTuple):
    """A bout is `found`, or `confirmed`, when the other side has one of its kind that overlaps it."""

    by_person: int
    found: int
    by_report: int
    confirmed: int


class Agreement(NamedTuple):
    """In `scans`, if the person took scan samples, each sample counts 1 in place of a second."""

    postures: Comparison
    bouts: Comparison
    bout_counts: dict[str, BoutCounts]
    scans: Comparison | None = None


def compare(measures: Measures, events: Sequence[ScoredEvent]) -> Agreement:
    """Compare the time that the person watched. `events` are in order, and a later one covers an earlier.

    They watched what their rows cover; or, if they scored nothing but bouts and visits, the whole night.
    Postures with no length are scan samples, which are compared with our state at their instants.
    """
    theirs = [event[:3] for event in events]
    points = [event for event in events if event.start_s == event.end_s]
    spelled = {event.behaviour for event in events if event.start_s < event.end_s}
    scanned = any(event.behaviour in ACTIVITIES for event in points)
    ours: list[_Spell] = [*measures.timeline, *(bout[:3] for bout in measures.bouts)]
    ends_s = [time_s for spell in (*theirs, *ours) for time_s in spell[:2]]
    edges_s = np.union1d(ends_s, np.arange(measures.start_s, measures.end_s, _BLOCK_S))
    edges_s = edges_s[(edges_s >= measures.start_s) & (edges_s <= measures.end_s)]
    watched = _paint(edges_s, ours, ["not_recorded"]) < 0
    if spelled & {*ACTIVITIES, "watched"}:
        watched &= _paint(edges_s, [(*spell[:2], "any") for spell in theirs], ["any"]) == 0
    elif scanned:
        # Between the samples, they watched only if they also timed bouts.
        session = events[0].start_s, max(event.end_s for event in events), "any"
        watched &= (_paint(edges_s, [session], ["any"]) == 0) & bool(spelled & {*BOUT_KINDS})
    # Bouts that were only marked with points can be counted, but not compared by time.
    timed = bool(spelled & {*BOUT_KINDS}) or not any(event.behaviour in BOUT_KINDS for event in points)

    def comparison(names: tuple[str, ...], compared: bool = True) -> Comparison:
        labels, unscored = [], _UNSCORED_STATES + ("unclear",) * (NO_BOUT not in names)
        for spells in theirs, ours:
            label = _paint(edges_s, spells, names).clip(0 if NO_BOUT in names else -1)
            labels.append(np.where(_paint(edges_s, spells, unscored) >= 0, len(names), label))
        kept = watched & (np.min(labels, axis=0) >= 0) & compared
        starts_s = edges_s[:-1][kept] - measures.start_s
        minutes, minute = np.unique((starts_s + 1e-6) // _BLOCK_S, return_inverse=True)
        minutes_s = np.zeros((len(minutes), len(names) + 1, len(names) + 1))
        np.add.at(minutes_s, (minute, labels[0][kept], labels[1][kept]), np.diff(edges_s)[kept])
        return Comparison((*names, NOT_SCORED), minutes_s)

    def count(spells: Sequence[_Spell], others: Sequence[_Spell], kind: str) -> tuple[int, int]:
        shared = np.zeros_like(watched)
        for start_s, end_s, name in others:
            shared[_pieces(edges_s, start_s, end_s)] |= name == kind
        shared &= watched
        pieces = [_pieces(edges_s, *spell[:2]) for spell in spells if spell[2] == kind]
        return sum(bool(watched[p].any()) for p in pieces), sum(bool(shared[p].any()) for p in pieces)

    counts = {kind: BoutCounts(*count(theirs, ours, kind), *count(ours, theirs, kind)) for kind in BOUT_KINDS}
    scans = _compare_scans(edges_s, ours, theirs, points) if scanned else None
    return Agreement(comparison(ACTIVITIES), comparison((NO_BOUT, *BOUT_KINDS), timed), counts, scans)


def _compare_scans(
    edges_s: np.ndarray, ours: Sequence[_Spell], theirs: Sequence[_Spell], points: Sequence[ScoredEvent]
) -> Comparison:
    """One class at each instant. A kind of bout that the person sampled takes the place of the posture."""
    kinds = [kind for kind in BOUT_KINDS if any(event.behaviour == kind for event in points)]
    names, samples = (*ACTIVITIES, *kinds), dict[float, int]()
    for event in points:
        if event.behaviour in (*names, *_UNSCORED_STATES):
            label = names.index(event.behaviour) if event.behaviour in names else len(names)
            samples[event.start_s] = max(label, samples.get(event.start_s, 0))
    our_labels = _paint(edges_s, ours, (*names, "unclear"))  # A bout covers an unclear posture.
    our_labels[_paint(edges_s, ours, _UNSCORED_STATES) >= 0] = len(names)
    unscored = _paint(edges_s, theirs, _UNSCORED_STATES) >= 0
    minutes: dict[float, np.ndarray] = {}
    for time_s, label in samples.items():
        piece = _pieces(edges_s, time_s, time_s)
        for our_label, hidden in zip(our_labels[piece], unscored[piece], strict=True):
            if our_label >= 0:
                counts = minutes.setdefault(
                    (time_s - edges_s[0]) // _BLOCK_S, np.zeros((len(names) + 1,) * 2)
                )
                counts[len(names) if hidden else label, our_label] += 1
    return Comparison(
        (*names, NOT_SCORED), np.reshape([*minutes.values()], (-1, len(names) + 1, len(names) + 1))
    )


def _pieces(edges_s: np.ndarray, start_s: float, end_s: float) -> slice:
    """The pieces between edges that a spell covers, or the one that begins at a point."""
    first, after = edges_s.searchsorted((start_s, end_s))
    return slice(first, after + (start_s == end_s and start_s >= edges_s[0]))


def _paint(edges_s: np.ndarray, spells: Sequence[_Spell], names: Sequence[str]) -> np.ndarray:
    """For each piece between two edges, the index in `names` of the last spell that covers it, or -1."""
    labels = np.full(max(len(edges_s) - 1, 0), -1)
    for start_s, end_s, name in spells:
        if name in names:
            labels[slice(*edges_s.searchsorted((start_s, end_s)))] = names.index(name)
    return labels
