import json
import shutil

import pytest
import torch
from toy_dogs import write_boxes

from mmrgbtdog.cli.main import main
from mmrgbtdog.nets.recipe import CARD_KEY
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


def files(photos):
    out = photos / "out"
    return {p.relative_to(out).as_posix(): p.read_bytes() for p in out.rglob("*") if p.is_file()}


def test_dogs_come_in_the_order_of_their_boxes(job, toy_set, tmp_path):
    photos, predict = job
    first, second = toy_set[1][:2]
    entries = [second, first, second | {"img_bbox": [5, 6, 50, 40]}]
    write_boxes(tmp_path / "boxes.json", entries)
    assert predict() == 0
    assert [(dog["image_id"], dog["bbox"]) for dog in results(photos)["annotations"]] == [
        (number, entry["img_bbox"]) for number, entry in zip((2, 1, 2), entries, strict=True)
    ]


def test_a_video_and_a_box_off_its_photo_are_named(job, toy_set, tmp_path, capsys):
    photos, predict = job
    (photos / "clip.MOV").touch()
    write_boxes(tmp_path / "boxes.json", [toy_set[1][0], toy_set[1][1] | {"img_bbox": [500, 0, 50, 50]}])
    assert predict() == 1
    video, box = capsys.readouterr().err.splitlines()
    assert "clip.MOV: videos" in video
    assert "1.png: the box" in box
    assert len(results(photos)["annotations"]) == 1


def test_overwriting_keeps_earlier_results_until_the_end_and_then_none(
    job, toy_set, tmp_path, monkeypatch, capsys
):
    photos, predict = job
    predict()
    (photos / "out" / "overlays" / "mine.jpg").touch()
    earlier = files(photos)
    (photos / "breed" / "7.png").unlink()
    write_boxes(tmp_path / "boxes.json", toy_set[1][1:2])

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(DogNetwork, "__call__", interrupt)
        assert predict("--overwrite") == 130
    assert "interrupted" in capsys.readouterr().err
    assert files(photos).items() > earlier.items()
    assert predict() == 0
    assert set(files(photos)) == set(earlier) - {"overlays/breed/7.png.jpg"}
    assert files(photos)["overlays/breed/0.png.jpg"] != earlier["overlays/breed/0.png.jpg"]


def test_overwriting_never_costs_the_boxes_or_leaves_nothing(job, capsys):
    photos, predict = job
    predict()
    earlier = files(photos)
    assert predict("--overwrite", "--boxes", photos / "out" / "annotations.json") == 1
    assert "replace these labels" in capsys.readouterr().err
    for photo in (photos / "breed").iterdir():
        photo.write_text("damaged")
    assert predict("--overwrite") == 1
    assert files(photos) == earlier


@pytest.mark.parametrize("cause", ["encoder", "NaN", "not an mmrgbtdog"])
def test_an_unsound_checkpoint_is_refused(job, toy_run, tmp_path, capsys, cause):
    checkpoint = torch.load(toy_run[1], weights_only=False)
    card = checkpoint["meta"][CARD_KEY]
    if cause == "encoder":
        card["model"]["backbone"] = {"type": "DinoEncoder", "name": str(tmp_path)}
    elif cause == "NaN":
        next(iter(checkpoint["state_dict"].values())).fill_(torch.nan)
    else:
        card["input_size"] = [4096, 0]
    torch.save(checkpoint, tmp_path / "bad.pth")
    assert job[1]("--model", tmp_path / "bad.pth") == 1
    assert cause in capsys.readouterr().err.partition("bad.pth")[2]
