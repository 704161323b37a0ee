"""Another artist's dog as a figure: its own surface, with our joints put inside it."""

from pathlib import Path

import numpy as np
import trimesh
from scipy import sparse
from scipy.spatial import KDTree

from mmrgbtdog.body.authoring.references import load_reference
from mmrgbtdog.body.authoring.registration import register
from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.schema import JOINTS, KEYPOINT_INDEX
from mmrgbtdog.synth.kennel.nights.figure import Figure

_LENGTH_M = 0.85  # nose to tail base: the files have no unit
_REFLECTANCE = 0.3
_LEAST_FACES = 4000  # so that the surface can bend
_NEIGHBOURS = 4


def external_mesh_figure(path: Path) -> Figure:
    """Our model is fitted to the mesh only to lend it joints, skin weights and part labels."""
    model, reference = load_body_model(), load_reference(path)
    fitted = register(model, reference, len(model.shape_basis)).vertices
    vertices, faces = reference.surface.vertices, reference.surface.faces
    while len(faces) < _LEAST_FACES:
        vertices, faces = trimesh.remesh.subdivide(vertices, faces)[:2]

    tree, keypoints = KDTree(fitted), model.rest_keypoints(fitted)
    weights = model.weights[tree.query(vertices, _NEIGHBOURS)[1]].sum(axis=1)
    skin_joints = np.argsort(-weights, axis=1)[:, : model.skin_joints.shape[1]]
    skin_weights = np.take_along_axis(weights, skin_joints, axis=1)
    nearest_faces = KDTree(fitted[model.faces].mean(axis=1)).query(vertices[faces].mean(axis=1))[1]
    landmarks = KDTree(vertices).query(keypoints[len(JOINTS) :])[1]

    length = np.linalg.norm(keypoints[KEYPOINT_INDEX["nose"]] - keypoints[KEYPOINT_INDEX["tail_base"]])
    floor = np.array([0, 0, vertices[:, 2].min()])
    return Figure(
        path.name.partition(".")[0],
        (vertices - floor) * _LENGTH_M / length,
        (keypoints[: len(JOINTS)] - floor) * _LENGTH_M / length,
        np.asarray(faces),
        model.face_parts[nearest_faces],
        np.full(len(faces), _REFLECTANCE),
        skin_joints,
        skin_weights / skin_weights.sum(axis=1, keepdims=True),
        sparse.csr_array(np.arange(len(vertices)) == landmarks[:, None], dtype=float),
    )
