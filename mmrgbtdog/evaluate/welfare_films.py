"""Simulated nights as video files with their truth, and what `report` makes of them: whole, cut or paired."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import av
import numpy as np

from mmrgbtdog.evaluate.markdown import markdown_table
from mmrgbtdog.io.arrays import read_arrays, write_arrays
from mmrgbtdog.io.video import Video
from mmrgbtdog.io.video_writer import video_writer, write_video
from mmrgbtdog.report.make import make_report
from mmrgbtdog.synth.kennel.nights.filming import film_night
from mmrgbtdog.synth.kennel.nights.floor_tracks import floor_in_view
from mmrgbtdog.synth.kennel.nights.mounts import MOUNTS
from mmrgbtdog.synth.kennel.nights.night import sample_looks, sample_night
from mmrgbtdog.synth.kennel.trials import read_split
from mmrgbtdog.welfare.analysis import measure
from mmrgbtdog.welfare.floor import Floor
from mmrgbtdog.welfare.measures import Bout, Measures
from mmrgbtdog.welfare.pens import PenLayout, write_pens
from mmrgbtdog.welfare.tracking.floor_track import store_pen_track
from mmrgbtdog.welfare.tracking.occupants import TrackedVideo

FPS, FIRST_SEED = 5, 100
_COPYING = {"crf": "0"}  # lossless, but for the rounding of colours
CCTV_ENCODING = {"preset": "superfast", "crf": "26", "g": "20"}


class Film(NamedTuple):
    video: Path
    truth: dict[str, np.ndarray]  # the columns of `truth.csv`
    events: list[Bout]
    floor: Floor
    body_length_m: float


def film(folder: Path, mocap: Path, split: str, seed: int) -> Film:
    """A night of every act, rendered unless it is in `folder`. Seeds take the mounts and lights in turn."""
    mount, infrared = MOUNTS[seed % len(MOUNTS)], bool(seed % 2)
    video = folder / f"{split}-{seed}-{mount}-{'infrared' if infrared else 'colour'}.mp4"
    if not video.with_suffix(".npz").exists():
        night = sample_night(seed, split=split, fps=FPS, clips=read_split(mocap, split), mount=mount)
        shares = []
        with video_writer(video, CCTV_ENCODING) as add:
            for time_s, rgb, share in film_night(night, sample_looks(seed, split), seed, infrared):
                add(time_s, rgb)
                shares.append(share)
        floor = floor_in_view(night.pen.camera, night.pen.width_m, night.pen.depth_m)
        write_arrays(
            video.with_suffix(".npz"),
            **{name: np.array(column.tolist()) for name, column in night.truth.items()},
            visible_share=shares,
            event_kinds=[event.kind for event in night.script.events],
            events=[(event.start_s, event.stop_s, event.repeats) for event in night.script.events],
            corners_px=floor.corners_px,
            lengths_m=(floor.width_m, floor.length_m, night.figure.length_m),
        )
    truth = read_arrays(video.with_suffix(".npz"), "a filmed night's truth")
    kinds, numbers, corners_px, (width_m, length_m, body_length_m) = (
        truth.pop(name).tolist() for name in ("event_kinds", "events", "corners_px", "lengths_m")
    )
    events = [Bout(a, b, kind, repeats) for kind, (a, b, repeats) in zip(kinds, numbers, strict=True)]
    return Film(video, truth, events, Floor(corners_px, width_m, length_m), body_length_m)


def measure_film(night: Film, results: Path, corners: bool = False) -> Measures:
    """From the sightings in `results`. The video is tracked only if they are not there."""
    if not (sightings := results / night.video.stem / "tracks" / f"{night.video.stem}.npz").exists():
        make_report([night.video], results / night.video.stem)
    pen = replace(PenLayout.whole(Video(night.video).header.size), floor=night.floor if corners else None)
    with TemporaryDirectory() as folder:
        return measure(store_pen_track(Path(folder, "track.npz"), [TrackedVideo(sightings, 0, False)], pen))


def compare_cut(night: Film, results: Path, files: int) -> None:
    """Print the night's totals beside those of a copy that is cut at key frames, as a recorder cuts it."""
    with TemporaryDirectory() as folder:
        Path(folder, "videos").mkdir()
        pattern = str(Path(folder, "videos", "part %d.mp4"))
        options = {"segment_time": f"{len(night.truth['time_s']) / FPS / files:.3f}", "reset_timestamps": "1"}
        with av.open(str(night.video)) as whole, av.open(pattern, "w", "segment", options) as parts:
            stream = parts.add_stream_from_template(whole.streams.video[0])
            for packet in whole.demux(video=0):
                if packet.dts is not None:
                    packet.stream = stream
                    parts.mux(packet)
        cut = make_report(Path(folder, "videos"), Path(folder, "out")).measures
    _print_totals(measure_film(night, results), cut, night.video.stem, f"in {files} files")


def compare_paired(left: Film, right: Film, results: Path) -> None:
    """Print each night's totals beside those from one video of both, side by side."""
    videos = Video(left.video), Video(right.video)
    width, height = videos[0].header.size
    corners_px = np.array(PenLayout.whole((width, height)).outline_px)
    pens = [PenLayout(f"Pen {n + 1}", np.add(corners_px, (n * width, 0)).tolist()) for n in range(2)]
    pairs = zip(videos[0].frames(), videos[1].frames(), strict=False)
    with TemporaryDirectory() as folder:
        both, layout = Path(folder, "both.mp4"), Path(folder, "pens.json")
        write_video(both, ((one.time_s, np.hstack([one.rgb, other.rgb])) for one, other in pairs), _COPYING)
        write_pens(layout, pens)
        paired = make_report(both, Path(folder, "out"), pens=layout).by_folder.values()
    for night, its in zip((left, right), paired, strict=True):
        _print_totals(
            measure_film(night, results).between(0, its.end_s), its, night.video.stem, "side by side"
        )


def _print_totals(plain: Measures, other: Measures, *headings: str) -> None:
    def totals(night: Measures) -> Iterator[tuple[str, float]]:
        yield from (
            (name, getattr(night, name)) for name in ("duration_s", "visible_s", "rest_s", "distance")
        )
        yield from (*night.postures_s.items(), ("bouts", len(night.bouts)))

    rows = [
        (name, f"{one:.1f}", f"{its:.1f}", f"{100 * (its - one) / one:+.1f}" if one else "")
        for (name, one), (_, its) in zip(totals(plain), totals(other), strict=True)
    ]
    print(markdown_table(("total", *headings, "change, %"), rows), end="\n\n", flush=True)
