"""The shipped models from end to end. `accurate` fetches DINOv2 from the hub."""

import numpy as np
import pytest
import torch

from mmrgbtdog import schema
from mmrgbtdog.io.images import read_photo
from mmrgbtdog.metrics.pck import keypoint_hits
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.synth.photos.source import SynthPhotos
from mmrgbtdog.zoo import model_file


@pytest.fixture(scope="module", params=["fast", "accurate"])
def predictor(request):
    return Predictor(request.param, device="cpu")


@pytest.mark.parametrize("name", ["fast", "accurate"])
def test_the_checkpoint_is_tensors_and_plain_values(name):
    assert set(torch.load(model_file(name), weights_only=True)) == {"meta", "state_dict"}


def test_it_reads_rendered_dogs(predictor):
    hits, ious = [], []
    for index in range(4):
        photo = SynthPhotos().photo(7, index)
        true = photo.dogs[0]
        (dog,) = predictor(photo.rgb, [np.r_[true.box_xywh[:2], true.box_xywh[:2] + true.box_xywh[2:]]])
        hits += list(keypoint_hits(dog.keypoints, true.keypoints, true.silhouette.sum())[true.visible])
        ious.append((dog.silhouette & true.silhouette).sum() / (dog.silhouette | true.silhouette).sum())
    assert min(np.mean(hits), np.mean(ious)) > 0.75


def test_a_mirrored_photo_gives_the_mirrored_dog(predictor):
    rgb = SynthPhotos().photo(7, 0).rgb
    (dog,), (mirrored,) = predictor(rgb, [20, 30, 220, 250]), predictor(rgb[:, ::-1], [36, 30, 236, 250])
    back = mirrored.keypoints[list(schema.KEYPOINT_MIRROR)] * (-1, 1) + (255, 0)
    errors_px = np.abs(back - dog.keypoints)[dog.keypoint_scores > 0.3]
    # OpenCV warps in fixed point, so the two crops differ a little, and a broad peak moves.
    assert np.median(errors_px, 0).max() < 0.1 and errors_px.max() < 1.5
    assert np.mean(np.array(schema.PART_MIRROR)[mirrored.part_map[:, ::-1]] == dog.part_map) > 0.99


def test_no_dog_gives_no_dog(predictor):
    black = np.zeros((240, 320, 3), np.uint8)
    assert predictor(black) == predictor(black, []) == []


def test_two_dogs_give_two_and_a_cat_none(predictor, shared_data):
    photos = sorted((shared_data / "dog-pose-yolo" / "whole" / "images" / "train").iterdir())
    one, other = read_photo(photos[1]), read_photo(photos[2])
    height = min(len(one), len(other))
    left, right = sorted(predictor(np.hstack([one[:height], other[:height]])), key=lambda d: d.box_xyxy[0])
    nose = schema.KEYPOINT_INDEX["nose"]
    assert left.keypoints[nose, 0] < one.shape[1] < right.keypoints[nose, 0]
    assert predictor(read_photo(min((shared_data / "cats" / "images").iterdir()))) == []
