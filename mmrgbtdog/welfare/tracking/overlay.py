"""The overlay of one pen: what was tracked, with the state that the report gives each moment.

A state is known only with hindsight, so the tracker keeps a small undrawn video, which is drawn on later.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from mmrgbtdog.io.resizing import shrink
from mmrgbtdog.io.video import Video
from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.predict.dog import CONFIDENT_KEYPOINT
from mmrgbtdog.render.drawing import draw_dog
from mmrgbtdog.schema import JOINTS
from mmrgbtdog.welfare.measures import Measures
from mmrgbtdog.welfare.tracking.change import PenView
from mmrgbtdog.welfare.tracking.identities import DOG, NOTHING
from mmrgbtdog.welfare.tracking.occupants import Occupants

UNDRAWN_ENCODING = {"crf": "27"}
_LEFT_OUT = "left out"
_LONGER_SIDE_PX, _BANNER_PX, _NARROWEST_PX = 480, 22, 240
_DOG_COLOUR, _VISITOR_COLOUR, _OUTLINE_COLOUR = (255, 220, 0), (255, 60, 60), (120, 200, 255)


def undrawn_path(sightings: Path) -> Path:
    return sightings.with_suffix(".undrawn.mp4")


def undrawn_picture(rgb: np.ndarray, view: PenView) -> np.ndarray:
    size = view.extent * min(1, _LONGER_SIDE_PX / view.extent.max())
    return shrink(rgb[view.window], (size // 2 * 2).astype(int).clip(2))


def captions(measures: Measures, times_s: np.ndarray) -> list[str]:
    """The state at each time, with any rest or bout that lies over it."""
    columns = []
    for spells in measures.timeline, measures.rests, measures.bouts, measures.camera_moved:
        # A look shows in the first sample at or after it.
        places = np.searchsorted([spell[0] for spell in spells], times_s + 0.098, "right") - 1
        pairs = zip(places.tolist(), times_s.tolist(), strict=True)
        columns.append([spells[n][2] if n >= 0 and time_s < spells[n][1] else "" for n, time_s in pairs])
    return [", ".join(filter(None, words)).replace("_", " ") for words in zip(*columns, strict=True)]


def draw_overlay(path: Path, chunks: Iterable[Occupants], measures: Measures, view: PenView) -> None:
    """Write the overlay of the video that these `chunks` are of."""

    def pictures() -> Iterator[tuple[float, np.ndarray]]:
        frames = None
        for chunk in chunks:
            frames = frames or Video(undrawn_path(chunk.video.path)).frames()
            looks = np.flatnonzero(chunk.looks["filmed"])
            for look, caption, frame in zip(
                looks, captions(measures, chunk.times_s[looks]), frames, strict=False
            ):
                yield chunk.looks["time_s"][look], _drawn(frame.rgb, chunk, look, caption, view)

    write_video(path, pictures(), {"crf": "28"})


def _drawn(rgb: np.ndarray, chunk: Occupants, look: int, caption: str, view: PenView) -> np.ndarray:
    if caption.startswith(_LEFT_OUT):  # These hours may show staff.
        return _captioned(np.zeros_like(rgb), caption)
    zoom, rgb = rgb.shape[1::-1] / view.extent, np.ascontiguousarray(rgb)

    def placed(points_px: np.ndarray) -> np.ndarray:
        return (points_px.reshape(-1, 2) - view.corner) * zoom

    if not view.inside.all():
        cv2.polylines(rgb, [placed(view.outline_px).round().astype(np.int32)], True, _OUTLINE_COLOUR)
    for index in range(*np.searchsorted(chunk.sightings["look"], (look, look + 1))):
        if (kind := chunk.kinds[index]) != NOTHING:
            row, own = chunk.sightings[index], index == chunk.dog[look]
            if kind == DOG:
                rgb = draw_dog(
                    rgb, placed(row["joints_px"]), row["joint_scores"] >= CONFIDENT_KEYPOINT, JOINTS
                )
            low, high = placed(row["box_xyxy"]).round().astype(int).tolist()
            cv2.rectangle(rgb, low, high, _DOG_COLOUR if own else _VISITOR_COLOUR, 2)
    return _captioned(rgb, caption)


def _captioned(rgb: np.ndarray, caption: str) -> np.ndarray:
    rgb = cv2.copyMakeBorder(rgb, _BANNER_PX, 0, 0, max(_NARROWEST_PX - rgb.shape[1], 0), cv2.BORDER_CONSTANT)
    cv2.putText(rgb, caption, (6, 16), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (255, 255, 255), 1, cv2.LINE_AA)
    return rgb
