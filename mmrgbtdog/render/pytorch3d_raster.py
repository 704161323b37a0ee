"""The PyTorch3D back end. This module and its imports run on Python 3.9, as conda-forge's build needs."""

from __future__ import annotations

import numpy as np
import torch
from pytorch3d.renderer.mesh.rasterize_meshes import rasterize_meshes
from pytorch3d.structures import Meshes

from mmrgbtdog.camera import Camera
from mmrgbtdog.render.fragments import NEAR_M, NO_FACE, Fragments


def rasterise(
    vertices_m: np.ndarray,
    faces: np.ndarray,
    camera: Camera,
    cull_back_faces: bool = False,
    device: str = "cpu",
) -> Fragments:
    """The same as `mmrgbtdog.render.raster.rasterise`, on any torch `device`."""
    points = vertices_m @ camera.projection[:, :3].T + camera.projection[:, 3]
    # PyTorch3D divides before it clips, so a vertex in the camera's own plane must step off it.
    depth_m = np.where(np.abs(points[:, 2:]) < 1e-6, 1e-6, points[:, 2:])
    # Its X runs left and its Y up, from -1 to 1 across the shorter side.
    middle = (np.array([camera.width, camera.height]) - 1) / 2
    ndc = (middle - points[:, :2] / depth_m) * 2 / min(camera.width, camera.height)
    mesh = Meshes(
        [torch.tensor(np.hstack([ndc, depth_m]), dtype=torch.float32, device=device)],
        [torch.tensor(faces, dtype=torch.int64, device=device)],
    )
    face, depth, weights, _ = (
        buffer[0, :, :, 0].cpu().numpy()
        for buffer in rasterize_meshes(
            mesh,
            (camera.height, camera.width),
            faces_per_pixel=1,
            perspective_correct=True,
            cull_backfaces=cull_back_faces,
            z_clip_value=NEAR_M,
        )
    )
    covered = face != NO_FACE
    return Fragments(face.astype(np.int32), weights * covered[..., None], depth * covered)
