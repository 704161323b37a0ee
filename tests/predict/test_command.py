import json
import shutil

import pytest
from toy_dogs import write_boxes

from mmrgbtdog.cli.main import main
from mmrgbtdog.predict.network import DogNetwork


@pytest.fixture
def job(toy_set, toy_run, tmp_path):
    """A copy of the toy photos, and a call that runs `predict` on them into a folder among them."""
    photos = shutil.copytree(toy_set[0] / "Images", tmp_path / "photos")
    write_boxes(tmp_path / "boxes.json", toy_set[1][:-1])

    def predict(*more):
        options = ["--out", photos / "out", "--model", toy_run[1], "--boxes", tmp_path / "boxes.json", *more]
        return main(["predict", str(photos), *map(str, options)])

    return photos, predict


def results(photos):
    return json.loads((photos / "out" / "annotations.json").read_text())


def test_every_photo_is_listed_and_untrained_outputs_are_absent(job):
    photos, predict = job
    assert predict("--keypoints", "stanfordextra") == 0
    found = results(photos)
    assert [image["file_name"] for image in found["images"]] == [f"breed/{n}.png" for n in range(8)]
    assert len(found["annotations"]) == 7
    dog = found["annotations"][0]
    assert [slot for slot, flag in enumerate(dog["keypoints"][2::3]) if flag] == [0, 6, 16]
    assert dog["keypoints"][3:6] == [0, 0, 0]
    assert "part_map" not in found["images"][0]
    assert len(list((photos / "out" / "overlays" / "breed").iterdir())) == 8


def test_bad_and_missing_photos_are_named_and_the_rest_is_done(job, capsys):
    photos, predict = job
    cut = photos / "breed" / "1.png"
    cut.write_bytes(cut.read_bytes()[:200])
    (photos / "breed" / "2.png").unlink()
    assert predict() == 1
    missing, truncated = capsys.readouterr().err.splitlines()
    assert "2.png" in missing
    assert "1.png" in truncated
    assert len(results(photos)["annotations"]) == 5


def test_results_are_kept_unless_overwritten_and_never_read_as_input(job, capsys):
    photos, predict = job
    predict()
    first = results(photos)
    assert predict("--keypoints", "ap10k") == 1
    assert "--overwrite" in capsys.readouterr().err
    assert results(photos) == first
    assert predict("--overwrite") == 0
    assert results(photos) == first


def test_an_interrupted_run_resumes_without_repeating(job, monkeypatch):
    photos, predict = job
    calls, read_dog = [], DogNetwork.__call__

    def interrupted_once(*arguments):
        calls.append(1)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return read_dog(*arguments)

    monkeypatch.setattr(DogNetwork, "__call__", interrupted_once)
    assert (predict(), predict(), len(calls)) == (130, 0, 8)
    resumed = results(photos)
    predict("--overwrite")
    assert results(photos) == resumed


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--model", "no model"), ("--device", "not available"), ("--boxes", "no such label")],
)
def test_a_mistake_is_one_line(job, capsys, option, cause):
    assert job[1](option, "nonsense") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
