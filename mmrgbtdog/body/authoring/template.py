"""The template: the sculpt, meshed, with a region for every vertex."""

from dataclasses import dataclass

import numpy as np
import trimesh
from skimage.measure import marching_cubes

from mmrgbtdog.body.authoring import remesh, sculpt
from mmrgbtdog.body.looks import face
from mmrgbtdog.body.looks.falloff import ramp
from mmrgbtdog.body.skeleton import TEMPLATE_JOINTS

VERTEX_COUNT = 2426


@dataclass(frozen=True)
class Template:
    vertices: np.ndarray  # (V, 3)
    faces: np.ndarray  # (F, 3)
    mirror: np.ndarray  # (V,)
    regions: np.ndarray  # (V,) names from sculpt.REGIONS


def _edge_lengths_m(points: np.ndarray) -> np.ndarray:
    """Short edges where the eye looks and where the skin bends."""
    spots = [
        (face.EYE, 0.0065, 0.012),
        (face.NOSE, 0.0105, 0.02),
        ((0.44, 0.02, 0.635), 0.0145, 0.075),
        (face.EAR_BASE + 0.035 * face.EAR_AXES[2], 0.0125, 0.06),
        *((TEMPLATE_JOINTS[joint], 0.0195, 0.035) for joint in (7, 28)),
        *((TEMPLATE_JOINTS[joint], 0.021, 0.04) for joint in (5, 6, 26, 27)),
        *((joint, 0.019, 0.03) for joint in TEMPLATE_JOINTS[35:]),
    ]
    graded = [
        edge + 0.2 * np.maximum(np.linalg.norm(points - centre, axis=1) - radius, 0)
        for centre, edge, radius in spots
    ]
    return np.minimum(np.min(graded, axis=0), 0.028)


def make_template() -> Template:
    distance, region = sculpt.sculpt()
    voxels, faces, _, _ = marching_cubes(distance, 1e-7)
    dense = trimesh.Trimesh(voxels.astype(float) * sculpt.VOXEL_M + sculpt.ORIGIN_M, faces, process=False)
    dense = max(dense.split(only_watertight=False, repair=False), key=lambda piece: len(piece.faces))
    points = np.array(dense.vertices)
    half = remesh.decimate(points, np.array(dense.faces), _edge_lengths_m(points), VERTEX_COUNT)
    vertices, faces, mirror = remesh.mirror(*half)
    whole = trimesh.Trimesh(vertices, faces, process=False)
    # Taubin's filter takes off saw-teeth without thinning the legs; the face and toes can bear less of it.
    light = np.array(trimesh.smoothing.filter_taubin(whole, 0.4, 0.45, iterations=4).vertices)
    heavy = np.array(trimesh.smoothing.filter_taubin(whole, 0.5, 0.55, iterations=10).vertices)
    plain = ramp(vertices[:, 2], 0.02, 0.05) * ramp(vertices[:, 2], 0.6, 0.55)
    vertices = light + plain[:, None] * (heavy - light)
    vertices = (vertices + vertices[mirror] * (1, -1, 1)) / 2
    voxels = np.rint((face.left_side(vertices) - sculpt.ORIGIN_M) / sculpt.VOXEL_M).astype(int)
    return Template(vertices, faces, mirror, np.array(sculpt.REGIONS)[region[tuple(voxels.T)]])
