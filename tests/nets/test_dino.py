import pytest
import torch

from mmrgbtdog.errors import InputError
from mmrgbtdog.nets.dino import DinoEncoder


def test_the_cache_gives_the_same_features_and_only_in_training(tiny_dino, tmp_path):
    encoder, crops = DinoEncoder(tiny_dino, (1, 2), cache_dir=tmp_path), torch.randn(2, 3, 28, 42)
    exact = encoder.eval()(crops)[1]
    assert exact.shape == (2, 16, 2, 3)
    assert not list(tmp_path.iterdir())
    for _ in range(2):
        assert torch.allclose(encoder.train()(crops)[1], exact, atol=5e-3)
        assert len(list(tmp_path.iterdir())) == 2
    assert not encoder.state_dict()


def test_a_folder_without_the_model_is_a_clear_error(tmp_path):
    with pytest.raises(InputError, match="MMRGBTDOG_MODELS"):
        DinoEncoder(str(tmp_path))(torch.zeros(1, 3, 28, 28))
