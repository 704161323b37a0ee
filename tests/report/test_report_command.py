"""`mmrgbtdog report`, and the report's options of `kennel`."""

import json
import ntpath
import shutil
from datetime import datetime

import pytest
from toy_pen import write_walk
from toy_tracks import pacing, still, toy_frames, toy_track
from toy_videos import RED, ToyPredictor, encode, scene

from mmrgbtdog.cli.main import main
from mmrgbtdog.predict import predictor
from mmrgbtdog.report.footage import Reel
from mmrgbtdog.report.request import ReportRequest, read_start
from mmrgbtdog.report.writer import write_report
from mmrgbtdog.welfare.analysis import measure
from mmrgbtdog.welfare.track import write_track
from mmrgbtdog.welfare.tracking import passes

FLOOR = ["--floor", 0, 120, 240, 120, 200, 20, 40, 20, "--floor-size", 3, 2]


def run(*words):
    return main([str(word) for word in words])


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


@pytest.fixture
def results(tmp_path, filmed_night):
    """As `kennel` leaves them: the dog paces four times there and back."""
    folder, track = tmp_path / "results", toy_track(toy_frames([still("lying", 3), pacing(4)]))
    write_track(folder / "track.npz", track)
    footage = [Reel(shutil.copy(filmed_night[1][0].path, folder / "overlay.mp4"), 0, 27)]
    write_report(folder, measure(track), ReportRequest("Rex", read_start("23:00")), footage)
    return folder


@pytest.fixture
def videos(tmp_path, monkeypatch):
    monkeypatch.setattr(predictor, "Predictor", lambda *_: ToyPredictor())
    for name in "pen_20260314_235950.mp4", "pen_20260315_000050.mp4":
        encode(tmp_path / "videos" / name, [scene((60 + 4 * i, 60, RED)) for i in range(15)])
    return tmp_path / "videos"


def test_kennel_goes_from_recording_to_report(tmp_path, capsys):
    pen, scoring = write_walk(tmp_path / "pen", 8), tmp_path / "s.csv"
    scoring.write_text("start,stop,behaviour\n22:00:00,22:00:01,walk\n")
    options = ["--name", "Rex", "--start", "10pm", "--scoring", scoring]
    assert run("kennel", pen, "--out", tmp_path / "out", *options) == 0
    assert summary(tmp_path / "out")["duration_s"] == pytest.approx(0.8, abs=0.1)
    assert summary(tmp_path / "out")["agreement"][0]["compared_s"] > 0
    assert "report.html in a browser" in capsys.readouterr().out
    assert run("report", pen, "--out", tmp_path / "other") == 1
    assert "Give it to `mmrgbtdog kennel`" in capsys.readouterr().err


def test_moved_results_are_reported_again_with_their_name_start_and_clips(results, tmp_path):
    moved = results.rename(tmp_path / "moved")
    assert run("report", moved, "--out", tmp_path / "again") == 0
    assert "<video" in (moved / "report.html").read_text("utf-8")
    assert (tmp_path / "again/report.html").read_bytes() == (moved / "report.html").read_bytes()


def test_edited_settings_apply_and_nothing_is_replaced_unasked(results, capsys):
    settings = results / "settings.csv"
    settings.write_text(settings.read_text().replace("pacing_repeats,3", "pacing_repeats,6"))
    assert run("report", results, "--out", results) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert len(summary(results)["bouts"]) == 1
    assert run("report", results, "--out", results, "--overwrite") == 0
    assert (summary(results)["bouts"], summary(results)["settings"]["pacing_repeats"]) == ([], 6)
    assert summary(results)["footage"][0]["path"] == "overlay.mp4"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--start", "late"], "not a time of day"),
        (["--scoring-shift", 3], "Add --scoring."),
        (["--scoring", "gone.csv"], "no such file"),
        (["--floor-size", 2, 3], "go together"),
        (FLOOR, "Leave out --floor"),
    ],
)
def test_a_mistake_writes_nothing(results, tmp_path, capsys, options, message):
    assert run("report", results, "--out", tmp_path / "out", *options) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_videos_make_one_night_and_corners_come_later(videos, tmp_path, capsys):
    (videos / "broken.mp4").write_bytes(b"no video")
    assert run("report", videos, "--out", videos / "out", "--name", "Rex") == 1
    assert "skipped" in capsys.readouterr().err
    night = summary(videos / "out")
    assert night["start"] == datetime(2026, 3, 14, 23, 59, 50).astimezone().isoformat()
    assert (night["duration_s"], night["not_recorded_s"]) == pytest.approx((1, 59.5), abs=0.21)
    assert (night["distance_m"], night["visible_s"] > 0) == (None, True)
    assert (videos / "out/frame.png").exists()
    assert 'href="draw-pens.html"' in (videos / "out/report.html").read_text("utf-8")
    assert run("report", videos / "out", "--out", tmp_path / "metres", *FLOOR) == 0
    assert summary(tmp_path / "metres")["distance_m"] is not None
    assert summary(tmp_path / "metres")["name"] == "Rex"
    assert any("could not be read" in caution for caution in summary(tmp_path / "metres")["cautions"])
    # Tracks that an earlier report left behind are not part of a later night.
    assert run("report", max(videos.glob("*.mp4")), "--out", videos / "out", "--overwrite") == 0
    assert run("report", videos / "out", "--out", videos / "out", "--overwrite", *FLOOR) == 0
    assert [reel["tracks"] for reel in summary(videos / "out")["footage"]] == [
        "tracks/pen_20260315_000050.npz"
    ]


def test_videos_with_no_times_follow_each_other_and_an_interruption_resumes(videos, tmp_path, monkeypatch):
    for video, name in zip(sorted(videos.iterdir()), ["10.mp4", "9.mp4"], strict=True):
        video.rename(videos / name)
    tracked, track = [], passes.track_pens

    def stop_once(video, *others):
        tracked.append(video.path.name)
        if len(tracked) == 2:
            raise KeyboardInterrupt
        return track(video, *others)

    monkeypatch.setattr(passes, "track_pens", stop_once)
    assert [run("report", videos, "--out", tmp_path / "out") for _ in range(3)] == [130, 0, 1]
    assert tracked == ["9.mp4", "10.mp4", "10.mp4"]
    night = summary(tmp_path / "out")
    assert [(reel["path"], reel["start_s"]) for reel in night["footage"]] == [
        (str(videos / "9.mp4"), 0),
        (str(videos / "10.mp4"), 0.5),
    ]
    assert night["start"] is None
    assert any("do not all tell the time" in caution for caution in night["cautions"])


@pytest.mark.parametrize("among_them", [True, False])
def test_adding_a_night_does_only_the_new_work(videos, tmp_path, monkeypatch, among_them):
    out, tracked, track = videos if among_them else tmp_path / "out", [], passes.track_pens
    monkeypatch.setattr(
        passes, "track_pens", lambda *given: (tracked.append(given[0].path.name), track(*given))
    )
    assert run("report", videos, "--out", out, *FLOOR) == 0
    if among_them:  # With the same videos, it is a folder of earlier results.
        assert run("report", videos, "--out", out, "--overwrite") == 0
        assert summary(out)["distance_m"] is not None
    encode(videos / "15/pen_20260315_220000.mp4", [scene((60, 60, RED))] * 15)
    assert run("report", videos, "--out", out, "--overwrite") == 0
    assert len(summary(out)["footage"]) == len(tracked) == 3
    monkeypatch.setattr("toy_videos.ToyNetwork.fingerprint", "another")
    assert run("report", videos, "--out", out, "--overwrite", "--model", "another") == 0
    assert len(tracked) == 6


def test_another_night_keeps_edited_settings_and_none_of_the_earlier_tracks(videos, tmp_path, capsys):
    (first, second), out = sorted(videos.iterdir()), tmp_path / "out"
    assert run("report", first, "--out", out) == 0
    defaults = shutil.copy(out / "settings.csv", tmp_path)
    edited = (out / "settings.csv").read_text().replace("pacing_repeats,3", "Pacing_repeats,6")
    (out / "settings.csv").write_text(edited)
    assert run("report", second, "--out", out, "--overwrite") == 0
    assert summary(out)["settings"]["pacing_repeats"] == 6
    assert {path.name.partition(".")[0] for path in (out / "tracks").iterdir()} == {second.stem}
    assert run("report", second, "--out", out, "--overwrite", "--settings", defaults) == 1
    assert "thresholds of your own, which --settings would replace" in capsys.readouterr().err
    assert (out / "settings.csv").read_text() == edited


def test_videos_on_two_drives_are_refused_in_one_line(videos, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("os.path.commonpath", lambda _: ntpath.commonpath(["C:/a", "D:/b"]))
    assert run("report", videos, "--out", tmp_path / "out") == 1
    assert "several drives" in capsys.readouterr().err


def test_patterns_that_also_name_our_own_files_count_the_night_once(videos, tmp_path, capsys):
    assert run("report", videos, "--out", tmp_path / "plain") == 0
    for file in (tmp_path / "plain/tracks").iterdir():
        shutil.copy(file, videos)
    overlays = [shutil.copy(video, video.with_suffix(".overlay.mp4")) for video in list(videos.glob("*.mp4"))]
    for suffix in "mp4", "npz":
        assert run("report", *videos.glob(f"*.{suffix}"), "--out", tmp_path / suffix) == 0
        assert summary(tmp_path / suffix)["duration_s"] == summary(tmp_path / "plain")["duration_s"]
    for mistake, cause in (overlays[0], "An overlay"), (tmp_path / "plain/frame.png", "is a photo"):
        assert run("report", mistake, "--out", tmp_path / "none") == 1
        assert cause in capsys.readouterr().err


def test_a_file_that_is_no_video_does_not_block_the_corrected_command(videos, tmp_path):
    (tmp_path / "broken.mp4").write_bytes(b"no video")
    assert run("report", tmp_path / "broken.mp4", "--out", tmp_path / "out") == 1
    assert run("report", videos, "--out", tmp_path / "out") == 0
