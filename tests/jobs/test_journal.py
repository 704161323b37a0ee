import pytest

from mmrgbtdog.errors import InputError
from mmrgbtdog.jobs.journal import Journal


def test_resumes_past_half_a_line(tmp_path):
    Journal(tmp_path, {"seed": 1}, []).append("first")
    with (tmp_path / ".journal.jsonl").open("a") as file:
        file.write('"seco')
    journal = Journal(tmp_path, {"seed": 1}, [])
    journal.append("second")
    assert list(journal) == ["first", "second"]


def test_refuses_other_work_unless_told(tmp_path):
    Journal(tmp_path, {"seed": 1}, []).append("first")
    with pytest.raises(InputError, match="unfinished"):
        Journal(tmp_path, {"seed": 2}, [])
    journal = Journal(tmp_path, {"seed": 2}, [], overwrite=True)
    assert list(journal) == []
    journal.finish()
    (tmp_path / "result").touch()
    with pytest.raises(InputError, match="--overwrite"):
        Journal(tmp_path, {"seed": 2}, ["result"])


def test_a_job_that_finished_nothing_does_not_block_the_next(tmp_path):
    Journal(tmp_path, {"seed": 1}, [])
    Journal(tmp_path, {"seed": 2}, []).append("first")
    assert list(Journal(tmp_path, {"seed": 2}, [])) == ["first"]


def test_a_file_is_not_taken_for_the_output_folder(tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(InputError, match="is a file"):
        Journal(tmp_path / "notes", {}, [])
