"""One pass over a video for all its pens, in chunks so that memory is flat and a killed run resumes."""

import math
import shutil
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from mmrgbtdog.io.arrays import read_arrays, write_arrays
from mmrgbtdog.io.video import Frame, Video
from mmrgbtdog.io.video_tracks import read_info, tracks_files, write_info
from mmrgbtdog.io.video_writer import join_videos, video_writer
from mmrgbtdog.jobs.journal import Journal
from mmrgbtdog.jobs.prefetch import prefetch
from mmrgbtdog.jobs.step import Step
from mmrgbtdog.jobs.streaming import frame_by_frame
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.welfare.pens import Outline
from mmrgbtdog.welfare.rest import MOTION_STEP_S
from mmrgbtdog.welfare.tracking.change import PenView
from mmrgbtdog.welfare.tracking.overlay import UNDRAWN_ENCODING, undrawn_path, undrawn_picture
from mmrgbtdog.welfare.tracking.sightings import LOOK, SIGHTING, SightingsChunk, read_memory, write_sightings
from mmrgbtdog.welfare.tracking.tracker import PenTracker

CHUNK_LOOKS = 3000
_LEAST_STEP_S = 0.7 * MOTION_STEP_S - 1e-4  # so that no usual frame rate hangs on rounding
_QUIET_FILM_STEP_S = 1.9


class PenStep(NamedTuple):
    """A job's step, named by its file of sightings. `earlier` is that of the video that it goes on from."""

    step: Step
    outline_px: Outline
    watched_xyxy: list[float]
    earlier: Path | None


class _Look(NamedTuple):
    frame: Frame
    step_s: float
    smalls: list[np.ndarray]


def track_pens(video: Video, pens: Sequence[PenStep], predictor: Predictor, adjoins: bool) -> None:
    """Finish each pen's step. Its value is the video's `damage`.

    A video that `adjoins` the earlier one keeps to its beat, so that a cut changes no look.
    """
    looked_s = -math.inf
    if adjoins and pens[0].earlier:
        earlier = read_info(tracks_files(pens[0].earlier).info)
        looked_s = earlier.get("looked_s", -math.inf) - earlier["duration_s"]
    with ExitStack() as stack:
        stack.enter_context(frame_by_frame())
        stores = [stack.enter_context(_PenChunkStore(pen, video, predictor)) for pen in pens]
        ending: dict[str, Any] = {}
        views = [store.view for store in stores]
        looks = stack.enter_context(prefetch(_looks(video, views, looked_s, ending)))
        bar = stack.enter_context(
            tqdm(
                desc=video.path.name,
                total=video.expected_frames,
                unit="frame",
                disable=None,
                delay=2,
                leave=False,
            )
        )
        for number, (frame, step_s, smalls) in enumerate(looks):
            for store, small in zip(stores, smalls, strict=True):
                store.add(number, frame, small, step_s)
            bar.update(frame.index + 1 - bar.n)
        info = {
            "description": "model-labelled by mmrgbtdog report",
            "video": str(video.path.resolve()),
            "created": video.created,
            "width": video.width,
            "height": video.height,
            **ending,
            "weights": predictor.fingerprint,
            "damage": video.damage,
        }
        for store in stores:
            store.finish(info)


def _looks(
    video: Video, views: Sequence[PenView], looked_s: float, ending: dict[str, Any]
) -> Generator[_Look, None, None]:
    """Some five frames a second, from the look at `looked_s` on. `ending` gets the video's length."""

    def look(frame: Frame) -> _Look:
        step_s = frame.time_s - looked_s if math.isfinite(looked_s) else MOTION_STEP_S
        return _Look(frame, step_s, [view.small(frame.luma) for view in views])

    last_s, steps_s = 0.0, [0.1]
    for frame in video.frames():
        steps_s, last_s = [*steps_s[-8:], frame.time_s - last_s] if frame.index else steps_s, frame.time_s
        if frame.time_s >= looked_s + _LEAST_STEP_S:
            yield look(frame)
            looked_s = frame.time_s
    if looked_s < 0:  # Even the shortest video has one.
        yield look(frame)
        looked_s = last_s
    frame_s = float(np.median(steps_s[1:] or steps_s))
    ending.update(frames=frame.index + 1, last_s=round(last_s, 6), duration_s=round(last_s + frame_s, 6))
    ending.update(looked_s=round(looked_s, 6))


class _PenChunkStore(ExitStack):
    """One pen's tracker, and its finished chunks in the step's scratch folder."""

    def __init__(self, pen: PenStep, video: Video, predictor: Predictor) -> None:
        super().__init__()
        self._pen, self._folder = pen, pen.step.scratch
        size = video.width, video.height
        self.view, self._filmed = (
            PenView(pen.outline_px, size, pen.watched_xyxy),
            PenView(pen.outline_px, size),
        )
        self._journal = Journal(self._folder / "chunks.jsonl")
        self._ends = list(self._journal)  # the number of looks after each chunk
        if self._ends:
            memory: Mapping[str, np.ndarray] = self._arrays(len(self._ends) - 1, "memory.npz")
        else:
            memory = read_memory(pen.earlier) if pen.earlier else {}
        self._tracker = PenTracker(predictor, self.view, memory)
        self._looks: list[tuple[float, bool, float, bool]] = []
        self._sightings: list[np.ndarray] = []
        self._filmed_s = -math.inf

    def _arrays(self, chunk: int, kind: str) -> dict[str, np.ndarray]:
        what = f"unfinished work (to start again, delete {self._folder})"
        return read_arrays(self._folder / f"{chunk}.{kind}", what)

    def add(self, number: int, frame: Frame, small: np.ndarray, step_s: float) -> None:
        if self._ends and number < self._ends[-1]:
            return
        if not self._looks:
            clip = self._folder / f"{len(self._ends)}.mp4"
            self._film, self._filmed_s = self.enter_context(video_writer(clip, UNDRAWN_ENCODING)), -math.inf
        sightings, moved, active = self._tracker.look(frame, small, step_s)
        for row in sightings:
            row["look"] = len(self._looks)
        self._sightings += sightings
        self._looks.append((frame.time_s, moved, self._tracker.displacement, False))
        self._last = frame
        if active or frame.time_s > self._filmed_s + _QUIET_FILM_STEP_S:
            self._film_last()
        if len(self._looks) == CHUNK_LOOKS:
            self._end_chunk()

    def _film_last(self) -> None:
        if self._last.time_s > self._filmed_s:
            self._film(self._last.time_s, undrawn_picture(self._last.rgb, self._filmed))
            self._filmed_s, self._looks[-1] = self._last.time_s, (*self._looks[-1][:3], True)

    def _end_chunk(self) -> None:
        self._film_last()
        self.close()
        chunk, looks = len(self._ends), np.array(self._looks, LOOK)
        sightings = np.frombuffer(b"".join(row.tobytes() for row in self._sightings), SIGHTING)
        write_arrays(self._folder / f"{chunk}.rows.npz", looks=looks, sightings=sightings)
        write_arrays(self._folder / f"{chunk}.memory.npz", **self._tracker.memory())
        self._ends.append((self._ends[-1] if self._ends else 0) + len(looks))
        self._journal.append(self._ends[-1])
        (self._folder / f"{chunk - 1}.memory.npz").unlink(missing_ok=True)
        self._looks, self._sightings = [], []

    def _chunks(self) -> Iterator[SightingsChunk]:
        return (SightingsChunk(**self._arrays(chunk, "rows.npz")) for chunk in range(len(self._ends)))

    def finish(self, info: Mapping[str, Any]) -> None:
        if self._looks:
            self._end_chunk()
        step = self._pen.step
        path = step.folder / step.name
        write_sightings(path, self._chunks(), self._tracker.memory())
        times_s = (chunk.looks["time_s"][chunk.looks["filmed"]] for chunk in self._chunks())
        join_videos(undrawn_path(path), ((self._folder / f"{n}.mp4", its) for n, its in enumerate(times_s)))
        own = {"outline": self._pen.outline_px, "continues": self._pen.earlier is not None}
        write_info(tracks_files(path).info, {**info, **own})
        step.finish(info["damage"])
        shutil.rmtree(self._folder)
