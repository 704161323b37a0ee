"""`mmrgbtdog compare`."""

import csv
import json
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from toy_dogs import REPO
from toy_results import write_results

from mmrgbtdog import InputError, Settings, compare_results
from mmrgbtdog.cli.main import main
from mmrgbtdog.report.compare import nights
from mmrgbtdog.report.compare.trend import fit_trend
from mmrgbtdog.report.index import write_index

EVENING = datetime(2026, 3, 14, 22)


def page(folder):
    return " ".join((folder / "compare.html").read_text("utf-8").split())


def picked(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def test_a_week_in_which_one_dog_rests_less_and_another_hides(tmp_path):
    for n in range(5):
        start, folder = EVENING + timedelta(n), tmp_path / "week" / f"night {n}"
        write_results(folder / "1", "=Rex <i>", start, rest=0.8 - 0.1 * n)
        write_results(folder / "2", "Bella", start, rest=0.8)
        write_results(folder / "3", "Shy", start, rest=0.8, hidden=0.15 * n)
        write_results(folder / "4", "Ghost", start, rest=0.8, hidden=0.75)
    assert main(["compare", str(tmp_path / "week"), "--out", str(tmp_path / "out")]) == 0
    rows = list(csv.DictReader((tmp_path / "out/compare.csv").read_text("utf-8").splitlines()))
    assert picked(rows[::5], "dog", "rest_trend", "not_compared_because") == [
        ("'=Rex <i>", "falling", ""),
        ("Bella", "no clear change", ""),
        ("Shy", "cannot tell", ""),
        ("Ghost", "too few to tell", "seen too little"),
    ]
    assert picked(rows[:2], "date", "period", "bouts") == [
        ("2026-03-14", "night", "1"),
        ("2026-03-15", "night", "1"),
    ]
    figures = np.array(picked(rows[:5], "rest_percent_of_seen", "rest_trend_per_day", "distance_m"), float)
    assert figures == pytest.approx(
        np.c_[80 - 10 * np.arange(5), [-10] * 5, 17.6 * np.arange(2, 7)], rel=0.03
    )
    assert [float(row["rest_percent_at_most"]) for row in rows[10:]] == pytest.approx([80] * 10, abs=1)
    assert "=Rex &lt;i&gt; rested least:</b> 60%" in page(tmp_path / "out")
    assert "Shy is resting less" not in page(tmp_path / "out")
    assert 'href="../week/night%200/1/report.html"' in page(tmp_path / "out")


def test_a_dog_that_sleeps_out_of_sight_is_not_said_to_rest_least(tmp_path):
    write_results(tmp_path / "a", "Shy", EVENING, rest=0.8, hidden=0.45)
    write_results(tmp_path / "b", "Bella", EVENING, rest=0.79)
    rows = compare_results(tmp_path, tmp_path / "out").rows
    assert [row["dog"] for row in rows] == ["Bella", "Shy"] and rows[1]["rest_percent_of_seen"] < 65
    assert "No dog clearly rested least" in page(tmp_path / "out")


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(2, 20)), min_size=1, max_size=4))
def test_every_second_counts_once(tmp_path_factory, spans):
    folder, dusk = tmp_path_factory.mktemp("overlaps"), datetime(2026, 3, 14, 18, 59, 40)
    for n, (first, seconds) in enumerate(spans):
        write_results(
            folder / str(n), "rex" if n % 2 else "Rex ", dusk + timedelta(0, first), 1, seconds=seconds
        )
    rows = compare_results([folder, folder / "0"], folder / "out").rows
    seconds = {second for first, count in spans for second in range(first, first + count)}
    expected = {"day": sum(s < 20 for s in seconds), "night": sum(s >= 20 for s in seconds)}
    assert dict(picked(rows, "period", "recorded_s")) == pytest.approx(
        {k: s for k, s in expected.items() if s}
    )


def test_copies_count_once_and_dogs_with_no_name_are_not_added_up(tmp_path):
    shutil.copytree(write_results(tmp_path / "a", "", None), tmp_path / "a again")
    write_results(tmp_path / "b", "", None, rest=0.5)
    rows, notes, _ = compare_results(tmp_path, tmp_path / "out")
    assert picked(rows, "dog", "period", "date") == [("b", "undated", None), ("a", "undated", None)]
    assert "a again is the same recording as a" in notes[0] and "2 results name no dog" in notes[1]
    assert {row["dog"] for row in compare_results(tmp_path, tmp_path / "named", name="Rex").rows} == {"Rex"}


def test_two_dogs_of_one_name_in_neighbouring_pens_are_kept_apart(tmp_path):
    pens = {
        name: write_results(tmp_path / name, "Max", EVENING, rest)
        for name, rest in (("A", 0.5), ("B #2", 0.8))
    }
    write_index(tmp_path / "index.html", pens)
    assert 'href="B%20%232/report.html">Max' in (tmp_path / "index.html").read_text("utf-8")
    assert [row["dog"] for row in compare_results(tmp_path, tmp_path).rows] == ["Max (A)", "Max (B #2)"]


def test_only_a_new_night_is_measured(tmp_path, monkeypatch):
    write_results(tmp_path / "a", "Rex", EVENING)
    before = compare_results(tmp_path, tmp_path / "out").rows
    write_results(tmp_path / "b", "Rex", EVENING + timedelta(1), seconds=60)
    measured, measure = [], nights.measure
    monkeypatch.setattr(nights, "measure", lambda *given: measured.append(1) or measure(*given))
    with pytest.raises(InputError, match="overwrite"):
        compare_results(tmp_path, tmp_path / "out")
    rows = compare_results(tmp_path, tmp_path / "out", overwrite=True).rows
    assert len(measured) == 1 and rows[0]["rest_s"] == before[0]["rest_s"]
    assert rows[1]["not_compared_because"] == "only partly recorded"


def test_all_are_measured_alike_in_the_kennels_own_time(tmp_path, set_zone):
    set_zone("AAA-10")
    write_results(tmp_path / "a", "Rex", EVENING, settings=Settings(shortest_rest_s=3000))
    write_results(tmp_path / "b", "Bella", EVENING)
    set_zone("UTC0")
    rows, notes, _ = compare_results(tmp_path, tmp_path / "out")
    assert rows[0]["rest_s"] == rows[1]["rest_s"] > 150 and "different settings" in notes[0]
    assert picked(rows, "date", "period") == [("2026-03-14", "night")] * 2
    for night in ("11pm-6am", "23-6", "23:00 to 06:00"):
        assert compare_results(tmp_path, tmp_path / night[:4], night=night).rows[0]["period"] == "day"


def test_results_of_the_last_release_are_marked_and_kept_out_of_trends(tmp_path):
    old = REPO / "tests/released/0.2.0/night"
    (row,) = compare_results(old, tmp_path / "alone").rows
    assert row["visible_s"] == pytest.approx(
        json.loads((old / "summary.json").read_text())["visible_s"], abs=0.2
    )
    assert (
        row["rest_percent_of_seen"] > 50
        and not row["not_compared_because"]
        and "†" in page(tmp_path / "alone")
    )
    new = write_results(tmp_path / "new", "Rex", EVENING + timedelta(1), seconds=20)
    rows = compare_results([old, new], tmp_path / "both").rows
    assert [row["not_compared_because"] for row in rows] == ["measured the older way", ""]


def test_damaged_results_are_named_and_the_rest_compared(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, rest in zip("abcd", (0.5, 0.6, 0.7, 0.8), strict=True):
        write_results(Path(name), name, EVENING, rest, seconds=30)
    Path("b/track.npz").write_bytes(b"not a track")
    Path("c/summary.json").write_text('{"format_version": 1}')
    Path("empty").mkdir()
    assert main(["compare", "a/report.html", "--out", "out"]) == 1
    assert main(["compare", "a", "b", "c", "d/summary.json", "empty", "--out", "out"]) == 1
    said = capsys.readouterr()
    assert "Compared 2 dogs on 1 date." in said.out
    assert all(
        name in said.err
        for name in ("b/track.npz: damaged", "c/summary.json was changed", "empty: it holds no")
    )
    with pytest.raises(InputError, match="not two times of day"):
        compare_results("a", "other", night="late")


def test_the_trend_and_its_interval_are_those_of_a_linear_regression():
    days, values = [0, 1, 2, 5, 6, 9], [20, 26, 21, 30, 36, 37]
    trend, reference = fit_trend([*days, 10], [*values, np.nan], [1] * 7, 2), stats.linregress(days, values)
    assert (trend.verdict, trend.nights, trend.at(0)) == ("rising", 6, pytest.approx(reference.intercept))
    assert (trend.low, trend.high) == pytest.approx(
        stats.t.interval(0.95, 4, reference.slope, reference.stderr)
    )
