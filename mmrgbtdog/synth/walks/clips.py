"""Films a new dog on each walk, and writes a numbered set of such clips."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.motion.performance import FPS
from mmrgbtdog.body.retarget import leg_height_m, retarget
from mmrgbtdog.body.sampling import sample_dog
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.render.renderer import RenderedDog, Rendering, render
from mmrgbtdog.render.scene import DogKeypoints, Scene
from mmrgbtdog.render.visibility import keypoint_reach_m
from mmrgbtdog.schema import JOINTS, KEYPOINT_INDEX
from mmrgbtdog.synth.photos.backdrops import Backdrops
from mmrgbtdog.synth.photos.dogs import DogSampler
from mmrgbtdog.synth.photos.film import develop
from mmrgbtdog.synth.photos.lights import sample_light
from mmrgbtdog.synth.walks.animation import animate
from mmrgbtdog.synth.walks.cameras import CAMERAS, sample_cameras
from mmrgbtdog.synth.walks.cycles import GaitCycle, draw_cycle
from mmrgbtdog.synth.walks.setting import Ground, Handler
from mmrgbtdog.synth.walks.truth import SUFFIX, WalkTruth

SHORT_STANCE = 0.9
_STEPS = 8  # of the animation, to a frame
_EXPOSED_STEPS = (-1, 0, 1)  # a shutter of 1/80 s


@dataclass(frozen=True)
class Plan:
    camera_kind: str
    side: int  # 1 if the camera is on the dog's left, -1 on its right
    short_leg: int | None

    @classmethod
    def numbered(cls, number: int) -> "Plan":
        """Odd clips have a short stance. Every 16 have it on each leg twice: once near, once far."""
        pair = number // 2
        side = 1 - 2 * ((pair // 2 + pair // 4) % 2)
        return cls(CAMERAS[number % len(CAMERAS)], side, pair % 4 if number % 2 else None)


class WalkClip:
    """One dog's walk, as `plan` has it, in a gait that is drawn from `cycles`."""

    def __init__(
        self, rng: np.random.Generator, cycles: Sequence[GaitCycle], plan: Plan, frames: int
    ) -> None:
        self._rng, self._plan, self._model = rng, plan, load_body_model()
        self._cycle = draw_cycle(rng, cycles)
        self._looks = sample_dog(self._model, rng)
        self._rest = self._model.rest_vertices(self._looks.shape) * np.float32(self._looks.scale)
        self._length_m, joints = self._model.body_length_m(self._rest), self._model.rest_joints(self._rest)
        self._shares = np.array([SHORT_STANCE if leg == plan.short_leg else 1 for leg in range(4)], float)

        self._time_s = np.arange(-1, frames * _STEPS) / (FPS * _STEPS)
        self._steps = 1 + _STEPS * np.arange(frames)
        self._walk = animate(rng, self._cycle, self._time_s, leg_height_m(joints), self._shares)
        self._motion = retarget(self._walk.performance, joints)
        self._path_m = np.insert(self._walk.performance.position, 2, 0.8, axis=1) * leg_height_m(joints)
        self._cameras = sample_cameras(
            rng, plan.camera_kind, plan.side, self._time_s, self._path_m, self._length_m
        )

    def write(self, video: Path, backdrops: Backdrops) -> None:
        """Write the video, and its truth beside it."""
        labels: list[RenderedDog] = []
        write_video(video, self._frames(backdrops, labels), {"crf": "21", "preset": "veryfast"})
        self._truth(labels).save(video.with_suffix(SUFFIX))

    def _frames(self, backdrops: Backdrops, labels: list[RenderedDog]) -> Iterator[tuple[float, np.ndarray]]:
        rng, model, motion, sampler = self._rng, self._model, self._motion, DogSampler()
        middle = self._cameras[len(self._cameras) // 2]
        ground = Ground(rng, backdrops, middle)
        backdrop = ground.seen_by(middle)
        light, seed = sample_light(rng, middle, backdrop), int(rng.integers(2**63))
        speed_m_s = float(np.ptp(self._path_m[:, 0]) / np.ptp(self._time_s))
        handler = Handler(rng, self._plan.side, self._length_m, speed_m_s)

        def expose(step: int) -> Rendering:
            posed = model.pose(
                self._rest, motion.pose[step], motion.root_rotation[step], motion.translation_m[step]
            )
            vertices_m, camera = posed.vertices.astype(np.float32), self._cameras[step]
            body = sampler.body(np.random.default_rng(seed), self._looks, vertices_m, posed.rotations, 0)
            company = handler.beside(self._path_m[step], posed.keypoints[KEYPOINT_INDEX["neck_3"]])
            skeleton = DogKeypoints(posed.keypoints, keypoint_reach_m(posed.keypoints, vertices_m))
            behind = backdrop if camera is middle else ground.seen_by(camera)
            return render(Scene(camera, light, behind.rgb, [body, *company], [skeleton]))

        for step in self._steps:
            exposures = [expose(step + offset) for offset in _EXPOSED_STEPS]
            labels.append(exposures[_EXPOSED_STEPS.index(0)].dogs[0])
            blurred = sum(each.rgb.astype(np.uint16) for each in exposures) // len(exposures)
            yield self._time_s[step], develop(np.random.default_rng(seed), np.asarray(blurred, np.uint8))

    def _truth(self, labels: list[RenderedDog]) -> WalkTruth:
        cameras = [self._cameras[step] for step in self._steps]
        lens, seen = cameras[0], zip(cameras, labels, strict=True)
        return WalkTruth(
            time_s=self._time_s[self._steps],
            joints_m=np.array([camera.to_world(dog.keypoints_3d_m[: len(JOINTS)]) for camera, dog in seen]),
            keypoints=np.array([dog.keypoints for dog in labels]),
            visible=np.array([dog.visible for dog in labels]),
            boxes_xywh=np.array([dog.box_xywh for dog in labels]),
            planted=self._walk.performance.planted[self._steps] > 0.5,
            touchdown_s=self._walk.touchdown_s,
            lift_off_s=self._walk.lift_off_s,
            stance_shares=self._shares,
            lens=np.array([lens.width, lens.height, lens.fx, lens.fy, lens.cx, lens.cy]),
            camera_rotations=np.array([camera.rotation for camera in cameras]),
            camera_translations_m=np.array([camera.translation_m for camera in cameras]),
            body_length_m=self._length_m,
            withers_m=float(self._model.rest_keypoints(self._rest)[KEYPOINT_INDEX["withers"], 2]),
            breed=self._looks.breed,
            gait=str(self._cycle.gait),
            camera_kind=self._plan.camera_kind,
            near_side="left" if self._plan.side > 0 else "right",
        )


def write_walks(
    out: Path,
    cycles: Sequence[GaitCycle],
    backdrops: Backdrops,
    *,
    count: int,
    seed: Sequence[int],
    seconds: float = 4,
    overwrite: bool = False,
) -> None:
    """Write `000.mp4`, `000.truth.npz` and so on. A clip is the same whatever the `count`."""
    if not cycles:
        raise InputError("The motion capture has no steady, straight stride. Give one of a walk or a trot.")
    patterns, settings = ["[0-9]*.mp4", f"[0-9]*{SUFFIX}"], {"seed": seed, "seconds": seconds}
    with Job(out, "walks", patterns=patterns, settings=settings, overwrite=overwrite, reuse=True) as job:
        for number in tqdm(range(count), unit="clip", disable=None):
            step = job.step(f"{number:03d}.mp4", [cycle.stride_legs for cycle in cycles], backdrops.paths)
            if not step.done:
                rng = np.random.default_rng([*seed, number])
                clip = WalkClip(rng, cycles, Plan.numbered(number), round(seconds * FPS))
                clip.write(step.folder / step.name, backdrops)
                step.finish()
        job.finish()
