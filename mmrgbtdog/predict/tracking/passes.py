"""The passes over one video: read, steady, draw, write. Each skips the pieces that are already done."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import islice

import numpy as np
from tqdm import tqdm

from mmrgbtdog import schema
from mmrgbtdog.io.arrays import write_arrays
from mmrgbtdog.io.video import Video
from mmrgbtdog.io.video_masks import Patch
from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.jobs.prefetch import read_ahead
from mmrgbtdog.jobs.streaming import frame_by_frame
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.predict.tracking.chunk_store import PIECE_FRAMES, Pieces
from mmrgbtdog.predict.tracking.left_right import Sides
from mmrgbtdog.predict.tracking.overlay import draw_frame
from mmrgbtdog.predict.tracking.postprocessing import CONTEXT_S, steady
from mmrgbtdog.predict.tracking.predictions import Readings, cut_patch
from mmrgbtdog.predict.tracking.tracker import Tracker
from mmrgbtdog.predict.tracking.tracklet import Stretch


def read_pass(video: Video, predictor: Predictor, pieces: Pieces, pen: bool) -> None:
    """One thread decodes, this one runs the networks, and a third makes the masks."""
    if pieces.complete:
        return
    start, tracker = pieces.count * PIECE_FRAMES, Tracker(predictor, pieces.tracker_state(), pen)
    decoded = ((frame.index, frame.time_s, frame.rgb) for frame in video.frames(start))
    bar = _progress(video.path.name, video.expected_frames, start)
    with frame_by_frame(), bar, read_ahead(decoded) as frames, ThreadPoolExecutor(1) as cutter:
        while not pieces.complete:
            times_s, rows, patches = [], [], []
            for index, time_s, rgb in islice(frames, PIECE_FRAMES):
                for stretch, dog in tracker.step(index, time_s, rgb):
                    rows.append((index, stretch, dog.keypoints, dog.keypoint_scores))
                    patches.append(cutter.submit(cut_patch, dog))
                # Each waiting dog holds a megabyte.
                for behind in patches[-9:-8]:
                    behind.result()
                times_s.append(time_s)
                bar.update()
            last = len(times_s) < PIECE_FRAMES
            if last:
                tracker.finish()
            whole_rows = [(*row, patch.result()) for row, patch in zip(rows, patches, strict=True)]
            readings = Readings.of(whole_rows, len(predictor.network.mirror))
            state = None if last else tracker.state()
            pieces.add(times_s, readings, tracker.take_finished(), state, video.damage)


def steady_pass(
    pieces: Pieces, times_s: np.ndarray, individuals: Sequence[Sequence[Stretch]], groups: Sequence[Sides]
) -> None:
    read = lru_cache(3)(lambda index: pieces.readings(index, "read"))
    for index, span in _by_piece("smoothing", pieces, len(times_s), "steady.npz"):
        around = Readings.joined([read(i) for i in range(max(index - 1, 0), min(index + 2, pieces.count))])
        its_times_s = times_s[around.frames]
        near = (its_times_s >= times_s[span[0]] - CONTEXT_S) & (its_times_s <= times_s[span[-1]] + CONTEXT_S)
        result = steady(around[near], times_s, individuals, groups)
        own = result[(result.frames >= span.start) & (result.frames < span.stop)]
        write_arrays(pieces.path(index, "steady.npz"), **own.arrays())


def overlay_pass(
    video: Video, pieces: Pieces, frames: int, keypoint_set: schema.KeypointSet, named: bool
) -> None:
    """Smoothing needs later frames, and identities the whole video, so it is decoded a second time."""
    drawn = sum(len(span) for index, span in pieces.spans(frames) if pieces.path(index, "mp4").exists())
    readings = lru_cache(1)(lambda index: pieces.readings(index, "steady"))

    def pictures() -> Generator[tuple[float, np.ndarray], None, None]:
        for frame in islice(video.frames(drawn), frames - drawn):
            dogs = readings(frame.index // PIECE_FRAMES)
            yield frame.time_s, draw_frame(frame.rgb, dogs[dogs.frames == frame.index], keypoint_set, named)

    with read_ahead(pictures()) as timed:
        for index, span in _by_piece("overlay", pieces, frames, "mp4"):
            write_video(pieces.path(index, "mp4"), islice(timed, len(span)))


def keypoint_blocks(pieces: Pieces, frames: int, dogs: int, rows: Sequence[int]) -> Iterator[np.ndarray]:
    """For each piece, (frames, dogs, len(rows), 3): x, y and score."""
    for index, span in pieces.spans(frames):
        readings = pieces.readings(index, "steady")
        values = np.concatenate([readings.keypoints, readings.scores[..., None]], 2)[:, rows]
        block = np.full((len(span), dogs, len(rows), 3), np.nan)
        block[readings.frames - span.start, readings.owners] = np.where(
            np.isnan(values[..., :1]), np.nan, values
        )
        yield block


def masks(pieces: Pieces, frames: int) -> Iterator[tuple[int, int, Patch]]:
    for index, _ in pieces.spans(frames):
        readings = pieces.readings(index, "steady")
        rows = zip(readings.frames.tolist(), readings.owners.tolist(), readings.patches, strict=True)
        yield from (row for row in rows if row[2])


def _by_piece(title: str, pieces: Pieces, frames: int, kind: str) -> Iterable[tuple[int, range]]:
    """The pieces that lack their file of this kind."""
    with _progress(title, frames, 0, leave=False) as bar:
        for index, span in pieces.spans(frames):
            if not pieces.path(index, kind).exists():
                yield index, span
            bar.update(len(span))


def _progress(title: str, total: int | None, done: int, leave: bool = True) -> tqdm:
    return tqdm(desc=title, total=total, initial=done, unit="frame", leave=leave, disable=None)
