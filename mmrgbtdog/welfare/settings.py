"""The thresholds behind the measures, and `settings.csv`, in which a user changes them."""

import csv
import math
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.tables import read_table


def _setting(default: float, low: float, high: float, meaning: str) -> Any:
    return field(default=default, metadata={"low": low, "high": high, "meaning": meaning})


@dataclass(frozen=True)
class Settings:
    """Lengths are in body lengths (nose to tail base), so that one set suits any dog and any camera."""

    moving_lengths_per_s: float = _setting(
        0.25, 0.05, 5, "A dog on its feet is moving above this speed, in body lengths a second."
    )
    shortest_posture_s: float = _setting(0.3, 0, 30, "Briefer postures, in seconds, tend to be passed over.")
    longest_gap_s: float = _setting(
        1,
        0.1,
        10,
        "The dog is followed through gaps up to this long, in seconds; longer ones add no distance.",
    )
    pacing_repeats: float = _setting(3, 2, 100, "Pacing: at least this many trips there and back.")
    circling_repeats: float = _setting(3, 2, 100, "Circling: at least this many laps in one direction.")
    spinning_repeats: float = _setting(3, 2, 100, "Spinning: at least this many turns on the spot.")
    wall_bouncing_repeats: float = _setting(3, 2, 100, "Wall bouncing: at least this many jumps.")
    longest_pause_s: float = _setting(
        3, 1, 30, "A longer pause, in seconds, ends pacing, circling or spinning."
    )
    route_tolerance_lengths: float = _setting(
        0.35, 0.1, 1, "A lap repeats the one before if it keeps this close to it, in body lengths."
    )
    spinning_width_lengths: float = _setting(
        0.5,
        0.1,
        2,
        "Turning is spinning if the middle of the body keeps to a circle this wide, in body lengths.",
    )
    circling_roundness: float = _setting(
        0.5, 0.1, 0.9, "A lap is circling if its width is over this share of its length; if not, pacing."
    )
    longest_jump_s: float = _setting(2, 0.3, 10, "Rearing that lasts longer, in seconds, is not a jump.")
    longest_between_jumps_s: float = _setting(
        6, 0.5, 30, "A longer time between jumps, in seconds, ends wall bouncing."
    )
    shortest_rest_s: float = _setting(10, 1, 3600, "Rest: the dog is still for this long, in seconds.")
    still_share: float = _setting(
        0.06, 0.01, 0.9, "The dog is still while less than this share of its picture is changing."
    )
    longest_twitch_s: float = _setting(1, 0, 20, "A briefer movement, in seconds, does not interrupt rest.")
    clear_posture_chance: float = _setting(
        0.55, 0, 0.99, "A posture is unclear if its chance, averaged over its spell, is below this."
    )
    night_starts_h: float = _setting(19, 0, 24, "The night starts at this hour; 19.5 is half past seven.")
    night_ends_h: float = _setting(7, 0, 24, "The night ends at this hour.")

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, low, high = getattr(self, setting.name), setting.metadata["low"], setting.metadata["high"]
            if not low <= value <= high:
                given = "empty" if math.isnan(value) else f"{value:g}"
                raise InputError(f"{setting.name} is {given}. Give a number from {low:g} to {high:g}.")

    def rows(self) -> list[tuple[str, float, float, str]]:
        """The name, value, default and meaning of each setting."""
        defaults = Settings()
        return [
            (s.name, getattr(self, s.name), getattr(defaults, s.name), s.metadata["meaning"])
            for s in fields(self)
        ]


def write_settings(path: Path, settings: Settings) -> None:
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["setting", "value", "default", "meaning"])
        for name, value, default, meaning in settings.rows():
            writer.writerow([name, f"{value:.10g}", f"{default:g}", meaning])


def read_settings(path: Path) -> Settings:
    """A table with the columns `setting` and `value`. A setting that it leaves out keeps its default."""
    names = [setting.name for setting in fields(Settings)]
    values: dict[str, float] = {}
    for row in read_table(path, ("setting", "value")):
        name = row.cells["setting"].lower().replace(" ", "_")
        if name not in names:
            raise InputError(f"{row.place}: no setting is called {name!r}. Use {', '.join(names)}.")
        if name in values:
            raise InputError(f"{row.place}: {name} is given twice. Keep one.")
        values[name] = row.number("value")
        try:
            Settings(**values)
        except InputError as error:
            raise InputError(f"{row.place}: {error}") from error
    return Settings(**values)
