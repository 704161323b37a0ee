"""The command, with a known motion in place of the fit."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from damage import check_reader, damaged_arrays, damaged_bytes, damaged_json
from toy_walks import filmed, toy_walk

import mmrgbtdog
from mmrgbtdog.body.retarget import LEGS
from mmrgbtdog.cli.main import main
from mmrgbtdog.fit.clip.steps import VideoFitting
from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.predict.videos import VideoTracking
from mmrgbtdog.report.gait import make
from mmrgbtdog.schema import KEYPOINT_INDEX


@pytest.fixture
def fitted(tmp_path, monkeypatch):
    """The excerpts that were fitted. `empty.mp4` has no dog, and `=&lame.mp4` a short left front stance."""
    excerpts = []

    def fit(fitting, video, tracks, step):
        excerpts.append((video.path.name, video.start_s, video.end_s, video.slow_motion))
        motion = filmed(toy_walk(short_leg=0 if "lame" in video.path.name else None, seconds=4).performance)
        return [] if "empty" in video.path.name else [replace(motion, true_scale=bool(fitting.known))]

    monkeypatch.setattr(VideoTracking, "track", lambda _, video, step: step.finish())
    monkeypatch.setattr(VideoFitting, "fit", fit)
    monkeypatch.chdir(tmp_path)
    for name in ("sound", "=&lame", "empty"):
        write_video(tmp_path / f"{name}.mp4", ((i / 30, np.zeros((36, 64, 3), np.uint8)) for i in range(120)))
    return excerpts


def test_clips_side_by_side(fitted, tmp_path, capsys):
    (tmp_path / "broken.mp4").write_text("no video")
    status = main(
        [
            "gait",
            "=&lame.mp4",
            "broken.mp4",
            "sound.mp4",
            "empty.mp4",
            "--known-length",
            "57cm",
            "--out",
            "out",
        ]
    )
    said = capsys.readouterr()
    assert status == 1 and "broken.mp4" in said.err and "the left front paw is on the ground for" in said.out

    lame, sound, empty = mmrgbtdog.read_gait("out")["clips"]
    assert [clip["left_against_right"]["front"]["shorter_stance"] for clip in (lame, sound)] == [
        "front_left",
        None,
    ]
    for leg in sound["legs"].values():
        assert leg["stance_s"] + leg["swing_s"] == pytest.approx(leg["stride_s"], abs=1e-3)
    assert "No dog" in empty["reason"] and empty["legs"]["rear_left"]["swing_s"] is None

    with open("out/gait_tables/legs.csv") as file:
        rows = {(row["clip"], row["leg"], row["measure"]): row["mean"] for row in csv.DictReader(file)}
    assert float(rows["sound", "rear_left", "speed_m_s"]) == pytest.approx(sound["speed_m_s"], rel=0.05)
    assert not any(clip.startswith("=") for clip, _, _ in rows)
    page = (tmp_path / "out/gait.html").read_text("utf-8")
    assert "=&amp;lame" in page and "=&lame" not in page and page.count("<img") == 8
    motion = mmrgbtdog.read_motion("out/gait_clips/sound.dog1.motion.npz")
    assert mmrgbtdog.measure_gait(motion)["legs"] == sound["legs"]


def test_times_are_for_all_videos_or_for_each(fitted):
    line = "gait sound.mp4 empty.mp4 --start-s 0 --start-s 0:01 --end-s 3,9 --slow-motion 2 --out out"
    assert main(line.split()) == 0
    assert fitted == [("sound.mp4", 0, 3.9, 2), ("empty.mp4", 1, 3.9, 2)]


def test_it_resumes_and_keeps_earlier_results(fitted, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(make, "write_page", lambda *_: 1 / 0)
        mmrgbtdog.analyse_gait("sound.mp4", "out")
    assert mmrgbtdog.analyse_gait("sound.mp4", "out") == [] and len(fitted) == 1
    with pytest.raises(mmrgbtdog.InputError, match="overwrite"):
        mmrgbtdog.analyse_gait("empty.mp4", "out")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sound.mp4 --start-s 1 --start-s 2", "--start-s has 2 values for 1 video"),
        ("sound.mp4 --start-s 9", "no frame in the time range"),
        ("sound.mp4 --start-s 2 --end-s 1", "time range is empty"),
        ("sound.mp4 --slow-motion 0.25", "--slow-motion is 0.25"),
        ("sound.mp4 --known-length 57", "unit"),
        ("photo.jpg", "not a video"),
        ("missing.mp4", "no such"),
    ],
)
def test_mistakes_are_named(fitted, tmp_path, capsys, line, message):
    (tmp_path / "photo.jpg").touch()
    assert main(f"gait {line} --out out".split()) == 1
    assert message in capsys.readouterr().err and not fitted


def test_a_long_video_is_refused_before_any_work(fitted, monkeypatch):
    monkeypatch.setattr(make, "MAX_FRAMES", 100)
    with pytest.raises(mmrgbtdog.InputError, match="over 100 frames"):
        mmrgbtdog.analyse_gait("sound.mp4", "out")


@pytest.mark.parametrize("text", ["{", "[]", '{"clips": []}', '{"format_version": 2, "clips": []}'])
def test_another_file_is_not_read_as_a_gait(tmp_path, text):
    (tmp_path / "gait.json").write_text(text)
    with pytest.raises(mmrgbtdog.InputError, match=r"gait\.json"):
        mmrgbtdog.read_gait(tmp_path)


def test_the_known_length_is_the_walkers_though_another_dog_is_seen_more(fitted, monkeypatch):
    walk = toy_walk(seconds=4).performance
    standing, walking = filmed(walk[np.zeros(120, int)]), replace(filmed(walk), column=1)
    monkeypatch.setattr(VideoFitting, "fit", lambda *_: [replace(standing, true_scale=True), walking])
    mmrgbtdog.analyse_gait("sound.mp4", "out", known_length="30cm")
    (clip,) = mmrgbtdog.read_gait("out")["clips"]
    assert clip["dog"] == "dog2"
    assert clip["speed_m_s"] == pytest.approx(
        0.3 * mmrgbtdog.measure_gait(walking)["speed_withers_s"], rel=0.01
    )


def test_doubt_about_the_sides_is_told_though_no_pair_is_compared(fitted, monkeypatch, capsys):
    motion = replace(filmed(toy_walk(seconds=4).performance), sides_clear=False)
    motion.keypoint_scores[:, LEGS[3]] = 0.05
    monkeypatch.setattr(VideoFitting, "fit", lambda *_: [motion])
    assert main(["gait", "sound.mp4", "--out", "out"]) == 0
    assert "Left and right may be exchanged" in capsys.readouterr().out


@pytest.mark.parametrize("hidden_from", [0, 50])
def test_a_head_that_is_not_seen_gets_no_figure(fitted, monkeypatch, hidden_from):
    motion = filmed(toy_walk(seconds=4).performance)
    motion.keypoint_scores[hidden_from:, KEYPOINT_INDEX["nose"]] = 0.05
    monkeypatch.setattr(VideoFitting, "fit", lambda *_: [motion])
    mmrgbtdog.analyse_gait("sound.mp4", "out")
    (clip,) = mmrgbtdog.read_gait("out")["clips"]
    measured_s = [each["touchdown_s"] for each in clip["strides"] if "head_dip_withers" in each]
    assert bool(measured_s) == bool(hidden_from) and all(30 * each < hidden_from for each in measured_s)
    front = clip["left_against_right"]["front"]
    assert front["dip_percent"] is None and front["stance_percent"] is not None
    assert clip["legs"]["rear_left"]["pelvis_range_withers"] is not None


def test_damaged_results_are_read_soundly_or_refused(fitted, tmp_path):
    def gait(path):
        assert all(len(clip["legs"]) == 4 for clip in mmrgbtdog.read_gait(path)["clips"])

    def motion(path):
        read = mmrgbtdog.read_motion(path)
        assert read.projected_joints.shape == (len(read.time_s), 43, 2)

    mmrgbtdog.analyse_gait("sound.mp4", "out")
    check_reader(tmp_path / "out/gait.json", gait, damaged_json)
    for damage in (damaged_arrays, damaged_bytes):
        check_reader(tmp_path / "out/gait_clips/sound.dog1.motion.npz", motion, damage)
