import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mmrgbtdog.io.labels.dog import corners
from mmrgbtdog.nets.finder import Proposer, cell_centres, proposal_loss
from mmrgbtdog.predict.boxes import box_iou, fuse_boxes, non_max_suppression
from mmrgbtdog.predict.finder import DogFinder
from mmrgbtdog.synth.photos.source import SynthPhotos
from mmrgbtdog.train.muon import Muon


@pytest.fixture(scope="module")
def finder():
    return DogFinder()


def test_a_second_box_on_one_dog_goes_and_other_dogs_stay():
    boxes = {
        "dog": ([0, 0, 100, 100], 0.99),
        "its front half": ([0, 2, 55, 100], 0.95),
        "puppy before it": ([40, 60, 70, 100], 0.97),
        "neighbour": ([70, 0, 170, 100], 0.9),
        "doubtful": ([200, 0, 250, 50], 0.6),
    }
    edges, scores = (np.array(column) for column in zip(*boxes.values(), strict=True))
    assert [list(boxes)[i] for i in non_max_suppression(edges, scores, 0.5)] == [
        "dog",
        "puppy before it",
        "neighbour",
    ]
    assert non_max_suppression(edges[-1:], scores[-1:], 0.5) == [0]
    assert non_max_suppression(edges, scores / 4, 0.5) == []


def test_overlapping_boxes_fuse_and_distant_ones_do_not():
    boxes = np.array([[0, 0, 100, 100], [10, 0, 110, 100], [200, 0, 300, 90], [400, 0, 500, 90.0]])
    fused, scores = fuse_boxes(boxes, np.array([0.8, 0.8, 0.9, 0.1]), threshold=0.2, limit=9)
    assert fused.tolist() == [[200, 0, 300, 90], [5, 0, 105, 100]]
    assert scores.tolist() == [0.9, 0.8]


@given(st.integers(1, 900), st.integers(1, 900))
def test_noise_of_any_shape_holds_no_dog(finder, height, width):
    noise = np.random.default_rng(height).integers(0, 256, (height, width, 3), np.uint8)
    boxes, scores = finder(noise)
    assert (boxes.shape, scores.shape) == ((0, 4), (0,))


@pytest.mark.parametrize("zoom", [1, 9])
def test_rendered_dogs_are_found_at_any_resolution(finder, zoom):
    found = []
    for index in range(8):
        photo = SynthPhotos(plain=True).photo(11, index)
        boxes, _ = finder(cv2.resize(photo.rgb, None, fx=zoom, fy=zoom))
        found.append(box_iou(corners(photo.dogs[0].box_xywh) * zoom, boxes).max(initial=0) > 0.6)
    assert sum(found) >= 7


def test_the_proposer_learns_where_a_dog_is():
    torch.manual_seed(0)
    proposer, true = Proposer(32), torch.tensor([[20.0, 30, 100, 90]])
    maps, optimiser = (
        (torch.randn(2, 112, 8, 8), torch.randn(2, 960, 4, 4)),
        Muon(proposer.parameters(), 0.02),
    )
    for _ in range(60):
        optimiser.zero_grad()
        boxes, logits = proposer(*maps)
        proposal_loss(boxes, logits, cell_centres(8, 8), [true, true[:0]]).backward()
        optimiser.step()
    assert box_iou(true[0].numpy(), boxes[0, [logits[0].argmax()]].detach().numpy()) > 0.7
    assert logits[0].max().sigmoid() > 0.5 > 2 * logits[1].max().sigmoid()
