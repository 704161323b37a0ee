"""Score postures, distance and bouts against the scripts of simulated nights."""

import argparse
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mmrgbtdog import welfare
from mmrgbtdog.bootstrap import with_interval
from mmrgbtdog.cli.tool import run_tool
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.images import read_photo
from mmrgbtdog.io.tables import read_table
from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.markdown import markdown_table
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.report.make import make_report
from mmrgbtdog.schema import JOINTS
from mmrgbtdog.synth.kennel.nights.filming import FILMED_ACTS, film_night
from mmrgbtdog.synth.kennel.nights.mounts import MOUNTS
from mmrgbtdog.synth.kennel.nights.night import Night, sample_looks, sample_night
from mmrgbtdog.synth.kennel.trials import read_split
from mmrgbtdog.welfare.analysis import measure
from mmrgbtdog.welfare.keypoint_net import read_joints, sure_keypoints
from mmrgbtdog.welfare.measures import POSTURES, STATES, Bout, Measures
from mmrgbtdog.welfare.scoring import figures, tally
from mmrgbtdog.welfare.scripted import depth_track, floor_in_view, joints_in_view
from mmrgbtdog.welfare.track import SHAPES, TRACK_NAME, read_track
from mmrgbtdog.welfare.video import store_video_track


def recorded(args: argparse.Namespace) -> Iterator[Counter[str]]:
    for truth_path in sorted(args.nights.glob("*/truth.csv")):
        words, numbers = ("posture", "visitor"), ("time_s", "distance_m", "visible_share")
        rows = list(read_table(truth_path, words + numbers))
        truth = {name: np.array([row.cells[name] for row in rows]) for name in words}
        truth |= {name: np.array([row.number(name) for row in rows]) for name in numbers}
        events = [
            Bout(row.number("start_s"), row.number("stop_s"), row.cells["kind"], row.number("repeats"))
            for row in read_table(
                truth_path.with_name("events.csv"), ("kind", "start_s", "stop_s", "repeats")
            )
        ]
        track = read_track(args.results / truth_path.parent.name / TRACK_NAME)
        yield announced(truth_path.parent.name, tally(measure(track), truth, events))


def scripted(args: argparse.Namespace) -> Iterator[Counter[str]]:
    clips = read_split(args.mocap, args.split)
    for seed in range(100, 100 + args.count):
        night, rng = (
            sample_night(seed, split=args.split, fps=args.fps, clips=clips),
            np.random.default_rng(seed),
        )
        truth = night.truth | {"visible_share": 1.0 - night.truth["away"]}
        yield tally_script(measure(depth_track(night, rng)), night, truth)


def filmed(args: argparse.Namespace) -> Iterator[Counter[str]]:
    clips = read_split(args.mocap, args.split)
    for seed in range(100, 100 + args.count):
        mount, infrared = MOUNTS[seed % len(MOUNTS)], bool(seed % 2)
        night = sample_night(seed, split=args.split, fps=5, acts=FILMED_ACTS, clips=clips, mount=mount)
        name = f"{args.split}-{seed}-{mount}-{'infrared' if infrared else 'colour'}"
        if not (video := args.films / f"{name}.mp4").exists():
            args.films.mkdir(parents=True, exist_ok=True)
            write_video(video, film_night(night, sample_looks(seed, args.split), seed, infrared))
        if not (args.results / name / TRACK_NAME).exists():
            make_report([video], args.results / name)
        floor = floor_in_view(night.pen.camera, night.pen.width_m, night.pen.depth_m)
        with TemporaryDirectory() as folder:
            tracks = [(args.results / name / "tracks" / f"{name}.csv", 0.0)]
            measures = measure(
                store_video_track(Path(folder, TRACK_NAME), tracks, floor if args.corners else None)
            )
        truth = night.truth | {"visible_share": joints_in_view(night).mean(axis=1)}
        yield announced(name, tally_script(measures, night, truth))


def tally_script(measures: Measures, night: Night, truth: Mapping[str, np.ndarray]) -> Counter[str]:
    if measures.unit != "m":
        measures = replace(measures, travel=measures.travel * (1, night.figure.length_m))
    return tally(measures, truth, [Bout(e.start_s, e.stop_s, e.kind, e.repeats) for e in night.script.events])


def announced(name: str, sums: Counter[str]) -> Counter[str]:
    print(
        name,
        *(f"{f.name} {f.value:.3g};" for f in figures([sums]) if "," not in f.name or "true" in f.name),
        flush=True,
    )
    return sums


def print_scores(nights: list[Counter[str]]) -> None:
    if not nights:
        raise InputError("There is no night to score. Give a folder of nights, or a --count of 1 or more.")
    rows = [
        (name, f"{value:.3f} ({low:.3f} to {high:.3f})", f"{part:.6g} / {whole:.6g}")
        for name, value, low, high, part, whole in figures(nights)
    ]
    print(
        markdown_table((f"{len(nights)} synthetic nights", "value (95% interval)", "sums"), rows), end="\n\n"
    )
    counts = [
        [true, *(str(sum(n[f"{true} as {said}"] for n in nights)) for said in STATES)] for true in POSTURES
    ]
    print(markdown_table(("frames, true by measured", *STATES), counts))


def score_photos(folder: Path) -> None:
    predictor, pairs = Predictor(), []
    for row in read_table(Path(welfare.__file__).with_name("photo_postures.csv"), ("file", "posture")):
        for dog in predictor(read_photo(folder / row.cells["file"]))[:1]:
            shapes = read_joints(sure_keypoints(dog.keypoints, dog.keypoint_scores)[None, : len(JOINTS)])[
                "shapes"
            ][0]
            pairs.append((row.cells["posture"], SHAPES[shapes.argmax()] if np.isfinite(shapes).all() else ""))
    print(
        f"Right in {with_interval([100 * (true == said) for true, said in pairs])}% of {len(pairs)} photos."
    )
    counts = [[true, *(str(pairs.count((true, said))) for said in SHAPES)] for true in SHAPES[:3]]
    print(markdown_table(("true by measured", *SHAPES), counts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    sources = parser.add_subparsers(required=True, dest="source")
    files = sources.add_parser("recorded", help="rendered nights that `kennel` has been run on")
    files.add_argument("nights", type=Path, help="holds a folder for each night")
    files.add_argument("results", type=Path, help="holds the results of each, under the same name")
    scripts = sources.add_parser(
        "scripted", help="unrendered nights, with made-up errors in place of a detector"
    )
    scripts.add_argument("--fps", type=float, default=10)
    films = sources.add_parser("filmed", help="nights rendered as colour or infrared video, through `report`")
    films.add_argument("films", type=Path, help="for the videos; those that are there are reused")
    films.add_argument("results", type=Path, help="for their reports, likewise")
    films.add_argument("--corners", action="store_true", help="give the floor's corners")
    for source, count in (scripts, 16), (films, 6):
        source.add_argument("--split", choices=("validation", "test"), default="validation")
        source.add_argument("--count", type=int, default=count)
        source.add_argument("--mocap", type=Path, default=Path("data/mocap-mann-dog"), metavar="DIR")
    pictures = sources.add_parser("photos", help="the posture network on `fast`'s keypoints of real dogs")
    pictures.add_argument("--photos", type=Path, default=Path("data/unlabelled-dogs"), metavar="DIR")
    args = parser.parse_args()
    if args.source == "photos":
        score_photos(args.photos)
    else:
        print_scores(list({"recorded": recorded, "scripted": scripted, "filmed": filmed}[args.source](args)))


if __name__ == "__main__":
    run_tool(main)
