"""The camera's view of a pen with things in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mmrgbtdog.render.fragments import NO_FACE
from mmrgbtdog.render.raster import rasterise
from mmrgbtdog.synth.kennel.pen import SimulatedPen
from mmrgbtdog.synth.kennel.sensor import Sensor, Window

OWNERS = ("pen", "dog", "person", "second_dog", "blanket", "prop")
_MARGIN_PX = 16  # room for the projector's shadow


class Body(NamedTuple):
    owner: str
    vertices_m: np.ndarray
    faces: np.ndarray
    reflectance: np.ndarray | float  # for each face, or for all
    face_parts: np.ndarray | None = None  # the dog's
    rotations: np.ndarray | None = None  # of a second dog's joints, which its fur follows


@dataclass(frozen=True)
class View:
    """Whole pictures, free of noise."""

    depth_m: np.ndarray
    reflectance: np.ndarray
    owners: np.ndarray  # indices of OWNERS
    parts: np.ndarray  # the dog's part map
    windows: list[Window]  # round each body that was added and is in the picture
    visible_share: float  # of the dog: what is neither hidden nor outside the picture

    @property
    def window(self) -> Window | None:
        """One round all of `windows`."""
        if not self.windows:
            return None
        rows, columns = (
            slice(min(s.start for s in sides), max(s.stop for s in sides))
            for sides in zip(*self.windows, strict=True)
        )
        return rows, columns


class Stage:
    def __init__(self, pen: SimulatedPen, sensor: Sensor) -> None:
        self.pen, self.sensor = pen, sensor

    @cached_property
    def _bare(self) -> View:
        depth_m, reflectance = self.pen.picture()
        nothing = np.zeros(depth_m.shape, np.uint8)
        return View(depth_m, reflectance, nothing, nothing, [], 0.0)

    def view(self, bodies: Sequence[Body], among: View | None = None) -> View:
        """`bodies` added to an earlier view that has no dog, or to the bare pen."""
        camera, among = self.pen.camera, among or self._bare
        depth_m, reflectance, owners, parts = map(
            np.copy, (among.depth_m, among.reflectance, among.owners, among.parts)
        )
        windows, share_per_px = [], 0.0
        for body in bodies:
            pixels = camera.project(body.vertices_m)
            if not (inside := camera.contains(pixels)).any():
                continue
            left, top = np.maximum(np.nanmin(pixels, axis=0) - _MARGIN_PX, 0).astype(int)
            right, bottom = np.minimum(np.nanmax(pixels, axis=0) + _MARGIN_PX, depth_m.shape[::-1]).astype(
                int
            )
            size = right - left, bottom - top
            face, _, near_m = rasterise(
                body.vertices_m, body.faces, camera.cropped((left, top, *size), *size)
            )
            windows.append(window := (slice(top, bottom), slice(left, right)))
            shown = (face != NO_FACE) & (near_m < depth_m[window])
            depth_m[window][shown], owners[window][shown] = near_m[shown], OWNERS.index(body.owner)
            reflectance[window][shown] = np.broadcast_to(body.reflectance, len(body.faces))[face[shown]]
            parts[window][shown] = 0 if body.face_parts is None else body.face_parts[face[shown]]
            if body.owner == "dog":
                share_per_px = float(inside.mean() / max(np.count_nonzero(face != NO_FACE), 1))
        return View(depth_m, reflectance, owners, parts, windows, share_per_px * np.count_nonzero(parts))
