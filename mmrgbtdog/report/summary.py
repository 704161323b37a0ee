"""`summary.json`, and the few lines that a command prints."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime, time
from pathlib import Path
from typing import Any, NamedTuple

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.io.json_object import read_json_object
from mmrgbtdog.report.clock import Clock
from mmrgbtdog.report.days import Totals
from mmrgbtdog.report.footage import Reel
from mmrgbtdog.report.request import ReportRequest
from mmrgbtdog.report.tables import Table, mean_speed
from mmrgbtdog.report.wording import LABELS, amount, counted, duration, percent, two_decimals
from mmrgbtdog.welfare.measures import FLAGS, Measures, total_s

SUMMARY_NAME, INDEX_NAME = "summary.json", "index.html"
DRAW_PENS_NAME = "draw-pens.html"  # not the name that `pens` uses, so that both may share a folder
FORMAT_VERSION = 1
_MOST_BYTES = 256 << 20  # a month of one-minute files makes about 10 MB


class Particulars(NamedTuple):
    """What an earlier report knew that its track does not."""

    name: str
    start: datetime | time | None
    footage: list[Reel]
    recordings: tuple[str, ...]


def write_summary(
    out_dir: Path,
    measures: Measures,
    request: ReportRequest,
    clock: Clock,
    footage: Sequence[Mapping[str, object]],
    tables: Mapping[str, Table],
) -> None:
    states_s = measures.states_s
    summary = {
        "format_version": FORMAT_VERSION,
        "name": request.name,
        "dog": request.dog or None,
        "start": clock.start.isoformat() if clock.start else None,
        "start_s": measures.start_s,
        "duration_s": measures.duration_s,
        "visible_s": measures.visible_s,
        "rest_s": measures.rest_s,
        "rest_percent_of_seen": Totals.of(measures).rest_percent,
        "longest_rest_s": measures.longest_rest_s,
        "rest_interruptions": measures.rest_interruptions,
        "zones_s": measures.zones_s,
        "left_out_s": states_s["left_out"],
        "camera_moved_s": total_s(measures.camera_moved),
        "not_visible_s": states_s["not_visible"],
        "flagged_s": {flag: states_s[flag] for flag in FLAGS},
        "not_recorded_s": states_s["not_recorded"],
        "distance_m": measures.distance if measures.unit == "m" else None,
        "distance_body_lengths": measures.distance / measures.body_length,
        "speed_m_per_s": mean_speed(measures) if measures.unit == "m" else None,
        "speed_body_lengths_per_s": mean_speed(measures) / measures.body_length,
        "postures_s": measures.postures_s,
        "bouts": [bout._asdict() for bout in measures.bouts],
        "days": tables["days"].records(),
        "agreement": tables["agreement"].records(),
        "cautions": measures.cautions,
        "recordings": request.recordings,
        "settings": asdict(measures.settings),
        "footage": footage,
    }
    with atomic_path(out_dir / SUMMARY_NAME) as partial:
        partial.write_text(json.dumps(_rounded(summary), indent=1, allow_nan=False) + "\n")


def _rounded(value: Any) -> Any:
    """JSON has no NaN, so it becomes null."""
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    if isinstance(value, float):
        return round(value, 3) if math.isfinite(value) else None
    return value


def read_summary(folder: str | Path) -> dict[str, Any]:
    """Read a night's totals and bouts.

    Args:
        folder: Results of `analyse_night` or `make_report`.

    Returns:
        What its `summary.json` holds.

    Example:
        `mmrgbtdog.read_summary("night")["postures_s"]["lying"]`
    """
    path = Path(folder, SUMMARY_NAME)
    summary = read_json_object(path, "Finish the job that makes this folder.", _MOST_BYTES)
    check_format(path, "a summary", summary.get("format_version"), FORMAT_VERSION)
    return summary


def read_particulars(folder: Path) -> Particulars:
    summary = read_summary(folder)
    try:
        start = summary["start"] and (datetime if "T" in summary["start"] else time).fromisoformat(
            summary["start"]
        )
        footage = [Reel.restored(reel, folder) for reel in summary["footage"]]
        return Particulars(str(summary["name"]), start or None, footage, (*summary.get("recordings", ()),))
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{folder / SUMMARY_NAME} was changed or damaged. Restore it.") from error


def in_brief(folder: Path, *others: Path) -> str:
    """The report in `folder`, in a few plain lines. Several stand under their folders' names."""
    if others:
        each = [f"\n{one.name}:\n{in_brief(one)}" for one in (folder, *others)]
        return "\n".join(
            [*each, f"\n{folder.parent / INDEX_NAME} leads to them all.", *_on_pens(folder.parent)]
        )
    summary = read_summary(folder)
    visible_s, kinds = summary["visible_s"], [bout["kind"] for bout in summary["bouts"]]
    lines = [f"The dog was seen for {duration(visible_s)} of the {duration(summary['duration_s'])} recorded."]
    if flags := [f"{LABELS[flag].lower()} {duration(s)}" for flag, s in summary["flagged_s"].items() if s]:
        lines.append(f"Not scored: {', '.join(flags)}.")
    if (
        summary.get("rest_percent_of_seen") is not None
        and visible_s >= summary["settings"]["shortest_rest_s"]
    ):
        rest = f"It rested for {percent(summary['rest_percent_of_seen'])} of the time seen"
        longest, breaks = duration(summary["longest_rest_s"]), summary["rest_interruptions"]
        lines.append(
            rest
            + f", at longest for {longest}, with {counted(breaks, 'interruption')}" * bool(summary["rest_s"])
            + "."
        )
    if visible_s:
        postures = sorted(summary["postures_s"].items(), key=lambda item: -item[1])
        shares = [f"{LABELS[name].lower()} {duration(s)}" for name, s in postures if s]
        distance, unit = summary["distance_m"], "m"
        if distance is None:
            distance, unit = summary["distance_body_lengths"], "body lengths"
        covered = "" if distance is None else f" It covered {amount(distance)} {unit}."
        lines.append(f"{', '.join(shares).capitalize()}.{covered}")
        counts = [f"{kinds.count(kind)} of {LABELS[kind].lower()}" for kind in dict.fromkeys(kinds)]
        lines += [f"Repetitive bouts: {', '.join(counts) or 'none found'}."] * (distance is not None)
    for row in summary["agreement"]:
        kappa = two_decimals(math.nan if row["kappa"] is None else row["kappa"])
        over = duration(row["compared_s"])
        if row.get("samples") is not None:
            over = f"{row['samples']} samples, of which {row['samples_same']} are the same"
        lines.append(f"Kappa with the scoring, for {row['comparison']}: {kappa} over {over}.")
    if summary["start"] is None:
        lines.append("The recording does not tell the time of day. For clock times, give `start`.")
    return "\n".join(
        [*lines, *summary["cautions"], *_on_pens(folder), f"Open {folder / 'report.html'} in a browser."]
    )


def _on_pens(folder: Path) -> list[str]:
    line = f"For several pens, metres or zones, draw them on {folder / DRAW_PENS_NAME} and add `pens`."
    return [line] * (folder / DRAW_PENS_NAME).is_file()
