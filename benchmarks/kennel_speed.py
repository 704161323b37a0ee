"""Time `mmrgbtdog kennel` on simulated 640 x 480 PNGs, and watch its memory.

The recording repeats 30 simulated seconds. Give `--minutes 60` for the hour.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def run(source: Path, frames: int, *options: str) -> tuple[float, float, float]:
    """The command's wall and CPU seconds, start-up included, and its peak resident megabytes."""
    stills = sorted(source.glob("*.png"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for frame in range(frames):
            (folder / f"{frame}.png").symlink_to(stills[frame % len(stills)].resolve())
        command = ["kennel", name, "--out", f"{name}/out", "--camera", str(source / "camera.json"), *options]
        started_s = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-m", "mmrgbtdog", *command], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("The command failed.")
        return time.perf_counter() - started_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=5, help="of video, at 10 frames a second")
    parser.add_argument("--model", default="best")
    args = parser.parse_args()
    frames, model = round(600 * args.minutes), ("--model", args.model)
    with tempfile.TemporaryDirectory() as name:
        source = Path(name)
        # In its own process, whose memory the command's peak then does not inherit.
        subprocess.run(
            [sys.executable, "-m", "mmrgbtdog", "synth", "kennel", "--seconds", "30", "--out", name],
            check=True,
        )
        run(source, 20, *model)  # fills numba's cache
        print(f"one frame: {run(source, 1, *model)[0]:.1f} s")
        for count, overlay in (900, True), (900, False), (frames, True):
            wall_s, cpu_s, peak_mb = run(source, count, *model, *([] if overlay else ["--no-overlay"]))
            print(
                f"{count} frames, overlay {'on' if overlay else 'off'}: {count / wall_s:.0f} a second, "
                f"{1000 * cpu_s / count:.1f} CPU ms each, {cpu_s / wall_s:.1f} cores busy, "
                f"peak {peak_mb:.0f} MB"
            )


if __name__ == "__main__":
    main()
