import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from toy_dogs import REPO
from toy_job import job, tree, write

from mmrgbtdog.errors import InputError
from mmrgbtdog.jobs.digest import fingerprint
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.jobs.journal import Journal
from mmrgbtdog.jobs.record import RECORD_NAME


def test_a_journal_resumes_past_half_a_line(tmp_path):
    Journal(tmp_path / "journal").append("first")
    with (tmp_path / "journal").open("a") as file:
        file.write('"seco')
    journal = Journal(tmp_path / "journal")
    assert journal.read(journal.append("second")) == "second"
    assert list(journal) == ["first", "second"]


def test_finished_steps_show_at_once_and_only_the_record_is_left_hidden(tmp_path):
    job(tmp_path, stop_at=2)
    assert sorted(os.listdir(tmp_path / "items")) == ["0", "1"]
    assert job(tmp_path) == [2, 3, 4, 5, 6]
    assert sorted(os.listdir(tmp_path)) == [RECORD_NAME, "items", "list"]


def test_other_work_is_refused_unless_told(tmp_path):
    job(tmp_path, stop_at=2)
    with pytest.raises(InputError, match="unfinished job with other seed"):
        job(tmp_path, seed=2)
    assert job(tmp_path, seed=2, count=1, overwrite=True) == [0]
    assert os.listdir(tmp_path / "items") == ["0"]
    with pytest.raises(InputError, match="list exists"):
        job(tmp_path, seed=2)


def test_a_job_that_did_nothing_leaves_nothing(tmp_path):
    job(tmp_path, stop_at=0)
    assert tree(tmp_path) == {}


def test_a_file_is_not_taken_for_the_output_folder(tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(InputError, match="is a file"):
        job(tmp_path / "notes")


def test_named_inputs_may_come_and_be_deleted_but_not_be_left_out(tmp_path):
    a, b, c = (tmp_path / name for name in "abc")
    for path in a, b, c:
        path.touch()
    job(tmp_path / "out", inputs=[a, b], stop_at=2)
    with pytest.raises(InputError, match="other inputs"):
        job(tmp_path / "out", inputs=[a, c])
    b.unlink()
    assert job(tmp_path / "out", inputs=[a, c], count=3) == [2]


def test_overwriting_continues_its_own_work_unless_the_program_has_changed(tmp_path, monkeypatch):
    job(tmp_path, seed=9)
    job(tmp_path, overwrite=True, stop_at=2)
    assert job(tmp_path, overwrite=True, count=3) == [2]
    job(tmp_path, overwrite=True, stop_at=2)
    monkeypatch.setattr("mmrgbtdog.jobs.job.program_digest", lambda: "upgraded")
    assert job(tmp_path, overwrite=True, count=3) == [0, 1, 2]


def test_a_damaged_or_deleted_file_is_written_again(tmp_path):
    job(tmp_path, seed=9)
    job(tmp_path, overwrite=True, stop_at=3)
    next(tmp_path.glob(".*/*/staged/items/0")).write_text("0")
    next(tmp_path.glob(".*/*/staged/items/2")).unlink()
    assert job(tmp_path, count=3) == [0, 2]


@pytest.mark.parametrize(
    ("name", "why"), [("list", "was changed"), ("items/3", "was changed"), ("items/8", "is not")]
)
def test_a_users_file_is_never_replaced_and_the_work_waits(tmp_path, name, why):
    job(tmp_path, seed=9)
    write(tmp_path / name, "mine")
    earlier = tree(tmp_path)
    with pytest.raises(InputError, match=f"{name} {why}"):
        job(tmp_path, count=9, overwrite=True)
    assert earlier.items() <= tree(tmp_path).items()
    (tmp_path / name).unlink()
    assert len(job(tmp_path, count=9, overwrite=True)) == (9 if name == "list" else 0)


def test_an_edited_result_is_not_removed_as_stale(tmp_path):
    job(tmp_path)
    write(tmp_path / "items/5", "mine")
    job(tmp_path, count=1, overwrite=True)
    assert sorted(os.listdir(tmp_path / "items")) == ["0", "5"]


def test_steps_in_a_chain_are_reused_up_to_the_first_that_changed(tmp_path):
    def run(*texts):
        did, memory = [], ""
        with Job(tmp_path, "chain", patterns=["*.txt"], overwrite=True, reuse=True) as chain:
            for place, text in enumerate(texts):
                if not (step := chain.step(str(place), text, memory)).done:
                    write(step.folder / f"{place}.txt", memory + text)
                    step.finish(memory + text)
                    did.append(text)
                memory = step.value
            chain.finish()
        return did

    assert [run(*"ab"), run(*"abc"), run(*"aBc"), run(*"a")] == [["a", "b"], ["c"], ["B", "c"], []]
    assert [path.name for path in tmp_path.glob("*.txt")] == ["0.txt"]


def test_a_file_of_the_same_size_and_date_is_still_another(tmp_path):
    prints = set()
    for content in b"ab", b"ac":
        (tmp_path / "photo").write_bytes(content * 50_000)
        os.utime(tmp_path / "photo", ns=(0, 0))
        prints.add(fingerprint(tmp_path / "photo"))
    assert len(prints) == 2


def test_results_reach_a_folder_on_another_disk(tmp_path, monkeypatch):
    def within_one_folder(source, target):
        if Path(target).parent == tmp_path / "items" != Path(source).parent:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        replace(source, target)

    replace = os.replace
    monkeypatch.setattr(os, "replace", within_one_folder)
    job(tmp_path)
    assert len(os.listdir(tmp_path / "items")) == 7


def test_a_second_run_is_refused_until_the_first_is_killed(tmp_path):
    code = (
        "import sys, pathlib, toy_job; toy_job.write = lambda *_: input('running'); "
        "toy_job.job(pathlib.Path(sys.argv[1]))"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (REPO, REPO / "tests")))}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], env=environment, **pipes) as first:
        assert first.stdout.read(7) == b"running"
        with pytest.raises(InputError, match="another run"):
            job(tmp_path, overwrite=True)
        first.kill()
    assert len(job(tmp_path)) == 7
