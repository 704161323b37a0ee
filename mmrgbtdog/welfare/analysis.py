"""From a track to its measures, ten minutes at a time so that memory stays flat."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mmrgbtdog.errors import InputError
from mmrgbtdog.welfare.bouts import clip_bouts, find_repeats, join_bouts
from mmrgbtdog.welfare.measures import STATES, Bout, Interval, Measures, Occupancy, total_s
from mmrgbtdog.welfare.rest import rest_spells
from mmrgbtdog.welfare.samples import JITTER, NOT_RECORDED, Samples, runs, sample_track
from mmrgbtdog.welfare.settings import Settings
from mmrgbtdog.welfare.smoothing import SAMPLE_S
from mmrgbtdog.welfare.track import FRAME, Track

WINDOW_S = 600
ENOUGH_FRAMES_PER_S = 5
_MARGIN_S = 90  # read on both sides of a window, so that its edges leave no mark
_SAMPLES_PER_S = round(1 / SAMPLE_S)
_STRAY = 0.1  # a dog that shifts without travelling still gets a point in each square of this side
_MOST_MOVED = 0.1  # of the time: a camera that moves for longer is not trusted in between


class _Window(NamedTuple):
    origin_s: float  # the night's first frame
    second: int  # where the window starts, from `origin_s`
    frames: np.ndarray  # with the margins


def measure(track: Track, settings: Settings | None = None) -> Measures:
    """How the dog spent the time that `track` covers."""
    settings = settings or Settings()
    timeline: list[Interval] = []
    repeats: list[Bout] = []
    paths, travels, gaps_s = [np.zeros((0, 3))], [np.zeros((0, 2))], []
    still, moved = list[Interval](), list[Interval]()
    zones = {name: list[Interval]() for name in track.zone_names}
    for origin_s, second, frames in _windows(track.blocks()):
        start_s, count = origin_s + second, (WINDOW_S + 2 * _MARGIN_S) * _SAMPLES_PER_S
        wide = sample_track(frames, start_s - _MARGIN_S, count, track, settings)
        repeats += clip_bouts(find_repeats(wide, start_s - _MARGIN_S, settings), start_s, start_s + WINDOW_S)
        samples = Samples(
            *(values[_MARGIN_S * _SAMPLES_PER_S : -_MARGIN_S * _SAMPLES_PER_S] for values in wide)
        )
        edges_s = (origin_s + (second * _SAMPLES_PER_S + np.arange(len(samples.state) + 1)) * SAMPLE_S).round(
            3
        )
        places = samples.position * track.body_length
        scored = np.isfinite(samples.heading)
        _extend_timeline(timeline, samples.state, edges_s)
        _extend_spells(still, samples.still, edges_s, "rest")
        _extend_spells(moved, samples.camera_moved, edges_s, "camera_moved")
        for bit, (name, spells) in enumerate(zones.items()):
            _extend_spells(spells, samples.zones >> bit & 1 > 0, edges_s, name)
        paths.append(_path(samples, places, edges_s[:-1]))
        distances = samples.step.reshape(WINDOW_S, -1).sum(axis=1) * track.body_length
        travel = np.stack([edges_s[:-1:_SAMPLES_PER_S], distances], axis=1)
        travels.append(travel[scored.reshape(WINDOW_S, -1).any(axis=1)])
        gaps_s += [np.median(np.diff(frames["time_s"]))] if len(frames) > 1 else []
    fixed = total_s(moved) <= _MOST_MOVED * total_s(one for one in timeline if one.state != "not_recorded")
    path, travel = (np.concatenate(parts if fixed else parts[:1]) for parts in (paths, travels))
    rate_cautions = _rate_cautions(max(gaps_s, default=0.0), settings)
    return Measures(
        timeline=timeline,
        bouts=join_bouts(repeats, settings) if fixed else [],
        path=path,
        travel=travel,
        occupancy=Occupancy.along(path, timeline[-1].end_s if timeline else 0.0),
        unit=track.unit,
        body_length=track.body_length,
        clock_s=track.clock_s,
        settings=settings,
        cautions=(*track.cautions, *_camera_cautions(moved, fixed), *rate_cautions),
        rests=rest_spells(still, settings),
        zones=zones,
        camera_moved=moved,
        fixed_camera=fixed,
    )


def _windows(blocks: Iterable[np.ndarray]) -> Iterator[_Window]:
    """Every window that has a frame in it or in its margins."""
    held: np.ndarray = np.zeros(0, FRAME)
    origin_s, second = None, 0

    def release(until_s: float) -> Iterator[_Window]:
        nonlocal held, second
        while len(held) and origin_s is not None:
            second = max(second, int((held["time_s"][0] - origin_s - _MARGIN_S) // WINDOW_S) * WINDOW_S)
            end_s = origin_s + second + WINDOW_S
            if until_s < end_s + _MARGIN_S:
                return
            yield _Window(origin_s, second, held[held["time_s"] < end_s + _MARGIN_S])
            held, second = held[held["time_s"] >= end_s - _MARGIN_S], second + WINDOW_S

    for block in filter(len, blocks):
        times_s = np.append(held["time_s"][-1:], block["time_s"])
        if not (np.isfinite(times_s).all() and (np.diff(times_s) >= 0).all()):
            raise InputError(
                f"The frames' times fall or are missing after {times_s[0]:.1f} s. Put them in order."
            )
        origin_s = float(times_s[0]) if origin_s is None else origin_s
        held = np.concatenate([held, block])
        yield from release(times_s[-1])
    yield from release(np.inf)


def _extend_timeline(timeline: list[Interval], states: np.ndarray, edges_s: np.ndarray) -> None:
    changes = np.flatnonzero(np.diff(states, prepend=-1, append=-1))
    for first, stop in pairwise(changes):
        if states[first] == NOT_RECORDED:
            continue
        interval = Interval(float(edges_s[first]), float(edges_s[stop]), STATES[states[first]])
        if timeline and timeline[-1].end_s < interval.start_s:
            timeline.append(Interval(timeline[-1].end_s, interval.start_s, STATES[NOT_RECORDED]))
        if timeline and timeline[-1].state == interval.state:
            interval = interval._replace(start_s=timeline.pop().start_s)
        timeline.append(interval)


def _extend_spells(spells: list[Interval], chosen: np.ndarray, edges_s: np.ndarray, name: str) -> None:
    for start_s, end_s in edges_s[runs(chosen)].tolist():
        joins = spells and spells[-1].end_s == start_s
        spells.append(Interval(spells.pop().start_s if joins else start_s, end_s, name))


def _path(samples: Samples, places: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    """Five points a second while the dog travels, and one at each change; a NaN row where it is lost."""
    rows = np.column_stack([times_s, places])
    travelling = (samples.step > 0) & (np.arange(len(rows)) % 2 == 0)
    changes = (np.diff(samples.state, prepend=-1) != 0) | samples.ends_path | np.roll(samples.ends_path, 1)
    changes[1:] |= (np.diff(np.floor(places / _STRAY), axis=0) != 0).any(axis=1) & (samples.step[1:] == 0)
    kept = np.flatnonzero(np.isfinite(samples.heading) & (travelling | changes))
    ends = np.flatnonzero(samples.ends_path[kept])
    return np.insert(rows[kept], ends + 1, rows[kept[ends]] + (SAMPLE_S - 1e-6, np.nan, np.nan), axis=0)


def _camera_cautions(moved: Sequence[Interval], fixed: bool) -> list[str]:
    if not fixed:
        return ["The camera moved, so there is no distance, map or bout. Fix it in place."]
    said = (
        f"The camera moved during {total_s(moved):.0f} s, which add no distance, bout or rest. "
        "Check that the pen's outline, corners and zones still fit its picture."
    )
    return [said] * bool(moved)


def _rate_cautions(gap_s: float, settings: Settings) -> list[str]:
    if gap_s > JITTER * settings.longest_gap_s:
        return [
            f"Frames come {gap_s:.1f} seconds apart, which is more than the setting longest_gap_s. "
            "Movement, distance and bouts cannot be measured across such gaps, and are missing."
        ]
    if gap_s > 1.1 / ENOUGH_FRAMES_PER_S:
        return [
            f"Some or all of the recording has only {1 / gap_s:.1f} frames a second. "
            f"Under {ENOUGH_FRAMES_PER_S}, quick spins and jumps can be missed and distance comes out short."
        ]
    return []
