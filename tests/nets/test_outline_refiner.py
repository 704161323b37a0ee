import pytest
import torch

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.mm.models import DogHourglassHead
from mmrgbtdog.nets import losses
from mmrgbtdog.nets.fine_tuning import FineTunedHead
from mmrgbtdog.nets.head import DogHead

OPTIONS = {"in_channels": 4, "channels": 8, "depth": 1, "stacks": 1, "dropout": 0.5, "global_weight": 1.0}


@pytest.fixture
def squares():
    """Bright squares whose places only the crops show, and their labels."""
    torch.manual_seed(0)
    part_maps = torch.zeros(6, 32, 32, dtype=torch.uint8)
    for labels, (x, y) in zip(part_maps, 2 * torch.randint(8, (6, 2)), strict=True):
        labels[y : y + 16, x : x + 16] = 1
    return (
        part_maps[:, None].float().expand(-1, 3, -1, -1),
        torch.randn(1, 4, 4, 4).expand(6, -1, -1, -1),
    ), part_maps


def losses_of(head, features, part_maps):
    return head.losses(features, torch.full((6, 48, 2), 9.0), torch.ones(6, 48), part_maps)


def test_a_new_refiner_leaves_the_parts_as_they_were(squares):
    plain, refined = DogHead(**OPTIONS).eval(), DogHead(refine_outline=True, **OPTIONS).eval()
    with torch.no_grad():
        plain.hourglass.outputs[0].bias.normal_(std=2)
    refined.load_state_dict(plain.state_dict(), strict=False)
    coarse, fine = (head.probabilities(squares[0])[1] for head in (plain, refined))
    assert fine.shape == (6, 24, 16, 16)
    torch.testing.assert_close(torch.nn.functional.avg_pool2d(fine, 4), coarse, atol=2e-3, rtol=0)


def test_trained_alone_it_finds_the_edges_and_changes_no_other_output(squares):
    features, part_maps = squares
    head = DogHead(refine_outline=True, refiner_only=True, **OPTIONS)
    with pytest.raises(InputError, match="load_from"):
        losses_of(head, *squares)
    head.trained_silhouette.fill_(True)
    head.trained_keypoints.fill_(True)
    before, optimiser = head.eval().probabilities(features), torch.optim.AdamW(head.parameters(), 0.03)
    for _ in range(40):
        optimiser.zero_grad()
        sum(losses_of(head.train(), *squares).values()).backward()
        optimiser.step()
    after = head.eval().probabilities(features)
    right = [
        ((parts[:, 0] < 0.5) == part_maps[:, ::2, ::2]).float().mean() for parts in (before[1], after[1])
    ]
    assert right[0] < 0.5 and right[1] > 0.95
    assert [one.equal(other) for one, other in zip(before, after, strict=True)] == [
        True,
        False,
        True,
        True,
        True,
    ]


def test_fine_tuning_keeps_the_refined_outline(squares):
    stock = DogHead(refine_outline=True, **OPTIONS).eval()
    torch.nn.init.normal_(stock.refiner.dog.weight)
    tuned = FineTunedHead(["collar"], refine_outline=True, **OPTIONS).eval()
    tuned.load_state_dict(tuned.starting_weights(stock.state_dict()))
    torch.testing.assert_close(tuned.probabilities(squares[0])[1], stock.probabilities(squares[0])[1])
    assert not any(weight.requires_grad for weight in tuned.refiner.parameters())


def test_a_cell_is_taught_the_share_of_its_labelled_pixels_that_are_dog():
    part_maps = torch.tensor([[[0, schema.UNKNOWN_PART, 255, 255], [3, 3, 255, 255]]], dtype=torch.uint8)
    logits = torch.tensor([[[[3.0, 0.1]]]]).log().requires_grad_()
    losses.silhouette_cross_entropy(logits, part_maps).backward()
    assert logits.grad.abs().max() < 1e-6


@pytest.mark.parametrize("side", [28, 42, 45])
def test_any_size_of_crop_will_do(side):
    features = (torch.randn(1, 3, side, 70), torch.randn(1, 4, 3, 5))
    parts = DogHead(refine_outline=True, **OPTIONS).eval().probabilities(features)[1]
    torch.testing.assert_close(parts.sum(1), torch.ones(1, side // 2, 35))


def test_a_checkpoint_may_lack_the_whole_refiner_but_not_part_of_it():
    plain, refined = DogHourglassHead(**OPTIONS), DogHourglassHead(refine_outline=True, **OPTIONS)
    refined.load_state_dict(plain.state_dict())
    assert refined.net.hourglass.outputs[0].weight.equal(plain.net.hourglass.outputs[0].weight)
    damaged = {key: weight for key, weight in refined.state_dict().items() if "refiner.dog" not in key}
    with pytest.raises(InputError, match=r"refiner\.dog"):
        refined.load_state_dict(damaged)
