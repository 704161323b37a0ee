import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmrgbtdog.cli.main import main
from mmrgbtdog.errors import InputError
from mmrgbtdog.jobs.journal import Journal
from mmrgbtdog.shard import Shard, share


def job(out, shard=None, seed=1, count=7, overwrite=False, stop_at=None):
    """Writes a file for each number, then their list. Returns the numbers that this call did."""
    journal = Journal(out, {"seed": seed}, ["list", "items"], overwrite, shard, inputs=count)
    waiting = share(range(count), shard)[len(list(journal)) :]
    for number in waiting:
        if number == stop_at:
            return None
        (journal.folder / "items").mkdir(exist_ok=True)
        (journal.folder / "items" / str(number)).write_text(str(seed))
        journal.append(number)
    if not shard:
        (journal.folder / "list").write_text(str(list(journal)))
    journal.finish()
    return list(waiting)


def tree(out):
    return {path.relative_to(out): path.is_file() and path.read_text() for path in out.rglob("*")}


@pytest.fixture
def whole(tmp_path_factory):
    out = tmp_path_factory.mktemp("whole")
    job(out)
    return out


@given(items=st.integers(0, 200), count=st.integers(1, 30), together=st.integers(1, 9))
def test_shares_are_even_runs_that_make_up_the_whole(items, count, together):
    shares = [share(range(items), Shard(number + 1, count), together) for number in range(count)]
    assert [item for run in shares for item in run] == list(range(items))
    assert all(run[0] % together == 0 for run in shares if run)
    assert max(map(len, shares)) <= items / count + together


@pytest.mark.parametrize("text", ["0/4", "5/4", "2", "-1/4", "1/0", "/4", "1/99999", "1.5/4"])
def test_a_wrong_shard_is_explained(text, tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["synth", "photos", "--count", "1", "--out", str(tmp_path), f"--shard={text}"])
    assert "I/N" in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.parametrize("count", [1, 3, 11])
def test_shards_merge_in_order_whichever_ran_first(count, tmp_path, whole):
    for number in range(count, 0, -1):
        job(tmp_path, Shard(number, count))
    assert job(tmp_path) == []
    assert tree(tmp_path) == tree(whole)
    with pytest.raises(InputError, match="--overwrite"):
        job(tmp_path, Shard(1, count))


@pytest.mark.parametrize("overwrite", [False, True])
def test_missing_and_unfinished_shards_are_named_and_no_work_is_lost(overwrite, tmp_path, whole):
    job(tmp_path, Shard(1, 4))
    job(tmp_path, Shard(3, 4), stop_at=4)
    with pytest.raises(InputError, match="shards 2, 4 of 4 not started; shard 3 of 4 not finished"):
        job(tmp_path, overwrite=overwrite)
    assert [job(tmp_path, Shard(number, 4)) for number in (1, 2, 3, 4)] == [[], [1, 2], [4], [5, 6]]
    assert job(tmp_path, overwrite=overwrite) == []
    assert tree(tmp_path) == tree(whole)


@pytest.mark.parametrize(("change", "name"), [({"seed": 2}, "seed"), ({"count": 8}, "list of inputs")])
def test_a_shard_of_another_job_is_named(change, name, tmp_path, whole):
    job(tmp_path, Shard(1, 2))
    job(tmp_path, Shard(2, 2), **change)
    with pytest.raises(InputError, match=f"shard 2 of 2 ran with other {name} than"):
        job(tmp_path)
    job(tmp_path, Shard(2, 2), overwrite=True)
    job(tmp_path)
    assert tree(tmp_path) == tree(whole)


def test_two_splits_are_not_mixed(tmp_path):
    job(tmp_path, Shard(1, 2))
    job(tmp_path, Shard(2, 3))
    with pytest.raises(InputError, match=r"N = \[2, 3\]"):
        job(tmp_path)


def test_a_shard_keeps_off_an_unfinished_whole_job(tmp_path):
    job(tmp_path, stop_at=2)
    with pytest.raises(InputError, match="not in shards"):
        job(tmp_path, Shard(1, 2))


def test_earlier_results_stay_until_the_merge(tmp_path, whole):
    job(tmp_path, seed=9)
    earlier = tree(tmp_path)
    for number in (1, 2):
        job(tmp_path, Shard(number, 2), overwrite=True)
    assert earlier.items() <= tree(tmp_path).items()
    job(tmp_path)
    assert tree(tmp_path) == tree(whole)


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_merge_can_be_interrupted_at_any_step(overwrite, tmp_path, whole, monkeypatch):
    def counted(function):
        def step(*arguments):
            steps.append(function)
            if len(steps) == last:
                raise KeyboardInterrupt
            return function(*arguments)

        return step

    ready = tmp_path / "ready"
    if overwrite:
        job(ready, seed=9)
    for number in (1, 2):
        job(ready, Shard(number, 2), overwrite=overwrite)
    for last in range(1, 40):
        out, steps = shutil.copytree(ready, tmp_path / str(last)), []
        with monkeypatch.context() as patch:
            for owner, name in ((shutil, "move"), (shutil, "rmtree"), (Path, "rename"), (Path, "replace")):
                patch.setattr(owner, name, counted(getattr(owner, name)))
            try:
                job(out, overwrite=overwrite)
                break
            except KeyboardInterrupt:
                pass
        assert job(out, overwrite=overwrite) == []
        assert tree(out) == tree(whole)
    assert 8 < last < 39
