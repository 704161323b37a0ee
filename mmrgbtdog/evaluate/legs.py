"""Whether the legs in a video's tracks pass each other and, on rendered walks, whether they are right."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.ndimage import binary_closing, binary_opening, maximum_filter1d, median_filter, minimum_filter1d

from mmrgbtdog import schema
from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.markdown import markdown_table
from mmrgbtdog.io.video_tracks import Tracks, is_times, read_tracks
from mmrgbtdog.metrics.bootstrap import pooled_percent, with_interval
from mmrgbtdog.predict.tracking.legs.body_frame import LEG_ROWS, PAWS
from mmrgbtdog.synth.walks.truth import SUFFIX, read_truth

TOGETHER_TRUNKS = 0.07
# Side-on, the trunk is at least so long against the dog's height, and against its longest in the clip.
_SIDE_ON_HEIGHTS, _SIDE_ON_SHARE = 0.7, 0.8
_STEPPING_TRUNKS = 0.2  # how much the distance between a pair of paws changes in a second of walking
_HIT_TRUNKS = 0.1
_WITHERS, _TAIL_BASE = (schema.KEYPOINT_INDEX[name] for name in ("withers", "tail_base"))


def _points(keypoints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As complex numbers, the (T,) trunk from tail base to withers, and the (T, 2, 2) paws."""
    points = keypoints @ (1, 1j)
    return points[:, _WITHERS] - points[:, _TAIL_BASE], points[:, LEG_ROWS[PAWS]]


def paw_leads(keypoints: np.ndarray) -> np.ndarray:
    """(T, 2) how far the left fore paw, and the left hind paw, is ahead of the right, in trunks."""
    trunk, paws = _points(keypoints)
    return ((paws[..., 0] - paws[..., 1]) * trunk.conj()[:, None]).real / np.abs(trunk[:, None]) ** 2


def side_on(keypoints: np.ndarray, size: tuple[int, int], fps: float) -> np.ndarray:
    """(T,) stretches of 0.8 s or more in which the dog walks side-on. The legs' names play no part."""
    (trunk, paws), second = _points(keypoints), max(round(fps), 1)
    legs = keypoints[:, LEG_ROWS].reshape(len(keypoints), -1, 2)
    inside = ((legs > 0.01 * np.array(size)) & (legs < 0.99 * np.array(size))).all((1, 2))
    if not inside.any():
        return inside
    height = paws.imag.max((1, 2)) - keypoints[:, [_WITHERS, _TAIL_BASE], 1].mean(1)
    length = median_filter(np.where(inside, np.abs(trunk.real) / np.maximum(height, 1), 0), second // 2 | 1)
    spread = np.nan_to_num(np.abs(paw_leads(keypoints)))
    stepping = maximum_filter1d(spread, second, 0) - minimum_filter1d(spread, second, 0) > _STEPPING_TRUNKS
    long = length >= max(_SIDE_ON_HEIGHTS, _SIDE_ON_SHARE * np.percentile(length[inside], 90))
    walking = binary_closing(long & stepping.any(1), np.ones(second // 5 | 1)) & inside
    return binary_opening(walking, np.ones(round(0.8 * second)))


def passing_counts(leads: np.ndarray, seconds: np.ndarray) -> dict[str, np.ndarray]:
    """For each figure, each second's count and what it is out of."""
    counts, apart = {}, np.abs(leads) > TOGETHER_TRUNKS
    for name, lead, far in zip(("fore", "hind"), leads.T, apart.T, strict=True):
        for figure, pair in (("together", (~far, far | ~far)), ("left leads", (far & (lead > 0), far))):
            counts[f"{name} {figure}"] = np.column_stack([np.bincount(seconds, each) for each in pair])
    return counts


def truth_counts(keypoints: np.ndarray, true: np.ndarray) -> dict[str, tuple[float, float]]:
    """One clip's count, and what it is out of, for each figure. A dog that was not found is wrong."""
    (trunk, true_paws), (_, paws) = _points(true), _points(keypoints)
    reach = _HIT_TRUNKS * np.abs(trunk)[:, None, None]
    hits = np.linalg.norm(keypoints - true, axis=2)[:, LEG_ROWS[:6]] < reach
    spans, true_spans = (np.diff(each)[..., 0].real for each in (paws, true_paws))
    apart = np.abs(true_spans) > 2 * reach[:, 0]
    widest = np.isfinite(spans) & (np.abs(true_spans) > np.percentile(np.abs(true_spans), 80, 0))
    return {
        "pairs of paws the right way round": ((apart & (spans * true_spans > 0)).sum(), apart.sum()),
        "paws within 10% of the trunk": (hits[:, PAWS].sum(), hits[:, PAWS].size),
        "wrists and hocks likewise": (hits[:, [1, 4]].sum(), hits[:, PAWS].size),
        "the longest steps' length": (np.abs(spans[widest]).sum(), np.abs(true_spans[widest]).sum()),
    }


def _main_dog(tracks: Tracks, path: Path) -> np.ndarray:
    if tracks.names != schema.KEYPOINTS:
        raise InputError(f"{path}: it has other keypoints. Predict it again with `keypoints='rgbt'`.")
    return tracks.keypoints[:, np.nansum(tracks.scores, (0, 2)).argmax()].astype(float)


def score_legs(folders: Sequence[Path]) -> None:
    """Print the figures of the tracks in these folders of `predict`'s results."""
    paths = [path for folder in folders for path in sorted(folder.rglob("*.csv")) if not is_times(path)]
    if not paths:
        raise InputError(f"{folders[0]}: no tracks. Give a folder that `mmrgbtdog predict` wrote for videos.")
    real, rendered = {}, []
    for path in paths:
        tracks = read_tracks(path)
        keypoints = _main_dog(tracks, path)
        if tracks.video.with_suffix(SUFFIX).exists():
            truth = read_truth(tracks.video)
            whole = truth.camera(0).contains(truth.keypoints).all(1)
            rendered.append(truth_counts(keypoints[whole], truth.keypoints[whole]))
        elif len(keypoints) > 1:
            fps = 1 / np.median(np.diff(tracks.times_s))
            leads = paw_leads(keypoints)[side_on(keypoints, (tracks.width, tracks.height), fps)]
            if len(leads):
                real[tracks.video.name] = passing_counts(leads, (np.arange(len(leads)) / fps).astype(int))
            else:
                print(f"{tracks.video.name}: no side-on walking")
    if real:
        figures = list(next(iter(real.values())))
        real["all"] = {name: np.concatenate([clip[name] for clip in real.values()]) for name in figures}
        rows = [
            [clip, f"{counts[figures[0]][:, 1].sum():.0f}"]
            + [with_interval(counts[name], pooled_percent, ".0f") for name in figures]
            for clip, counts in real.items()
        ]
        print(markdown_table(["Clip", "Frames", *(f"{name}, %" for name in figures)], rows))
    for name in rendered[0] if rendered else ():
        print(f"{name}, % (synthetic): {with_interval([clip[name] for clip in rendered], pooled_percent)}")
