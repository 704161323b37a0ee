"""A RealSense `.db3`, which the SDK writes from 2.58 on: ROS 2 messages in an SQLite file.

The SDK writes no `metadata.yaml`, and `rosbags` stops at the first damaged page, so the rows are read here.
Compression is Zstandard on each message in 2.58, and PNG on each image from 2.59 on.
"""

import sqlite3
import struct
import sys
from collections.abc import Iterator
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from mmrgbtdog.camera import Camera
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.depth_png import decode_depth_png
from mmrgbtdog.io.realsense import MAX_RECORD_BYTES, RealSenseRecording, RecordedFrame, topic_kind
from mmrgbtdog.io.sqlite_files import open_read_only

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_MAGIC, _ZSTD_MAGIC = b"SQLite format 3\0", b"\x28\xb5\x2f\xfd"
_BYTES_BEFORE_PNG = 12  # the settings of ROS's compressed_depth_image_transport
_ROWS_TRIED_SINGLY = 64  # after damage; then the steps double
_DAMAGE = (SerdeError, zstd.ZstdError, struct.error, LookupError, ValueError, TypeError, AssertionError)
_message_types = cache(partial(get_typestore, Stores.ROS2_HUMBLE))


def _message(stored: bytes, type_name: str) -> Any:
    if stored[:4] == _ZSTD_MAGIC:
        stored = zstd.ZstdDecompressor().decompress(stored, MAX_RECORD_BYTES)
    return _message_types().deserialize_cdr(stored, type_name)


def _entries(text: str) -> dict[str, str]:
    """The SDK writes all but images as `key=value;key=value`."""
    return dict(entry.partition("=")[::2] for entry in text.split(";"))


def _lens(entries: dict[str, str]) -> tuple[Camera, list[float]]:
    fx, fy, cx, cy = (float(entries[key]) for key in ("fx", "fy", "ppx", "ppy"))
    camera = Camera(int(entries["width"]), int(entries["height"]), fx, fy, cx, cy)
    return camera, [float(value) for value in entries["coeffs"].split(",")]


def _rows(database: sqlite3.Connection) -> Iterator[tuple[str, str, int, bytes] | None]:
    """(kind, message type, nanoseconds into the file, message) in the order written, and None for damage."""
    # Otherwise SQLite reads nothing from a file that is shorter than its header says.
    database.execute("PRAGMA writable_schema = ON")
    listed = database.execute("SELECT id, name, type FROM topics")
    topics = {int(key): (kind, type_name) for key, name, type_name in listed if (kind := topic_kind(name))}
    query = (
        f"SELECT id, topic_id, timestamp, CASE WHEN length(data) <= {MAX_RECORD_BYTES} THEN data END "
        f"FROM messages WHERE id >= ? AND topic_id IN ({','.join(map(str, topics))}) ORDER BY id LIMIT 1"
    )
    at, failures = 0, 0
    while at < 2**40:
        try:
            if not (row := database.execute(query, [at]).fetchone()):
                return
            if row[0] < at:
                raise sqlite3.DatabaseError("The rows are out of order.")
        except sqlite3.DatabaseError:
            at, failures = at + 2 ** max(0, failures - _ROWS_TRIED_SINGLY), failures + 1
            yield None
        else:
            at, failures = row[0] + 1, 0
            yield *topics[row[1]], row[2], row[3]


class RealSenseDb3(RealSenseRecording):
    """Each image is followed by its metadata, which holds its timestamp and unit."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise InputError(f"{path}: not an SQLite file. Record with the RealSense Viewer.")
        super().__init__(path)

    def _recorded_frames(self) -> Iterator[RecordedFrame | None]:
        try:
            with closing(open_read_only(self.path)) as database:
                yield from self._paired(_rows(database))
        except (sqlite3.DatabaseError, *_DAMAGE):
            yield None

    def _paired(self, rows: Iterator[tuple[str, str, int, bytes] | None]) -> Iterator[RecordedFrame | None]:
        image, image_ns = None, None
        for row in rows:
            if row is None:
                yield None
                continue
            kind, type_name, time_ns, stored = row
            if kind == "image":
                if image:
                    yield None
                image, image_ns = partial(self._decode, stored, type_name), time_ns
                continue
            try:
                text = _message(stored, type_name).data
                if kind != "metadata":
                    self._describe(kind, text)
                elif image and time_ns == image_ns:
                    entries = _entries(text)
                    stamp_s, unit = float(entries["timestamp"]) / 1e3, float(entries.get("depth_units", 0))
                    yield RecordedFrame(time_ns / 1e9, stamp_s, unit, entries, image)
                    image = None
                else:
                    yield None
            except (*_DAMAGE, AttributeError):
                yield None
        if image:
            yield None

    def _describe(self, kind: str, text: str) -> None:
        if kind == "lens":
            self._lens = self._lens or _lens(_entries(text))
        elif kind == "unit":
            self._option_unit = float(text)
        else:
            self.serial = _entries(text).get("Serial Number") or self.serial

    def _decode(self, stored: bytes, type_name: str) -> np.ndarray | None:
        try:
            image = _message(stored, type_name)
        except _DAMAGE:
            return None
        if hasattr(image, "format"):
            png = image.data[_BYTES_BEFORE_PNG:].tobytes()
            return decode_depth_png(png, self.camera.width, self.camera.height)
        return self._pixels(image)
