"""The measures, on tracks whose answers are known by formula."""

import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_tracks import circling, oval, pacing, spinning, still, toy_frames, toy_track, walk, wall_bouncing

from mmrgbtdog.errors import InputError
from mmrgbtdog.welfare import analysis
from mmrgbtdog.welfare.analysis import measure
from mmrgbtdog.welfare.measures import BOUT_KINDS
from mmrgbtdog.welfare.settings import Settings
from mmrgbtdog.welfare.track import Track, empty_frames

REST = still("standing", 6)


def measured(acts, **faults):
    return measure(toy_track(toy_frames(acts, **faults)))


def every_bout(repeats):
    return [act for make in (pacing, circling, spinning, wall_bouncing) for act in (REST, make(repeats))]


@pytest.mark.parametrize("fps", [3, 5, 10, 29.97])
@pytest.mark.parametrize("dropped", [0, 0.15])
def test_the_frame_rate_does_not_change_the_answer(fps, dropped):
    acts = [still("lying", 20), still("sitting", 10), REST, circling(6), REST, still("rearing", 4)]
    night = measured(acts, fps=fps, noise=0.015, dropped=dropped, flips=0.03)
    expected = {"standing": 12, "moving": 30, "sitting": 10, "lying": 20, "rearing": 4, "unclear": 0}
    assert night.postures_s == pytest.approx(expected, abs=1.5)
    assert night.duration_s == pytest.approx(76, abs=0.5)
    assert night.distance == pytest.approx(6 * 2 * np.pi * 0.7, rel=0.03)
    assert [(bout.kind, bout.repeats) for bout in night.bouts] == [("circling", 6)]


@pytest.mark.parametrize("fps", [3, 10, 30])
def test_each_kind_of_bout_is_found_and_counted(fps):
    night = measured([*every_bout(4), REST], fps=fps, noise=0.015, flips=0.02)
    assert [(bout.kind, bout.repeats) for bout in night.bouts] == [(kind, 4) for kind in BOUT_KINDS]
    assert night.bouts[0][:2] == pytest.approx((6, 30), abs=1)


def test_two_repeats_are_a_bout_only_if_the_settings_say_so():
    track = toy_track(toy_frames([*every_bout(2), REST]))
    assert measure(track).bouts == []
    assert [bout.kind for bout in measure(track, Settings(spinning_repeats=2)).bouts] == ["spinning"]


def test_laps_that_differ_and_long_rearing_are_no_bouts():
    laps = [oval(1, 6, 1.5, 0.3), oval(1, 5, 0.6, -0.7), oval(1, 7, 0.8, 1.2), oval(1, 6, 1.4, -0.3)]
    assert measured([*laps, *[still("rearing", 5), still("standing", 1)] * 4]).bouts == []


def test_a_long_pause_ends_a_bout():
    assert len(measured([pacing(3), still("standing", 2), pacing(3)]).bouts) == 1
    assert len(measured([pacing(3), still("standing", 5), pacing(3)]).bouts) == 2


def test_a_sleeping_dog_goes_nowhere():
    night = measured([still("lying", 3600, 1.05 + 2.05j)], noise=0.03, flips=0.2)
    assert night.distance == 0
    row, column = np.unravel_index(night.occupancy.seconds.argmax(), night.occupancy.seconds.shape)
    assert np.add(night.occupancy.origin, np.multiply((column, row), 0.1)) == pytest.approx((1, 2))


def test_a_wild_frame_adds_no_distance():
    frames = toy_frames([walk(10)])
    frames["position"][50] += 2
    assert measure(toy_track(frames)).distance == pytest.approx(4.95, abs=0.05)


@pytest.mark.parametrize("gap", ["not_visible", "not_recorded", "person", "second_dog"])
def test_gaps_are_not_bridged(gap):
    frames = toy_frames([walk(30)])
    if gap == "not_recorded":
        frames = np.delete(frames, np.s_[100:200])
    elif gap == "not_visible":
        frames[100:200] = empty_frames(frames["time_s"][100:200])
    else:
        frames["flag"][100:200] = 1 if gap == "person" else 2
        frames["flag"][150] = 0
    night = measure(toy_track(frames))
    assert night.timeline == [(0, 10, "moving"), (10, 20, gap), (20, 30, "moving")]
    assert night.distance == pytest.approx(9.9, abs=0.02)
    assert (night.visible_s, night.duration_s) == (20, 20 if gap == "not_recorded" else 30)
    assert np.isnan(night.path[:, 1]).sum() == 2


def test_a_slow_or_unpunctual_camera_loses_no_time():
    assert measured([still("lying", 60)], fps=0.2).timeline == [(0, 60, "lying")]
    frames = toy_frames([walk(61)], fps=1)
    frames["time_s"][1::2] += 0.03
    assert measure(toy_track(frames)).distance == pytest.approx(30, rel=0.02)


def test_no_path_leads_from_one_recording_to_the_next():
    frames = toy_frames([still("standing", 5), still("standing", 5, 2j)])
    frames["cut"][50] = True
    night = measure(toy_track(frames))
    assert (night.distance, night.timeline) == (0, [(0, 10, "standing")])


def test_a_gap_of_years_costs_nothing():
    frames = toy_frames([walk(10)])
    frames["time_s"][50:] += 1e9
    night = measure(toy_track(frames))
    assert (night.duration_s, len(night.travel)) == (pytest.approx(10), 10)


def test_windows_leave_no_mark(monkeypatch):
    track = toy_track(toy_frames([*every_bout(5), pacing(60), still("lying", 30)], noise=0.01))
    whole = measure(track)
    monkeypatch.setattr(analysis, "WINDOW_S", 47)
    cut = measure(track)
    assert cut.timeline == whole.timeline
    assert [bout[2:] for bout in cut.bouts] == [bout[2:] for bout in whole.bouts]
    assert cut.travel == pytest.approx(whole.travel, abs=1e-4)


def test_memory_does_not_grow_with_the_frames():
    minute = toy_frames([still("lying", 54), pacing(1)], fps=30, noise=0.01)

    def peak_bytes(minutes):
        def blocks():
            for index in range(minutes):
                block = minute.copy()
                block["time_s"] += 60 * index
                yield block

        tracemalloc.start()
        assert measure(Track(blocks, "m", 1.0)).duration_s == pytest.approx(60 * minutes)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(120) - peak_bytes(30) < 90 * minute.nbytes / 10


def test_too_few_frames_are_cautioned_against():
    assert measured([walk(20)]).cautions == ()
    assert "only 2.0 frames a second" in measured([walk(20)], fps=2).cautions[0]
    assert "longest_gap_s" in measured([walk(20)], fps=0.5).cautions[0]


def test_times_that_fall_are_refused():
    with pytest.raises(InputError, match="times fall"):
        measure(toy_track(toy_frames([walk(2)])[::-1]))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 2**32 - 1), st.integers(0, 200), st.floats(0, 1), st.integers(1, 50))
def test_any_frames_add_up(seed, count, unseen, block):
    rng = np.random.default_rng(seed)
    gaps_s = rng.choice([0, 1e-3, 0.033, 0.1, 0.4, 3, 700], count, p=[0.03, 0.03, 0.3, 0.4, 0.2, 0.03, 0.01])
    frames = empty_frames(rng.uniform(0, 1e4) + np.cumsum(gaps_s))
    frames["position"], frames["facing"] = rng.normal(size=(2, count, 2))
    frames["shapes"] = rng.dirichlet(np.full(4, 0.3), count)
    frames["position"][rng.random(count) < unseen] = np.nan
    frames["flag"], frames["cut"] = rng.choice(3, count, p=[0.96, 0.02, 0.02]), rng.random(count) < 0.05
    night = measure(toy_track(frames, block))
    assert all(a.end_s == b.start_s and a.state != b.state for a, b in pairwise(night.timeline))
    assert night.occupancy.seconds.sum() == pytest.approx(night.visible_s, abs=0.01)
    assert np.isfinite(night.travel).all()
    assert np.nanmax(np.abs(night.path[:, 1:]), initial=0) < 10
    assert night.timeline == measure(toy_track(frames, 1000)).timeline


def test_a_stray_jump_or_a_turn_to_leave_does_not_make_a_bout():
    assert measured([REST, wall_bouncing(1), still("standing", 3), wall_bouncing(2), REST]).bouts == []
    assert measured([REST, spinning(2), still("standing", 2), spinning(0.75)]).bouts == []


def test_a_sleeping_dog_that_is_misread_for_single_frames_does_not_bounce():
    frames = toy_frames([still("lying", 60)], fps=5, noise=0.03)
    frames["shapes"][5::10] = (0, 0, 0, 1)
    night = measure(toy_track(frames))
    assert (night.bouts, night.distance, night.postures_s["lying"]) == ([], 0, 60)


def test_a_dog_that_crosses_the_pen_is_on_its_feet_but_one_that_slips_once_is_not():
    frames = toy_frames([walk(10), still("lying", 10, 5 + 0j), still("lying", 10, 5.6 + 0j)])
    frames["shapes"] = (0, 0, 1, 0)
    night = measure(toy_track(frames))
    assert (night.postures_s["moving"], night.postures_s["lying"]) == pytest.approx((10, 20), abs=1)
    assert night.distance == pytest.approx(5, rel=0.1)


def test_a_noisy_tracker_adds_little_distance():
    assert measured([walk(60)], fps=5, noise=0.08).distance == pytest.approx(30, rel=0.06)


@pytest.mark.parametrize(
    ("fps", "radius", "lap_s", "noise"), [(10, 0.5, 1.5, 0.02), (10, 0.7, 2, 0.05), (5, 1, 2, 0.1)]
)
def test_quick_circling_is_not_smoothed_away_as_noise(fps, radius, lap_s, noise):
    night = measured([oval(15, lap_s, radius, radius)], fps=fps, noise=noise)
    assert night.distance == pytest.approx(15 * 2 * np.pi * radius, rel=0.15)
    assert {bout.kind for bout in night.bouts} == {"circling"}


@pytest.mark.parametrize("seed", range(8))
def test_wildly_scattered_places_are_still_measured(seed):
    assert measured([still("lying", 2)], noise=10, seed=seed).visible_s == pytest.approx(2, abs=0.2)
