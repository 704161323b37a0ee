"""Rest, unclear postures, zones, hours left out, a camera that moves, and stretches of a night."""

from dataclasses import replace
from datetime import datetime, time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_tracks import circling, pacing, still, toy_frames, toy_track

from mmrgbtdog.welfare.analysis import measure
from mmrgbtdog.welfare.hours import hours_as_spells
from mmrgbtdog.welfare.settings import Settings
from mmrgbtdog.welfare.track import FRAME, read_track


def during(frames, start_s, end_s):
    return slice(*np.searchsorted(frames["time_s"], (start_s, end_s)))


def asleep(seconds, *stirs):
    frames = toy_frames([still("lying", seconds)], fps=5)
    frames["motion"] = 0.01
    for stir in stirs:
        frames["motion"][during(frames, *stir)] = 0.4
    return frames


def test_a_twitch_does_not_end_rest_but_grooming_and_fidgeting_do():
    fidgets = [(700 + second, 700.6 + second) for second in range(20)]
    night = measure(toy_track(asleep(800, (30, 30.6), (50, 60), (65, 70), *fidgets)))
    assert np.array([rest[:2] for rest in night.rests]) == pytest.approx(
        np.array([(0, 50), (70, 700), (719.6, 800)]), abs=1.1
    )
    assert (night.rest_interruptions, night.postures_s["lying"]) == (2, 800)
    assert night.longest_rest_s == pytest.approx(630, abs=1.1)
    assert len(measure(toy_track(asleep(80, (50, 60), (65, 70))), Settings(shortest_rest_s=4)).rests) == 3


def test_a_dog_that_is_hard_to_see_does_not_seem_restless():
    frames = asleep(100)
    frames["position"][during(frames, 20, 30)], frames["flag"][during(frames, 60, 70)] = np.nan, 1
    night = measure(toy_track(frames))
    assert (night.rest_s, night.visible_s, night.rest_interruptions) == pytest.approx((80, 80, 0))


def test_a_doubtful_posture_is_unclear_and_still_rest():
    frames = asleep(40)
    frames["shapes"][during(frames, 0, 40)] = 0.48, 0.48, 0.04, 0
    night = measure(toy_track(frames))
    assert (night.postures_s["unclear"], night.visible_s, night.rest_s) == pytest.approx((40, 40, 40))


def test_long_stillness_settles_a_doubt_about_lying():
    frames = asleep(40, (0, 20))
    frames["shapes"] = 0.6, 0.1, 0.3, 0
    assert measure(toy_track(frames)).postures_s["lying"] == pytest.approx(20, abs=0.5)


def test_zones_and_hours_left_out():
    frames = asleep(100)
    frames["zones"][during(frames, 0, 30)], frames["zones"][during(frames, 30, 50)] = 1, 3
    night = measure(replace(toy_track(frames), zone_names=("bed", "door"), left_out_s=((40, 60),)))
    assert night.zones_s == pytest.approx({"bed": 40, "door": 10})
    assert (night.duration_s, night.rest_s, night.states_s["left_out"]) == pytest.approx((80, 80, 20))


@pytest.mark.parametrize("start", [time(23), datetime(2026, 1, 5, 23)])
def test_hours_repeat_each_day_and_run_past_midnight(start):
    spells_h = np.array(hours_as_spells([(time(22), time(1))], start, 3600, 30 * 3600)) / 3600
    assert spells_h.tolist() == [[0, 3], [24, 27]]


def test_a_knock_costs_its_own_seconds_and_a_moving_camera_everything():
    frames = toy_frames([pacing(4), still("lying", 100)])
    whole = measure(toy_track(frames))
    frames["camera_moved"][during(frames, 50, 54)] = True
    frames["position"][during(frames, 52, 200)] += 2
    knocked = measure(toy_track(frames))
    assert (knocked.distance, knocked.bouts) == (pytest.approx(whole.distance), whole.bouts)
    assert knocked.rest_interruptions == 0 and "camera moved during 4 s" in knocked.cautions[0]
    frames["camera_moved"][during(frames, 50, 90)] = True
    moving = measure(toy_track(frames))
    assert np.isnan(moving.distance) and not moving.bouts and moving.visible_s == whole.visible_s


@pytest.mark.parametrize(("motion", "state"), [(0, "standing"), (0.3, "unclear")])
def test_under_a_moving_camera_a_dog_stands_only_if_its_picture_holds_still(motion, state):
    frames = toy_frames([still("standing", 10)])
    frames["camera_moved"], frames["motion"] = True, motion
    assert [spell[2] for spell in measure(toy_track(frames)).timeline] == [state]


@pytest.fixture(scope="module")
def night():
    return measure(toy_track(toy_frames([still("lying", 30), circling(4), still("sitting", 25), pacing(3)])))


@given(st.floats(-5, 100))
def test_two_stretches_add_up_to_the_night(night, cut_s):
    def totals(part):
        occupied_s = part.occupancy.seconds.sum()
        return np.array([part.visible_s, part.rest_s, part.distance, len(part.bouts), occupied_s])

    assert totals(night.between(-9, cut_s)) + totals(night.between(cut_s, 200)) == pytest.approx(
        totals(night), abs=0.01
    )
    assert night.occupancy.seconds.sum() == pytest.approx(night.visible_s, abs=0.01)


def test_a_track_of_the_first_format_gives_rest_from_its_places(tmp_path):
    frames = toy_frames([still("lying", 30), pacing(3)])
    old = frames[list(FRAME.names[:6])].astype(FRAME.descr[:6])
    head = {"format_version": 1, "unit": "m", "body_length": 1.0, "clock_s": np.nan, "cautions": ["Mind."]}
    np.savez(tmp_path / "track.npz", **head, frames_000005=old)
    assert old.itemsize == 42
    night = measure(read_track(tmp_path / "track.npz"))
    assert (night.rest_s, len(night.bouts)) == (pytest.approx(30, abs=0.5), 1)
    assert "stayed in one place" in night.cautions[1]
