import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mmrgbtdog import schema
from mmrgbtdog.decoding import decode
from mmrgbtdog.nets import heatmaps, losses
from mmrgbtdog.nets.head import DogHead

INSIDE = st.floats(0.15, 0.85)


def small_head(**options):
    torch.manual_seed(0)
    return DogHead(4, channels=8, depth=2, **options)


def teach(head, weights, label):
    part_maps = torch.full((2, 20, 20), label, dtype=torch.uint8)
    return head.losses(torch.randn(2, 4, 5, 5), torch.full((2, 48, 2), 9.0), weights, part_maps)


@given(INSIDE, INSIDE, st.sampled_from([18, 36, 64]))
def test_decoding_inverts_encoding_between_cells(x, y, cells):
    positions = torch.tensor([[[x, y]]])
    decoded, scores = decode(heatmaps.gaussians(positions, cells - 2, cells, 0.02).numpy(), 0.02)
    assert abs(decoded - positions.numpy()).max() * cells < 0.05
    assert scores.item() > 0.95


@pytest.mark.parametrize("stacks", [1, 3])
@pytest.mark.parametrize("keypoint_loss", ["mse", "cross_entropy"])
def test_every_stack_is_supervised(stacks, keypoint_loss):
    head = small_head(stacks=stacks, keypoint_loss=keypoint_loss)
    for feedback in head.hourglass.feedback:
        torch.nn.init.zeros_(feedback.weight)  # So that no gradient comes from a later stack.
    sum(teach(head, torch.ones(2, 48), 3).values()).backward()
    assert [bool(output.weight.grad.any()) for output in head.hourglass.outputs] == [True] * stacks


@pytest.mark.parametrize(("label", "unknown_weight"), [(schema.UNLABELLED, 1), (schema.UNKNOWN_PART, 0)])
def test_unlabelled_points_and_pixels_carry_no_loss(label, unknown_weight):
    head, weights = small_head(stacks=1, unknown_weight=unknown_weight), torch.zeros(2, 48)
    weights[0, 5] = 1
    found = teach(head, weights, label)
    sum(found.values()).backward()
    assert found["loss_parts"] == 0
    assert head.hourglass.outputs[0].weight.grad.flatten(1).any(1).nonzero().tolist() == [[5]]
    assert head.trained_keypoints.nonzero().tolist() == [[5]]
    assert not head.trained_silhouette


def test_a_silhouette_asks_for_dog_and_prefers_no_part():
    logits = torch.zeros(1, 24, 1, 1, requires_grad=True)
    loss = losses.part_cross_entropy(logits, torch.full((1, 4, 4), schema.UNKNOWN_PART, dtype=torch.uint8), 1)
    loss.backward()
    assert loss.item() == pytest.approx(-torch.tensor(23 / 24).log().item(), rel=1e-4)
    assert logits.grad[0, 0] > 0
    assert torch.allclose(logits.grad[0, 1:], logits.grad[0, 1])


def test_known_parts_get_plain_cross_entropy():
    logits, labels = torch.randn(2, 24, 6, 6), torch.randint(24, (2, 6, 6))
    labels[0] = schema.UNKNOWN_PART
    expected = torch.nn.functional.cross_entropy(logits, labels, ignore_index=schema.UNKNOWN_PART)
    assert torch.allclose(losses.part_cross_entropy(logits, labels.byte(), 0), expected)


def test_the_flip_test_makes_keypoints_and_parts_mirror_exactly():
    head = small_head(sharpen=True)
    teach_all = torch.ones(48, dtype=torch.bool)
    head.trained_keypoints.copy_(teach_all)
    one, other = ((torch.randn(1, 3, 40, 40), 20 * torch.randn(1, 4, 5, 5)) for _ in range(2))
    plain, mirrored = head.eval().predict(one, (40, 40), other), head.predict(other, (40, 40), one)
    swapped = mirrored.keypoints[0, list(schema.KEYPOINT_MIRROR)]
    assert np.allclose(plain.keypoints[0], np.stack([39 - swapped[:, 0], swapped[:, 1]], 1), atol=1e-3)
    assert np.allclose(plain.parts, mirrored.parts[:, list(schema.PART_MIRROR[:24]), :, ::-1])


def test_the_overlap_loss_counts_a_small_part_like_a_large_one():
    labels = torch.ones(1, 10, 10, dtype=torch.uint8)
    labels[0, 0, :2] = torch.tensor([2, schema.UNKNOWN_PART])
    all_torso = torch.zeros(1, 24, 10, 10)
    all_torso[:, 1] = 50
    assert losses.part_overlap(all_torso, labels).item() == pytest.approx((1 / 99 + 1) / 2, abs=1e-4)
    assert losses.part_overlap(all_torso, labels * 0 + schema.UNLABELLED) == 0
