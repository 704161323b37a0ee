"""Whether a job's shards add up to the whole job."""

from collections.abc import Sequence
from pathlib import Path

from mmrgbtdog.errors import InputError
from mmrgbtdog.jobs.workspace import Description, Workspace
from mmrgbtdog.shard import Shard

_MOST_NAMED = 12


def shard_workspace(work: Path, shard: Shard) -> Workspace:
    return Workspace(work / f"{shard.number}-of-{shard.count}")


def finished_shards(out: Path, work: Path, job: Description) -> list[Workspace]:
    """The shards in `work`, if there are any. They must all have finished `job`."""
    start_again = f"To start again instead, delete {work}."
    counts = sorted({int(folder.name.rpartition("-")[2]) for folder in work.glob("[0-9]*-of-*[0-9]")})
    if not counts:
        return []
    if len(counts) > 1:
        raise InputError(
            f"{work} holds shards of {len(counts)} splits, with N = {counts}, not of one. "
            f"Keep the I-of-N folders of one N. {start_again}"
        )
    (count,) = counts
    shards = {number: shard_workspace(work, Shard(number, count)) for number in range(1, count + 1)}
    started = {number: theirs for number, shard in shards.items() if (theirs := shard.description())}
    if others := {number: names for number, theirs in started.items() if (names := job.differences(theirs))}:
        raise InputError(
            f"{out}: {_named(list(others), count)} ran with other {', '.join(next(iter(others.values())))} "
            f"than this run.\nMerge them as they ran, or redo those with `overwrite=True`. {start_again}"
        )
    faults = {
        "not started": [number for number in shards if number not in started],
        "not finished": [number for number in started if not shards[number].finished.exists()],
    }
    if found := [f"{_named(numbers, count)} {fault}" for fault, numbers in faults.items() if numbers]:
        raise InputError(
            f"{out} cannot be merged yet: {'; '.join(found)}.\n"
            f"Run those, each as its own `shard`, and then this again. {start_again}"
        )
    return list(shards.values())


def _named(numbers: Sequence[int], count: int) -> str:
    listed = ", ".join(map(str, numbers[:_MOST_NAMED]))
    more = f" and {len(numbers) - _MOST_NAMED} more" if len(numbers) > _MOST_NAMED else ""
    return f"shard{'s' * (len(numbers) > 1)} {listed}{more} of {count}"
