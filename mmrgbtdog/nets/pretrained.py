"""Pretrained models from Hugging Face, and the input scaling that they share."""

from typing import Any

import torch

from mmrgbtdog.errors import check_memory
from mmrgbtdog.nets.hub import REVISIONS, local_copy, not_fetched

PIXEL_MEAN = (123.675, 116.28, 103.53)
PIXEL_STD = (58.395, 57.12, 57.375)


def fetch(kind: Any, name: str, **options: Any) -> Any:
    """A `transformers` model or config, by hub name or folder. One under `$MMRGBTDOG_MODELS` comes first."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        return kind.from_pretrained(local_copy(name) or name, revision=REVISIONS.get(name, "main"), **options)
    except OSError as error:
        check_memory(error, name)
        raise not_fetched(name) from error
    finally:  # They are the whole program's settings.
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def load_pretrained(model_class: Any, name: str, **options: Any) -> Any:
    """The model, frozen."""
    return fetch(model_class, name, use_safetensors=True, **options).eval().requires_grad_(False)


def normalise(rgb: torch.Tensor) -> torch.Tensor:
    """(B, H, W, 3) uint8 RGB to the (B, 3, H, W) floats that ImageNet-scaled networks take."""
    pixels = rgb.float()
    return ((pixels - pixels.new_tensor(PIXEL_MEAN)) / pixels.new_tensor(PIXEL_STD)).permute(0, 3, 1, 2)
