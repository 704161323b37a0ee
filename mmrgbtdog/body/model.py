"""The RGBT-Dog model as numpy arrays: its file, and one dog at a time without torch."""

from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from mmrgbtdog.body.kinematics import forward_kinematics, skin
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.arrays import check_shapes, read_arrays, write_arrays
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.schema import JOINTS, KEYPOINT_INDEX
from mmrgbtdog.zoo import ZOO

FORMAT_VERSION = 1
_SHAPES = {
    **dict.fromkeys(("template_vertices", "mean_vertices", "vertex_flow"), "V 3"),
    **dict.fromkeys(("skin_joints", "skin_weights"), "V 4"),
    **dict.fromkeys(("vertex_mirror", "vertex_fur"), "V"),
    **{"faces": "F 3", "face_parts": "F", "face_texels": "F 4 4", "keypoint_regressor": "48 V"},
    **{"shape_basis": "S V 3", "exemplar_shapes": "N E", "mean_texels": "T 3", "texture_basis": "C T 3"},
}
SHIPPED_MODEL = ZOO / "body_model.npz"
_HALF_PRECISION = ("shape_basis", "exemplar_shapes", "mean_texels", "texture_basis")


@dataclass(frozen=True)
class PosedDog:
    vertices: np.ndarray  # (V, 3)
    keypoints: np.ndarray  # (48, 3): the joints by forward kinematics, then the landmarks
    rotations: np.ndarray  # (43, 3, 3): each bone's rotation from rest, in the world


@dataclass(frozen=True, eq=False)
class BodyModel:
    """V vertices, F faces, T texels. Coefficients are in standard deviations, largest component first."""

    template_vertices: np.ndarray  # (V, 3) the sculpt, mouth open
    faces: np.ndarray  # (F, 3) anticlockwise from outside
    face_parts: np.ndarray  # (F,) indices of schema.RENDERED_PARTS
    face_texels: np.ndarray  # (F, 4, 4): see `texture`
    vertex_mirror: np.ndarray  # (V,)
    vertex_regions: np.ndarray  # (V,) the sculpted mass: "ear", "jaw", "fore"...
    vertex_fur: np.ndarray  # (V,) share of the coat's length, 0 where bare
    vertex_flow: np.ndarray  # (V, 3) the way the hair lies at rest
    skin_joints: np.ndarray  # (V, 4)
    skin_weights: np.ndarray  # (V, 4)
    keypoint_regressor: np.ndarray  # (48, V), mostly zeros
    mean_vertices: np.ndarray  # (V, 3)
    shape_basis: np.ndarray  # (S, V, 3)
    exemplar_shapes: np.ndarray  # (N, S) the dogs that the shape space was learnt from
    exemplar_breeds: np.ndarray  # (N,) names in `breeds.BREEDS`
    mean_texels: np.ndarray  # (T, 3) sRGB, 0 to 1
    texture_basis: np.ndarray  # (C, T, 3)

    @cached_property
    def weights(self) -> np.ndarray:
        """The skinning weights as one (V, 43) matrix."""
        weights = np.zeros((len(self.skin_joints), len(JOINTS)), np.float32)
        np.put_along_axis(weights, self.skin_joints, self.skin_weights, axis=1)
        return weights

    @cached_property
    def _regressor(self) -> sparse.csr_array:
        return sparse.csr_array(self.keypoint_regressor)

    def rest_vertices(self, shape: ArrayLike = ()) -> np.ndarray:
        """(V, 3) standing square on z = 0. Coefficients left off the end of `shape` are zero."""
        return self.mean_vertices + _combine(shape, self.shape_basis)

    def texels(self, texture: ArrayLike = ()) -> np.ndarray:
        """(T, 3) colours from the texture space, clamped to [0, 1]."""
        return np.clip(self.mean_texels + _combine(texture, self.texture_basis), 0, 1)

    def rest_keypoints(self, rest_vertices: np.ndarray) -> np.ndarray:
        return self._regressor @ rest_vertices

    def rest_joints(self, rest_vertices: np.ndarray) -> np.ndarray:
        return self.rest_keypoints(rest_vertices)[: len(JOINTS)]

    def body_length_m(self, rest_vertices: np.ndarray) -> float:
        """From the nose to the base of the tail."""
        joints = self.rest_joints(rest_vertices)
        return float(np.linalg.norm(joints[KEYPOINT_INDEX["nose"]] - joints[KEYPOINT_INDEX["tail_base"]]))

    def pose(
        self,
        rest_vertices: np.ndarray,
        pose: ArrayLike,
        root_rotation: ArrayLike = (0, 0, 0),
        translation: ArrayLike = (0, 0, 0),
    ) -> PosedDog:
        """One dog in one `pose` (43, 3); the conventions are those of `kinematics`."""
        rest_joints = self.rest_joints(rest_vertices)
        joints, rotations = forward_kinematics(rest_joints, pose, root_rotation, translation)
        vertices = skin(rest_vertices, rest_joints, joints, rotations, self.skin_joints, self.skin_weights)
        landmarks = (self._regressor @ vertices)[len(JOINTS) :]
        return PosedDog(vertices, np.concatenate([joints, landmarks]), rotations)

    def save(self, path: Path) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays |= {name: arrays[name].astype(np.float16) for name in _HALF_PRECISION}
        write_arrays(path, format_version=FORMAT_VERSION, **arrays)


def _combine(coefficients: ArrayLike, basis: np.ndarray) -> np.ndarray:
    amounts = np.asarray(coefficients, np.float32)
    if amounts.ndim != 1 or len(amounts) > len(basis):
        raise InputError(f"Got coefficients of shape {amounts.shape}: give one row of at most {len(basis)}.")
    return np.tensordot(amounts, basis[: len(amounts)], 1)


@cache
def load_body_model(path: Path = SHIPPED_MODEL) -> BodyModel:
    """Read a model file, once a process: treat its arrays as read-only."""
    arrays = read_arrays(Path(path), "a body model")
    check_format(path, "a body model", arrays.pop("format_version", FORMAT_VERSION), FORMAT_VERSION)
    names = [field.name for field in fields(BodyModel)]
    if missing := [name for name in names if name not in arrays]:
        raise InputError(f"{path}: not a body model: it has no {missing[0]}. Give one like {SHIPPED_MODEL}.")
    check_shapes(path, arrays, _SHAPES)
    arrays |= {name: array.astype(np.float32) for name, array in arrays.items() if array.dtype.kind == "f"}
    return BodyModel(*(arrays[name] for name in names))
