"""The passes over one video: predict, post-process, draw, write. Each skips the finished chunks."""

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
from mmrgbtdog.io.video_tracks import individual_name
from mmrgbtdog.io.video_writer import video_writer
from mmrgbtdog.jobs.prefetch import prefetch
from mmrgbtdog.jobs.streaming import frame_by_frame
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.predict.tracking.chunk_store import CHUNK_FRAMES, VideoChunkStore
from mmrgbtdog.predict.tracking.crop_reader import with_upcoming
from mmrgbtdog.predict.tracking.left_right import LeftRightGroup
from mmrgbtdog.predict.tracking.legs.follow import side_evidence
from mmrgbtdog.predict.tracking.overlay import draw_frame
from mmrgbtdog.predict.tracking.postprocessing import CONTEXT_S, postprocess
from mmrgbtdog.predict.tracking.predictions import FramePredictions, as_row
from mmrgbtdog.predict.tracking.tracker import Tracker
from mmrgbtdog.predict.tracking.tracklet import Tracklet

_CLEAR_SIDES_S = 0.7  # log odds, summed over seconds; set on validation walks


def predict_pass(video: Video, predictor: Predictor, store: VideoChunkStore, pen: bool) -> None:
    """This thread tracks, while others decode, run the pose network, and make the masks and candidates."""
    if store.complete:
        return
    start, tracker = store.count * CHUNK_FRAMES, Tracker(predictor, store.tracker_state(), pen)
    decoded = ((frame.time_s, frame.rgb) for frame in video.frames(start))
    bar, network = _progress(video.path.name, video.expected_frames, start), predictor.network
    with frame_by_frame(), bar, prefetch(decoded) as frames, ThreadPoolExecutor(1) as cutter:
        while not store.complete:
            times_s, rows = [], []
            for index, frame in enumerate(
                with_upcoming(islice(frames, CHUNK_FRAMES)), store.count * CHUNK_FRAMES
            ):
                for tracklet, dog in tracker.step(index, *frame):
                    rows.append(cutter.submit(as_row, index, tracklet.number, dog, network.keypoint_set))
                # Each waiting dog holds a megabyte.
                for behind in rows[-9:-8]:
                    behind.result()
                times_s.append(frame[0])
                bar.update()
            last = len(times_s) < CHUNK_FRAMES
            if last:
                tracker.finish()
            predictions = FramePredictions.of([row.result() for row in rows], len(network.mirror))
            state = None if last else tracker.state()
            store.add(times_s, predictions, tracker.take_finished(), state, video.damage)


def postprocess_pass(
    store: VideoChunkStore,
    times_s: np.ndarray,
    individuals: Sequence[Sequence[Tracklet]],
    groups: Sequence[LeftRightGroup],
) -> None:
    read = lru_cache(3)(lambda index: store.predictions(index, "raw"))
    for index, span in _by_chunk("smoothing", store, len(times_s), "postprocessed.npz"):
        around = FramePredictions.joined(
            [read(i) for i in range(max(index - 1, 0), min(index + 2, store.count))]
        )
        its_times_s = times_s[around.frames]
        near = (its_times_s >= times_s[span[0]] - CONTEXT_S) & (its_times_s <= times_s[span[-1]] + CONTEXT_S)
        settled = store.predictions(index - 1, "postprocessed") if index else None
        result = postprocess(around[near], times_s, individuals, groups, settled)
        own = result[(result.frames >= span.start) & (result.frames < span.stop)]
        write_arrays(store.path(index, "postprocessed.npz"), **own.arrays())


def overlay_pass(
    video: Video, store: VideoChunkStore, frames: int, keypoint_set: schema.KeypointSet, named: bool
) -> None:
    """Smoothing needs later frames, and identities the whole video, so it is decoded a second time."""
    drawn = sum(len(span) for index, span in store.spans(frames) if store.path(index, "mp4").exists())
    predictions = lru_cache(1)(lambda index: store.predictions(index, "postprocessed"))

    def pictures() -> Generator[tuple[float, np.ndarray, np.ndarray], None, None]:
        for frame in islice(video.frames(drawn), frames - drawn):
            dogs = predictions(frame.index // CHUNK_FRAMES)
            yield frame.time_s, *draw_frame(frame.rgb, dogs[dogs.frames == frame.index], keypoint_set, named)

    with prefetch(pictures()) as timed:
        for index, span in _by_chunk("overlay", store, frames, "mp4"):
            # The file that marks a chunk as drawn is closed last.
            with (
                video_writer(store.path(index, "mp4")) as add_parts,
                video_writer(store.path(index, "skeleton.mp4")) as add_skeleton,
            ):
                for time_s, with_parts, skeleton in islice(timed, len(span)):
                    add_parts(time_s, with_parts)
                    add_skeleton(time_s, skeleton)


def keypoint_blocks(
    store: VideoChunkStore, frames: int, dogs: int, rows: Sequence[int]
) -> Iterator[np.ndarray]:
    """For each chunk, (frames, dogs, len(rows), 3): x, y and score."""
    for index, span in store.spans(frames):
        predictions = store.predictions(index, "postprocessed")
        values = np.concatenate([predictions.keypoints, predictions.scores[..., None]], 2)[:, rows]
        block = np.full((len(span), dogs, len(rows), 3), np.nan)
        block[predictions.frames - span.start, predictions.owners] = np.where(
            np.isnan(values[..., :1]), np.nan, values
        )
        yield block


def unclear_sides(store: VideoChunkStore, times_s: np.ndarray, dogs: int) -> list[str]:
    """The dogs of which a pair of legs may have each other's names throughout."""
    totals, step_s = np.zeros((dogs, 2)), np.ptp(times_s) / len(times_s)
    for index, _ in store.spans(len(times_s)):
        rows = store.predictions(index, "postprocessed")
        np.add.at(totals, rows.owners, step_s * side_evidence(rows.keypoints, rows.leg_candidates))
    return [individual_name(dog) for dog in range(dogs) if totals[dog].min() < _CLEAR_SIDES_S]


def masks(store: VideoChunkStore, frames: int) -> Iterator[tuple[int, int, Patch]]:
    for index, _ in store.spans(frames):
        predictions = store.predictions(index, "postprocessed")
        rows = zip(predictions.frames.tolist(), predictions.owners.tolist(), predictions.patches, strict=True)
        yield from (row for row in rows if row[2])


def _by_chunk(title: str, store: VideoChunkStore, frames: int, kind: str) -> Iterable[tuple[int, range]]:
    """The chunks that lack their file of this kind."""
    with _progress(title, frames, 0, leave=False) as bar:
        for index, span in store.spans(frames):
            if not store.path(index, kind).exists():
                yield index, span
            bar.update(len(span))


def _progress(title: str, total: int | None, done: int, leave: bool = True) -> tqdm:
    return tqdm(desc=title, total=total, initial=done, unit="frame", leave=leave, disable=None)
