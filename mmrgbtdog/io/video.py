"""Videos, decoded as a stream of upright RGB frames at their true times."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.sidedata.sidedata import Type as SideData
from av.video.stream import VideoStream

from mmrgbtdog.errors import InputError, check_memory

MAX_FRAME_PIXELS = 8192 * 4352
_USUAL_RATE = 25
# Sound can outlast the picture, and headers round.
_SHORTFALL_S = 0.5
_SEEK_MARGIN_S = 2.0
_WORTH_SEEKING_S = 8.0
_LUMA_FIRST = ("yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p", "nv12", "gray")
_NO_FRAME = "no frame of it can be decoded. Copy or export it again."


class UnreadableVideoError(InputError):
    """No frame can be decoded. With heavy damage this may show only once the video is played."""


@dataclass(frozen=True)
class _Display:
    """How stored pixels are shown: scaled to `width` x `height`, then transposed, then flipped."""

    width: int
    height: int
    transposed: bool
    flip_code: int | None

    @classmethod
    def of(cls, picture: av.VideoFrame, stream: VideoStream) -> "_Display":
        tag = picture.side_data.get(SideData.DISPLAYMATRIX)
        # (x, y) is shown at (a x + c y, b x + d y).
        a, b, c, d = np.frombuffer(bytes(tag), np.int32)[[0, 1, 3, 4]].tolist() if tag else (1, 0, 0, 1)
        transposed = abs(b) > abs(a)
        flips = (c < 0, b < 0) if transposed else (a < 0, d < 0)
        return cls(
            *_square_pixels(picture.width, picture.height, stream),
            transposed,
            {(True, False): 1, (False, True): 0, (True, True): -1}.get(flips),
        )

    def show(self, picture: av.VideoFrame) -> np.ndarray:
        rgb = picture.to_ndarray(width=self.width, height=self.height, format="rgb24", threads=1)
        return self._upright(rgb)

    def show_luma(self, picture: av.VideoFrame) -> np.ndarray:
        if picture.format.name in _LUMA_FIRST and (picture.width, picture.height) == (
            self.width,
            self.height,
        ):
            plane = picture.planes[0]
            luma = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)  # type: ignore[arg-type]
            return self._upright(luma[: self.height, : self.width])
        return self._upright(
            picture.to_ndarray(width=self.width, height=self.height, format="gray", threads=1)
        )

    def _upright(self, stored: np.ndarray) -> np.ndarray:
        turned = cv2.transpose(stored) if self.transposed else stored
        return turned if self.flip_code is None else cv2.flip(turned, self.flip_code)


@dataclass(frozen=True)
class Frame:
    index: int
    time_s: float  # from the first frame; always rising
    _picture: av.VideoFrame
    _display: _Display

    @cached_property
    def rgb(self) -> np.ndarray:
        """(H, W, 3) uint8, as a player shows it. Its rows may be padded."""
        return self._display.show(self._picture)

    @cached_property
    def luma(self) -> np.ndarray:
        """(H, W) uint8 brightness, upright. For most videos it is the decoder's own, and costs nothing."""
        return self._display.show_luma(self._picture)


class VideoHeader(NamedTuple):
    """What a video's container says. `size` is the upright picture's, and `tags` are the container's own."""

    duration_s: float | None
    size: tuple[int, int]
    tags: dict[str, str]


def read_header(path: Path, decode: bool = True) -> VideoHeader:
    """Not to `decode` a frame is 50 times as quick, but misses damage and a picture that is stored turned."""
    if not decode and path.is_file():
        # With no decoder allowed, FFmpeg reads the index alone.
        options = {"codec_whitelist": "none"}
        with (
            suppress(av.FFmpegError, OSError),
            av.open(os.path.abspath(path), options=options, metadata_errors="replace") as container,
        ):
            stream = container.streams.best("video")
            if isinstance(stream, VideoStream) and stream.codec_context and stream.width:
                size = _square_pixels(stream.width, stream.height, stream)
                return VideoHeader(_length_s(container, stream), size, dict(container.metadata))
    return Video(path).header


class Video:
    """A video file. `width` and `height` are those of the upright picture with square pixels.

    `expected_frames` is the header's word, good only for a progress bar. `created` is the file's own
    creation tag, if any. Once `frames` has run out, `damage` is None or a line on what was lost.
    """

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.damage: str | None = None
        with self._open() as container:
            stream = self._stream(container)
            first = next(self._pictures(container, stream), None)
            if first is None:
                check_memory(None, self.path)
                raise UnreadableVideoError(f"{self.path}: {_NO_FRAME}")
            self._display = _Display.of(first, stream)
            self._origin_s = _stamp_s(first, container, stream) or 0.0
            self._step_s = _frame_s(stream)
            self.expected_frames = stream.frames or round(_duration_s(container) / self._step_s) or None
            self.created = container.metadata.get("creation_time")
            duration_s, tags = _length_s(container, stream), dict(container.metadata)
        size = (self._display.width, self._display.height)
        self._check_size(*size)
        try:
            self._display.show(first)
        except (av.FFmpegError, OSError) as error:
            check_memory(error, self.path)
            raise InputError(f"{self.path}: its colours cannot be made RGB. Export it as H.264.") from error
        self.width, self.height = size[::-1] if self._display.transposed else size
        self.header = VideoHeader(duration_s, (self.width, self.height), tags)

    def frames(self, start: int = 0) -> Iterator[Frame]:
        """Every frame that can be decoded. Seeking is inexact, so `start` decodes and drops earlier ones."""
        with self._open() as container:
            stream = self._stream(container)
            index = -1
            for index, (time_s, picture) in enumerate(self._timed(container, stream)):
                if index >= start:
                    yield Frame(index, time_s, picture, self._display)
        if index < 0:
            raise UnreadableVideoError(f"{self.path}: {_NO_FRAME}")

    def at(self, times_s: Iterable[float]) -> Iterator[Frame]:
        """The frame on show at each of some rising times, to look at. `index` counts those times.

        It seeks across long steps, so it is quick, but may be a frame or so off.
        """
        with self._open() as container:
            stream = self._stream(container)
            pictures, shown, following = None, None, None
            for index, time_s in enumerate(times_s):
                if pictures is None or (following and time_s > following[0] + _WORTH_SEEKING_S):
                    # Some formats land on the key frame after the time asked for.
                    if time_s > _SEEK_MARGIN_S and stream.time_base:
                        target_s = self._origin_s + time_s - _SEEK_MARGIN_S
                        with suppress(av.FFmpegError):  # A file with no index is decoded all the way.
                            container.seek(int(target_s / stream.time_base), stream=stream)
                    pictures = self._timed(container, stream)
                    shown = following = next(pictures, None)
                while following and following[0] <= time_s + 1e-3:
                    shown, following = following, next(pictures, None)
                if shown is None:
                    return
                yield Frame(index, *shown, self._display)

    def _timed(self, container: InputContainer, stream: VideoStream) -> Iterator[tuple[float, av.VideoFrame]]:
        if not stream.codec_context.is_open:
            stream.thread_type = "AUTO"
        time_s, step_s, origin_s = -self._step_s, self._step_s, self._origin_s
        for picture in self._pictures(container, stream):
            stamp_s = _stamp_s(picture, container, stream)
            if stamp_s is not None and stamp_s - origin_s > time_s + 1e-6:
                step_s, time_s = min(stamp_s - origin_s - time_s, 1.0), stamp_s - origin_s
            else:
                # No stamp, or the clock went back, as where two recordings are joined.
                time_s += step_s
                origin_s = origin_s if stamp_s is None else stamp_s - time_s
            yield time_s, picture

    def _open(self) -> InputContainer:
        if not self.path.is_file():
            raise InputError(f"{self.path}: no such video. Check its name and folder.")
        try:
            # FFmpeg would take a relative name with a colon in it for an address.
            return av.open(os.path.abspath(self.path), metadata_errors="replace")
        except PermissionError as error:
            raise InputError(f"{self.path}: no permission to read it. Change its permissions.") from error
        except av.FFmpegError as error:
            check_memory(error, self.path)
            raise InputError(
                f"{self.path}: not a video, or cut off before its index was written. Copy or export it again."
            ) from error

    def _stream(self, container: InputContainer) -> VideoStream:
        stream = container.streams.best("video")
        if not isinstance(stream, VideoStream) or stream.codec_context is None:
            check_memory(None, self.path)
            raise InputError(f"{self.path}: it holds no video that can be decoded. Export it as H.264.")
        self._check_size(stream.width, stream.height)
        return stream

    def _check_size(self, width: int, height: int) -> None:
        if width * height > MAX_FRAME_PIXELS:
            raise InputError(f"{self.path}: its {width} x {height} frames are larger than 8K. Scale it down.")

    def _pictures(self, container: InputContainer, stream: VideoStream) -> Iterator[av.VideoFrame]:
        """Decode past any damage, and describe it at the end."""
        count, end_s = 0, 0.0
        first_fault: int | None = None

        def packets() -> Iterator[av.Packet | None]:
            nonlocal end_s, first_fault
            try:
                for packet in container.demux():
                    if packet.pts is not None:
                        end_s = max(end_s, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                    if packet.size and packet.stream.index == stream.index:
                        yield packet
            except av.FFmpegError as error:
                check_memory(error, self.path)
                first_fault = first_fault or count
            yield None  # This empties the decoder.

        for packet in packets():
            try:
                pictures = stream.decode(packet)
                faulty = (packet is not None and packet.is_corrupt) or any(p.is_corrupt for p in pictures)
            except av.FFmpegError as error:
                check_memory(error, self.path)
                pictures, faulty = [], True
            if faulty and first_fault is None:
                check_memory(None, self.path)
                first_fault = count
            count += len(pictures)
            yield from pictures
        # An AVI's length is its header's frame count, which is often wrong in a sound file.
        promised_s = 0.0 if container.format.name == "avi" else _duration_s(container)
        remedy = f"The results cover the {count} frames that could be decoded. Copy or export it again."
        self.damage = None
        # Some formats do not say how long the last frame lasts.
        if 0 < end_s < promised_s - _SHORTFALL_S - _frame_s(stream):
            self.damage = f"{self.path}: cut short at {end_s:.1f} s of {promised_s:.1f} s. {remedy}"
        elif first_fault is not None:
            self.damage = f"{self.path}: damaged, first near frame {first_fault}. {remedy}"


def _stamp_s(picture: av.VideoFrame, container: InputContainer, stream: VideoStream) -> float | None:
    # AVI stores only the order of decoding, from which FFmpeg guesses shuffled times.
    ticks = picture.dts if container.format.name == "avi" else picture.pts
    return None if ticks is None else float(ticks * (stream.time_base or 0))


def _frame_s(stream: VideoStream) -> float:
    return 1 / float(stream.guessed_rate or _USUAL_RATE)


def _duration_s(container: InputContainer) -> float:
    return (container.duration or 0) / av.time_base


def _length_s(container: InputContainer, stream: VideoStream) -> float | None:
    """The picture's own length where it is stated, since sound can outlast it."""
    return float((stream.duration or 0) * (stream.time_base or 0)) or _duration_s(container) or None


def _square_pixels(width: int, height: int, stream: VideoStream) -> tuple[int, int]:
    stretch = float(stream.sample_aspect_ratio or 1)
    return round(width * max(stretch, 1)), round(height / min(stretch, 1))
