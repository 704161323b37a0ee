"""The DINOv2 encoder under the `accurate` model: frozen, or tuned by low-rank adapters (LoRA)."""

import hashlib
from collections.abc import Sequence
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.parametrize import register_parametrization

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.nets.pretrained import load_pretrained

DEFAULT_ENCODER = "facebook/dinov2-small"


@cache
def _transformer(name: str, device: torch.device) -> Any:
    from transformers import Dinov2Model

    # On a CPU the fused attention kernel is several times slower than plain products, at these lengths.
    attention = "eager" if device.type == "cpu" else "sdpa"
    return load_pretrained(Dinov2Model, name, attn_implementation=attention).to(device)


class _Adapter(nn.Module):
    """Adds a product of two thin matrices, at first zero, to a weight."""

    def __init__(self, inputs: int, outputs: int, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(rank, inputs) * inputs**-0.5)
        self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, weight: Tensor) -> Tensor:
        with torch.autocast(weight.device.type, enabled=False):
            return weight + self.up @ self.down


class DinoEncoder(nn.Module):
    """Gives the crops themselves and the patch features of `layers`, joined along channels.

    The transformer is no submodule, so checkpoints and optimisers never hold it.

    Args:
        name: A hub name or a folder.
        layers: Counted from 1.
        cache_dir: Where to keep the features of training crops, filed by their pixels (0.5 MB each).
            It pays only if crops repeat: see the `RepeatViews` transform.
        adapted_layers: How many layers, up to the last of `layers`, are tuned. Only adapters are stored.
        rank: Of each adapter.
        width: The encoder's channels, for the adapters.
        frozen: Leave the adapters as they were loaded.
    """

    def __init__(
        self,
        name: str = DEFAULT_ENCODER,
        layers: Sequence[int] = (9, 12),
        cache_dir: str | None = None,
        adapted_layers: int = 0,
        rank: int = 32,
        width: int = 384,
        frozen: bool = False,
    ) -> None:
        super().__init__()
        if adapted_layers and not frozen and cache_dir is not None:
            raise InputError("An encoder with adapted_layers changes as it trains. Set its cache_dir=None.")
        self.name, self._layers, self._cache_dir = name, tuple(layers), cache_dir
        # A layer's linear maps in order: query, key, value, their output, and the perceptron's two.
        shapes = [(width, width)] * 4 + [(width, 4 * width), (4 * width, width)]
        self.adapters = nn.ModuleList(_Adapter(*shape, rank) for shape in shapes * adapted_layers)
        self.adapters.requires_grad_(not frozen)
        self._adapted: dict[torch.device, Any] = {}

    def transformer(self, device: torch.device) -> Any:
        """The frozen transformer, which encoders share, or a copy of it that bears our adapters."""
        if not self.adapters:
            return _transformer(self.name, device)
        if device not in self._adapted:
            with torch.inference_mode(False):
                own = deepcopy(_transformer(self.name, device))
                layers = own.encoder.layer[: max(self._layers)]
                linear = [module for module in layers.modules() if isinstance(module, nn.Linear)]
                for module, adapter in zip(linear[-len(self.adapters) :], self.adapters, strict=True):
                    register_parametrization(module, "weight", adapter)
            self._adapted = {device: own}
        return self._adapted[device]

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        if self.training and self._cache_dir is not None:
            features = self._remembered(crops, Path(self._cache_dir)).to(crops)
        else:
            features = self._encode(crops)
        return crops, features.permute(0, 3, 1, 2)

    def _encode(self, crops: Tensor) -> Tensor:
        """(B, h, w, channels)."""
        transformer = self.transformer(crops.device)
        states = [transformer.embeddings(crops)]
        for layer in transformer.encoder.layer[: max(self._layers)]:
            states.append(layer(states[-1]))
        tokens = torch.cat([transformer.layernorm(states[layer][:, 1:]) for layer in self._layers], dim=-1)
        return tokens.unflatten(1, [int(side) // transformer.config.patch_size for side in crops.shape[-2:]])

    def _remembered(self, crops: Tensor, folder: Path) -> Tensor:
        encoder = hashlib.sha256(repr((self.name, self._layers, tuple(crops.shape[1:]))).encode())
        for weight in self.adapters.parameters():
            encoder.update(weight.cpu().numpy().data)
        paths = []
        for crop in crops:
            key = encoder.copy()
            key.update(crop.cpu().contiguous().numpy().data)
            paths.append(folder / f"{key.hexdigest()[:32]}.npy")
        if new := [row for row, path in enumerate(paths) if not path.exists()]:
            for row, features in zip(new, self._encode(crops[new]), strict=True):
                with atomic_path(paths[row]) as partial:
                    np.save(partial, features.half().cpu().numpy())
        return torch.from_numpy(np.stack([np.load(path) for path in paths]))
