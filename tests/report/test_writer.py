"""The page, the tables and the summary."""

import base64
import csv
import json
import re
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_night import toy_measures

from mmrgbtdog.io.scoring import read_scoring
from mmrgbtdog.report.clock import Clock
from mmrgbtdog.report.floor import FloorMap
from mmrgbtdog.report.footage import Reel
from mmrgbtdog.report.person import PersonScoring
from mmrgbtdog.report.request import ReportRequest, read_start
from mmrgbtdog.report.summary import in_brief
from mmrgbtdog.report.tables import night_tables
from mmrgbtdog.report.timeline import draw_timeline
from mmrgbtdog.report.wording import duration, percent
from mmrgbtdog.report.writer import write_report
from mmrgbtdog.welfare.measures import STATES

NIGHT = [("moving", 600), ("lying", 5400), ("person", 60), ("not_visible", 540), ("sitting", 600)]


def table(folder, name):
    return list(csv.DictReader((folder / "tables" / f"{name}.csv").read_text("utf-8").splitlines()))


def page(folder):
    return " ".join((folder / "report.html").read_text("utf-8").split())


def decoded(uri):
    return base64.b64decode(uri.partition(",")[2])


@pytest.fixture
def london(set_zone):
    set_zone("GMT0BST,M3.5.0/1,M10.5.0")


def test_a_night_past_midnight(tmp_path, london):
    night = toy_measures(
        NIGHT, [(130, 190, "circling", 5)], 100, datetime(2026, 6, 5, 23, 30).timestamp() - 100
    )
    write_report(tmp_path, night)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert [summary[key] for key in ("format_version", "duration_s", "visible_s", "distance_m")] == [
        1,
        7200,
        6600,
        300,
    ]
    assert summary["postures_s"] == {
        "standing": 0,
        "moving": 600,
        "sitting": 600,
        "lying": 5400,
        "rearing": 0,
        "unclear": 0,
    }
    assert summary["bouts"] == [{"start_s": 130, "end_s": 190, "kind": "circling", "repeats": 5}]
    assert summary["start"] == "2026-06-05T23:30:00+01:00"
    assert [
        (h["start_time"], h["lying_s"], h["distance_m"], h["bouts"]) for h in table(tmp_path, "hours")
    ] == [
        ("2026-06-05 23:30:00", "1200", "300", "1"),
        ("2026-06-06 00:00:00", "3600", "0", "0"),
        ("2026-06-06 01:00:00", "600", "0", "0"),
    ]
    for words in (
        "Friday 5 June 2026, 23:30 to 01:30 the next day",
        "23:30:30, for 1 min",
        "5 laps",
        "01:10:00",
    ):
        assert words in page(tmp_path)
    assert "It covered 300 m.\nRepetitive bouts: 1 of circling." in in_brief(tmp_path)


def test_speed(tmp_path):
    write_report(tmp_path, toy_measures([("moving", 4), ("person", 3), ("lying", 2)]))
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["speed_m_per_s"], summary["speed_body_lengths_per_s"]) == (0.5, 0.625)
    assert [row["speed_m_per_s"] for row in table(tmp_path, "speed")] == ["0.5"] * 4 + ["0"] * 2
    assert "metres, at 0.5 a second" in page(tmp_path)


def test_the_clocks_go_back(london):
    night = toy_measures([("not_visible", 4 * 3600)])
    ticks = draw_timeline(night, Clock.of(night, read_start("2026-10-25 00:00"))).ticks[-1]
    assert ticks[::2] == [(0, "00:00"), (0.25, "01:00"), (0.5, "01:00"), (0.75, "02:00"), (1, "03:00")]


def test_no_time_of_day_and_no_metres(tmp_path):
    write_report(tmp_path, toy_measures(NIGHT, unit="body lengths"))
    assert "does not tell the time of day" in page(tmp_path)
    assert "metre" not in page(tmp_path).replace("To get metres", "")
    assert json.loads((tmp_path / "summary.json").read_text())["distance_m"] is None
    assert table(tmp_path, "hours")[0]["distance_body_lengths"] == "300"


@pytest.mark.parametrize(
    "spells",
    [
        [],
        [("not_visible", 0.1)],
        [("second_dog", 9)],
        [("lying", 0.1)],
        [("lying", 5), ("not_recorded", 3e7), ("lying", 5)],
    ],
)
def test_nights_with_next_to_nothing_in_them(tmp_path, spells):
    night = toy_measures(spells)
    write_report(tmp_path, night, ReportRequest(start=read_start("22:00")))
    assert ("No dog was seen" in page(tmp_path)) == (night.visible_s == 0)
    assert not re.search(
        r"\b(nan|inf|None)\b(?![:.])", re.sub(r'"data:[^"]*"', "", page(tmp_path)) + in_brief(tmp_path)
    )
    assert len(page(tmp_path)) < 50_000


@given(st.lists(st.tuples(st.sampled_from(STATES), st.floats(0.1, 3000)), min_size=1, max_size=6), st.times())
def test_the_hours_add_up_to_the_night(spells, start):
    night = toy_measures([("moving", 7), *spells, ("moving", 3)])
    hours = night_tables(night, Clock.of(night, start))["hours"].records()
    for state in STATES[:-1]:
        assert sum(hour[f"{state}_s"] for hour in hours) == pytest.approx(night.states_s[state], abs=2e-3)
    assert sum(hour["distance_m"] for hour in hours) == pytest.approx(night.distance)


def test_the_maps_agree_on_where_things_are():
    floor = FloorMap.of(toy_measures([("moving", 100)]))
    _, (left, top, width, height) = floor.occupancy()
    # The far left corner of the floor is at the top left of the page.
    assert floor.on_page(np.array([[0, 3], [2, 1]])).ravel() == pytest.approx(
        [left, top, left + width, top + height]
    )
    points = np.array(re.findall(r"\d+", floor.route(0, 100)), float) / 100
    assert (points.min(), points.max()) == pytest.approx((left, left + width), abs=0.02)


def test_one_wild_reading_does_not_shrink_the_map():
    night = toy_measures([("moving", 100)])
    seconds = np.pad(night.occupancy.seconds, (0, 300))
    seconds[-1, -1] = 0.1
    wild = replace(night, occupancy=night.occupancy._replace(seconds=seconds))
    assert FloorMap.of(wild).side == FloorMap.of(night).side == pytest.approx(2.4)


def test_names_stay_text(tmp_path):
    markup, formula = "<b>Rex</b> & {{ 7 * 6 }}", "=1+1"
    path = tmp_path / "<u>.csv"
    path.write_text(f"start,stop,behaviour,scorer\n0,9,lying,<s>Al\n1,2,{formula},\n3,4,<em>x,\n")
    write_report(
        tmp_path, toy_measures(NIGHT), ReportRequest(markup, None, PersonScoring(read_scoring(path)))
    )
    assert not re.search("<b>Rex|<u>|<s>|<em>", page(tmp_path))
    assert "&lt;b&gt;Rex&lt;/b&gt; &amp; {{ 7 * 6 }}" in page(tmp_path)
    assert "were not compared: =1+1, &lt;em&gt;x." in page(tmp_path)
    assert table(tmp_path, "scoring_names")[1] == {
        "written": "'=1+1",
        "read_as": "",
        "rows": "1",
        "duration_s": "1",
    }


def test_every_table_on_the_page_is_a_csv_and_nothing_is_fetched(tmp_path, filmed_night):
    (tmp_path / "s.csv").write_text("start,stop,behaviour\n0,25,lying\n25,30,moving\n")
    request = ReportRequest(scoring=PersonScoring(read_scoring(tmp_path / "s.csv")))
    write_report(tmp_path, filmed_night[0], request, filmed_night[1])
    html = page(tmp_path)
    for after_table in re.split("<h[23]>", html):
        assert "<table" not in after_table or 'download="' in after_table
    for name, uri in re.findall(r'download="(.*?)" href="(.*?)"', html):
        assert decoded(uri) == next(tmp_path.rglob(name)).read_bytes()
    assert all(link.startswith(("data:", "#")) for link in re.findall(r'(?:href|src|poster)="(.{5})', html))
    assert table(tmp_path, "agreement")[0]["kappa"] == "0.571"
    write_report(tmp_path, filmed_night[0])
    assert table(tmp_path, "agreement") == []


def test_a_lost_video_is_named(tmp_path, filmed_night):
    write_report(tmp_path, filmed_night[0], footage=[Reel(tmp_path / "gone.mp4", 0, 4000)])
    assert "could not be read: gone.mp4" in page(tmp_path)


def test_wording():
    told = [duration(seconds) for seconds in (0, 0.2, 59.6, 61, 599.7, 3599, 28700)]
    assert told == ["0 s", "under 1 s", "1 min", "1 min 1 s", "10 min", "1 h", "7 h 58 min"]
    assert [percent(value) for value in (0, 0.1, 99.9, 100)] == ["0%", "<1%", ">99%", "100%"]
