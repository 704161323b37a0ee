"""Which pens each camera shows, and the folder that each pen's results go to."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.video_tracks import read_info, tracks_files
from mmrgbtdog.report.request import ReportRequest, refuse_several
from mmrgbtdog.timeline.result import CameraTimeline, Timeline
from mmrgbtdog.timeline.settle import folder_names
from mmrgbtdog.welfare.floor import Floor
from mmrgbtdog.welfare.pens import PenLayout

LAYOUT_NAME = "layout.json"  # a result's own pen, as a `pens.json`


class PlacedPens(NamedTuple):
    """`timeline` has a camera for each of `pens`, named for its folder, with its camera's recordings."""

    timeline: Timeline
    pens: list[PenLayout]


def place_pens(
    timeline: Timeline, pens: Sequence[PenLayout], floor: Floor | None, request: ReportRequest
) -> PlacedPens:
    """A camera that has none of `pens` is one pen. All that can be wrong with them is refused here."""
    cameras = timeline.cameras
    if floor:
        refuse_several(timeline, "floor")
    names = ", ".join(camera.name for camera in cameras)
    if len(cameras) > 1 and (loose := [pen for pen in pens if not pen.camera]):
        raise InputError(
            f'{loose[0].name} has no "camera", and the videos are from several. Give one of {names}.'
        )
    placed = []
    for camera in cameras:
        size = camera.size or (1, 1)
        own = [pen for pen in pens if _shows(camera, pen, cameras)] or [PenLayout.whole(size)]
        placed += [(camera, replace(pen, floor=floor or pen.floor).in_picture(size)) for pen in own]
    if pens and pens[0].camera and not any(pen.name for _, pen in placed):
        example = cameras[0].recordings[0].path.name
        raise InputError(
            f'No video is from the "camera" {pens[0].camera!r} of {pens[0].name}. '
            f"Give {names or f'a part of a name such as {example}'}, or leave it out for one camera."
        )
    for camera, pen in placed:
        if pen.leave_out and not (request.start or camera.start):
            raise InputError(
                f"{pen.name} has hours to leave out, and the video tells no time of day. Give `start`."
            )
    uses = Counter(pen.name.casefold() for _, pen in placed)
    wanted = [
        f"{camera.name} {pen.name}" if uses[pen.name.casefold()] > 1 else pen.name or camera.name
        for camera, pen in placed
    ]
    folders = folder_names(wanted, "pen") if pens else [camera.name for camera in cameras]
    each = (replace(camera, name=name) for (camera, _), name in zip(placed, folders, strict=True))
    return PlacedPens(replace(timeline, cameras=tuple(each)), [pen for _, pen in placed])


def _shows(camera: CameraTimeline, pen: PenLayout, cameras: Sequence[CameraTimeline]) -> bool:
    """By the camera's own name or, where no camera has that, by a word of its files' paths."""
    if not pen.camera:
        return True
    if pen.camera.casefold() in (other.name.casefold() for other in cameras):
        return pen.camera.casefold() == camera.name.casefold()
    word = re.compile(rf"(?<![a-z\d]){re.escape(pen.camera)}(?![a-z\d])", re.I)
    return all(word.search(place.path.as_posix()) for place in camera.recordings)


def tracked_pen(pen: PenLayout, tracks: Path) -> PenLayout:
    """A pen that no file describes has the outline in which it was tracked."""
    outline = read_info(tracks_files(tracks).info).get("outline")
    return pen if pen.name or not outline else replace(pen, outline_px=tuple(map(tuple, outline)))


def heading(name: str, given: str, pen: PenLayout, alone: bool) -> str:
    """The report's `name`, from what the user has `given` and the dog's name."""
    if not pen.name:
        return name
    return (given or pen.dog or pen.name) if alone else ", ".join(filter(None, (given, pen.dog or pen.name)))
