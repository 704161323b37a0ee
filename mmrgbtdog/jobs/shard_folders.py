"""Where a job's shards keep their work, and whether they add up to the whole job."""

import json
from collections.abc import Sequence
from pathlib import Path

from mmrgbtdog.errors import InputError
from mmrgbtdog.shard import Shard

FINISHED = ".finished"
_MOST_NAMED = 12


def shard_folder(shards: Path, shard: Shard) -> Path:
    return shards / f"{shard.number}-of-{shard.count}"


def finished_shards(shards: Path, journal_name: str, header: bytes) -> list[Path]:
    """Every shard's folder, in order, once all have finished the job that `header` describes."""
    start_again = f"To start again instead, delete {shards}."
    counts = sorted({int(folder.name.rpartition("-")[2]) for folder in shards.glob("[0-9]*-of-*[0-9]")})
    if len(counts) != 1:
        raise InputError(
            f"{shards} holds shards of {len(counts)} splits, with N = {counts}, not of one. "
            f"Keep the I-of-N folders of one N. {start_again}"
        )
    (count,) = counts
    folders = {number: shard_folder(shards, Shard(number, count)) for number in range(1, count + 1)}
    journals = {n: folder / journal_name for n, folder in folders.items() if (folder / journal_name).exists()}
    if others := {n: names for n, path in journals.items() if (names := _other_settings(path, header))}:
        raise InputError(
            f"{shards.parent}: {_named(list(others), count)} ran with other {next(iter(others.values()))} "
            f"than this command.\nRepeat the shards' command, or redo those with --overwrite. {start_again}"
        )
    faults = {
        "not started": [number for number in folders if number not in journals],
        "not finished": [number for number in journals if not (folders[number] / FINISHED).exists()],
    }
    if found := [f"{_named(numbers, count)} {fault}" for fault, numbers in faults.items() if numbers]:
        raise InputError(
            f"{shards.parent} cannot be merged yet: {'; '.join(found)}.\n"
            f"Run those with --shard I/{count}, then repeat this command. {start_again}"
        )
    return list(folders.values())


def _other_settings(journal: Path, header: bytes) -> str:
    with journal.open("rb") as lines:
        theirs, ours = json.loads(lines.readline()), json.loads(header)
    return ", ".join(name for name in theirs | ours if theirs.get(name) != ours.get(name))


def _named(numbers: Sequence[int], count: int) -> str:
    listed = ", ".join(map(str, numbers[:_MOST_NAMED]))
    more = f" and {len(numbers) - _MOST_NAMED} more" if len(numbers) > _MOST_NAMED else ""
    return f"shard{'s' * (len(numbers) > 1)} {listed}{more} of {count}"
