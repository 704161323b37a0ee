"""A dog's whole track, cut into windows that are fitted one at a time and joined again."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from mmrgbtdog.fit.clip import parameters as slots
from mmrgbtdog.fit.clip.background import Flow
from mmrgbtdog.fit.clip.energy import Outlines
from mmrgbtdog.fit.clip.fitter import ClipFitter, tripod_cameras
from mmrgbtdog.fit.clip.window import Window
from mmrgbtdog.fit.evidence import Evidence, Targets, UnfittableError, score_weights
from mmrgbtdog.io.arrays import read_arrays, write_arrays

_WINDOW_FRAMES, _OVERLAP_FRAMES, _LEAST_FRAMES = 200, 24, 8
_SHAPE_FRAMES, _OUTLINE_STEP = (
    300,
    10,
)  # the frames that settle the shape, and how many there are to an outline
_LEAST_SCORE, _LEAST_KEYPOINTS = 0.2, 6
_BRIDGED_S = 0.35  # a longer absence ends a span
_LEAP_SIZES = 1.0  # so does a leap from one frame to the next


@dataclass(frozen=True)
class DogEvidence:
    """One dog in the T frames that are fitted, in pixels."""

    time_s: np.ndarray  # (T,)
    keypoints: np.ndarray  # (T, 48, 2) NaN where it is absent
    scores: np.ndarray  # (T, 48)
    flow: Flow
    size: tuple[int, int]  # the picture's width and height
    silhouette: Callable[[int], np.ndarray] | None  # of a frame

    @cached_property
    def seen(self) -> np.ndarray:
        """(T,) whether enough of the dog shows to fit it."""
        return (self.scores >= _LEAST_SCORE).sum(1) >= _LEAST_KEYPOINTS

    def spans(self) -> list[slice]:
        """The runs of frames in which it moves without a break."""
        rows = np.flatnonzero(self.seen)
        low, high = np.nanmin(self.keypoints[rows], 1), np.nanmax(self.keypoints[rows], 1)
        leaps = (
            np.linalg.norm(np.diff(low + high, axis=0), axis=1) / 2 > _LEAP_SIZES * (high - low).max(1)[1:]
        )
        cuts = np.diff(np.cumsum(self.flow.cut)[rows]) > 0
        bridged_s = max(_BRIDGED_S, 1.5 * np.median(np.diff(self.time_s)))
        runs = np.split(rows, 1 + np.flatnonzero(leaps | cuts | (np.diff(self.time_s[rows]) > bridged_s)))
        return [slice(run[0], run[-1] + 1) for run in runs if len(run) >= _LEAST_FRAMES]

    def window(self, rows: slice) -> Window:
        known = np.isfinite(self.keypoints[rows, :, 0]) & self.seen[rows, None]
        keypoints = np.nan_to_num(self._in_image_units(self.keypoints[rows]))
        return Window(
            self.time_s[rows], keypoints, known * score_weights(self.scores[rows]), self.flow.of(rows)
        )

    def outlines(self, rows: slice) -> Outlines | None:
        """Those of the best frame in every few."""
        if self.silhouette is None:
            return None
        quality, found = np.nansum(self.scores[rows], 1), {}
        for start in range(0, len(quality), _OUTLINE_STEP):
            frame = start + int(quality[start : start + _OUTLINE_STEP].argmax())
            row = rows.start + frame
            with suppress(UnfittableError):
                dog = Evidence(self.keypoints[row], self.scores[row], self.silhouette(row))
                found[frame] = Targets.of([dog], torch.device("cpu"))
        if not found:
            return None
        targets = Targets(*map(torch.cat, zip(*found.values(), strict=True)))
        origin = torch.tensor(self._in_image_units(targets.origin_px.numpy()))
        return Outlines(
            np.array(list(found)),
            targets._replace(origin_px=origin, unit_px=targets.unit_px / max(self.size)),
        )

    def _in_image_units(self, pixels: np.ndarray) -> np.ndarray:
        return (pixels - np.subtract(self.size, 1) / 2) / max(self.size)


def fit_spans(
    fitter: ClipFitter, dog: DogEvidence, spans: Sequence[slice], scratch: Path
) -> tuple[Iterator[np.ndarray], np.ndarray]:
    """Each span's (T, D) parameters, in a world of its own, and the shared parameters.

    The clearest windows settle the shared ones. Finished windows wait in `scratch`, and are not fitted again.
    """
    by_span = [_windows(span) for span in spans]
    windows = sorted((rows for own in by_span for rows in own), key=lambda rows: -np.nansum(dog.scores[rows]))
    first = max(int((np.cumsum([rows.stop - rows.start for rows in windows]) <= _SHAPE_FRAMES).sum()), 1)

    def stored(rows: slice) -> dict[str, np.ndarray]:
        return read_arrays(
            scratch / f"{rows.start}.npz", f"unfinished work (to start again, delete {scratch})"
        )

    shared, mountings = None, dict[int | None, np.ndarray]()
    with tqdm(
        desc="fitting", total=sum(r.stop - r.start for r in windows), unit="frame", leave=False, disable=None
    ) as bar:
        for batch in [windows[:first], *([rows] for rows in windows[first:])]:
            evidence = [dog.window(rows) for rows in batch]
            for window in evidence:
                window.mounting = mountings.get(window.flow.tripod)
            if not (scratch / f"{batch[-1].start}.npz").exists():
                outlines = [dog.outlines(rows) for rows in batch] if shared is None else []
                fitted, found = fitter(evidence, outlines, shared)
                for rows, frames in zip(batch, fitted, strict=True):
                    write_arrays(scratch / f"{rows.start}.npz", frames=frames, shared=found)
            shared = stored(batch[-1])["shared"]
            mountings = tripod_cameras(evidence, [stored(rows)["frames"] for rows in batch]) | mountings
            bar.update(sum(rows.stop - rows.start for rows in batch))
    return (_joined([stored(rows)["frames"] for rows in own]) for own in by_span), stored(windows[0])[
        "shared"
    ]


def _windows(span: slice) -> list[slice]:
    length = span.stop - span.start - _OVERLAP_FRAMES
    count = max(-(-length // (_WINDOW_FRAMES - _OVERLAP_FRAMES)), 1)
    edges = np.linspace(span.start, span.stop - _OVERLAP_FRAMES, count + 1).round().astype(int).tolist()
    return [slice(start, stop + _OVERLAP_FRAMES) for start, stop in pairwise(edges)]


def _joined(windows: Sequence[np.ndarray]) -> np.ndarray:
    """Each window is moved onto the end of the one before, and faded in over their overlap."""
    parts, fade = [windows[0]], (1 - np.cos(np.linspace(0, np.pi, _OVERLAP_FRAMES)))[:, None] / 2
    for window in windows[1:]:
        end = parts[-1][-_OVERLAP_FRAMES:]
        theirs, ours = end.mean(0), window[:_OVERLAP_FRAMES].mean(0)
        turn = theirs[slots.HEADING] - ours[slots.HEADING]
        window = slots.moved(window, turn, ours[slots.PLACE_M], theirs[slots.PLACE_M])
        laps = np.round((end[0, slots.AZIMUTH] - window[0, slots.AZIMUTH]) / (2 * np.pi))
        window[:, slots.AZIMUTH] += 2 * np.pi * laps
        end += fade * (window[:_OVERLAP_FRAMES] - end)
        parts.append(window[_OVERLAP_FRAMES:])
    return np.vstack(parts)
