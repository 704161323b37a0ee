"""Colour clips of moving dogs with every frame's labels, for measuring tracking and smoothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.motion.performance import Performance
from mmrgbtdog.body.retarget import retarget
from mmrgbtdog.body.sampling import SampledDog, sample_dog
from mmrgbtdog.camera import Camera
from mmrgbtdog.render.renderer import Rendering, render
from mmrgbtdog.render.scene import DogKeypoints, Scene, Surface
from mmrgbtdog.render.visibility import keypoint_reach_m
from mmrgbtdog.synth.photos.backdrops import Backdrops
from mmrgbtdog.synth.photos.dogs import DogSampler, StagedDog
from mmrgbtdog.synth.photos.draws import direction, dyed_colour, either_sign
from mmrgbtdog.synth.photos.film import develop
from mmrgbtdog.synth.photos.lights import sample_light
from mmrgbtdog.synth.photos.shapes import tube

WIDTH, HEIGHT = 480, 320
_GRAIN_LEVELS = 2.5


@dataclass(frozen=True)
class Kind:
    dogs: int = 1
    shots: int = 1
    followed: bool = True  # by a hand-held camera; else it stands still
    posts: bool = False
    travel_legs: tuple[float, float] = (0, np.inf)  # how far each dog goes, from start to end


KINDS = {
    "follow": Kind(),
    "posts": Kind(posts=True, travel_legs=(3, np.inf)),
    "cut": Kind(shots=2),
    "exit": Kind(followed=False, travel_legs=(9, np.inf)),
    "crossing": Kind(dogs=2, followed=False, travel_legs=(4, 8)),
}


class _Actor:
    """A dog whose path runs along `heading`, with its middle at `place_m`."""

    def __init__(
        self, looks: SampledDog, performance: Performance, number: int, heading: float, place_m: np.ndarray
    ) -> None:
        self._model, self._looks, self._number = load_body_model(), looks, number
        self._rest = self._model.rest_vertices(looks.shape) * np.float32(looks.scale)
        self.size_m = float(np.linalg.norm(np.ptp(self._rest, axis=0)))
        path = performance.position @ (1, 1j)
        turn = np.angle(path[-1] - path[0] + np.exp(1j * performance.heading).mean())
        path = (path - (path[0] + path[-1]) / 2) * np.exp(1j * (heading - turn))
        placed = replace(
            performance, position=np.c_[path.real, path.imag], heading=performance.heading + heading - turn
        )
        self._motion, self._place_m = retarget(placed, self._model.rest_joints(self._rest)), place_m

    def at(self, frame: int, sampler: DogSampler) -> StagedDog:
        motion = self._motion
        posed = self._model.pose(
            self._rest,
            motion.pose[frame],
            motion.root_rotation[frame],
            motion.translation_m[frame] + self._place_m,
        )
        vertices_m = posed.vertices.astype(np.float32)
        same_fur = np.random.default_rng(self._number)
        body = sampler.body(same_fur, self._looks, vertices_m, posed.rotations, self._number)
        return StagedDog(
            [body], DogKeypoints(posed.keypoints, keypoint_reach_m(posed.keypoints, vertices_m)), self.size_m
        )


class SynthClips:
    """Clips of WIDTH x HEIGHT at the performances' 30 frames a second, with excerpts of them as motion."""

    def __init__(self, performances: Sequence[Performance], backdrops: Backdrops | None = None) -> None:
        self._performances, self._backdrops, self._sampler = (
            performances,
            backdrops or Backdrops(),
            DogSampler(),
        )

    def clip(self, seed: int, kind: str, frames: int) -> Iterator[Rendering]:
        """The frames of one clip of a kind in KINDS. Each lists the same dogs in the same order."""
        rng, plan = np.random.default_rng(seed), KINDS[kind]
        looks = [sample_dog(load_body_model(), rng) for _ in range(plan.dogs)]
        # Dogs that cross must both fit the picture.
        looks = [replace(each, scale=looks[0].scale) for each in looks]
        for shot in np.array_split(np.arange(frames), plan.shots):
            actors = [
                _Actor(
                    each,
                    self._excerpt(rng, len(shot), plan),
                    n,
                    np.pi * n,
                    np.array([0, 0.3 * n * each.scale, 0]),
                )
                for n, each in enumerate(looks)
            ]
            staged = [[actor.at(frame, self._sampler) for actor in actors] for frame in range(len(shot))]
            yield from self._film(rng, staged, plan)

    def _excerpt(self, rng: np.random.Generator, frames: int, plan: Kind) -> Performance:
        """Any stretch that goes as far as the plan asks, or else the one that comes nearest."""
        starts = [
            (each, start) for each in self._performances for start in range(0, len(each) - frames + 1, 15)
        ]
        travel = np.array(
            [np.linalg.norm(p.position[start + frames - 1] - p.position[start]) for p, start in starts]
        )
        misses = np.abs(travel - travel.clip(*plan.travel_legs))
        performance, start = starts[rng.choice(np.flatnonzero(misses == misses.min()))]
        return performance[start : start + frames]

    def _film(
        self, rng: np.random.Generator, staged: list[list[StagedDog]], plan: Kind
    ) -> Iterator[Rendering]:
        """A wide, still camera sees the whole stage. Each frame is a window of its picture."""
        size_m = staged[0][0].size_m
        path_m = np.array([dogs[0].skeleton.keypoints_m.mean(0) for dogs in staged])
        azimuth = either_sign(rng) * (np.pi / 2 + rng.uniform(-1, 1) * (1.0 if plan.followed else 0.25))
        distance_m = max(4 * size_m, 1.5 * float(np.linalg.norm(np.ptp(path_m, axis=0))))
        focal = WIDTH * rng.uniform(*(0.45, 0.65) if plan.followed else (0.33, 0.4)) * distance_m / size_m
        target_m = np.array([0, 0, path_m[:, 2].mean()])
        lens = Camera(WIDTH, HEIGHT, focal, focal, 0, 0).looking_at(
            target_m,
            target_m + distance_m * direction(azimuth, rng.uniform(0.08, 0.55 if plan.followed else 0.3)),
        )
        aims = np.zeros((len(staged), 2))
        if plan.followed:
            shake_px = gaussian_filter1d(rng.normal(0, rng.uniform(1, 8), aims.shape), 2.5, axis=0)
            aims = gaussian_filter1d(lens.project(path_m), 5, axis=0, mode="nearest") + shake_px
        margin = np.array([WIDTH, HEIGHT]) // 2 + 2
        low = np.floor(aims.min(0)) - margin
        width, height = (np.ceil(aims.max(0) - low) + margin).astype(int).tolist()
        stage = lens.cropped((*low, width, height), width, height)
        backdrop = self._backdrops.sample(rng, stage, size_m)
        light, film_seed = sample_light(rng, stage, backdrop), int(rng.integers(2**63))
        posts = _posts(rng, path_m, azimuth, size_m) if plan.posts else []
        for dogs, aim in zip(staged, aims - low, strict=True):
            camera = stage.cropped((*(aim - (WIDTH / 2, HEIGHT / 2)), WIDTH, HEIGHT), WIDTH, HEIGHT)
            behind = cv2.getRectSubPix(backdrop.rgb, (WIDTH, HEIGHT), (aim - 0.5).tolist())
            surfaces = [dog.surfaces[0] for dog in dogs] + posts
            rendering = render(Scene(camera, light, behind, surfaces, [dog.skeleton for dog in dogs]))
            grain = rng.standard_normal((HEIGHT, WIDTH, 1), np.float32) * _GRAIN_LEVELS
            rgb = develop(np.random.default_rng(film_seed), rendering.rgb) + grain
            yield replace(rendering, rgb=rgb.clip(0, 255).astype(np.uint8))


def _posts(rng: np.random.Generator, path_m: np.ndarray, azimuth: float, size_m: float) -> list[Surface]:
    """Tree trunks between the path and the camera, each hiding up to a third of the dog."""
    feet_m = path_m[[len(path_m) // 3, 3 * len(path_m) // 4]] * (1, 1, 0) + 0.6 * size_m * direction(azimuth)
    return [
        tube(
            [foot_m, np.add(foot_m, (0, 0, 3 * size_m))],
            size_m * rng.uniform(0.05, 0.13),
            dyed_colour(rng, 0.35),
            10,
            6,
        )
        for foot_m in feet_m
    ]
