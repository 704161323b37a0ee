"""The `kennel` command, with the shipped model."""

import json
import shutil
import subprocess
import sys

import av
import cv2
import numpy as np
import pytest
from toy_pen import write_walk

from mmrgbtdog.cli.main import main
from mmrgbtdog.depth.best.estimator import BestEstimator
from mmrgbtdog.depth.night import analyse_night
from mmrgbtdog.depth.scene import detections
from mmrgbtdog.depth.scene.view import WorkingView
from mmrgbtdog.depth.ssvm.estimator import SsvmEstimator
from mmrgbtdog.evaluate.kennel.real_frames import read_real_shots
from mmrgbtdog.io.depth import open_recording
from mmrgbtdog.io.depth_folder import write_timestamps
from mmrgbtdog.io.segments import read_segments
from mmrgbtdog.metrics.pcp import part_hits, pcp
from mmrgbtdog.synth.kennel.recording import synth_kennel
from mmrgbtdog.welfare.track import read_track


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    return write_walk(tmp_path_factory.mktemp("pen") / "walk", 16)


def segments(path):
    return np.array([row.segments for row in read_segments(path)])


def video_times_s(path):
    with av.open(str(path)) as video:
        return [frame.time for frame in video.decode(video=0)]


def test_a_dog_unlike_any_in_training_is_read_without_torch(walk, tmp_path):
    script = "import sys; from mmrgbtdog.cli.main import main; sys.exit(main() or 'torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, "kennel", walk, "--out", tmp_path], check=True)
    assert pcp(part_hits(segments(tmp_path / "segments.csv"), segments(walk / "labels.csv"))) > 0.8
    assert video_times_s(tmp_path / "overlay.mp4") == pytest.approx(np.arange(16) / 10, abs=1e-3)
    written = {path.name for path in tmp_path.glob("[!.]*")}
    assert written == {
        "overlay.mp4",
        "segments.csv",
        "track.npz",
        "report.html",
        "summary.json",
        "settings.csv",
        "tables",
    }
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["duration_s"] == summary["visible_s"] == 1.6
    assert summary["postures_s"]["moving"] > 1


def test_a_simulated_recording(tmp_path):
    synth_kennel(tmp_path / "pen", seconds=1.5, seed=1)
    analyse_night([tmp_path / "pen"], tmp_path / "out", overlay=False)
    assert (
        pcp(part_hits(segments(tmp_path / "out/segments.csv"), segments(tmp_path / "pen/labels.csv"))) > 0.7
    )


def interrupt_the_third_chunk(monkeypatch, estimator):
    """Returns a list that grows with each chunk."""
    calls, observe = [], estimator.observe

    def fail_once(self, chunk):
        calls.append(1)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return observe(self, chunk)

    monkeypatch.setattr(estimator, "observe", fail_once)
    return calls


@pytest.mark.parametrize(("model", "estimator"), [("best", BestEstimator), ("ssvm", SsvmEstimator)])
def test_an_interrupted_run_resumes_to_the_same_result(walk, tmp_path, monkeypatch, capsys, model, estimator):
    monkeypatch.setattr(detections, "CHUNK_FRAMES", 5)
    analyse_night([walk], tmp_path / "whole", model)
    calls = interrupt_the_third_chunk(monkeypatch, estimator)
    command = ["kennel", str(walk), "--out", str(tmp_path / "cut"), "--model", model]
    assert main(command) == 130
    assert not (tmp_path / "cut/segments.csv").exists()
    assert main(command) == 0
    assert len(calls) == 3 + 2
    for name in "segments.csv", "overlay.mp4", "track.npz", "summary.json":
        assert (tmp_path / "cut" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()
    assert main(command) == 1
    assert "--overwrite" in capsys.readouterr().err


def test_a_night_is_not_resumed_with_another_scene_network(walk, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(detections, "CHUNK_FRAMES", 2)
    interrupt_the_third_chunk(monkeypatch, BestEstimator)
    command = ["kennel", str(walk), "--out", str(tmp_path), "--no-overlay"]
    assert main(command) == 130
    monkeypatch.setattr("mmrgbtdog.depth.night.scene_model_path", lambda: walk / "0.png")
    assert main(command) == 1
    assert "other scene network" in capsys.readouterr().err


@pytest.mark.parametrize(("starts_s", "second_s"), [((0, 0), 1.6), ((1.7e9 + 60, 1.7e9), 60)])
def test_several_recordings_make_one_night(walk, tmp_path, starts_s, second_s):
    folders = [shutil.copytree(walk, tmp_path / name) for name in "ab"]
    for folder, start_s in zip(folders, starts_s, strict=True):
        write_timestamps(
            folder / "timestamps.csv", (f"{i}.png" for i in range(16)), start_s + np.arange(16) / 10
        )
    assert analyse_night(folders, tmp_path / "out") == (32, 32, [], [], [tmp_path / "out"])
    rows = read_segments(tmp_path / "out/segments.csv")
    assert [row.frame for row in rows] == list(range(32))
    assert rows[16].time_s == pytest.approx(second_s)
    track = read_track(tmp_path / "out/track.npz")
    assert np.flatnonzero(np.concatenate(list(track.blocks()))["cut"]).tolist() == [16]
    assert track.clock_s == (starts_s[1] or None)
    assert ("do not all tell the time" in "".join(track.cautions)) == (track.clock_s is None)
    assert rows[16].tags == {
        "recording": str(folders[starts_s[0] == 0]),
        "recording_frame": "0",
        "status": "dog",
    }
    assert video_times_s(tmp_path / "out/overlay.mp4")[16] == pytest.approx(second_s)


def test_a_gap_of_days_is_a_short_pause_in_the_video(walk, tmp_path):
    folders = [shutil.copytree(walk, tmp_path / name) for name in "ab"]
    for folder, start_s in zip(folders, (1.7e9, 1.7e9 + 7 * 86400), strict=True):
        write_timestamps(
            folder / "timestamps.csv", (f"{i}.png" for i in range(16)), start_s + np.arange(16) / 10
        )
    analyse_night(folders, tmp_path / "out")
    assert read_segments(tmp_path / "out/segments.csv")[16].time_s == 7 * 86400
    assert video_times_s(tmp_path / "out/overlay.mp4")[15:18] == pytest.approx([1.5, 61.5, 61.6], abs=2e-3)


def test_no_floor_is_told_apart_from_no_dog(walk, tmp_path, capsys):
    blank = tmp_path / "blank.png"
    cv2.imwrite(str(blank), 0 * cv2.imread(str(walk / "0.png"), cv2.IMREAD_UNCHANGED))
    camera = ["--camera", str(walk / "camera.json")]
    assert main(["kennel", str(walk / "0.png"), str(blank), "--out", str(tmp_path / "out"), *camera]) == 0
    [warning] = capsys.readouterr().err.splitlines()
    assert "blank.png: no floor was found" in warning
    assert "the pen may be empty" in warning


def test_what_cannot_be_read_is_named_and_the_rest_is_kept(walk, tmp_path, capfd):
    folder = shutil.copytree(walk, tmp_path / "cut")
    (folder / "15.png").write_bytes((folder / "15.png").read_bytes()[:5000])
    assert main(["kennel", str(folder), str(tmp_path / "gone.bag"), "--out", str(tmp_path / "out")]) == 1
    gone, cut = capfd.readouterr().err.splitlines()
    assert "gone.bag: no such recording" in gone
    assert "frame 15 (1.50 s)" in cut
    assert len(read_segments(tmp_path / "out/segments.csv")) == 15


def test_point_cloud_is_in_the_floor_frame(walk, tmp_path):
    open3d = pytest.importorskip("open3d")
    result = analyse_night([walk / "3.png"], tmp_path, clouds=[0, 7])
    points_m = np.asarray(open3d.io.read_point_cloud(str(tmp_path / "frame_0.ply")).points)
    assert np.mean(abs(points_m[:, 2]) < 0.02) > 0.3
    assert points_m[:, 2].min() > -0.05
    assert result.skipped == ["the cloud of frame 7: there is no such frame, or it has no readings."]


@pytest.mark.parametrize(("model", "whole", "headed"), [("best", 14, 14), ("ssvm", 14, 13)])
def test_the_torso_lies_along_every_real_pig(shared_data, tmp_path, model, whole, headed):
    pigs = shared_data / "depth-pigs-in-pen"
    analyse_night([pigs / "sequence", *sorted(pigs.glob("single/*.png"))], tmp_path, model, overlay=False)
    torsos = segments(tmp_path / "segments.csv")[:, 0]
    truth = np.array([shot.torso_px for shot in read_real_shots(shared_data).pigs])
    axes, found = truth[:, 1] - truth[:, 0], torsos[:, 1] - torsos[:, 0]
    lengths = np.linalg.norm(axes, axis=1)
    along = np.abs(np.sum(axes * found, axis=1)) / lengths
    assert (along > np.cos(np.radians(25)) * np.linalg.norm(found, axis=1)).all()
    assert np.sum(along > 0.35 * lengths) >= whole
    assert np.sum(np.sum(axes * found, axis=1) > 0) >= headed  # the head is at the right end
    assert (np.linalg.norm((torsos - truth).mean(axis=1), axis=1) < 0.4 * lengths).all()


@pytest.mark.parametrize("name", ["recording-azure-kinect-mkv/*.mkv", "recording-realsense-bag/*.bag"])
@pytest.mark.parametrize("model", ["best", "ssvm"])
def test_real_recordings_of_offices_have_no_dog(shared_data, tmp_path, name, model):
    result = analyse_night(list(shared_data.glob(name)), tmp_path, model)
    assert (result.frames_with_dog, result.skipped) == (0, [])
    assert np.isnan(segments(tmp_path / "segments.csv")).all()


def test_a_distorted_lens_maps_there_and_back(shared_data):
    view = WorkingView(open_recording(shared_data / "recording-azure-kinect-mkv/recording.mkv"))
    pixels = np.array([[40.0, 100], [250, 230]])
    assert np.abs(view.to_recording(pixels) - 2 * pixels).max() > 10
    assert view.from_recording(view.to_recording(pixels)) == pytest.approx(pixels, abs=0.1)
