"""`gait.json`, and what it says in a few lines."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmrgbtdog.errors import InputError
from mmrgbtdog.gait.legs import LEG_NAMES
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.io.text_files import read_text
from mmrgbtdog.report.gait.wording import findings

FORMAT_VERSION = 1
SUMMARY_NAME, PAGE_NAME = "gait.json", "gait.html"
_KIND = "a gait analysis"


def write_summary(folder: Path, clips: Sequence[dict[str, Any]]) -> None:
    with atomic_path(folder / SUMMARY_NAME) as partial:
        partial.write_text(
            json.dumps({"format_version": FORMAT_VERSION, "clips": clips}, allow_nan=False) + "\n"
        )


def read_gait(path: str | Path) -> dict[str, Any]:
    """Read the measures that `analyse_gait` wrote.

    Args:
        path: Its folder, or the `gait.json` in it.

    Returns:
        The file's contents: `clips`, each as `measure_gait` gives it, with its `name` and `video`.

    Example:
        `mmrgbtdog.read_gait("gait")["clips"][0]["legs"]["rear_left"]["stance_s"]`
    """
    file = Path(path, SUMMARY_NAME) if Path(path).is_dir() else Path(path)
    if not file.is_file():
        raise InputError(f"{file}: no such file. Give the folder that `mmrgbtdog gait` wrote.")
    try:
        summary = json.loads(read_text(file))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: damaged, or not {_KIND}. Copy it again.") from error
    sound = isinstance(summary, dict) and isinstance(summary.get("clips"), list)
    check_format(file, _KIND, summary.get("format_version") if sound else None, FORMAT_VERSION)
    if not all(isinstance(clip, dict) and _has_legs(clip) for clip in summary["clips"]):
        raise InputError(f"{file}: damaged: a clip lacks its legs' figures. Copy it again.")
    return summary


def _has_legs(clip: dict[str, Any]) -> bool:
    legs = clip.get("legs")
    return isinstance(legs, dict) and all(isinstance(legs.get(name), dict) for name in LEG_NAMES)


def in_brief(folder: Path) -> str:
    lines = []
    for clip in read_gait(folder)["clips"]:
        if clip["reason"]:
            lines.append(f"{clip['name']}: no figures. {clip['reason']}")
        else:
            stride = (
                f"a stride of {clip['stride_s']:.2f} s, from {clip['strides_used']} strides of single legs"
            )
            lines.append(f"{clip['name']}: {clip['gait'] or 'gait unclear'}, {stride}.")
            lines += [f"  {line}" for line in findings(clip)]
    return "\n".join([*lines, f"Open {folder / PAGE_NAME} in a browser."])
