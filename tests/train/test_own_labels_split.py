"""What `train` makes of a user's labels before any network runs."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_frames import SquarePredictor, write_square_video

from mmrgbtdog import InputError, pick_frames, schema
from mmrgbtdog.io.labels.dog import LabelledDog
from mmrgbtdog.train.own_labels.held_out import hold_out
from mmrgbtdog.train.own_labels.meanings import with_meanings
from mmrgbtdog.train.own_labels.reading import OwnLabels, read_own_labels


def labels_of(frames):
    """Each frame is a video's number and a pose's. A pose recurs elsewhere in the picture, with noise."""
    rng, dogs = np.random.default_rng(0), []
    for number, (video, pose) in enumerate(frames):
        points = 100 * np.random.default_rng(pose).random((12, 2)) + rng.normal(0, 1, (12, 2)) + 7 * number
        points[number % 12] = np.nan
        dogs.append(LabelledDog(Path(f"video{video}/img{number}.png"), np.array([0, 0, 9, 9]), points))
    return OwnLabels(
        list("abcdefghijkl"), dogs, {d.photo: None for d in dogs}, np.zeros((len(dogs), 12), bool)
    )


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 25)), min_size=1, max_size=40))
def test_no_held_out_pose_is_trained_on(frames):
    split = hold_out(labels_of(frames))
    held = {frames[row][1] for row in split.held_out}
    assert split.train == [row for row, (_, pose) in enumerate(frames) if pose not in held]


def test_the_end_of_each_video_is_held_out_or_else_whole_videos():
    assert hold_out(labels_of([(n // 10, n) for n in range(20)])).held_out == [8, 9, 18, 19]
    assert hold_out(labels_of([(n // 4, n) for n in range(20)])).held_out == [0, 1, 2, 3]
    assert hold_out(labels_of([(0, 0)] * 20)).held_out == []


def test_the_models_own_points_are_told_from_corrections_and_never_scored(tmp_path):
    video, out = write_square_video(tmp_path / "walk.mp4", range(4, 100, 6), rate=1), tmp_path / "out"
    picked = pick_frames(video, out, 16, model=SquarePredictor())
    untouched = read_own_labels([out], None)
    assert not untouched.corrected_photos and not hold_out(untouched).held_out

    export = shutil.copy(picked.tool_files / "label-studio.json", out / "project-1-at-2026.json")
    with pytest.raises(InputError, match="may hold your corrections"):
        read_own_labels([out], None)
    assert len(read_own_labels([out / "labeled-data", export], None).dogs) == 16

    table = next(out.rglob("Collected*.csv"))
    rows = [line.split(",") for line in table.read_text().splitlines()]
    for row in rows[3:13]:
        row[3] = str(float(row[3]) + 1)
    table.write_text("\n".join(map(",".join, rows)))
    corrected = read_own_labels([out], None)
    assert corrected.corrected_photos == set(picked.frames[:10])
    assert corrected.unmoved.sum() == untouched.unmoved.sum() - 10
    assert hold_out(corrected).held_out == [8, 9]


def test_a_name_that_tells_nothing_means_the_keypoint_that_it_lies_on():
    rng, index = np.random.default_rng(0), schema.KEYPOINT_INDEX
    predicted, sizes = 100 * rng.random((9, 48, 2)), np.full(9, 100.0)
    labelled = predicted[:, [index["left_hand"], index["nose"], index["nose"], 0]] + rng.normal(
        0, 1, (9, 4, 2)
    )
    labelled[:, 3] = 100 * rng.random((9, 2))
    names = ["pfote_links", "nose", "2", "collar"]
    assert with_meanings(names, {}, labelled, predicted, sizes) == ["pfote_links=left_hand", *names[1:]]
    assert with_meanings(names, {"pfote_links": "left_toe"}, labelled, predicted, sizes)[0].endswith(
        "=left_toe"
    )
    with pytest.raises(InputError, match="`meanings` has 'paw'"):
        with_meanings(names, {"paw": "left_toe"}, labelled, predicted, sizes)
