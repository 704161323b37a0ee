"""Time `report` on a 1080p night against decoding it alone: `python -m benchmarks.pen_speed --minutes 6 60`.

The night is simulated, at 15 frames a second and 4 Mbit/s. In every three minutes the dog is up for 30 s,
and sleeps for the rest. One run is not counted, since it compiles the measures.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.command import run_command, run_python
from mmrgbtdog.cli.tool import run_tool

_FPS, _ACTIVE_S, _LOOP_S, _CYCLE_S = 15, 30, 10, 180
_ENCODING = {"preset": "superfast", "crf": "20", "maxrate": "4M", "bufsize": "4M", "g": "30"}
_DECODE = "import sys; from mmrgbtdog.io.video import Video; all(Video(sys.argv[1]).frames())"


def write_nights(folder: Path, lengths_min: list[float]) -> None:
    import cv2
    import numpy as np

    from mmrgbtdog.io.video_writer import join_videos, write_video
    from mmrgbtdog.synth.kennel.nights.filming import film_night
    from mmrgbtdog.synth.kennel.nights.night import sample_looks, sample_night

    night = sample_night(0, split="validation", fps=_FPS, acts=("wander", "curl") * 2, mount="corner")
    asleep = np.flatnonzero(np.diff(night.truth["activity"] == "sleep", prepend=False))[2] + 2 * _FPS
    grains = np.random.default_rng(0).normal(0, 3, (1200, 1920, 1)).astype(np.int8).repeat(3, axis=2)
    for name, way, seconds in ("active", -1, _ACTIVE_S), ("asleep", 1, _LOOP_S):
        if not (folder / f"{name}.mp4").exists():
            numbers = asleep + way * np.arange(seconds * _FPS // 2)
            pictures = [
                rgb[60:420]
                for _, rgb, _ in film_night(night, sample_looks(0, "validation"), 0, True, numbers)
            ]
            frames = (
                (
                    n / _FPS,
                    cv2.add(cv2.resize(rgb, (1920, 1080)), grains[37 * n % 120 :][:1080], dtype=cv2.CV_8U),
                )
                for n, rgb in enumerate(pictures + pictures[::-1])  # There and back, so that the clips join.
            )
            write_video(folder / f"{name}.mp4", frames, _ENCODING)
    cycle = [("active", 0, _ACTIVE_S), *(("asleep", s, _LOOP_S) for s in range(_ACTIVE_S, _CYCLE_S, _LOOP_S))]
    for minutes in lengths_min:
        clips = (
            (folder / f"{name}.mp4", cycle_s + start_s + np.arange(seconds * _FPS) / _FPS)
            for cycle_s in np.arange(0, 60 * minutes, _CYCLE_S)
            for name, start_s, seconds in cycle
            if cycle_s + start_s < 60 * minutes
        )
        join_videos(folder / f"{minutes:g} minutes.mp4", clips)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, nargs="+", default=[6, 60], help="an hour takes 1.8 GB")
    parser.add_argument("--write", type=Path, metavar="DIR", help="only write the videos, into this folder")
    args = parser.parse_args()
    if args.write:
        write_nights(args.write, args.minutes)
        return
    with tempfile.TemporaryDirectory() as folder:
        run_python("-m", "benchmarks.pen_speed", "--write", folder, "--minutes", *args.minutes)
        run_command("report", Path(folder, "active.mp4"), "--out", Path(folder, "first"))
        for minutes in args.minutes:
            video = Path(folder, f"{minutes:g} minutes.mp4")
            decoding, report = (
                run_python("-c", _DECODE, video),
                run_command("report", video, "--out", video.with_suffix("")),
            )
            print(
                f"{minutes:g} minutes: decoding {decoding.wall_s:.0f} s, report {report.wall_s:.0f} s, "
                f"{report.wall_s / decoding.wall_s:.2f} times "
                f"({report.cpu_s / decoding.cpu_s:.2f} in CPU time); "
                f"peak {report.peak_mb:.0f} MB"
            )


if __name__ == "__main__":
    run_tool(main)
