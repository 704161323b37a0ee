"""Checks rendered visibility against Open3D's ray caster: `python -m benchmarks.render_labels`."""

from dataclasses import replace

import numpy as np
import open3d as o3d

from mmrgbtdog import schema
from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.metrics.bootstrap import with_interval
from mmrgbtdog.render.renderer import merge, render
from mmrgbtdog.render.scene import Scene
from mmrgbtdog.synth.photos.source import SynthPhotos

# For the three joints of the free part of each leg: the bones that meet there, and all the leg's bones.
_JOINTS, _BONES_AT_JOINT, _BONES_OF_LEG = zip(
    *(
        (joint, range(joint - 1, top + 5 if joint > top + 1 else joint + 1), range(top, top + 5))
        for top in (
            schema.KEYPOINT_INDEX[name] for name in ("left_arm", "right_arm", "left_leg", "right_leg")
        )
        for joint in range(top + 1, top + 4)
    ),
    strict=True,
)


def ray_caster(vertices_m: np.ndarray, faces: np.ndarray) -> o3d.t.geometry.RaycastingScene:
    caster = o3d.t.geometry.RaycastingScene(nthreads=1)
    caster.add_triangles(o3d.core.Tensor(vertices_m), o3d.core.Tensor(faces.astype(np.uint32)))
    return caster


def legs_seen_by_ray(scene: Scene) -> np.ndarray:
    """(2, 12) whether the ray to each leg joint first meets skin of the bones at it, and of its leg.

    Skin is told by its skinning weights, not by the part labels that the renderer goes by.
    """
    eye_m, targets_m = scene.camera.position_m, scene.dogs[0].keypoints_m[list(_JOINTS)]
    rays = np.hstack([np.tile(eye_m, (len(targets_m), 1)), targets_m - eye_m]).astype(np.float32)
    hits = ray_caster(*merge(scene.surfaces)).cast_rays(o3d.core.Tensor(rays), nthreads=1)
    model, faces = load_body_model(), hits["primitive_ids"].numpy()
    on_dog = faces < len(model.faces)
    bones = np.where(on_dog, model.weights[model.faces[faces * on_dog]].sum(axis=1).argmax(axis=1), -1)
    return np.array(
        [
            [bone in own for bone, own in zip(bones, table, strict=True)]
            for table in (_BONES_AT_JOINT, _BONES_OF_LEG)
        ]
    )


def leg_visibility(count: int, bare: bool) -> np.ndarray:
    """(4, count, 12): the rendered flag, the ray's two verdicts, and which joints are on the near side.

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
            np.where(dog.in_frame[joints], [dog.visible[joints], *legs_seen_by_ray(scene), near], np.nan)
        )
    return np.swapaxes(rows, 0, 1)


def main() -> None:
    for bare in (True, False):
        rendered, same_bones, same_leg, near = leg_visibility(1000, bare)
        for side, chosen in (("near", near == 1), ("far", near == 0)):
            print(f"{'Meshes alone' if bare else 'With fur and grass'}, {side} legs")
            used = chosen.any(axis=1)
            for name, cast in (("bones at the joint", same_bones), ("same leg", same_leg)):
                agreement = ((rendered == cast) & chosen)[used].sum(axis=1) / chosen[used].sum(axis=1)
                print(f"  {name}: {with_interval(agreement, form='.1%')} agree")


if __name__ == "__main__":
    main()
