"""The welfare measures on simulated nights: recorded in depth, scripted alone, or filmed."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.markdown import markdown_table
from mmrgbtdog.evaluate.welfare import figures, tally
from mmrgbtdog.evaluate.welfare_films import FIRST_SEED, film, measure_film
from mmrgbtdog.io.tables import read_table
from mmrgbtdog.synth.kennel.nights.floor_tracks import depth_track
from mmrgbtdog.synth.kennel.nights.night import Night, sample_night
from mmrgbtdog.synth.kennel.trials import read_split
from mmrgbtdog.welfare.analysis import measure
from mmrgbtdog.welfare.measures import ACTIVITIES, STATES, Bout, Measures
from mmrgbtdog.welfare.track import TRACK_NAME, read_track


def recorded(nights: Path, results: Path) -> Iterator[Counter[str]]:
    for truth_path in sorted(nights.glob("*/truth.csv")):
        words, numbers = ("posture", "pose", "visitor"), ("time_s", "distance_m", "visible_share")
        rows = list(read_table(truth_path, words + numbers))
        truth = {name: np.array([row.cells[name] for row in rows]) for name in words}
        truth |= {name: np.array([row.number(name) for row in rows]) for name in numbers}
        events = [
            Bout(row.number("start_s"), row.number("stop_s"), row.cells["kind"], row.number("repeats"))
            for row in read_table(
                truth_path.with_name("events.csv"), ("kind", "start_s", "stop_s", "repeats")
            )
        ]
        track = read_track(results / truth_path.parent.name / TRACK_NAME)
        yield announced(truth_path.parent.name, tally(measure(track), truth, events))


def scripted(mocap: Path, split: str, count: int, fps: float) -> Iterator[Counter[str]]:
    clips = read_split(mocap, split)
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        night, rng = (
            sample_night(seed, split=split, fps=fps, clips=clips),
            np.random.default_rng(seed),
        )
        truth = night.truth | {"visible_share": 1.0 - night.truth["away"]}
        yield tally_script(measure(depth_track(night, rng)), night, truth)


def filmed(
    mocap: Path, split: str, count: int, films: Path, results: Path, corners: bool
) -> Iterator[Counter[str]]:
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        night = film(films, mocap, split, seed)
        measures = measure_film(night, results, corners)
        if not corners:
            measures = replace(measures, travel=measures.travel * (1, night.body_length_m))
        yield announced(night.video.stem, tally(measures, night.truth, night.events))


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
        raise InputError("There is no night to score. Give a folder of nights, or a `count` of 1 or more.")
    rows = [
        (name, f"{value:.3f} ({low:.3f} to {high:.3f})", f"{part:.6g} / {whole:.6g}")
        for name, value, low, high, part, whole in figures(nights)
    ]
    print(
        markdown_table((f"{len(nights)} synthetic nights", "value (95% interval)", "sums"), rows), end="\n\n"
    )
    counts = [
        [true, *(str(sum(n[f"{true} as {said}"] for n in nights)) for said in STATES)] for true in ACTIVITIES
    ]
    print(markdown_table(("frames, true by measured", *STATES), counts))
