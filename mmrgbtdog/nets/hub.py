"""Where pretrained models come from: a folder of the user's, or Hugging Face at a pinned revision."""

import os
from pathlib import Path

import numpy as np

from mmrgbtdog.errors import InputError, check_memory

FOLDER_VARIABLE = "MMRGBTDOG_MODELS"
# With a revision, a model cannot change under the weights that were trained on it, and a cached copy is
# used without asking the hub.
REVISIONS = {
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "facebook/detr-resnet-50": "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    "facebook/sam2.1-hiera-tiny": "de431c4043854a71d8101e17995dfe596bf101a5",
}
LEFT_OUT = "mmrgbtdog_hub_weights"  # in an ONNX file's description, before what it leaves out
_WEIGHTS = "model.safetensors"


def local_copy(name: str) -> Path | None:
    copy = Path(os.environ.get(FOLDER_VARIABLE, "."), name)
    return copy if copy.is_dir() else None


def not_fetched(name: str) -> InputError:
    return InputError(
        f"{name}: this pretrained model could not be fetched from huggingface.co. "
        f"Go online once, or put a copy in ${FOLDER_VARIABLE}/{name}."
    )


def hub_weights(name: str) -> dict[str, np.ndarray]:
    """The tensors of one of `REVISIONS`, without importing torch."""
    from huggingface_hub import hf_hub_download
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        copy = local_copy(name)
        return load_file(
            copy / _WEIGHTS if copy else hf_hub_download(name, _WEIGHTS, revision=REVISIONS[name])
        )
    except (OSError, SafetensorError) as error:
        check_memory(error, name)
        raise not_fetched(name) from error
