"""Exports laid out as BORIS 8 to 10 write them."""

from datetime import datetime
from pathlib import Path

import pytest
from toy_night import toy_measures

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.scoring import read_scoring
from mmrgbtdog.report.agreement import compare
from mmrgbtdog.report.clock import Clock
from mmrgbtdog.report.footage import Reel
from mmrgbtdog.report.person import PersonScoring, ScoredEvent
from mmrgbtdog.report.request import ReportRequest
from mmrgbtdog.report.summary import in_brief
from mmrgbtdog.report.writer import write_report

NIGHT = Clock(0, datetime(2026, 1, 20, 18).astimezone())
# A recorder that gives each hour a folder, and repeats its names.
FOOTAGE = [Reel(Path(f"/pen/{18 + hour}/00.mp4"), 3600 * hour, 3600 * hour + 599.9) for hour in range(3)]


def export(folder, events, source="NA", lengths="NA", offset=0, opened="09:00:00", **variables):
    kind = "Live observation" if source == "NA" else "Media file(s)"
    fixed = {
        **{"Observation id": "n", "Observation date": f"2026-01-21 {opened}", "Observation type": kind},
        **{"Source": source, "Time offset (s)": offset, "Media duration (s)": lengths, "FPS": 10},
        **variables,
    }
    lines = [[*fixed, "Subject", "Behavior", "Behavior type", "Time"]]
    lines += [[*fixed.values(), "Rex", name, edge, f"{time_s:.3f}"] for time_s, name, edge in events]
    (folder / "s.csv").write_text("\n".join(",".join(map(str, line)) for line in lines))
    return folder / "s.csv"


def placed(path, **how):
    return [
        event[:3] for event in PersonScoring(read_scoring(path), **how).place(NIGHT, 14 * 3600, FOOTAGE)[0]
    ]


def state(start_s, stop_s, name="lying"):
    return [(start_s, name, "START"), (stop_s, name, "STOP")]


@pytest.mark.parametrize("offset", [0, -700, 64800, 1768932000])
def test_a_playlist_runs_end_to_end_whatever_its_offset(tmp_path, offset):
    events = [*state(offset + 500, offset + 650), *state(offset + 650, offset + 700, "sitting")]
    path = export(tmp_path, events, r"player #1:D:\v\18\00.mp4;D:\v\20\00.mp4", "600.000;600.000", offset)
    assert placed(path) == [(500, 600, "lying"), (7200, 7250, "lying"), (7250, 7300, "sitting")]


def test_files_of_another_night_or_camera_keep_their_place_in_the_list(tmp_path):
    source = "player #1:side.mp4|player #2:earlier.mp4;19/00.mp4"
    assert placed(export(tmp_path, state(90, 130), source, "900|100;600")) == [(3600, 3630, "lying")]


@pytest.mark.parametrize(
    "variables",
    [{"Start time": "18:00", "End time": "19:00"}, {"Status": "healthy", "Time (s)": 4, "Dog": "a"}],
)
def test_the_observations_own_variables_are_not_the_events(tmp_path, variables):
    assert placed(export(tmp_path, state(5, 50), "player #1:18/00.mp4", 600, **variables)) == [
        (5, 50, "lying")
    ]


def test_live_times_from_the_current_time(tmp_path):
    assert placed(export(tmp_path, state(79200, 79800))) == [(14400, 15000, "lying")]
    assert placed(export(tmp_path, state(3, 600))) == [(3, 600, "lying")]
    assert placed(export(tmp_path, state(7200, 7800), opened="01:58:00")) == [(28800, 29400, "lying")]
    with pytest.raises(InputError, match="scoring_times"):
        placed(export(tmp_path, state(7200, 7800)))
    unix_s = NIGHT.start.timestamp()
    assert placed(export(tmp_path, state(unix_s + 70, unix_s + 90))) == [(70, 90, "lying")]


def test_live_times_over_midnight_are_paired_again(tmp_path):
    """It lay from 23:40 to 23:45 and from 23:50 to 00:10. BORIS sorts by time, and then alternates."""
    path = export(tmp_path, [*state(600, 85200), *state(85500, 85800)])
    assert placed(path) == [(20400, 20700, "lying"), (21000, 22200, "lying")]


def test_scan_samples_are_counted(tmp_path):
    night = toy_measures([("lying", 20), ("moving", 20), ("not_visible", 10)], [(30, 40, "pacing", 3)])
    samples = [(0, "lying"), (10, "sitting"), (25, "walk"), (35, "walk"), (35, "pacing"), (45, "lying")]
    path = export(tmp_path, [(time_s, name, "POINT") for time_s, name in samples], "player #1:a.mp4", 50)
    write_report(tmp_path, night, ReportRequest(scoring=PersonScoring(read_scoring(path))))
    said = in_brief(tmp_path)
    assert "scan samples: 0.67 over 4 samples, of which 3 are the same" in said and "over 0 s" not in said
    assert "Scan samples" in (tmp_path / "report.html").read_text("utf-8")


def test_bouts_timed_beside_scan_samples_are_compared_over_the_session():
    night = toy_measures(
        [("moving", 300)], [(30, 40, "pacing", 3), (70, 80, "pacing", 3), (200, 230, "pacing", 3)]
    )
    rows = [(0, 0, "moving"), (30, 40, "pacing"), (100, 100, "moving")]
    agreement = compare(night, [ScoredEvent(*row, "") for row in rows])
    assert (agreement.bouts.scored_s.sum(), agreement.bout_counts["pacing"]) == (100, (1, 1, 2, 1))


def test_a_bout_marked_with_a_point_is_counted_and_not_timed():
    night = toy_measures([("moving", 300)], [(30, 40, "spinning", 3)])
    agreement = compare(night, [ScoredEvent(time_s, time_s, "spinning", "") for time_s in (35, 90)])
    assert (agreement.bouts.scored_s.sum(), agreement.bout_counts["spinning"]) == (0, (2, 1, 1, 1))
