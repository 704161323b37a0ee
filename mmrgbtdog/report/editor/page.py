"""The editor's page, with a few frames of each camera in it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.json_object import MAX_SETTINGS_BYTES
from mmrgbtdog.io.video import Video
from mmrgbtdog.pages.data_uris import photo_uri
from mmrgbtdog.pages.writer import write_html
from mmrgbtdog.welfare import pens
from mmrgbtdog.welfare.floor import MAX_FLOOR_M, MIN_FLOOR_M

EDITOR_NAME = "pens.html"
_MOMENTS = (0.1, 0.5, 0.9)  # of the recording: a dog or the dark may hide a corner in any one frame
_PICTURE_PIXELS = 1920
_LIMITS = {
    "format": pens.FORMAT,
    "version": pens.FORMAT_VERSION,
    "pens": pens.MAX_PENS,
    "zones": pens.MAX_ZONES,
    "points": pens.MAX_OUTLINE_POINTS,
    "smallest_px": pens.SMALLEST_PEN_PX,
    "shape": pens.SAME_SHAPE,
    "floor_m": (MIN_FLOOR_M, MAX_FLOOR_M),
    "bytes": MAX_SETTINGS_BYTES,
}


def sample_frames(videos: Sequence[Path]) -> list[np.ndarray]:
    """A few frames from across one camera's videos, the one with most contrast first. None if all fail."""
    frames = []
    for share in _MOMENTS:
        index, within = divmod(share * len(videos), 1)
        with suppress(InputError):
            video = Video(videos[int(index)])
            frames += [frame.rgb for frame in video.at([within * (video.header.duration_s or 0)])]
    return sorted(frames, key=lambda rgb: -rgb[::8, ::8].std())


def write_editor(
    path: Path, frames: Mapping[str, Sequence[np.ndarray]], earlier: Sequence[pens.PenLayout] = ()
) -> None:
    """`frames` are by the camera's name. The page opens with the `earlier` pens on it."""
    cameras = [
        {
            "name": name,
            "size": its[0].shape[1::-1],
            "pictures": [photo_uri(rgb, 70, _PICTURE_PIXELS) for rgb in its],
        }
        for name, its in frames.items()
    ]
    given = {"cameras": cameras, "limits": _LIMITS, "earlier": pens.as_stored(earlier) if earlier else None}
    write_html(path, "mmrgbtdog.report.editor", "pens.html", script="pens.js", given=given)
