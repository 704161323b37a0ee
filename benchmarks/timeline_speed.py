"""Time the settling of a week of one-minute files from several cameras, from the search to the timeline.

The files are links to one small video, so the disk's own speed is left out.
"""

import argparse
import os
import resource
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.report.videos import find_sources
from mmrgbtdog.timeline.settle import settle_timeline
from mmrgbtdog.timeline.sources import video_sources

LAYOUTS = {
    "names": "ch{0:02}_{1:%Y%m%d_%H%M%S}_{2:05}.mp4",
    "folders": "{1:%Y-%m-%d/%H}/pen{0}/{1:%M.%S}.mp4",
}


def run(layout: str, cameras: int, days: float) -> str:
    with tempfile.TemporaryDirectory() as name:
        for camera in range(cameras):
            clip = Path(name, f"{camera}.mp4")
            write_video(clip, ((n / 15, np.zeros((48, 64, 3), np.uint8)) for n in range(900)))
            for minute in range(round(days * 1440)):
                at = datetime(2026, 6, 1) + timedelta(minutes=minute)
                path = Path(name, "cctv", LAYOUTS[layout].format(camera, at, minute))
                path.parent.mkdir(parents=True, exist_ok=True)
                os.link(clip, path)
        marks_s = [time.process_time()]
        videos, _ = find_sources([Path(name, "cctv")])
        marks_s.append(time.process_time())
        sources, _ = video_sources(videos)
        marks_s.append(time.process_time())
        timeline = settle_timeline(sources)
        marks_s.append(time.process_time())
    found_s, opened_s, settled_s = np.diff(marks_s)
    return (
        f"{layout}: {len(videos):,} files of {len(timeline.cameras)} cameras found in {found_s:.1f}, "
        f"opened in {opened_s:.1f} and settled in {settled_s:.1f} CPU s; "
        f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cameras", type=int, default=4)
    parser.add_argument("--days", type=float, default=7)
    args = parser.parse_args()
    for layout in LAYOUTS:
        print(run(layout, args.cameras, args.days), flush=True)


if __name__ == "__main__":
    main()
