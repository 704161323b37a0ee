"""An Azure Kinect `.mkv`: depth is its own track, and the calibration an attachment."""

import json
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from pathlib import Path

import av
import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.errors import InputError, check_memory
from mmrgbtdog.io.depth_recording import FileRecording, StoredFrame

# For each mode's frame size: the side of the binned sensor, and the corner at which the frame is cut from it.
_SENSOR_CROPS = {
    (640, 576): (1024, 192, 180),
    (320, 288): (512, 96, 90),
    (1024, 1024): (1024, 0, 0),
    (512, 512): (512, 0, 0),
}
_FIRST_SOLD = 2019  # an earlier date is that of a clock that was never set
_SEGMENT_ID = bytes.fromhex("18538067")
_INDEX_BYTES_A_PACKET = 32  # at most, in the index that ends the file


def _open(path: Path) -> av.container.InputContainer:
    return av.open(str(path), format="matroska", metadata_errors="replace")


def _created_s(date_utc: str) -> float | None:
    """The recorder stores the computer's time, to the second, as it opens the file."""
    try:
        created = datetime.strptime(date_utc, "%Y-%m-%dT%H:%M:%S.%f%z")
    except ValueError:
        return None
    return created.timestamp() if _FIRST_SOLD <= created.year < 2096 else None


class KinectRecording(FileRecording):
    """The DEPTH track, in millimetres, with the depth camera's factory calibration."""

    metres_per_unit = 0.001

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        try:
            with _open(path) as container:
                tracks = [
                    track for track in container.streams.video if track.metadata.get("title") == "DEPTH"
                ]
                if not (tracks and tracks[0].codec_context and tracks[0].codec_context.pix_fmt == "gray16be"):
                    raise InputError(
                        f"{path} has no 16-bit DEPTH track; colourised depth has lost the distances. "
                        "Give the file that k4arecorder wrote."
                    )
                self._track = tracks[0].index
                attached = {file.name: file.data for file in container.streams.attachments}
                self._attached_bytes = sum(map(len, attached.values()))
                self._calibrate(attached.get("calibration.json", b""), tracks[0].width, tracks[0].height)
                self.serial = container.metadata.get("K4A_DEVICE_SERIAL_NUMBER")
                self.duration_s = (container.duration or 0) / av.time_base or None
                self.clock_s = _created_s(container.metadata.get("creation_time", ""))
        except av.FFmpegError as error:
            check_memory(error, path)
            raise InputError(f"{path}: not a Matroska file that can be read. Copy it again.") from error

    def _calibrate(self, attachment: bytes, width: int, height: int) -> None:
        try:
            cameras = json.loads(attachment.rstrip(b"\0"))["CalibrationInformation"]["Cameras"]
            [lens] = (camera for camera in cameras if camera["Purpose"] == "CALIBRATION_CameraPurposeDepth")
            parameters = map(float, lens["Intrinsics"]["ModelParameters"])
            cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, _, _, p2, p1 = parameters
            side, left, top = _SENSOR_CROPS[width, height]
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
            raise InputError(
                f"{self.path} has no calibration for its depth track. Give the file that k4arecorder wrote."
            ) from error
        self.camera = Camera(
            width, height, fx * side, fy * side, cx * side - left - 0.5, cy * side - top - 0.5
        )
        self.distortion = np.array([k1, k2, p1, p2, k3, k4, k5, k6])

    def _is_whole(self) -> bool:
        """Whether the file is as long as its header says: FFmpeg reads a cut one without an error."""
        with self.path.open("rb") as file:
            start = file.read(256)
        at = start.find(_SEGMENT_ID) + len(_SEGMENT_ID)
        digits = 9 - int.from_bytes(start[at : at + 1], "big").bit_length()
        size = int.from_bytes(start[at : at + digits], "big") & ~(1 << 7 * digits)
        return 0 < size <= self.path.stat().st_size - at - digits

    def _stored_frames(self) -> Iterator[StoredFrame | None]:
        frame_bytes = 2 * self.camera.width * self.camera.height
        read_to, packets = self._attached_bytes, 0
        try:
            with _open(self.path) as container:
                for packet in container.demux():
                    if packet.pos is None:
                        continue
                    # FFmpeg steps over a damaged stretch without an error.
                    if packet.pos - read_to >= frame_bytes:
                        yield None
                    read_to, packets = packet.pos + packet.size, packets + 1
                    if packet.stream.index != self._track:
                        continue
                    if packet.pts is None or packet.time_base is None or packet.size != frame_bytes:
                        yield None
                    else:
                        yield StoredFrame(float(packet.pts * packet.time_base), partial(self._decode, packet))
        except av.FFmpegError as error:
            check_memory(error, self.path)
            yield None
        unread = self.path.stat().st_size - read_to - _INDEX_BYTES_A_PACKET * packets
        if unread >= frame_bytes or not self._is_whole():
            yield None

    def _decode(self, packet: av.Packet) -> np.ndarray:
        stored = np.frombuffer(bytes(packet), ">u2")
        return stored.reshape(self.camera.height, self.camera.width).astype(np.uint16)
