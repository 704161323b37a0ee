"""What the report's page shows of rest, days, spells, clips and agreement."""

import base64
import csv
import re
from dataclasses import replace
from datetime import date, datetime, time
from io import BytesIO

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_night import toy_measures

from mmrgbtdog.depth.observation import Observation
from mmrgbtdog.depth.overlay import draw_overlay
from mmrgbtdog.io.scoring import read_scoring
from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.report import clips, timeline
from mmrgbtdog.report.clock import Clock
from mmrgbtdog.report.days import Totals, split_days
from mmrgbtdog.report.footage import Reel
from mmrgbtdog.report.person import PersonScoring
from mmrgbtdog.report.pictures import Projector
from mmrgbtdog.report.request import ReportRequest
from mmrgbtdog.report.summary import in_brief, read_summary
from mmrgbtdog.report.writer import write_report
from mmrgbtdog.welfare.measures import STATES, Bout, Interval

NO_CLOCK = Clock(0, None)


def words(folder, measures, *more):
    write_report(folder, measures, *more)
    html = re.sub(r"(?s)<style>.*</style>", "", (folder / "report.html").read_text("utf-8"))
    return " ".join(re.sub("<[^>]*>", " ", html).split())


def table(folder, name):
    return list(csv.DictReader((folder / "tables" / f"{name}.csv").read_text("utf-8").splitlines()))


def played(clip):
    with av.open(BytesIO(base64.b64decode(clip.video.partition(",")[2]))) as video:
        return [(frame.time, frame.to_ndarray(format="rgb24")) for frame in video.decode(video=0)]


def test_rest_leads_as_a_share_of_the_time_seen(tmp_path):
    spells = [
        ("lying", 60),
        ("moving", 20),
        ("lying", 30),
        ("not_visible", 70),
        ("person", 5),
        ("unclear", 15),
    ]
    night = toy_measures(spells)
    text = words(tmp_path, replace(night, zones={"<b>bed": [Interval(30, 70, "bed")]}))
    assert (
        "Rest 72% of the time seen 1 min 30 s in all Longest rest 1 min from 0:00:00 Interruptions 1" in text
    )
    assert "rested for anything from 45% to 82% of the whole" in text
    assert "A person was in the pen for 5 s. That time" in text and "Posture unclear 15 s 8%" in text
    assert "&lt;b&gt;bed 40 s 32% 1 30 s" in text
    assert "It rested for 72% of the time seen, at longest for 1 min, with 1 interruption." in in_brief(
        tmp_path
    )


def test_a_sleeping_dog_that_is_often_lost_does_not_seem_restless(tmp_path):
    text = words(
        tmp_path, toy_measures([("lying", 30), *[("not_visible", 2), ("lying", 6)] * 20, ("person", 1)])
    )
    assert "Rest 100% of the time seen" in text and "For 2 min the dog was only glimpsed" in text


def test_a_camera_that_moved_gives_no_figure_in_place_of_zero(tmp_path):
    night = toy_measures([("lying", 40), ("unclear", 60)])
    partly = replace(night, camera_moved=[Interval(40, 90, "camera_moved")])
    assert "Rest 80% of the time seen with the camera still" in words(tmp_path, partly)
    held = replace(night, rests=[], camera_moved=[Interval(0, 100, "camera_moved")], fixed_camera=False)
    text = words(tmp_path, held)
    assert "Rest Not measured" in text and "Distance and bouts Not measured" in text
    assert "none found" not in text + in_brief(tmp_path)


def test_several_days_are_split_and_dated(tmp_path, set_zone):
    set_zone("GMT0BST,M3.5.0/1,M10.5.0")
    spells = [("lying", 12), ("not_recorded", 86388), ("not_visible", 26 * 3600), ("moving", 5)]
    text = words(tmp_path, toy_measures(spells, clock_s=datetime(2026, 10, 23, 22).timestamp()))
    assert "Not recorded Fri 23 Oct, 22:00:12 Sat 24 Oct, 22:00:00" in text
    days = [
        (row["date"][-2:], row["period"], row["recorded_s"] / 3600) for row in read_summary(tmp_path)["days"]
    ]
    # The clocks go back in the second night.
    assert days[1:3] == [("24", "night", 10), ("25", "day", 12)]
    assert [day[:2] for day in days[::3]] == [("23", "night"), ("25", "night")]


@given(st.lists(st.tuples(st.sampled_from(STATES), st.floats(1, 4000)), max_size=5), st.times())
def test_the_days_add_up_to_the_whole(spells, start):
    night = toy_measures([("lying", 20), ("not_visible", 40000), *spells, ("moving", 3)])
    parts = [Totals.of(part) for _, part in split_days(night, Clock.of(night, start))]
    for name in ("recorded_s", "judged_s", "rest_s", "rest_interruptions", "moving_s", "distance"):
        assert sum(getattr(part, name) for part in parts) == pytest.approx(
            getattr(Totals.of(night), name), abs=0.01
        )


def test_a_night_has_the_date_of_its_evening():
    night = toy_measures([("lying", 20)])
    ((period, _),) = split_days(night, Clock.of(night, datetime(2026, 3, 15, 2)))
    assert period[:2] == ("night", date(2026, 3, 14))


def test_marks_are_to_scale_and_any_tap_opens_a_spell_nearby():
    bouts = [(start_s, start_s + 9, "pacing", 3) for start_s in range(0, 28800, 100)]
    night = toy_measures([("moving", 9), ("standing", 2), ("lying", 89)] * 288, bouts)
    chart = timeline.draw_timeline(night, Clock.of(night, time(22)))
    lanes = {lane.label: lane for lane in chart.lanes}
    rights, tops = np.array(re.findall(r"H([\d.]+)V([\d.]+)", lanes["Pacing"].outline), float).T
    assert np.diff(rights) @ (1 - tops[:-1]) == pytest.approx(0.09, abs=0.01)
    assert chart.crowded and len(lanes["Pacing"].marks) == 288
    assert sum(len(lane.marks) for lane in chart.lanes) <= 288 + timeline.MAX_MARKS
    for label in ("Rest", "Lying", "Standing", "Moving"):
        marks = lanes[label].marks
        assert [mark.left for mark in marks] + [1] == [0] + [mark.right for mark in marks]
        assert max(mark.right - mark.left for mark in marks) < 0.02


def test_a_clip_shows_its_own_bout_even_after_a_cut_pause(filmed_night):
    cut = clips.cut_clips(filmed_night[0].bouts, Projector(filmed_night[1], NO_CLOCK))
    for clip, colour, length_s in zip(cut.values(), [(200, 60, 0), (0, 60, 200)], [4, 3], strict=True):
        assert played(clip)[-1][0] == pytest.approx(length_s, abs=0.1)
        assert all(rgb[30, 30] == pytest.approx(colour, abs=12) for _, rgb in played(clip))


def test_a_long_bout_is_shown_whole_and_sped_up_across_files(tmp_path):
    for part in 0, 1:
        greys = ((n / 2, np.full((16, 16, 3), 80 * part + 2 * n, np.uint8)) for n in range(40))
        write_video(tmp_path / f"{part}.mp4", greys)
    footage = [Reel(tmp_path / f"{part}.mp4", 20 * part, 20 * part + 19.5) for part in (0, 1)]
    (clip,) = clips.cut_clips([Bout(2, 38, "circling", 5)], Projector(footage, NO_CLOCK)).values()
    times_s, pictures = zip(*played(clip), strict=True)
    assert (clip.speed, times_s[-1]) == pytest.approx((3, 12), abs=0.1)
    assert np.mean(pictures, axis=(1, 2, 3)) == pytest.approx(4 * (2 + 3 * np.array(times_s)), abs=6)


def test_clips_share_a_budget(tmp_path, monkeypatch):
    noise = np.random.default_rng(0).integers(0, 255, (40, 48, 64, 3), np.uint8)
    write_video(tmp_path / "noise.mp4", zip(np.arange(40) / 5, noise, strict=True))
    bouts = [Bout(2 * i, 2 * i + 1 + 0.9 * (i > 0), "pacing", 3) for i in range(4)]
    monkeypatch.setattr(clips, "MAX_CLIPS", 3)
    monkeypatch.setattr(clips, "ALL_CLIPS_BYTES", 18_000)
    cut = clips.cut_clips(bouts, Projector([Reel(tmp_path / "noise.mp4", 0, 8)], NO_CLOCK))
    assert list(cut) == [1, 2, 3]
    assert 9000 < sum(len(base64.b64decode(clip.video.partition(",")[2])) for clip in cut.values()) <= 18_000


def test_hours_that_are_left_out_are_not_pictured(tmp_path, filmed_night):
    write_report(tmp_path, toy_measures([("left_out", 20), ("not_recorded", 5)]), None, filmed_night[1])
    assert "<img" not in (tmp_path / "report.html").read_text("utf-8")


def test_a_depth_picture_has_a_legend_and_one_clock(tmp_path):
    stamped = draw_overlay(np.full((120, 240), 2, np.float32), Observation(), "frame 288000  28800.0 s")
    write_video(tmp_path / "overlay.mp4", [(0, stamped), (1, stamped)])
    footage = [Reel(tmp_path / "overlay.mp4", 0, 1)]
    ((_, rgb),) = Projector(footage, Clock(0, time(22))).show([0.5], 480)
    assert np.ptp(stamped, axis=2).max() == 255 and np.ptp(rgb, axis=2).max() < 30 and rgb[:15].max() > 200
    assert "Nearer is lighter" in words(tmp_path, toy_measures([("lying", 1)]), None, footage)


def test_agreement_on_no_bout_is_not_passed_off_as_agreement_on_bouts(tmp_path):
    (tmp_path / "s.csv").write_text("start,stop,behaviour\n0,80,moving\n80,100,lying\n0,14,pacing\n")
    night = toy_measures([("moving", 70), ("unclear", 10), ("lying", 20)], [(30, 44, "pacing", 3)])
    text = words(tmp_path, night, ReportRequest(scoring=PersonScoring(read_scoring(tmp_path / "s.csv"))))
    assert table(tmp_path, "agreement")[1]["percent_same"] == "72" and "72%" not in text
    assert "0% of the 28 s that either called a bout" in text and "found 0 of the person" in text
    assert "Postures 1 min 30 s and 10 s left out 100% chance alone gives 65%" in text
    assert "95% interval" not in text and "too little was compared for an interval" in text


def test_the_summary_of_a_week_of_short_files_can_be_read(tmp_path):
    footage = [Reel(tmp_path / f"{'long name ' * 20}{n}.mp4", 99 + n, 99.5 + n) for n in range(4000)]
    write_report(tmp_path, toy_measures([("lying", 20)]), footage=footage)
    assert (tmp_path / "summary.json").stat().st_size > 2**20 and read_summary(tmp_path)["rest_s"] == 20


def test_a_dog_on_a_zones_edge_makes_one_visit(tmp_path):
    spells = [Interval(n, n + 0.5, "bed") for n in (*range(10), 30)]
    write_report(tmp_path, replace(toy_measures([("lying", 60)]), zones={"bed": spells, "door": []}))
    assert [(row["duration_s"], row["visits"]) for row in table(tmp_path, "zones")] == [
        ("5.5", "2"),
        ("0", "0"),
    ]
