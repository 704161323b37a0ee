"""Our readers against the SDK's own playback. `realsense/record.py` made the files."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timezone
from pathlib import Path

import numpy as np
import pytest
from damage import check_reader, damaged_bytes

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.depth import open_recording
from mmrgbtdog.io.realsense import FrameClock, RecordedFrame

FOLDER = Path(__file__).parent / "realsense"
RECORDINGS = sorted([*FOLDER.glob("*.bag"), *FOLDER.glob("*.db3")])


@pytest.mark.parametrize("path", RECORDINGS, ids=lambda path: path.name)
def test_a_paused_recording_reads_as_the_sdk_plays_it(path):
    played = json.loads(path.with_suffix(".json").read_text())
    recording = open_recording(path)
    frames, camera = list(recording.frames()), recording.camera
    lens = [
        camera.width,
        camera.height,
        camera.fx,
        camera.fy,
        camera.cx,
        camera.cy,
        *recording.distortion[:5],
    ]
    assert lens == pytest.approx(played["lens"])
    for frame, expected in zip(frames, played["frames"], strict=True):
        assert (frame.depth[0].tolist(), frame.depth.sum()) == (expected["first_row"], expected["sum"])
        assert recording.metres_per_unit == pytest.approx(expected["metres_per_unit"])
        elapsed_ms = expected["timestamp_ms"] - played["frames"][0]["timestamp_ms"]
        assert frame.time_s == pytest.approx(elapsed_ms / 1000, abs=1e-6)
    assert [round(frame.time_s, 3) for frame in frames] == [0, 0.1, 0.2, 0.8, 0.9]
    assert recording.start == datetime(2026, 3, 14, 22, tzinfo=timezone.utc)
    assert (recording.serial, recording.problems) == (played["serial"], [])


@pytest.mark.parametrize(
    ("file_s", "stamps_s", "arrivals_s", "expected_s"),
    [
        ([0, 1, 2, 3], [4293.5, 4294.5, 0.53, 1.53], [0, 1, 2, 3], [0, 1, 2, 3]),
        ([0, 1, 2, 3], [4293.5, 4294.5, 0.53, 1.53], None, [0, 1, 2, 3]),
        ([0, 1, 2, 3], [10, 11, 716, 717], [0, 1, 5001, 5002], [0, 1, 5001, 5002]),
        ([0, 1, 2, 3], [10, 11, 1.8e9, 1.8e9 + 1], None, [0, 1, 2, 3]),
        ([0, 1, 2, 3], [10, 900, 12, 13], [0, 1, 2, 3], [0, 1, 2, 3]),
        ([0, 1, 2, 3], [5000, 5001, 1402, 1403], [0, 1, -3598, -3597], [0, 1, 2, 3]),
        ([0, 1, 2, 3], [10, 11, 70, 71], None, [0, 1, 60, 61]),
    ],
    ids=["wrap", "wrap alone", "pause over a wrap", "other clock", "damage", "clock set back", "pause"],
)
def test_the_frames_clock_runs_on(file_s, stamps_s, arrivals_s, expected_s):
    told = [{"system_time": f"{1e3 * (1.8e9 + s):f}"} for s in arrivals_s] if arrivals_s else [{}] * 4
    first, *others = (RecordedFrame(*one, None) for one in zip(file_s, stamps_s, [0] * 4, told, strict=True))
    assert [0, *map(FrameClock(first).time_s, others)] == pytest.approx(expected_s)


def edited(tmp_path, statement):
    path = Path(shutil.copy(FOLDER / "2.59.2-plain.db3", tmp_path / "a #1 é%.db3"))
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(statement)
    return path


def test_a_unit_that_changes_is_converted(tmp_path):
    doubled = "CAST(replace(data, 'depth_units=0.000250', 'depth_units=0.000500') AS BLOB)"
    last = "SELECT max(id) FROM messages WHERE instr(data, CAST('depth_units' AS BLOB))"
    recording = open_recording(edited(tmp_path, f"UPDATE messages SET data = {doubled} WHERE id = ({last})"))
    assert [frame.depth[0, 0] for frame in recording.frames()] == [8000, 8001, 8002, 8008, 2 * 8009]


def test_a_recording_of_colour_alone_is_refused(tmp_path):
    with pytest.raises(InputError, match="no RealSense depth stream"):
        open_recording(edited(tmp_path, "DELETE FROM topics WHERE name LIKE '%Depth_0%'"))


def test_a_db3_that_is_cut_short_keeps_its_frames(tmp_path):
    path = tmp_path / "cut.db3"
    path.write_bytes((FOLDER / "2.59.2-plain.db3").read_bytes()[:-4096])
    recording = open_recording(path)
    assert 0 < len(list(recording.frames())) < 5
    [problem] = recording.problems
    assert "cut short" in problem


def test_a_damaged_page_costs_only_its_own_frames(tmp_path):
    data, path = bytearray((FOLDER / "2.59.2-plain.db3").read_bytes()), tmp_path / "a.db3"
    page = data.index(np.array([8002, 8005], "<u2").tobytes()) // 4096
    data[4096 * page : 4096 * (page + 1)] = bytes(4096)
    path.write_bytes(data)
    recording = open_recording(path)
    values = [frame.depth[0, 0] for frame in recording.frames()]
    assert (values[0], values[-1]) == (8000, 8009) and 8002 not in values
    assert "damaged frames" in recording.problems[0]


@pytest.mark.parametrize("name", ["2.58.4-compressed.db3", "2.59.2-compressed.db3"])
def test_damage_gives_sound_frames_or_a_refusal(tmp_path, name):
    def read(path):
        frames = list(open_recording(path).frames())
        assert (np.diff([frame.time_s for frame in frames]) > 0).all()
        assert {frame.depth.shape for frame in frames} == {(12, 16)}

    check_reader(Path(shutil.copy(FOLDER / name, tmp_path)), read, damaged_bytes)
