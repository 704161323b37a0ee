"""Open a depth recording of any kind, and check that its numbers can be true."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.depth_folder import PngRecording, read_camera
from mmrgbtdog.io.depth_png import depth_png_size
from mmrgbtdog.io.depth_recording import DepthRecording, FileRecording
from mmrgbtdog.io.folders import find_files, natural_order
from mmrgbtdog.io.kinect_mkv import KinectRecording
from mmrgbtdog.io.realsense_bag import RealSenseBag
from mmrgbtdog.io.realsense_db3 import RealSenseDb3

RECORDING_READERS: dict[str, Callable[[Path], FileRecording]] = {
    ".bag": RealSenseBag,
    ".db3": RealSenseDb3,
    ".mkv": KinectRecording,
}
PLAUSIBLE_MEDIAN_DEPTH_M = (0.4, 8.0)
PLAUSIBLE_FIELD_OF_VIEW_DEG = (15, 140)
_LARGEST_DISTORTION = 1e4
_FRAMES_CHECKED = 200  # someone may stand before the lens at the start


def open_recording(path: Path, camera_file: Path | None = None) -> DepthRecording:
    """A RealSense `.bag` or `.db3`, an Azure Kinect `.mkv`, a folder of 16-bit PNGs or one such PNG.

    `camera_file` is a `camera.json` that replaces the recording's own intrinsics and depth unit.
    """
    if not path.exists():
        raise InputError(f"{path}: no such recording. Check its name and folder.")
    recording: DepthRecording
    if path.is_dir() or path.suffix.lower() == ".png":
        recording = PngRecording(path, camera_file)
    elif reader := RECORDING_READERS.get(path.suffix.lower()):
        recording = reader(path)
        if camera_file:
            given = read_camera(camera_file)
            recording.metres_per_unit = given["metres_per_unit"]
            recording.camera = replace(
                recording.camera, fx=given["fx"], fy=given["fy"], cx=given["cx"], cy=given["cy"]
            )
    else:
        raise InputError(
            f"{path}: not a depth recording; ordinary video holds no distances. "
            "Give a RealSense .bag or .db3, an Azure Kinect .mkv or a folder of 16-bit PNGs."
        )
    _check_lens(recording)
    _check_scale(recording)
    return recording


def find_recordings(path: Path) -> list[Path]:
    """The path itself; or, for a folder with no frames of its own, the recordings under it, if any."""
    if not path.is_dir() or _is_of_frames(path):
        return [path]
    files = find_files(path, [*RECORDING_READERS, ".png"])
    folders = {file.parent for file in files if file.suffix.lower() == ".png"}
    # Infrared frames are 16-bit too, and lie in a folder beside the depth.
    with_depth = {folder.parent for folder in folders if "depth" in folder.name.lower()}
    folders = {one for one in folders if "depth" in one.name.lower() or one.parent not in with_depth}
    found = [*filter(_is_of_frames, folders), *(file for file in files if file.suffix.lower() != ".png")]
    return sorted(found, key=lambda one: natural_order(str(one))) or [path]


def _is_of_frames(folder: Path) -> bool:
    """Whether it holds 16-bit PNGs, and not just pictures."""
    pngs = (file for file in folder.iterdir() if file.suffix.lower() == ".png")
    for file in islice(pngs, _FRAMES_CHECKED):
        with suppress(InputError):
            return bool(depth_png_size(file))
    return False


def _check_lens(recording: DepthRecording) -> None:
    camera = recording.camera
    if not (np.abs(recording.distortion) < _LARGEST_DISTORTION).all():
        raise InputError(f"{recording.path}: its lens's calibration is damaged. Copy it again.")
    narrowest, widest = PLAUSIBLE_FIELD_OF_VIEW_DEG
    for side, focal, centre in (camera.width, camera.fx, camera.cx), (camera.height, camera.fy, camera.cy):
        if not (
            narrowest < 2 * np.degrees(np.arctan2(side / 2, focal)) < widest and 0.2 < centre / side < 0.8
        ):
            raise InputError(
                f"{recording.path}: fx {camera.fx:g}, fy {camera.fy:g}, cx {camera.cx:g}, cy {camera.cy:g} "
                f"do not fit {camera.width} x {camera.height} frames. Give them in pixels of the depth image."
            )


def _check_scale(recording: DepthRecording) -> None:
    nearest_m, farthest_m = PLAUSIBLE_MEDIAN_DEPTH_M
    median_m, frame = None, None
    for frame in islice(recording.frames(), _FRAMES_CHECKED):
        readings = frame.depth[::4, ::4].ravel()
        readings = readings[(readings > 0) & (readings < 65535)]
        if readings.size:
            median_m = float(np.median(readings)) * recording.metres_per_unit
            if nearest_m <= median_m <= farthest_m:
                median_m = None
                break
    if frame is None and isinstance(recording, FileRecording):
        raise InputError(
            f"{recording.path}: no frame holds 16-bit depth. Record it as Z16, or copy the file again."
        )
    # The real pass over the frames reports these again.
    recording.problems.clear()
    if median_m is not None:
        raise InputError(
            f"{recording.path}: metres_per_unit {recording.metres_per_unit:g} puts the scene "
            f"{median_m:.3g} m away, not {nearest_m:g} to {farthest_m:g} m. "
            "Correct it in camera.json (0.001 for millimetres)."
        )
