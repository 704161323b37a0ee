"""Folders of results, with all that `compare` reads."""

from dataclasses import replace

import numpy as np
from toy_tracks import circling, still, toy_frames, toy_track

from mmrgbtdog.report.clock import Clock
from mmrgbtdog.report.request import ReportRequest
from mmrgbtdog.report.summary import write_summary
from mmrgbtdog.report.tables import Table
from mmrgbtdog.welfare.analysis import measure
from mmrgbtdog.welfare.track import TRACK_NAME, write_track


def write_results(folder, name, start, rest=0.8, hidden=0.0, seconds=200, settings=None):
    """The dog sleeps for the share `rest`, and then circles. The first share `hidden` is out of sight."""
    frames = toy_frames([still("lying", rest * seconds), circling((1 - rest) * seconds / 5)], fps=5)
    frames["position"][frames["time_s"] < hidden * seconds] = np.nan
    track = replace(toy_track(frames), clock_s=start and start.timestamp())
    write_track(folder / TRACK_NAME, track)
    measures, empty = measure(track, settings), dict.fromkeys(("agreement", "days"), Table((), []))
    write_summary(folder, measures, ReportRequest(name), Clock.of(measures, None), [], empty)
    return folder
