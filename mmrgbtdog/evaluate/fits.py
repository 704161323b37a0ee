"""The fitter and its quality score, against what the fitter was not given."""

import itertools
import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation
from scipy.stats import spearmanr

from mmrgbtdog import schema
from mmrgbtdog.body.motion.mocap_split import SPLITS, find_clips
from mmrgbtdog.body.motion.performance import concatenate
from mmrgbtdog.body.motion.pose_variation import vary
from mmrgbtdog.body.pose_sampler import PHOTO_SHARES, PoseSample, PoseSampler
from mmrgbtdog.body.retarget import retarget
from mmrgbtdog.body.rigs import read_performance
from mmrgbtdog.body.skeleton import TEMPLATE_JOINTS
from mmrgbtdog.fit.evidence import Evidence, UnfittableError
from mmrgbtdog.fit.fitter import Fitter
from mmrgbtdog.fit.quality import quality_factors
from mmrgbtdog.fit.result import Projection
from mmrgbtdog.fit.sources import EvidenceSource
from mmrgbtdog.io.images import read_photo
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.io.labels.dog import corners
from mmrgbtdog.metrics.bootstrap import with_interval
from mmrgbtdog.metrics.pck import PCK_KEYPOINTS, keypoint_hits, pck_by_dog
from mmrgbtdog.render.renderer import Rendering
from mmrgbtdog.synth.photos.source import SynthPhotos

_CLICK_SPREAD = 0.025  # of the root of the silhouette's area, in x and in y
_JOINTS = len(schema.JOINTS)
_NOSE_TO_TAIL = [20, 19, 18, 17, 16, 15, 2, 1, 0, 35]
Curves = dict[str, np.ndarray]  # (5, 2) the mean quality and score of each fifth of the fits


class CapturedPoses(PoseSampler):
    """Frames of a capture, with postures in the shares of photos."""

    def __init__(self, clips: list[Path]) -> None:
        self._frames = concatenate([read_performance(path) for path in clips])
        self._frames.heading[:] = 0
        postures, which, counts = np.unique(self._frames.postures, return_inverse=True, return_counts=True)
        self._postures = postures[which]
        self._chances = (np.array([PHOTO_SHARES[name] for name in postures]) / counts)[which]

    def sample(
        self, rng: np.random.Generator, posture: str | None = None, head_turns: bool = True
    ) -> PoseSample:
        frame = rng.choice(len(self._chances), p=self._chances / self._chances.sum())
        motion = retarget(self._frames[np.array([frame])], TEMPLATE_JOINTS)
        return PoseSample(
            vary(motion.pose, rng, head_turns)[0], motion.root_rotation[0], self._postures[frame]
        )


def whole_dogs(photos: SynthPhotos, seed: int) -> Iterator[Rendering]:
    """Close-ups are left out: no method can place the joints of a body that is not in the photo."""
    renderings = (photos.photo(seed, index) for index in itertools.count())
    return (rendering for rendering in renderings if rendering.dogs[0].in_frame.mean() >= 0.75)


def evidence_in(
    rendering: Rendering, given: str, source: EvidenceSource, rng: np.random.Generator
) -> Evidence:
    """A labeller's visible points of one set, clicked a little off, or the network's prediction."""
    dog = rendering.dogs[0]
    if given == "photo":
        return source.predicted(source.predictor(rendering.rgb, corners(dog.box_xywh.tolist()))[0])
    names = PCK_KEYPOINTS if given == "stanfordextra" else schema.KEYPOINT_SETS[given].ours
    clicks = rng.normal(dog.keypoints, _CLICK_SPREAD * np.sqrt(dog.silhouette.sum()))
    return Evidence(clicks, 1.0 * (dog.visible & np.isin(schema.KEYPOINTS, names)), dog.silhouette)


def joint_error_percent(found_m: np.ndarray, true_m: np.ndarray) -> float:
    true, found = (points[:_JOINTS] - points[:_JOINTS].mean(0) for points in (true_m, found_m))
    turned = Rotation.align_vectors(true, found)[0].apply(found)
    turned *= (turned * true).sum() / (turned**2).sum()

    def spine_m(joints: np.ndarray) -> float:
        return np.linalg.norm(np.diff(joints[_NOSE_TO_TAIL], axis=0), axis=1).sum()

    # A render keeps its bones' lengths but not its rest pose, so the template gives their ratio.
    span = np.linalg.norm(TEMPLATE_JOINTS[20] - TEMPLATE_JOINTS[35]) / spine_m(TEMPLATE_JOINTS)
    return 100 * np.linalg.norm(turned - true, axis=1).mean() / (span * spine_m(true))


def fit_all(dogs: list[Evidence]) -> list[tuple[Projection, float]]:
    fitter = Fitter()
    fits = fitter(dogs)
    projections = [fit.project(fitter.model) for fit in fits]
    return [
        (seen, math.prod(quality_factors(fit, seen).values()))
        for fit, seen in zip(fits, projections, strict=True)
    ]


def report(name: str, values: ArrayLike, qualities: ArrayLike, refused: int) -> Curves:
    def line(label: str, part: np.ndarray) -> None:
        print(f"{label}: {with_interval(part)}, {len(part)} dogs")

    scores, quality = np.array(values), np.array(qualities)
    line(name, scores)
    print(f"unfittable: {refused}; rank correlation with quality: {spearmanr(quality, scores)[0]:.2f}")
    fifths = np.array_split(np.argsort(quality), 5)
    for fifth in fifths:
        line(f"  quality {quality[fifth[0]]:.2f} to {quality[fifth[-1]]:.2f}", scores[fifth])
    return {name: np.array([(quality[fifth].mean(), scores[fifth].mean()) for fifth in fifths])}


def score_renders(
    model: str, mocap: Path, split: str, count: int, backgrounds: Path | None, kinds: Sequence[str]
) -> Curves:
    """The joints' error on renders, given each of `kinds`: a keypoint set, or `photo`."""
    photos = SynthPhotos(backgrounds, poses=CapturedPoses(find_clips(mocap, split)))
    renderings = list(islice(whole_dogs(photos, SPLITS.index(split)), count))
    source = EvidenceSource(model, None)
    curves: Curves = {}
    for given in kinds:
        rng, dogs, truths = np.random.default_rng(0), [], []
        for rendering in renderings:
            with suppress(UnfittableError):
                dogs.append(evidence_in(rendering, given, source, rng))
                truths.append(rendering.dogs[0].keypoints_3d_m)
        projections, qualities = zip(*fit_all(dogs), strict=True)
        errors = [
            joint_error_percent(seen.dog.keypoints, true)
            for seen, true in zip(projections, truths, strict=True)
        ]
        curves |= report(
            f"synthetic joint error, given {given}", errors, qualities, len(renderings) - len(dogs)
        )
    return curves


def score_labels(model: str, labels: Path, photos: Path, exclude: Collection[str]) -> Curves:
    """The PCK of a quarter of the labelled keypoints, which are kept from the fitter."""
    rng, source, dogs, truths = np.random.default_rng(0), EvidenceSource(model, None), [], []
    labelled = [dog for dog in read_labels(labels, photos) if dog.photo.name not in exclude]
    for dog in labelled:
        known = np.flatnonzero(np.isfinite(dog.keypoints[:, 0]))
        hidden = np.isin(range(len(dog.keypoints)), rng.permutation(known)[::4])[:, None]
        rgb, rest = read_photo(dog.photo), replace(dog, keypoints=np.where(hidden, np.nan, dog.keypoints))
        with suppress(UnfittableError):
            dogs.append(source.labelled(rgb, rest, dog.pixel_labels(*rgb.shape[:2])))
            truths.append(np.where(hidden, dog.keypoints, np.nan))
    projections, qualities = zip(*fit_all(dogs), strict=True)
    hits = [
        keypoint_hits(seen.keypoints, true, dog.silhouette.sum())
        for seen, true, dog in zip(projections, truths, dogs, strict=True)
    ]
    return report(
        "PCK of withheld keypoints", pck_by_dog(np.array(hits)), qualities, len(labelled) - len(dogs)
    )


def plot_by_quality(curves: Curves, path: Path) -> None:
    plt.figure(figsize=(6, 3.4), layout="constrained")
    for name, points in curves.items():
        plt.plot(*points.T, "o-", label=name)
    plt.gca().set(xlabel="quality score, by fifths of the fits", ylabel="%", ylim=0)
    plt.legend()
    plt.savefig(path)
