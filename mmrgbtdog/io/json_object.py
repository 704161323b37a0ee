"""Small JSON files that people write by hand, such as `camera.json`."""

import json
import re
from pathlib import Path
from typing import Any

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.text_files import read_text

MAX_SETTINGS_BYTES = 2**20
# Outside strings, which are kept: comments, code fences and a comma after the last entry.
_TYPED_EXTRAS = re.compile(r'("(?:[^"\\\n]|\\.)*"?)|(?://|```).*|,(?=\s*[}\]])')


def strict_json(path: Path) -> str:
    """The file's text, without what people add when they edit JSON by hand."""
    return _TYPED_EXTRAS.sub(r"\1", read_text(path))


def read_json_object(path: Path, needs: str, most_bytes: int = MAX_SETTINGS_BYTES) -> dict[str, Any]:
    """The file's entries by lower-case key. `needs` is a sentence, for messages, on what it must hold."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. {needs}")
    if path.stat().st_size > most_bytes:
        raise InputError(f"{path}: over {most_bytes >> 20} MiB, so not a file of settings. {needs}")
    try:
        stored = json.loads(strict_json(path), object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON ({error}). {needs}") from error
    if not isinstance(stored, dict):
        raise InputError(f"{path}: not a JSON object in braces. {needs}")
    return {key.lower(): value for key, value in stored.items()}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    seen: dict[str, Any] = {}
    for key, value in pairs:
        if seen.setdefault(key.lower(), value) is not value and seen[key.lower()] != value:
            raise ValueError(f"{key} has two values")
    return dict(pairs)
