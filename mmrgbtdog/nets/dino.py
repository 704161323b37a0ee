"""The frozen DINOv2 encoder under the `accurate` model."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.nets.pretrained import load_pretrained


@cache
def _transformer(name: str, device: torch.device) -> Any:
    from transformers import Dinov2Model

    return load_pretrained(Dinov2Model, name).to(device)


class DinoEncoder(nn.Module):
    """Gives the crops themselves and the patch features of `layers`, joined along channels.

    The transformer is no submodule, so checkpoints and optimisers never hold it.

    Args:
        name: A hub name or a folder.
        layers: Counted from 1.
        cache_dir: Where to keep the features of training crops, filed by their pixels (0.5 MB each).
            It pays only if crops repeat: see the `RepeatViews` transform.
    """

    def __init__(
        self,
        name: str = "facebook/dinov2-small",
        layers: Sequence[int] = (9, 12),
        cache_dir: str | None = None,
    ) -> None:
        super().__init__()
        self._name, self._layers, self._cache_dir = name, tuple(layers), cache_dir

    @torch.no_grad()
    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        if self.training and self._cache_dir is not None:
            features = torch.stack([self._remembered(crop, Path(self._cache_dir)) for crop in crops]).to(
                crops
            )
        else:
            features = self._encode(crops)
        return crops, features.permute(0, 3, 1, 2)

    def _encode(self, crops: Tensor) -> Tensor:
        """(B, h, w, channels)."""
        transformer = _transformer(self._name, crops.device)
        states = transformer(crops, output_hidden_states=True).hidden_states
        tokens = torch.cat([transformer.layernorm(states[layer][:, 1:]) for layer in self._layers], dim=-1)
        return tokens.unflatten(1, [side // transformer.config.patch_size for side in crops.shape[-2:]])

    def _remembered(self, crop: Tensor, folder: Path) -> Tensor:
        key = hashlib.sha256(repr((self._name, self._layers, tuple(crop.shape))).encode())
        key.update(crop.cpu().contiguous().numpy().data)
        path = folder / f"{key.hexdigest()[:32]}.npy"
        if not path.exists():
            with atomic_path(path) as partial:
                np.save(partial, self._encode(crop[None])[0].half().cpu().numpy())
        return torch.from_numpy(np.load(path))
