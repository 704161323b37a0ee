import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_videos import BLUE, GREEN, RED, ToyPredictor, scene

from mmrgbtdog.predict.tracking.identities import identify
from mmrgbtdog.predict.tracking.tracker import Tracker
from mmrgbtdog.predict.tracking.tracklet import Tracklet


def follow(pictures, predictor=None, max_dogs=10, rate=30, pen=False):
    """(dogs, frames) the x of each individual's middle."""
    tracker, places = Tracker(predictor or ToyPredictor(), pen=pen), {}
    for frame, rgb in enumerate(pictures):
        for tracklet, dog in tracker.step(frame, frame / rate, rgb):
            places[tracklet.number, frame] = dog.keypoints[:, 0].mean()
    tracker.finish()
    individuals = identify(tracker.take_finished(), np.arange(len(pictures)) / rate, max_dogs)
    xs = np.full((len(individuals), len(pictures)), np.nan)
    for dog, tracklets in enumerate(individuals):
        for tracklet in tracklets:
            for frame in range(tracklet.first, tracklet.last + 1):
                xs[dog, frame] = places.get((tracklet.number, frame), np.nan)
    return xs


@pytest.mark.parametrize("masks", [True, False])
def test_a_dog_is_followed_with_few_searches(masks):
    predictor, path = ToyPredictor(masks), 30 + 3 * np.arange(60)
    np.testing.assert_allclose(follow([scene((x, 60, RED)) for x in path], predictor), [path], atol=2)
    assert (predictor.detector.searches, predictor.network.calls) == (6, 60)


def test_in_a_pen_a_dog_is_held_unread_for_as_long_as_the_picture_is_still():
    seen, predictor = [scene((x, 60, RED)) for x in range(30, 151, 12)], ToyPredictor()
    asleep = [seen[-1].copy() for _ in range(100)]
    for picture in asleep[::2]:
        picture[:4, :16] = 0  # a time stamp that ticks
    [xs] = follow([*seen, *asleep, *[scene()] * 10], predictor, rate=5, pen=True)
    np.testing.assert_allclose(xs[len(seen) : -10], 150, atol=2)
    assert np.isnan(xs[-10:]).all()
    assert predictor.network.calls < 35


def test_blank_and_still_empty_frames_cost_little_and_hold_no_dog():
    predictor, dog = ToyPredictor(), scene((100, 60, RED))
    xs = follow([dog] * 10 + [0 * dog] * 10 + [scene()] * 30 + [dog] * 10, predictor)
    assert np.isfinite(xs).tolist() == [[True] * 10 + [False] * 40 + [True] * 10]
    assert predictor.detector.searches <= 9
    assert predictor.network.calls == 20


@pytest.mark.parametrize("second", [BLUE, RED], ids=["unlike", "alike"])
def test_dogs_that_cross_keep_their_names(second):
    right, left = 30 + 3 * np.arange(60), 210 - 3 * np.arange(60)
    xs = follow([scene((a, 60, RED), (b, 62, second)) for a, b in zip(right, left, strict=True)])
    ends = np.r_[:20, 50:60]
    np.testing.assert_allclose(xs[:, ends], [right[ends], left[ends]], atol=2)


def test_dogs_that_return_in_each_others_places_are_known_by_their_coats():
    before, after = scene((50, 60, RED), (190, 60, BLUE)), scene((50, 60, BLUE), (190, 60, RED))
    xs = follow([scene((120, 60, BLUE))] * 10 + [0 * before] + [before] * 30 + [0 * before] + [after] * 9)
    np.testing.assert_allclose(xs[:, [0, 20, -1]], [[120, 190, 50], [np.nan, 50, 190]], atol=2)


def test_a_new_dog_is_found_soon_and_max_dogs_keeps_the_best_seen():
    pictures = [scene((50, 60, RED))] * 20 + [scene((50, 60, RED), (190, 60, BLUE))] * 50
    xs = follow(pictures)
    assert np.isfinite(xs[0]).all()
    assert np.isfinite(xs[1, 36:]).all()
    np.testing.assert_array_equal(follow(pictures, max_dogs=1), xs[:1])


def test_a_flicker_of_the_detector_makes_no_dog():
    flicker = [scene((50, 60, RED), (190, 60, BLUE))] + [scene((50, 60, RED), (190, 60, GREEN))] * 30
    np.testing.assert_allclose(follow(flicker), np.full((1, 31), 50), atol=2)


def test_a_track_that_sticks_to_something_else_is_dropped():
    xs = follow([scene((100, 60, RED))] * 30 + [scene((100, 60, GREEN))] * 120)
    assert np.isfinite(xs[0, :30]).all()
    assert np.isnan(xs[0, 75:]).all()


@pytest.mark.parametrize("bar_px", [0, 70])
def test_a_cut_ends_every_track_even_between_black_bars(bar_px):
    shots = scene((100, 60, RED)), scene((100, 60, GREEN), ground=170 - scene()[..., 0])
    xs = follow([np.pad(shot, ((bar_px, bar_px), (0, 0), (0, 0))) for shot in shots for _ in range(10)])
    assert np.isfinite(xs).tolist() == [[True] * 10 + [False] * 10]


@pytest.mark.parametrize(
    ("path", "rate"), [([120], 30), ([40, 200, 90, 160], 0.2), ([40, 110, 180, 110, 40], 4)]
)
def test_a_dog_is_kept_when_frames_are_few_and_far_between(path, rate):
    np.testing.assert_allclose(follow([scene((x, 60, RED)) for x in path], rate=rate), [path], atol=2)


@given(
    st.lists(st.tuples(st.integers(0, 80), st.integers(0, 40)), min_size=1, max_size=12), st.integers(1, 4)
)
def test_no_individual_is_in_two_places_and_no_frame_is_lost(spans, max_dogs):
    motion = [0, 0, 0, 0, 1]
    tracklets = [
        Tracklet(
            n, 0, first, first + length, first / 30, (first + length) / 30, motion, motion, [n], length + 1, 3
        )
        for n, (first, length) in enumerate(spans)
    ]

    def frames(some):
        return [frame for tracklet in some for frame in range(tracklet.first, tracklet.last + 1)]

    individuals = [frames(own) for own in identify(tracklets, np.arange(121) / 30, max_dogs)]
    assert 1 <= len(individuals) <= max_dogs
    assert all(own == sorted(set(own)) for own in individuals)
    assert set().union(*individuals) == set(frames(tracklets))
