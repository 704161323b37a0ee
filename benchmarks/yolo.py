"""Time `Predictor` beside the network alone of YOLO26n-pose at 640: `python -m benchmarks.yolo`.

It needs `pip install --no-deps ultralytics`. Both run in ONNX Runtime, in fp32, with the same threads, and
take turns. Random weights take the same time as trained ones. Pictures are decoded beforehand for both.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

import numpy as np

from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.io.images import find_photos, read_photo
from mmrgbtdog.io.video import Video
from mmrgbtdog.nets.runtime import OnnxNetwork
from mmrgbtdog.predict.predictor import Predictor

_SIDE_PX, _RUN = 640, 50


def export_yolo(path: Path) -> None:
    os.environ |= {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "YOLO_VERBOSE": "false"}
    from ultralytics import YOLO

    model = YOLO("yolo26n-pose.yaml")
    model.model.pt_path = str(path)
    model.export(format="onnx", imgsz=_SIDE_PX, simplify=False)


def compare(title: str, ours: Callable[[], object], peer: Callable[[], object], count: int) -> None:
    """Means, since some pictures cost us more than others. Turns are short runs, as a user's loop is."""
    taken_s = np.zeros((count // _RUN, 2))
    for turn in taken_s:
        for side, call in enumerate((ours, peer)):
            started_s = time.perf_counter()
            for _ in range(_RUN):
                call()
            turn[side] = (time.perf_counter() - started_s) / _RUN
    ours_ms, peer_ms = 1000 * taken_s.mean(0)
    print(f"{title}: ours {ours_ms:.1f} ms, YOLO26n-pose {peer_ms:.1f} ms, ratio {peer_ms / ours_ms:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--photos", type=Path, nargs="+", default=[Path("data/stanfordextra-sample/sample_imgs")]
    )
    parser.add_argument("--clips", type=Path, nargs="+", default=[Path("data/dog-videos/10.mp4")])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--peer", type=Path, metavar="FILE.onnx", help="the peer, if it is already exported")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not args.peer:
            export_yolo(Path(folder, "yolo.onnx"))
        yolo = OnnxNetwork(args.peer or Path(folder, "yolo.onnx"), args.threads)
    predictor, blank = (
        Predictor("fast", "cpu", args.threads),
        np.zeros((1, 3, _SIDE_PX, _SIDE_PX), np.float32),
    )
    yolo(blank), predictor(np.zeros((64, 64, 3), np.uint8))
    for path in args.photos:
        photos = [read_photo(photo) for photo in find_photos(path)[:200]]
        results = map(predictor, cycle(photos))
        compare(f"a photo of {path}", results.__next__, lambda: yolo(blank), max(len(photos), 200))
    for path in args.clips:
        frames = [frame.rgb for frame in Video(path).frames()]
        list(predictor.track(frames[:_RUN]))
        for title, source in ((f"a frame of {path}", frames), ("the same, as from a camera", iter(frames))):
            compare(title, predictor.track(source).__next__, lambda: yolo(blank), len(frames))


if __name__ == "__main__":
    run_tool(main)
