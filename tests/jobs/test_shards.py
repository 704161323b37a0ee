import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_job import job, tree

from mmrgbtdog.cli.main import main
from mmrgbtdog.errors import InputError
from mmrgbtdog.shard import Shard, share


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
    with pytest.raises(InputError, match="overwrite"):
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


def test_a_shard_of_another_job_is_named(tmp_path, whole):
    job(tmp_path, Shard(1, 2))
    job(tmp_path, Shard(2, 2), seed=2)
    with pytest.raises(InputError, match="shard 2 of 2 ran with other seed than"):
        job(tmp_path)
    job(tmp_path, Shard(2, 2), overwrite=True)
    job(tmp_path)
    assert tree(tmp_path) == tree(whole)


def test_two_splits_are_not_mixed(tmp_path):
    job(tmp_path, Shard(1, 2))
    job(tmp_path, Shard(2, 3))
    with pytest.raises(InputError, match=r"N = \[2, 3\]"):
        job(tmp_path)


def test_the_merge_does_what_the_shards_did_not_see(tmp_path, whole):
    for number in (1, 2):
        job(tmp_path, Shard(number, 2), count=6)
    assert job(tmp_path) == [6]
    assert tree(tmp_path) == tree(whole)


def test_earlier_results_stay_until_the_merge(tmp_path, whole):
    job(tmp_path, seed=9)
    earlier = tree(tmp_path)
    for number in (1, 2):
        job(tmp_path, Shard(number, 2), overwrite=True)
    assert earlier.items() <= tree(tmp_path).items()
    job(tmp_path)
    assert tree(tmp_path) == tree(whole)
