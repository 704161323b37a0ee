"""A RealSense `.bag`, read from front to back.

The index at the end of a ROS bag is missing when a recording was cut off, and `rosbags.Reader`
needs it and holds it in memory. So the records are walked here, with that library's parsers.
"""

import re
import struct
from bz2 import BZ2Decompressor
from collections.abc import Iterator
from functools import lru_cache, partial
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from lz4.frame import LZ4FrameDecompressor
from rosbags.rosbag1.reader import Header, ReaderError, RecordType, read_bytes, read_uint32
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.msg import normalize_msgtype

from mmrgbtdog.camera import Camera
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.depth_recording import FileRecording, StoredFrame, check_frame_size

_MAGIC = b"#ROSBAG V2.0\n"
_TOPICS = {
    "image": re.compile(r"/device_0/sensor_\d+/Depth_0/image/data"),
    "camera": re.compile(r"/device_0/sensor_\d+/Depth_0/info/camera_info"),
    "units": re.compile(r"/device_0/sensor_\d+/option/Depth[ _]Units/value"),
}
MAX_RECORD_BYTES = 2**28
_DECOMPRESSORS: dict[str, Any] = {"lz4": LZ4FrameDecompressor, "bz2": BZ2Decompressor}
# LZ4 reports damage as RuntimeError and bz2 as OSError. A damaged definition gives messages other fields.
_DAMAGE = (
    *(ReaderError, SerdeError, TypesysError, struct.error),
    *(RuntimeError, OSError, LookupError, ValueError, AttributeError, TypeError, AssertionError),
)
_parse_definition = lru_cache(get_types_from_msg)  # slow, and each pass over a bag meets the same ones


def _read_block(source: BinaryIO) -> bytes:
    """The bytes that follow their own length."""
    if (size := read_uint32(source)) > MAX_RECORD_BYTES:
        raise ReaderError("A record is too long.")
    return read_bytes(source, size)


def _parse_header(block: bytes) -> Header:
    return Header.read(BytesIO(len(block).to_bytes(4, "little") + block))


def _records(source: BinaryIO, size: int) -> Iterator[tuple[Header, bytes]]:
    while source.tell() < size:
        yield _parse_header(_read_block(source)), _read_block(source)


def _unchunked(records: Iterator[tuple[Header, bytes]]) -> Iterator[tuple[Header, bytes]]:
    for header, data in records:
        if header.get_uint8("op") != RecordType.CHUNK:
            yield header, data
            continue
        if (compression := header.get_string("compression")) != "none":
            if (size := header.get_uint32("size")) > MAX_RECORD_BYTES:
                raise ReaderError("A chunk is too long.")
            # One byte more, so that the checksum at the end is reached.
            data = _DECOMPRESSORS[compression]().decompress(data, max_length=size + 1)
            if len(data) != size:
                raise ReaderError("A chunk has another size than it says.")
        yield from _records(BytesIO(data), len(data))


class RealSenseRecording(FileRecording):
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
            self._calibrate(first)
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(
                f"{path}: cut short or damaged before its first frame. Copy it again."
            ) from error

    def _calibrate(self, first: dict[str, Any]) -> None:
        path, image, lens = self.path, first["image"], first["camera"]
        check_frame_size(path, image.width, image.height)
        if image.encoding not in ("mono16", "16UC1"):
            raise InputError(
                f"{path}: depth is stored as {image.encoding[:20]!r}, not 16-bit. Record it as Z16."
            )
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
            for header, data in _unchunked(_records(file, size)):
                record = header.get_uint8("op")
                if record == RecordType.BAGHEADER:
                    closed = 0 < header.get_uint64("index_pos") < size
                elif record == RecordType.CONNECTION:
                    for kind, topic in _TOPICS.items():
                        if topic.fullmatch(header.get_string("topic")):
                            details = _parse_header(data)
                            name = normalize_msgtype(details.get_string("type"))
                            types.register(_parse_definition(details.get_string("message_definition"), name))
                            wanted[header.get_uint32("conn")] = kind, name
                elif record == RecordType.MSGDATA and header.get_uint32("conn") in wanted:
                    kind, name = wanted[header.get_uint32("conn")]
                    yield kind, header.get_time("time") / 1e9, types.deserialize_ros1(data, name)
        if not closed:
            raise ReaderError("The bag was never closed.")

    def _stored_frames(self) -> Iterator[StoredFrame | None]:
        try:
            for kind, bag_time_s, image in self._messages():
                if kind == "image":
                    yield StoredFrame(bag_time_s, partial(self._decode, image)) if self._fits(image) else None
        except _DAMAGE:
            yield None

    def _fits(self, image: Any) -> bool:
        width, height = self.camera.width, self.camera.height
        whole = image.step >= 2 * width and image.step % 2 == 0 and len(image.data) == height * image.step
        return whole and (image.width, image.height) == (width, height)

    @staticmethod
    def _decode(image: Any) -> np.ndarray:
        stored = np.frombuffer(image.data, ">u2" if image.is_bigendian else "<u2")
        return stored.reshape(image.height, -1)[:, : image.width].astype(np.uint16)
