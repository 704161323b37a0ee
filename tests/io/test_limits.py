"""Input past the limits of `docs/reference/inputs.md` is refused quickly, in a process with little memory."""

import gzip
import json
import struct
import subprocess
import sys
import zipfile
import zlib

import cv2
import numpy as np
import pytest
from toy_recordings import write_bag

from mmrgbtdog.errors import InputError
from mmrgbtdog.io import depth_folder, depth_series

UNDER_A_CAP = """
import json, pkgutil, resource, sys, time
from pathlib import Path

calls = [(pkgutil.resolve_name(reader), path, more) for reader, path, more in json.load(sys.stdin)]
in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 2**28, -1))
for read, path, more in calls:
    start_s = time.process_time()
    try:
        answer = repr(list(read(Path(path), *more)))
    except Exception as error:
        answer = f"{type(error).__name__}: {error}"
    print(json.dumps([answer, time.process_time() - start_s]))
"""
LENS = {"fx": 9, "fy": 9, "cx": 4, "cy": 3, "metres_per_unit": 0.001}


def huge(path, start=b""):
    """3 GiB that take no room on disk."""
    with path.open("wb") as file:
        file.write(start)
        file.truncate(3 * 2**30)


def png_header(side):
    def write(path):
        header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 16, 0, 0, 0, 0)
        data = bytearray(cv2.imencode(".png", np.zeros((1, 1), np.uint16))[1])
        data[12:33] = header + struct.pack(">I", zlib.crc32(header))
        path.write_bytes(data)

    return write


def huge_depth_frame(path):
    (path.parent / "camera.json").write_text(json.dumps(LENS))
    huge(path, cv2.imencode(".png", np.full((6, 8), 2000, np.uint16))[1].tobytes())


def zip_bomb(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.npy", b"")
        archive.filelist[0].file_size = 2**40


def bag_with_a_bomb(path):
    data = write_bag(path, compression="LZ4").read_bytes()
    at = data.index(b"size=") + len("size=")
    path.write_bytes(data[:at] + b"\xff" * 4 + data[at + 4 :])


def text(content):
    return lambda path: path.write_text(content)


def bvh(hierarchy):
    return text(f"HIERARCHY ROOT a {hierarchy} MOTION Frames: 1 Frame Time: 1\n0")


# A file's name: how to make it, its reader with any further arguments, and the cause to be named.
CASES = {
    "pixels.png": (png_header(13_000), ["images.read_photo"], "more than 150 megapixels"),
    "depth.png": (png_header(5000), ["depth.open_recording"], "up to 4096 x 4096"),
    "frames.y4m": (text("YUV4MPEG2 W9000 H9000 F25:1\nFRAME\n"), ["video.Video"], "larger than 8K"),
    "huge.json": (huge, ["labels.any_format.read_labels"], "over 2 GiB"),
    "nested.json": (text("[" * 10**5), ["labels.any_format.read_labels"], "recursion"),
    "huge camera.json": (huge, ["depth_folder.read_camera"], "over 1 MiB"),
    "nested camera.json": (text("[" * 10**5), ["depth_folder.read_camera"], "recursion"),
    "one line.csv": (huge, ["segments.read_segments"], "line 1 has over"),
    "bomb.xlsx": (zip_bomb, ["scoring.read_scoring"], "unpacks to over 100 MB"),
    "bomb.npz": (zip_bomb, ["arrays.read_arrays", "a fit"], "unpacks to over 2 GiB"),
    "huge.bvh": (huge, ["bvh.read_bvh"], "over 500 MB"),
    "nested.bvh": (bvh("{ JOINT a " * 10**5), ["bvh.read_bvh"], "over 1000 joints"),
    "braceless.bvh": (bvh("x" * 10**6), ["bvh.read_bvh"], "braces"),
    "huge.obj": (huge, ["meshes.read_vertices", 4], "over 200 MB"),
    "bomb.gltf.gz": (
        lambda path: path.write_bytes(gzip.compress(bytes(2**20)) * 3000),
        ["rigged_meshes.read_rigged_mesh"],
        "over 200 MB",
    ),
    "record.bag": (lambda path: huge(path, b"#ROSBAG V2.0\n\0\0\0\x70"), ["depth.open_recording"], "damaged"),
    "bomb.bag": (bag_with_a_bomb, ["depth.open_recording"], "damaged"),
    "nested": (
        lambda path: path.joinpath(*"a" * 101).mkdir(parents=True),
        ["images.find_photos"],
        "over 100 deep",
    ),
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder, calls = tmp_path_factory.mktemp("limits"), []
    for name, (make, (reader, *more), _) in CASES.items():
        make(folder / name)
        calls.append((f"mmrgbtdog.io.{reader}", str(folder / name), more))
    done = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP],
        input=json.dumps(calls),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return dict(zip(CASES, map(json.loads, done.stdout.splitlines()), strict=True))


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
@pytest.mark.parametrize("name", CASES)
def test_the_refusal_is_quick_and_names_the_limit(answers, name):
    answer, cpu_s = answers[name]
    assert answer.startswith("InputError") and name in answer and CASES[name][2] in answer
    assert cpu_s < 5


def test_a_huge_file_among_depth_frames_is_left_out_unread(tmp_path):
    huge_depth_frame(tmp_path / "0.png")
    recording = depth_folder.PngRecording(tmp_path)
    assert list(recording.frames()) == [] and "over 64 MiB" in recording.problems[0]


def test_too_many_frames_are_refused_before_any_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(depth_series, "MAX_PNG_FRAMES", 2)
    for number in range(3):
        (tmp_path / f"{number}.png").touch()
    with pytest.raises(InputError, match="over 2 frames"):
        depth_folder.PngRecording(tmp_path)


def test_a_checkpoint_that_unpacks_to_too_much_is_refused(tmp_path):
    from mmrgbtdog.io.checkpoints import read_checkpoint

    zip_bomb(tmp_path / "a.pth")
    with pytest.raises(InputError, match="unpacks to over 8 GiB"):
        read_checkpoint(tmp_path / "a.pth")
