"""The size of a long night's report, and the time to make it: a short night's results, repeated."""

import argparse
import math
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from mmrgbtdog.report.summary import read_particulars
from mmrgbtdog.report.writer import write_report
from mmrgbtdog.welfare.analysis import measure
from mmrgbtdog.welfare.track import TRACK_NAME, read_track


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a folder from `report` or `kennel`, with its overlay")
    parser.add_argument("--hours", type=float, default=8)
    parser.add_argument("--out", type=Path, help="keep the report here")
    args = parser.parse_args()

    short, reels = read_track(args.results / TRACK_NAME), read_particulars(args.results).footage
    length_s = math.ceil(short.times_s()[-1] - short.times_s()[0] + 0.1)
    shifts_s = range(0, round(3600 * args.hours), length_s)

    def blocks() -> Iterator[np.ndarray]:
        for shift_s in shifts_s:
            for block in short.blocks():
                block["time_s"] += shift_s
                yield block

    footage = [r._replace(start_s=r.start_s + s, end_s=r.end_s + s) for s in shifts_s for r in reels]
    with tempfile.TemporaryDirectory() as scratch:
        out, began_s = args.out or Path(scratch), time.process_time()
        measures = measure(replace(short, blocks=blocks))
        write_report(out, measures, footage=footage)
        size_mb, took_s = (out / "report.html").stat().st_size / 1e6, time.process_time() - began_s
    hours = measures.duration_s / 3600
    print(f"{hours:.1f} h, {len(measures.bouts)} bouts: {size_mb:.1f} MB in {took_s:.0f} CPU s")


if __name__ == "__main__":
    main()
