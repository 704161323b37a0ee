"""Choosing where networks run."""

import shutil
from importlib.util import find_spec
from typing import TYPE_CHECKING

from mmrgbtdog.errors import InputError, check_memory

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
        check_memory(error)
        raise InputError(f"The device {name!r} is not available here. Leave it out, or use cpu.") from error


def on_cpu(name: str | None = None) -> bool:
    """Whether `choose_device` gives the CPU. Without NVIDIA's driver, this spares importing torch."""
    if name == "cpu" or (name is None and not (shutil.which("nvidia-smi") and find_spec("torch"))):
        return True
    return choose_device(name).type == "cpu"


def mixed_precision(device: "torch.device") -> "torch.autocast":
    """A context that computes in bfloat16 where the hardware has it; emulating it would be slower."""
    import torch

    if device.type == "cuda":
        return torch.autocast("cuda", torch.bfloat16, torch.cuda.is_bf16_supported(including_emulation=False))
    return torch.autocast("cpu", torch.bfloat16, torch.cpu._is_avx512_bf16_supported())
