import time

import pytest
import torch

from mmrgbtdog.errors import InputError
from mmrgbtdog.nets.crop_model import load_crop_model
from mmrgbtdog.nets.recipe import CARD_KEY
from mmrgbtdog.zoo import model_file


@pytest.mark.parametrize(
    ("part", "change"),
    [
        ("head", {"channels": 20_000}),
        ("head", {"in_channels": 10**7}),
        ("head", {"stacks": 10**9, "channels": 2}),
        ("head", {"depth": 10**9, "channels": 2}),
        ("head", {"sigma": 10**4}),
        ("head", {"own_keypoints": [f"point{n}" for n in range(10**4)]}),
        ("backbone", {"layers": [12] * 10**4}),
        ("weights", {"padding": torch.zeros(1).expand(2 * 10**9)}),
    ],
)
def test_a_card_with_huge_sizes_is_refused_at_once(part, change, tmp_path):
    checkpoint = torch.load(model_file("accurate"))
    (checkpoint["meta"][CARD_KEY]["model"] | {"weights": checkpoint["state_dict"]})[part].update(change)
    torch.save(checkpoint, tmp_path / "huge.pth")
    start = time.process_time()
    with pytest.raises(InputError):
        load_crop_model(tmp_path / "huge.pth")
    assert time.process_time() - start < 1
