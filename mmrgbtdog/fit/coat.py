"""The coat's colours: read from the photo where it shows, and filled in where it does not."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import sparse

from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.body.normals import vertex_normals
from mmrgbtdog.body.texture import texel_lattice
from mmrgbtdog.fit.result import Fit, Projection

_DEPTH_TOLERANCE_M = 0.015
_GRAZING, _SQUARE_ON = 0.1, 0.45  # cosines between which a surface goes from unread to fully read
_RIDGE = 30.0  # texels' worth of pull towards the mean coat, at the residual's spread of about 0.1
_SPREADING_STEPS = 60


@dataclass(frozen=True)
class Coat:
    """Colours as photographed: the lighting is not taken out."""

    texels: np.ndarray  # (T, 3) sRGB, 0 to 1
    seen: np.ndarray  # (T,) bool: read from the photo, on this side of the dog or the other
    texture: np.ndarray  # (C,) the nearest coat in the model's texture space


class CoatReader:
    def __init__(self, model: BodyModel) -> None:
        self._model = model
        self._to_texels = texel_lattice(model.faces)[1].astype(np.float32)
        # Texels are mirror twins when they are the same blend of twin vertices.
        marks = np.random.default_rng(0).integers(2**40, size=len(model.vertex_mirror))
        thirds = (3 * self._to_texels).rint().astype(np.int64)
        own, twin = thirds @ marks, thirds @ marks[model.vertex_mirror]
        order = np.argsort(own)
        self._mirror = order[np.searchsorted(own, twin, sorter=order).clip(max=len(own) - 1)]
        self._has_twin = own[self._mirror] == twin
        links = self._to_texels.T @ self._to_texels
        links.data[:] = 1
        self._spread = sparse.csr_array(links / links.sum(1)[:, None])

    def __call__(self, rgb: np.ndarray, fit: Fit, projection: Projection) -> Coat:
        return self.of_views([(rgb, fit, projection)])

    def of_views(self, views: Iterable[tuple[np.ndarray, Fit, Projection]]) -> Coat:
        """One coat from any number of pictures of the same dog."""
        sums, total, trust = (np.zeros((len(self._mirror), width), np.float32) for width in (3, 1, 1))
        for view in views:
            colours, its_trust = self._read(*view)
            sums, total, trust = sums + its_trust * colours, total + its_trust, np.maximum(trust, its_trust)
        colours = sums / (total + 1e-9)
        # Most coats are nearly symmetric, so the far side borrows from the near one.
        borrowed = (1 - trust) * trust[self._mirror] * self._has_twin[:, None]
        colours = (trust * colours + borrowed * colours[self._mirror]) / (trust + borrowed + 1e-6)
        trust += borrowed

        basis = self._model.texture_basis.reshape(len(self._model.texture_basis), -1)
        weighted = basis * trust.repeat(3)
        texture = np.linalg.solve(
            weighted @ basis.T + _RIDGE * np.eye(len(basis)),
            weighted @ (colours - self._model.mean_texels).ravel(),
        )
        guess = self._model.texels(texture)
        # What the texture space misses is spread from the seen parts into the rest, so no seam shows.
        misses = self._to_texels.T @ (trust * np.column_stack([colours - guess, np.ones_like(trust)]))
        field = misses
        for _ in range(_SPREADING_STEPS):
            field = self._spread @ field + misses
        guess += self._to_texels @ (field[:, :3] / (field[:, 3:] + 1e-12))
        return Coat((trust * colours + (1 - trust) * guess).clip(0, 1), trust[:, 0] > 0.5, texture)

    def _read(self, rgb: np.ndarray, fit: Fit, projection: Projection) -> tuple[np.ndarray, np.ndarray]:
        """Each texel's (T, 3) colour in the photo, and (T, 1) how far it can be believed."""
        vertices, camera = projection.dog.vertices, fit.camera
        rays = camera.position_m - vertices
        facing = (vertex_normals(vertices, self._model.faces) * rays).sum(1) / np.linalg.norm(rays, axis=1)
        places = self._to_texels @ vertices
        pixels = np.nan_to_num(camera.project(places), nan=-1).astype(np.float32)
        inner = cv2.erode(fit.evidence.silhouette.astype(np.uint8), np.ones((3, 3), np.uint8))
        x, y = pixels.round().clip(0, (camera.width - 1, camera.height - 1)).astype(int).T
        behind_m = camera.to_camera(places)[:, 2] - projection.fragments.depth_m[y, x]
        visible = camera.contains(pixels) & (inner[y, x] > 0) & (behind_m < _DEPTH_TOLERANCE_M)
        trust = visible * np.interp(self._to_texels @ facing, (_GRAZING, _SQUARE_ON), (0, 1))
        colours = cv2.remap(
            rgb, pixels[None, :, 0], pixels[None, :, 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )[0]
        return colours / np.float32(255), trust[:, None].astype(np.float32)
