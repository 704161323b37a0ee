"""`best` on a recording: learn the pen, tell the dog from visitors and bedding, and find its skeleton."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.best.fringe import reach_px
from mmrgbtdog.depth.best.grid import DOG
from mmrgbtdog.depth.best.hourglass import CloudPredictions
from mmrgbtdog.depth.best.instances import (
    CandidateBlob,
    Instances,
    assign_instances,
    classify_candidates,
    steady_flags,
)
from mmrgbtdog.depth.best.model import MIN_SEEN, LastPose, SkeletonPredictor
from mmrgbtdog.depth.observation import Observation
from mmrgbtdog.depth.scene.animal import lift_off_bed
from mmrgbtdog.depth.scene.detections import (
    WorkingFrame,
    cover,
    farthest,
    sample_frames,
    steady_runs,
    still_stands,
    update_background,
)
from mmrgbtdog.depth.scene.pen import Pen, find_pen

_CONFIDENT = 0.9


@dataclass(eq=False)
class BestEstimator:
    """`pen` and `last_pose` are all that it carries from chunk to chunk."""

    predictor: SkeletonPredictor
    camera: Camera
    pen: Pen | None = None
    last_pose: LastPose | None = None

    def observe(self, chunk: Sequence[WorkingFrame]) -> list[Observation]:
        observations = []
        for run in steady_runs(chunk):
            pen = self._learn_pen(sample_frames(run))
            self.pen = pen or self.pen
            observations += self._observe_run(run, pen) if pen else [Observation() for _ in run]
        return observations

    def arrays(self) -> dict[str, np.ndarray]:
        return ({"last_pose": np.hstack(self.last_pose)} if self.last_pose else {}) | (
            self.pen.arrays() if self.pen else {}
        )

    def _instances(self, frames_m: Sequence[np.ndarray] | np.ndarray, pen: Pen) -> list[Instances]:
        place_m = self.last_pose.place_m if self.last_pose else None
        candidates = classify_candidates(self.predictor.network, frames_m, pen)
        return list(assign_instances(candidates, pen, place_m))

    def _learn_pen(self, samples_m: np.ndarray) -> Pen | None:
        """Whatever is not alive joins the background. The dog never does, however long it sleeps."""
        farthest_m = farthest(samples_m)
        if not (self.pen and still_stands(self.pen, farthest_m)):
            pen = find_pen(farthest_m, self.camera)
            # Once most of the background is known, the dog can be cut out more closely.
            for _ in range(2):
                pen = pen and _background_without(pen, samples_m, self._instances(samples_m, pen))
            return pen
        pen, by_frame = self.pen, self._instances(samples_m, self.pen)
        if not any(each.dog for each in by_frame) and (cleared := self._unearth(samples_m[-3:], pen)):
            pen, by_frame = cleared, self._instances(samples_m, cleared)
        return _background_without(pen, samples_m, by_frame)

    def _unearth(self, samples_m: np.ndarray, pen: Pen) -> Pen | None:
        """The pen without a dog that was taken for background, as under a blanket; None if there is none."""
        dogs = [each.dog for each in self._instances(samples_m, pen.bare())]
        confident = [dog.blob for dog in dogs if dog and dog.chance(DOG) > _CONFIDENT]
        if len(confident) < len(dogs):
            return None
        kept = ~cover(confident, pen.background_m.shape, reach_px(confident[0]) // 3)
        return replace(pen, background_m=pen.background_m * kept, answers=pen.answers & kept)

    def _observe_run(self, run: Sequence[WorkingFrame], pen: Pen) -> list[Observation]:
        by_frame = self._instances([frame.depth_m for frame in run], pen)
        times_s = np.array([frame.time_s for frame in run])
        people = steady_flags([bool(each.people) for each in by_frame], times_s)
        seconds = steady_flags([each.second_dog for each in by_frame], times_s)
        observations = [
            Observation(person=bool(a), second_dog=bool(b)) for a, b in zip(people, seconds, strict=True)
        ]
        # While a person is about but not to be seen, a doubtful dog is that person.
        dogs = {
            index: each.dog
            for index, each in enumerate(by_frame)
            if each.dog and (each.people or not people[index] or each.dog.chance(DOG) > _CONFIDENT)
        }
        if dogs:
            found = self._follow(list(dogs.values()), times_s[list(dogs)])
            for (index, dog), (segments, ends_m, postures) in zip(dogs.items(), found, strict=True):
                observations[index] = replace(
                    observations[index],
                    blob=dog.blob,
                    segments=segments,
                    segments_m=ends_m,
                    postures=postures,
                )
        return observations

    def _follow(self, dogs: Sequence[CandidateBlob], times_s: np.ndarray) -> list[tuple[np.ndarray, ...]]:
        unaligned = CloudPredictions(
            *map(np.concatenate, zip(*(dog.prediction for dog in dogs), strict=True))
        )
        found, self.last_pose = self.predictor.follow(
            [dog.cloud for dog in dogs], unaligned, times_s, self.last_pose
        )
        camera = dogs[0].blob.camera
        segments = camera.project(found.ends_m)
        segments[
            (found.seen < MIN_SEEN)
            | ~camera.contains(segments).any(axis=2)
            | np.isnan(segments).any(axis=(2, 3))
        ] = np.nan
        return list(zip(segments, found.ends_m, found.postures, strict=True))


def _background_without(pen: Pen, samples_m: np.ndarray, by_frame: Sequence[Instances]) -> Pen:
    covers, dog = [], next((each.dog for each in by_frame if each.dog), None)
    # A second dog that was always there is cut out of every sample, lest half of it become background.
    lodgers = [one for each in by_frame for one in each.other_dogs if not one.arrived]
    for each in by_frame:
        # A dog that a sample misses is most likely where the sample before had it.
        dog = each.dog or dog
        covers.append(
            cover([one.blob for one in (*lodgers, *each.other_dogs, *each.people)], samples_m.shape[1:])
        )
        if dog:
            blob = dog.blob if dog.arrived else lift_off_bed(dog.blob)
            covers[-1] |= cover([blob], samples_m.shape[1:], max(2, reach_px(blob) // 3))
    return update_background(pen, samples_m, np.array(covers))


@dataclass(frozen=True, eq=False)
class BestModel:
    predictor: SkeletonPredictor

    def start(self, camera: Camera, arrays: Mapping[str, np.ndarray]) -> BestEstimator:
        last_pose = LastPose.from_array(arrays["last_pose"]) if "last_pose" in arrays else None
        return BestEstimator(self.predictor, camera, Pen.from_arrays(camera, arrays), last_pose)
