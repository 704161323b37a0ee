"""Results with no record, as 0.2.0 left them: they can be overwritten, and users' files among them stay."""

import shutil
from pathlib import Path

import pytest
from toy_dogs import REPO

from mmrgbtdog.cli.main import main
from mmrgbtdog.jobs.record import RECORD_NAME, Record
from mmrgbtdog.jobs.unrecorded import listed_by

RELEASED = REPO / "tests/released/0.1.0"


def names(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("folder", "index"), [("fit", "annotations.json"), ("synth", "annotations.json"), ("pen", "scene.json")]
)
def test_an_index_lists_all_that_a_release_wrote(folder, index):
    assert set(listed_by(RELEASED / folder, index)) == names(RELEASED / folder)


@pytest.mark.parametrize(
    ("first", "second", "own"),
    [
        ("predict photos clips", "predict photos clips --no-overlays", "overlays/x.jpg.jpg"),
        ("report clips", "report walk.mp4 --name Rex", "tracks/notes.csv"),
        ("kennel pen", "kennel pen --no-overlay", "tables/mine.csv"),
    ],
)
def test_they_are_replaced_on_request_and_nothing_else_is(first, second, own, user_folder, capsys):
    assert main([*first.split(), "--out", "out"]) == main([*second.split(), "--out", "fresh"]) == 0
    Path("out", RECORD_NAME).unlink()
    Path("out", own).write_text("mine")
    assert main([*second.split(), "--out", "out"]) == 1
    assert "add --overwrite" in capsys.readouterr().err
    assert main([*second.split(), "--out", "out", "--overwrite"]) == 0
    assert names(Path("out")) == {own, *names(Path("fresh"))}
    assert Record(Path("out")).files == Record(Path("fresh")).files


@pytest.mark.parametrize("name", ["annotations.json", "walk.csv"])
def test_a_users_file_is_not_taken_for_one(name, user_folder, capsys):
    shutil.copy("walk.mp4", "photos")
    assert main(["predict", "photos", "--out", "photos", "--no-overlays"]) == 0
    Path("photos", RECORD_NAME).unlink()
    Path("photos", name).write_text('{"info": {}, "images": [], "annotations": []}')
    assert main(["predict", "photos", "--out", "photos", "--overwrite"]) == 1
    assert f"{name} is not mmrgbtdog's" in capsys.readouterr().err
