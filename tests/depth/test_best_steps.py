"""The steps of `best` that need no trained network."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_pen import CAMERA, LENS, LYING, STANDING, place, render

from mmrgbtdog.depth.best import grid
from mmrgbtdog.depth.best.candidate_blobs import CandidateBlob, find_candidate_blobs
from mmrgbtdog.depth.best.classifier import evidence
from mmrgbtdog.depth.best.clouds import Cloud
from mmrgbtdog.depth.best.fringe import find_fringe
from mmrgbtdog.depth.best.frustum import in_view, narrowed, view_of
from mmrgbtdog.depth.best.hourglass import predict_clouds
from mmrgbtdog.depth.best.instances import assign_instances, steady_flags
from mmrgbtdog.depth.best.linking import average, likeness, link_headings, nearest_sound
from mmrgbtdog.depth.scene.detections import learn_pen
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.arrays import read_arrays, write_arrays
from mmrgbtdog.synth.kennel.truth import SEGMENT_JOINTS
from mmrgbtdog.train.kennel.augmentation import make_sample
from mmrgbtdog.train.kennel.classifier import fit_classifier
from mmrgbtdog.train.kennel.examples import Example, read_examples, write_examples

ANGLES, PLACES = st.floats(-3.1, 3.1), st.floats(-2, 2)
QUICK = settings(max_examples=25, deadline=None, derandomize=True)


def stick_dog(skeleton):
    """An example whose cloud is its own joints, spread along its segments."""
    joints = np.tile(skeleton[0, 0], (43, 1))
    for (first, last), (start, end) in zip(SEGMENT_JOINTS, skeleton, strict=True):
        joints[first : last + 1] = np.linspace(start, end, last - first + 1)
    points = np.vstack([np.linspace(*ends, 30) for ends in skeleton]).astype(np.float32)
    cloud = Cloud(points, view_of(CAMERA), CAMERA.projection)
    return Example(cloud, grid.DOG, joints.astype(np.float32), np.arange(7) != 3, 0, "side")


@QUICK
@given(PLACES, PLACES, ANGLES, st.sampled_from([0.4, 1.1, -0.8]))
def test_points_go_into_a_placement_and_back(x, y, heading, size):
    placement, points = np.array([x, y, heading, size]), STANDING.reshape(-1, 3)
    back = grid.to_floor(grid.to_grid(points, placement)[None], placement[None])[0]
    assert back == pytest.approx(points, abs=1e-5)


@QUICK
@given(PLACES, PLACES, ANGLES)
def test_a_dog_fills_the_same_grid_wherever_it_stands(x, y, heading):
    def filled(x, y, heading):
        cloud, view = (place(some, x, y, heading) for some in stick_dog(STANDING).cloud[:2])
        return grid.fill_grid(cloud.astype(np.float32), view, np.array([x, y, heading, 0.9]), False)

    assert filled(x, y, heading) == pytest.approx(filled(0.0, 0.0, 0.0), abs=1e-3)
    assert grid.skeleton_heading(place(STANDING, x, y, heading)) == pytest.approx(heading, abs=1e-6)


@QUICK
@given(PLACES, PLACES, ANGLES, st.sampled_from([0.9, -0.9]))
def test_the_grid_marks_what_is_out_of_the_picture(x, y, heading, size):
    placement = np.array([x, y, heading, size])
    row = grid.fill_grid(np.zeros((0, 3), np.float32), view_of(CAMERA), placement, False)
    unseen = row[: -grid.CONTEXT].reshape(grid.ALONG, grid.ACROSS, -1)[..., grid.SLICES :].mean(axis=-1)
    along, across = ((np.arange(side) - (side - 1) / 2) * grid.CELL for side in unseen.shape)
    columns = np.stack(np.meshgrid(along, across, np.linspace(0.01, 0.79, 40), indexing="ij"), axis=-1)
    shown = CAMERA.contains(CAMERA.project(grid.to_floor(columns[None], placement[None])[0]))
    assert 4 * unseen == pytest.approx(1 - shown.mean(axis=-1), abs=0.03)


@pytest.mark.parametrize(("edge", "kept"), [(0, (0, 1)), (1, (-1, 0)), (2, (0, -1)), (3, (1, 0))])
def test_a_narrowed_view_ends_at_the_point(edge, kept):
    pixel = np.array([0.6 * CAMERA.width, 0.3 * CAMERA.height])
    view = narrowed(view_of(CAMERA), edge, CAMERA.unproject(pixel, 2.0))
    assert in_view(CAMERA.unproject([pixel + kept, pixel - kept], 3.0), view).tolist() == [True, False]


def test_a_training_samples_left_legs_are_on_the_left_even_in_a_mirror():
    rng, dog = np.random.default_rng(0), stick_dog(place(STANDING, 0.3, 1, 2.0))
    samples = [make_sample(dog, None, rng) for _ in range(60)]
    for sample in samples:
        assert np.cos(grid.skeleton_heading(sample["ends"]) - sample["heading"]) > 0.95
        turned = place(sample["ends"], 0, 0, -sample["heading"])
        assert (turned[[3, 5], 0, 1] > turned[[4, 6], 0, 1]).all()
    assert {tuple(sample["seen"][3:5]) for sample in samples} >= {(0, 1), (1, 0)}
    assert grid.KINDS[make_sample(dog, dog, rng)["kind"]] == "two dogs"


@pytest.mark.parametrize("size", [0.9, -0.9])
def test_maps_are_read_as_the_heavier_mode_with_sides_put_right(size):
    cells = grid.ALONG * grid.ACROSS // 4
    local = STANDING.reshape(14, 3) / 0.9
    votes, logits = np.zeros((1, 14, 3, cells), np.float32), np.full((1, 14, cells), -30, np.float32)
    votes[..., :2], votes[..., 2], logits[..., :3] = local[..., None], local + 0.5, (0, 0, -1)
    heads = (np.zeros((1, count), np.float32) for count in (4, 4, 7, grid.HEADING_BINS, 2, 1))
    outputs = [logits, votes, np.zeros((1, 7, cells), np.float32), *heads]
    predictions = predict_clouds(
        lambda _: outputs, [stick_dog(STANDING).cloud], np.array([[1, 2, 0.5, size]])
    )
    assert predictions.skeletons_m[0] == pytest.approx(place(STANDING, 1, 2, 0.5), abs=1e-4)
    assert predictions.masses[0, 0, 0] == pytest.approx(0.845, abs=0.01)


def test_time_mends_a_flipped_frame_but_lets_the_dog_turn_in_a_gap_unless_it_lies():
    headings, scores = np.tile([0, np.pi], (8, 1)), np.tile([1.0, 0], (8, 1))
    scores[[2, 5, 6, 7]] = 0, 1
    times_s = np.array([0, 0.1, 0.2, 0.3, 0.4, 9, 9.1, 9.2])
    assert link_headings(scores, headings, times_s, np.zeros(8)).tolist() == [0] * 5 + [1] * 3
    assert not link_headings(scores, headings, times_s, 1.0 * (np.arange(8) > 3)).any()


def test_an_overruled_frame_takes_the_pose_of_a_sound_one_only_if_that_is_near():
    sound, times_s = np.array([0, 0, 1, 1, 0, 0], bool), np.array([0, 0.5, 0.9, 1.3, 1.5, 5])
    assert nearest_sound(sound, times_s).tolist() == [2, 2, 2, 3, 3, 5]
    assert nearest_sound(np.zeros(6, bool), times_s).tolist() == list(range(6))


def test_only_frames_in_which_the_dog_has_not_moved_are_averaged():
    outlines = np.array([[0.0], [0], [0.5], [1]])
    averaged = average(np.array([1.0, 3, 10, 20]), likeness(np.arange(4) / 10, outlines))
    assert averaged == pytest.approx([2, 2, 10, 20], abs=0.01)


def test_the_fringe_holds_a_tail_that_is_lost_with_the_floor():
    pen = learn_pen(np.array([render(seed=seed)[0] for seed in range(5)]), LENS)
    flat = LYING.copy()
    flat[2, :, 2] = 0.002
    depth_m, _ = render(place(flat, 0, 1, 0), seed=9)
    [blob] = find_candidate_blobs(depth_m, pen)
    middle_m = pen.camera.to_world(CAMERA.to_camera(place(flat, 0, 1, 0)[2].mean(axis=0)))

    def gap_m(points_m):
        return np.linalg.norm(points_m - middle_m, axis=1).min()

    assert gap_m(find_fringe(blob, depth_m, pen)) < 0.04 < gap_m(blob.points_m)


def thing(x_m, dog=0.01, person=0.01):
    """A blob that has arrived, of which both networks say the same."""
    reading = SimpleNamespace(
        kinds=np.array([[dog, person, 0, 1 - dog - person]]),
        middles_m=np.array([[x_m, 1]]),
        sizes_m=[0.8],
        placements=np.ones((1, 4)),
    )
    blob, cloud = SimpleNamespace(pixels=range(999)), SimpleNamespace(points_m=np.zeros((1, 3)))
    return CandidateBlob(blob, cloud, reading, True, np.array([1 - dog - person, 0, dog, person]))


def test_a_fitted_classifier_tells_the_dog_from_its_company():
    examples = [
        *((thing(0, dog=chance), in_place, 0) for chance in (0.8, 0.95) for in_place in (False, True)),
        *((thing(0, person=0.9), in_place, 1) for in_place in (False, True)),
        *((thing(0, dog=0.01), in_place, 2) for in_place in (False, True)),
        (thing(0, dog=0.2), True, 0),
        (thing(0, dog=0.2), False, 2),
    ]
    classifier = fit_classifier(
        20 * [(evidence(one)[int(in_place)], true) for one, in_place, true in examples]
    )
    bars = SimpleNamespace(walls=np.array([[1.0, 0, -2, 0, 3, 0.03]]))
    dog, person, guest, neighbour = thing(0, 0.9), thing(1, person=0.9), thing(1, 0.98), thing(3, 0.98)
    frames = [
        [dog],
        [person, dog],
        [guest, dog],
        [neighbour, dog],
        [thing(1, 0.2)],
        [thing(0, 0.2)],
        [person],
    ]
    by_frame = list(assign_instances(classifier, frames, bars, dog.place_m))
    assert [instances.dog for instances in by_frame] == [dog] * 4 + [None, frames[5][0], None]
    assert [instances.sure for instances in by_frame] == [1, 1, 1, 1, 0, 0, 0]
    assert [bool(instances.people) for instances in by_frame] == [0, 1, 0, 0, 0, 0, 1]
    assert [instances.second_dog for instances in by_frame] == [0, 0, 1, 0, 0, 0, 0]


def test_a_visitor_neither_comes_nor_goes_for_one_frame():
    flags = np.arange(100) >= 60
    flags[[10, 80]] = True, False
    steady = steady_flags(flags, np.arange(100) / 10)
    assert (steady[:50].any(), steady[60:].all()) == (False, True)


def test_clouds_survive_saving_and_other_files_are_refused(tmp_path):
    with pytest.raises(InputError, match="no clouds"):
        read_examples(tmp_path)
    dogs = [stick_dog(STANDING), stick_dog(LYING)]
    write_examples(tmp_path / "0.npz", dogs)
    read = read_examples(tmp_path)[1]
    assert read.cloud.points_m == pytest.approx(dogs[1].cloud.points_m, abs=1e-3)
    assert (read.view, read.seen.tolist()) == ("side", dogs[1].seen.tolist())
    stored = read_arrays(tmp_path / "0.npz", "")
    write_arrays(tmp_path / "0.npz", **stored | {"kennel_clouds_format": 1, "tips_m": np.ones((2, 6, 3))})
    assert read_examples(tmp_path)[1].joints_m.tolist() == read.joints_m.tolist()
    write_arrays(tmp_path / "0.npz", **stored | {"kennel_clouds_format": 99})
    with pytest.raises(InputError, match="newer"):
        read_examples(tmp_path)
