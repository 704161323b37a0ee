import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from bvh_samples import standing_bvh

from mmrgbtdog.body.motion.mocap_split import SPLITS, find_clips
from mmrgbtdog.body.motion.performance import FPS
from mmrgbtdog.body.retarget import LEGS
from mmrgbtdog.cli.main import main
from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.kennel import sensor_statistics
from mmrgbtdog.io.depth_folder import PngRecording
from mmrgbtdog.io.segments import read_segments
from mmrgbtdog.synth.kennel import trials
from mmrgbtdog.synth.kennel.gait import scripted_performance
from mmrgbtdog.synth.kennel.recording import synth_kennel
from mmrgbtdog.synth.kennel.scene import KennelScene, sample_scene
from mmrgbtdog.synth.kennel.sensor import Sensor
from mmrgbtdog.synth.kennel.sequence import MotionSequence
from mmrgbtdog.synth.kennel.splicing import splice
from mmrgbtdog.synth.kennel.truth import view_name


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kennel")
    assert main(["synth", "kennel", "--seconds", "0.5", "--seed", "3", "--out", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module")
def scene():
    choices = {"breed": "labrador", "coat": "yellow", "ambient": 1, "front": "open", "camera_height_m": 0.7}
    return sample_scene(np.random.default_rng(0), **choices)


def standing(scene, heading, y_m=1.3):
    return scene.model.pose(scene.rest_vertices, np.zeros((43, 3)), (0, 0, heading), (0, y_m, 0))


def test_the_command_writes_a_recording_that_opens_and_whose_floor_is_where_it_says(recording):
    opened, labels = PngRecording(recording), read_segments(recording / "labels.csv")
    frames = list(opened.frames())
    assert [frame.time_s for frame in frames] == [row.time_s for row in labels] == [0, 0.1, 0.2, 0.3, 0.4]
    assert set(labels[0].tags) == {"view", "posture", "clip"} and np.isfinite(labels[0].segments[0]).all()
    pose = json.loads((recording / "scene.json").read_text())["world_to_camera"]
    camera = replace(opened.camera, **{name: np.array(value) for name, value in pose.items()})
    depth_m = cv2.imread(str(recording / "000000.png"), -1) * opened.metres_per_unit
    heights_m = camera.unproject(camera.pixel_grid(), depth_m)[depth_m > 0, 2]
    assert depth_m.shape == (480, 640) and abs(np.median(heights_m[heights_m < 0.03])) < 0.003


def test_an_interrupted_run_resumes_to_the_same_files(recording, tmp_path, monkeypatch):
    render, rendered = KennelScene.render, []

    def failing_once(scene, dog, frame):
        rendered.append(frame)
        if len(rendered) == 3:
            raise KeyboardInterrupt
        return render(scene, dog, frame)

    monkeypatch.setattr(KennelScene, "render", failing_once)
    command = ["synth", "kennel", "--seconds", "0.5", "--seed", "3", "--out", str(tmp_path)]
    assert (main(command), main(command)) == (130, 0)
    assert rendered == [0, 1, 2, 2, 3, 4] and contents(tmp_path) == contents(recording)


def test_earlier_results_stay_unless_overwritten_and_then_none_is_left(tmp_path):
    synth_kennel(tmp_path, 0.3)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="overwrite=True"):
        synth_kennel(tmp_path, 0.1, empty=True)
    assert contents(tmp_path) == before
    synth_kennel(tmp_path, 0.1, empty=True, overwrite=True)
    assert [path.name for path in tmp_path.glob("*.png")] == ["000000.png"]
    assert np.isnan(read_segments(tmp_path / "labels.csv")[0].segments).all()


def test_a_real_recording_is_never_replaced_and_no_other_picture_joins_the_frames(tmp_path):
    synth_kennel(tmp_path / "simulated", 0.1)
    (tmp_path / "real").mkdir()
    for picture in (tmp_path / "real" / "000000.png", tmp_path / "simulated" / "Screenshot.PNG"):
        picture.write_text("the user's")
        before = contents(picture.parent)
        with pytest.raises(InputError, match=f"{picture.name} is not a simulated frame"):
            synth_kennel(picture.parent, 0.1, overwrite=True)
        assert contents(picture.parent) == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--seconds 0", "--seconds is 0"),
        ("--seconds nan", "--seconds is nan"),
        ("--seconds 1e9", "to 3600"),
        ("--seconds 1 --seed -1", "--seed is -1"),
        ("--seconds 1 --breed cat", "Unknown breed"),
        ("--seconds 1 --motion absent.bvh", "absent.bvh: no such file"),
        ("--seconds 1 --empty --motion absent.bvh", "not both"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(tmp_path, capsys, words, cause):
    assert main(["synth", "kennel", "--out", str(tmp_path / "out"), *words.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and not (tmp_path / "out").exists()


def test_a_motion_file_drives_the_dog(tmp_path):
    (tmp_path / "sway.bvh").write_text(standing_bvh())
    synth_kennel(tmp_path / "out", 0.2, motion=[tmp_path])
    tags = read_segments(tmp_path / "out" / "labels.csv")[0].tags
    assert (tags["clip"], tags["posture"]) == ("sway.bvh", "stand")


def test_a_broken_clip_in_a_folder_is_named_and_the_others_are_used(tmp_path, capsys):
    for name in ("broken.bvh", "._sway.bvh"):
        (tmp_path / name).write_text("no capture")
    command = ["synth", "kennel", "--seconds", "0.1", "--out", str(tmp_path / "out"), "--motion"]
    assert main([*command, str(tmp_path)]) == 1
    assert "No clip can be used" in capsys.readouterr().err and not (tmp_path / "out").exists()
    (tmp_path / "sway.bvh").write_text(standing_bvh())
    assert main([*command, str(tmp_path)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "skipped" in line and "broken.bvh" in line
    assert read_segments(tmp_path / "out" / "labels.csv")[0].tags["clip"] == "sway.bvh"


def test_truth_lies_on_the_dog_and_leaves_out_what_is_hidden(scene):
    dog, camera = standing(scene, 0), scene.pen.camera
    depth, segments = scene.render(dog, 0)
    # Heading along +X, the dog shows its right side, with its head to the picture's right.
    assert segments[0, 0, 0] < segments[0, 1, 0] < segments[1, 1, 0] and segments[2, 1, 0] < segments[0, 0, 0]
    np.testing.assert_allclose(segments[6], camera.project(dog.keypoints[[31, 34]]))
    x, y = segments[0].mean(axis=0).round().astype(int)
    assert 0 < camera.to_camera(dog.keypoints[1])[2] - depth[y, x] / 1000 < 0.2
    assert np.isnan(scene.render(standing(scene, -np.pi / 2), 0)[1][2]).all()  # the tail, from in front
    assert np.isnan(scene.render(standing(scene, 0, y_m=5), 0)[1]).all()  # behind the wall
    views = [view_name(np.array([0, 1.3]), heading, camera) for heading in (0, np.pi / 2, -np.pi / 2)]
    assert views == ["side", "rear", "front"]


def test_a_black_coat_leaves_holes_where_a_pale_one_does_not(scene):
    dog = standing(scene, 0, y_m=1.7)
    black = sample_scene(np.random.default_rng(0), coat="black").coat_reflectance
    pale, dark = (
        replace(scene, coat_reflectance=coat).render(dog, 0)[0] for coat in (scene.coat_reflectance, black)
    )
    on_dog = (pale > 0) & (pale < scene.render(None, 0)[0] - 200.0)
    assert 0.1 < np.mean(dark[on_dog] == 0) < 0.8


@pytest.mark.parametrize(("seed", "breed"), [(0, "mastiff"), (1, "dachshund"), (2, "greyhound")])
def test_the_dog_takes_every_heading_inside_the_pen_and_the_picture(seed, breed):
    rng = np.random.default_rng(seed)
    scene = sample_scene(rng, breed=breed)
    sequence, pen = MotionSequence(scene, 1200, {}, rng), scene.pen
    assert max(pen.width_m, pen.depth_m) <= 3 and pen.camera.position_m[1] < 0
    assert np.histogram(sequence.headings, 8, (-np.pi, np.pi))[0].all()
    joints = np.array([sequence.dog(frame).keypoints[:35] for frame in range(0, 600, 3)])
    planes = np.array(list(pen.planes.values()))
    assert (joints @ planes[:, :3].T + planes[:, 3]).min() > -0.05
    assert pen.camera.contains(pen.camera.project(joints[:, :3])).mean() > 0.98
    paws = joints[:, LEGS[:, 3]]
    assert (paws[..., 2] > pen.floor_height_m(paws[..., :2])).all()


def test_spliced_clips_join_without_a_jump():
    rng = np.random.default_rng(0)
    clips = {name: scripted_performance(20 * FPS, rng) for name in "ab"}
    performance, names = splice(clips, 100 * FPS, rng)
    assert len(performance) == len(names) == 100 * FPS and set(names) == {"a", "b"}
    assert np.abs(np.diff(performance.heights, axis=0)).max() < 0.1 and performance.speed.max() < 2
    with pytest.raises(InputError, match="calmer"):
        splice({"dash": clips["a"][:FPS]}, FPS, rng)


def test_the_sensor_is_unbiased_and_shadows_the_left_of_near_things():
    depth_m = np.full((120, 200), 2.5, np.float32)
    depth_m[:, 80:120] = 1.0
    sensor = Sensor(depth_m.shape, 525, seed=0)
    frames = np.stack([sensor.read(depth_m, np.full_like(depth_m, 0.6), frame) for frame in range(8)])
    assert abs(frames[..., 90:110].mean() - 1000) < 3
    left, right = sensor_statistics.shadows(frames)
    assert left > 2 * right


def test_the_sensor_is_as_noisy_as_the_real_one(shared_data, scene):
    paths = sorted((shared_data / "depth-pigs-in-pen" / "sequence").glob("*.png"))
    real = np.stack([cv2.imread(str(path), -1) for path in paths])
    ours = np.stack([scene.render(None, frame)[0] for frame in range(len(real))])
    for measure in (sensor_statistics.step_per_m, sensor_statistics.flicker):
        np.testing.assert_allclose(measure(ours), measure(real), rtol=0.15)
    roughness = [sensor_statistics.roughness_steps(frames[:2]) for frames in (ours, real)]
    assert roughness[0] == pytest.approx(roughness[1], rel=0.15)


def test_trials_have_the_papers_lengths_and_keep_their_splits_apart(tmp_path, monkeypatch):
    assert [sum(lengths) for lengths in trials.TRIAL_FRAMES.values()] == [8340, 8110, 6000]
    for clip in ("mine", "D1_049_KAN01_001", "D1_004_KAN01_001"):
        (tmp_path / f"{clip}.bvh").write_text(standing_bvh())
    monkeypatch.setattr(trials, "TRIAL_FRAMES", {"trial1": (20, 10, 10)})
    folder = tmp_path / "out" / "trial1"
    trials.make_trials(folder.parent, tmp_path, annotated_only=True)
    rows, times_s = read_segments(folder / "labels.csv"), [f.time_s for f in PngRecording(folder).frames()]
    assert [row.tags["split"] for row in rows] == ["train", *SPLITS]
    for row in rows:
        assert row.tags["clip"] == find_clips(tmp_path, row.tags["split"])[0].name
        assert times_s[row.frame - 1 : row.frame + 1] == pytest.approx([row.time_s - 0.1, row.time_s])
    written_ns = (folder / "labels.csv").stat().st_mtime_ns
    trials.make_trials(folder.parent, tmp_path, annotated_only=True)
    assert (folder / "labels.csv").stat().st_mtime_ns == written_ns
    with pytest.raises(InputError, match="overwrite=True"):
        trials.make_trials(folder.parent, tmp_path, seed=1, annotated_only=True)
