"""Watch the memory of a night at 30 frames a second, from the stored pieces to the report.

Tiny frames and a replay of one simulated dog stand in for the camera and the detector, whose own speed and
memory `kennel_speed.py` measures. Give `--hours 1 8` for a whole night, which writes 0.6 GB.
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Container, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.depth import night
from mmrgbtdog.depth.observation import Observation
from mmrgbtdog.depth.scene.detections import WorkingFrame
from mmrgbtdog.io.depth_recording import EVERY_FRAME, DepthFrame, DepthRecording
from mmrgbtdog.synth.kennel.nights.floor_tracks import depth_track
from mmrgbtdog.synth.kennel.nights.night import sample_night
from mmrgbtdog.synth.kennel.truth import SEGMENT_JOINTS
from mmrgbtdog.welfare.analysis import measure
from mmrgbtdog.welfare.track import TRACK_NAME, read_track

FPS = 30


class BlankRecording(DepthRecording):
    camera, metres_per_unit = Camera.centred(8, 6, 60), 0.001

    def frames(self, wanted: Container[int] = EVERY_FRAME) -> Iterator[DepthFrame]:
        return (DepthFrame(n, n / FPS, np.ones((6, 8), np.uint16)) for n in range(self.frame_count or 0))


class Replay:
    """A model and its estimator in one. The dog goes through every act, again and again."""

    def __init__(self) -> None:
        script = sample_night(fps=FPS)
        (frames,), self.pen = depth_track(script, np.random.default_rng(0)).blocks(), script.pen
        # A little at a time, so that the peak is the night's and not the replay's.
        batches = np.array_split(np.arange(len(script)), 40)
        segments_m = np.concatenate([script.joints_m(batch)[:, SEGMENT_JOINTS] for batch in batches])
        blob = SimpleNamespace(camera=self.pen.camera)
        self._seen = [
            Observation(blob, self.pen.camera.project(ends_m), ends_m, shapes)
            for ends_m, shapes in zip(segments_m, frames["shapes"], strict=True)
        ]

    def start(self, *_: object) -> "Replay":
        return self

    def observe(self, chunk: Sequence[WorkingFrame]) -> list[Observation]:
        return [self._seen[frame.number % len(self._seen)] for frame in chunk]

    def arrays(self) -> dict[str, np.ndarray]:
        return {}


def run(hours: float) -> str:
    with tempfile.TemporaryDirectory() as name:
        recording, out_dir = BlankRecording(Path(name)), Path(name, "out")
        recording.frame_count = round(hours * 3600 * FPS)
        with (
            patch.object(night, "open_recordings", return_value=([recording], [])),
            patch.object(night, "load_model", return_value=Replay()),
        ):
            night.analyse_night([recording.path], out_dir, overlay=False)
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        started_s = time.process_time()
        measures = measure(read_track(out_dir / TRACK_NAME))
        return (
            f"{recording.frame_count:,} frames: peak {peak_mb:.0f} MB; {len(measures.bouts)} bouts and "
            f"{measures.distance:.0f} m measured in {time.process_time() - started_s:.1f} CPU s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, nargs="+", default=[0.5, 2])
    for hours in parser.parse_args().hours:
        with ProcessPoolExecutor(1) as own_process:
            print(own_process.submit(run, hours).result(), flush=True)


if __name__ == "__main__":
    main()
