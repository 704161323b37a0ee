import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmrgbtdog.errors import InputError
from mmrgbtdog.metrics.boxes import average_precision, box_iou, match_boxes
from mmrgbtdog.predict.detector import Detector, detections_in
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.render.renderer import render
from mmrgbtdog.synth.photos.backdrops import Backdrops
from mmrgbtdog.synth.photos.dogs import DogSampler
from mmrgbtdog.synth.photos.pens import sample_pen_scene


@given(st.integers(0, 10_000))
def test_many_cells_on_each_thing_give_one_box_each_with_its_species(seed):
    rng = np.random.default_rng(seed)
    corners = np.c_[120 * np.arange(3), rng.uniform(0, 50, 3)]
    true = np.c_[corners, corners + rng.uniform(80, 130, (3, 2))]
    boxes = true.repeat(8, 0) + rng.normal(0, 2, (24, 4))
    found = detections_in(boxes, np.eye(3).repeat(8, 0) * rng.uniform(0.2, 1, (24, 1)), 0.1)
    assert match_boxes(found.boxes_xyxy, true).tolist() == found.scores.argmax(1).tolist()
    assert len(found.scores) == 3 and (np.diff(found.scores.sum(1)) <= 0).all()


def test_a_true_box_is_matched_once():
    box = np.array([[0, 0, 10, 10.0]])
    assert match_boxes(box.repeat(2, 0), box).tolist() == [0, -1]
    assert average_precision(np.array([0.9, 0.8, 0.7]), np.array([True, False, True]), 4) == pytest.approx(
        5 / 12
    )


def test_a_pose_model_is_not_taken_for_a_detector():
    with pytest.raises(InputError, match="not a detector"):
        Detector("fast")


@pytest.mark.parametrize("shape", [(1, 1), (3, 4000), (4000, 3)])
def test_a_picture_of_any_shape_is_searched(shape):
    assert Predictor()(np.full((*shape, 3), 90, np.uint8)) == []


def test_rendered_pens_give_their_dog_and_no_bed_or_toy():
    predictor, dogs, backdrops, right = Predictor(), DogSampler(), Backdrops(), []
    for seed in range(24):
        photo = render(
            sample_pen_scene(np.random.default_rng(seed), dogs, backdrops, 320, seed % 2, (1.5, 3))
        )
        true = np.reshape([dog.box_xywh + np.r_[0, 0, dog.box_xywh[:2]] for dog in photo.dogs], (-1, 4))
        found = predictor(photo.rgb)
        right.append(len(found) == len(true) and all(box_iou(dog.box_xyxy, true)[0] > 0.5 for dog in found))
    assert np.mean(right[::2]) > 0.9 and np.mean(right[1::2]) > 0.8
