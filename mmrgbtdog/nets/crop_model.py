"""A trained photo network in torch, rebuilt from the card in its checkpoint, without MMPose."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mmrgbtdog.errors import InputError, check_memory
from mmrgbtdog.io.checkpoints import read_checkpoint
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.nets.backbones import BACKBONES
from mmrgbtdog.nets.dino import DinoEncoder
from mmrgbtdog.nets.fine_tuning import build_head
from mmrgbtdog.nets.head import DogHead
from mmrgbtdog.nets.pretrained import PIXEL_MEAN, PIXEL_STD, normalise
from mmrgbtdog.nets.recipe import CARD_KEY, FORMAT_VERSION, Recipe
from mmrgbtdog.nets.size_limit import building_at_most

# A checkpoint's author must not choose what we fetch, or from where.
_ENCODERS = tuple(f"facebook/dinov2-{size}" for size in ("small", "base", "large", "giant"))
_MAX_ENCODER_LAYERS = 40
# Room for what a backbone builds and then drops, such as a classifier.
_UNSTORED_NUMBERS, _UNSTORED_TENSORS = 10**7, 100


class NeedsMMPose(InputError):
    """The model has parts that only MMPose can build."""


class CropModel(nn.Module):
    """From (B, H, W, 3) uint8 RGB crops to `DogHead.probabilities`: the graph that is exported."""

    def __init__(self, backbone: nn.Module, head: DogHead, card: dict[str, Any]) -> None:
        super().__init__()
        self.backbone, self.head = backbone, head
        self.recipe = Recipe(
            crop_size=tuple(map(int, card["input_size"])),
            padding=card["padding"],
            mirror=bool((card["model"].get("test_cfg") or {}).get("flip_test")),
            sigma=head.sigma,
            keypoint_set=head.keypoint_set,
            trained_keypoints=tuple(head.trained_keypoints.tolist()),
            trained_silhouette=bool(head.trained_silhouette),
            trained_parts=bool(head.trained_parts),
            hub_encoder=isinstance(backbone, DinoEncoder),
            global_heads=head.global_heads is not None,
        )

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        return self.head.probabilities(self.backbone(normalise(crops)))

    @torch.inference_mode()
    def predict(self, crops: np.ndarray) -> list[np.ndarray]:
        return [
            maps.cpu().numpy() for maps in self(torch.from_numpy(crops).to(self.head.trained_parts.device))
        ]


def has_usual_input(scaling: dict[str, Any]) -> bool:
    """Whether a config's `data_preprocessor` does what `CropModel` does."""
    given = (tuple(scaling.get("mean", ())), tuple(scaling.get("std", ())), scaling.get("bgr_to_rgb"))
    return given == (PIXEL_MEAN, PIXEL_STD, True)


def load_crop_model(path: Path) -> CropModel:
    checkpoint = read_checkpoint(path)
    try:
        return _build(checkpoint["meta"][CARD_KEY], checkpoint["state_dict"], path).eval()
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, RuntimeError) as error:
        check_memory(error, path)
        raise InputError(
            f"{path}: not an mmrgbtdog photo checkpoint. Use one trained from configs/rgbt_dog."
        ) from error


def _build(card: dict[str, Any], weights: dict[str, Tensor], path: Path) -> CropModel:
    check_format(path, "an mmrgbtdog photo checkpoint", card["format"], FORMAT_VERSION)
    model = card["model"]
    backbone, head, scaling = dict(model["backbone"]), dict(model["head"]), model["data_preprocessor"]
    backbone_class = BACKBONES.get(backbone.pop("type"))
    if not (
        backbone_class
        and head.pop("type") == "DogHourglassHead"
        and not model.get("neck")
        and card["input_size"]
        and has_usual_input(scaling)
    ):
        raise NeedsMMPose(
            f"{path}: parts of this model run only in MMPose. Use init_model and inference_topdown."
        )
    if backbone.get("name", _ENCODERS[0]) not in _ENCODERS:
        raise InputError(
            f"{path}: it asks for the encoder {backbone['name']!r}, which is not one of facebook/dinov2. "
            "If you trust that, use init_model and inference_topdown with its config."
        )
    stored = sum(weight.numel() for weight in weights.values())
    # A tensor can be a view that repeats one number, and each listed layer copies the encoder's features.
    if stored > path.stat().st_size or len(backbone.get("layers", ())) > _MAX_ENCODER_LAYERS:
        raise ValueError("larger than its file")
    if not all(weight.isfinite().all() for weight in weights.values()):
        raise InputError(f"{path}: its weights hold NaN or infinity. Use an epoch before training diverged.")
    backbone.pop("cache_dir", None)
    head.pop("init_cfg", None)
    with building_at_most(stored + _UNSTORED_NUMBERS, len(weights) + _UNSTORED_TENSORS):
        return CropModel(
            _loaded(backbone_class(**backbone), weights, "backbone."),
            _loaded(build_head(**head), weights, "head.net."),
            card,
        )


def _loaded(module: nn.Module, weights: dict[str, Tensor], prefix: str) -> Any:
    module.load_state_dict(
        {key.removeprefix(prefix): w for key, w in weights.items() if key.startswith(prefix)}
    )
    return module
