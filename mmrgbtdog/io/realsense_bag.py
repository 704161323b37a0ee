"""A RealSense `.bag`, which the SDK writes up to 2.57, read from front to back.

The index at the end of a ROS bag is missing when a recording was cut off, and `rosbags.Reader`
needs it and holds it in memory. So the records are walked here, with that library's parsers.
"""

import struct
from bz2 import BZ2Decompressor
from collections.abc import Iterator
from functools import lru_cache, partial
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

from lz4.frame import LZ4FrameDecompressor
from rosbags.rosbag1.reader import Header, ReaderError, RecordType, read_bytes, read_uint32
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.msg import normalize_msgtype

from mmrgbtdog.camera import Camera
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.realsense import MAX_RECORD_BYTES, RealSenseRecording, RecordedFrame, topic_kind

_MAGIC = b"#ROSBAG V2.0\n"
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


def _split_unit(image: bytes) -> tuple[bytes, float]:
    """From 2.49 on, an image has the `frame_id` "1" and ends in a unit that its definition leaves out."""
    if image[12:17] == b"\x01\0\0\x001":
        return image[:-4], struct.unpack("<f", image[-4:])[0]
    return image, 0.0


class RealSenseBag(RealSenseRecording):
    """Each image holds its timestamp, and is followed by a message for each entry of its metadata."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise InputError(f"{path}: not a ROS bag of version 2. Record with the RealSense Viewer.")
        super().__init__(path)

    def _messages(self) -> Iterator[tuple[str, float, Any, float]]:
        """(kind, seconds into the bag, message, an image's unit) for the topics that matter."""
        types = get_typestore(Stores.EMPTY)
        wanted, closed = {}, False
        size = self.path.stat().st_size
        with self.path.open("rb") as file:
            file.seek(len(_MAGIC))
            for header, data in _unchunked(_records(file, size)):
                record = header.get_uint8("op")
                if record == RecordType.BAGHEADER:
                    closed = 0 < header.get_uint64("index_pos") < size
                elif record == RecordType.CONNECTION and (kind := topic_kind(header.get_string("topic"))):
                    details = _parse_header(data)
                    name = normalize_msgtype(details.get_string("type"))
                    types.register(_parse_definition(details.get_string("message_definition"), name))
                    wanted[header.get_uint32("conn")] = kind, name
                elif record == RecordType.MSGDATA and header.get_uint32("conn") in wanted:
                    kind, name = wanted[header.get_uint32("conn")]
                    data, unit = _split_unit(data) if kind == "image" else (data, 0.0)
                    yield kind, header.get_time("time") / 1e9, types.deserialize_ros1(data, name), unit
        if not closed:
            raise ReaderError("The bag was never closed.")

    def _recorded_frames(self) -> Iterator[RecordedFrame | None]:
        held: list[RecordedFrame | None] = []  # until its metadata has come
        metadata: dict[str, str] = {}
        try:
            for kind, file_s, message, unit in self._messages():
                if kind == "image":
                    yield from held
                    held, metadata = [], {}
                    stamp_s = message.header.stamp.sec + message.header.stamp.nanosec / 1e9
                    held = [RecordedFrame(file_s, stamp_s, unit, metadata, partial(self._pixels, message))]
                elif kind == "metadata":
                    metadata[message.key] = message.value
                else:
                    self._describe(kind, message)
        except _DAMAGE:
            held.append(None)
        yield from held

    def _describe(self, kind: str, message: Any) -> None:
        if kind == "lens" and not self._lens:
            fx, _, cx, _, fy, cy = message.K[:6].tolist()
            self._lens = Camera(message.width, message.height, fx, fy, cx, cy), message.D.tolist()
        elif kind == "unit":
            self._option_unit = float(message.data)
        elif kind == "device" and message.key == "Serial Number":
            self.serial = message.value
