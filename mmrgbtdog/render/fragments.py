"""What a rasteriser returns, whichever back end it is."""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np

from mmrgbtdog.camera import Camera

NEAR_M = 0.01  # nothing nearer to the camera is drawn
NO_FACE = -1


class Fragments(NamedTuple):
    """The nearest surface at the centre of each pixel."""

    face: np.ndarray  # (H, W) int32; NO_FACE where there is none
    barycentric: np.ndarray  # (H, W, 3) float32, perspective-correct; 0 where there is no face
    depth_m: np.ndarray  # (H, W) float32, the camera's Z; 0 where there is no face

    def interpolate(self, faces: np.ndarray, vertex_values: np.ndarray) -> np.ndarray:
        """(H, W, C) float32 blend of (V, C) values; 0 where there is no face."""
        covered = self.face != NO_FACE
        image = np.zeros((*covered.shape, vertex_values.shape[1]), np.float32)
        corners = vertex_values[faces[self.face[covered]]]
        image[covered] = np.einsum("nk,nkc->nc", self.barycentric[covered], corners)
        return image


class Rasteriser(Protocol):
    """A back end: (V, 3) world vertices and (F, 3) faces in, fragments out.

    A face's front is the side from which its corners run anticlockwise.
    """

    def __call__(
        self, vertices_m: np.ndarray, faces: np.ndarray, camera: Camera, cull_back_faces: bool = False
    ) -> Fragments: ...
