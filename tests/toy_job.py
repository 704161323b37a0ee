"""The smallest job, and a look at what it leaves."""

from mmrgbtdog.jobs.job import Job
from mmrgbtdog.jobs.step import Values
from mmrgbtdog.shard import share


def job(out, shard=None, seed=1, count=7, stop_at=None, **options):
    """Writes a file for each number, then their list. Returns the numbers that this call did."""
    did = []
    with Job(
        out, "toy", results=["list"], patterns=["items/*"], settings={"seed": seed}, shard=shard, **options
    ) as running:
        for number in share(range(count), shard):
            if number == stop_at:
                return None
            if not (step := running.step(str(number))).done:
                write(step.folder / "items" / str(number), seed)
                step.finish(number)
                did.append(number)
        if not shard:
            write(running.folder / "list", list(Values(running.steps)))
        running.finish()
    return did


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(str(value))


def tree(out):
    return {path.relative_to(out): path.is_file() and path.read_text() for path in out.rglob("*")}
