"""Checks rendered visibility against Open3D's ray caster: `python -m benchmarks.render_labels`."""

from dataclasses import replace

import numpy as np
import open3d as o3d

from mmrgbtdog import schema
from mmrgbtdog.bootstrap import mean_interval
from mmrgbtdog.render.renderer import merge, render
from mmrgbtdog.render.scene import Scene
from mmrgbtdog.synth.photos.source import SynthPhotos

# The joints of the free part of each leg, and the parts of that leg.
_LEGS = {
    ("forearm", "wrist", "hand"): ("arm", "forearm", "wrist", "hand"),
    ("lower_leg", "ankle", "foot"): ("leg", "lower_leg", "ankle", "foot"),
}
_JOINTS, _OWN_PARTS = zip(
    *(
        (schema.KEYPOINT_INDEX[f"{side}_{joint}"], [schema.PART_INDEX[f"{side}_{part}"] for part in parts])
        for side in ("left", "right")
        for joints, parts in _LEGS.items()
        for joint in joints
    ),
    strict=True,
)


def ray_caster(vertices_m: np.ndarray, faces: np.ndarray) -> o3d.t.geometry.RaycastingScene:
    caster = o3d.t.geometry.RaycastingScene(nthreads=1)
    caster.add_triangles(o3d.core.Tensor(vertices_m), o3d.core.Tensor(faces.astype(np.uint32)))
    return caster


def legs_seen_by_ray(scene: Scene) -> np.ndarray:
    """(12,) whether the ray to each leg joint of the first dog first meets that same leg."""
    eye_m, targets_m = scene.camera.position_m, scene.dogs[0].keypoints_m[list(_JOINTS)]
    rays = np.hstack([np.tile(eye_m, (len(targets_m), 1)), targets_m - eye_m]).astype(np.float32)
    hits = ray_caster(*merge(scene.surfaces)).cast_rays(o3d.core.Tensor(rays), nthreads=1)
    parts = scene.surfaces[0].face_parts
    faces = hits["primitive_ids"].numpy()
    return np.array(
        [face < len(parts) and parts[face] in own for face, own in zip(faces, _OWN_PARTS, strict=True)]
    )


def leg_visibility(count: int, bare: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Three (count, 12) arrays: the rendered flag, the ray's, and which joints are on the near side.

    A ray knows nothing of hairs and blades of grass; `bare` scenes have none. Joints out of frame are NaN.
    """
    source, rows = SynthPhotos(), []
    for index in range(count):
        scene = source.scene(np.random.default_rng(index))
        if bare:
            scene = replace(scene, grass_m=None, surfaces=[replace(s, fur=None) for s in scene.surfaces])
        dog, joints = render(scene).dogs[0], list(_JOINTS)
        depth_m = dog.keypoints_3d_m[:, 2]
        near = (depth_m < depth_m[list(schema.KEYPOINT_MIRROR)])[joints]
        rows.append(
            np.where(dog.in_frame[joints], [dog.visible[joints], legs_seen_by_ray(scene), near], np.nan)
        )
    rendered, cast, near = np.swapaxes(rows, 0, 1)
    return rendered, cast, near


def main() -> None:
    for bare in (True, False):
        rendered, cast, near = leg_visibility(1000, bare)
        for name, chosen in (("near", near == 1), ("far", near == 0)):
            used = chosen.any(axis=1)
            agreement = ((rendered == cast) & chosen)[used].sum(axis=1) / chosen[used].sum(axis=1)
            low, high = mean_interval(agreement)
            print(
                f"{'meshes alone' if bare else 'with fur and grass'}, {name} legs: "
                f"{rendered[chosen].mean():.1%} visible, "
                f"{agreement.mean():.1%} agree ({low:.1%} to {high:.1%})"
            )


if __name__ == "__main__":
    main()
