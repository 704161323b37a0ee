from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_night import toy_measures

from mmrgbtdog.report.agreement import compare, kappa
from mmrgbtdog.report.person import ScoredEvent
from mmrgbtdog.welfare.measures import ACTIVITIES


def events(*rows):
    return [ScoredEvent(*row, "") for row in rows]


def test_kappa_by_hand():
    # They agree in 0.7 of the cases, and would in 0.5 by chance.
    assert kappa(np.array([[20.0, 5], [10, 15]])) == pytest.approx(0.4)
    assert np.isnan(kappa(np.zeros((2, 2))))
    assert np.isnan(kappa(np.array([[7.0, 0], [0, 0]])))


SPELLS = st.lists(
    st.tuples(st.sampled_from([*ACTIVITIES, "not_visible"]), st.integers(1, 90)), min_size=1, max_size=8
)


@given(SPELLS, SPELLS)
def test_the_confusion_equals_a_count_of_seconds(ours, theirs):
    edges_s = np.cumsum([0, *(seconds for _, seconds in theirs)])
    scored = events(*((*span, state) for span, (state, _) in zip(pairwise(edges_s), theirs, strict=True)))
    expected, classes = np.zeros((6, 6)), [*ACTIVITIES, "not_visible"]
    for pair in zip(*([s for s, n in spells for _ in range(n)] for spells in (theirs, ours)), strict=False):
        expected[tuple(map(classes.index, pair))] += 1
    assert compare(toy_measures(ours), scored).postures.confusion_s == pytest.approx(expected)


def test_only_watched_time_counts():
    night = toy_measures(
        [("moving", 300)], [(10, 30, "pacing", 3), (50, 60, "spinning", 4), (200, 230, "pacing", 5)]
    )
    bouts = [(20, 40, "pacing"), (50, 60, "circling")]
    part = compare(night, events((0, 100, "moving"), *bouts))
    assert part.bouts.scored_s.sum() == 100
    assert part.bouts.against_the_rest("pacing").tolist() == [[10, 10], [10, 70]]
    assert [part.bout_counts[kind] for kind in ("pacing", "circling", "spinning")] == [
        (1, 1, 1, 1),
        (1, 0, 0, 0),
        (0, 0, 1, 0),
    ]
    whole = compare(night, events(*bouts))
    assert (whole.bouts.scored_s.sum(), whole.bout_counts["pacing"]) == (300, (1, 1, 2, 1))
    assert np.isnan(whole.postures.kappa)


def test_visits_and_gaps_are_left_out_and_a_later_row_covers_an_earlier():
    night = toy_measures([("standing", 10), ("rearing", 5), ("not_recorded", 100), ("standing", 20)])
    postures = compare(
        night, events((0, 135, "standing"), (10, 15, "rearing"), (125, 135, "person"))
    ).postures
    assert (postures.kappa, postures.scored_s.sum(), postures.confusion_s[-1].sum()) == (1, 25, 10)


def test_the_interval_holds_kappa_and_needs_ten_minutes():
    rng = np.random.default_rng(0)
    states = rng.choice(ACTIVITIES[:3], 60).tolist()
    scored = events(*((30 * i, 30 * i + 30, s if i % 4 else "lying") for i, s in enumerate(states)))
    night = toy_measures([(state, 30) for state in states])
    postures = compare(night, scored).postures
    low, high = postures.kappa_interval()
    assert 0.5 < low < postures.kappa < high < 0.85
    assert np.isnan(compare(night, scored[:6]).postures.kappa_interval()).all()
