"""Choosing where networks run."""

import shutil
from typing import TYPE_CHECKING

from mmrgbtdog.errors import InputError

if TYPE_CHECKING:
    import torch


def choose_device(name: str | None = None) -> "torch.device":
    """The named device, checked; by default CUDA when it is there."""
    import torch

    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.ones(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"The device {name!r} is not available here. Leave it out, or use cpu.") from error


def on_cpu(name: str | None = None) -> bool:
    """Whether `choose_device` gives the CPU. Without NVIDIA's driver, this spares importing torch."""
    if name == "cpu" or (name is None and shutil.which("nvidia-smi") is None):
        return True
    return choose_device(name).type == "cpu"
