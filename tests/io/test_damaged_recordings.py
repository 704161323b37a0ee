from functools import partial

import numpy as np
import pytest
from damage import check_reader, damaged_bytes
from toy_recordings import cluster, depth_cluster, write_bag, write_mkv

from mmrgbtdog.io.depth import open_recording

SOUND = [depth_cluster(frame) for frame in range(5)]


def read_whole(path):
    """Which of the written frames come out, and the problems."""
    recording = open_recording(path)
    frames = list(recording.frames())
    assert [frame.number for frame in frames] == list(range(len(frames)))
    assert (np.diff([frame.time_s for frame in frames]) > 0).all()
    assert {frame.depth.shape for frame in frames} == {(recording.camera.height, recording.camera.width)}
    return [int(frame.depth[-1, -1]) - 2000 for frame in frames], recording.problems


def test_kinect_depth_is_big_endian_millimetres(tmp_path):
    assert read_whole(write_mkv(tmp_path / "a.mkv", SOUND)) == ([0, 1, 2, 3, 4], [])


@pytest.mark.parametrize("compression", [None, "LZ4", "BZ2"])
def test_a_bag_gives_its_own_depth_unit(tmp_path, compression):
    path = write_bag(tmp_path / "a.bag", compression=compression, metres_per_unit=0.00025)
    assert read_whole(path) == ([0, 1, 2, 3, 4, 5], [])
    assert open_recording(path).metres_per_unit == 0.00025


@pytest.mark.parametrize(
    "damaged",
    [cluster(200, b"short"), bytes(len(SOUND[2])), depth_cluster(2, 10**9), depth_cluster(2, 0)],
    ids=["a short packet", "zeroed", "a time far ahead", "a time behind"],
)
def test_a_damaged_frame_in_an_mkv_is_named_and_the_others_are_kept(tmp_path, damaged):
    path = write_mkv(tmp_path / "a.mkv", [*SOUND[:2], damaged, *SOUND[3:]])
    frames, [problem] = read_whole(path)
    assert frames == [0, 1, 3, 4] and "before frame 2 (0.30 s)" in problem

    resumed = open_recording(path)
    assert [frame.number for frame in resumed.frames({3})] == [3] and resumed.problems == []


def test_damage_that_reaches_the_end_of_an_mkv_is_named(tmp_path):
    frames, [problem] = read_whole(write_mkv(tmp_path / "a.mkv", [*SOUND[:3], bytes(2 * len(SOUND[0]))]))
    assert frames == [0, 1, 2] and "after frame 2 (0.20 s)" in problem


def test_frames_that_the_recorder_dropped_are_no_damage(tmp_path):
    assert read_whole(write_mkv(tmp_path / "a.mkv", SOUND[::2])) == ([0, 2, 4], [])


def test_any_damage_to_an_mkv_is_refused_or_named(tmp_path):
    def read(path):
        frames, problems = read_whole(path)
        assert len(frames) == 3 or problems

    path = write_mkv(tmp_path / "a.mkv", SOUND[:3])
    check_reader(path, read, partial(damaged_bytes, within=path.read_bytes().index(SOUND[0]) + 40))


@pytest.mark.parametrize("compression", [None, "LZ4"])
def test_any_damage_to_a_bag_is_refused_or_named(tmp_path, compression):
    def read(path):
        frames, problems = read_whole(path)
        assert len(frames) == 6 or problems

    def damage(data, rng):
        # The first record is mostly padding.
        start = rng.choice((0, *[4100] * 9))
        return data[:start] + damaged_bytes(data[start:], rng, None if start else 100)

    check_reader(write_bag(tmp_path / "a.bag", compression=compression), read, damage)
