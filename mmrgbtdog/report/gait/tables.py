"""Every figure and curve of the page, as CSV files."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from mmrgbtdog.gait.curves import PHASES
from mmrgbtdog.gait.measures import TRAVEL, leg_measures
from mmrgbtdog.io.tables import write_table

TABLE_FILES = {
    name: f"gait_tables/{name}.csv" for name in ("clips", "legs", "left_against_right", "strides", "curves")
}
_CLIP = ("gait", "near_side", "sides_clear", "strides_used", "slow_motion", "reason")
_STRIDE = (
    "leg",
    "touchdown_s",
    "lift_off_s",
    "end_s",
    "left_out",
    *dict.fromkeys(leg_measures(0) + leg_measures(2)),
)
_COMPARED = ("stance_percent", "dip_percent")
_BAND = ("mean", "low", "high")


def write_tables(folder: Path, clips: Sequence[dict[str, Any]]) -> None:
    tables = {
        "clips": ((*_CLIP, *_with_ends(TRAVEL)), _clip_rows),
        "legs": (("leg", "measure", *_BAND, "strides"), _leg_rows),
        "left_against_right": (("pair", *_with_ends(_COMPARED), "shorter_stance", "reason"), _pair_rows),
        "strides": (_STRIDE, _stride_rows),
        "curves": (("leg", "curve", "percent_of_stride", *_BAND), _curve_rows),
    }
    for name, (columns, rows) in tables.items():
        named_rows = ((clip["name"], *row) for clip in clips for row in rows(clip))
        write_table(folder / TABLE_FILES[name], ("clip", *columns), named_rows)


def _with_ends(names: Sequence[str]) -> list[str]:
    return [name + ending for name in names for ending in ("", "_low", "_high")]


def _estimates(measures: dict[str, Any], names: Sequence[str]) -> list[float | None]:
    return [
        value for name in names for value in (measures[name], *measures["intervals"].get(name, [None] * 2))
    ]


def _clip_rows(clip: dict[str, Any]) -> Iterator[Sequence[Any]]:
    yield *(clip[name] for name in _CLIP), *_estimates(clip, TRAVEL)


def _leg_rows(clip: dict[str, Any]) -> Iterator[Sequence[Any]]:
    for leg, (name, measures) in enumerate(clip["legs"].items()):
        for measure in leg_measures(leg):
            yield name, measure, *_estimates(measures, [measure]), measures["strides"]


def _pair_rows(clip: dict[str, Any]) -> Iterator[Sequence[Any]]:
    for pair, compared in clip["left_against_right"].items():
        yield pair, *_estimates(compared, _COMPARED), compared["shorter_stance"], compared["reason"]


def _stride_rows(clip: dict[str, Any]) -> Iterator[Sequence[Any]]:
    return ([stride.get(name) for name in _STRIDE] for stride in clip["strides"])


def _curve_rows(clip: dict[str, Any]) -> Iterator[Sequence[Any]]:
    for leg, measures in clip["legs"].items():
        for name, band in measures["curves"].items():
            for point in zip((100 * PHASES).tolist(), *(band[key] for key in _BAND), strict=True):
                yield leg, name, *point
