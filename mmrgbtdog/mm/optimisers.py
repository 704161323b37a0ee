"""Muon, and mixed precision that also works on a CPU."""

from collections.abc import Iterator
from contextlib import contextmanager

from mmengine.optim import OptimWrapper
from mmpose.registry import OPTIM_WRAPPERS, OPTIMIZERS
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
