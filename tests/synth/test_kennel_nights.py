import csv
from datetime import datetime, timezone

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import find_peaks

from mmrgbtdog.body.motion.mocap_split import SPLITS
from mmrgbtdog.body.retarget import LEGS
from mmrgbtdog.cli.main import main
from mmrgbtdog.io.depth_folder import PngRecording
from mmrgbtdog.io.segments import read_segments
from mmrgbtdog.schema import KEYPOINT_INDEX
from mmrgbtdog.synth.kennel.gait import scripted_performance
from mmrgbtdog.synth.kennel.nights import standard
from mmrgbtdog.synth.kennel.nights.mounts import MOUNTS
from mmrgbtdog.synth.kennel.nights.night import sample_night, split_breeds
from mmrgbtdog.synth.kennel.nights.script import ACTS, BOUT_KINDS
from mmrgbtdog.synth.kennel.nights.stage import OWNERS
from mmrgbtdog.synth.kennel.nights.stances import POSE_POSTURES
from mmrgbtdog.synth.kennel.nights.training_frames import training_frames
from mmrgbtdog.synth.kennel.nights.writer import synth_night
from mmrgbtdog.welfare import measures

NOSE, TAIL_BASE = KEYPOINT_INDEX["nose"], KEYPOINT_INDEX["tail_base"]
SHORT_NIGHT = "synth kennel --night --seconds 16 --fps 1 --acts spinning --seed 1"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def middle(mask):
    frames = np.flatnonzero(mask)
    return int(frames[len(frames) // 2])


def pixels(frame, owner):
    return np.count_nonzero(frame.view.owners == OWNERS.index(owner))


@pytest.fixture(scope="module")
def night():
    clips = {"scripted": scripted_performance(900, np.random.default_rng(0))}
    return sample_night(1, clips=clips, breed="labrador", coat="yellow", mount="corner", sleep_s=10)


@pytest.fixture(scope="module")
def joints(night):
    return night.joints_m(np.arange(len(night)))


def counted_repeats(kind, joints):
    """From the joints alone, in a way that has nothing to do with how the script was written."""
    shoulders, hips = joints[:, LEGS[:2, 0]].mean(axis=1), joints[:, LEGS[2:, 0]].mean(axis=1)
    places, trunks = (shoulders + hips)[:, :2] @ (0.5, 0.5j), (shoulders - hips)[:, :2] @ (1, 1j)
    if kind == "wall_bouncing":
        return len(find_peaks(shoulders[:, 2], prominence=0.35 * shoulders[:, 2].min())[0])
    if kind == "pacing":
        outwards = np.abs(places - places[0])
        return len(find_peaks(outwards, prominence=outwards.max() / 3)[0])
    turning = trunks if kind == "spinning" else places - places.mean()
    return round(np.ptp(np.unwrap(np.angle(turning))) / (2 * np.pi))


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.sampled_from(MOUNTS))
def test_bouts_and_near_misses_repeat_as_often_as_the_truth_says(seed, mount):
    acts = [*BOUT_KINDS, *(f"{kind}_near_miss" for kind in BOUT_KINDS)]
    night = sample_night(seed, acts=acts, mount=mount)
    assert sorted(event.kind for event in night.script.events) == sorted(acts)
    for event in night.script.events:
        joints = night.joints_m(np.flatnonzero(night.truth["activity"] == event.kind))
        assert counted_repeats(event.kind.removesuffix("_near_miss"), joints) == event.repeats, event
        assert (event.repeats >= 3) == (event in night.script.bouts)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.sampled_from([0.1, 2, 45, 400]), st.sampled_from([1, 7.5, 30]))
def test_a_night_has_its_length_and_the_dog_neither_jumps_nor_walks_through_side_walls(seed, seconds, fps):
    night = sample_night(seed, seconds, fps=fps)
    truth = night.truth
    assert night.duration_s == pytest.approx(seconds) and abs(len(night) - seconds * fps) <= 1
    assert all(0 <= event.start_s < event.stop_s <= seconds for event in night.script.events)
    assert (np.abs(truth["x_m"]) < night.pen.width_m / 2).all() and (truth["y_m"] > 0).all()
    assert (np.abs(np.diff(truth["x_m"] + 1j * truth["y_m"])) < 3 * np.diff(night.times_s)).all()
    assert set(truth["activity"][truth["away"]]) <= {"outing"}


def test_the_truth_names_what_the_measures_name():
    assert set(POSE_POSTURES.values()) == set(measures.ACTIVITIES) and BOUT_KINDS == measures.BOUT_KINDS


def test_the_body_is_where_and_how_the_truth_says(night, joints):
    truth, girdles = night.truth, joints[:, LEGS[:, 0]]
    assert np.allclose(girdles.mean(axis=1)[:, :2], np.c_[truth["x_m"], truth["y_m"]])
    steps_m = np.linalg.norm(np.diff(girdles.mean(axis=1)[:, :2], axis=0), axis=1)
    assert truth["distance_m"][-1] == pytest.approx(steps_m[~truth["away"][1:]].sum(), rel=0.02)
    above_m = girdles[..., 2] - night.pen.floor_height_m(girdles[..., :2])
    shoulders, hips = above_m.reshape(-1, 2, 2).mean(axis=2).T / night.figure.leg_m
    looks = {
        "standing": hips > 0.7,
        "moving": hips > 0.7,
        "sitting": (hips < 0.5) & (shoulders > 0.7),
        "lying": (hips < 0.5) & (shoulders < 0.6),
        "rearing": shoulders > hips + 0.35,
    }
    for posture, right in looks.items():
        assert right[truth["posture"] == posture].mean() > 0.9, posture


def test_a_curled_dog_lies_on_its_bed_nose_to_tail_and_breathes_without_travelling(night):
    asleep = (night.truth["pose"] == "curl") & ~night.truth["covered"]
    spell = next(e for e in night.script.events if e.kind == "sleep" and asleep[round(10 * e.start_s) + 30])
    frames = round(10 * spell.start_s) + np.arange(20, 50)
    dogs = night.dogs(frames)
    keypoints, torso = dogs[0].keypoints, dogs[0].vertices[night.figure.torso_vertices]
    assert np.linalg.norm(keypoints[NOSE] - keypoints[TAIL_BASE]) < 0.7 * night.figure.length_m
    assert abs((torso[:, 2] - night.pen.floor_height_m(torso[:, :2])).min()) < 0.06
    assert 0.002 < np.ptp([dog.vertices for dog in dogs], axis=0).max() < 0.015
    assert np.ptp(night.truth["distance_m"][frames]) < 1e-6


def test_pictures_show_visitors_blankets_and_absence_when_the_truth_does(night):
    truth = night.truth
    outside = (truth["y_m"] > night.pen.depth_m + 1) & (truth["visitor"] == "")
    masks = (truth["activity"] == "sit", truth["covered"], outside, truth["visitor"] == "second_dog")
    alone, covered, away, two = night.frames(map(middle, masks))
    (visited,) = night.frames([middle((truth["visitor"] == "person") & ~truth["away"])])
    assert alone.view.visible_share > 0.8 > covered.view.visible_share and away.view.visible_share == 0
    assert np.isfinite(alone.segments[0]).all() and np.isnan(away.segments).all()
    assert min(pixels(visited, "person"), pixels(two, "second_dog"), pixels(covered, "blanket")) > 500
    assert pixels(alone, "person") == pixels(alone, "second_dog") == 0
    read = (alone.view.parts > 0) & (alone.depth > 0)
    assert np.median(np.abs(alone.depth[read] / 1000 - alone.view.depth_m[read])) < 0.03


def test_a_frame_is_a_whole_reading_in_its_windows_and_a_noisy_pen_elsewhere(night):
    number = middle(night.truth["activity"] == "sit")
    frames = list(night.frames(range(number, number + 3)))
    view, sensor = frames[0].view, night.stage.sensor
    whole, window = (sensor.read(view.depth_m, view.reflectance, 7, *where) for where in ((), (view.window,)))
    on_dog = view.parts[view.window] > 0
    assert np.array_equal(whole[view.window][on_dog], window[on_dog])
    elsewhere = np.ones(whole.shape, bool)
    elsewhere[view.window] = False
    assert np.median(np.abs(frames[0].depth.astype(int) - whole)[elsewhere]) < 30
    assert max((frames[0].depth != frame.depth)[elsewhere].mean() for frame in frames) > 0.2


def test_an_overhead_camera_gives_overhead_views():
    night = sample_night(acts=["wander"], mount="overhead")
    assert np.mean([night.tags(frame)["view"] == "overhead" for frame in range(len(night))]) > 0.8


def test_splits_share_no_breed_and_no_pen():
    breeds = [breed for split in SPLITS for breed in split_breeds(split)]
    nights = [sample_night(0, 1, split) for split in SPLITS]
    assert len(set(breeds)) == len(breeds) and len({night.pen.width_m for night in nights}) == 3
    assert all(night.figure.name in split_breeds(split) for night, split in zip(nights, SPLITS, strict=True))


def test_training_frames_cover_every_posture_and_people():
    night, frames = training_frames(0, count=60)
    seen = {
        night.tags(number)["visitor"]
        or (night.tags(number)["posture"] if frame.view.visible_share else "none")
        for number, frame in frames
    }
    assert seen == {*measures.ACTIVITIES, "person", "none"}


def test_a_written_night_has_a_clock_and_tables_that_agree(tmp_path):
    assert main([*SHORT_NIGHT.split(), "--start", "2026-03-01T22:00+00:00", "--out", str(tmp_path)]) == 0
    recording, labels = PngRecording(tmp_path), read_segments(tmp_path / "labels.csv")
    assert recording.clock_s == datetime(2026, 3, 1, 22, tzinfo=timezone.utc).timestamp()
    assert [frame.time_s for frame in recording.frames()] == [row.time_s for row in labels] == list(range(16))
    truth, behaviours = rows(tmp_path / "truth.csv"), rows(tmp_path / "behaviours.csv")
    assert rows(tmp_path / "events.csv")[0]["kind"] == "spinning"
    for line, label in zip(truth, labels, strict=True):
        now = {
            row["behaviour"] for row in behaviours if float(row["start"]) <= label.time_s < float(row["stop"])
        }
        assert now == {line["posture"], line["activity"]} - {""} and label.tags["posture"] == line["posture"]


@pytest.mark.parametrize("command", [SHORT_NIGHT, "synth kennel --seconds 0.5"])
def test_merged_shards_equal_the_unsplit_run(command, tmp_path, capsys):
    whole, split = ([*command.split(), "--out", str(tmp_path / name)] for name in ("whole", "split"))
    assert main(whole) == main([*split, "--shard", "3/3"]) == main([*split, "--shard", "1/3"]) == 0
    assert main(split) != 0 and "2 of 3" in capsys.readouterr().err
    assert main([*split, "--shard", "2/3"]) == main(split) == 0
    assert contents(tmp_path / "split") == contents(tmp_path / "whole")


def test_overwriting_a_night_leaves_none_of_its_tables(tmp_path):
    synth_night(tmp_path, 2, fps=1)
    assert main(["synth", "kennel", "--seconds", "0.1", "--overwrite", "--out", str(tmp_path)]) == 0
    assert not {"events.csv", "behaviours.csv", "000001.png"} & set(contents(tmp_path))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--fps 5", "Add --night"),
        ("--night --empty", "not both"),
        ("--night --fps 0", "--fps is 0"),
        ("--night --fps nan", "--fps is nan"),
        ("--night --seconds 1e9", "to 43200"),
        ("--night --seconds 43200 --fps 30", "over 1,000,000"),
        ("--night --sleep-s 0", "--sleep-s is 0"),
        ("--night --acts barking", "Unknown act 'barking'"),
        ("--night --start 1970-01-01", "year 1970"),
        ("--night --mesh absent.gltf --breed pug", "no breed"),
        ("--night --mesh absent.gltf", "absent.gltf"),
    ],
)
def test_bad_options_are_named_and_write_nothing(words, cause, tmp_path, capsys):
    assert main(["synth", "kennel", "--seconds", "1", "--out", str(tmp_path), *words.split()]) != 0
    assert cause in capsys.readouterr().err and not contents(tmp_path)


def test_the_standard_test_nights_hold_every_act_and_mount_and_forty_bouts():
    tests = [night for night in standard.NIGHTS.values() if night["split"] == "test"]
    acts = [act for night in tests for act in night["acts"]]
    assert set(acts) == set(ACTS) and {night["mount"] for night in tests} == set(MOUNTS)
    assert min(map(acts.count, BOUT_KINDS)) >= 10


def test_finished_standard_nights_are_passed_over(tmp_path, monkeypatch):
    monkeypatch.setattr(standard, "NIGHTS", {"one": {"split": "test", "seconds": 0.2}})
    monkeypatch.setattr(standard, "_clips", lambda *_: {})
    standard.make_nights(tmp_path, names=["one"])
    written = (tmp_path / "one" / "000001.png").stat().st_mtime_ns
    standard.make_nights(tmp_path, names=["one"])
    assert (tmp_path / "one" / "000001.png").stat().st_mtime_ns == written


def test_a_foreign_mesh_keeps_its_own_surface_and_stands_on_the_floor(shared_data):
    night = sample_night(acts=["stand"], mesh=shared_data / "mesh-quaternius-dogs" / "Husky.gltf.gz")
    (dog,) = night.dogs([0])
    assert night.figure.name == "Husky" and len(dog.vertices) != len(sample_night(0, 1).figure.rest_vertices)
    assert abs((dog.vertices[:, 2] - night.pen.floor_height_m(dog.vertices[:, :2])).min()) < 0.05
    assert np.linalg.norm(dog.vertices - dog.keypoints[NOSE], axis=1).min() < 0.03
