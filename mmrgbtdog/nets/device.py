"""Choosing where networks run."""

import torch

from mmrgbtdog.errors import InputError


def choose_device(name: str | None = None) -> torch.device:
    """The named device, checked; by default CUDA when it is there."""
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.ones(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"The device {name!r} is not available here. Leave it out, or use cpu.") from error
