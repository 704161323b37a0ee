"""One depth image as a 16-bit grey PNG."""

from pathlib import Path

import av
import numpy as np

from mmrgbtdog.errors import InputError, check_memory
from mmrgbtdog.io.depth_recording import check_frame_size
from mmrgbtdog.io.images import open_image


def depth_png_size(path: Path) -> tuple[int, int]:
    """(width, height) from the header, if it is that of a depth image."""
    with open_image(path) as image:
        if not image.mode.startswith("I"):
            kind = "8-bit grey" if image.mode in ("1", "L", "LA") else "a colour picture"
            raise InputError(
                f"{path} is {kind}, which has lost the distances. Export raw depth as 16-bit grey PNG."
            )
        check_frame_size(path, *image.size)
        return image.size


def decode_depth_png(stored: bytes, width: int, height: int) -> np.ndarray | None:
    """(H, W) uint16; None if it is damaged or of another size. FFmpeg takes two thirds of OpenCV's time."""
    if stored[16:24] != width.to_bytes(4, "big") + height.to_bytes(4, "big") or b"IEND" not in stored[-4096:]:
        return None
    decoder = av.CodecContext.create("png", "r")
    decoder.thread_count, decoder.options = 1, {"err_detect": "crccheck+explode"}
    try:
        (frame,) = decoder.decode(av.Packet(stored))
        depth = frame.to_ndarray()
    except (av.FFmpegError, ValueError) as error:
        check_memory(error)
        return None
    return depth if depth.dtype == np.uint16 and depth.ndim == 2 else None
