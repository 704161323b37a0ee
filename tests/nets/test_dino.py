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


def test_adapters_start_as_the_frozen_encoder_and_change_only_their_own(tiny_dino):
    frozen, crops = DinoEncoder(tiny_dino, (1, 2)), torch.randn(2, 3, 28, 28)
    tuned, before = DinoEncoder(tiny_dino, (1, 2), adapted_layers=1, rank=2, width=8), frozen(crops)[1]
    torch.testing.assert_close(tuned(crops)[1], before)
    tuned(crops)[1][:, 8].sum().backward()
    torch.optim.SGD(tuned.parameters(), 10).step()
    after = tuned(crops)[1]
    assert after[:, :8].allclose(before[:, :8]) and not after[:, 8:].allclose(before[:, 8:], atol=1e-4)
    assert frozen(crops)[1].equal(before)
    assert all(key.startswith("adapters.") for key in tuned.state_dict())


def test_frozen_adapters_are_cached_by_their_weights(tiny_dino, tmp_path):
    options, crops = (
        {"adapted_layers": 1, "rank": 2, "width": 8, "cache_dir": tmp_path},
        torch.randn(2, 3, 28, 28),
    )
    with pytest.raises(InputError, match="cache_dir=None"):
        DinoEncoder(tiny_dino, (1, 2), **options)
    encoder = DinoEncoder(tiny_dino, (1, 2), frozen=True, **options).train()
    before = encoder(crops[:1])[1]
    for adapter in encoder.adapters:
        torch.nn.init.normal_(adapter.up)
    encoder(crops[1:])
    after = encoder(crops)[1]
    assert not after[:1].allclose(before, atol=0.02)
    torch.testing.assert_close(after, encoder.eval()(crops)[1], atol=5e-3, rtol=0)
