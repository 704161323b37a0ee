"""What the jobs that work through many frames do to use both cores, and to spare the kernel."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")


@contextmanager
def frame_by_frame() -> Iterator[None]:
    """Set the process up for a long run of small pieces of work, in threads of the job's own."""
    # glibc reuses freed blocks up to the largest that it has yet seen freed, to a limit of 32 MiB.
    # Otherwise each frame-sized array is mapped afresh, and paid for page by page.
    np.empty(31 << 20, np.uint8)
    # BLAS threads would spin on the core that decoding needs.
    with threadpool_limits(1, "blas"):
        yield


def in_two_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """For work that is mostly compiled. More threads would only queue for the interpreter."""
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(work, items))
