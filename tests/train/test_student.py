import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from mmrgbtdog.mm.photometric import RoughFootage
from mmrgbtdog.nets.losses import heatmap_peakedness
from mmrgbtdog.nets.mobile import MobileEncoder
from mmrgbtdog.train.muon import orthogonalised


@given(st.integers(4, 20), st.booleans())
def test_orthogonalising_evens_the_singular_values(side, tall):
    torch.manual_seed(side)
    matrix = torch.randn(side, 40) * torch.linspace(0.2, 2, side)[:, None]
    values = torch.linalg.svdvals(orthogonalised(matrix.T if tall else matrix))
    assert 0.6 < values.min() <= values.max() < 1.25


def test_training_leaves_the_frozen_stages_as_they_were():
    encoder = MobileEncoder(pretrained=False).train()
    before = {name: value.clone() for name, value in encoder.state_dict().items()}
    sum(maps.square().mean() for maps in encoder(torch.randn(2, 3, 64, 64))).backward()
    torch.optim.SGD(encoder.parameters(), 0.1).step()
    changed = {
        name.split(".")[1] for name, value in encoder.state_dict().items() if not value.equal(before[name])
    }
    assert changed == set("3456")


def test_only_doubted_heatmaps_are_asked_to_be_flat():
    logits = torch.zeros(1, 2, 6, 6)
    logits[0, 0, 2, 3] = 9
    assert heatmap_peakedness(logits, torch.tensor([[0.0, 1]])).abs() < 1e-6
    assert heatmap_peakedness(logits, torch.tensor([[1.0, 0]])) > 2


@given(st.integers(0, 999))
def test_what_an_occluder_hides_is_no_longer_dog_nor_in_view(seed):
    np.random.seed(seed)  # noqa: NPY002 - MMPose pipelines draw from the global state
    sample = {
        "img": np.full((96, 96, 3), 120, np.uint8),
        "transformed_part_map": np.full((96, 96), 5, np.uint8),
        "transformed_keypoints": np.random.uniform(0, 95, (1, 300, 2)),  # noqa: NPY002
        "keypoints_visible": np.ones((1, 300)),
    }
    rough = RoughFootage(occlusion=1)(sample)
    assert set(np.unique(rough["transformed_part_map"])) == {0, 5}
    assert rough["img"].dtype == rough["transformed_part_map"].dtype == np.uint8
    x, y = rough["transformed_keypoints"][0].round().astype(int).T
    on_dog, in_view = rough["transformed_part_map"][y, x] > 0, rough["keypoints_in_view"][0] > 0
    assert in_view[on_dog].all() and (on_dog.mean() > 0.6 or not in_view.all())
