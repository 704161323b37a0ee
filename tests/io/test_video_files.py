import json
import sqlite3

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.video_masks import PartMasks, Patch, write_part_masks
from mmrgbtdog.io.video_tracks import (
    iter_tracks,
    read_tracks,
    tracks_files,
    write_info,
    write_keypoints,
    write_times,
)

NAMES = ("nose", "banana, ripe")


def write_tracks(folder, dogs=1, frames=5):
    values = np.random.default_rng(0).uniform(0, 1, (frames, dogs, 2, 3)).round(2) * (500, 300, 1)
    values[0] = values[-1, -1] = np.nan
    files = tracks_files(folder / "rex.v2.csv")
    write_keypoints(files.keypoints, NAMES, dogs, [values[:1], values[1:]])
    write_times(files.times, np.arange(frames) / 8)
    write_info(files.info, {"video": "rex.mp4", "width": 500, "height": 300, "frames": frames})
    return files, values


@given(dogs=st.integers(1, 3), frames=st.integers(2, 9), block=st.integers(1, 10))
def test_tracks_come_back_as_written(tmp_path_factory, dogs, frames, block):
    files, values = write_tracks(tmp_path_factory.mktemp("tracks"), dogs, frames)
    tracks = read_tracks(files.keypoints)
    np.testing.assert_allclose(tracks.keypoints, values[..., :2], atol=1e-3)
    np.testing.assert_allclose(tracks.scores, values[..., 2], atol=1e-3)
    assert (tracks.names, len(tracks.individuals), tracks.times_s[-1]) == (NAMES, dogs, (frames - 1) / 8)
    assert [part.first_frame for part in iter_tracks(files.keypoints, block)] == list(range(0, frames, block))


@pytest.mark.parametrize(("dogs", "titles"), [(1, []), (2, ["individuals"])])
def test_the_layout_is_deeplabcuts(tmp_path, dogs, titles):
    lines = write_tracks(tmp_path, dogs)[0].keypoints.read_text().splitlines()
    assert [line.split(",")[0] for line in lines] == ["scorer", *titles, "bodyparts", "coords", *"01234"]
    assert lines[-6] == "coords" + ",x,y,likelihood" * 2 * dogs
    assert lines[-5] == "0" + "," * 6 * dogs


def test_tracks_saved_by_a_spreadsheet_read_the_same(tmp_path):
    files, values = write_tracks(tmp_path, 2)
    text = files.keypoints.read_text().replace(",", ";").replace(".", ",").replace("coords", "Coords")
    files.keypoints.write_text("\ufeffMy dogs\n\n" + text.replace("\n", "\r\n") + ";;;\n", encoding="utf-8")
    np.testing.assert_allclose(read_tracks(files.keypoints).keypoints, values[..., :2], atol=1e-3)


@pytest.mark.parametrize(
    ("which", "change", "cause"),
    [
        ("keypoints", lambda text: text[: text.index("\n4,") + 1], "frames 0 to 4"),
        ("keypoints", lambda text: text.replace("\n2,", "\n2,oops"), "frame 2"),
        ("keypoints", lambda text: text.replace("likelihood", "z", 1), "likelihood"),
        ("keypoints", lambda text: "", "coords"),
        ("times", lambda text: text.replace("0.25", "0.05"), "must rise"),
        ("info", lambda text: json.dumps(json.loads(text) | {"mmrgbtdog_format": 2}), "newer"),
        ("info", lambda text: text.replace("width", "w"), "width"),
    ],
)
def test_spoilt_tracks_are_refused(tmp_path, which, change, cause):
    files, _ = write_tracks(tmp_path)
    getattr(files, which).write_text(change(getattr(files, which).read_text()))
    with pytest.raises(InputError, match=cause):
        read_tracks(files.keypoints)


def test_two_dogs_without_their_names_are_not_taken_for_one(tmp_path):
    files, _ = write_tracks(tmp_path, 2)
    files.keypoints.write_text(files.keypoints.read_text().replace("individuals", "dogs"))
    with pytest.raises(InputError, match="nose has two x columns"):
        read_tracks(files.keypoints)


def test_masks_are_lossless_and_kept_apart_by_dog(tmp_path):
    labels, path = np.random.default_rng(0).integers(0, 24, (2, 10, 12), np.uint8), tmp_path / "a #1?.sqlite"
    write_part_masks(
        path, 3, 40, 30, [(1, 0, Patch.of(labels[0], 3, 5)), (1, 1, Patch.of(labels[1], 28, 20))]
    )
    expected = np.zeros((2, 30, 40), np.uint8)
    expected[0, 5:15, 3:15], expected[1, 20:, 28:] = labels
    with PartMasks(path) as masks:
        np.testing.assert_array_equal([masks.frame(1, 0), masks.frame(1, 1)], expected)
        np.testing.assert_array_equal([masks.frame(1), masks.frame(2)], [expected.sum(0), 0 * expected[0]])
        with pytest.raises(IndexError):
            masks.frame(3)
    sqlite3.connect(path).execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="newer"):
        PartMasks(path)
    path.write_text("something else, of some length" * 9)
    with pytest.raises(InputError, match="not part masks"):
        PartMasks(path)
