from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_pen import CAMERA, LENS, STANDING, place, render

from mmrgbtdog.depth.scene.blob import Blob, distance_transform
from mmrgbtdog.depth.scene.cloud import extremities, segment_distances
from mmrgbtdog.depth.scene.detections import Detection, DogSegmenter, WorkingFrame
from mmrgbtdog.depth.ssvm.candidates import MIRRORED_PARTS
from mmrgbtdog.depth.ssvm.cascade import BodyFrames
from mmrgbtdog.depth.ssvm.heuristic import HeuristicConstants, permute_labels, search_segments
from mmrgbtdog.depth.ssvm.paper_candidates import PaperCandidates, paper_features
from mmrgbtdog.metrics.pcp import part_hits
from mmrgbtdog.train.kennel.cascade import lift, vary
from mmrgbtdog.train.kennel.heuristic_search import GRID, fit_label_offsets, search_constants


def sight(heading):
    skeleton = place(STANDING, 0, 1, heading)
    [detection] = DogSegmenter(LENS).find([WorkingFrame(0, 0, render(skeleton)[0])])
    return detection, CAMERA.project(skeleton)


@pytest.mark.parametrize("heading", [0, np.pi])
def test_the_papers_candidates_hold_a_side_view_facing_either_way(heading):
    detection, truth = sight(heading)
    bodies = PaperCandidates().propose(detection).bodies
    assert part_hits(bodies.segments, truth).sum(axis=1).max() >= 6
    assert bodies.features.shape == (32, 30)


def test_the_papers_constraints_hold():
    blob = sight(0.5)[0].blob
    solutions = search_segments(blob, 4, HeuristicConstants(barycentre_power=0.0, end_tilt_deg=0.0))
    assert len(np.unique(solutions, axis=0)) == 4
    for torso, head, tail, *paws in solutions:
        along = (torso[1] - torso[0]) / np.linalg.norm(torso[1] - torso[0])
        assert np.cross(along, blob.barycentre_px - torso[0]) == pytest.approx(0, abs=1e-4)
        for part, root, direction in (head, torso[1], along), (tail, torso[0], -along):
            assert part[0] == pytest.approx(root)
            assert (part[1] - root) @ direction >= np.cos(np.radians(75.01)) * np.linalg.norm(part[1] - root)
        assert all(paw[1, 1] > paw[0, 1] > torso[:, 1].min() for paw in paws)


def detection_of(mask):
    mask = np.pad(mask, 2)
    blob = Blob(CAMERA, np.zeros(2, int), 2 * mask.astype(np.float32), distance_transform(mask))
    return Detection(blob, np.zeros(2), np.zeros(3))


def test_a_thin_tail_is_preferred_to_a_thick_leg_and_each_end_gets_two_paws():
    mask = np.zeros((70, 130), bool)
    mask[10:34, 35:125] = mask[19:24, :35] = mask[30:, 35:52] = mask[30:, 112:116] = True
    [(_, _, tail, *paws)] = search_segments(detection_of(mask).blob, 1, HeuristicConstants())
    assert tail[1, 0] < 8
    assert [paw[0, 0] > 80 for paw in paws] == [True, True, False, False]


@given(st.integers(0, 1000), st.integers(1, 30), st.integers(1, 30))
def test_any_blob_has_finite_candidates_under_any_searched_constants(seed, height, width):
    rng = np.random.default_rng(seed)
    mask = rng.random((height, width)) < rng.random()
    mask[0, 0] = True
    constants = HeuristicConstants(**{name: float(rng.choice(values)) for name, values in GRID.items()})
    bodies = PaperCandidates(constants=constants).propose(detection_of(mask)).bodies
    assert np.isfinite(bodies.segments).all()
    assert np.isfinite(bodies.features).all()


def test_a_dog_and_its_mirror_image_have_the_same_features_only_when_both_are_rightly_labelled():
    seen, truth = sight(0.2)
    blob = replace(seen.blob, depth_m=seen.blob.depth_m[:, ::-1], distance_px=seen.blob.distance_px[:, ::-1])
    flipped = truth * (-1, 1) + (2 * blob.corner[0] + blob.depth_m.shape[1] - 1, 0)
    [features] = PaperCandidates().features(seen, truth[None])
    right, wrong = PaperCandidates().features(
        replace(seen, blob=blob), np.array([flipped[MIRRORED_PARTS], flipped])
    )
    assert right == pytest.approx(features)
    assert wrong != pytest.approx(features, abs=0.01)


def test_the_search_recovers_the_length_of_the_labelled_paws():
    seen = [sight(heading)[0] for heading in (0, 0.3, np.pi)]
    short = HeuristicConstants(paw_length=1.0)
    found = [(one, search_segments(one.blob, 1, short)[0]) for one in seen]
    assert search_constants(found).constants.paw_length < HeuristicConstants().paw_length


def test_label_offsets_turn_with_the_dog_and_pass_over_hidden_parts():
    offsets = np.tile([0.1, -0.2], (7, 2, 1))
    source, found = PaperCandidates(rounds=1), []
    for heading, labelling in (0, 0), (np.pi, 4):
        seen = sight(heading)[0]
        truth = replace(source, label_offsets=offsets).propose(seen).bodies.segments[labelling]
        assert np.sign(truth - source.search(seen)[labelling])[0, 0].tolist() == [np.cos(heading), -1]
        truth[2] = np.nan
        found.append((seen, truth))
    offsets[2] = 0
    assert fit_label_offsets(source, found).label_offsets == pytest.approx(offsets, abs=1e-5)


def test_label_permutations_turn_the_dog_and_swap_its_paws():
    solution = np.arange(28.0).reshape(1, 7, 2, 2)
    labelled = permute_labels(solution)
    assert len(np.unique(labelled, axis=0)) == 8
    assert labelled[4, 0].tolist() == solution[0, 0, ::-1].tolist()
    assert labelled[4, 1:].tolist() == solution[0, [2, 1, 5, 6, 3, 4]].tolist()


def test_the_papers_features():
    seen, truth = sight(0)
    moving = Detection(seen.blob, np.array([30.0, -2]), np.zeros(3))
    [features] = paper_features(moving, truth[None])
    assert features[14] > 0.7 > 0.4 > features[16], "the torso lies deep in the blob and the tail does not"
    assert features[28:].tolist() == [30, -2]


def test_labels_are_lifted_into_the_body_and_mirroring_keeps_left_on_the_left():
    seen, truth = sight(0.4)
    example = lift(seen.blob, truth)
    ends_m = CAMERA.to_world(seen.blob.camera.to_camera(example.ends_m)).reshape(7, 2, 3)
    assert np.linalg.norm(ends_m - place(STANDING, 0, 1, 0.4), axis=-1)[:3].max() < 0.08
    for mirror in False, True:
        legs = vary(example, mirror, 0, np.random.default_rng(0)).ends_m.reshape(7, 2, 3)[3:, 1]
        assert legs[0, 1] > legs[1, 1]
        assert legs[0, 0] > legs[2, 0]


@given(st.floats(-3, 3), st.floats(-2, 2), st.floats(0.1, 2))
def test_a_skeleton_looks_the_same_from_its_own_frame(heading, x, size_m):
    skeleton = size_m * place(STANDING, x, 1, heading)
    frames = BodyFrames.of(skeleton[None], np.array([size_m]))
    local = frames.to_body(skeleton.reshape(-1, 3))
    assert local[0] == pytest.approx((STANDING - STANDING[0].mean(axis=0)).reshape(-1, 3), abs=1e-9)
    assert frames.to_floor(local)[0] == pytest.approx(skeleton.reshape(-1, 3), abs=1e-9)


def test_cloud_measures():
    points = np.array([[0.5, 1, 0], [3, 0, 0], [-4, 0, 0], [0, 0, 0]])
    assert segment_distances(points, np.array([[[0.0, 0, 0], [1, 0, 0]]]))[0] == pytest.approx(
        [1, 2, 4, 0], abs=1e-6
    )
    assert extremities(points, 2).tolist() == [[-4, 0, 0], [3, 0, 0]]
