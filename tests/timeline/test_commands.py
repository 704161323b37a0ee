"""`report` and `kennel` on what recorders leave in a folder."""

import json
import os
import shutil
from datetime import datetime

import pytest
from toy_pen import write_walk
from toy_timelines import LONDON, LOS_ANGELES
from toy_videos import RED, ToyPredictor, encode, scene

from mmrgbtdog.cli.main import main
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.depth import open_recording
from mmrgbtdog.io.depth_folder import write_timestamps
from mmrgbtdog.io.segments import read_segments
from mmrgbtdog.io.video import Video
from mmrgbtdog.predict import predictor
from mmrgbtdog.report.make import make_report
from mmrgbtdog.welfare.tracking import passes

FLOOR = ["--floor", 0, 120, 240, 120, 200, 20, 40, 20, "--floor-size", 3, 2]


def run(*words):
    return main([str(word) for word in words])


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


@pytest.fixture(autouse=True)
def tracked(monkeypatch):
    """The names of the videos that get tracked."""
    names, track = [], passes.track_pens
    monkeypatch.setattr(predictor, "Predictor", lambda *_: ToyPredictor(masks=False))
    monkeypatch.setattr(
        passes, "track_pens", lambda *given: (names.append(given[0].path.name), track(*given))
    )
    return names


@pytest.fixture
def film(tmp_path):
    """Writes videos of one second into `night`, each unlike the others."""

    def write(*names):
        for name in names:
            x = 40 + 8 * len(list(tmp_path.rglob("*.mp4")))
            encode(tmp_path / "night" / f"{name}.mp4", [scene((x, 60, RED))] * 5, [0, 0.2, 0.4, 0.6, 0.8])
        return tmp_path / "night"

    return write


def test_two_cameras_get_a_folder_each_and_a_night_is_added(film, tmp_path, tracked, capsys):
    night, out = (
        film("ch01_20260314_220000", "ch01_20260314_220100", "ch02_20260314_220000"),
        tmp_path / "out",
    )
    shutil.copy(night / "ch01_20260314_220000.mp4", night / "ch01_20260314_220000 (1).mp4")
    assert run("report", night, "--out", out, *FLOOR) == 1
    assert ("--floor fits one camera" in capsys.readouterr().err, tracked) == (True, [])
    assert run("report", night, "--out", out, "--name", "Shelter") == 0
    assert [summary(out / name)["duration_s"] for name in ("ch01", "ch02")] == [2, 1]
    assert (summary(out / "ch02")["name"], (out / "summary.json").exists()) == ("Shelter, ch02", False)
    decision = "Passed over as a copy of ch01_20260314_220000.mp4: ch01_20260314_220000 (1).mp4"
    assert decision in capsys.readouterr().out and decision in (out / "ch01/report.html").read_text("utf-8")

    assert run("report", out / "ch01", "--out", out / "ch01", "--overwrite", *FLOOR) == 0
    assert decision in (out / "ch01/report.html").read_text("utf-8")
    film("ch02_20260315_220000")
    assert run("report", night, "--out", out) == 1
    result = make_report([night], out, overwrite=True)
    assert ([its.duration_s for its in result.by_folder.values()], tracked[3:]) == (
        [2, 2],
        ["ch02_20260315_220000.mp4"],
    )
    with pytest.raises(InputError, match="2 cameras"):
        _ = result.measures
    assert run("report", out, "--out", tmp_path / "again") == 0
    assert summary(tmp_path / "again/ch02")["duration_s"] == 2


def test_a_second_camera_replaces_one_report_and_an_interruption_resumes(
    film, tmp_path, monkeypatch, tracked
):
    night, out = film("ch01_20260314_220000"), tmp_path / "out"
    assert run("report", night, "--out", out) == 0
    film("ch02_20260314_220000")
    assert run("report", night, "--out", out) == 1
    with monkeypatch.context() as patch:
        frames = Video.frames

        def stop_at_the_second(video, *start):
            if "ch02" in video.path.name:
                raise KeyboardInterrupt
            return frames(video, *start)

        patch.setattr(Video, "frames", stop_at_the_second)
        assert run("report", night, "--out", out, "--overwrite") == 130
    assert summary(out)["duration_s"] == 1
    tracked.clear()
    assert run("report", night, "--out", out, "--overwrite") == 0
    assert (tracked, sorted(path.name for path in out.glob("[!.]*"))) == (
        ["ch02_20260314_220000.mp4"],
        ["ch01", "ch02", "draw-pens.html", "index.html"],
    )
    assert 'href="../draw-pens.html"' in (out / "ch02/report.html").read_text("utf-8")
    assert run("report", out, "--out", tmp_path / "again") == 0
    assert 'href="ch02/report.html"' in (tmp_path / "again/index.html").read_text("utf-8")


def test_a_question_comes_before_any_tracking_and_is_asked_once(film, tmp_path, tracked, capsys):
    night, out = film("pen 03-04-2026 22.00.00", "pen 03-04-2026 22.01.00"), tmp_path / "out"
    assert (run("report", night, "--out", out), tracked, out.exists()) == (1, [], False)
    assert "3 April 2026 (--date-order dmy) or 4 March 2026 (--date-order mdy)" in capsys.readouterr().err
    assert run("report", night, "--out", out, "--date-order", "dmy") == 0
    assert run("report", out, "--out", tmp_path / "metres", *FLOOR) == 0
    assert run("report", out / "tracks", "--out", tmp_path / "tracks", "--date-order", "dmy") == 0
    for folder in "out", "metres", "tracks":
        its = summary(tmp_path / folder)
        assert (its["start"][:19], its["not_recorded_s"]) == ("2026-04-03T22:00:00", 59)


def test_an_excerpt_and_a_broken_download_add_nothing(film, tmp_path):
    night, pictures = film("pen4_20260314_220003"), [scene((x, 60, RED)) for x in range(40, 140, 10)]
    whole = encode(night / "pen4_20260314_220000 (1).mp4", pictures, range(10), movflags="faststart")
    (night / "pen4_20260314_220000.mp4").write_bytes(whole.read_bytes()[:-200])
    assert run("report", night, "--out", tmp_path / "out") == 0
    assert summary(tmp_path / "out")["duration_s"] == 10


def test_what_is_not_data_is_passed_over(film, tmp_path):
    others = "@eaDir/a.mp4/SYNOPHOTO_FILM_M", "#recycle/old", "$RECYCLE.BIN/x", "overlay", "results/a.overlay"
    night = film("23-59-59", "00-00-09", *others)
    assert run("report", night, "--out", tmp_path / "out") == 0
    its = summary(tmp_path / "out")
    assert (its["start"], its["duration_s"], its["not_recorded_s"]) == ("23:59:59", 2, 9)


def test_a_video_that_opens_but_does_not_play_is_left_out(film, tmp_path, monkeypatch, capsys):
    night, timed = film("22-00-00", "22-01-00"), Video._timed
    monkeypatch.setattr(
        Video, "_timed", lambda video, *its: iter(()) if video.path.stem == "22-00-00" else timed(video, *its)
    )
    assert run("report", night, "--out", tmp_path / "out") == 1
    assert "22-00-00.mp4: no frame of it can be decoded" in capsys.readouterr().err
    assert "part: 22-00-00.mp4: no frame" in summary(tmp_path / "out")["recordings"][-1]
    assert (summary(tmp_path / "out")["start"], summary(tmp_path / "out")["duration_s"]) == ("22:01:00", 1)


def test_a_start_in_another_zone_is_converted(film, tmp_path, set_zone, capsys):
    set_zone(LOS_ANGELES)
    night = film("walk", "pen_20260714_090000")
    assert (
        run("report", night / "pen_20260714_090000.mp4", "--out", tmp_path / "a", "--start", "22:00+05:00")
        == 0
    )
    assert run("report", night / "walk.mp4", "--out", tmp_path / "b", "--start", "22:00+05:00") == 1
    assert "09:00 here in January and 10:00 in July" in capsys.readouterr().err
    set_zone("UTC")
    assert run("report", night / "walk.mp4", "--out", tmp_path / "b", "--start", "22:00+05:00") == 0
    assert [summary(tmp_path / name)["start"] for name in "ab"] == ["10:00:00", "17:00:00"]


def test_kennel_keeps_cameras_apart_and_counts_a_moment_once(tmp_path):
    walk, night, out = write_walk(tmp_path / "walk", 4), tmp_path / "night", tmp_path / "out"
    for name in (
        "ch01_20260314_220000",
        "ch01_20260314_220000 (1)",
        "ch01_20260314_220100",
        "ch02_20260314_220000",
    ):
        shutil.copytree(walk, night / name)
    assert run("kennel", night, "--out", out, "--no-overlay") == 0
    totals = [
        [summary(out / name)[key] for key in ("duration_s", "not_recorded_s")] for name in ("ch01", "ch02")
    ]
    assert (totals, summary(out / "ch02")["start"][:19]) == ([[0.8, 59.6], [0.4, 0]], "2026-03-14T22:00:00")
    folders = sorted(night.glob("ch01*00"))
    for folder, start_s in zip(folders, (1.7e9, 1.7e9 + 4), strict=True):
        write_timestamps(
            folder / "timestamps.csv", (f"{i}.png" for i in range(4)), [start_s + 2 * i for i in range(4)]
        )
    assert run("kennel", *folders, "--out", tmp_path / "overlap", "--no-overlay") == 0
    assert [row.time_s for row in read_segments(tmp_path / "overlap/segments.csv")] == [0, 2, 4, 6, 8, 10]


def test_depth_frames_of_the_repeated_hour(tmp_path, set_zone):
    set_zone(LONDON)
    folder, moments = (
        write_walk(tmp_path / "pen", 2),
        [datetime(2026, 10, 25, 1, 59), datetime(2026, 10, 25, 1, 1, fold=1)],
    )
    frames = [
        (folder / f"{n}.png").rename(folder / f"{at:%Y%m%dT%H%M%S}.png") for n, at in enumerate(moments)
    ]
    with pytest.raises(InputError, match="came twice"):
        open_recording(folder)
    for frame, at in zip(frames, moments, strict=True):
        os.utime(frame, (at.timestamp(),) * 2)
    assert [frame.time_s for frame in open_recording(folder).frames()] == [0, 120]


@pytest.mark.parametrize(
    ("number", "zone", "start", "starts_s", "names"),
    [
        (4, LOS_ANGELES, None, [0, 4, 8], "948987989 949210455 949533120"),
        (5, LOS_ANGELES, "2026-03-14T15:06:04-07:00", [0, 120], "06_04 08_04"),
        (6, "UTC", "2026-03-14T22:00:00+00:00", [0, 60], "220000 220100"),
        (9, "UTC", "2026-03-14T22:59:00+00:00", [0, 30, 90], "59.00 59.30 00.30"),
        (10, "UTC", "2026-03-14T21:30:00+00:00", [0, 7200, 10800, 14400], "9.30 11.30 12.30 1.30"),
        (11, "UTC", None, [0, 4, 8], "GH010041 GH020041 GH010042"),
        (15, "UTC", "2026-03-14T22:00:00+00:00", [0, 60], "RecM RecM"),
    ],
)
def test_reported_nights(faults, tmp_path, set_zone, number, zone, start, starts_s, names):
    set_zone(zone)
    assert run("report", faults(number) / "night", "--out", tmp_path) == 0
    its = summary(tmp_path)
    assert (its["start"], [reel["start_s"] for reel in its["footage"]]) == (start, starts_s)
    assert all(name in reel["path"] for name, reel in zip(names.split(), its["footage"], strict=True))
    assert (its["duration_s"], its["not_recorded_s"]) == (
        4 * len(starts_s),
        starts_s[-1] + 4 - 4 * len(starts_s),
    )
    assert any("do not all tell the time" in caution for caution in its["cautions"]) == (start is None)


def test_the_reported_damaged_video(faults, tmp_path, capsys):
    assert run("report", faults(18) / "half_zeroed.mp4", faults(18) / "walk6.mp4", "--out", tmp_path) == 1
    assert "half_zeroed.mp4" in capsys.readouterr().err
    assert summary(tmp_path)["duration_s"] == pytest.approx(
        6, abs=0.5
    )  # One decoding thread saves two frames.
