"""Stopping a description in a file from building a network that fills the memory."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from torch import nn


@contextmanager
def building_at_most(numbers: int, tensors: int) -> Iterator[None]:
    """Within the block, a parameter past either limit raises `ValueError`.

    Layers register a parameter before they fill it, so its memory has not been touched by then.
    """
    thread = threading.current_thread()

    def count(module: nn.Module, name: str, parameter: nn.Parameter) -> None:
        nonlocal numbers, tensors
        if threading.current_thread() is thread:
            numbers, tensors = numbers - parameter.numel(), tensors - 1
            if min(numbers, tensors) < 0:
                raise ValueError("the network is larger than its weights")

    with nn.modules.module.register_module_parameter_registration_hook(count):
        yield
