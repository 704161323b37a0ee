"""Speed and peak memory of `mmrgbtdog fit` on a video, with start-up and every output.

`python -m benchmarks.fit_video` loops a clip to each length.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.command import run_command
from benchmarks.video_memory import write_loop
from mmrgbtdog.cli.tool import run_tool


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clip", type=Path, default=Path("data/dog-walks/stand-lie-sit.mp4"))
    parser.add_argument("--seconds", type=int, nargs="+", default=[10, 100], help="each an even number")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for seconds in args.seconds:
            video, frames = Path(folder, f"{seconds}.mp4"), 30 * seconds
            write_loop(args.clip, video, frames, 30, None)
            cost = run_command("fit", video, "--out", folder)
            print(
                f"{frames} frames: {frames / cost.wall_s:.1f} a second, "
                f"{1000 * cost.cpu_s / frames:.0f} CPU ms each, peak {cost.peak_mb:.0f} MB"
            )


if __name__ == "__main__":
    run_tool(main)
