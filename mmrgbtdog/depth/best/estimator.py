"""`best` on a recording: learn the pen, tell the dog from visitors and bedding, and find its skeleton."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.best.candidate_blobs import CandidateBlob, examine_candidates
from mmrgbtdog.depth.best.classifier import Classifier
from mmrgbtdog.depth.best.first_sight import could_be_a_wall, find_living, first_pens, is_walled_in
from mmrgbtdog.depth.best.fringe import reach_px
from mmrgbtdog.depth.best.grid import DOG
from mmrgbtdog.depth.best.hourglass import CloudPredictions
from mmrgbtdog.depth.best.instances import Instances, assign_instances, steady_flags
from mmrgbtdog.depth.best.model import MIN_SEEN, LastPose, SkeletonPredictor
from mmrgbtdog.depth.best.scene_network import SceneNetwork
from mmrgbtdog.depth.observation import Observation
from mmrgbtdog.depth.scene.detections import (
    WorkingFrame,
    cover,
    farthest,
    sample_frames,
    steady_runs,
    still_stands,
    update_background,
)
from mmrgbtdog.depth.scene.pen import Pen

_STANDING_CLEARANCE = 0.2
_DOG_SHAPED = 0.95  # the hourglass's chance
_DOUBTED = "doubted_"  # before the names of that pen's arrays


@dataclass(eq=False)
class BestEstimator:
    """All that it carries from chunk to chunk. The floor of a `doubted_pen` may yet be a wall."""

    model: "BestModel"
    camera: Camera
    pen: Pen | None = None
    last_pose: LastPose | None = None
    doubted_pen: Pen | None = None

    def observe(self, chunk: Sequence[WorkingFrame]) -> list[Observation]:
        observations = []
        for run in steady_runs(chunk):
            pen = self._learn_pen(run)
            self.pen = pen or self.pen
            observations += self._observe_run(run, pen) if pen else [Observation() for _ in run]
        return observations

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {"last_pose": np.hstack(self.last_pose)} if self.last_pose else {}
        if self.doubted_pen:
            arrays |= {_DOUBTED + name: values for name, values in self.doubted_pen.arrays().items()}
        return arrays | (self.pen.arrays() if self.pen else {})

    def _instances(self, frames_m: Sequence[np.ndarray] | np.ndarray, pen: Pen) -> list[Instances]:
        place_m = self.last_pose.place_m if self.last_pose else None
        candidates = examine_candidates(self.model.predictor.network, self.model.scene, frames_m, pen)
        return list(assign_instances(self.model.classifier, candidates, pen, place_m))

    def _learn_pen(self, run: Sequence[WorkingFrame]) -> Pen | None:
        """Whatever is not alive joins the background. The dog never does, however long it sleeps."""
        pen, samples_m = self.pen, sample_frames(run)
        if not (pen and still_stands(pen, farthest(samples_m))):
            return self._new_pen(run, samples_m)
        by_frame = self._instances(samples_m, pen)
        if not any(each.dog for each in by_frame) and (cleared := self._unearth(samples_m[-3:], pen)):
            pen, by_frame = cleared, self._instances(samples_m, cleared)
        # A person who never moves, such as a coat on a hook, would otherwise leave the whole night unscored.
        by_frame = [each._replace(people=[one for one in each.people if one.arrived]) for each in by_frame]
        return _background_without(pen, samples_m, by_frame)

    def _new_pen(self, run: Sequence[WorkingFrame], samples_m: np.ndarray) -> Pen | None:
        earlier, self.doubted_pen = self.doubted_pen, None
        earlier = earlier if earlier and still_stands(earlier, farthest(samples_m)) else None
        # A dog that curls up at once is plain against the empty pen, though it may not be on first sight.
        if earlier and self._sees_an_arrival(run, earlier):
            return _background_without(earlier, samples_m, self._instances(samples_m, earlier))
        doubted = None
        for first in first_pens(self.model.scene, samples_m, self.camera):
            by_frame = self._instances(samples_m, first)
            pen = _background_without(first, samples_m, by_frame)
            if not could_be_a_wall(pen.camera.rotation[:, 2]) or any(
                _shows_a_floor(each, pen) for each in by_frame
            ):
                return pen
            if not (earlier or doubted) and self._sees_an_arrival(run, pen):
                return pen
            doubted = doubted or pen
        self.doubted_pen = doubted
        return None

    def _sees_an_arrival(self, run: Sequence[WorkingFrame], pen: Pen) -> bool:
        """In any frame, since a dog can come and go between two samples."""
        by_frame = self._instances([frame.depth_m for frame in run], pen)
        return any(each.dog and each.dog.arrived for each in by_frame)

    def _unearth(self, samples_m: np.ndarray, pen: Pen) -> Pen | None:
        """The pen without a dog that was taken for background, as under a blanket; None if there is none."""
        cleared = pen.without(find_living(self.model.scene, samples_m[-1], self.camera))
        return cleared if all(each.sure for each in self._instances(samples_m, cleared)) else None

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
            if each.dog and (each.people or not people[index] or each.sure)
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
        unaligned = CloudPredictions.joined([dog.prediction for dog in dogs])
        found, self.last_pose = self.model.predictor.follow(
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


def _shows_a_floor(found: Instances, pen: Pen) -> bool:
    """A lump grows out of its wall, but a trunk seen from above stands clear of the floor.

    A sleeper does not, so it needs a dog's shape, and a pen round it.
    """
    dog = found.dog
    standing = dog and dog.clearance > _STANDING_CLEARANCE
    asleep = dog and dog.kinds[DOG] > _DOG_SHAPED and is_walled_in(pen)
    return bool(found.sure or found.people or standing or asleep)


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
            covers[-1] |= cover([dog.blob], samples_m.shape[1:], max(2, reach_px(dog.blob) // 3))
    return update_background(pen, samples_m, np.array(covers))


@dataclass(frozen=True, eq=False)
class BestModel:
    predictor: SkeletonPredictor
    scene: SceneNetwork
    classifier: Classifier

    def start(self, camera: Camera, arrays: Mapping[str, np.ndarray]) -> BestEstimator:
        last_pose = LastPose.from_array(arrays["last_pose"]) if "last_pose" in arrays else None
        doubted = {name.removeprefix(_DOUBTED): arrays[name] for name in arrays if name.startswith(_DOUBTED)}
        return BestEstimator(
            self, camera, Pen.from_arrays(camera, arrays), last_pose, Pen.from_arrays(camera, doubted)
        )
