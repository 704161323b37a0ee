"""Measures from a video's keypoints, with the shipped posture network."""

from dataclasses import replace

import numpy as np
import pytest

from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.welfare import figures, tally
from mmrgbtdog.io.video_tracks import read_tracks, tracks_files, write_info, write_keypoints, write_times
from mmrgbtdog.schema import JOINTS, KEYPOINT_SETS, KEYPOINTS
from mmrgbtdog.synth.kennel.nights.floor_tracks import floor_in_view, spoil
from mmrgbtdog.synth.kennel.nights.night import sample_night
from mmrgbtdog.welfare.analysis import measure
from mmrgbtdog.welfare.floor import Floor, guess_camera, to_floor
from mmrgbtdog.welfare.keypoint_net import PREDICTION, predict_from_joints
from mmrgbtdog.welfare.measures import Bout
from mmrgbtdog.welfare.video import store_video_track

SQUARE = [(100, 400), (500, 400), (400, 200), (200, 200)]


def write_video_tracks(csv_path, night, rng):
    """As `predict` would, from the pen's camera."""
    camera, joints_m = night.pen.camera, night.joints_m(np.arange(len(night)))
    lengths_px = night.figure.length_m * camera.fx / camera.to_camera(joints_m[:, 1])[:, 2]
    joints_px = camera.project(joints_m)
    rows = np.dstack([spoil(joints_px, 0.03 * lengths_px, rng), np.ones(joints_px.shape[:2])])
    rows[~camera.contains(joints_px) | night.truth["away"][:, None]] = np.nan
    files = tracks_files(csv_path)
    write_keypoints(csv_path, JOINTS, 1, [rows[:, None]])
    write_times(files.times, night.times_s)
    write_info(
        files.info, {"video": "", "width": camera.width, "height": camera.height, "frames": len(night)}
    )


@pytest.fixture(scope="module")
def night():
    acts = ("circling", "sit", "lie", "spinning", "rear", "pacing")
    return sample_night(1, split="validation", fps=6, acts=acts, mount="door")


@pytest.fixture
def csv(night, tmp_path):
    write_video_tracks(tmp_path / "dog.csv", night, np.random.default_rng(0))
    return tmp_path / "dog.csv"


def scores(night, measures):
    events = [Bout(e.start_s, e.stop_s, e.kind, e.repeats) for e in night.script.events]
    truth = night.truth | {"visible_share": np.ones(len(night))}
    return {figure.name: figure.value for figure in figures([tally(measures, truth, events)])}


def rewrite(csv, names, columns, dogs=1):
    tracks = read_tracks(csv)
    rows = np.concatenate([tracks.keypoints, tracks.scores[..., None]], axis=-1)
    rows = np.pad(
        rows, [(0, 0), (0, dogs - 1), (0, len(KEYPOINTS) - len(JOINTS)), (0, 0)], constant_values=np.nan
    )
    rows[30:60] = rows[30:60, :1]
    write_keypoints(csv, names, dogs, [rows[:, :, columns]])


@pytest.mark.parametrize("corners", [True, False])
def test_a_scripted_night_is_read_from_its_keypoints(night, csv, corners):
    floor = floor_in_view(night.pen.camera, night.pen.width_m, night.pen.depth_m) if corners else None
    measures = measure(store_video_track(csv.with_name("track.npz"), [(csv, 0)], floor))
    found = scores(night, measures)
    assert measures.unit == ("m" if corners else "body lengths")
    assert measures.body_length == pytest.approx(night.figure.length_m if corners else 1, rel=0.1)
    metres = 1 if corners else night.figure.length_m
    assert found["distance, measured over true"] * metres == pytest.approx(1, abs=0.12)
    assert found["posture right"] > 0.85
    assert found["bout recall"] == found["bout precision"] == 1


def test_the_score_falls_when_the_measures_are_wrong(night, csv):
    measures = measure(store_video_track(csv.with_name("track.npz"), [(csv, 0)]))
    wrong = replace(
        measures,
        timeline=[span._replace(state="lying") for span in measures.timeline],
        bouts=[bout._replace(kind="wall_bouncing") for bout in measures.bouts],
    )
    found = scores(night, wrong)
    assert (found["recall, lying"], found["recall, moving"], found["bout precision"]) == (1, 0, 0)


def test_a_published_keypoint_set_will_do(night, csv):
    rewrite(csv, KEYPOINT_SETS["stanfordextra"].names, KEYPOINT_SETS["stanfordextra"].indices)
    assert (
        scores(night, measure(store_video_track(csv.with_name("t.npz"), [(csv, 0)])))["posture right"] > 0.75
    )


def test_too_few_keypoints_are_refused(csv):
    rewrite(csv, JOINTS[:3], slice(3))
    with pytest.raises(InputError, match="keypoints='rgbt'"):
        store_video_track(csv.with_name("t.npz"), [(csv, 0)])


def test_two_dogs_are_flagged(csv):
    rewrite(csv, JOINTS, slice(43), dogs=2)
    measures = measure(store_video_track(csv.with_name("t.npz"), [(csv, 0)]))
    assert [span for span in measures.timeline if span.state == "second_dog"] == [(5, 10, "second_dog")]


def test_files_follow_one_another_and_overlaps_count_once(night, csv):
    length_s = len(night) / 6
    track = store_video_track(csv.with_name("t.npz"), [(csv, 1000), (csv, 0), (csv, 1010)])
    assert measure(track).duration_s == pytest.approx(2 * length_s + 10, abs=0.3)


def test_a_video_with_no_dog(night, csv):
    write_keypoints(csv, JOINTS, 1, [np.full((len(night), 1, 43, 3), np.nan)])
    measures = measure(store_video_track(csv.with_name("t.npz"), [(csv, 0)]))
    assert [span.state for span in measures.timeline] == ["not_visible"]


def test_a_prediction_follows_the_picture_when_it_is_enlarged(night):
    joints_px = night.pen.camera.project(night.joints_m([0, 100]))
    small, large = predict_from_joints(joints_px), predict_from_joints(3 * joints_px + 50)
    assert large["shapes"] == pytest.approx(small["shapes"], abs=1e-3)
    assert large["ground_px"] == pytest.approx(3 * small["ground_px"] + 50, abs=0.1)


def test_the_camera_is_recovered_from_true_predictions(night):
    camera = night.pen.camera.looking_at((0, 2, 0), (0, 0, 2))
    places = np.random.default_rng(0).uniform((-1, 1, 0), (1, 4, 0), (200, 3))
    predictions = np.zeros(200, PREDICTION)
    predictions["ground_px"], predictions["length_px"] = (
        camera.project(places),
        camera.fx / camera.to_camera(places)[:, 2],
    )
    predictions["steepness"] = 2 / np.linalg.norm(places - camera.position_m, axis=1)
    guessed = guess_camera(predictions, (camera.width / 2, camera.height / 2), camera.width)
    assert to_floor(guessed.homography, predictions["ground_px"]) == pytest.approx(places[:, :2], abs=0.08)
    backs_px = camera.project(np.add(places, (0, 0, 0.5)))
    assert guessed.beneath(backs_px, np.full(len(places), 0.5)) == pytest.approx(
        predictions["ground_px"], abs=4
    )


def test_corners_map_to_metres():
    found = to_floor(Floor(SQUARE, 2, 3).homography, np.array(SQUARE, float))
    assert found == pytest.approx(np.array([(0, 0), (2, 0), (2, 3), (0, 3)]), abs=1e-6)


@pytest.mark.parametrize(
    ("corners", "width_m", "message"),
    [
        (SQUARE[:3], 2, "four corners"),
        (SQUARE[::-1], 2, "out of order"),
        ([SQUARE[i] for i in (0, 1, 3, 2)], 2, "out of order"),
        ([(0, 0), (1, 1), (2, 2), (3, 3)], 2, "in a line"),
        (SQUARE, 200, "Give metres"),
    ],
)
def test_a_wrong_floor_is_refused(corners, width_m, message):
    with pytest.raises(InputError, match=message):
        Floor(corners, width_m, 3)


@pytest.mark.parametrize("mount", ["door", "overhead"])
def test_only_a_steep_camera_is_cautioned_against(tmp_path, mount):
    night = sample_night(1, split="validation", fps=3, acts=("circling",), mount=mount)
    write_video_tracks(tmp_path / "dog.csv", night, np.random.default_rng(0))
    track = store_video_track(tmp_path / "track.npz", [(tmp_path / "dog.csv", 0)])
    assert any("straight down" in caution for caution in track.cautions) == (mount == "overhead")
