import json
from datetime import datetime
from io import BytesIO
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rosbags.rosbag1 import Reader, Writer

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.depth import open_recording
from mmrgbtdog.io.named_times import time_in_name
from mmrgbtdog.io.segments import SegmentRow, read_segments, write_segments

LENS = {"fx": 40, "fy": 40, "cx": 20, "cy": 15, "metres_per_unit": 0.001}
BAG = "recording-realsense-bag/single_depth_color_640x480.bag"
MKV = "recording-azure-kinect-mkv/recording.mkv"


def folder_of(folder, names=("2.png", "10.PNG", "1.png"), **camera):
    for index, name in enumerate(names):
        (folder / name).write_bytes(cv2.imencode(".png", np.full((30, 40), 2000 + index, np.uint16))[1])
    (folder / "camera.json").write_text(json.dumps(LENS | camera), encoding="utf-8-sig")
    return folder


def contents(recording):
    return [(pytest.approx(frame.time_s, abs=1e-5), frame.depth[0, 0]) for frame in recording.frames()]


def test_natural_order_and_fps(tmp_path):
    (folder_of(tmp_path, fps=4) / "._1.png").write_bytes(b"resource fork")
    recording = open_recording(tmp_path)
    assert contents(recording) == [(0, 2002), (0.25, 2000), (0.5, 2001)]
    assert [frame.number for frame in recording.frames({2})] == [2]


@pytest.mark.parametrize(
    "table",
    [
        "file,time_s\n10.PNG,7\n1.png,5\n2.png,5.5\n",
        "\ufeffNight 1\r\n\r\nFile;Time_s\r\n1.png;5\r\n;\r\n2.png;5,5\r\n10.PNG;7\r\n",
        "frame\ttime_s\n0\t5\n1\t5.5\n2\t7\n",
        "file,time_s\n-,s\n1.PNG,5 s\n2.png,5.5\u00a0s\nfile,time_s\n10.png,7 s\nTotal,17.5\n",
    ],
)
def test_timestamps_win_over_fps(tmp_path, table):
    (folder_of(tmp_path, fps=4) / "timestamps.csv").write_bytes(table.encode())
    assert contents(open_recording(tmp_path)) == [(5, 2002), (5.5, 2000), (7, 2001)]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("file,time_s\n1.png,5\n2.png,6\n", r"no time for 10\.PNG"),
        ("time_s\n1\n3\n2\n", "Times must rise"),
        ("time_s\n1\nsoon\n", "line 3: time_s is 'soon'"),
        ("time_s\n1\n2\n3\n4\n", "line 5: more times than PNGs"),
        ("time_s\n1700000000000\n1700000000100\n1700000000200\n", "cannot be seconds"),
        ("time_s\n0.75\n0.750001\n0.750002\n", "not seconds"),
        ("time_s\n46042.75\n46042.75\n46042.75001\n", "Save 8 decimals"),
        ("file,ms\n1.png,5\n", "no header names"),
    ],
)
def test_bad_timestamps(tmp_path, table, message):
    (folder_of(tmp_path) / "timestamps.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        open_recording(tmp_path)


@pytest.mark.parametrize(
    "times",
    [
        ("46042.75", "46042.75000579", "46042.75002315"),
        ("2026-01-20 18:00:00", "2026-01-20 18:00:00.5", "2026-01-20T18:00:02.000"),
    ],
)
def test_timestamps_as_a_spreadsheets_dates(tmp_path, times):
    (folder_of(tmp_path) / "timestamps.csv").write_text("\n".join(["time_s", *times]))
    recording = open_recording(tmp_path)
    assert contents(recording) == [(0, 2002), (0.5, 2000), (2, 2001)]
    assert recording.start == datetime(2026, 1, 20, 18).astimezone()


@pytest.fixture
def two_hours_east(set_zone):
    set_zone("EET-2")


@pytest.mark.parametrize(
    "name",
    [
        "frame_20130630T165905.5Z.png",
        "2013-06-30_18-59-05-500.png",
        "2013-06-30T17-59-05.5+0100.png",
        "1372611545.5.png",
        "Depth_1372611545500.00.png",
        "1372611545500000000.png",
    ],
)
def test_times_in_names(name, two_hours_east):
    assert time_in_name(name) == pytest.approx(1372611545.5, abs=1e-5)


@pytest.mark.parametrize(
    ("clock", "hour"),
    [
        (" 10-00-00 PM", 22),
        ("_120000am", 0),
        (" at 12.00.00\u202fPM", 12),
        ("_120000_amy", 12),
        ("T220000_am", 22),
    ],
)
def test_a_name_can_tell_the_time_by_a_twelve_hour_clock(clock, hour):
    assert time_in_name(f"pen 2026-03-14{clock}.mp4") == datetime(2026, 3, 14, hour).timestamp()


def test_a_counter_after_the_start_time_is_no_fraction_of_a_second(tmp_path):
    names = [f"2024-01-05_21-00-00_{count:04}.png" for count in range(3)]
    with pytest.raises(InputError, match="frames have no times"):
        open_recording(folder_of(tmp_path, names))
    assert contents(open_recording(folder_of(tmp_path, names, fps=4))) == [
        (0, 2000),
        (0.25, 2001),
        (0.5, 2002),
    ]


def test_side_files_are_found_in_any_case(tmp_path):
    (folder_of(tmp_path, fps=4) / "camera.json").rename(tmp_path / "Camera.JSON")
    (tmp_path / "Timestamps.CSV").write_text("time_s\n5\n5.5\n7\n")
    assert contents(open_recording(tmp_path)) == [(5, 2002), (5.5, 2000), (7, 2001)]


TIMED = [f"depth_177352560{second}.5.png" for second in (0, 1, 3)]
COUNTED = ["frame_0.png", "frame_1.png", "frame_2.png"]


@pytest.mark.parametrize(("names", "times_s"), [(TIMED, [0, 1, 3]), (COUNTED, [0, 0.25, 0.5])])
def test_copies_and_pictures_among_the_frames_are_passed_over(tmp_path, names, times_s):
    folder_of(tmp_path, names, fps=4)
    stem = names[1].removesuffix(".png")
    for copy in f"{stem} - Copy", f"{stem} - Kopie (2)", f"{stem} (1)", f"{stem}_copy", f"Copy of {stem}":
        (tmp_path / f"{copy}.png").write_bytes((tmp_path / names[1]).read_bytes())
    for picture in "frame.png", *(f"color_{number}.png" for number in range(9)):
        cv2.imwrite(str(tmp_path / picture), np.zeros((30, 40, 3), np.uint8))
    (tmp_path / "@eaDir" / names[0]).mkdir(parents=True)
    (tmp_path / "old.png").mkdir()
    recording = open_recording(tmp_path)
    assert contents(recording) == list(zip(times_s, [2000, 2001, 2002], strict=True))
    assert recording.problems == []


@pytest.mark.parametrize("names", [TIMED, COUNTED])
@pytest.mark.parametrize("stray", ["depth_background.png", "{} - Copy.png"])
def test_a_stray_depth_image_is_named_and_costs_no_times(tmp_path, names, stray):
    expected = contents(open_recording(folder_of(tmp_path, names, fps=4)))
    stray = stray.format(names[0].removesuffix(".png"))
    recording = open_recording(folder_of(tmp_path, [*names, stray], fps=4))
    assert contents(recording) == expected
    [problem] = recording.problems
    assert stray in problem


def test_an_oddly_named_frame_counts_if_the_timestamps_list_it(tmp_path):
    folder_of(tmp_path, ["0.png", "1.png", "last.png"])
    (tmp_path / "timestamps.csv").write_text("file,time_s\n0.png,0\n1.png,1\nlast.png,3")
    assert contents(open_recording(tmp_path)) == [(0, 2000), (1, 2001), (3, 2002)]


def test_infrared_frames_beside_the_depth_are_passed_over(tmp_path):
    folder_of(tmp_path, ["0_depth.png", "1_depth.png", "0_ir.png", "1_ir.png"], fps=4)
    assert contents(open_recording(tmp_path)) == [(0, 2000), (0.25, 2001)]


def test_a_recording_in_two_named_parts_keeps_both(tmp_path):
    folder_of(tmp_path, ["a_0.png", "a_1.png", "b_0.png"], fps=4)
    assert contents(open_recording(tmp_path)) == [(0, 2000), (0.25, 2001), (0.5, 2002)]


def test_named_times_order_the_frames(tmp_path):
    recording = open_recording(folder_of(tmp_path, ["1372611545.5.png", "1372611545.25.png"]))
    assert contents(recording) == [(0, 2001), (0.25, 2000)]
    assert recording.clock_s == 1372611545.25


@pytest.mark.parametrize(
    ("camera", "message"),
    [
        ({}, "frames have no times"),
        ({"fps": 10, "metres_per_unit": 1}, "puts the scene 2e\\+03 m away"),
        ({"fps": 10, "metres_per_unit": 0.0001}, r"puts the scene 0\.2 m away"),
        ({"fps": 10, "fx": 0.8}, "do not fit 40 x 30"),
        ({"fps": "ten"}, "fps is 'ten'"),
    ],
)
def test_bad_camera_files(tmp_path, camera, message):
    with pytest.raises(InputError, match=message):
        open_recording(folder_of(tmp_path, **camera))


def test_a_camera_file_as_people_type_it(tmp_path):
    typed = '// pen 4\n{"fx": "40", "FY": 40, "cx": "20,5", "cy": 15, "metres_per_unit": 1e-3, "fps": 4,\n}'
    (folder_of(tmp_path) / "camera.json").write_text(typed, "utf-16")
    assert open_recording(tmp_path).camera.matrix.tolist() == [[40, 0, 20.5], [0, 40, 15], [0, 0, 1]]


def test_camera_file_may_lie_elsewhere(tmp_path):
    moved = (folder_of(tmp_path, fps=1, metres_per_unit=0.0002) / "camera.json").rename(
        tmp_path / "other.json"
    )
    with pytest.raises(InputError, match=r"camera\.json is missing.*`camera`"):
        open_recording(tmp_path)
    assert open_recording(tmp_path, moved).metres_per_unit == 0.0002


@pytest.mark.parametrize(("shape", "message"), [((30, 40), "8-bit grey"), ((30, 40, 3), "a colour picture")])
def test_pictures_of_depth_are_refused(tmp_path, shape, message):
    cv2.imwrite(str(folder_of(tmp_path, []) / "0.png"), np.full(shape, 90, np.uint8))
    with pytest.raises(InputError, match=message):
        open_recording(tmp_path)


@pytest.mark.parametrize(
    ("name", "frames", "fx", "cx", "median"), [(BAG, 2, 390.43, 331.39, 1471), (MKV, 1, 504.61, 332.78, 1491)]
)
def test_real_recordings(shared_data, name, frames, fx, cx, median):
    recording = open_recording(shared_data / name)
    first, *others = recording.frames()
    assert (1 + len(others), recording.metres_per_unit, recording.problems) == (frames, 0.001, [])
    assert (recording.camera.fx, recording.camera.cx) == pytest.approx((fx, cx), abs=0.01)
    assert np.median(first.depth[first.depth > 0]) == median


def longer_bag(source, path):
    with Reader(source) as reader, Writer(path) as writer:
        for old, time_ns, data in reader.messages([c for c in reader.connections if "Depth" in c.topic]):
            if old.topic not in [new.topic for new in writer.connections]:
                new = writer.add_connection(old.topic, old.msgtype, msgdef=old.msgdef.data, md5sum=old.digest)
                for copy in range(8 if old.topic.endswith("image/data") else 1):
                    writer.write(new, time_ns + copy * 10**8, data)


def longer_mkv(source, path):
    """Repeat the cluster that holds the one capture, with new times, and correct the segment's size."""
    data = source.read_bytes()
    start = data.rindex(bytes.fromhex("1f43b675"))
    cluster = data[start : start + 7 + (int.from_bytes(data[start + 4 : start + 7], "big") & 0x1FFFFF)]
    copies = [cluster[:15] + (copy * 10**5).to_bytes(3, "big") + cluster[18:] for copy in range(1, 9)]
    body = data[52:start] + b"".join(copies)
    path.write_bytes(data[:45] + len(body).to_bytes(7, "big") + body)


@pytest.mark.parametrize(("name", "lengthen"), [(BAG, longer_bag), (MKV, longer_mkv)])
def test_a_truncated_recording_keeps_its_frames_and_says_where_it_stopped(
    shared_data, tmp_path, name, lengthen
):
    path = tmp_path / name.partition("/")[2]
    lengthen(shared_data / name, path)
    whole, data = open_recording(path), path.read_bytes()
    assert [frame.time_s for frame in whole.frames()] == pytest.approx(np.arange(8) / 10)
    assert whole.problems == []

    path.write_bytes(data[: int(0.55 * len(data))])
    cut = open_recording(path)
    assert len(list(cut.frames())) == 4
    [problem] = cut.problems
    assert "after frame 3 (0.30 s)" in problem
    for size in 0, 10, 13, 200, 60000:
        path.write_bytes(data[:size])
        with pytest.raises(InputError):
            open_recording(path)


def test_a_bag_with_a_damaged_message_definition_is_refused(shared_data, tmp_path):
    path = tmp_path / "damaged.bag"
    longer_bag(shared_data / BAG, path)
    path.write_bytes(path.read_bytes().replace(b"uint32 height", b"???????????? "))
    with pytest.raises(InputError, match="damaged before its first frame"):
        open_recording(path)


def test_ordinary_video_is_refused(tmp_path):
    stored = BytesIO()
    with av.open(stored, "w", format="matroska") as video:
        track = video.add_stream("mpeg4", width=64, height=48)
        video.mux([*track.encode(av.VideoFrame(64, 48, "yuv420p")), *track.encode()])
    for name, message in (
        ("a.mkv", "no 16-bit DEPTH track"),
        ("a.mp4", "ordinary video"),
        ("a.bag", "not a ROS bag"),
    ):
        (tmp_path / name).write_bytes(stored.getvalue())
        with pytest.raises(InputError, match=message):
            open_recording(tmp_path / name)


@given(st.integers(0, 1000))
def test_segments_round_trip(tmp_path_factory, seed):
    rng, path = np.random.default_rng(seed), tmp_path_factory.getbasetemp() / "segments.csv"
    segments = rng.uniform(-50, 700, (3, 7, 2, 2))
    segments[rng.random((3, 7)) < 0.3] = np.nan
    write_segments(path, (SegmentRow(2 * i, i / 10, one, {"clip": "a, b"}) for i, one in enumerate(segments)))
    rows = read_segments(path)
    np.testing.assert_allclose([row.segments for row in rows], segments, atol=0.0051)
    assert (rows[2].frame, rows[2].time_s, rows[2].tags) == (4, 0.2, {"clip": "a, b"})


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("0,0,snout,1,2,3,4", "no part is called 'snout'"),
        ("0,0,head,1,2,,", "Give all four"),
        ("0,0,head,1,2,3,4\n0,0,Head,1,2,3,4", "line 3: frame 0 has a second head"),
        ("1.5,0,head,1,2,3,4", "Count frames from 0"),
        ("0,0,head,1,5,2,3,4", "more cells"),
    ],
)
def test_bad_segments(tmp_path, lines, message):
    (tmp_path / "labels.csv").write_text("frame,time_s,part,x0,y0,x1,y1\n" + lines)
    with pytest.raises(InputError, match=message):
        read_segments(tmp_path / "labels.csv")


def test_a_frame_in_two_splits_is_refused(tmp_path):
    (tmp_path / "labels.csv").write_text(
        "frame,time_s,part,x0,y0,x1,y1,split\n0,0,head,1,2,3,4,train\n0,0,tail,1,2,3,4,test"
    )
    with pytest.raises(InputError, match="line 3: frame 0 has another split"):
        read_segments(tmp_path / "labels.csv")


def test_a_recordings_name_stays_text_in_a_spreadsheet(tmp_path):
    row = SegmentRow(0, 0, np.zeros((7, 2, 2)), {"recording": Path("=cmd.bag"), "offset": -1})
    write_segments(tmp_path / "segments.csv", [row])
    assert read_segments(tmp_path / "segments.csv")[0].tags == {"recording": "'=cmd.bag", "offset": "-1"}
