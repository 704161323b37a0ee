"""`best` on a recording: learn the pen, tell the dog from visitors and bedding, and find its skeleton."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.best.clouds import heuristic_tips
from mmrgbtdog.depth.best.fringe import reach_px
from mmrgbtdog.depth.best.grid import DOG
from mmrgbtdog.depth.best.hourglass import Readings
from mmrgbtdog.depth.best.instances import Company, Thing, look_at, sort_out, steady_flags
from mmrgbtdog.depth.best.model import MIN_SEEN, SkeletonFinder, Trail
from mmrgbtdog.depth.observation import Observation
from mmrgbtdog.depth.scene.animal import lift_off_bed
from mmrgbtdog.depth.scene.detections import (
    WorkingFrame,
    cover,
    farthest,
    furnish,
    sample_frames,
    steady_runs,
    still_stands,
)
from mmrgbtdog.depth.scene.pen import Pen, find_pen

_SURE = 0.9


@dataclass(eq=False)
class BestWatcher:
    """`pen` and `trail` are all that it carries from stretch to stretch."""

    finder: SkeletonFinder
    camera: Camera
    pen: Pen | None = None
    trail: Trail | None = None

    def observe(self, stretch: Sequence[WorkingFrame]) -> list[Observation]:
        observations = []
        for run in steady_runs(stretch):
            pen = self._learn_pen(sample_frames(run))
            self.pen = pen or self.pen
            observations += self._observe_run(run, pen) if pen else [Observation() for _ in run]
        return observations

    def arrays(self) -> dict[str, np.ndarray]:
        return ({"trail": np.hstack(self.trail)} if self.trail else {}) | (
            self.pen.arrays() if self.pen else {}
        )

    def _company(self, frames_m: Sequence[np.ndarray] | np.ndarray, pen: Pen) -> list[Company]:
        place_m = self.trail.place_m if self.trail else None
        return list(sort_out(look_at(self.finder.network, frames_m, pen), pen, place_m))

    def _learn_pen(self, samples_m: np.ndarray) -> Pen | None:
        """Whatever is not alive joins the furniture. The dog never does, however long it sleeps."""
        farthest_m = farthest(samples_m)
        if not (self.pen and still_stands(self.pen, farthest_m)):
            pen = find_pen(farthest_m, self.camera)
            # Once most of the furniture is known, the dog can be cut out more closely.
            for _ in range(2):
                pen = pen and _furnish(pen, samples_m, self._company(samples_m, pen))
            return pen
        pen, companies = self.pen, self._company(samples_m, self.pen)
        if not any(company.dog for company in companies) and (cleared := self._unearth(samples_m[-3:], pen)):
            pen, companies = cleared, self._company(samples_m, cleared)
        return _furnish(pen, samples_m, companies)

    def _unearth(self, samples_m: np.ndarray, pen: Pen) -> Pen | None:
        """The pen without a dog that was taken for furniture, as under a blanket; None if there is none."""
        dogs = [company.dog for company in self._company(samples_m, pen.bare())]
        sure = [dog.blob for dog in dogs if dog and dog.chance(DOG) > _SURE]
        if len(sure) < len(dogs):
            return None
        kept = ~cover(sure, pen.furniture_m.shape, reach_px(sure[0]) // 3)
        return replace(pen, furniture_m=pen.furniture_m * kept, answers=pen.answers & kept)

    def _observe_run(self, run: Sequence[WorkingFrame], pen: Pen) -> list[Observation]:
        companies = self._company([frame.depth_m for frame in run], pen)
        times_s = np.array([frame.time_s for frame in run])
        people = steady_flags([bool(company.people) for company in companies], times_s)
        seconds = steady_flags([company.second_dog for company in companies], times_s)
        observations = [
            Observation(person=bool(a), second_dog=bool(b)) for a, b in zip(people, seconds, strict=True)
        ]
        # While a person is about but not to be seen, a doubtful dog is that person.
        dogs = {
            index: company.dog
            for index, company in enumerate(companies)
            if company.dog and (company.people or not people[index] or company.dog.chance(DOG) > _SURE)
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

    def _follow(self, dogs: Sequence[Thing], times_s: np.ndarray) -> list[tuple[np.ndarray, ...]]:
        blind = Readings(*map(np.concatenate, zip(*(dog.reading for dog in dogs), strict=True)))
        tips_m = np.array([heuristic_tips(dog.blob) for dog in dogs])
        found, self.trail = self.finder.follow(
            [dog.cloud for dog in dogs], blind, tips_m, times_s, self.trail
        )
        camera = dogs[0].blob.camera
        segments = camera.project(found.ends_m)
        segments[
            (found.seen < MIN_SEEN)
            | ~camera.contains(segments).any(axis=2)
            | np.isnan(segments).any(axis=(2, 3))
        ] = np.nan
        return list(zip(segments, found.ends_m, found.postures, strict=True))


def _furnish(pen: Pen, samples_m: np.ndarray, companies: Sequence[Company]) -> Pen:
    covers, dog = [], next((company.dog for company in companies if company.dog), None)
    # A second dog that was always there is cut out of every sample, lest half of it become furniture.
    lodgers = [one for company in companies for one in company.other_dogs if not one.arrived]
    for company in companies:
        # A dog that a sample misses is most likely where the sample before had it.
        dog = company.dog or dog
        covers.append(
            cover([one.blob for one in (*lodgers, *company.other_dogs, *company.people)], samples_m.shape[1:])
        )
        if dog:
            blob = dog.blob if dog.arrived else lift_off_bed(dog.blob)
            covers[-1] |= cover([blob], samples_m.shape[1:], max(2, reach_px(blob) // 3))
    return furnish(pen, samples_m, np.array(covers))


@dataclass(frozen=True, eq=False)
class BestModel:
    finder: SkeletonFinder

    def watch(self, camera: Camera, arrays: Mapping[str, np.ndarray]) -> BestWatcher:
        trail = Trail.from_array(arrays["trail"]) if "trail" in arrays else None
        return BestWatcher(self.finder, camera, Pen.from_arrays(camera, arrays), trail)
