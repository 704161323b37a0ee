"""What several commands share."""

import argparse
import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mmrgbtdog.errors import InputError
from mmrgbtdog.shard import Shard


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where the results go")
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results in DIR")


def add_shard_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--shard",
        type=_shard,
        metavar="I/N",
        help="do part I of N, from 1; when all are done, the same command without --shard merges them",
    )


def _shard(text: str) -> Shard:
    try:
        return Shard.parse(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def add_time_options(group: "argparse._ArgumentGroup", action: str = "store") -> None:
    for flag, meaning in ("--start-s", "from this time as the file plays"), ("--end-s", "up to this time"):
        group.add_argument(flag, type=_time_s, action=action, metavar="S", help=f"{meaning}: 65 or 1:05")
    group.add_argument(
        "--slow-motion", type=float, action=action, metavar="N", help="it plays N times slower than life"
    )


def _time_s(text: str) -> float:
    from mmrgbtdog.io.written_times import elapsed_s

    try:
        return elapsed_s(text.strip())
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{text!r} is not a time. Give the like of 65 or 1:05.") from error


def collect_garbage_rarely() -> None:
    """Searching the many objects of torch and transformers for garbage slows their import, and the exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


@contextmanager
def importing_quickly() -> Iterator[None]:
    """The same for a job that must go on collecting garbage: only what the block makes is left alone."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
