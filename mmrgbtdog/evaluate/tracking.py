"""Tracking and smoothing on rendered clips, whose truth is known. All its figures are synthetic."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np
from tqdm import tqdm

from mmrgbtdog import schema
from mmrgbtdog.body.motion.mocap_split import find_clips
from mmrgbtdog.body.motion.performance import FPS
from mmrgbtdog.body.rigs import read_performance
from mmrgbtdog.io.images import find_photos
from mmrgbtdog.io.video import Video
from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.metrics.bootstrap import with_interval
from mmrgbtdog.metrics.pck import PCK_KEYPOINTS, PCK_THRESHOLD
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.predict.tracking.identities import identify
from mmrgbtdog.predict.tracking.left_right import left_right_groups
from mmrgbtdog.predict.tracking.postprocessing import by_shot, correct_left_right
from mmrgbtdog.predict.tracking.predictions import FramePredictions, as_row
from mmrgbtdog.predict.tracking.smoothing import smooth
from mmrgbtdog.predict.tracking.tracker import MAX_DOGS, Tracker
from mmrgbtdog.synth.clips import SynthClips
from mmrgbtdog.synth.photos.backdrops import Backdrops
from mmrgbtdog.train.splits import is_validation

KINDS = ("follow", "posts", "follow", "cut", "follow", "exit", "crossing")
FIRST_SEEDS = {"validation": 0, "test": 1_000_000}
_IN_VIEW_SHARE = 0.4  # of the most that is ever seen of the dog
_MATCH_SIZES = 0.6  # the most that the median keypoint may be off


@dataclass(frozen=True)
class Truth:
    keypoints: np.ndarray  # (T, dogs, 48, 2)
    visible: np.ndarray  # (T, dogs, 48)
    areas_px: np.ndarray  # (T, dogs)


def film(clips: SynthClips, seed: int, kind: str, frames: int, path: Path) -> Truth:
    labels = []

    def pictures() -> Iterator[tuple[float, np.ndarray]]:
        for frame, rendering in enumerate(clips.clip(seed, kind, frames)):
            labels.append([(dog.keypoints, dog.visible, dog.silhouette.sum()) for dog in rendering.dogs])
            yield frame / FPS, rendering.rgb

    write_video(path, pictures())
    return Truth(*(np.array([[dog[field] for dog in dogs] for dogs in labels]) for field in range(3)))


def predict(path: Path, predictor: Predictor) -> list[FramePredictions]:
    """Each individual's rows in each shot, as the network predicted them."""
    tracker, rows = Tracker(predictor), []
    for frame in Video(path).frames():
        dogs = tracker.step(frame.index, frame.time_s, frame.rgb)
        rows += [as_row(frame.index, its.number, dog, predictor.network.keypoint_set) for its, dog in dogs]
    tracker.finish()
    individuals = identify(tracker.take_finished(), np.arange(frame.index + 1) / FPS, MAX_DOGS)
    return list(by_shot(FramePredictions.of(rows, len(schema.KEYPOINTS)), individuals))


def score(shots: list[FramePredictions], truth: Truth) -> dict[str, tuple[float, float]]:
    """Each figure as a sum and a count. It post-processes `shots` in place."""
    rows = FramePredictions.joined([FramePredictions.of([], len(schema.KEYPOINTS)), *shots])
    in_view = truth.areas_px >= _IN_VIEW_SHARE * truth.areas_px.max(0)
    sizes_px = np.sqrt(np.maximum(truth.areas_px, _IN_VIEW_SHARE * truth.areas_px.max(0)))
    offsets = np.linalg.norm(rows.keypoints[:, None] - truth.keypoints[rows.frames], axis=3)
    offsets = np.nanmedian(offsets, 2) / sizes_px[rows.frames]
    dogs = offsets.argmin(1)
    matched = (offsets.min(1) < _MATCH_SIZES) & in_view[rows.frames, dogs]
    place = rows.frames[matched], dogs[matched]
    owners = np.full(in_view.shape, -1)
    owners[place] = rows.owners[matched]
    shared = np.array([(owners == owner).sum(0) for owner in range(MAX_DOGS)])
    figures = {
        "dogs in view that are found, %": (100 * (owners >= 0).sum(), in_view.sum()),
        "rows with no dog in the frame, %": (100 * (~truth.areas_px[rows.frames].any(1)).sum(), len(dogs)),
        "found under their own name, %": (100 * min(shared.max(0).sum(), shared.max(1).sum()), shared.sum()),
        "clips with the right count, %": (100 * (len(set(rows.owners)) == in_view.shape[1]), 1),
    }
    for stage in ("as read", "sides held", "smoothed"):
        for shot in shots:
            if stage == "sides held":
                correct_left_right(shot, shot.frames / FPS, left_right_groups(schema.KEYPOINT_MIRROR))
            elif stage == "smoothed":
                shot.keypoints[:] = smooth(shot.frames / FPS, shot.keypoints, shot.scores)
        found = np.full(truth.keypoints.shape, np.nan)
        found[place] = FramePredictions.joined([rows[np.arange(0)], *shots]).keypoints[matched]
        errors = np.where(truth.visible[..., None], found - truth.keypoints, np.nan)
        for name, values in _measures(errors, sizes_px[..., None]).items():
            figures[f"{name}, {stage}"] = (100 * np.nansum(values), np.isfinite(values).sum())
    return figures


def _measures(errors_px: np.ndarray, sizes_px: np.ndarray) -> dict[str, np.ndarray]:
    """Jitter is the error's second difference in time, and shake its first, so lag counts against both."""
    distances = (np.linalg.norm(errors_px, axis=3) / sizes_px)[..., np.isin(schema.KEYPOINTS, PCK_KEYPOINTS)]
    return {
        "jitter": np.linalg.norm(np.diff(errors_px, 2, axis=0), axis=3) / sizes_px[1:-1],
        "shake": np.linalg.norm(np.diff(errors_px, 1, axis=0), axis=3) / sizes_px[1:],
        "PCK": np.heaviside(PCK_THRESHOLD - distances, 0),
        "PCK at 0.05": np.heaviside(0.05 - distances, 0),
    }


def report(clips: list[dict[str, tuple[float, float]]]) -> None:
    figures = defaultdict(list)
    for clip in clips:
        for name, pair in clip.items():
            figures[name].append(pair)
    sums = {name: np.array(pairs, float) for name, pairs in figures.items()}
    lines = {name: sums[name] for name in sorted(sums, key=lambda name: name.partition(",")[0])}
    for name in ("jitter", "shake"):
        lines[f"{name}, smoothed over as read"] = np.c_[
            sums[f"{name}, smoothed"][:, 0], sums[f"{name}, as read"][:, 0]
        ]
    lines["PCK, smoothed less as read"] = sums["PCK, smoothed"] - sums["PCK, as read"] * (1, 0)

    def ratio(pairs: np.ndarray) -> float:
        return pairs[:, 0].sum() / max(pairs[:, 1].sum(), 1e-9)

    for name, pairs in lines.items():
        print(f"{name}: {with_interval(pairs, ratio, '.2f')}")


def synth_clips(motion: Path, backgrounds: Path, split: str) -> SynthClips:
    """Each split takes half of the backgrounds that the detector never saw. `fast` saw them as backdrops."""
    held_out = [path for path in find_photos(backgrounds) if is_validation(path)]
    performances = [read_performance(path) for path in find_clips(motion, split)]
    return SynthClips(performances, Backdrops(held_out[split == "test" :: 2]))


def score_tracking(model: str, split: str, clips: int, frames: int, motion: Path, backgrounds: Path) -> None:
    source, predictor = synth_clips(motion, backgrounds, split), Predictor(model)
    figures = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clip.mp4")
        for number, kind in zip(tqdm(range(clips), unit="clip", disable=None), cycle(KINDS)):
            truth = film(source, FIRST_SEEDS[split] + number, kind, frames, path)
            figures.append(score(predict(path, predictor), truth))
    print(f"{clips} synthetic {split} clips. Jitter and shake are in % of the root of the dog's area.")
    report(figures)
