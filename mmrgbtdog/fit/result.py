"""One fitted dog, what it looks like from its camera, and its file."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.body.model import BodyModel, PosedDog
from mmrgbtdog.camera import Camera
from mmrgbtdog.errors import InputError
from mmrgbtdog.fit.evidence import Evidence
from mmrgbtdog.io.arrays import check_shapes, read_arrays, write_arrays
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.io.masks import fold_eyes
from mmrgbtdog.render.fragments import Fragments
from mmrgbtdog.render.raster import rasterise

FORMAT_VERSION = 1
_SHAPES = {
    **{"rest_vertices": "V 3", "pose": "43 3", "camera_rotation": "3 3"},
    **dict.fromkeys(("root_rotation", "translation_m", "camera_translation_m"), "3"),
    **{f"camera_{name}": "" for name in ("width", "height", "fx", "fy", "cx", "cy")},
}


@dataclass(frozen=True)
class Projection:
    """A fit as its camera sees it."""

    dog: PosedDog
    keypoints: np.ndarray  # (48, 2) pixels
    fragments: Fragments
    part_map: np.ndarray  # (H, W) uint8, with the eyes folded into the head


@dataclass(frozen=True)
class Fit:
    """The dog stands on z = 0 and heads along +X, at the model's size unless it is `scaled`."""

    shape: np.ndarray  # (S,) in the shape space of the model that was fitted
    rest_vertices: np.ndarray  # (V, 3) that shape, so that the fit outlives that space
    pose: np.ndarray  # (43, 3)
    root_rotation: np.ndarray  # (3,)
    translation_m: np.ndarray  # (3,)
    prior_cost: float  # how unusual the pose, shape and view are
    camera: Camera
    evidence: Evidence

    def posed(self, model: BodyModel) -> PosedDog:
        return model.pose(self.rest_vertices, self.pose, self.root_rotation, self.translation_m)

    def scaled(self, factor: float) -> "Fit":
        """A dog of `factor` times the size, as far again from the camera: its picture is the same."""
        camera = replace(self.camera, translation_m=factor * self.camera.translation_m)
        rest_vertices = self.rest_vertices * np.float32(factor)
        return replace(
            self, rest_vertices=rest_vertices, translation_m=factor * self.translation_m, camera=camera
        )

    def project(self, model: BodyModel) -> Projection:
        dog = self.posed(model)
        fragments = rasterise(dog.vertices, model.faces, self.camera)
        # The last entry serves NO_FACE.
        parts = fold_eyes(np.append(model.face_parts, schema.BACKGROUND))
        return Projection(dog, self.camera.project(dog.keypoints), fragments, parts[fragments.face])


def write_fit(path: Path, fit: Fit, **extras: Any) -> None:
    """An `.npz` of the fit's fields, its camera's as `camera_*` and its evidence's as `evidence_*`."""
    arrays = {field.name: getattr(fit, field.name) for field in fields(fit)}
    for name in ("camera", "evidence"):
        part = arrays.pop(name)
        arrays |= {f"{name}_{field.name}": getattr(part, field.name) for field in fields(part)}
    write_arrays(path, format_version=FORMAT_VERSION, **arrays, **extras)


def read_fit(path: str | Path) -> tuple[Fit, dict[str, Any]]:
    """Read one fitted dog.

    Args:
        path: An `.npz` file that `fit_photos` wrote.

    Returns:
        The `Fit`, and the extras that were written with it, such as its `quality` and `texture`.

    Example:
        `mmrgbtdog.read_fit("fits/fits/rex.jpg.1.npz")[0].pose` is (43, 3).
    """

    def take(kind: type, prefix: str = "", **given: Any) -> Any:
        return kind(
            **{f.name: arrays.pop(prefix + f.name) for f in fields(kind) if f.name not in given}, **given
        )

    stored = read_arrays(Path(path), "a fit")
    arrays = {name: array if array.ndim else array.item() for name, array in stored.items()}
    check_format(path, "a fit", arrays.pop("format_version", None), FORMAT_VERSION)
    try:
        check_shapes(path, stored, _SHAPES)
        return take(Fit, camera=take(Camera, "camera_"), evidence=take(Evidence, "evidence_")), arrays
    except (KeyError, ValueError, TypeError) as error:
        raise InputError(f"{path}: not a fit ({error}). Give a file written by mmrgbtdog fit.") from error
