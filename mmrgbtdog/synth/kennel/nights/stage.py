"""The camera's view of a pen with things in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mmrgbtdog.render.fragments import NO_FACE
from mmrgbtdog.render.raster import rasterise
from mmrgbtdog.synth.kennel.pen import Pen
from mmrgbtdog.synth.kennel.sensor import Sensor, Window

OWNERS = ("pen", "dog", "person", "second_dog", "blanket", "prop")
_MARGIN_PX = 16  # room for the projector's shadow


class Body(NamedTuple):
    owner: str
    vertices_m: np.ndarray
    faces: np.ndarray
    reflectance: np.ndarray | float  # for each face, or for all
    face_parts: np.ndarray | None = None  # the dog's


@dataclass(frozen=True)
class View:
    """Whole pictures, free of noise."""

    depth_m: np.ndarray
    reflectance: np.ndarray
    owners: np.ndarray  # indices of OWNERS
    parts: np.ndarray  # the dog's part map
    window: Window | None  # round all that was added to the pen, if any of it is in the picture
    visible_share: float  # of the dog: what is neither hidden nor outside the picture


class Stage:
    def __init__(self, pen: Pen, sensor: Sensor) -> None:
        self.pen, self.sensor = pen, sensor

    @cached_property
    def _bare(self) -> tuple[np.ndarray, np.ndarray]:
        return self.pen.picture()

    def view(self, bodies: Sequence[Body]) -> View:
        camera = self.pen.camera
        depth_m, reflectance = (image.copy() for image in self._bare)
        owners, parts = np.zeros((2, *depth_m.shape), np.uint8)
        boxes, share_per_px = [], 0.0
        for body in bodies:
            pixels = camera.project(body.vertices_m)
            if not (inside := camera.contains(pixels)).any():
                continue
            left, top = np.maximum(np.nanmin(pixels, axis=0) - _MARGIN_PX, 0).astype(int)
            right, bottom = np.minimum(np.nanmax(pixels, axis=0) + _MARGIN_PX, depth_m.shape[::-1]).astype(
                int
            )
            boxes.append((left, top, right, bottom))
            size = right - left, bottom - top
            face, _, near_m = rasterise(
                body.vertices_m, body.faces, camera.cropped((left, top, *size), *size)
            )
            window = np.s_[top:bottom, left:right]
            shown = (face != NO_FACE) & (near_m < depth_m[window])
            depth_m[window][shown], owners[window][shown] = near_m[shown], OWNERS.index(body.owner)
            reflectance[window][shown] = np.broadcast_to(body.reflectance, len(body.faces))[face[shown]]
            parts[window][shown] = 0 if body.face_parts is None else body.face_parts[face[shown]]
            if body.owner == "dog":
                share_per_px = float(inside.mean() / max(np.count_nonzero(face != NO_FACE), 1))
        return View(
            depth_m, reflectance, owners, parts, _around(boxes), share_per_px * np.count_nonzero(parts)
        )


def _around(boxes: Sequence[tuple[int, int, int, int]]) -> Window | None:
    if not boxes:
        return None
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return slice(min(tops), max(bottoms)), slice(min(lefts), max(rights))
