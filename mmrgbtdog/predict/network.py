"""A trained checkpoint, run on boxes without MMPose."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from mmrgbtdog import schema
from mmrgbtdog.crop import Crop
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.checkpoints import read_checkpoint
from mmrgbtdog.io.digest import digest
from mmrgbtdog.nets.backbones import BACKBONES
from mmrgbtdog.nets.head import DogHead
from mmrgbtdog.nets.pretrained import PIXEL_MEAN, PIXEL_STD, normalise
from mmrgbtdog.zoo import ZOO

CARD_KEY = "mmrgbtdog"
FORMAT_VERSION = 1
SHIPPED = {"accurate": ZOO / "accurate.pth"}
# A checkpoint's author must not choose what we fetch, or from where.
_ENCODERS = tuple(f"facebook/dinov2-{size}" for size in ("small", "base", "large", "giant"))
_MAX_CROP_PX = 2048


@dataclass(frozen=True)
class Dog:
    """One dog, in the photo's pixels. What the model was never trained for is NaN or None."""

    box_xyxy: np.ndarray
    score: float
    keypoints: np.ndarray  # (48, 2) in the schema's order
    keypoint_scores: np.ndarray  # (48,)
    silhouette: np.ndarray | None  # (H, W) bool
    part_map: np.ndarray | None  # (H, W) uint8


class DogNetwork:
    """`model` is a shipped model's name or the path of a checkpoint from `tools/train.py`."""

    def __init__(self, model: str | Path, device: torch.device) -> None:
        path = SHIPPED.get(str(model), Path(model))
        if not path.suffix and not path.exists():
            raise InputError(
                f"There is no model {str(model)!r}. Use {', '.join(SHIPPED)} or a checkpoint's path."
            )
        checkpoint = read_checkpoint(path)
        try:
            self._build(checkpoint["meta"][CARD_KEY], checkpoint["state_dict"], path)
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, RuntimeError) as error:
            raise InputError(
                f"{path}: not an mmrgbtdog photo checkpoint. Use one trained from configs/rgbt_dog."
            ) from error
        self.fingerprint = digest(path)
        self._device = device
        for module in (self._backbone, self._head):
            module.eval().to(device)

    def _build(self, card: dict[str, Any], weights: dict[str, torch.Tensor], path: Path) -> None:
        if card["format"] > FORMAT_VERSION:
            raise InputError(f"{path}: written by a newer mmrgbtdog. Upgrade to load it.")
        model = card["model"]
        backbone, head, scaling = dict(model["backbone"]), dict(model["head"]), model["data_preprocessor"]
        backbone_class = BACKBONES.get(backbone.pop("type"))
        usual_input = (tuple(scaling["mean"]), tuple(scaling["std"])) == (PIXEL_MEAN, PIXEL_STD)
        if not (
            backbone_class
            and head.pop("type") == "DogHourglassHead"
            and not model.get("neck")
            and card["input_size"]
            and usual_input
            and scaling.get("bgr_to_rgb")
        ):
            raise InputError(
                f"{path}: parts of this model run only in MMPose. Use init_model and inference_topdown."
            )
        if backbone.get("name", _ENCODERS[0]) not in _ENCODERS:
            raise InputError(
                f"{path}: it asks for the encoder {backbone['name']!r}, which is not one of facebook/dinov2. "
                "If you trust that, use init_model and inference_topdown with its config."
            )
        if not all(weight.isfinite().all() for weight in weights.values()):
            raise InputError(
                f"{path}: its weights hold NaN or infinity. Use an epoch before training diverged."
            )
        width, height = card["input_size"]
        if not (0 < min(width, height) <= max(width, height) <= _MAX_CROP_PX and 0 < card["padding"] < 10):
            raise ValueError("no such crop")
        backbone.pop("cache_dir", None)
        head.pop("init_cfg", None)
        self._backbone = _loaded(backbone_class(**backbone), weights, "backbone.")
        self._head = _loaded(DogHead(**head), weights, "head.net.")
        self._size, self._padding = (int(width), int(height)), card["padding"]
        self._flip_test = (model.get("test_cfg") or {}).get("flip_test", False)

    @property
    def trained_keypoints(self) -> set[str]:
        """The schema's names of the keypoints that it can give."""
        trained = self._head.trained_keypoints.tolist()
        return {name for name, known in zip(self._head.keypoint_set.ours, trained, strict=True) if known}

    @torch.inference_mode()
    def __call__(self, rgb: np.ndarray, box_xyxy: np.ndarray, box_score: float = 1.0) -> Dog:
        crop = Crop.of_box(box_xyxy.astype(np.float32), self._size, self._padding)
        pixels = normalise(crop.cut_image(rgb)[None], self._device)
        mirrored = self._backbone(pixels.flip(-1)) if self._flip_test else None
        reading = self._head.read(self._backbone(pixels), self._size, mirrored)

        keypoints, scores = np.full((len(schema.KEYPOINTS), 2), np.nan), np.zeros(len(schema.KEYPOINTS))
        trained = self._head.trained_keypoints.cpu().numpy()
        slots = np.array(self._head.keypoint_set.indices)[trained]
        keypoints[slots] = crop.to_photo(reading.keypoints[0].cpu().numpy()[trained])
        scores[slots] = reading.scores[0].cpu().numpy()[trained]
        parts = crop.paste_labels(reading.parts[0].cpu().numpy(), *rgb.shape[:2])
        return Dog(
            box_xyxy,
            box_score * float(scores[slots].mean() if len(slots) else 1),
            keypoints,
            scores,
            parts > 0 if self._head.trained_silhouette else None,
            parts if self._head.trained_parts else None,
        )


def _loaded(module: nn.Module, weights: dict[str, torch.Tensor], prefix: str) -> Any:
    module.load_state_dict(
        {key.removeprefix(prefix): w for key, w in weights.items() if key.startswith(prefix)}
    )
    return module
