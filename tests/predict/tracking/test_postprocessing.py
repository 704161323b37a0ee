import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmrgbtdog import schema
from mmrgbtdog.predict.tracking.left_right import left_right_groups
from mmrgbtdog.predict.tracking.postprocessing import correct_left_right
from mmrgbtdog.predict.tracking.predictions import FramePredictions
from mmrgbtdog.predict.tracking.smoothing import smooth
from mmrgbtdog.synth.clips import HEIGHT, WIDTH, SynthClips
from mmrgbtdog.synth.kennel.gait import scripted_performance

BODY = np.random.default_rng(0).uniform(-1, 1, (48, 2)) * (100, 50)
NO_CANDIDATES = np.full((8, 4, 4), np.nan)
FRONT, HIND, _ = GROUPS = left_right_groups(schema.KEYPOINT_MIRROR)


def trot(times_s):
    """A dog 200 pixels long, seen exactly from the side, so that its left and right legs cross."""
    keypoints = BODY + times_s[:, None, None] * (150, 0)
    for sides, phase in ((FRONT, 0), (HIND, np.pi)):
        reach = np.sin(2 * np.pi * 2 * times_s + phase)[:, None] * np.linspace(2, 30, len(sides.left))
        middle = keypoints[:, sides.left]
        keypoints[:, sides.left] = middle + reach[..., None] * (1, 0)
        keypoints[:, sides.right] = middle - reach[..., None] * (1, 0)
    return keypoints


def confident(keypoints):
    return np.full(keypoints.shape[:2], 0.8)


@pytest.mark.parametrize("steps_s", [[1 / 30], [1 / 120], [1 / 60, 1 / 20, 1 / 30]])
def test_smoothing_halves_jitter_and_does_not_lag(steps_s):
    times_s = np.cumsum(np.resize(steps_s, 120))
    true = trot(times_s)
    noisy = true + np.random.default_rng(0).normal(0, 2, true.shape)
    smoothed = smooth(times_s, noisy, confident(true))
    before, after = (np.abs(np.diff(each - true, 2, axis=0)).mean() for each in (noisy, smoothed))
    assert after < before / 2
    assert np.abs(smoothed - true).mean() < 0.75 * np.abs(noisy - true).mean()
    lags_s = np.linspace(-0.02, 0.02, 21)
    assert abs(min(lags_s, key=lambda lag_s: np.square(smoothed - trot(times_s - lag_s)).sum())) < 0.002


def test_an_outlier_does_not_drag_its_neighbours():
    times_s = np.arange(40) / 30
    true = trot(times_s)
    spoilt = true.copy()
    spoilt[20, 0] += 80
    assert np.abs(smooth(times_s, spoilt, confident(true)) - true)[:, 0].max() < 4


def test_frames_far_apart_are_left_alone():
    points = BODY + np.random.default_rng(0).normal(0, 30, (9, 48, 2))
    np.testing.assert_allclose(smooth(np.arange(9.0), points, confident(points)), points, atol=1e-3)


@given(st.lists(st.floats(0.002, 2), min_size=1, max_size=20), st.integers(0, 99))
def test_a_still_dog_stays_put_whatever_its_times_and_scores(steps_s, seed):
    points = np.tile(BODY, (len(steps_s), 1, 1))
    points[:, 5] = np.nan
    scores = np.random.default_rng(seed).choice([0, 0.1, 1], points.shape[:2])
    np.testing.assert_allclose(smooth(np.cumsum(steps_s), points, scores), points, atol=0.01)


@pytest.mark.parametrize("rate", [30, 120])
def test_short_swaps_are_undone_and_crossing_legs_are_not(rate):
    times_s = np.arange(3 * rate) / rate
    true = trot(times_s) + np.random.default_rng(0).normal(0, 0.5, (len(times_s), 48, 2))
    read = true.copy()
    for sides, start_s, stop_s in ((FRONT, 0.6, 0.62), (FRONT, 2.08, 2.18), (HIND, 1.1, 1.16)):
        frames = np.flatnonzero((times_s >= start_s) & (times_s < stop_s))[:, None]
        read[frames, sides.left], read[frames, sides.right] = (
            true[frames, sides.right],
            true[frames, sides.left],
        )
    rows = FramePredictions.of([(0, 0, points, np.full(48, 0.8), None, NO_CANDIDATES) for points in read], 48)
    correct_left_right(rows, times_s, GROUPS)
    assert np.abs(read - true).max() > 40
    assert np.abs(rows.keypoints - true).max() < 5


def test_a_users_own_pairs_are_groups():
    own = left_right_groups((*schema.KEYPOINT_MIRROR, 48, 50, 49))[len(GROUPS) :]
    assert [(sides.left.tolist(), sides.right.tolist()) for sides in own] == [([49], [50])]


@pytest.mark.parametrize(("kind", "dogs"), [("posts", 1), ("crossing", 2)])
def test_rendered_clips_are_seeded_and_their_labels_follow_the_dogs(kind, dogs):
    clips = SynthClips([scripted_performance(60, np.random.default_rng(0))])
    frames = list(clips.clip(3, kind, 6))
    assert [(frame.rgb.shape, len(frame.dogs)) for frame in frames] == [((HEIGHT, WIDTH, 3), dogs)] * 6
    np.testing.assert_array_equal(next(clips.clip(3, kind, 6)).rgb, frames[0].rgb)
    steps_px = np.linalg.norm(np.diff([frame.dogs[0].keypoints for frame in frames], axis=0), axis=2)
    assert 0.2 < steps_px.mean() < 12
    assert any(dog.silhouette.sum() > 1000 for dog in frames[0].dogs)
