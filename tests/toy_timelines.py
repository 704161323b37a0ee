"""Timelines of files that exist only as names."""

from pathlib import Path

from mmrgbtdog.timeline.hints import TimelineHints
from mmrgbtdog.timeline.settle import settle_timeline
from mmrgbtdog.timeline.sources import Source

ROOT = Path("/cctv")
LOS_ANGELES, LONDON = "PST8PDT,M3.2.0,M11.1.0", "GMT0BST,M3.5.0/1,M10.5.0"


def source(name, duration_s=60, size=(640, 480), **facts):
    return Source(ROOT / name, ROOT / name, duration_s, size, **facts)


def settled(*names, start=None, duration_s=60, **hints):
    """Of names, which get the suffix .mp4, or of sources."""
    sources = [source(f"{one}.mp4", duration_s) if isinstance(one, str) else one for one in names]
    return settle_timeline(sources, TimelineHints(**hints), start)


def names_of(camera):
    return [place.path.relative_to(ROOT).with_suffix("").as_posix() for place in camera.recordings]


def starts_of(camera):
    return [round(place.start_s, 2) for place in camera.recordings]
