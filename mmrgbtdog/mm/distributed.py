"""Letting MMEngine's launchers, which assume a GPU for each process, run on CPUs too."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any
from unittest import mock

import torch
from mmengine.model import MMDistributedDataParallel
from mmengine.registry import MODEL_WRAPPERS
from torch import nn


# The Runner looks for wrappers in MMEngine's registry alone, not in MMPose's.
@MODEL_WRAPPERS.register_module()
class AnyDeviceDataParallel(MMDistributedDataParallel):
    """torch refuses the `device_ids` that MMEngine always gives, if the model is on the CPU."""

    def __init__(self, module: nn.Module, device_ids: list[int], **options: Any) -> None:
        on_cpu = next(module.parameters()).device.type == "cpu"
        super().__init__(module, device_ids=None if on_cpu else device_ids, **options)


def launching_on_any_device() -> AbstractContextManager:
    """Within the block, a launcher does not try to claim a GPU where there is none."""
    return nullcontext() if torch.cuda.is_available() else mock.patch("torch.cuda.set_device")
