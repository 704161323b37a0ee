"""Running a generator on another core, a few items ahead of its user."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import TypeVar

Item = TypeVar("Item")
_AHEAD = 4


@contextmanager
def prefetch(source: Generator[Item, None, None]) -> Iterator[Iterator[Item]]:
    """The items of `source`, of which none may be None. Its errors reach the user in their turn."""
    with closing(source), ThreadPoolExecutor(1) as pool:

        def items() -> Iterator[Item]:
            coming = deque(pool.submit(next, source, None) for _ in range(_AHEAD))
            while (item := coming.popleft().result()) is not None:
                coming.append(pool.submit(next, source, None))
                yield item

        yield items()
