"""Small video files, saved in the ways that cameras save them."""

from fractions import Fraction

import av
import numpy as np


def encode(
    path, pictures, times_s=None, codec="libx264", pix_fmt="yuv420p", prepare=None, **container_options
):
    """Encode RGB pictures, at 30 frames a second unless `times_s` is given. `prepare` may tag the stream."""
    path.parent.mkdir(parents=True, exist_ok=True)
    tick_s = Fraction(1, 30) if times_s is None else Fraction(1, 1000)
    options = {"crf": "12", "preset": "veryfast"} if codec == "libx264" else {}
    with av.open(str(path), "w", container_options=container_options) as container:
        stream = container.add_stream(codec, rate=30, options=options)
        stream.height, stream.width = pictures[0].shape[:2]
        stream.pix_fmt, stream.codec_context.time_base = pix_fmt, tick_s
        if prepare:
            prepare(stream)
        for index, rgb in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
            frame.pts, frame.time_base = index if times_s is None else round(times_s[index] * 1000), tick_s
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
