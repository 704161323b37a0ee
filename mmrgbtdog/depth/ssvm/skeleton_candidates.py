"""Our candidates: a 3D skeleton for each of several headings, then a choice of tips for each part."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from mmrgbtdog.depth.scene.cloud import (
    cloud_size_m,
    even_cloud,
    extremities,
    long_axis,
    segment_distances,
    surroundings,
)
from mmrgbtdog.depth.scene.detections import Detection
from mmrgbtdog.depth.ssvm.candidates import WHOLE_BODY, Choice
from mmrgbtdog.depth.ssvm.cascade import BodyFrames, Cascade, Round

HEADINGS = np.radians([0, 180, 90, 270])  # from the cloud's long axis
_EXTREMITIES = 28
_TIPS_PER_PART = 7
_LEADING_COMPONENTS = 16
# For parts 1 to 6: the SSVM that picks the tip, the sign that makes a right leg a left one, and the twin.
_RANKERS = ("head", "tail", "front_paw", "front_paw", "rear_paw", "rear_paw")
_SIDES = np.array([1, 1, 1, -1, 1, -1])
_TWINS = [0, 1, 3, 2, 5, 4]


class FrameSkeletons:
    """One frame's candidates. Lengths in features are in cloud sizes, and directions in the body's frame."""

    def __init__(self, cascade: Cascade, detection: Detection) -> None:
        self._detection, self._camera = detection, detection.blob.camera
        cloud_m = even_cloud(detection.blob.points_m)
        middle_m = cloud_m.mean(axis=0)
        sizes_m = np.full(len(HEADINGS), cloud_size_m(cloud_m))
        guesses = BodyFrames(np.tile(middle_m, (len(HEADINGS), 1)), long_axis(cloud_m) + HEADINGS, sizes_m)
        self._fit = cascade.fit(cloud_m, self._camera.position_m, guesses)
        self._frames = frames = BodyFrames.of(self._fit.skeletons_m, sizes_m)
        self._clouds = frames.to_body(cloud_m)
        self._skeletons = frames.to_body(self._fit.skeletons_m.reshape(-1, 14, 3)).reshape(-1, 7, 2, 3)
        eyes = frames.to_body(self._camera.position_m[None])[:, 0]
        self._views = eyes / np.linalg.norm(eyes, axis=1, keepdims=True)
        self._first_kernel = cascade.rounds[-1].components.shape[1]

    def _cover(self, points_m: np.ndarray) -> np.ndarray:
        """(..., 2) for (..., 3) points: whether the blob is in line with each, and how far before it."""
        blob = self._detection.blob
        pixels = np.nan_to_num(self._camera.project(points_m)) - blob.corner
        x, y = np.moveaxis(
            np.clip(pixels.round(), 0, np.array(blob.depth_m.shape[::-1]) - 1).astype(int), -1, 0
        )
        surface_m = blob.depth_m[y, x]
        behind = (self._camera.to_camera(points_m)[..., 2] - surface_m) / self._frames.sizes_m[0]
        return np.stack([surface_m > 0, (surface_m > 0) * np.clip(behind, -1, 1)], axis=-1)

    @cached_property
    def bodies(self) -> Choice:
        fit, frames = self._fit, self._frames
        gaps = np.array(
            [segment_distances(*pair).min(axis=0) for pair in zip(self._clouds, self._skeletons, strict=True)]
        )
        midpoints = self._skeletons.mean(axis=2)
        support = np.array(
            [surroundings(*pair, 0.5)[:, 3] for pair in zip(self._clouds, midpoints, strict=True)]
        )
        kernels = fit.expanded[:, self._first_kernel : -1]
        likeness = np.sort(np.partition(kernels, -min(5, kernels.shape[1]))[:, -5:]).mean(axis=1)
        agreement = np.cos(frames.headings[:, None] - frames.headings).mean(axis=1)
        fitness = np.column_stack(
            [
                gaps.mean(axis=1),
                np.mean(gaps**2, axis=1),
                np.linalg.norm(fit.last_steps, axis=-1).mean(axis=1),
                likeness,
            ]
        )
        motion = np.tanh(2 * self._detection.velocity_m_s @ frames.axes)
        features = [
            fitness,
            fitness - fitness.mean(axis=0),
            agreement[:, None],
            motion[:, :1],
            np.abs(motion[:, 1:2]),
            support[:, :3],
            support[:, 3::2] + support[:, 4::2],
            self._cover(fit.skeletons_m[:, :3].reshape(-1, 6, 3))[..., 0],
            self._skeletons[:, :3, 1, ::2].reshape(-1, 6),
            self._views[:, :1],
            fit.expanded[:, :_LEADING_COMPONENTS],
        ]
        return Choice(WHOLE_BODY, range(7), self._camera.project(fit.skeletons_m), np.hstack(features))

    def part_choices(self, body: int) -> Sequence[Choice]:
        """For each part but the torso: its regressed tip first, then the nearest extremities."""
        frame = self._frames.one(body)
        cloud, skeleton = self._clouds[body], self._skeletons[body]
        roots, regressed = skeleton[1:, :1], skeleton[1:, 1:]
        far_points = extremities(cloud, _EXTREMITIES)
        nearest = np.linalg.norm(far_points - regressed, axis=-1).argsort(axis=1)[:, :_TIPS_PER_PART]
        tips = np.concatenate([regressed, far_points[nearest]], axis=1)
        shape = (*tips.shape[:2], -1)
        segments = np.stack(np.broadcast_arrays(roots, tips), axis=2)
        segments_m = frame.to_floor(segments.reshape(1, -1, 3)).reshape(segments.shape)

        sides = np.ones((6, 1, 3))
        sides[:, 0, 1] = _SIDES
        limbs = tips - roots
        lengths = np.linalg.norm(limbs, axis=-1, keepdims=True)
        around = surroundings(cloud, tips.reshape(-1, 3), 0.55).reshape(shape)
        midway = surroundings(cloud, (roots + 0.6 * limbs).reshape(-1, 3), 0.3).reshape(shape)[..., 3:]
        to_parts = segment_distances(tips.reshape(-1, 3), skeleton).T.reshape(shape)
        to_others = (to_parts + 9 * np.eye(7)[1:, None]).min(axis=-1, keepdims=True)
        moves = np.linalg.norm(tips - regressed, axis=-1, keepdims=True)
        cover = self._cover(segments_m[:, :, 1])
        features = [
            (tips - regressed) * sides,
            moves,
            moves == 0,
            limbs * sides,
            lengths,
            segments_m[:, :, 1, 2:] / frame.sizes_m,
            np.sum(around[..., :3] * limbs, axis=-1, keepdims=True) / (lengths + 1e-6),
            around[..., 3:],
            midway,
            to_others,
            np.linalg.norm(tips - regressed[_TWINS], axis=-1, keepdims=True),
            cover[..., 1:],
            *(
                np.broadcast_to(shared, (*tips.shape[:2], shared.shape[-1]))
                for shared in (cover[:, :1], around[:, :1, 3:], self._views[body, :2] * sides[..., :2])
            ),
        ]
        stacked, segments_px = np.concatenate(features, axis=-1), self._camera.project(segments_m)
        return [
            Choice(ranker, [i + 1], segments_px[i, :, None], stacked[i]) for i, ranker in enumerate(_RANKERS)
        ]


@dataclass(frozen=True, eq=False)
class SkeletonCandidates:
    cascade: Cascade

    def propose(self, detection: Detection) -> FrameSkeletons:
        return FrameSkeletons(self.cascade, detection)

    def arrays(self) -> dict[str, np.ndarray]:
        rounds = self.cascade.rounds
        stacked = {field.name: np.stack([getattr(r, field.name) for r in rounds]) for field in fields(Round)}
        return {"start": self.cascade.start, **stacked}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "SkeletonCandidates":
        columns = (arrays[field.name] for field in fields(Round))
        return cls(Cascade(arrays["start"], [Round(*row) for row in zip(*columns, strict=True)]))
