import json
import shutil
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from toy_frames import DOUBTFUL_FROM, SquarePredictor, write_square_video

from mmrgbtdog import InputError, pick_frames, read_labels, schema
from mmrgbtdog.cli.main import main
from mmrgbtdog.io import video_samples
from mmrgbtdog.io.images import read_photo
from mmrgbtdog.io.prefilled.frame import read_frame
from mmrgbtdog.io.video import Video
from mmrgbtdog.label import project
from mmrgbtdog.label.selection import select

NAMES = schema.KEYPOINT_SETS["stanfordextra"].names


@pytest.fixture(scope="module")
def model():
    return SquarePredictor()


@pytest.fixture
def walk(tmp_path):
    return write_square_video(
        tmp_path / "my walk#1.mp4", [None] * 5 + [4] * 10 + list(range(8, 100, 4)), rate=2
    )


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def test_doubtful_frames_come_first_and_none_is_empty_or_repeated(model, walk, tmp_path):
    few = pick_frames(walk, tmp_path / "few", 5, model=model).frames
    assert [read_frame(path).boxes_xyxy[0, 0] >= DOUBTFUL_FROM for path in few] == [True] * 5
    every = pick_frames(walk, tmp_path / "all", 100, model=model).frames
    assert sorted(read_frame(path).boxes_xyxy[0, 0] for path in every) == list(range(4, 100, 4))
    decoded = {f"img{frame.index:04}.png": frame.rgb for frame in Video(walk).frames()}
    assert all(np.array_equal(read_photo(path), decoded[path.name]) for path in every)


@pytest.mark.parametrize("second_dog", [False, True])
def test_each_tools_files_read_back_with_no_point_moved(model, tmp_path, second_dog):
    for folder in "ab":  # one name twice
        write_square_video(
            tmp_path / folder / "walk.mp4", range(4 + 2 * (folder == "b"), 40, 12), 10, second_dog
        )
    out = tmp_path / "out"
    picked = pick_frames([tmp_path / "a", tmp_path / "b"], out, 6, model=model)
    expected = [dog[schema.KEYPOINT_SETS["stanfordextra"].indices] for dog in _shown(model, picked.frames)]
    shutil.unpack_archive(picked.tool_files / "cvat.zip", tmp_path / "cvat")
    tables = {suffix: sorted(out.glob(f"labeled-data/*/*{suffix}")) for suffix in (".csv", ".h5")}
    for sources in ([out], *tables.values(), [tmp_path / "cvat"], [picked.tool_files / "label-studio.json"]):
        photos = out if sources[0].suffix == ".json" else None
        names = [name for name in NAMES if "ear_tip" not in name and "eye" not in name]
        dogs = [dog for source in sources for dog in read_labels(source, photos, names)]
        dogs.sort(key=lambda dog: [path.parts[-2:] for path in picked.frames].index(dog.photo.parts[-2:]))
        assert len(dogs) == len(expected) == 6 + 2 * second_dog and all(dog.photo.is_file() for dog in dogs)
        rows = [NAMES.index(name) for name in names]
        np.testing.assert_allclose([dog.keypoints for dog in dogs], np.array(expected)[:, rows], atol=0.0051)
    assert np.isnan(read_labels(out, own=["left_eye"])[0].keypoints).all()
    assert yaml.safe_load((out / "config.yaml").read_text())["multianimalproject"] == second_dog


def _shown(model, frames):
    return [dog.keypoints for path in frames for dog in model(read_photo(path))]


def test_the_tools_set_ups_list_the_keypoints_and_say_that_a_model_placed_them(model, walk, tmp_path):
    tools = pick_frames(walk, tmp_path / "out", 1, model=model).tool_files
    (dog,) = json.loads((tools / "cvat-labels.json").read_text())
    circles = ElementTree.fromstring(f"<svg>{dog['svg']}</svg>").iter("circle")
    assert (
        [point["name"] for point in dog["sublabels"]]
        == [c.get("data-label-name") for c in circles]
        == [*NAMES]
    )
    labels = ElementTree.parse(tools / "label-studio.xml").findall("KeyPointLabels/Label")
    assert [label.get("value") for label in labels] == [*NAMES]
    coco = zipfile.ZipFile(tools / "cvat.zip").read("annotations/person_keypoints_default.json").decode()
    texts = [(tools / name).read_text() for name in ("label-studio.json", "../README.txt", "../config.yaml")]
    assert all("model-labelled" in text for text in (coco, *texts))


def test_corrections_survive_every_way_of_running_it_again(model, walk, tmp_path):
    out = tmp_path / "out"
    first = pick_frames(walk, out, 4, model=model).frames
    table = first[0].with_name("CollectedData_mmrgbtdog.csv")
    for edited in (table, out / "config.yaml"):
        edited.write_text(edited.read_text() + "\n")
    before = contents(out)
    with pytest.raises(InputError, match="holds frames already"):
        pick_frames(walk, out, 4, model=model)
    with pytest.raises(InputError, match="may hold your corrections"):
        pick_frames(walk, out, 4, model=model, overwrite=True)
    assert contents(out) == before
    second = pick_frames(walk, out, 4, model=model, add=True)
    assert second.tool_files.name == "round2" and not {p.name for p in first} & {
        p.name for p in second.frames
    }
    assert {path for path, old in before.items() if path.read_bytes() != old} == {out / "README.txt"}
    assert len(read_labels(out)) == 8


def test_a_later_round_keeps_to_the_first_ones_keypoints(model, walk, tmp_path):
    out = tmp_path / "out"
    pick_frames(walk, out, 1, model=model, keypoints="ap10k")
    (added,) = pick_frames(walk, out, 1, model=model, add=True).frames
    assert read_frame(added).names == schema.KEYPOINT_SETS["ap10k"].names
    with pytest.raises(InputError, match="ap10k's keypoints"):
        pick_frames(walk, out, 1, model=model, keypoints="rgbt", add=True)


def test_overwrite_replaces_untouched_frames_unless_an_export_needs_them(model, walk, tmp_path):
    out = tmp_path / "out"
    pick_frames(walk, out, 4, model=model)
    pick_frames(walk, out, 2, model=model, add=True)
    kept = pick_frames(walk, out, 1, model=model, overwrite=True).frames
    assert list(out.rglob("*.png")) == kept and not (out / "round2").exists()
    (out / "project-1-at-2026.json").write_text("[]")
    with pytest.raises(InputError, match="project-1"):
        pick_frames(walk, out, 3, model=model, overwrite=True)


def test_an_interrupted_run_does_not_look_at_the_video_again(model, walk, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(project, "write_round", interrupt)
        pick_frames(walk, tmp_path / "out", 3, model=model)
    calls = model.calls
    assert len(pick_frames(walk, tmp_path / "out", 3, model=model).frames) == 3 and model.calls == calls


def test_bad_input_is_named(model, walk, tmp_path, capsys):
    (tmp_path / "broken.mp4").write_bytes(b"no video")
    picked = pick_frames([tmp_path / "broken.mp4", walk], tmp_path / "out", 2, model=model)
    assert len(picked.frames) == 2 and "broken.mp4" in picked.skipped[0]
    with pytest.raises(InputError, match="no dog was found"):
        pick_frames(write_square_video(tmp_path / "empty.mp4", [None] * 3), tmp_path / "none", model=model)
    assert main(["frames", str(walk), "--count", "0", "--out", str(tmp_path / "zero")]) == 1
    assert "--count is 0" in capsys.readouterr().err


def test_seeking_gives_the_frames_that_decoding_does(tmp_path, monkeypatch):
    video = Video(write_square_video(tmp_path / "long.mp4", range(100), rate=5))
    times_s = np.array([0, 0.2, 0.2, 7.4, 19.8])
    decoded = list(video_samples.frames_at(video, times_s))
    monkeypatch.setattr(video_samples, "_SEEK_FROM_S", 1)
    sought = list(video_samples.frames_at(video, times_s))
    assert [index for index, *_ in decoded] == [index for index, *_ in sought] == [0, 1, 37, 99]
    assert all(np.array_equal(one[2], other[2]) for one, other in zip(decoded, sought, strict=True))


@given(st.lists(st.integers(0, 9), max_size=30), st.integers(1, 12), st.sets(st.integers(0, 9)))
def test_selection_gives_as_many_different_ones_as_there_are(poses, count, taken):
    descriptors, doubts = np.array(poses, float).reshape(-1, 1) / 10, np.linspace(0, 1, len(poses))
    chosen = [
        poses[row] for row in select(descriptors, doubts, doubts, count, [np.array([t / 10]) for t in taken])
    ]
    assert len(chosen) == len(set(chosen) - taken) == min(count, len(set(poses) - taken))
