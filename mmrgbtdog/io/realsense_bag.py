"""A RealSense `.bag`, read from front to back.

The index at the end of a ROS bag is missing when a recording was cut off, and `rosbags.Reader`
needs it and holds it in memory. So the records are walked here, with that library's parsers.
"""

import re
from collections.abc import Container, Iterator
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from rosbags.rosbag1.reader import Header, ReaderError, RecordType, decompressors, read_bytes, read_uint32
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.msg import normalize_msgtype

from mmrgbtdog.camera import Camera
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.depth_recording import EVERY_FRAME, DepthFrame, DepthRecording

_MAGIC = b"#ROSBAG V2.0\n"
_TOPICS = {
    "image": re.compile(r"/device_0/sensor_\d+/Depth_0/image/data"),
    "camera": re.compile(r"/device_0/sensor_\d+/Depth_0/info/camera_info"),
    "units": re.compile(r"/device_0/sensor_\d+/option/Depth[ _]Units/value"),
}
# LZ4 reports damage as RuntimeError and bz2 as OSError.
_DAMAGE = (ReaderError, SerdeError, TypesysError, RuntimeError, OSError, KeyError, ValueError)


def _records(source: BinaryIO, size: int) -> Iterator[tuple[Header, bytes]]:
    """Every record, with the chunks opened."""
    while source.tell() < size:
        header = Header.read(source)
        data = read_bytes(source, min(read_uint32(source), size))
        if header.get_uint8("op") == RecordType.CHUNK:
            chunk = decompressors[header.get_string("compression")](data)
            yield from _records(BytesIO(chunk), len(chunk))
        else:
            yield header, data


class RealSenseRecording(DepthRecording):
    """The first device's depth stream, with the intrinsics and depth unit stored in the bag."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        with path.open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise InputError(f"{path}: not a ROS bag of version 2. Record with the RealSense Viewer.")
        first: dict[str, Any] = {}
        try:
            for kind, _, message in self._messages():
                first.setdefault(kind, message)
                if {"image", "camera"} <= first.keys():
                    break
            else:
                raise InputError(f"{path} has no RealSense depth stream. Record with depth switched on.")
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(
                f"{path}: cut short or damaged before its first frame. Copy it again."
            ) from error
        image, lens = first["image"], first["camera"]
        if image.encoding not in ("mono16", "16UC1"):
            raise InputError(f"{path}: depth is stored as {image.encoding}, not 16-bit. Record it as Z16.")
        fx, _, cx, _, fy, cy = lens.K[:6].tolist()
        self.camera = Camera(image.width, image.height, fx, fy, cx, cy)
        self.distortion[: len(lens.D)] = lens.D
        # Cameras whose unit is fixed at a millimetre do not store it.
        self.metres_per_unit = round(first["units"].data, 9) if "units" in first else 0.001
        stamp_s = image.header.stamp.sec + image.header.stamp.nanosec / 1e9
        self.clock_s = stamp_s if stamp_s > 1e9 else None

    def _messages(self) -> Iterator[tuple[str, float, Any]]:
        """(kind, seconds into the bag, message) for the topics that matter."""
        types = get_typestore(Stores.EMPTY)
        wanted, closed = {}, False
        size = self.path.stat().st_size
        with self.path.open("rb") as file:
            file.seek(len(_MAGIC))
            for header, data in _records(file, size):
                record = header.get_uint8("op")
                if record == RecordType.BAGHEADER:
                    closed = 0 < header.get_uint64("index_pos") < size
                elif record == RecordType.CONNECTION:
                    for kind, topic in _TOPICS.items():
                        if topic.fullmatch(header.get_string("topic")):
                            details = Header.read(BytesIO(len(data).to_bytes(4, "little") + data))
                            name = normalize_msgtype(details.get_string("type"))
                            types.register(get_types_from_msg(details.get_string("message_definition"), name))
                            wanted[header.get_uint32("conn")] = kind, name
                elif record == RecordType.MSGDATA and header.get_uint32("conn") in wanted:
                    kind, name = wanted[header.get_uint32("conn")]
                    yield kind, header.get_time("time") / 1e9, types.deserialize_ros1(data, name)
        if not closed:
            raise ReaderError("The bag was never closed.")

    def frames(self, wanted: Container[int] = EVERY_FRAME) -> Iterator[DepthFrame]:
        count, first_s, time_s = 0, None, 0.0
        try:
            for kind, bag_time_s, image in self._messages():
                if kind == "image":
                    stored = np.frombuffer(image.data, ">u2" if image.is_bigendian else "<u2")
                    depth = stored.reshape(self.camera.height, image.step // 2)[:, : self.camera.width]
                    first_s = bag_time_s if first_s is None else first_s
                    time_s = bag_time_s - first_s
                    if count in wanted:
                        yield DepthFrame(count, time_s, depth.astype(np.uint16))
                    count += 1
        except _DAMAGE:
            self._report_early_end(count, time_s)
