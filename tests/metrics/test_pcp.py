import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmrgbtdog.evaluate.kennel.scoring import PartScores
from mmrgbtdog.metrics.pcp import grades, part_hits, pcp, pcp_loss

TRUTH = np.array([[[30.0 * part, 0], [30.0 * part, 10]] for part in range(7)])


def test_both_ends_must_lie_within_half_the_true_length():
    found = TRUTH.copy()
    found[0, :, 0] += 5
    found[1, 1, 0] += 5.1
    found[2] = found[2, ::-1]
    assert part_hits(found, TRUTH).tolist() == [1, 0, 0, 1, 1, 1, 1]
    assert pcp_loss(found, TRUTH) == pytest.approx(4 / 7)


def test_empty_or_swapped_parts_are_wrong_and_hidden_ones_do_not_count():
    truth, found = TRUTH.copy(), TRUTH[[0, 1, 2, 4, 3, 5, 6]]
    truth[[1, 6]], found[[1, 2]] = np.nan, np.nan
    np.testing.assert_array_equal(part_hits(found, truth), [1, np.nan, 0, 0, 0, 1, np.nan])
    assert pcp(part_hits(found, truth)) == pytest.approx(2 / 5)


@given(st.integers(0, 1000), st.sampled_from([0.25, 2.0, 64.0]))
def test_hits_do_not_depend_on_scale(seed, scale):
    found = TRUTH + np.random.default_rng(seed).normal(0, 3, TRUTH.shape)
    np.testing.assert_array_equal(part_hits(scale * found, scale * TRUTH), part_hits(found, TRUTH))


def test_grades():
    hits = np.array([[1, 1, np.nan, 1], [1, 1, 0, 0], [1, 0, 0, np.nan]])
    assert grades(hits).tolist() == [0, 1, 2]


def test_interval_resamples_blocks_not_frames():
    hits = np.repeat([[1.0], [0.0]] * 5, 40, axis=0)
    tags = [{}] * len(hits)
    share, low, high = PartScores(hits, np.arange(400) // 40, tags).percent()
    _, frame_low, frame_high = PartScores(hits, np.arange(400), tags).percent()
    assert share == 50
    assert low <= 25 < 43 < frame_low < frame_high < 57 < 75 <= high
