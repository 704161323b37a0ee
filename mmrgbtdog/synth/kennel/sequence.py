"""An unbroken stretch of a dog's movement about its pen."""

from collections.abc import Mapping

import numpy as np

from mmrgbtdog.body.model import PosedDog
from mmrgbtdog.body.motion.performance import FPS, Performance
from mmrgbtdog.body.retarget import PoseSequence, leg_height_m, retarget
from mmrgbtdog.synth.kennel.gait import scripted_performance
from mmrgbtdog.synth.kennel.scene import KennelScene
from mmrgbtdog.synth.kennel.splicing import splice
from mmrgbtdog.synth.kennel.steering import steer
from mmrgbtdog.synth.kennel.truth import view_name

CAMERA_FPS = 10
_EVERY = FPS // CAMERA_FPS
# Retargeting goes a minute at a time, to bound memory; the overlap keeps planted paws where they were.
_CHUNK, _OVERLAP = 60 * FPS, 10 * FPS


class MotionSequence:
    """`frames` camera frames, cut from `clips` (by name), or scripted when there are none."""

    def __init__(
        self, scene: KennelScene, frames: int, clips: Mapping[str, Performance], rng: np.random.Generator
    ) -> None:
        self._scene = scene
        self._joints = scene.model.rest_joints(scene.rest_vertices)
        length = frames * _EVERY
        if clips:
            performance, names = splice(clips, length, rng)
        else:
            performance, names = scripted_performance(length, rng), np.full(length, "scripted")
        self._performance = steer(performance, self._joints, scene.pen, rng)
        self._chunk: tuple[int, PoseSequence] | None = None
        self.clips = names[::_EVERY]
        self.postures = np.char.replace(performance.postures[::_EVERY], "run", "walk")
        self.positions_m = self._performance.position[::_EVERY] * leg_height_m(self._joints)
        self.headings = np.angle(np.exp(1j * self._performance.heading[::_EVERY]))

    def dog(self, frame: int) -> PosedDog:
        """Quickest when frames are asked for in order."""
        scene, own_start = self._scene, frame * _EVERY // _CHUNK * _CHUNK
        start = max(own_start - _OVERLAP, 0)
        if self._chunk is None or self._chunk[0] != start:
            stretch = self._performance[start : own_start + _CHUNK + _OVERLAP]
            self._chunk = start, retarget(stretch, self._joints, scene.brisket_m, scene.pen.floor_height_m)
        motion, row = self._chunk[1], frame * _EVERY - start
        return scene.model.pose(
            scene.rest_vertices, motion.pose[row], motion.root_rotation[row], motion.translation_m[row]
        )

    def tags(self, frame: int) -> dict[str, str]:
        view = view_name(self.positions_m[frame], self.headings[frame], self._scene.pen.camera)
        return {"view": view, "posture": str(self.postures[frame]), "clip": str(self.clips[frame])}
