"""The files of one fitted photo, and its entry in `annotations.json`."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.body.export import coloured_mesh, rig
from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.fit.coat import CoatReader
from mmrgbtdog.fit.measurements import KnownLength, measure
from mmrgbtdog.fit.overlay import draw_fit, draw_views, side_by_side
from mmrgbtdog.fit.quality import quality_factors
from mmrgbtdog.fit.result import Fit, Projection, write_fit
from mmrgbtdog.io.annotations import dog_annotation
from mmrgbtdog.io.gltf import write_gltf
from mmrgbtdog.io.images import write_photo
from mmrgbtdog.io.masks import box_of, write_part_map
from mmrgbtdog.io.meshes import write_obj
from mmrgbtdog.jobs.photo_job import FITS, MESHES, overlay_name, part_map_name, photo_entry
from mmrgbtdog.render.visibility import keypoint_reach_m, keypoints_seen

_DOGS_IN_VIEWS = 4


class ResultWriter:
    def __init__(
        self,
        model: BodyModel,
        keypoint_set: schema.KeypointSet,
        meshes: bool,
        overlays: bool,
        known: KnownLength | None = None,
    ) -> None:
        self._model, self._coats, self._slots = model, CoatReader(model), keypoint_set.indices
        self._meshes, self._overlays, self._known = meshes, overlays, known

    def __call__(self, out: Path, name: str, rgb: np.ndarray, fits: list[Fit]) -> dict[str, Any]:
        """Write one photo's files and return its entry."""
        entry = photo_entry(name, rgb)
        overlay, views, part_map = rgb, [], np.zeros(rgb.shape[:2], np.uint8)
        for number, fit in enumerate(fits, 1):
            projection = fit.project(self._model)
            coat = self._coats(rgb, fit, projection)
            dog = self._annotation(fit, projection) | {"fit": f"{FITS}/{name}.{number}.npz"}
            sized = fit
            if self._known and len(fits) == 1:
                sized = fit.scaled(self._known.scale(self._model, fit.rest_vertices))
                lengths_m = measure(self._model, sized.rest_vertices)
                dog["measurements_m"] = {name: round(length_m, 3) for name, length_m in lengths_m.items()}
            texels = np.rint(255 * coat.texels).astype(np.uint8)
            write_fit(
                out / dog["fit"],
                sized,
                texels=texels,
                texels_seen=coat.seen,
                texture=coat.texture,
                quality=dog["score"],
            )
            if self._meshes:
                dog |= {"mesh": f"{MESHES}/{name}.{number}.obj", "glb": f"{MESHES}/{name}.{number}.glb"}
                self._write_meshes(out / dog["mesh"], out / dog["glb"], sized, coat.texels)
            if self._overlays:
                overlay = draw_fit(overlay, fit, projection)
                if number <= _DOGS_IN_VIEWS:
                    views.append(draw_views(self._model, fit, projection, coat.texels))
            part_map = np.where(part_map > 0, part_map, projection.part_map)
            entry["dogs"].append(dog)
        if fits:
            entry["part_map"] = part_map_name(name)
            write_part_map(out / entry["part_map"], part_map)
        if self._overlays:
            write_photo(out / overlay_name(name), side_by_side(overlay, views))
        return entry

    def _write_meshes(self, obj: Path, glb: Path, fit: Fit, texels: np.ndarray) -> None:
        model, posed = self._model, fit.posed(self._model)
        write_obj(obj, coloured_mesh(model, posed.vertices, texels))
        skeleton = rig(
            model, fit.rest_vertices, np.vstack([fit.root_rotation, fit.pose[1:]]), posed.keypoints[0]
        )
        write_gltf(glb, coloured_mesh(model, fit.rest_vertices, texels), skeleton)

    def _annotation(self, fit: Fit, projection: Projection) -> dict[str, Any]:
        factors, silhouette = quality_factors(fit, projection), projection.part_map > 0
        quality = math.prod(factors.values())
        points, visible = projection.keypoints[self._slots], _visible(fit, projection)[self._slots]
        # A point that no evidence held in place is the prior's guess.
        scores = quality * (1 + fit.evidence.weights[self._slots]) / 2
        return dog_annotation(
            box_of(silhouette), points, np.isfinite(points[:, 0]) * (1 + visible), silhouette
        ) | {
            "score": round(quality, 4),
            "keypoint_scores": scores.round(4).tolist(),
            "quality_factors": {name: round(value, 4) for name, value in factors.items()},
        }


def _visible(fit: Fit, projection: Projection) -> np.ndarray:
    """(48,) in the photo, and not behind another part of the fitted dog."""
    dog, in_photo = projection.dog, fit.camera.contains(projection.keypoints)
    x, y = np.where(in_photo[:, None], projection.keypoints, 0).round().astype(int).T
    behind_m = fit.camera.to_camera(dog.keypoints)[:, 2] - projection.fragments.depth_m[y, x]
    return in_photo & keypoints_seen(
        projection.part_map[y, x], behind_m, keypoint_reach_m(dog.keypoints, dog.vertices)
    )
