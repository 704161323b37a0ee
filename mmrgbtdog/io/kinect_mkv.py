"""An Azure Kinect `.mkv`: depth is its own track, and the calibration an attachment."""

import json
from collections.abc import Container, Iterator
from pathlib import Path

import av
import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.depth_recording import EVERY_FRAME, DepthFrame, DepthRecording

# For each mode's frame size: the side of the binned sensor, and the corner at which the frame is cut from it.
_SENSOR_CROPS = {
    (640, 576): (1024, 192, 180),
    (320, 288): (512, 96, 90),
    (1024, 1024): (1024, 0, 0),
    (512, 512): (512, 0, 0),
}
_SEGMENT_ID = bytes.fromhex("18538067")


class KinectRecording(DepthRecording):
    """The DEPTH track, in millimetres, with the depth camera's factory calibration."""

    metres_per_unit = 0.001

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        try:
            with av.open(str(path), format="matroska") as container:
                tracks = [
                    track for track in container.streams.video if track.metadata.get("title") == "DEPTH"
                ]
                if not tracks or tracks[0].codec_context.pix_fmt != "gray16be":
                    raise InputError(
                        f"{path} has no 16-bit DEPTH track; colourised depth has lost the distances. "
                        "Give the file that k4arecorder wrote."
                    )
                self._track = tracks[0].index
                attached = {file.name: file.data for file in container.streams.attachments}
                self._calibrate(attached.get("calibration.json", b""), tracks[0].width, tracks[0].height)
        except av.FFmpegError as error:
            raise InputError(f"{path}: not a Matroska file that can be read. Copy it again.") from error

    def _calibrate(self, attachment: bytes, width: int, height: int) -> None:
        try:
            cameras = json.loads(attachment.rstrip(b"\0"))["CalibrationInformation"]["Cameras"]
            [lens] = (camera for camera in cameras if camera["Purpose"] == "CALIBRATION_CameraPurposeDepth")
            cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, _, _, p2, p1 = lens["Intrinsics"]["ModelParameters"]
            side, left, top = _SENSOR_CROPS[width, height]
        except (ValueError, KeyError, TypeError) as error:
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
        digits = 9 - start[at].bit_length()
        size = int.from_bytes(start[at : at + digits], "big") & ~(1 << 7 * digits)
        return 0 < size <= self.path.stat().st_size - at - digits

    def frames(self, wanted: Container[int] = EVERY_FRAME) -> Iterator[DepthFrame]:
        shape = self.camera.height, self.camera.width
        count, first_s, time_s = 0, None, 0.0
        whole = self._is_whole()
        with av.open(str(self.path), format="matroska") as container:
            try:
                for packet in container.demux(container.streams[self._track]):
                    if (
                        packet.pts is None
                        or packet.time_base is None
                        or packet.size != 2 * shape[0] * shape[1]
                    ):
                        continue
                    stamp_s = float(packet.pts * packet.time_base)
                    first_s = stamp_s if first_s is None else first_s
                    time_s = stamp_s - first_s
                    if count in wanted:
                        depth = np.frombuffer(bytes(packet), ">u2").reshape(shape).astype(np.uint16)
                        yield DepthFrame(count, time_s, depth)
                    count += 1
            except av.FFmpegError:
                whole = False
        if count == 0:
            raise InputError(f"{self.path}: cut short or damaged before its first frame. Copy it again.")
        if not whole:
            self._report_early_end(count, time_s)
