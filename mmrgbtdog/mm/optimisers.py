"""Muon, and mixed precision that also works on a CPU."""

from collections.abc import Iterator
from contextlib import contextmanager

from mmengine.optim import DefaultOptimWrapperConstructor, OptimWrapper
from mmpose.registry import OPTIM_WRAPPER_CONSTRUCTORS, OPTIM_WRAPPERS, OPTIMIZERS
from torch import nn

from mmrgbtdog.nets.device import mixed_precision
from mmrgbtdog.train.muon import Muon

OPTIMIZERS.register_module("ConvMuon", module=Muon)


@OPTIM_WRAPPERS.register_module()
class BFloat16OptimWrapper(OptimWrapper):
    """Computes in bfloat16 where the CPU or GPU has it. MMEngine's `AmpOptimWrapper` refuses a CPU."""

    @contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        with super().optim_context(model), mixed_precision(next(model.parameters()).device):
            yield


@OPTIM_WRAPPER_CONSTRUCTORS.register_module()
class BFloat16Constructor(DefaultOptimWrapperConstructor):
    """Makes that wrapper the default. A config that named it as its `type` could not take `--amp`."""

    def __init__(self, optim_wrapper_cfg: dict, paramwise_cfg: dict | None = None) -> None:
        super().__init__({"type": "BFloat16OptimWrapper", **optim_wrapper_cfg}, paramwise_cfg)
