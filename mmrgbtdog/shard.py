"""One of the equal parts into which a job is cut, for a job array."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from mmrgbtdog.errors import InputError

MAX_SHARDS = 10_000
Item = TypeVar("Item")


@dataclass(frozen=True)
class Shard:
    """Shard `number` of `count`, counted from 1."""

    number: int
    count: int

    def __post_init__(self) -> None:
        if not 1 <= self.number <= self.count <= MAX_SHARDS:
            raise InputError(
                f"There is no shard {self}. In I/N, I runs from 1 to N, and N to {MAX_SHARDS:,}."
            )

    def __str__(self) -> str:
        return f"{self.number}/{self.count}"

    @classmethod
    def parse(cls, text: str) -> "Shard":
        if not (numbers := re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())):
            raise InputError(f"'{text}' is not a shard. Give I/N, such as 2/8 for the second of eight.")
        return cls(int(numbers[1]), int(numbers[2]))


def share(items: Sequence[Item], shard: Shard | None, together: int = 1) -> Sequence[Item]:
    """The run of `items` that falls to `shard`; all of them, for no shard. It may be empty.

    Runs follow one another in the shards' order, and start at multiples of `together`.
    """
    if shard is None:
        return items
    groups = math.ceil(len(items) / together)
    start, stop = (together * (groups * edge // shard.count) for edge in (shard.number - 1, shard.number))
    return items[start:stop]
