"""Watch the peak memory of tracking as a video grows: `python -m benchmarks.video_memory --minutes 60`.

The videos repeat 30 frames of a clip, there and back. With `--replay`, the networks run once and their
answer is repeated on a small picture, so that an hour takes minutes; all else is real.
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.command import run_python
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.io.video import Video
from mmrgbtdog.io.video_tracks import read_info
from mmrgbtdog.io.video_writer import join_videos, write_video
from mmrgbtdog.nets.crop import Crop

_LOOP_FRAMES, _SHORT_FRAMES = 30, 600
_REPLAY_SIDE_PX = 64


def write_loop(clip: Path, path: Path, frames: float, fps: float, side_px: int | None) -> None:
    pictures = [frame.rgb for frame in islice(Video(clip).frames(), _LOOP_FRAMES)]
    pictures = [cv2.resize(rgb, (side_px, side_px)) if side_px else rgb for rgb in pictures + pictures[::-1]]
    times_s, once = np.arange(len(pictures)) / fps, path.with_suffix(".once.mp4")
    write_video(once, zip(times_s, pictures, strict=True))
    join_videos(path, ((once, start_s + times_s) for start_s in np.arange(0, frames, len(pictures)) / fps))


def track(clip: Path, video: Path, replay: bool, overlay: bool) -> None:
    from mmrgbtdog.predict.detector import Detections, Detector
    from mmrgbtdog.predict.network import DogNetwork
    from mmrgbtdog.predict.predictor import Predictor
    from mmrgbtdog.predict.videos import track_video

    predictor = Predictor()
    if replay:
        dog = predictor(next(Video(clip).frames()).rgb)[0]
        box, side = np.array([0.1, 0.1, 0.9, 0.9]) * _REPLAY_SIDE_PX, _REPLAY_SIDE_PX
        crop = Crop.of_box(box, dog.parts.shape[:0:-1])
        points = crop.to_photo(dog.crop.to_crop(dog.keypoints) * crop.size / dog.crop.size)
        dog = replace(dog, box_xyxy=box, crop=crop, photo_shape=(side, side))
        DogNetwork.__call__ = lambda *_, **__: replace(dog, keypoints=points.copy(), parts=dog.parts.copy())
        Detector.__call__ = lambda *_: Detections(dog.outline_xyxy[None], np.eye(1, 3))
    track_video(video, video.with_suffix(".csv"), predictor, overlay=overlay)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=1, help="of the long video")
    parser.add_argument("--fps", type=float, default=30)
    parser.add_argument("--clip", type=Path, default=Path("data/dog-videos/10.mp4"))
    parser.add_argument("--replay", action="store_true")
    parser.add_argument("--no-overlay", dest="overlay", action="store_false")
    parser.add_argument("--track", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.track:
        track(args.clip, args.track, args.replay, args.overlay)
        return
    with tempfile.TemporaryDirectory() as folder:
        for number, frames in enumerate((_SHORT_FRAMES, 60 * args.minutes * args.fps)):
            video = Path(folder, f"{number}.mp4")
            write_loop(args.clip, video, frames, args.fps, _REPLAY_SIDE_PX if args.replay else None)
            cost = run_python("-m", "benchmarks.video_memory", *sys.argv[1:], "--track", video)
            info = read_info(video.with_suffix(".info.json"))
            print(
                f"{info['frames']} frames, {info['dogs']} dog: peak {cost.peak_mb:.0f} MB, "
                f"{1000 * cost.cpu_s / info['frames']:.1f} CPU ms a frame"
            )


if __name__ == "__main__":
    run_tool(main)
